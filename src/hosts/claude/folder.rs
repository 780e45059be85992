//! One project's folder of transcripts. Files are opened only when a session needs them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};

use super::forks::Forks;
use super::main_file::{MainFile, MessageKey};
use super::wire::Record;
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};

pub struct Folder {
    path: PathBuf,
    /// When a file was last added or removed, as of the listing.
    changed: Option<SystemTime>,
    pub main_files: Vec<Arc<MainFile>>,
    forks: Mutex<Forks>,
    /// The `agent-*.jsonl` files that 2.0 kept beside the sessions.
    loose_agents: Vec<PathBuf>,
    loose_agents_by_session: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl Folder {
    pub fn list(path: &Path, problems: &mut ReadProblems) -> Self {
        if let Err(error) = std::fs::read_dir(path) {
            problems.unreadable(path, error);
        }
        let changed = changed(path);
        let transcripts = files::entries(path)
            .into_iter()
            .filter(|file| files::name(file).ends_with(".jsonl"));
        let (loose_agents, main_files): (Vec<_>, Vec<_>) =
            transcripts.partition(|file| is_agent_file(file));
        let mut main_files: Vec<_> = main_files
            .into_iter()
            .map(MainFile::new)
            .map(Arc::new)
            .collect();
        for file in main_files.extract_if(.., |file| !file.is_regular) {
            problems.unreadable(&file.path, "not a regular file");
        }
        Self {
            path: path.to_owned(),
            changed,
            forks: Mutex::new(Forks::new(main_files.clone())),
            main_files,
            loose_agents,
            loose_agents_by_session: OnceLock::new(),
        }
    }

    /// A listing that all of the process shares until the folder changes, since a command may ask
    /// for it once for each session.
    pub fn shared(path: &Path) -> Arc<Self> {
        static LISTED: Mutex<BTreeMap<PathBuf, Arc<Folder>>> = Mutex::new(BTreeMap::new());
        let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = listed
            .get(path)
            .filter(|folder| folder.changed == changed(path))
        {
            return folder.clone();
        }
        let folder = Arc::new(Self::list(path, &mut ReadProblems::default()));
        listed.insert(path.to_owned(), folder.clone());
        folder
    }

    /// The messages that `file` copied from other sessions here.
    pub fn inherited(&self, file: &MainFile) -> HashSet<MessageKey> {
        // Read before taking the lock, so that threads can open their own files side by side.
        file.opening();
        let mut forks = self.forks.lock().unwrap_or_else(PoisonError::into_inner);
        forks.inherited(file)
    }

    pub fn agent_files(&self, session_id: &str) -> Vec<PathBuf> {
        let loose = self.loose_agents_by_session.get_or_init(|| {
            let mut by_session: HashMap<_, Vec<_>> = HashMap::default();
            for path in &self.loose_agents {
                jsonl::read(path, |record, _| {
                    match record.read::<Record>().session_id.string() {
                        Some(session) => {
                            by_session.entry(session).or_default().push(path.clone());
                            ControlFlow::Break(())
                        }
                        None => ControlFlow::Continue(()),
                    }
                });
            }
            by_session
        });
        let nested = files::walk(&self.path.join(session_id).join("subagents"))
            .flatten()
            .filter(|file| is_agent_file(file));
        nested
            .chain(loose.get(session_id).into_iter().flatten().cloned())
            .collect()
    }
}

fn changed(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.modified().ok()
}

fn is_agent_file(path: &Path) -> bool {
    files::name(path).starts_with("agent-") && files::name(path).ends_with(".jsonl")
}
