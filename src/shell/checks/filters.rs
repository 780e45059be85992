//! What `head`, `tail` and `grep` can hide of a check's output.

use crate::shell::Command;
use crate::util::text;

pub const HEADS: &[&str] = &["head"];
pub const TAILS: &[&str] = &["tail"];
pub const SEARCHES: &[&str] = &["grep", "egrep", "rg", "Select-String", "sls", "findstr"];
pub const COPIES: &[&str] = &["cat", "tee", "Tee-Object", "Get-Content", "Out-String"];
const EDITORS: &[&str] = &["sed", "awk"];

/// These change the look or order of lines, and keep each of them.
pub const KEEPERS: &[&str] = &[
    "less",
    "more",
    "sort",
    "uniq",
    "tr",
    "ansi2txt",
    "strip-ansi",
];

/// The commands that the output of the one at `position` is piped through.
pub fn pipe_after(commands: &[Command], position: usize) -> impl Iterator<Item = &Command> {
    let piped = |from: usize| commands[from..].iter().take_while(|it| it.is_piped_into());
    let own_end = position + 1 + piped(position + 1).count();
    let of_group = commands[position].group_pipe.filter(|at| *at >= own_end);
    piped(position + 1).chain(of_group.into_iter().flat_map(piped))
}

/// Whether it prints a file.
pub fn is_reader(command: &Command) -> bool {
    let readers = [HEADS, TAILS, SEARCHES, COPIES, EDITORS];
    !command.is_piped_into()
        && readers
            .iter()
            .any(|names| names.contains(&command.program()))
}

/// The commands that print one of these files, and those that they are piped through.
pub fn readers_of<'a>(commands: &'a [Command], files: &[String]) -> Vec<&'a Command> {
    let is_named = |word: &String| files.iter().any(|file| word.contains(file.as_str()));
    let mut readers = Vec::new();
    for (position, command) in commands.iter().enumerate() {
        if is_reader(command) && command.args().iter().any(is_named) {
            readers.push(command);
            readers.extend(pipe_after(commands, position));
        }
    }
    readers
}

/// The files that the output of the command at `position` is saved to.
pub fn output_files(commands: &[Command], position: usize) -> Vec<String> {
    let mut files = commands[position].redirects.clone();
    for filter in pipe_after(commands, position) {
        files.extend(filter.redirects.iter().cloned());
        if matches!(filter.program(), "tee" | "Tee-Object" | "Out-File") {
            files.extend(filter.operands().map(String::from));
        }
    }
    files.retain(|file| !file.is_empty() && !file.starts_with("/dev/") && file != "$null");
    files
}

/// Whether the line has a `head` or `tail`, and the output is too short for any to have cut it.
/// Hosts trim the blank lines at each end, and `blank_lines` is how many there may have been.
pub fn cut_nothing(commands: &[Command], output: &str, blank_lines: usize) -> bool {
    let cuts = |command: &Command| [HEADS, TAILS].concat().contains(&command.program());
    let is_filtered_later = |pair: &[Command]| cuts(&pair[0]) && pair[1].is_piped_into();
    let limits = commands
        .iter()
        .filter(|command| cuts(command))
        .map(line_limit);
    let lines = output.trim().lines().count();
    !commands.windows(2).any(is_filtered_later)
        && limits
            .min()
            .is_some_and(|limit| lines + blank_lines < limit)
}

/// How many lines `head` or `tail` lets through, or 0 if it does not count lines from its end.
fn line_limit(command: &Command) -> usize {
    const DEFAULT: usize = 10;
    if command
        .args()
        .iter()
        .any(|arg| text::starts_with_any(arg, &["-c", "+", "--"]))
    {
        return 0;
    }
    let mut numbers = command
        .args()
        .iter()
        .map(|arg| arg.trim_start_matches(['-', 'n']));
    numbers
        .find_map(|number| number.parse().ok())
        .unwrap_or(DEFAULT)
}
