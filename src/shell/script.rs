//! Fingerprints of throwaway helper scripts, so that one written again is noticed without storing either.

use std::collections::BTreeSet;

use super::{Command, effects};
use crate::base::{digest, text};

/// A one-line expression is no script.
const SHORTEST: usize = 40;

/// The fingerprint of a script that these commands pass to an interpreter or write to a scratch file.
pub fn in_commands(commands: &[Command], heredocs: &[&str]) -> Option<String> {
    let mut heredocs = heredocs.iter();
    commands.iter().find_map(|command| {
        let heredoc = if command.has_heredoc { heredocs.next().copied() } else { None };
        if matches!(command.program(), "python" | "node" | "ruby" | "perl" | "bun" | "php") {
            let inline = command.args().iter().skip_while(|arg| !matches!(arg.as_str(), "-c" | "-e")).nth(1);
            return fingerprint(inline.map(String::as_str).or(heredoc)?);
        }
        fingerprint(heredoc.filter(|_| effects::written_files(command).into_iter().any(is_throwaway))?)
    })
}

pub fn is_throwaway(path: &str) -> bool {
    let name = text::basename(path);
    let scratch = effects::is_temporary(path) && path.matches('/').count() <= 3
        || text::contains_any(path, &["/scratch/", "/scratchpad/", "/.tmp/"])
        || text::starts_with_any(name, &["tmp_", "tmp.", "temp_", "scratch", "debug_", "quick_"]);
    scratch
        && name
            .rsplit_once('.')
            .is_some_and(|(_, kind)| matches!(kind, "py" | "js" | "mjs" | "cjs" | "ts" | "sh" | "rb" | "pl"))
}

/// Hashes the set of functions that a script calls, which survives new paths, variable names and layout.
pub fn fingerprint(script: &str) -> Option<String> {
    let script = Some(text::head(script.trim(), 8 << 10)).filter(|script| script.len() >= SHORTEST)?;
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let called = script.match_indices('(').filter_map(|(at, _)| script[..at].rsplit(|c| !in_name(c)).next());
    let mut names: BTreeSet<_> = called.filter(|name| !name.is_empty()).collect();
    if names.len() < 3 {
        // Too few to tell scripts apart, as in shell. Its plain words do.
        names.extend(
            script
                .split([' ', '\n', ';', ','])
                .filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)),
        );
    }
    Some(digest::hex(Vec::from_iter(names).join(" ")))
}
