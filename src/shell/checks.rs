//! Which commands are tests, builds and lints, and what a call shows about each.

use super::{Command, summary};
use crate::base::text;
use crate::event::{Outcome, Tool, vocabulary};

vocabulary! {
    pub enum Purpose {
        Test,
        Build,
        Lint,
        /// Could be any of them: `make check`, or one that the user added.
        General,
    }
}

vocabulary! {
    pub enum Showing { Passed, Failed, Unknown }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    pub purpose: Purpose,
    /// The command without its cosmetic flags.
    pub words: Vec<String>,
    /// How many of the words name the runner. The rest narrow it.
    runner: usize,
    /// The last part of the folder that the line changed to first.
    pub folder: Option<String>,
    /// Its place among the line's commands.
    pub position: usize,
}

impl Check {
    pub fn name(&self) -> String {
        self.words.join(" ")
    }

    /// Whether running this also ran all of `other`: `pytest` covers `pytest tests/a.py`.
    pub fn covers(&self, other: &Check) -> bool {
        let (ours, theirs) = (&self.words[self.runner..], &other.words[other.runner..]);
        let within = |wide: &String| theirs.iter().any(|narrow| narrow.starts_with(wide.as_str()));
        let selects_more = theirs.len() > ours.len()
            && ours.iter().any(|word| !word.starts_with('-'))
            && theirs
                .iter()
                .any(|word| word.contains('/') && !ours.iter().any(|wide| word.starts_with(wide.as_str())));
        self.words[..self.runner] == other.words[..other.runner] && ours.iter().all(within) && !selects_more
    }
}

/// The checks among a line's commands. `added` holds the user's own, as the words that they start with.
pub fn find(commands: &[Command], added: &[Vec<String>]) -> Vec<Check> {
    let mut folder = None;
    let mut checks = Vec::new();
    for (position, command) in commands.iter().enumerate() {
        if matches!(command.program(), "cd" | "pushd") {
            folder = command.operands().next().map(|path| text::basename(path).to_owned());
        }
        let starts_with = |words: &&Vec<String>| {
            super::wrappers::program_name(&words[0]) == command.program()
                && command.args().starts_with(&words[1..])
        };
        let own =
            added.iter().find(starts_with).map(|words| (Purpose::General, words.get(1).map(String::as_str)));
        let Some((purpose, task)) = own.or_else(|| recognise(command)) else { continue };
        if command.has_arg(&[
            "--help",
            "--version",
            "--collect-only",
            "--list",
            "--listTests",
            "--dry-run",
            "--init",
        ]) {
            continue;
        }
        let runner = [Some(command.program()), task].into_iter().flatten();
        let narrowing =
            command.args().iter().map(String::as_str).filter(|arg| Some(*arg) != task && !is_cosmetic(arg));
        let words = runner.chain(narrowing.map(|arg| arg.trim_start_matches("./"))).map(Into::into).collect();
        checks.push(Check {
            purpose,
            words,
            runner: 1 + usize::from(task.is_some()),
            folder: folder.clone(),
            position,
        });
    }
    checks
}

/// The command's purpose, and its subcommand or task if it has one.
fn recognise(command: &Command) -> Option<(Purpose, Option<&str>)> {
    use Purpose::*;
    let (program, (task, rest)) = (command.program(), command.subcommand());
    let only_checks = command.has_arg(&["--check", "--check-only", "--diff", "-l", "--verify-no-changes"]);
    let alone = match program {
        "pytest" | "py.test" | "unittest" | "jest" | "vitest" | "mocha" | "ava" | "rspec" | "phpunit"
        | "pest" | "ctest" | "tox" | "nox" | "bats" | "gotestsum" | "prove" => Some(Test),
        "node" if command.has_arg(&["--test"]) => Some(Test),
        "tsc" | "vue-tsc" | "ninja" | "webpack" => Some(Build),
        "cmake" if command.has_arg(&["--build"]) => Some(Build),
        "eslint" | "oxlint" | "stylelint" | "mypy" | "pyright" | "basedpyright" | "flake8" | "pylint"
        | "shellcheck" | "rubocop" | "golangci-lint" | "staticcheck" | "actionlint" | "hadolint"
        | "swiftlint" | "phpstan" => Some(Lint),
        "prettier" | "black" | "isort" | "rustfmt" if only_checks => Some(Lint),
        _ => None,
    };
    if let Some(purpose) = alone {
        return Some((purpose, None));
    }
    let (purpose, task) = match (program, task) {
        (
            "cargo" | "go" | "dotnet" | "swift" | "deno" | "mix" | "zig" | "bazel" | "flutter" | "dart"
            | "rails" | "stack" | "cabal" | "sbt" | "playwright" | "ng" | "meson" | "xcodebuild",
            "test",
        )
        | ("cargo", "t" | "nextest")
        | ("cypress", "run") => (if command.has_arg(&["--no-run"]) { Build } else { Test }, task),
        (
            "cargo" | "go" | "dotnet" | "swift" | "zig" | "bazel" | "next" | "vite" | "ng" | "docker"
            | "stack" | "cabal" | "xcodebuild",
            "build",
        )
        | ("cargo" | "deno", "check")
        | ("mix" | "sbt", "compile") => (Build, task),
        ("cargo", "clippy")
        | ("go", "vet")
        | ("ruff" | "ty" | "biome", "check" | "lint" | "ci")
        | ("deno" | "next", "lint")
        | ("flutter" | "dart", "analyze")
        | ("pre-commit", "run")
        | ("terraform", "validate") => (Lint, task),
        ("cargo" | "deno" | "ruff" | "dotnet" | "mix", "fmt" | "format") if only_checks => (Lint, task),
        ("npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer", "run" | "task") => {
            let script = rest.iter().find(|word| !word.starts_with('-'))?;
            (task_purpose(script)?, script.as_str())
        }
        ("make", "") => return Some((Build, None)),
        ("npm" | "pnpm" | "yarn" | "bun" | "composer", _) if task != "ci" => (task_purpose(task)?, task),
        ("make" | "just" | "task" | "rake" | "gradle" | "gradlew" | "mvn" | "mvnw" | "turbo" | "nx", _) => {
            let tasks = command.operands().filter_map(|task| Some((task_purpose(task)?, task)));
            tasks.min_by_key(|(purpose, _)| *purpose)?
        }
        ("python" | "php", _)
            if matches!(text::basename(task), "manage.py" | "artisan") && rest.first()? == "test" =>
        {
            (Test, task)
        }
        ("python" | "bash" | "sh" | "node", _) => (script_purpose(task)?, task),
        _ if command.words.first()?.contains('/') => return Some((script_purpose(program)?, None)),
        _ => return None,
    };
    Some((purpose, Some(task)))
}

