//! Copilot's stored sessions: a folder for each, with its events and its name. Early clients kept
//! only the events, in `<id>.jsonl`.

use std::io;
use std::path::{Path, PathBuf};

use super::reader;
use super::wire::Record;
use crate::hosts::transcript::{ReadOptions, Transcript, TranscriptFiles};
use crate::model::{HostId, Title, TitleSource};
use crate::util::{files, jsonl};

const EVENTS: &str = "events.jsonl";

pub struct Files {
    id: String,
    path: PathBuf,
}

pub fn has_session(folder: &Path, id: &str) -> bool {
    folder.join(id).is_dir()
}

pub fn transcript(folder: &Path, id: &str) -> PathBuf {
    folder.join(id).join(EVENTS)
}

/// The id in a file's first record, if that starts a session.
pub fn stated_id(path: &Path) -> Option<String> {
    jsonl::first(path, |json, _| {
        let record = Some(json.read::<Record>()).filter(|record| record.kind == "session.start")?;
        record.data.get("sessionId").string()
    })
}

/// The id that a file's place gives.
fn named_id(path: &Path) -> String {
    match files::name(path) {
        EVENTS => files::name(files::parent(path)).into(),
        name => name.trim_end_matches(".jsonl").into(),
    }
}

impl Files {
    pub fn discover(folder: &Path) -> impl Iterator<Item = Self> + use<> {
        files::entries(folder).into_iter().filter_map(|entry| {
            let path = match files::name(&entry).strip_suffix(".jsonl") {
                // A later client that resumes it moves on to a folder.
                Some(id) if entry.with_file_name(id).join(EVENTS).is_file() => return None,
                Some(_) => entry,
                None => entry.join(EVENTS),
            };
            let id = named_id(&path);
            path.is_file().then_some(Self { id, path })
        })
    }

    pub fn at(path: &Path) -> Self {
        Self {
            id: stated_id(path).unwrap_or_else(|| named_id(path)),
            path: path.to_owned(),
        }
    }

    fn workspace(&self) -> Option<String> {
        files::read_text(&self.path.with_file_name("workspace.yaml")).ok()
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
        &self.path
    }

    fn listed_title(&self) -> Option<Title> {
        let workspace = self.workspace()?;
        Some(Title {
            text: scalar(&workspace, "name")?,
            source: match scalar(&workspace, "user_named").as_deref() {
                Some("true") => TitleSource::Given,
                _ => TitleSource::Generated,
            },
        })
    }

    fn any_raw(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> io::Result<bool> {
        jsonl::any_line([&self.path], test)
    }

    fn read(&self, options: ReadOptions) -> Transcript {
        let mut transcript = reader::read(&self.path, &self.id, options);
        // Exclusion goes by the folder, and the one record that names it may be damaged.
        let cwd = &mut transcript.context.cwd;
        *cwd = cwd.take().or_else(|| scalar(&self.workspace()?, "cwd"));
        transcript
    }
}

/// A value of a flat YAML map, if it is written on one line.
fn scalar(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let value = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))?;
    match value.trim().split_at_checked(1) {
        Some(("\"", _)) => serde_json::from_str(value).ok(),
        Some(("'", rest)) => Some(rest.strip_suffix('\'')?.replace("''", "'")),
        Some(("|" | ">", _)) => None,
        _ => Some(value.trim().into()),
    }
}

#[test]
fn a_name_is_read_however_it_is_quoted() {
    for (written, name) in [
        ("Fix the login", Some("Fix the login")),
        ("Étude\r", Some("Étude")),
        ("'Don''t: \"this\"'", Some("Don't: \"this\"")),
        (r#""a\tb""#, Some("a\tb")),
        ("|-\n  two\n  lines", None),
    ] {
        let yaml = format!("client_name: cli\nname: {written}\nuser_named: true\n");
        assert_eq!(scalar(&yaml, "name").as_deref(), name);
    }
}
