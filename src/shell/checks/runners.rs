//! Knowing a test, build or lint command by its words.

use super::Purpose;
use crate::shell::Command;
use crate::util::text;

/// Whether a runner was asked about itself, or only to list what it would do.
pub fn only_asks(command: &Command) -> bool {
    command.has_arg(&[
        "--help",
        "-h",
        "--version",
        "--collect-only",
        "--co",
        "--list",
        "--listTests",
        "--dry-run",
        "--init",
    ]) || command.has_arg(match command.program() {
        "make" | "just" => &["-n", "-v"],
        "tsc" | "eslint" | "jest" | "vitest" => &["-v", "--showConfig", "--print-config"],
        "go" => &["-list"],
        _ => &["-V"],
    })
}

/// Whether its operands are tasks, of which one line can run several.
pub fn runs_tasks(program: &str) -> bool {
    matches!(
        program,
        "make" | "just" | "task" | "rake" | "gradle" | "gradlew" | "mvn" | "mvnw" | "turbo" | "nx"
    )
}

/// Whether a runner's first task compiles all that its second would.
pub fn compiles_too(program: &str, task: &str, other: &str) -> bool {
    matches!(
        (program, task, other),
        ("cargo", "test" | "nextest" | "build" | "clippy", "check")
            | (
                "cargo" | "go" | "dotnet" | "swift",
                "test" | "nextest",
                "build"
            )
            | (
                "mvn" | "mvnw" | "mix" | "sbt",
                "test" | "verify" | "install" | "package",
                "compile"
            )
    )
}

