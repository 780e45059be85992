//! Codex's rollouts: one file for each thread, a subagent's beside its parent's.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::header::{Header, is_rollout, stem};
use super::names::Names;
use super::reverts::Revert;
use super::{code_mode, reader};
use crate::hosts::transcript::{ReadOptions, Transcript, TranscriptFiles};
use crate::model::{HostId, Title, TitleSource};
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::{HOUR, Time};

pub struct Files {
    pub id: String,
    pub parent: Option<String>,
    pub threads: Vec<(String, PathBuf)>,
    /// A thread that was reverted has several files. Oldest first.
    rollouts: Vec<PathBuf>,
    names: Arc<Names>,
}

impl Files {
    pub fn discover(home: &Path, since: Option<Time>, problems: &mut ReadProblems) -> Vec<Self> {
        let mut by_name = BTreeMap::new();
        for folder in ["sessions", "archived_sessions"]
            .map(|name| home.join(name))
            .iter()
            .filter(|folder| folder.exists())
        {
            for found in files::walk(folder) {
                match found {
                    // The plain file sorts first, and wins over its compressed twin.
                    Ok(path) if is_rollout(&path) => {
                        by_name.entry(stem(&path).to_owned()).or_insert(path);
                    }
                    Ok(_) => {}
                    Err(error) => problems.unreadable(folder, error),
                }
            }
        }
        let headers_since = |paths: &mut Vec<PathBuf>, since| -> Vec<(Header, PathBuf)> {
            let recent: Vec<_> = paths
                .extract_if(.., |path| files::modified(path) >= since)
                .collect();
            recent
                .into_par_iter()
                .map(|path| (Header::read(&path), path))
                .collect()
        };
        let mut paths: Vec<_> = by_name.into_values().collect();
        let mut headers = headers_since(&mut paths, since);
        // A recent session may have had subagents, or earlier files, before the period began.
        if let Some(earliest) = headers
            .iter()
            .filter_map(|(header, _)| header.started)
            .min()
        {
            headers.splice(..0, headers_since(&mut paths, Some(earliest)));
        }
        Self::group(headers, &Names::in_home(home))
    }

    fn group(headers: Vec<(Header, PathBuf)>, names: &Arc<Names>) -> Vec<Self> {
        let parents: HashMap<_, _> = headers
            .iter()
            .map(|(header, _)| (header.id.clone(), header.parent.clone()))
            .collect();
        let mut sessions = BTreeMap::new();
        for (header, path) in headers {
            let ancestors = std::iter::successors(Some(&header.id), |id| {
                parents[*id]
                    .as_ref()
                    .filter(|parent| parents.contains_key(*parent))
            });
            // Damaged headers could name each other, and a thread in such a circle stands alone.
            let root = ancestors
                .take(64)
                .enumerate()
                .last()
                .filter(|(depth, _)| *depth < 63)
                .map_or(&header.id, |(_, id)| id)
                .clone();
            let session = sessions
                .entry(root.clone())
                .or_insert_with(|| Self::new(root.clone(), parents[&root].clone(), names.clone()));
            if root == header.id {
                session.rollouts.push(path);
            } else {
                session.threads.push((header.id, path));
            }
        }
        sessions
            .into_values()
            .filter(|session| !session.rollouts.is_empty())
            .collect()
    }

    fn new(id: String, parent: Option<String>, names: Arc<Names>) -> Self {
        Self {
            id,
            parent,
            threads: Vec::new(),
            rollouts: Vec::new(),
            names,
        }
    }

    pub fn at(path: &Path, home: &Path) -> Self {
        let header = Header::read(path);
        let with_threads = || {
            let sessions = Self::discover(
                home,
                Some(header.started?.plus(-HOUR)),
                &mut ReadProblems::default(),
            );
            sessions.into_iter().find(|session| session.id == header.id)
        };
        path.starts_with(home)
            .then(with_threads)
            .flatten()
            .unwrap_or_else(|| Self {
                rollouts: vec![path.to_owned()],
                ..Self::new(header.id, header.parent, Names::in_home(home))
            })
    }
}

impl TranscriptFiles for Files {
    fn id(&self) -> &str {
        &self.id
    }

    fn host(&self) -> HostId {
        HostId::new(super::NAME)
    }

    fn threads(&self) -> &[(String, PathBuf)] {
        &self.threads
    }

    fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    fn listed_title(&self) -> Option<Title> {
        Some(Title {
            text: self.names.of(&self.id)?.clone(),
            source: TitleSource::Given,
        })
    }

    fn path(&self) -> &Path {
        &self.rollouts[self.rollouts.len() - 1]
    }

    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool> {
        let threads = self.threads.iter().map(|(_, path)| path);
        jsonl::any_line(self.rollouts.iter().chain(threads), |line| {
            test(line)
                || code_mode::inputs_on(line)
                    .iter()
                    .any(|input| test(input.as_bytes()))
        })
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let own = self.rollouts.iter().enumerate().map(|(index, path)| {
            let revert = Revert::read(&self.rollouts[index + 1..]);
            (&self.id, None, path, revert)
        });
        let threads = self
            .threads
            .iter()
            .map(|(id, path)| (id, Some(id.clone()), path, Revert::default()));
        let mut earlier = reader::EarlierFiles::default();
        Transcript::join(own.chain(threads).map(|(id, agent_id, path, revert)| {
            reader::read(path, id, agent_id, &mut earlier, &revert, options)
        }))
    }
}
