//! How Claude Code starts the shell of a call.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Result;

use crate::hosts::ShellAccess;
use crate::model::SessionId;
use crate::util::{files, os};

/// Exported by our SessionStart hook, for clients too old to set an id in their shells.
pub const EXPORTED_ID: &str = "SESSLOG_SESSION_ID";

pub const ACCESS: ShellAccess = ShellAccess {
    tool: "Bash",
    marks,
    scratch,
};

/// The client runs a line as `… eval 'LINE' …`.
fn marks((start, end): (&str, Option<&str>)) -> [String; 2] {
    let quoted = |part: &str| part.replace('\'', r#"'"'"'"#);
    match end {
        Some(end) => [
            format!("eval '{}", quoted(start)),
            format!("{}' ", quoted(end)),
        ],
        None => [format!("eval '{}' ", quoted(start)), String::new()],
    }
}

/// The client's temporary folder. A hook that the client did not start has no business there.
fn scratch(user: u32) -> Vec<PathBuf> {
    if os::path_variable("CLAUDE_PROJECT_DIR").is_none() {
        return Vec::new();
    }
    let bases = match os::path_variable("CLAUDE_CODE_TMPDIR") {
        Some(base) => vec![base],
        None => Vec::from_iter(
            os::path_variable("TMPDIR")
                .into_iter()
                .chain(["/tmp".into()]),
        ),
    };
    Vec::from_iter(bases.iter().map(|base| base.join(format!("claude-{user}"))))
}

/// Keeps exactly one line of ours in the file that the client runs before each shell command. Every
/// line there moves the line numbers in the shell's own messages.
pub fn prepare(id: &SessionId, code: Option<&str>) -> Result<()> {
    let Some(path) = os::path_variable("CLAUDE_ENV_FILE") else {
        return Ok(());
    };
    let before = match files::read_text(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let prefix = format!("export {EXPORTED_ID}=");
    let ours = match code {
        Some(code) => format!("{prefix}{id}; {code}"),
        None => format!("{prefix}{id}"),
    };
    if before.lines().any(|line| line == ours) {
        return Ok(());
    }
    let others = before.lines().filter(|line| !line.starts_with(&prefix));
    let lines = Vec::from_iter(others.chain([ours.as_str()]));
    files::replace(&path, lines.join("\n") + "\n")
}