/// The command's purpose, and its subcommand or task if it has one.
pub fn recognise(command: &Command) -> Option<(Purpose, Option<&str>)> {
    use Purpose::*;
    let (program, (task, rest)) = (command.program(), command.subcommand());
    let only_checks = command.has_arg(&[
        "--check",
        "--check-only",
        "--diff",
        "-l",
        "--verify-no-changes",
    ]);
    let alone = match program {
        "pytest" | "py.test" | "unittest" | "jest" | "vitest" | "mocha" | "ava" | "rspec"
        | "phpunit" | "pest" | "ctest" | "tox" | "nox" | "bats" | "gotestsum" | "prove" => {
            Some(Test)
        }
        "node" if command.has_arg(&["--test"]) => Some(Test),
        "tsc" | "vue-tsc" | "ninja" | "webpack" => Some(Build),
        "cmake" if command.has_arg(&["--build"]) => Some(Build),
        "eslint" | "oxlint" | "stylelint" | "mypy" | "pyright" | "basedpyright" | "flake8"
        | "pylint" | "shellcheck" | "rubocop" | "golangci-lint" | "staticcheck" | "actionlint"
        | "hadolint" | "swiftlint" | "phpstan" => Some(Lint),
        "prettier" | "black" | "isort" | "rustfmt" if only_checks => Some(Lint),
        _ => None,
    };
    if let Some(purpose) = alone {
        return Some((purpose, None));
    }
    let (purpose, task) = match (program, task) {
        (
            "cargo" | "go" | "dotnet" | "swift" | "deno" | "mix" | "zig" | "bazel" | "flutter"
            | "dart" | "rails" | "stack" | "cabal" | "sbt" | "playwright" | "ng" | "meson"
            | "xcodebuild",
            "test",
        )
        | ("cargo", "t" | "nextest")
        | ("cypress", "run") => (
            if command.has_arg(&["--no-run"]) {
                Build
            } else {
                Test
            },
            task,
        ),
        (
            "cargo" | "go" | "dotnet" | "swift" | "zig" | "bazel" | "next" | "vite" | "ng"
            | "docker" | "stack" | "cabal" | "xcodebuild",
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
        ("cargo" | "deno" | "ruff" | "dotnet" | "mix", "fmt" | "format") if only_checks => {
            (Lint, task)
        }
        ("npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer", "run" | "task") => {
            let script = rest.iter().find(|word| !word.starts_with('-'))?;
            (task_purpose(script)?, script.as_str())
        }
        ("make", "") => return Some((Build, None)),
        ("yarn", "workspace") => rest
            .iter()
            .skip(1)
            .find_map(|task| Some((task_purpose(task)?, task.as_str())))?,
        ("npm" | "pnpm" | "yarn" | "bun" | "composer", _) if task != "ci" => {
            (task_purpose(task)?, task)
        }
        _ if runs_tasks(program) => main_task(command)?,
        ("python" | "php", _)
            if matches!(text::basename(task), "manage.py" | "artisan")
                && rest.first()? == "test" =>
        {
            (Test, task)
        }
        ("python" | "bash" | "sh" | "node", _) => (script_purpose(task)?, task),
        _ if command.words.first()?.contains('/') => return Some((script_purpose(program)?, None)),
        _ => return None,
    };
    Some((purpose, Some(task)))
}

/// Of the tasks on a line, the one that proves most.
fn main_task(command: &Command) -> Option<(Purpose, &str)> {
    let skips_tests = command
        .args()
        .iter()
        .any(|arg| text::starts_with_any(arg, &["-DskipTests", "-Dmaven.test.skip"]));
    let leaves_out = skips_tests || command.has_arg(&["-x", "--exclude-task"]);
    let named = command.words.windows(2).filter(|pair| {
        !matches!(
            pair[0].as_str(),
            "-x" | "--exclude-task" | "-C" | "-f" | "-pl"
        ) && !pair[1].starts_with('-')
            && !pair[1].contains('=')
    });
    let tasks = named.map(|pair| pair[1].as_str()).filter_map(|task| {
        let purpose = match (command.program(), task) {
            // These run the tests on the way, unless told not to.
            ("mvn" | "mvnw", "install" | "package" | "verify")
            | ("gradle" | "gradlew", "build" | "check") => {
                if leaves_out {
                    Purpose::Build
                } else {
                    Purpose::General
                }
            }
            _ if skips_tests => task_purpose(task).map(|_| Purpose::Build)?,
            _ => task_purpose(task)?,
        };
        Some((purpose, task))
    });
    tasks.min_by_key(|(purpose, _)| *purpose)
}

/// By a task's name: `test:unit`, `lint-fix`, `:app:assembleDebug`. Not `seed-test-db` or `test:setup`.
pub fn task_purpose(task: &str) -> Option<Purpose> {
    const CHORES: &[&str] = &[
        "clean", "seed", "setup", "install", "gen", "generate", "update", "reset", "migrate",
        "deploy", "start", "stop", "serve", "prepare", "init", "create", "up", "down", "publish",
    ];
    let snake = text::snake_case(task);
    let parts: Vec<_> = snake.split('_').filter(|part| !part.is_empty()).collect();
    if [parts.first()?, parts.last()?]
        .into_iter()
        .any(|part| CHORES.contains(part))
    {
        return None;
    }
    parts.iter().find_map(|part| match *part {
        _ if task == "t" || task.contains("e2e") => Some(Purpose::Test),
        "test" | "tests" | "spec" | "jest" | "vitest" | "pytest" => Some(Purpose::Test),
        "build" | "compile" | "assemble" | "package" | "tsc" => Some(Purpose::Build),
        "all" if parts.len() == 1 => Some(Purpose::Build),
        "lint" | "eslint" | "clippy" | "typecheck" | "type" | "vet" => Some(Purpose::Lint),
        "check" | "verify" | "ci" | "validate" => Some(Purpose::General),
        _ => None,
    })
}

/// By a script's name: `run_tests.sh`, `test_api.py`, `lint.sh`.
fn script_purpose(path: &str) -> Option<Purpose> {
    match text::basename(path)
        .split('.')
        .next()?
        .replace('-', "_")
        .trim_start_matches("run_")
    {
        "test" | "tests" | "runtests" => Some(Purpose::Test),
        name if name.starts_with("test_") => Some(Purpose::Test),
        name @ ("build" | "lint" | "check" | "ci") => task_purpose(name),
        _ => None,
    }
}
