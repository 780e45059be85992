//! What a host's own record of a session is read into.

use std::collections::{BTreeSet, VecDeque};

use crate::model::{Context, Event, FileRole, Usage};
use crate::util::jsonl::ReadProblems;

#[derive(Debug, Default)]
pub struct Transcript {
    pub events: Vec<Event>,
    /// History copied from another session. It is context here, and that session's work.
    pub inherited: Vec<Event>,
    /// One entry for each reply of the model.
    pub usage: Vec<Usage>,
    /// The first value that each field had.
    pub context: Context,
    /// Instructions and skills as they reached the model. Not masked yet.
    pub loaded: Vec<LoadedFile>,
    /// The skills that the model was offered, if the host recorded that.
    pub listed_skills: Option<BTreeSet<String>>,
    /// Whether our id line is among what reached the model.
    pub told_id: bool,
    pub problems: ReadProblems,
}

#[derive(Debug, Clone)]
pub struct LoadedFile {
    pub role: FileRole,
    pub path: String,
    pub text: String,
    /// A skill's versions that the text could be.
    pub versions: Vec<String>,
}

impl Transcript {
    /// Joins the threads of one session, the main one first.
    pub fn join(parts: impl IntoIterator<Item = Transcript>) -> Transcript {
        let (mut whole, mut threads) = (Transcript::default(), Vec::new());
        for part in parts {
            threads.push(part.events);
            whole
                .inherited
                .extend(part.inherited.into_iter().filter(Event::is_main));
            whole.usage.extend(part.usage);
            whole.context.fill(&part.context);
            whole.loaded.extend(part.loaded);
            if let Some(listed) = part.listed_skills {
                whole.listed_skills.get_or_insert_default().extend(listed);
            }
            whole.told_id |= part.told_id;
            whole.problems.add(&part.problems);
        }
        whole.usage.sort_by_key(|usage| usage.ts);
        whole.events = interleave(threads);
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
