//! Claude Code's transcripts: `projects/<folder>/<session>.jsonl`, and its subagents' files.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::folder::Folder;
use super::forks;
use super::reader::Reader;
use crate::hosts::ReadOptions;
use crate::hosts::transcript::{Transcript, TranscriptFiles};
use crate::model::HostId;
use crate::util::files;
use crate::util::jsonl::ReadProblems;

pub struct Files {
    pub id: String,
    /// The main transcript, by its index in its folder. A session that moved can leave one in
    /// each folder. Oldest first.
    copies: Vec<(Arc<Folder>, usize)>,
}

impl Files {
    pub fn discover(projects: &Path, problems: &mut ReadProblems) -> Vec<Self> {
        let mut sessions: BTreeMap<String, Vec<_>> = BTreeMap::new();
        // A link to a folder that is listed anyway must not count its sessions twice.
        let mut folders = files::entries(projects);
        folders.sort_by_key(|folder| folder.is_symlink());
        let mut seen = HashSet::new();
        for path in folders {
            let real_path = path.canonicalize().unwrap_or(path.clone());
            if path.is_file() || !seen.insert(real_path) {
                continue;
            }
            let folder = Arc::new(Folder::list(&path, problems));
            for (index, main) in folder.main_files.iter().enumerate() {
                sessions
                    .entry(main.id().to_owned())
                    .or_default()
                    .push((folder.clone(), index));
            }
        }
        for copies in sessions.values_mut() {
            copies.sort_by_key(|(folder, index)| folder.main_files[*index].modified);
        }
        sessions
            .into_iter()
            .map(|(id, copies)| Self { id, copies })
            .collect()
    }

    pub fn at(path: &Path) -> Self {
        let (folder, index) = Folder::around(path);
        Self {
            id: folder.main_files[index].id().to_owned(),
            copies: vec![(Arc::new(folder), index)],
        }
    }
}

impl TranscriptFiles for Files {
    fn id(&self) -> &str {
        &self.id
    }

    fn host(&self) -> HostId {
        HostId::new(super::NAME)
    }

    fn path(&self) -> &Path {
        let (folder, index) = &self.copies[self.copies.len() - 1];
        &folder.main_files[*index].path
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let mut reader = Reader::new(&self.id, options);
        for (folder, index) in &self.copies {
            let main = &folder.main_files[*index];
            reader.read(&main.path, None, &forks::inherited(main, folder));
        }
        for path in self
            .copies
            .iter()
            .flat_map(|(folder, _)| folder.agent_files(&self.id))
        {
            let agent_id = files::name(&path)
                .trim_start_matches("agent-")
                .trim_end_matches(".jsonl");
            reader.read(&path, Some(agent_id), &Default::default());
        }
        reader.finish()
    }
}
