//! What a command changes: files, or the world outside the working tree.

use super::Command;
use crate::model::ToolCall;
use crate::util::{string_enum, text};

/// Stands for the files of a command that rewrites a tree without naming them.
pub const UNNAMED_FILES: &str = "*";

/// What a command does to a working tree. Paths are as the line spells them.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Writes(Vec<String>),
    Removes(Vec<String>),
    /// It changes files that it does not name: a merge, a pull, a dependency install.
    Tree,
    /// It changes files only if it finds something to fix, and the record does not say.
    Possible,
    Stash,
    StashPop,
    NewWorktree(String),
}

/// What a call changed, with each command's position, in the order of its line.
pub fn changes(call: &ToolCall, commands: &[Command]) -> Vec<(usize, Change)> {
    let change = |(position, command): (usize, &Command)| {
        let files = written_files(command);
        if files.contains(&UNNAMED_FILES)
            || call.script_writes && super::script::is_interpreted(command)
        {
            return Some((position, Change::Tree));
        }
        let files: Vec<_> = files.into_iter().map(String::from).collect();
        (!files.is_empty()).then_some((position, Change::Writes(files)))
    };
    commands.iter().enumerate().filter_map(change).collect()
}

/// The files that a command plainly writes. What a script or a program does inside is not seen.
pub fn written_files(command: &Command) -> Vec<&str> {
    let program = command.program();
    let (subcommand, rest) = command.subcommand();
    let in_place = command.args().iter().any(|arg| {
        arg.starts_with("--in-place")
            || arg.strip_prefix('-').is_some_and(|flags| {
                flags
                    .trim_start_matches(['E', 'r', 'n', 'p', 'l', '0'])
                    .starts_with('i')
            })
    });
    let read_only = command.has_arg(&[
        "--check",
        "--diff",
        "--dry-run",
        "--stat",
        "--cached",
        "--staged",
    ]);
    let operands = command.operands().filter(|operand| !operand.is_empty());
    let mut files: Vec<&str> = match (program, subcommand) {
        ("sed" | "gsed" | "perl", _) if in_place => operands.skip(1).collect(),
        ("awk" | "gawk", _) if command.has_arg(&["inplace"]) => {
            operands.last().into_iter().collect()
        }
        ("tee" | "rm" | "mv" | "touch" | "truncate", _) => operands.collect(),
        ("cp" | "install" | "ln" | "rsync", _) => operands.last().into_iter().collect(),
        ("dd", _) => operands
            .filter_map(|operand| operand.strip_prefix("of="))
            .collect(),
        _ if read_only => vec![],
        ("git", "checkout" | "switch") if command.has_arg(&["-b", "-c"]) => vec![],
        ("git", "stash")
            if rest
                .first()
                .is_some_and(|action| matches!(action.as_str(), "list" | "show" | "drop")) =>
        {
            vec![]
        }
        ("git", "reset") if !command.has_arg(&["--hard"]) => vec![],
        (
            "git",
            "apply" | "am" | "checkout" | "switch" | "restore" | "reset" | "revert" | "merge"
            | "pull" | "rebase" | "cherry-pick" | "stash" | "mv" | "rm" | "clean",
        )
        | ("patch" | "apply_patch" | "black" | "isort" | "rustfmt", _)
        | ("cargo" | "go" | "ruff" | "deno" | "mix" | "dotnet", "fmt" | "format" | "fix") => {
            vec![UNNAMED_FILES]
        }
        ("gofmt" | "goimports" | "prettier", _) if command.has_arg(&["-w"]) => vec![UNNAMED_FILES],
        ("find", _) if command.args().iter().any(|arg| is_by_product(arg)) => vec![],
        ("find", _)
            if command.has_arg(&["-delete"]) || command.has_arg(&["sed", "perl"]) && in_place =>
        {
            vec![UNNAMED_FILES]
        }
        _ if command.has_arg(&["--fix", "--write"]) => vec![UNNAMED_FILES],
        _ => vec![],
    };
    if files.is_empty() && in_place && matches!(program, "sed" | "gsed" | "perl") {
        // The names come from `xargs`.
        files.push(UNNAMED_FILES);
    }
    files.extend(command.redirects.iter().map(String::as_str));
    files.retain(|file| !file.starts_with("/dev/"));
    files
}

