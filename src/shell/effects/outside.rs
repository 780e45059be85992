//! What a command changes in the world outside the working tree.

use crate::shell::Command;
use crate::util::{string_enum, text};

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
        ("curl", ..) if command.operands().any(is_on_this_machine) => return None,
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

/// A request to a development server is a trial.
fn is_on_this_machine(url: &str) -> bool {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = address.split([':', '/']).next();
    matches!(host, Some("localhost" | "127.0.0.1" | "0.0.0.0"))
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
