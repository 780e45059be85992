//! A session as one timeline, whichever records it came from. Every feature reads this.

pub mod catalog;
pub mod current;
pub mod filter;
mod merge;
pub mod split;
pub mod summary;
pub mod versions;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::config::App;
use crate::config::Settings;
use crate::hosts::{Detail, Files, LoadedFile, ReadOptions};
use crate::model::Tokens;
use crate::model::Usage;
use crate::model::{Context, Event, EventKind, Skill, ToolCall};
use crate::store::log;
use crate::util::jsonl::ReadProblems;
use crate::util::time::{MINUTE, Time};
use crate::util::{files, git, text};

#[derive(Debug, Default)]
pub struct Session {
    pub id: String,
    pub log: Option<PathBuf>,
    /// Only if the file is there.
    pub transcript: Option<PathBuf>,
    /// For a Codex subagent that is read alone.
    pub parent: Option<String>,
    /// Codex subagents, which have files and ids like a session's.
    pub threads: Vec<(String, PathBuf)>,
    pub modified: Option<Time>,
    /// The first value that each field had.
    pub context: Context,
    pub events: Vec<Event>,
    /// History that a fork was given. It is counted for the session that did the work.
    pub inherited: Vec<Event>,
    pub usage: Vec<Usage>,
    pub loaded: Vec<LoadedFile>,
    pub listed_skills: Option<BTreeSet<String>>,
    pub told_id: bool,
    pub problems: ReadProblems,
}

/// Where a session's records are. Either may be missing.
pub struct SessionFiles {
    pub id: String,
    pub log: Option<PathBuf>,
    pub files: Option<Files>,
}

impl SessionFiles {
    pub fn modified(&self) -> Option<Time> {
        self.log
            .as_deref()
            .and_then(files::modified)
            .max(self.files.as_ref().and_then(Files::modified))
    }

    /// `None` if the session belongs to an excluded folder.
    pub fn load(&self, app: &App) -> Option<Session> {
        self.load_with(app, Detail::Evidence)
    }

    fn load_with(&self, app: &App, detail: Detail) -> Option<Session> {
        let (logged, mut problems) = self
            .log
            .as_ref()
            .map(|path| log::read(path, &app.settings))
            .unwrap_or_default();
        let named = if self.files.is_none() {
            named_transcript(&logged, &self.id).map(|path| Files::at(path, &app.paths))
        } else {
            None
        };
        let files = self.files.as_ref().or(named.as_ref());
        // A logged pass is judged the same by every command.
        let detail = if logged.iter().any(|event| event.phase().is_some()) {
            Detail::Evidence
        } else {
            detail
        };
        let transcript = files
            .map(|files| {
                files.read(ReadOptions {
                    settings: &app.settings,
                    detail,
                })
            })
            .unwrap_or_default();

        let mut context = Context::default();
        logged
            .iter()
            .filter(|event| event.is_main())
            .filter_map(|event| event.context.as_deref())
            .for_each(|known| context.fill(known));
        if [&context, &transcript.context]
            .iter()
            .filter_map(|context| context.cwd.as_deref())
            .any(|cwd| app.settings.excludes(cwd))
        {
            return None;
        }
        context.fill(&transcript.context);
        context.host = context.host.or(files.map(Files::host));
        context.unattended = context.unattended.max(transcript.context.unattended);
        context.clean(&app.settings.masker);
        problems.add(&transcript.problems);
        Some(Session {
            id: self.id.clone(),
            log: self.log.clone(),
            transcript: files.map(|files| files.path().to_owned()),
            parent: files.and_then(Files::parent).map(Into::into),
            threads: files
                .map(|files| files.threads().to_vec())
                .unwrap_or_default(),
            modified: self
                .modified()
                .max(named.as_ref().and_then(Files::modified)),
            context,
            events: merge::merge(without_excluded(logged, &app.settings), transcript.events),
            inherited: transcript.inherited,
            usage: transcript.usage,
            loaded: transcript.loaded,
            listed_skills: transcript.listed_skills,
            told_id: transcript.told_id,
            problems,
        })
    }
}

