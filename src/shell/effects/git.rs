//! What git's commands do to the working tree.

use super::{Change, flag_value, operands};
use crate::shell::Command;
use crate::util::text;

pub fn change(command: &Command) -> Option<Change> {
    let (subcommand, args) = command.subcommand();
    let has = |flags: &[&str]| args.iter().any(|arg| flags.contains(&arg.as_str()));
    let change = match subcommand {
        "stash" => stash(args)?,
        "checkout" | "switch" => checkout(args)?,
        "restore" if has(&["--staged", "-S"]) && !has(&["--worktree", "-W"]) => return None,
        "restore" => Change::writing(operands(args, &["-s", "--source"])),
        "reset" if has(&["--hard", "--merge", "--keep"]) => Change::Tree,
        "apply" if has(&["--check", "--stat", "--numstat", "--cached"]) => return None,
        "merge" | "pull" | "rebase" | "cherry-pick" | "revert" | "am" | "apply" => Change::Tree,
        "bisect" if !has(&["log", "view", "visualize"]) => Change::Tree,
        "submodule" if has(&["update", "add", "deinit"]) => Change::Tree,
        "clean" if !has(&["-n", "-nd", "-dn"]) => Change::Possible,
        "rm" if !has(&["--cached", "-n"]) => Change::Removes(operands(args, &[])),
        "mv" => Change::writing(super::files::moved(operands(args, &[]))),
        "worktree" => match operands(args, &["-b", "-B", "--reason"]).as_slice() {
            [action, path, ..] if action == "add" => Change::NewWorktree(path.clone()),
            _ => return None,
        },
        _ => return None,
    };
    Some(change.inside(git_folder(command)))
}

/// The folder in `git -C FOLDER`.
pub fn git_folder(command: &Command) -> Option<&str> {
    let global_flags = &command.args()[..command.args().len() - command.subcommand().1.len()];
    flag_value(global_flags, &["-C", "--work-tree"]).filter(|_| command.program() == "git")
}

fn stash(args: &[String]) -> Option<Change> {
    match args.first().map_or("", String::as_str) {
        "list" | "show" | "drop" | "clear" | "create" | "store" => None,
        "pop" | "apply" => Some(Change::StashPop),
        "branch" => Some(Change::Tree),
        _ => Some(Change::Stash),
    }
}

fn checkout(args: &[String]) -> Option<Change> {
    const NEW_BRANCH: &[&str] = &["-b", "-B", "-qb", "-c", "-C", "--create", "--orphan"];
    if let Some(dashes) = args.iter().position(|arg| arg == "--") {
        return Some(Change::writing(args[dashes + 1..].to_vec()));
    }
    let mut targets = operands(args, NEW_BRANCH);
    targets.retain(|target| target != "HEAD");
    if targets.is_empty() {
        // A new branch with no start point keeps the files. `-` is the previous branch.
        return args
            .iter()
            .any(|arg| arg == "-" || arg == "-f")
            .then_some(Change::Tree);
    }
    let names_files = targets.iter().all(|target| has_extension(target));
    Some(if names_files {
        Change::Writes(targets)
    } else {
        Change::Tree
    })
}

/// Tells `src/a.py` from a branch or a tag such as `v1.2`.
fn has_extension(target: &str) -> bool {
    let extension = text::basename(target).rsplit_once('.');
    extension.is_some_and(|(_, end)| end.len() > 1 && end.chars().all(char::is_alphabetic))
}
