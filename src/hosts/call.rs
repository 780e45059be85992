//! What is kept of a tool's input and output, on any host. Never file contents.

use std::borrow::Cow;
use std::cell::{Cell, LazyCell};
use std::path::{Component, Path, PathBuf};

use crate::hosts::{Detail, ReadOptions, cuts};
use crate::model::{DeniedBy, Outcome, OwnTool, ToolCall, ToolKind};
use crate::shell::checks::{self, summary};
use crate::shell::effects::receipts;
use crate::shell::failure;
use crate::shell::{self, heredoc, script};
use crate::util::json::{Json, wire};
use crate::util::phrases::Phrases;
use crate::util::text;

/// Bytes read from each end of a tool's output.
const OUTPUT_ENDS: usize = 16 << 10;

wire! {
    /// A tool's result, or one block of it.
    struct Content<'a> {
        content: Json<'a>,
        text: Json<'a>,
    }
}

/// Which of our tools a name means, where a host puts `prefix` before them.
pub fn own_tool(name: &str, prefix: &str) -> Option<OwnTool> {
    name.strip_prefix(prefix)?.parse().ok()
}

/// What an MCP tool does, going by its name: `mcp__<server>__<tool>`.
pub fn mcp_tool_kind(name: &str) -> ToolKind {
    const EDITING: &[&str] = &[
        "write", "edit", "create", "replace", "insert", "delete", "move", "apply", "patch",
    ];
    let tool = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.rsplit("__").next());
    if let Some(own) = own_tool(name, "mcp__sesslog__") {
        ToolKind::Own(own)
    } else if tool.is_some_and(|tool| text::starts_with_any(tool, EDITING)) {
        ToolKind::McpEdit
    } else {
        ToolKind::Other
    }
}

/// A call whose outcome is not known yet, from the input fields that tools commonly have.
pub fn describe(name: &str, kind: ToolKind, id: Option<String>, input: Json) -> ToolCall {
    const PATHS: &[&str] = &["file_path", "notebook_path", "path", "relative_path"];
    const TARGETS: &[&str] = &[
        "pattern",
        "url",
        "query",
        "skill",
        "description",
        "task_name",
    ];
    let mut call = ToolCall {
        name: name.to_owned(),
        kind,
        tool_use_id: id,
        ..Default::default()
    };
    let command = input.first_of(&["command", "cmd"]);
    if call.is_shell() {
        describe_command(&mut call, command);
    } else {
        call.path = input.first_of(PATHS).string();
        call.target = input.first_of(TARGETS).start(8 << 10).map(Into::into);
        if kind == ToolKind::Other && is_command_line(name, command) {
            describe_command(&mut call, command);
        }
    }
    call
}

/// A `command` of one word may only choose what a tool does, as "view" does in an editor.
fn is_command_line(tool: &str, command: Json) -> bool {
    const RUNNING: &[&str] = &[
        "bash", "shell", "terminal", "process", "command", "exec", "run", "monitor",
    ];
    let has_arguments = command.items().nth(1).is_some()
        || command
            .start(1000)
            .is_some_and(|line| line.trim().contains(' '));
    has_arguments || command.exists() && text::contains_any(&tool.to_lowercase(), RUNNING)
}

/// Keeps the fingerprint of a file that a call writes, if that is a throwaway script.
pub fn note_script(tool: &mut ToolCall, content: Json) {
    if tool.path.as_deref().is_some_and(script::is_throwaway) {
        let content = content.start(16 << 10);
        tool.script_calls = content.as_deref().and_then(script::library_calls);
        tool.script = content.and_then(|content| script::fingerprint(&content));
    }
}

