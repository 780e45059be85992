//! What package managers, fixers, generators and formatters change.

use super::{Change, flag_value};
use crate::model::ToolCall;
use crate::shell::Command;
use crate::util::text;

pub fn change(command: &Command) -> Option<Change> {
    if changes_dependencies(command) {
        let folder = flag_value(command.args(), &["--prefix", "--cwd", "--dir", "--target"]);
        return Some(Change::Installs(folder.map(Into::into)));
    }
    if command.program() == "gh"
        && command
            .args()
            .starts_with(&["pr".into(), "checkout".into()])
    {
        return Some(Change::Tree);
    }
    // Formatting keeps what tests and builds show.
    (!is_formatter(command) && may_rewrite(command)).then_some(Change::Possible)
}

fn changes_dependencies(command: &Command) -> bool {
    // The `pip` of a scratch environment.
    if command
        .words
        .first()
        .is_some_and(|program| crate::shell::path::is_scratch(program))
    {
        return false;
    }
    let (subcommand, rest) = command.subcommand();
    let action = rest.first().map_or("", String::as_str);
    let changes = match (command.program(), subcommand) {
        ("yarn" | "bundle", "") => command.args().is_empty(),
        ("npm" | "pnpm" | "yarn" | "bun", _) => matches!(
            subcommand,
            "install"
                | "i"
                | "ci"
                | "add"
                | "remove"
                | "rm"
                | "uninstall"
                | "update"
                | "up"
                | "upgrade"
                | "dedupe"
                | "link"
        ),
        ("uv", "pip") => matches!(action, "install" | "uninstall" | "sync"),
        ("go", "mod") => matches!(action, "tidy" | "edit" | "vendor"),
        ("pip" | "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "composer", _) => matches!(
            subcommand,
            "install" | "uninstall" | "add" | "remove" | "sync" | "update" | "require"
        ),
        ("cargo" | "dotnet", "add" | "remove" | "rm" | "update")
        | ("go", "get")
        | ("mix", "deps.get" | "deps.update") => true,
        _ => false,
    };
    changes && !command.has_arg(&["-g", "--global", "--location=global", "--user", "--check"])
}

/// The task that a task runner runs, or the script that an interpreter does.
fn task(command: &Command) -> &str {
    const RUNNERS: &[&str] = &[
        "npm", "pnpm", "yarn", "bun", "make", "just", "task", "mise", "turbo", "rake", "cargo",
        "go", "deno", "mix", "dotnet", "ruff", "biome", "buf", "prisma", "sqlc", "python", "node",
        "tsx", "bash", "sh", "gradlew", "gradle", "mvn",
    ];
    if !RUNNERS.contains(&command.program()) {
        return command.program();
    }
    match command.subcommand() {
        ("run", [name, ..]) => text::basename(name),
        // An interpreter's argument may be code.
        (name, _) if name.contains([' ', '(']) => "",
        (name, _) => text::basename(name),
    }
}

fn task_has_word(command: &Command, words: &[&str]) -> bool {
    let mut parts = task(command).split([':', '-', '_', '.']);
    parts.any(|part| words.contains(&part))
}

pub fn is_formatter(command: &Command) -> bool {
    const WORDS: &[&str] = &[
        "fmt",
        "format",
        "prettier",
        "black",
        "isort",
        "rustfmt",
        "gofmt",
        "gofumpt",
        "goimports",
        "shfmt",
        "stylua",
        "dprint",
        "yapf",
        "autopep8",
        "oxfmt",
        "spotless",
        "spotlessApply",
    ];
    task_has_word(command, WORDS)
}

fn may_rewrite(command: &Command) -> bool {
    const FLAGS: &[&str] = &[
        "--fix",
        "--write",
        "--autocorrect",
        "--fix-only",
        "--update-all",
    ];
    const WORDS: &[&str] = &[
        "fix",
        "codemod",
        "codegen",
        "generate",
        "jscodeshift",
        "pyupgrade",
        "autoflake",
        "2to3",
    ];
    let corrects = command.program() == "rubocop" && command.has_arg(&["-a", "-A"]);
    let only_reports = command.has_arg(&["--check", "--diff", "--dry"])
        || task_has_word(command, &["test", "check"]) && !task_has_word(command, &["fix"]);
    corrects || command.has_arg(FLAGS) || task_has_word(command, WORDS) && !only_reports
}

/// Whether a fixer's output shows that it found nothing to fix.
pub fn fixed_nothing(command: &Command, call: &ToolCall) -> bool {
    let summary = call.summary.as_deref().unwrap_or("");
    match command.program() {
        "ruff" => summary.contains("All checks passed") && !summary.contains("fixed"),
        "biome" => summary.contains("No fixes applied"),
        _ => false,
    }
}

/// Whether a command formats files, or may do so through a commit hook.
pub fn may_reformat(command: &Command) -> bool {
    is_formatter(command) || command.program() == "git" && command.subcommand().0 == "commit"
}
