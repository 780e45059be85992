//! The lines and commands that could tell a function from the program that it stands for.

use crate::shell::Command;
use crate::util::text;

/// These look a name up, show or change how the shell runs commands, or run code that we cannot see.
#[rustfmt::skip]
const REVEALING: &[&str] = &[
    "type", "which", "whence", "where", "command", "builtin", "hash", "rehash", "compgen", "declare",
    "typeset", "functions", "function", "alias", "unalias", "unfunction", "autoload", "enable",
    "disable", "eval", "exec", "trap", "time", "times", "coproc", "jobs", "shopt", "setopt",
    "unsetopt", "emulate", "noglob", "nocorrect", "repeat", "ulimit", "-",
];

/// Whether the line does the same with functions in front of its programs.
pub fn is_safe(line: &str, commands: &[Command]) -> bool {
    // The parser does not follow the first three, and a function needs the descriptors open.
    !text::contains_any(line, &["`", "<(", ">(", ">&-", "<&-", "\0"])
        && !line.contains(text::ELLIPSIS)
        && commands.iter().all(is_harmless)
}

fn is_harmless(command: &Command) -> bool {
    let Some((first, args)) = command.invocation().filter(|_| !command.in_new_shell) else {
        return true;
    };
    let is_capitals = |name: &&str| !name.contains(|c: char| c.is_lowercase() || c == '$');
    match first {
        "set" => !args.is_empty() && args.iter().all(|arg| is_quiet_option(arg)),
        "unset" => args.iter().all(is_capitals),
        "export" => !args.iter().any(|arg| arg.starts_with('-')),
        "source" | "." => args.first().is_some_and(|file| only_sets_variables(file)),
        // A brace among the arguments opens a function's body.
        _ => !REVEALING.contains(&first) && !first.contains('$') && !args.contains(&"{"),
    }
}

fn is_quiet_option(arg: &str) -> bool {
    match arg.strip_prefix(['-', '+']) {
        Some(letters) => letters.chars().all(|letter| "aefou".contains(letter)),
        None => matches!(arg, "pipefail" | "errexit" | "nounset" | "allexport"),
    }
}

fn only_sets_variables(file: &str) -> bool {
    let name = text::basename(file);
    matches!(name, "activate" | "env") || name.starts_with(".env") || name.ends_with(".env")
}

/// Where the line's last `&` is. A function in the background would take the program's place in
/// `$!`, and with it the signals that are meant for the program.
pub fn last_background(line: &str) -> Option<usize> {
    let is_alone = |&at: &usize| {
        !line[..at].ends_with(['&', '>', '<', '|']) && !line[at + 1..].starts_with(['&', '>'])
    };
    line.rmatch_indices('&').map(|(at, _)| at).find(is_alone)
}

/// Whether a word can be a function's name in both shells, with no quotes.
pub fn is_plain(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || "_./".contains(c))
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_./-".contains(c))
}
