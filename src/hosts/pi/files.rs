//! Pi's session files: `<time>_<id>.jsonl`, in a folder for each project.

use std::io;
use std::path::{Path, PathBuf};

use super::reader;
use super::wire::Header;
use crate::config::Paths;
use crate::hosts::transcript::{ReadOptions, Transcript, TranscriptFiles};
use crate::model::HostId;
use crate::util::files;
use crate::util::jsonl::{self, ReadProblems};

pub struct File {
    id: String,
    path: PathBuf,
}

impl File {
    pub fn discover(folders: &[PathBuf], problems: &mut ReadProblems) -> Vec<Self> {
        let mut sessions = Vec::new();
        for folder in folders.iter().filter(|folder| folder.exists()) {
            for found in files::walk(folder) {
                match found {
                    Ok(path) if files::name(&path).ends_with(".jsonl") => {
                        sessions.extend(id_of(&path).map(|id| Self { id, path }));
                    }
                    Ok(_) => {}
                    Err(error) => problems.unreadable(folder, error),
                }
            }
        }
        sessions
    }

    pub fn at(path: &Path) -> Self {
        Self {
            id: id_of(path).unwrap_or_else(|| files::name(path).into()),
            path: path.to_owned(),
        }
    }
}

/// The file is opened only if Pi did not name it, as with `--session PATH`.
fn id_of(path: &Path) -> Option<String> {
    let in_name = files::name(path)
        .strip_suffix(".jsonl")
        .and_then(|stem| stem.split_once("Z_"))
        .filter(|(time, _)| time.len() == "2026-01-01T00-00-00-000".len());
    match in_name {
        Some((_, id)) => Some(id.into()),
        None => Header::read(path)?.id,
    }
}

/// The folder that the user chose for sessions. A relative one differs for each project.
pub fn chosen_folder(home: &Path, paths: &Paths) -> Option<PathBuf> {
    paths
        .named_folder("PI_CODING_AGENT_SESSION_DIR")
        .or_else(|| {
            let settings: serde_json::Value = files::read_json(&home.join("settings.json")).ok()?;
            let folder = files::expand_home(settings["sessionDir"].as_str()?, &paths.home);
            folder.is_absolute().then_some(folder)
        })
}

impl TranscriptFiles for File {
    fn id(&self) -> &str {
        &self.id
    }

    fn host(&self) -> HostId {
        HostId::new(super::NAME)
    }

    fn path(&self) -> &Path {
        &self.path
    }

    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool> {
        jsonl::any_line([&self.path], test)
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        reader::read(&self.path, options)
    }
}
