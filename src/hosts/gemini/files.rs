//! Gemini CLI's chats: `tmp/<project>/chats/session-*.jsonl`, and a folder of subagents for each.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::chat::{Chat, is_chat, is_current};
use super::reader::Reader;
use crate::hosts::ReadOptions;
use crate::hosts::transcript::{Transcript, TranscriptFiles};
use crate::model::HostId;
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;

pub struct Files {
    /// The session's files, oldest first. The client may begin a new one for a session that it has.
    chats: Vec<Chat>,
}

impl Files {
    pub fn discover(
        roots: &[PathBuf],
        since: Option<Time>,
        problems: &mut ReadProblems,
    ) -> Vec<Self> {
        let mut paths: Vec<_> = (roots.iter().flat_map(|root| files::entries(root)))
            .flat_map(|project| files::entries(&project.join("chats")))
            .filter(|path| is_chat(path) && (since.is_none() || files::modified(path) >= since))
            .filter(|path| is_current(path))
            .collect();
        paths.sort_by(|a, b| files::name(a).cmp(files::name(b)));
        let mut sessions: BTreeMap<String, Vec<Chat>> = BTreeMap::new();
        for path in paths {
            match Chat::open(&path) {
                Ok(chat) => sessions.entry(chat.id.clone()).or_default().push(chat),
                Err(error) => problems.unreadable(&path, error),
            }
        }
        let of_session = |mut chats: Vec<Chat>| {
            // A project that the client has renamed leaves a copy of each chat behind. Exclusion
            // goes by the folder, which an older client did not note.
            let rank = |chat: &Chat| (chat.cwd().is_some(), files::modified(&chat.path));
            chats.dedup_by(|later, earlier| {
                let is_copy = files::name(&later.path) == files::name(&earlier.path);
                if is_copy && rank(later) > rank(earlier) {
                    std::mem::swap(later, earlier);
                }
                is_copy
            });
            Self { chats }
        };
        sessions.into_values().map(of_session).collect()
    }

    pub fn at(path: &Path) -> Self {
        let chat = Chat::open(path).unwrap_or_else(|_| Chat {
            path: path.to_owned(),
            id: files::name(&path.with_extension("")).into(),
            is_subagent: false,
        });
        Self { chats: vec![chat] }
    }

    fn newest(&self) -> &Chat {
        &self.chats[self.chats.len() - 1]
    }

    fn agent_files(&self) -> Vec<PathBuf> {
        let mut found = files::entries(&files::parent(self.path()).join(self.id()));
        found.retain(|path| is_current(path));
        found
    }
}

impl TranscriptFiles for Files {
    fn id(&self) -> &str {
        &self.newest().id
    }

    fn host(&self) -> HostId {
        HostId::new(super::NAME)
    }

    fn path(&self) -> &Path {
        &self.newest().path
    }

    fn parent(&self) -> Option<&str> {
        let folder = files::name(files::parent(self.path()));
        self.newest().is_subagent.then_some(folder)
    }

    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool> {
        let own = self.chats.iter().map(|chat| chat.path.clone());
        jsonl::any_line(own.chain(self.agent_files()), test)
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let agents = self.agent_files().into_iter().map(|path| Chat {
            id: files::name(&path.with_extension("")).into(),
            path,
            is_subagent: true,
        });
        let agents: Vec<_> = agents.collect();
        let cwd = self.newest().cwd();
        let mut agent_types = BTreeMap::new();
        let read = |chat| Reader::read(chat, cwd.as_deref(), &mut agent_types, options);
        Transcript::join(self.chats.iter().chain(&agents).map(read))
    }
}