/// What a call asks the person, a question to a line.
pub fn questions(input: Json) -> Option<String> {
    let questions = input.get("questions").items();
    let texts: Vec<_> = questions
        .filter_map(|item| item.get("question").text())
        .collect();
    Some(texts.join("\n")).filter(|text| !text.is_empty())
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
    let mut text = path.to_str()?.to_owned();
    // Windows has respelt a path that came from Git Bash or from another machine.
    if cfg!(windows) && whole.to_str()?.starts_with('/') {
        text = text.replace('\\', "/");
    }
    let is_own =
        Path::new(&text.replace('\\', "/")) == Path::new(&cwd.to_str()?.replace('\\', "/"));
    (!is_own && (path.has_root() || has_drive(&text))).then_some(text)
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

pub fn with_files(tool: ToolCall, mut paths: Vec<String>) -> ToolCall {
    ToolCall {
        path: if paths.len() == 1 { paths.pop() } else { None },
        paths,
        ..tool
    }
}

fn describe_command(tool: &mut ToolCall, command: Json) {
    let argv = || shell::from_argv(&command.items().filter_map(Json::string).collect::<Vec<_>>());
    let line = command.text().unwrap_or_else(|| argv().into());
    // Older Codex models send a patch as a shell command's argument.
    let line = match line
        .find("*** Begin Patch")
        .filter(|at| line[..*at].contains("apply_patch"))
    {
        Some(at) => {
            tool.paths = patched_files(&line[at..]);
            tool.created = added_files(&line[at..]);
            if line[..at].contains("<<") {
                &line
            } else {
                line[..at].trim_end_matches(['\'', '"', ' ', '\n'])
            }
        }
        None => &line,
    };
    let (kept, heredocs) = heredoc::elide(line);
    if !heredocs.is_empty() || text::contains_any(text::head(&kept, 1000), &[" -c ", " -e "]) {
        let commands = shell::parse(text::head(&kept, OUTPUT_ENDS));
        let traces = script::traces(&commands, &heredocs);
        tool.commit_subjects = receipts::heredoc_subjects(&commands, &heredocs);
        tool.script = traces.fingerprint;
        tool.script_calls = traces.calls;
        tool.script_writes = traces.writes;
    }
    tool.command = Some(kept).filter(|line| !line.is_empty());
}

/// Adds the files that a patch names to its call.
pub fn with_patch(mut tool: ToolCall, patch: &str) -> ToolCall {
    tool.created = added_files(patch);
    with_files(tool, patched_files(patch))
}

/// Notes that the file which an editor wrote was not there before.
pub fn mark_created(tool: &mut ToolCall) {
    tool.created = Vec::from_iter(tool.path.clone());
}

fn added_files(patch: &str) -> Vec<String> {
    files_after(&["*** Add File: "], patch)
}

fn patched_files(patch: &str) -> Vec<String> {
    let verbs = [
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    files_after(&verbs, patch)
}

fn files_after(verbs: &[&str], patch: &str) -> Vec<String> {
    patch
        .lines()
        .filter_map(|line| verbs.iter().find_map(|verb| line.strip_prefix(verb)))
        .map(|path| path.trim().into())
        .collect()
}

/// The text of a result: a string, or the text blocks of a list or an object.
pub fn output(result: Json<'_>) -> Cow<'_, str> {
    const MOST_BLOCKS: usize = 64;
    if let Some(text) = result.ends(OUTPUT_ENDS) {
        return text;
    }
    if result.is_object() {
        let fields: Content = result.read();
        return output(fields.content.or(fields.text));
    }
    let blocks = result.items().take(MOST_BLOCKS).map(Json::read::<Content>);
    let texts: Vec<_> = blocks
        .filter_map(|block| block.text.ends(OUTPUT_ENDS))
        .collect();
    texts.join("\n").into()
}

/// Keeps a check's summary lines, and those that name a new commit or pull request. The output is
/// decoded only if the command can show one of these.
pub fn summarise<'a>(
    tool: &mut ToolCall,
    options: ReadOptions,
    output: impl FnOnce() -> Cow<'a, str>,
) {
    if options.detail < Detail::Results {
        return;
    }
    let output = LazyCell::new(output);
    // It is not kept, but the policy learns its secrets before the agent uses one.
    if may_print_secrets(tool) {
        options.policy.mask_within(&output, 4 << 10);
    }
    if let Some(command) = &tool.command {
        let line = text::head(command, OUTPUT_ENDS);
        let was_read = Cell::new(false);
        let whole = &output;
        let output = || {
            was_read.set(true);
            Cow::Borrowed(&***whole)
        };
        tool.summary = summary::of_command(line, &options.settings.checks, output);
        tool.receipts = receipts::extract(line, &tool.commit_subjects, output);
        if was_read.get() {
            tool.output_cut = tool.output_cut.max(cuts::of(whole));
        }
        if tool.summary.is_some() && checks::hides_failure(tool, &options.settings.checks) {
            tool.error = failure::excerpt(tool, &options.policy.mask(whole));
        }
    }
}

fn may_print_secrets(tool: &ToolCall) -> bool {
    const PLACES: Phrases = Phrases::new(&[&[
        ".env",
        "printenv",
        "env |",
        "secret",
        "credential",
        "netrc",
        "npmrc",
        "pgpass",
        "auth token",
    ]]);
    let subject = tool.command.as_ref().or(tool.path.as_ref());
    !tool.edits_files()
        && subject.is_some_and(|it| it == "env" || PLACES.occur_in(text::head(it, 200)))
}

pub fn fail(tool: &mut ToolCall, output: &str, options: ReadOptions) {
    tool.outcome = Outcome::Error;
    tool.created.clear();
    if options.detail < Detail::Results {
        return;
    }
    summarise(tool, options, || output.into());
    // An editor's error goes on to quote the file.
    let quotes_file = tool.is_editor()
        || !tool.paths.is_empty()
        || text::contains_any(
            text::head(output, 200),
            &["String to replace", "string to replace", "apply_patch"],
        );
    let output = match output.trim_start().split_once('\n') {
        Some((first, _)) if quotes_file && !first.contains("InputValidationError") => first,
        _ => output,
    };
    let output = if quotes_file {
        output
            .split_once(" String: ")
            .map_or(output, |(before, _)| before)
    } else {
        output
    };
    // Masked before lines are picked, since a secret can span several.
    tool.error = failure::excerpt(tool, &options.policy.mask(output));
}

/// Keeps the error of a command that ended with no exit code, if its output surely reports one.
pub fn note_reported_error(tool: &mut ToolCall, output: &str, options: ReadOptions) {
    let line = text::head(tool.command.as_deref().unwrap_or(""), OUTPUT_ENDS);
    if options.detail >= Detail::Results && failure::reports_failure(line, output) {
        tool.error = failure::excerpt(tool, &options.policy.mask(output));
    }
}

pub fn deny(tool: &mut ToolCall, by: DeniedBy) {
    tool.outcome = Outcome::Denied;
    tool.created.clear();
    tool.denied_by = Some(by);
}

/// Settles a shell call by its exit code.
pub fn exit<'a>(
    tool: &mut ToolCall,
    code: i32,
    options: ReadOptions,
    output: impl FnOnce() -> Cow<'a, str>,
) {
    tool.exit_code = Some(code);
    tool.background = false;
    if code == 0 {
        tool.outcome = Outcome::Ok;
        summarise(tool, options, output);
    } else {
        fail(tool, &output(), options);
    }
}
