//! Conventions that many runners share.

use super::entry::{
    Effect::*, Flag, Flag::*, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
    Selector,
};

/// Stands for any program that has no entry, and holds the lines that many runners print.
pub const UNLISTED: Runner = Runner {
    programs: &[],
    rules: &[ScriptPath],
    shared_lines: &[
        FailedTest("FAIL ", ""),
        FailedTest("FAILED ", ""),
        FailedTest("not ok ", ""),
        FalseStart(Contains(&[
            "command not found",
            "is not recognized as",
            ": unrecognized arguments",
            ": unrecognized option",
            "rror: unknown option",
            "rror: unknown flag",
            "rror: unexpected argument",
            "flag provided but not defined",
            "can't cd to",
        ])),
        FalseStart(ContainsBoth(": not found", "sh: ")),
        FalseStart(ContainsBoth("o such file or directory", "sh: ")),
        FalseStart(ContainsBoth("o such file or directory", "cd:")),
        ErrorCount(&["Found "]),
        BareTestCounts,
    ],
    failure_notices: &["build failed", "tests failed", " failed,"],
    samples: &[
        Check("./scripts/lint.sh", Lint),
        NotCheck("test -f x"),
        Fails("./test.sh", "FAIL login"),
        Passes("./scripts/everything", "3 passed in 1s"),
        NeverStarts(
            "cd api && pytest",
            "bash: cd: api: No such file or directory",
        ),
        NeverStarts("npm test", "sh: 1: jest: not found"),
    ],
    ..Runner::DEFAULT
};

/// Flags that make any runner print information and run nothing.
pub const INFO_FLAGS: &[&str] = &[
    "--help",
    "-h",
    "--version",
    "--collect-only",
    "--co",
    "--list",
    "--listTests",
    "--dry-run",
    "--init",
    "--fixtures",
];

/// Flags that make a formatter report and change nothing.
pub const CHECK_ONLY_FLAGS: &[&str] = &[
    "--check",
    "--check-only",
    "--diff",
    "-l",
    "--verify-no-changes",
];

/// Flags that make a test subcommand build the tests without running them.
pub const BUILD_ONLY_FLAGS: &[&str] = &["--no-run"];

/// Flags of task runners whose value may look like a task, but is not one to run.
pub const NON_TASK_FLAGS: &[&str] = &["-x", "--exclude-task", "-C", "-f", "-pl"];

/// Flags that take a value, and may come between `run` and its task.
pub const FLAGS_BEFORE_TASK: &[&str] = &[
    "-w",
    "--workspace",
    "-F",
    "--filter",
    "-C",
    "--cwd",
    "--prefix",
];

/// Flags with which a run can fail and still end with a line of success.
pub const FAILS_MIDWAY_FLAGS: &[&str] = &[
    "--workspaces",
    "-ws",
    "--no-bail",
    "--continue",
    "--keep-going",
    "--cov-fail-under",
];

/// The starts of flags that end a run at a failure, before it has seen every test.
pub const STOP_EARLY_FLAGS: &[&str] = &[
    "-x",
    "-qx",
    "-vx",
    "--exitfirst",
    "--maxfail",
    "--bail",
    "--fail-fast",
];

/// Flags with which a task that does not exist succeeds.
pub const OPTIONAL_TASK_FLAGS: &[&str] = &["--if-present"];

/// Switches that may be followed by a path, which selects no tests.
pub const OPTIONAL_PATH_FLAGS: &[&str] = &["--cov"];

/// Words in the name of a lint that checks types.
pub const TYPE_CHECKS: &[&str] = &[
    "type",
    "types",
    "typecheck",
    "mypy",
    "pyright",
    "basedpyright",
    "ty",
    "clippy",
    "vet",
    "phpstan",
    "analyze",
    "staticcheck",
    "golangci",
];

/// Whether a setting such as `CI=1` is known to select no tests.
pub fn is_neutral_variable(setting: &str) -> bool {
    const NAMES: &[&str] = &["CI", "NO_COLOR", "FORCE_COLOR", "PATH", "PYTHONPATH"];
    NAMES.contains(&setting.split('=').next().unwrap_or(setting))
}

/// Operands that select nothing.
pub const COSMETIC_OPERANDS: &[&str] = &["run", "clean", ".", "./", "./..."];

/// What a flag means, unless the runner's entry says otherwise.
pub const FLAGS: &[Flag] = &[
    Valued(&["-C", "--prefix", "--cwd", "--dir", "--directory"], Folder),
    Valued(
        &[
            "-k",
            "-m",
            "-t",
            "-g",
            "-run",
            "--grep",
            "--filter",
            "--tests",
            "--testNamePattern",
            "--testPathPattern",
            "--testPathPatterns",
            "-Dtest",
        ],
        Selects(Selector::TestNames),
    ),
    Valued(&["--ignore", "--deselect", "--exclude", "--skip"], Narrows),
    Valued(
        &[
            "-c",
            "-f",
            "--config",
            "--project",
            "--manifest-path",
            "--target",
        ],
        Differs,
    ),
    Switch(&["--ignored", "--no-default-features"], Differs),
    Valued(
        &[
            "--features",
            "-tags",
            "-D",
            "--deny",
            "--cov-fail-under",
            "--max-warnings",
        ],
        Widens,
    ),
    Switch(
        &[
            "--all",
            "--all-features",
            "--include-ignored",
            "--release",
            "-race",
            "--strict",
            "--workspaces",
        ],
        Widens,
    ),
    Valued(
        &[
            "--tb",
            "--reporter",
            "--maxfail",
            "--durations",
            "--timeout",
            "-timeout",
            "-count",
            "--jobs",
            "--test-threads",
            "--maxWorkers",
            "--numprocesses",
            "--cov-report",
            "--junitxml",
            "--message-format",
            "--output-format",
            "--format",
            "--log-level",
        ],
        Cosmetic,
    ),
    Switch(
        &[
            "--",
            "-ra",
            "--quiet",
            "--verbose",
            "--silent",
            "--nocapture",
            "--no-capture",
            "--show-output",
            "--no-fail-fast",
            "--locked",
            "--offline",
            "--all-targets",
            "--no-header",
            "--run",
            "--ci",
            "--runInBand",
            "--noEmit",
            "--no-color",
            "--color",
            "--pretty",
            "--cov",
            "--no-cov",
            "--coverage",
            "-cover",
            "--disable-warnings",
            "--showlocals",
            "--exitfirst",
            "--bail",
            "--ff",
            "--watch",
            "--watchAll",
            "--no-cache",
            "--no-daemon",
            "--console",
            "--info",
            "--stacktrace",
            "-B",
            "--forceExit",
        ],
        Cosmetic,
    ),
];