/// Logs, caches and build output, which are not the work.
pub fn is_by_product(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".cache",
        ".coverage",
        "htmlcov",
        ".DS_Store",
    ];
    [".log", ".pyc"].iter().any(|ending| path.ends_with(ending))
        || path.split('/').any(|part| FOLDERS.contains(&part))
        || matches!(
            path.trim_start_matches("./").trim_end_matches('/'),
            "target" | "dist" | "build" | "coverage" | ".next"
        )
}

string_enum! {
    /// Something that must not be done twice.
    pub enum SideEffect { Commit, Push, Tag, Publish, Deploy, Migration, Post }
}

pub fn side_effect(command: &Command) -> Option<SideEffect> {
    use SideEffect::*;
    if command.has_arg(&["--dry-run", "--help", "--abort", "--no-commit"]) {
        return None;
    }
    let (subcommand, rest) = command.subcommand();
    let action = rest.first().map_or("", String::as_str);
    let migrates =
        |word: &str| word.split(':').any(|part| part == "migrate") && !word.ends_with(":status");
    Some(match (command.program(), subcommand, action) {
        ("git", "commit" | "merge" | "cherry-pick" | "revert", _) => Commit,
        ("git" | "docker" | "podman", "push", _) => Push,
        ("git", "tag", name)
            if !matches!(name, "" | "-l" | "--list") && !name.starts_with("--sort") =>
        {
            Tag
        }
        ("cargo" | "npm" | "pnpm" | "yarn" | "bun" | "uv" | "poetry", "publish", _)
        | ("twine", "upload", _)
        | ("gem", "push", _)
        | ("gh", "release", "create" | "upload") => Publish,
        ("gh" | "glab", "pr" | "mr" | "issue", "create" | "merge" | "comment" | "close") => Post,
        ("curl", ..) | ("gh", "api", _) if sends_change(command) => Post,
        ("vercel", ..) if command.has_arg(&["--prod"]) => Deploy,
        ("kubectl", "rollout", "restart" | "undo") | ("gh", "workflow", "run") => Deploy,
        ("prisma" | "supabase", "db", "push" | "reset")
        | ("drizzle-kit", "push", _)
        | ("liquibase", "update", _) => Migration,
        ("psql" | "mysql" | "sqlite3", ..) if changes_database(command) => Migration,
        ("terraform" | "tofu" | "kubectl", "apply" | "destroy" | "delete", _)
        | ("helm", "install" | "upgrade", _)
        | ("pulumi", "up", _) => Deploy,
        ("alembic", "upgrade" | "downgrade", _)
        | ("diesel", "migration", "run")
        | ("goose" | "dbmate", "up", _) => Migration,
        ("git" | "grep" | "rg" | "echo" | "ls" | "cat" | "cd" | "find" | "mkdir", ..) => {
            return None;
        }
        _ if (migrates(subcommand) || migrates(action)) && !command.has_arg(&["status"]) => {
            Migration
        }
        (_, "deploy", _) | (_, "run", "deploy") => Deploy,
        _ => return None,
    })
}

/// Whether an HTTP client's request is one that changes something.
fn sends_change(command: &Command) -> bool {
    let method = |names: &[&str]| {
        let named = |arg: &String| {
            arg.trim_start_matches("-X")
                .trim_start_matches("--method=")
                .to_ascii_uppercase()
        };
        command
            .args()
            .iter()
            .any(|arg| names.contains(&named(arg).as_str()))
    };
    let has_body = command.has_arg(match command.program() {
        "curl" => &[
            "-d",
            "--data",
            "--data-raw",
            "--data-binary",
            "--json",
            "-F",
            "--form",
            "-T",
        ],
        _ => &["-f", "-F", "--field", "--raw-field", "--input"],
    });
    method(&["POST", "PUT", "PATCH", "DELETE"])
        || has_body && !method(&["GET"]) && !command.has_arg(&["-G", "graphql"])
}

fn changes_database(command: &Command) -> bool {
    const STATEMENTS: &[&str] = &[
        "alter table",
        "create table",
        "drop table",
        "insert into",
        "delete from",
        "truncate",
    ];
    let line = command.line().to_lowercase();
    line.contains("migrat") && line.contains(".sql") || text::contains_any(&line, STATEMENTS)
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

/// Whether a path is in a system folder for temporary files.
pub fn is_temporary(path: &str) -> bool {
    let folders = [
        "/tmp",
        "/var/tmp",
        "/private/tmp",
        "/var/folders",
        "/private/var/folders",
        "$TMPDIR",
        "${TMPDIR}",
    ];
    folders.iter().any(|folder| {
        path.strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }) || path.contains(r"\AppData\Local\Temp")
}
