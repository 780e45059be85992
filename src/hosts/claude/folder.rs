//! One project's folder of transcripts. Files are opened only when a session needs them.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::main_file::MainFile;
use super::wire::Record;
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};

pub struct Folder {
    path: PathBuf,
    pub main_files: Vec<MainFile>,
    /// The `agent-*.jsonl` files that 2.0 kept beside the sessions.
    loose_agents: Vec<PathBuf>,
    loose_agents_by_session: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl Folder {
    pub fn list(path: &Path, problems: &mut ReadProblems) -> Self {
        if let Err(error) = std::fs::read_dir(path) {
            problems.unreadable(path, error);
        }
        let transcripts = files::entries(path)
            .into_iter()
            .filter(|file| files::name(file).ends_with(".jsonl"));
        let (loose_agents, main_files): (Vec<_>, Vec<_>) =
            transcripts.partition(|file| is_agent_file(file));
        let mut main_files: Vec<_> = main_files.into_iter().map(MainFile::new).collect();
        for file in main_files.extract_if(.., |file| !file.path.is_file()) {
            problems.unreadable(&file.path, "not a regular file");
        }
        Self {
            path: path.to_owned(),
            main_files,
            loose_agents,
            loose_agents_by_session: OnceLock::new(),
        }
    }

    /// The folder of a transcript, and that transcript's index in it.
    pub fn around(path: &Path) -> (Self, usize) {
        let mut folder = Self::list(files::parent(path), &mut ReadProblems::default());
        folder
            .main_files
            .retain(|file| file.path.file_name() != path.file_name());
        folder
            .loose_agents
            .retain(|agent| agent.file_name() != path.file_name());
        folder.main_files.push(MainFile::new(path.to_owned()));
        let index = folder.main_files.len() - 1;
        (folder, index)
    }

    pub fn agent_files(&self, session_id: &str) -> Vec<PathBuf> {
        let loose = self.loose_agents_by_session.get_or_init(|| {
            let mut by_session: HashMap<_, Vec<_>> = HashMap::new();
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

fn is_agent_file(path: &Path) -> bool {
    files::name(path).starts_with("agent-") && files::name(path).ends_with(".jsonl")
}
