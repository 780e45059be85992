//! What is kept of a helper script, whose text is never stored: a fingerprint, which shows when it
//! is written again, and whether it writes files.

use std::collections::BTreeSet;

use super::Command;
use super::effects::{self, inline};
use super::path::is_scratch;
use crate::util::{digest, text};

/// A one-line expression is no script.
const MIN_SCRIPT_BYTES: usize = 40;

/// What is kept of the scripts on a command line.
#[derive(Default)]
pub struct Traces {
    /// The fingerprint of the first script that is passed to an interpreter or written to a scratch file.
    pub fingerprint: Option<String>,
    /// The [`library_calls`] of that script.
    pub calls: Option<String>,
    /// Whether a script that is passed to an interpreter writes files.
    pub writes: bool,
}

pub fn traces(commands: &[Command], heredocs: &[&str]) -> Traces {
    let mut heredocs = heredocs.iter();
    let mut traces = Traces::default();
    for command in commands {
        let heredoc = if command.has_heredoc {
            heredocs.next().copied()
        } else {
            None
        };
        let script = if inline::is_interpreted(command) {
            let script = inline::code(command).or(heredoc);
            traces.writes |= script.is_some_and(inline::writes_files);
            script
        } else {
            heredoc.filter(|_| {
                effects::written_files(command)
                    .iter()
                    .any(|file| is_throwaway(file))
            })
        };
        if let Some(script) = script.filter(|_| traces.fingerprint.is_none()) {
            traces.fingerprint = fingerprint(script);
            traces.calls = library_calls(script);
        }
    }
    traces
}

/// The command whose output is piped into a line's script.
pub fn source(commands: &[Command]) -> Option<&Command> {
    let interpreter = commands.iter().position(inline::is_interpreted);
    let before = &commands[..interpreter.filter(|&at| commands[at].is_piped_into())?];
    before.iter().rfind(|command| !command.is_piped_into())
}

/// Whether a path is that of a script in a scratch folder, or with a scratch name.
pub fn is_throwaway(path: &str) -> bool {
    let name = text::basename(path);
    // A file far below such a folder is part of a project that was put there.
    let near = path
        .rmatch_indices('/')
        .nth(2)
        .map_or(path, |(at, _)| &path[at..]);
    let scratch = is_scratch(near)
        || text::starts_with_any(
            name,
            &["tmp_", "tmp.", "temp_", "scratch", "debug_", "quick_"],
        );
    scratch
        && name.rsplit_once('.').is_some_and(|(_, kind)| {
            matches!(
                kind,
                "py" | "js" | "mjs" | "cjs" | "ts" | "sh" | "rb" | "pl"
            )
        })
}

/// The first few dotted names that a script calls, which say what it does: "json.load, re.sub".
pub fn library_calls(script: &str) -> Option<String> {
    let script = text::head(script, 8 << 10);
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    let mut names = Vec::new();
    for (at, _) in script.match_indices('(') {
        let name = script[..at].rsplit(|c| !in_name(c)).next().unwrap_or("");
        // A short name before the dot is a variable of the script's own.
        let is_of_library = name
            .split_once('.')
            .is_some_and(|(owner, _)| owner.len() > 2 || matches!(owner, "re" | "os" | "fs"));
        if is_of_library && names.len() < 5 && !names.contains(&name) {
            names.push(name);
        }
    }
    (!names.is_empty()).then(|| names.join(", "))
}

/// Hashes the set of functions that a script calls, so that new paths, variable names and layout
/// do not change the result.
pub fn fingerprint(script: &str) -> Option<String> {
    let script = text::head(script.trim(), 8 << 10);
    if script.len() < MIN_SCRIPT_BYTES {
        return None;
    }
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let called = script
        .match_indices('(')
        .filter_map(|(at, _)| script[..at].rsplit(|c| !in_name(c)).next());
    let mut names: BTreeSet<_> = called.filter(|name| !name.is_empty()).collect();
    if names.len() < 3 {
        // Too few calls to tell scripts apart, as in a shell script, so its words are added.
        names.extend(
            script
                .split([' ', '\n', ';', ','])
                .filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)),
        );
    }
    Some(digest::hex(Vec::from_iter(names).join(" ")))
}
