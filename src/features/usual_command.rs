//! The one command that would show whether a kind of check passes.

use std::path::Path;

use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::model::ClaimKind;
use crate::shell::checks::Extent;
use crate::util::files;

/// A project's file, and its usual commands for tests, a build and a lint.
const PROJECTS: &[(&str, [&str; 3])] = &[
    ("Cargo.toml", ["cargo test", "cargo build", "cargo clippy"]),
    (
        "go.mod",
        ["go test ./...", "go build ./...", "go vet ./..."],
    ),
    ("pom.xml", ["mvn test", "mvn compile", ""]),
    ("gradlew", ["./gradlew test", "./gradlew assemble", ""]),
    ("uv.lock", ["uv run pytest", "", ""]),
    ("pytest.ini", ["pytest", "", ""]),
    ("conftest.py", ["pytest", "", ""]),
    ("pyproject.toml", ["pytest", "", ""]),
    (".rspec", ["bundle exec rspec", "", ""]),
    ("mix.exs", ["mix test", "mix compile", ""]),
];

const PACKAGE_MANAGERS: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

/// A session's latest run of the whole of a kind.
pub fn whole_run<'f>(kind: ClaimKind, facts: &'f Facts) -> Option<&'f CheckRun> {
    facts.checks().runs.iter().rfind(|run| {
        let seen = run.seen_before(usize::MAX);
        seen.is_of(kind)
            && !seen.is_false_start
            && !seen.check.runs_hooks()
            && run.extent(usize::MAX) == Extent::Whole
    })
}

/// What the files at the top of a project say, where no run does.
pub fn of_project(kind: ClaimKind, top: &Path) -> Option<String> {
    let (column, task) = match kind {
        ClaimKind::Tests => (0, "test"),
        ClaimKind::Build => (1, "build"),
        ClaimKind::Lint => (2, "lint"),
    };
    let has = |file: &str| top.join(file).exists();
    let script = || {
        let package: serde_json::Value = files::read_json(&top.join("package.json")).ok()?;
        package.get("scripts")?.get(task)?;
        let locked = PACKAGE_MANAGERS.iter().find(|(lock, _)| has(lock));
        Some(format!("{} run {task}", locked.map_or("npm", |it| it.1)))
    };
    let target = |file: &str, program: &str| {
        let text = files::read_text(&top.join(file)).ok()?;
        let mut names = text.lines().filter_map(|line| line.split_once(':'));
        let is_there = names.any(|(name, _)| name == task);
        is_there.then(|| format!("{program} {task}"))
    };
    let of_language = || {
        let usual = PROJECTS.iter().map(|(file, all)| (file, all[column]));
        let mut usual = usual.filter(|(file, command)| !command.is_empty() && has(file));
        Some(usual.next()?.1.to_owned())
    };
    script()
        .or_else(|| target("Makefile", "make"))
        .or_else(|| target("justfile", "just"))
        .or_else(of_language)
}
