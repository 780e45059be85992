//! Codex's tools: what each does, and what is kept of its input.

use std::path::{Component, Path, PathBuf};

use crate::hosts::{ReadOptions, call};
use crate::model::{ToolCall, ToolKind};
use crate::util::json::Json;

pub fn kind(name: &str) -> ToolKind {
    match name {
        // Hooks call every shell tool "Bash".
        "Bash" | "shell" | "shell_command" | "exec_command" | "local_shell_call"
        | "container.exec" => ToolKind::Shell,
        "exec" => ToolKind::Script,
        "apply_patch" => ToolKind::Edit,
        "request_user_input" => ToolKind::Question,
        "update_plan" => ToolKind::Notes,
        _ if name.ends_with("spawn_agent") => ToolKind::Agent,
        _ => call::mcp_tool_kind(name),
    }
}

/// A call whose outcome is not known yet. `input` is an object, or for a patch its text.
/// `cwd` is the thread's folder.
pub fn describe(
    name: &str,
    id: Option<String>,
    input: Json,
    cwd: Option<&str>,
    options: ReadOptions,
) -> ToolCall {
    let mut tool = match kind(name) {
        ToolKind::Edit => describe_patch(name, id, input),
        kind => call::describe(name, kind, id, input),
    };
    if tool.kind == ToolKind::Question {
        let questions = input.get("questions").items();
        let texts: Vec<_> = questions
            .filter_map(|item| item.get("question").text())
            .collect();
        tool.target = Some(texts.join("\n")).filter(|text| !text.is_empty());
    }
    tool.workdir = workdir(input.first_of(&["workdir", "working_directory"]), cwd);
    tool.names_excluded = options.settings.policy.exclusions().named_in_input(input);
    tool
}

/// The absolute form of a call's folder, if that is not the thread's.
pub fn workdir(folder: Json, cwd: Option<&str>) -> Option<String> {
    let folder = folder.text()?;
    let folder = folder
        .strip_prefix("file://")
        .map_or_else(|| folder.to_string(), path_of_url);
    let cwd = Path::new(cwd.unwrap_or(""));
    let whole = if has_drive(&folder) {
        folder.into()
    } else {
        cwd.join(folder)
    };
    let mut path = PathBuf::new();
    for part in whole.components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    let text = path.to_str()?;
    let is_own =
        Path::new(&text.replace('\\', "/")) == Path::new(&cwd.to_str()?.replace('\\', "/"));
    (!is_own && (path.has_root() || has_drive(text))).then(|| text.to_owned())
}

fn has_drive(path: &str) -> bool {
    path.get(1..2) == Some(":")
}

fn path_of_url(url: &str) -> String {
    let url = url.strip_prefix("localhost").unwrap_or(url);
    let url = url
        .strip_prefix('/')
        .filter(|rest| has_drive(rest))
        .unwrap_or(url);
    let mut parts = url.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or(""));
    for part in parts {
        match part
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn describe_patch(name: &str, id: Option<String>, input: Json) -> ToolCall {
    let patch = if input.is_object() {
        input.first_of(&["command", "input", "patch"])
    } else {
        input
    };
    let files = call::patched_files(&patch.text().unwrap_or_default());
    call::with_files(
        call::describe(name, ToolKind::Edit, id, Json::default()),
        files,
    )
}
