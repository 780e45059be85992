//! Reading a session's log and transcript into one [`Session`].

use std::path::{Path, PathBuf};

use super::merge;
use super::session::Session;
use crate::config::{App, Paths, Settings};
use crate::hosts::{self, Detail, ReadOptions, TranscriptFiles};
use crate::model::{Event, EventKind, SessionId};
use crate::privacy::Sensitive;
use crate::shell::checks;
use crate::store::{log, secret_marks};
use crate::util::time::Time;
use crate::util::{files, jsonl, text};

/// Where a session's records are. Either may be missing.
pub struct SessionFiles {
    pub id: String,
    pub log: Option<PathBuf>,
    pub files: Option<Box<dyn TranscriptFiles>>,
}

/// Why `exclude` keeps a session from every reader.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hidden {
    Excluded,
    UnknownFolder,
}

impl std::fmt::Display for Hidden {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Excluded => {
                "that session is in a folder that `exclude` in your settings leaves unrecorded"
            }
            Self::UnknownFolder => {
                "that session does not say where it ran, so `exclude` in your settings hides it"
            }
        })
    }
}

impl std::error::Error for Hidden {}

impl SessionFiles {
    pub fn modified(&self) -> Option<Time> {
        let of_log = self.log.as_deref().and_then(files::modified);
        of_log.max(self.files.as_ref().and_then(|files| files.modified()))
    }

    /// Whether `test` accepts any of the unparsed and unmasked JSON that the session is read from.
    /// True as well if some of that cannot be read.
    pub fn any_raw(&self, paths: &Paths, test: &mut dyn FnMut(&[u8]) -> bool) -> bool {
        let mut named = None;
        let in_log = jsonl::any_line(&self.log, |line| {
            if self.files.is_none() {
                named = log::transcript_on(line).or(named.take());
            }
            test(line)
        });
        let named_by_log = self.named_by_log(named.as_deref(), paths);
        let files = self.files.as_deref().or(named_by_log.as_deref());
        in_log.unwrap_or(true)
            || files.is_some_and(|files| {
                let title = files
                    .listed_title()
                    .map(|title| serde_json::Value::from(title.text));
                title.is_some_and(|title| test(title.to_string().as_bytes()))
                    || files.any_raw(test).unwrap_or(true)
            })
    }

    /// Like [`Self::any_raw`], for the log alone.
    pub fn any_logged(&self, test: impl FnMut(&[u8]) -> bool) -> bool {
        jsonl::any_line(&self.log, test).unwrap_or(true)
    }

    /// The transcript that the log names, for a session whose host's folders have none.
    fn named_by_log(&self, path: Option<&Path>, paths: &Paths) -> Option<Box<dyn TranscriptFiles>> {
        path.filter(|path| self.files.is_none() && is_transcript_of(path, &self.id))
            .and_then(|path| hosts::transcript_at(path, paths))
    }

    /// The session, unless it may belong to an excluded folder. Every host's sessions pass here.
    pub fn load(&self, app: &App) -> Result<Session, Hidden> {
        self.load_with(ReadOptions::new(&app.settings), &app.paths)
    }

    pub(super) fn load_with(&self, options: ReadOptions, paths: &Paths) -> Result<Session, Hidden> {
        let settings = options.settings;
        let policy = &settings.policy.for_one_session();
        if let Some(id) = SessionId::new(&self.id).filter(|_| self.log.is_some()) {
            policy.recall(secret_marks::load(paths, &id));
        }
        let mut options = ReadOptions { policy, ..options };
        let mut log = self
            .log
            .as_ref()
            .map(|path| log::read(path, policy, options.since))
            .unwrap_or_default();
        let named_by_log = self.named_by_log(log.transcript.as_deref(), paths);
        let files = self.files.as_deref().or(named_by_log.as_deref());
        // Every command must give a logged pass the same verdict.
        if log.events.iter().any(|event| event.phase().is_some()) {
            options.detail = Detail::Evidence;
        }
        let mut transcript = files.map(|files| files.read(options)).unwrap_or_default();
        if transcript.context.is_excluded(settings.policy.exclusions()) {
            return Err(Hidden::Excluded);
        }

        // A secret may have been shown before the place that gave it away.
        let secret_marks = policy.known_secrets();
        if !secret_marks.is_empty() {
            policy.mask_again(&mut log.events);
            policy.mask_again(&mut transcript.events);
            policy.mask_again(&mut transcript.inherited);
            policy.mask_again(&mut transcript.passages);
        }

        let mut context = log.context;
        context.fill(&transcript.context);
        context.host = context.host.or(files.map(|files| files.host()));
        context.unattended = context.unattended.max(transcript.context.unattended);
        let mut problems = log.problems;
        problems.add(&transcript.problems);
        let mut title = transcript.title;
        // A hook reads only a session's latest part, and must not wait for a list of all titles.
        let listed = files
            .filter(|_| options.since.is_none())
            .and_then(|files| files.listed_title());
        title.update(listed.unwrap_or_default());
        let is_blank =
            log.events.is_empty() && transcript.events.is_empty() && transcript.passages.is_empty();
        // The part that a hook reads of its own session need not name the folder.
        if options.since.is_none()
            && !(is_blank && title.text.is_empty())
            && settings
                .policy
                .exclusions()
                .cannot_clear(context.cwd.as_deref())
        {
            return Err(Hidden::UnknownFolder);
        }
        let events = log.events.zip(transcript.events);
        Ok(Session {
            id: self.id.clone(),
            log: self.log.clone(),
            transcript: files.map(|files| files.path().to_owned()),
            parent: files.and_then(|files| files.parent()).map(Into::into),
            threads: files
                .map(|files| files.threads().to_vec())
                .unwrap_or_default(),
            modified: self
                .modified()
                .max(named_by_log.as_ref().and_then(|files| files.modified())),
            context: settings.policy.load(context).ok_or(Hidden::Excluded)?,
            host_title: policy.load(title).unwrap_or_default(),
            secret_marks,
            events: events.map(|(logged, transcribed)| {
                let logged = merge::without_host_prompts(logged, &transcript.host_prompts);
                let mut events = merge::merge(logged, transcribed);
                mark_failed_checks(&mut events, settings);
                events
            }),
            inherited: transcript.inherited,
            passages: transcript.passages,
            usage: transcript.usage,
            prices: settings.prices.clone(),
            loaded: transcript.loaded,
            listed_skills: transcript.listed_skills,
            told_id: transcript.told_id,
            problems,
            is_partial: options.since.is_some(),
        })
    }
}

fn mark_failed_checks(events: &mut [Event], settings: &Settings) {
    for event in events {
        if let EventKind::Tool(call) = &mut event.kind {
            call.check_failed = checks::hides_failure(call, &settings.checks);
        }
    }
}

/// Whether a transcript exists, and is not named for another session.
pub(super) fn is_transcript_of(path: &Path, id: &str) -> bool {
    let name = files::name(path);
    (name.contains(id) || !name.as_bytes().windows(36).any(text::is_uuid)) && path.is_file()
}
