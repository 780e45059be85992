//! Which of a transcript's records another session wrote first.
//!
//! A fork, and on old clients a resume, copies history into a new file. New clients mark the
//! copies. For the others, files that start alike are compared, and the history belongs to the one
//! that had it first.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::main_file::{MainFile, MessageKey};
use crate::util::time::Time;

/// How far a file's modification time may lag behind the times in its records.
const CLOCK_SLACK_MS: i64 = 60_000;

/// Which of a folder's files hold which messages. Files are read when a question needs them, once.
#[derive(Default)]
pub struct Forks {
    /// The files that have not been read, with the one that changed last at the end.
    unopened: Vec<Arc<MainFile>>,
    opened: Vec<Arc<MainFile>>,
    by_first_message: HashMap<MessageKey, Vec<usize>>,
    /// For each first message that sessions share, the file that had each later message first.
    originals: HashMap<MessageKey, HashMap<MessageKey, usize>>,
    /// The opened files that `by_message` does not cover, by the time of their first message.
    unindexed: BTreeSet<(Option<Time>, usize)>,
    by_message: HashMap<MessageKey, Vec<usize>>,
}

impl Forks {
    pub fn new(mut files: Vec<Arc<MainFile>>) -> Self {
        files.sort_by_key(|file| file.modified);
        Self {
            unopened: files,
            ..Default::default()
        }
    }

    /// The messages that `file` copied from other sessions in the folder.
    pub fn inherited(&mut self, file: &MainFile) -> HashSet<MessageKey> {
        let Some((first, time)) = file.opening().first_message else {
            return HashSet::default();
        };
        self.open_changed_since(time);
        let mut inherited = self.copied_from_start(file, first);
        if file.opening().in_mid_history {
            self.index_started_by(time);
            inherited.extend(self.copied_from_middle(file, first));
        }
        inherited
    }

    /// A file that stopped changing before a message cannot hold it, and need not be opened.
    fn open_changed_since(&mut self, time: Option<Time>) {
        let may_hold = |file: &mut Arc<MainFile>| {
            file.modified.map(|modified| modified.plus(CLOCK_SLACK_MS)) >= time
        };
        while let Some(file) = self.unopened.pop_if(may_hold) {
            if let Some((first, started)) = file.opening().first_message {
                let index = self.opened.len();
                self.by_first_message.entry(first).or_default().push(index);
                self.unindexed.insert((started, index));
                self.opened.push(file);
            }
        }
    }

    fn index_started_by(&mut self, time: Option<Time>) {
        while let Some(&(started, index)) = self.unindexed.first()
            && started <= time
        {
            self.unindexed.pop_first();
            for (_, key) in self.opened[index].own_messages() {
                self.by_message.entry(*key).or_default().push(index);
            }
        }
    }

    /// What older sessions that start with the same message had first.
    fn copied_from_start(&mut self, file: &MainFile, first: MessageKey) -> HashSet<MessageKey> {
        let files = &self.opened;
        let alike = self
            .by_first_message
            .get(&first)
            .map_or(&[][..], Vec::as_slice);
        if alike.iter().all(|index| files[*index].id() == file.id()) {
            return HashSet::default();
        }
        let originals = self
            .originals
            .entry(first)
            .or_insert_with(|| originals(files, alike));
        let holders: HashSet<_> = keys(file).filter_map(|key| originals.get(&key)).collect();
        let is_source =
            |other: &MainFile| other.id() != file.id() && seniority(other) < seniority(file);
        let sources: HashSet<_> = holders
            .into_iter()
            .filter(|index| is_source(&files[**index]))
            .collect();
        keys(file)
            .filter(|key| {
                originals
                    .get(key)
                    .is_some_and(|index| sources.contains(index))
            })
            .collect()
    }

    /// The messages of sessions that reach the first message after a start of their own.
    fn copied_from_middle(&self, file: &MainFile, first: MessageKey) -> Vec<MessageKey> {
        let starts_earlier = |other: &MainFile| {
            other
                .opening()
                .first_message
                .is_some_and(|(key, _)| key != first)
        };
        let holders = self.by_message.get(&first).into_iter().flatten();
        holders
            .map(|index| &*self.opened[*index])
            .filter(|other| other.id() != file.id() && starts_earlier(other))
            .flat_map(keys)
            .collect()
    }
}

/// For each message of files that start alike, the index of the most senior one that has it.
fn originals(files: &[Arc<MainFile>], alike: &[usize]) -> HashMap<MessageKey, usize> {
    let mut alike = alike.to_vec();
    alike.sort_by_key(|index| seniority(&files[*index]));
    let mut originals = HashMap::default();
    for index in alike {
        for key in keys(&files[index]) {
            originals.entry(key).or_insert(index);
        }
    }
    originals
}

fn keys(file: &MainFile) -> impl Iterator<Item = MessageKey> {
    file.own_messages().iter().map(|(_, key)| *key)
}

/// Orders files that start with the same message. The original comes first.
fn seniority(file: &MainFile) -> impl Ord {
    let opening = file.opening();
    (
        opening.marked_as_copy,
        opening.created,
        file.own_messages(),
        &file.path,
    )
}
