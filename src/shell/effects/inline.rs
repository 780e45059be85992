//! The files that a script on the command line writes.

use std::collections::HashMap;

use super::{Change, paths};
use crate::model::ToolCall;
use crate::shell::Command;
use crate::shell::path::is_scratch;
use crate::util::text;

/// Whether a command is an interpreter that is handed its script on the line.
pub fn is_interpreted(command: &Command) -> bool {
    matches!(
        command.program(),
        "python" | "node" | "ruby" | "perl" | "bun" | "php"
    ) && (command.has_heredoc || code(command).is_some())
}

pub fn code(command: &Command) -> Option<&str> {
    let mut args = command.args().iter().map(String::as_str);
    args.find(|arg| matches!(*arg, "-c" | "-e"))?;
    args.next()
}

/// A heredoc's text is not stored, so all that is known of it is whether it writes.
pub(super) fn change(call: &ToolCall, command: &Command) -> Option<Change> {
    if !is_interpreted(command) {
        return None;
    }
    let script = code(command).unwrap_or("");
    let targets = targets(script);
    if targets.is_empty() || script.contains(text::ELLIPSIS) {
        return call.script_writes.then_some(Change::Tree);
    }
    let named = targets.into_iter().map(|target| target.map(String::from));
    Some(
        named
            .collect::<Option<_>>()
            .map_or(Change::Tree, Change::Writes),
    )
}

/// Whether a script writes anything but temporary files and by-products.
pub fn writes_files(script: &str) -> bool {
    let is_work = |path| !is_scratch(path) && !paths::is_command_output(path);
    targets(script)
        .into_iter()
        .any(|target| target.is_none_or(is_work))
}

/// The path of each write, or `None` where the script works it out.
fn targets(script: &str) -> Vec<Option<&str>> {
    let mut variables = HashMap::new();
    let mut targets = Vec::new();
    for statement in text::head(script, 64 << 10).split(['\n', ';']) {
        if let Some(expression) = written_expression(statement) {
            let scratch = statement.contains("/tmp/").then_some("/tmp/");
            targets.push(path_of(expression, &variables).or(scratch));
        } else if let Some((left, right)) = statement.split_once('=')
            && let Some(name) = left.split_whitespace().last()
        {
            let path = path_of(right, &variables);
            variables.insert(name, path);
        }
    }
    targets
}

/// The text that starts with the path which a statement writes to.
fn written_expression(statement: &str) -> Option<&str> {
    const METHODS: &[&str] = &[".write_text(", ".write_bytes(", ".unlink("];
    const FUNCTIONS: &[&str] = &[
        "writeFileSync(",
        "writeFile(",
        "appendFileSync(",
        "unlinkSync(",
        "File.write(",
        "Bun.write(",
        "file_put_contents(",
        "os.remove(",
        "shutil.rmtree(",
    ];
    const WITH_TWO_PATHS: &[&str] = &[
        "shutil.copy",
        "shutil.move(",
        "os.rename(",
        "os.replace(",
        "renameSync(",
    ];
    const MODES: &[&str] = &[
        "'w'", "\"w\"", "'wb'", "\"wb\"", "'a')", "\"a\")", "'r+'", "\"r+\"",
    ];
    let split = |marks: &[&str]| marks.iter().find_map(|mark| statement.split_once(mark));
    if let Some((receiver, _)) = split(METHODS) {
        return Some(receiver);
    }
    if let Some((_, arguments)) = split(FUNCTIONS) {
        return Some(arguments);
    }
    if split(WITH_TWO_PATHS).is_some() {
        return Some("");
    }
    let (before, arguments) = statement.rsplit_once("open(")?;
    // In `path.open("w")` the mode comes first.
    let is_method = text::starts_with_any(arguments, MODES);
    let expression = if is_method {
        before.trim_end_matches('.')
    } else {
        arguments
    };
    text::contains_any(arguments, MODES).then_some(expression)
}

/// The path that an expression plainly stands for: a literal, or a variable that holds one.
fn path_of<'a>(expression: &'a str, variables: &HashMap<&str, Option<&'a str>>) -> Option<&'a str> {
    let expression = expression
        .trim()
        .trim_start_matches("pathlib.")
        .trim_start_matches("Path(");
    let (path, rest) = match expression.strip_prefix(['\'', '"']) {
        Some(literal) => literal.split_once(['\'', '"'])?,
        None => {
            let end = expression.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (name, rest) = expression.split_at(end.unwrap_or(expression.len()));
            ((*variables.get(name)?)?, rest)
        }
    };
    let rest = rest.trim_start_matches([')', ' ']);
    let is_whole = rest.is_empty() || rest.starts_with(',');
    (is_whole && !path.is_empty() || is_scratch(path)).then_some(path)
}
