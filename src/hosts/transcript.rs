//! Finding a host's own record of a session, and what that record is read into.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::Passages;
use crate::config::{Paths, Settings};
use crate::model::{Context, ContextUsage, Event, FileRole, HostId, Passage, Pause, Title, Usage};
use crate::privacy::{Masked, Policy, Unmasked};
use crate::util::files;
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;

/// A host's stored sessions.
pub trait Transcripts: Sync {
    /// The host's sessions. Those that have not changed since `since` may be left out.
    fn find(
        &self,
        paths: &Paths,
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Box<dyn TranscriptFiles>>;

    /// The session of a file that the host wrote.
    fn at(&self, path: &Path, paths: &Paths) -> Box<dyn TranscriptFiles>;

    /// Whether a file could only be this host's transcript.
    fn marks(&self, path: &Path) -> bool;

    /// Whether a file that bears no host's mark reads as this host's transcript.
    fn may_own(&self, _path: &Path) -> bool {
        false
    }

    /// How full the context is. Reads a bounded part of a transcript's end,
    /// and nothing before the byte `from`.
    fn context_usage(&self, _transcript: &Path, _from: u64) -> ContextUsage {
        ContextUsage::default()
    }

    /// Why and when the last turn was cut short, if a transcript shows that after the byte `from`.
    fn cut_short(&self, _transcript: &Path, _from: u64) -> Option<(Pause, Time)> {
        None
    }

    /// What names a session in the commands that continue it.
    fn session_argument<'a>(&self, id: &'a str, _transcript: &'a Path) -> &'a str {
        id
    }

    /// Where to resume a session, given the folders that it worked in, in order.
    fn resume_folder<'a>(&self, _transcript: &Path, visited: &[&'a str]) -> Option<&'a str> {
        visited.last().copied()
    }
}

pub fn boxed<F: TranscriptFiles + 'static>(
    found: impl IntoIterator<Item = F>,
) -> Vec<Box<dyn TranscriptFiles>> {
    found
        .into_iter()
        .map(|files| Box::new(files) as _)
        .collect()
}

/// The files in which a host keeps one session.
pub trait TranscriptFiles: Send + Sync {
    fn id(&self) -> &str;

    fn host(&self) -> HostId;

    /// The main thread's newest file.
    fn path(&self) -> &Path;

    /// The subagents that the host treats as sessions of their own, each with its id and file.
    fn threads(&self) -> &[(String, PathBuf)] {
        &[]
    }

    /// The session that started this one, if this is such a subagent, read alone.
    fn parent(&self) -> Option<&str> {
        None
    }

    /// The session's title, if the host keeps that apart from the session's own files.
    fn listed_title(&self) -> Option<Title> {
        None
    }

    fn modified(&self) -> Option<Time> {
        let threads = self.threads().iter().map(|(_, path)| path.as_path());
        threads
            .chain([self.path()])
            .filter_map(files::modified)
            .max()
    }

    /// Whether `test` accepts any of the unparsed JSON that [`Self::read`] takes its texts from.
    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool>;

    fn read(&self, options: ReadOptions) -> Transcript;
}

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub settings: &'a Settings,
    /// That of the settings, or its copy for this session.
    pub policy: &'a Policy,
    pub detail: Detail,
    pub passages: Passages,
    /// Records from before this time may be skipped, and then line numbers mean nothing.
    pub since: Option<Time>,
}

impl<'a> ReadOptions<'a> {
    /// Options that take all the evidence that a record has.
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            policy: &settings.policy,
            detail: Detail::Evidence,
            passages: Passages::None,
            since: None,
        }
    }
}

/// How much is taken from tool output. Reading it is most of the cost of reading a transcript.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    /// Only how each call ended.
    Outcomes,
    /// Also the error lines of each failure, and the result lines of each check.
    Results,
    /// Also what each reply claims.
    #[default]
    Evidence,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub events: Masked<Vec<Event>>,
    /// History copied from another session. It is context here, and that session's work.
    pub inherited: Masked<Vec<Event>>,
    /// The passages that [`ReadOptions::passages`] asks for, thread by thread.
    pub passages: Masked<Vec<Passage>>,
    /// One entry for each reply of the model.
    pub usage: Vec<Usage>,
    /// The first value of each field of the context. It is unmasked, since exclusion goes by it.
    pub context: Context,
    /// The host's title for the session, not masked yet.
    pub title: Title,
    /// Instructions and skills as they reached the model.
    pub loaded: Vec<LoadedFile>,
    /// The skills that the model was offered, if the host recorded that.
    pub listed_skills: Option<BTreeSet<String>>,
    /// Whether our id line is among what reached the model.
    pub told_id: bool,
    /// When hooks were being told of a prompt that no person wrote, which they cannot see.
    pub host_prompts: Vec<RangeInclusive<Time>>,
    pub problems: ReadProblems,
}

#[derive(Debug, Clone)]
pub struct LoadedFile {
    pub role: FileRole,
    pub path: String,
    pub text: Unmasked,
    /// A skill's versions that the text could be.
    pub versions: Vec<String>,
}

impl Transcript {
    /// Joins the threads of one session, the main one first.
    pub fn join(parts: impl IntoIterator<Item = Transcript>) -> Transcript {
        let mut whole = Transcript::default();
        let mut events = Vec::new();
        let mut inherited = Vec::new();
        for mut part in parts {
            events.push(part.events);
            part.inherited.retain(Event::is_main);
            inherited.push(part.inherited);
            whole.passages.append(part.passages);
            whole.usage.extend(part.usage);
            whole.context.fill(&part.context);
            whole.title.update(part.title);
            whole.loaded.extend(part.loaded);
            if let Some(listed) = part.listed_skills {
                whole.listed_skills.get_or_insert_default().extend(listed);
            }
            whole.host_prompts.extend(part.host_prompts);
            whole.told_id |= part.told_id;
            whole.problems.add(&part.problems);
        }
        whole.usage.sort_by_key(|usage| usage.ts);
        whole.events = Masked::from_iter(events).map(interleave);
        whole.inherited =
            Masked::from_iter(inherited).map(|parts| parts.into_iter().flatten().collect());
        whole
    }
}

/// Merges by time, but keeps each sequence's own order: a file's order is truer than its clock.
pub fn interleave(mut sequences: Vec<Vec<Event>>) -> Vec<Event> {
    sequences.retain(|sequence| !sequence.is_empty());
    if sequences.len() == 1 {
        return sequences.remove(0);
    }
    let mut merged = Vec::with_capacity(sequences.iter().map(Vec::len).sum());
    let mut queues: Vec<VecDeque<_>> = sequences.into_iter().map(Into::into).collect();
    while let Some(queue) = queues
        .iter_mut()
        .filter(|queue| !queue.is_empty())
        .min_by_key(|queue| queue[0].ts)
    {
        merged.extend(queue.pop_front());
    }
    merged
}
