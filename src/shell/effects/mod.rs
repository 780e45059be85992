//! What a command changes: files, or the world outside the working tree.

mod files;
mod git;
mod harmless;
pub mod inline;
mod outside;
mod paths;
pub mod receipts;
mod tools;

pub use git::git_folder;
pub use harmless::{is_harmless, only_looks};
pub use outside::{SideEffect, side_effect};
pub use paths::{
    is_among_code, is_by_product, is_cache_or_log, is_fixture, is_made_by_first_run, is_report,
    is_test_file, is_tool_output, tool_folder,
};
pub use tools::{is_formatter, may_reformat};

use super::Command;
use crate::model::{Outcome, ToolCall};
use crate::util::text;

/// Stands for the files of a command that rewrites a tree without naming them.
pub const UNNAMED_FILES: &str = "*";

/// What a command does to a working tree. Paths are as the line spells them.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Writes(Vec<String>),
    Removes(Vec<String>),
    /// It changes files that it does not name: a merge, a pull, an unpacked archive.
    Tree,
    /// It changes the installed packages, of this folder if it names one.
    Installs(Option<String>),
    /// It changes files only if it finds something to fix, and the record does not say.
    Possible,
    Stash,
    StashPop,
    NewWorktree(String),
}

impl Change {
    /// A write to these files, or to unnamed ones if there are none.
    fn writing(files: Vec<String>) -> Self {
        if files.is_empty() {
            Self::Tree
        } else {
            Self::Writes(files)
        }
    }

    /// The same change, for a command that was told to work in another folder.
    fn inside(self, folder: Option<&str>) -> Self {
        let Some(folder) = folder else {
            return self;
        };
        let join = |path: String| {
            if path.starts_with(['/', '~', '$']) {
                path
            } else {
                format!("{folder}/{path}")
            }
        };
        match self {
            Self::Writes(files) => Self::Writes(files.into_iter().map(join).collect()),
            Self::Removes(files) => Self::Removes(files.into_iter().map(join).collect()),
            Self::NewWorktree(path) => Self::NewWorktree(join(path)),
            Self::Tree if !folder.starts_with('$') => Self::Writes(vec![folder.to_owned()]),
            other => other,
        }
    }

    fn without_by_products(self) -> Option<Self> {
        let work = |files: Vec<String>| {
            let files: Vec<_> = files
                .into_iter()
                .filter(|file| !paths::is_command_output(file))
                .collect();
            (!files.is_empty()).then_some(files)
        };
        match self {
            Self::Writes(files) => work(files).map(Self::Writes),
            Self::Removes(files) => work(files).map(Self::Removes),
            other => Some(other),
        }
    }
}

/// What a call changed, with each command's position, in the order of its line.
pub fn changes(call: &ToolCall, commands: &[Command]) -> Vec<(usize, Change)> {
    let failed_from = first_unsuccessful(call, commands);
    let mut changes = Vec::new();
    for (position, command) in commands.iter().enumerate() {
        let mut own = change(command).or_else(|| inline::change(call, command));
        let redirected = files::redirected(command);
        if failed_from.is_some_and(|first| position >= first) {
            // A runner's result shows that the `&&` chain stopped at that runner.
            let follows_work = commands[..position].iter().any(decides_work);
            if follows_work && (call.summary.is_some() || command.is_glue()) && !conflicted(call) {
                continue;
            }
            own = own.and_then(|change| after_failure(change, command, call));
        }
        if own == Some(Change::Possible) && tools::fixed_nothing(command, call) {
            own = None;
        }
        let found = own.into_iter().chain(redirected);
        let found = found.filter_map(Change::without_by_products);
        changes.extend(found.map(|change| (position, change)));
    }
    // With several changes on a line, the note could be about any of them.
    let mut printed = call.summary.iter().chain(&call.error);
    if changes.len() == 1 && printed.any(|text| no_change_note(text).is_some()) {
        changes.retain(|(position, _)| !can_be_up_to_date(&commands[*position]));
    }
    changes
}

/// What a command's program does when it succeeds, apart from its redirections.
pub fn change(command: &Command) -> Option<Change> {
    if command.has_arg(&["--help", "--dry-run", "-WhatIf"]) {
        return None;
    }
    if command.program() == "git" {
        return git::change(command);
    }
    files::change(command).or_else(|| tools::change(command))
}