/// The latest transcript that the log names, unless it is gone or is another session's.
fn named_transcript<'a>(logged: &'a [Event], id: &str) -> Option<&'a Path> {
    let path = logged
        .iter()
        .rev()
        .filter(|event| event.is_main())
        .find_map(|event| event.context.as_ref()?.transcript_path.as_deref())?;
    Some(Path::new(path)).filter(|path| is_transcript_of(path, id))
}

fn is_transcript_of(path: &Path, id: &str) -> bool {
    let name = files::name(path);
    (name.contains(id) || !name.as_bytes().windows(36).any(text::is_uuid)) && path.is_file()
}

/// A folder may have been excluded after these were logged.
pub fn without_excluded(mut events: Vec<Event>, settings: &Settings) -> Vec<Event> {
    let mut main_excluded = false;
    events.retain(|event| {
        let excluded = event
            .cwd()
            .map_or(main_excluded, |cwd| settings.excludes(cwd));
        if event.is_main() {
            main_excluded = excluded;
        }
        !excluded
            && !event
                .tool()
                .is_some_and(|tool| settings.excludes_call(tool))
    });
    events
}

/// The time that these events span, with each pause cut to ten minutes: a longer one is someone away.
pub fn active_ms<'a>(events: impl IntoIterator<Item = &'a Event>) -> u64 {
    let mut times: Vec<_> = events.into_iter().filter_map(|event| event.ts).collect();
    times.sort_unstable();
    times
        .windows(2)
        .map(|pair| pair[1].since(pair[0]).min(10 * MINUTE) as u64)
        .sum()
}

impl Session {
    pub fn started(&self) -> Option<Time> {
        self.times().min()
    }

    pub fn ended(&self) -> Option<Time> {
        self.times().max()
    }

    fn times(&self) -> impl Iterator<Item = Time> {
        let own = self
            .usage
            .iter()
            .filter(|usage| usage.agent_id.is_none())
            .filter_map(|usage| usage.ts);
        self.events.iter().filter_map(|event| event.ts).chain(own)
    }

    /// The circumstances at the end of the record.
    pub fn latest_context(&self) -> Context {
        let mut context = self.context.clone();
        for known in self
            .events
            .iter()
            .filter(|event| event.is_main())
            .filter_map(|event| event.context.as_deref())
        {
            context.advance(known);
        }
        context
    }

    /// The same for all worktrees of a repository. Outside git, the folder.
    pub fn repository(&self) -> Option<String> {
        self.context
            .repository
            .clone()
            .or_else(|| self.context.cwd.as_deref().map(git::repository_of))
    }

    pub fn is_unattended(&self) -> bool {
        self.context.unattended == Some(true)
    }

    /// Each call with its index in the timeline.
    pub fn tools(&self) -> impl DoubleEndedIterator<Item = (usize, &ToolCall)> {
        self.events
            .iter()
            .enumerate()
            .filter_map(|(index, event)| Some((index, event.tool()?)))
    }

    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.events.iter().filter_map(Event::skill)
    }

    pub fn compactions(&self) -> usize {
        self.events
            .iter()
            .filter(|event| event.is_main() && matches!(event.kind, EventKind::Compact { .. }))
            .count()
    }

    /// The user's requests, those from before a fork included.
    pub fn requests(&self) -> impl Iterator<Item = (&Event, &str)> {
        self.inherited
            .iter()
            .chain(&self.events)
            .filter_map(|event| Some((event, event.request()?)))
    }

    /// `None` if no usage was recorded for the agents that `whose` picks.
    pub fn tokens(&self, whose: impl Fn(Option<&str>) -> bool) -> Option<Tokens> {
        self.usage
            .iter()
            .filter(|usage| whose(usage.agent_id.as_deref()))
            .map(|usage| usage.tokens)
            .reduce(Tokens::plus)
    }

    /// The indexes of each agent's events, the main agent's first.
    pub fn by_agent(&self) -> Vec<Vec<usize>> {
        let (mut order, mut threads) = (HashMap::from([(None, 0)]), vec![Vec::new()]);
        for (index, event) in self.events.iter().enumerate() {
            let thread = *order.entry(event.agent_id.as_deref()).or_insert_with(|| {
                threads.push(Vec::new());
                threads.len() - 1
            });
            threads[thread].push(index);
        }
        threads
    }
}
