//! Claude Code's transcripts: `projects/<folder>/<session>.jsonl`, and its subagents' files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::folder::Folder;
use super::main_file::MainFile;
use super::reader::Reader;
use crate::hosts::ReadOptions;
use crate::hosts::transcript::{Transcript, TranscriptFiles};
use crate::model::HostId;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::{files, real_path};

pub struct Files {
    pub id: String,
    /// The main transcript and its folder. A session that moved can leave one in each folder, and
    /// the client can set one aside. The current one is last.
    copies: Vec<(Arc<Folder>, Arc<MainFile>)>,
}

impl Files {
    pub fn discover(roots: &[PathBuf], problems: &mut ReadProblems) -> Vec<Self> {
        let mut sessions: BTreeMap<String, Vec<_>> = BTreeMap::new();
        // A link to a folder that is listed anyway must not count its sessions twice.
        let mut folders: Vec<_> = roots.iter().flat_map(|root| files::entries(root)).collect();
        folders.sort_by_key(|folder| folder.is_symlink());
        let mut seen = HashSet::default();
        for path in folders {
            let real = real_path::of(&path).unwrap_or(path.clone());
            if path.is_file() || !seen.insert(real) {
                continue;
            }
            let folder = Arc::new(Folder::list(&path, problems));
            for main in &folder.main_files {
                sessions
                    .entry(main.id().to_owned())
                    .or_default()
                    .push((folder.clone(), main.clone()));
            }
        }
        for copies in sessions.values_mut() {
            copies.sort_by_key(|(_, main)| (!main.is_orphaned(), main.modified));
        }
        sessions
            .into_iter()
            .map(|(id, copies)| Self { id, copies })
            .collect()
    }

    pub fn at(path: &Path) -> Self {
        let main = Arc::new(MainFile::new(path.to_owned()));
        Self {
            id: main.id().to_owned(),
            copies: vec![(Folder::shared(files::parent(path)), main)],
        }
    }

    fn agent_files(&self) -> BTreeSet<PathBuf> {
        self.copies
            .iter()
            .flat_map(|(folder, _)| folder.agent_files(&self.id))
            .filter(|path| path != self.path())
            .collect()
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
        let (_, main) = &self.copies[self.copies.len() - 1];
        &main.path
    }

    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool> {
        let copies = self.copies.iter().map(|(_, main)| main.path.clone());
        jsonl::any_line(copies.chain(self.agent_files()), test)
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let mut reader = Reader::new(&self.id, options);
        // A shorter copy may end between a call and its result, so the longest is read first.
        let mut copies: Vec<_> = self.copies.iter().enumerate().collect();
        copies.sort_by_key(|(_, (_, main))| Reverse(main.size));
        let mut by_age = BTreeMap::new();
        for (age, (folder, main)) in copies {
            by_age.insert(age, reader.read(&main.path, None, &folder.inherited(main)));
        }
        let mut parts: Vec<_> = by_age.into_values().flatten().collect();
        for path in self.agent_files() {
            let agent_id = files::name(&path)
                .trim_start_matches("agent-")
                .trim_end_matches(".jsonl");
            parts.extend(reader.read(&path, Some(agent_id), &Default::default()));
        }
        reader.finish(parts)
    }
}

/// Whether a transcript is in the project folder that the client names after `cwd`.
pub fn is_filed_under(transcript: &Path, cwd: &str) -> bool {
    /// A longer name is cut here, and given a hash.
    const LONGEST: usize = 200;
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let expected: Vec<_> = cwd
        .encode_utf16()
        .map(|unit| plain(unit).unwrap_or(b'-'))
        .collect();
    let name = files::name(files::parent(transcript)).as_bytes();
    name == expected || expected.len() > LONGEST && name.starts_with(&expected[..LONGEST])
}
