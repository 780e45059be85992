//! The commands that are known to leave a check's result as it is. Any other may change it.

use crate::shell::Command;

/// Whether a command only reads files or says where things are.
pub fn only_looks(command: &Command) -> bool {
    const READERS: &[&str] = &[
        "awk", "cat", "command", "cut", "diff", "file", "find", "grep", "head", "jq", "ls", "nl",
        "pwd", "rg", "sed", "sort", "stat", "tail", "test", "tree", "type", "uniq", "wc", "which",
    ];
    const GIT_READERS: &[&str] = &[
        "blame",
        "diff",
        "grep",
        "log",
        "ls-files",
        "rev-parse",
        "show",
        "status",
    ];
    match command.program() {
        "git" => GIT_READERS.contains(&command.subcommand().0),
        "sed" | "awk" if command.has_arg(&["-i"]) => false,
        program => command.is_glue() || READERS.contains(&program),
    }
}

/// Whether a command changes nothing that a check depends on, beyond what [`super::change`] says.
pub fn is_harmless(command: &Command) -> bool {
    const PROGRAMS: &[&str] = &[
        "git", "gh", "sesslog", "sleep", "date", "exit", "wait", "tee", "tr", "ps", "du", "df",
        "env", "basename", "dirname", "realpath", "[", "[[",
    ];
    let sets_up_shell = matches!(command.program(), "export" | "source" | ".");
    !sets_up_shell && (only_looks(command) || PROGRAMS.contains(&command.program()))
}
