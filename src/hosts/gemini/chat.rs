//! One thread's file: whose it is, where it was written, and its records.

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::wire::Record;
use crate::model::SessionId;
use crate::util::files;
use crate::util::json::{Json, Parser};
use crate::util::jsonl::{self, ReadProblems};
use crate::util::time::Time;

pub struct Chat {
    pub path: PathBuf,
    /// The file's name has only the start of it.
    pub id: String,
    pub is_subagent: bool,
}

impl Chat {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut chat = None;
        let problems = read_records(path, None, |json, _| {
            let header: Record = json.read();
            let id = header.session_id.filter(|id| SessionId::new(id).is_some());
            chat = id
                .filter(|_| !header.project_hash.is_empty())
                .map(|id| Self {
                    path: path.to_owned(),
                    id,
                    is_subagent: header.thread == "subagent",
                });
            ControlFlow::Break(())
        });
        chat.ok_or_else(|| {
            let cause = problems.losses.first().map(|loss| loss.cause.as_str());
            io::Error::new(ErrorKind::InvalidData, cause.unwrap_or("it has no header"))
        })
    }

    /// A chat names no folder. The client notes that beside its project's chats, and in a list.
    pub fn cwd(&self) -> Option<String> {
        let mut folders = self.path.ancestors();
        let project = folders.find(|path| path.ends_with("chats"))?.parent()?;
        if let Ok(root) = files::read_text(&project.join(".project_root")) {
            return Some(root.trim().into());
        }
        let list = project.ancestors().nth(2)?.join("projects.json");
        let list: Value = files::read_json(&list).ok()?;
        let mut projects = list["projects"].as_object()?.iter();
        let (root, _) = projects.find(|(_, name)| *name == files::name(project))?;
        Some(root.clone())
    }
}

/// Whether a path is named as a main thread's chat is.
pub fn is_chat(path: &Path) -> bool {
    files::parent(path).ends_with("chats")
        && files::name(path).starts_with("session-")
        && (is_one_document(path) || files::name(path).ends_with(".jsonl"))
}

/// Whether a file holds the latest form of a chat. Resuming a document copies it to a file of lines.
pub fn is_current(path: &Path) -> bool {
    files::name(path).ends_with(".jsonl")
        || is_one_document(path) && !path.with_extension("jsonl").exists()
}

/// Earlier clients wrote a chat as one object.
fn is_one_document(path: &Path) -> bool {
    files::name(path).ends_with(".json")
}

pub fn read_records(
    path: &Path,
    since: Option<Time>,
    mut visit: impl FnMut(Json, u32) -> ControlFlow<()>,
) -> ReadProblems {
    if !is_one_document(path) {
        return jsonl::read_since(path, since, visit);
    }
    let mut problems = ReadProblems::default();
    match files::read_text(path) {
        Ok(text) => match Parser::default().parse(text.trim().as_bytes()) {
            Some(json) => _ = visit(json, 1),
            None => problems.unreadable(path, "it is not JSON"),
        },
        Err(error) => problems.unreadable(path, error),
    }
    problems
}