fn decides_work(command: &Command) -> bool {
    command.decides && !command.is_glue()
}

/// When a line fails, its last real command either failed or never ran.
fn first_unsuccessful(call: &ToolCall, commands: &[Command]) -> Option<usize> {
    let last = commands.iter().rposition(|command| !command.is_glue())?;
    let command = &commands[last];
    (call.outcome == Outcome::Error && command.decides && !command.is_piped_into()).then_some(last)
}

fn conflicted(call: &ToolCall) -> bool {
    let error = call.error.as_deref().unwrap_or("").to_lowercase();
    text::contains_any(&error, &["conflict", "could not apply"])
}

/// What is left of a change whose command failed. Some commands stop half way.
fn after_failure(change: Change, command: &Command, call: &ToolCall) -> Option<Change> {
    if command.program() == "git" {
        return conflicted(call).then_some(Change::Tree);
    }
    match &change {
        Change::Writes(files) | Change::Removes(files) if files.len() > 1 => Some(change),
        Change::Possible => Some(change),
        _ if command.program() == "patch" || inline::is_interpreted(command) => {
            Some(Change::Possible)
        }
        _ => None,
    }
}

/// Whether a command is one that says so when it has nothing to do.
pub fn can_be_up_to_date(command: &Command) -> bool {
    matches!(
        (command.program(), command.subcommand().0),
        ("git", "pull" | "merge" | "rebase" | "checkout" | "switch")
            | ("npm" | "pnpm" | "yarn", "install" | "i")
    )
}

/// The words by which such a command's output says that it changed nothing.
pub fn no_change_note(output: &str) -> Option<&'static str> {
    const NOTES: &[&str] = &[
        "Already up to date",
        "Already up-to-date",
        "Already on",
        "up to date",
        // A pull that refuses to start.
        "There is no tracking information",
        "error: cannot pull with rebase",
        "fatal: Not possible to fast-forward",
    ];
    output.lines().find_map(|line| {
        if line.starts_with("Current branch ") && line.ends_with(" is up to date.") {
            return Some("up to date");
        }
        NOTES.iter().copied().find(|note| line.starts_with(note))
    })
}

/// The value of a flag that is spelt `FLAG VALUE` or `FLAG=VALUE`.
fn flag_value<'a>(args: &'a [String], flags: &[&str]) -> Option<&'a str> {
    args.iter()
        .enumerate()
        .find_map(|(at, arg)| match arg.split_once('=') {
            Some((flag, value)) if flags.contains(&flag) => Some(value),
            _ if flags.contains(&arg.as_str()) => args.get(at + 1).map(String::as_str),
            _ => None,
        })
}

/// The arguments that are neither flags nor the values of the flags in `with_value`.
pub fn operands(args: &[String], with_value: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if with_value.iter().any(|flag| flag == arg) {
            args.next();
        } else if !arg.is_empty() && !arg.starts_with('-') {
            found.push(arg.clone());
        }
    }
    found
}

/// The files that a command plainly writes. What a script or a program does inside is not seen.
pub fn written_files(command: &Command) -> Vec<String> {
    let changes = change(command)
        .into_iter()
        .chain(files::redirected(command));
    let files = changes.flat_map(|change| match change {
        Change::Writes(files) | Change::Removes(files) => files,
        Change::NewWorktree(_) => Vec::new(),
        _ => vec![UNNAMED_FILES.to_owned()],
    });
    files.filter(|file| !file.starts_with("/dev/")).collect()
}

/// The SKILL.md files that a command prints, which is how some hosts load a skill.
pub fn skills_read(command: &Command) -> impl Iterator<Item = &str> {
    let reads = matches!(
        command.program(),
        "cat" | "sed" | "head" | "nl" | "bat" | "less" | "awk" | "Get-Content"
    );
    command.operands().filter(move |path| {
        reads && path.ends_with("/SKILL.md") && written_files(command).is_empty()
    })
}

/// A skill is named by its folder.
pub fn skill_name(skill_file: &str) -> &str {
    text::basename(skill_file.trim_end_matches("SKILL.md"))
}

#[cfg(test)]
mod tests;