/// By a task's name: `test:unit`, `lint-fix`, `:app:build`.
fn task_purpose(task: &str) -> Option<Purpose> {
    task.split([':', '-', '_']).find_map(|part| match part {
        "test" | "tests" | "t" | "e2e" | "spec" | "jest" | "vitest" | "pytest" => Some(Purpose::Test),
        "build" | "compile" | "assemble" | "package" | "tsc" | "all" => Some(Purpose::Build),
        "lint" | "eslint" | "clippy" | "typecheck" | "type" | "vet" => Some(Purpose::Lint),
        "check" | "verify" | "ci" | "validate" => Some(Purpose::General),
        _ => None,
    })
}

/// By a script's name: `run_tests.sh`, `test_api.py`, `lint.sh`.
fn script_purpose(path: &str) -> Option<Purpose> {
    match text::basename(path).split('.').next()?.replace('-', "_").trim_start_matches("run_") {
        "test" | "tests" | "runtests" => Some(Purpose::Test),
        name if name.starts_with("test_") => Some(Purpose::Test),
        name @ ("build" | "lint" | "check" | "ci") => task_purpose(name),
        _ => None,
    }
}

/// Words that change how a check reports or that widen it, not what it must pass.
fn is_cosmetic(arg: &str) -> bool {
    const WORDS: &[&str] = &[
        "run",
        ".",
        "./...",
        "--",
        "-q",
        "-qq",
        "-v",
        "-vv",
        "-vvv",
        "-s",
        "-x",
        "-xvs",
        "-xv",
        "-xq",
        "-ra",
        "--quiet",
        "--verbose",
        "--silent",
        "--nocapture",
        "--no-capture",
        "--no-fail-fast",
        "--locked",
        "--offline",
        "--all",
        "--workspace",
        "--all-targets",
        "--no-header",
        "--run",
        "--ci",
        "--runInBand",
        "--noEmit",
        "--no-color",
    ];
    WORDS.contains(&arg)
        || text::starts_with_any(
            arg,
            &["--color", "--tb=", "--reporter=", "--maxfail=", "-count=", "-j", "--watch"],
        )
}

/// What a call proves about one of its checks.
pub fn showing(check: &Check, commands: &[Command], tool: &Tool) -> Showing {
    let later = &commands[check.position + 1..];
    let reported = summary::showing(tool.summary.as_deref().unwrap_or(""), check.purpose);
    let never_ran = matches!(tool.exit_code, Some(126 | 127))
        || tool.error.as_ref().is_some_and(|error| error.contains("cd: "));
    match tool.outcome {
        Outcome::Denied | Outcome::Interrupted => Showing::Unknown,
        Outcome::Ok if commands[check.position].decides => Showing::Passed,
        Outcome::Error if commands[check.position].decides => {
            let blames = |command: &Command| command.decides && !command.is_glue() && !command.piped_into;
            match (later.iter().any(blames), reported) {
                (_, Showing::Unknown) if never_ran => Showing::Unknown,
                (false, _) => Showing::Failed,
                // It may have been the next command that failed. If that is a check too, one of them did.
                (true, Showing::Unknown) if !find(later, &[]).is_empty() => {
                    match summary::showing(tool.summary.as_deref().unwrap_or(""), Purpose::Test) {
                        Showing::Unknown => Showing::Failed,
                        _ => Showing::Passed,
                    }
                }
                (true, reported) => reported,
            }
        }
        _ => {
            // Cargo and Go print one summary for each package, so a filter may show only the good ones.
            let selects = |filter: &Command| match filter.program() {
                "grep" | "rg" => !text::contains_any(&filter.line().to_lowercase(), &["fail", "result"]),
                program => program == "head",
            };
            let partial = matches!(check.words[0].as_str(), "cargo" | "go")
                && check.purpose == Purpose::Test
                && later.iter().take_while(|command| command.piped_into).any(selects);
            if partial && reported == Showing::Passed { Showing::Unknown } else { reported }
        }
    }
}
