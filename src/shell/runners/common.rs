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
    "--fixtures-per-test",
    "--collectonly",
    "--markers",
    "--setup-only",
    "--setup-plan",
    "--clearCache",
    "--showConfig",
    "--show-config",
    "--print-config",
    "--list-tests",
    "--list-suites",
    "--list-groups",
    "--show-only",
];

/// Flags that make a formatter report and change nothing.
pub const CHECK_ONLY_FLAGS: &[&str] = &[
    "--check",
    "--check-only",
    "--diff",
    "-l",
    "--verify-no-changes",
];

/// Samples of the lines with which a task's other steps may fail.
pub const FAILURE_LINES: &[&str] = &["1 failed in 1s", "FAILED", "FAIL", "error", "Error"];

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
    "--ignore-errors",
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

/// Words that make `test:WORD` a lint.
pub const STATIC_CHECK_WORDS: &[&str] = &[
    "type",
    "types",
    "typecheck",
    "typing",
    "typings",
    "typescript",
    "tsc",
    "tsd",
    "mypy",
    "pyright",
    "lint",
    "eslint",
    "prettier",
];

/// Words that leave nothing out, in the name of a task or script.
pub const WHOLE_TASK_WORDS: &[&str] = &[
    "test", "tests", "runtests", "spec", "lint", "build", "compile", "check", "checks", "verify",
    "validate", "ci", "all", "full", "run", "once", "cov", "coverage", "verbose", "quiet", "race",
    "install", "package", "assemble",
];

/// More such words, for a lint or a build.
pub const WHOLE_LINT_WORDS: &[&str] = &[
    "type",
    "types",
    "typecheck",
    "ts",
    "fmt",
    "format",
    "fix",
    "strict",
    "clippy",
    "vet",
    "prod",
    "production",
    "release",
];

/// Variables that select no tests.
const NEUTRAL_VARIABLES: &[&str] = &[
    "CI",
    "PATH",
    "HOME",
    "TMPDIR",
    "TERM",
    "COLUMNS",
    "LANG",
    "LC_ALL",
    "TZ",
    "NO_COLOR",
    "FORCE_COLOR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "DEBUG",
    "LOG_LEVEL",
    "PAGER",
    "GIT_PAGER",
    "XDG_CACHE_HOME",
    "PYTHONPATH",
    "PYTHONUNBUFFERED",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONWARNINGS",
    "PYTHONHASHSEED",
    "PYTHONIOENCODING",
    "PYTHONUTF8",
    "PY_COLORS",
    "VIRTUAL_ENV",
    "UV_CACHE_DIR",
    "NODE_ENV",
    "NODE_PATH",
    "NODE_NO_WARNINGS",
    "NVM_DIR",
    "RUST_BACKTRACE",
    "RUST_LOG",
    "RUST_TEST_THREADS",
    "RUST_MIN_STACK",
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "CARGO_TERM_COLOR",
    "CARGO_INCREMENTAL",
    "CARGO_BUILD_JOBS",
    "GOCACHE",
    "GOMODCACHE",
    "GOPATH",
    "GOROOT",
    "GOPROXY",
    "GOTMPDIR",
    "GOTOOLCHAIN",
    "GOMAXPROCS",
    "GOLANGCI_LINT_CACHE",
    "JAVA_HOME",
    "GRADLE_USER_HOME",
    "RAILS_ENV",
    "MIX_ENV",
];

/// Whether a setting such as `CI=1` is known to select no tests.
pub fn is_neutral_variable(setting: &str) -> bool {
    let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
    // Node takes the flags of its own test runner from here too.
    NEUTRAL_VARIABLES.contains(&name) || name == "NODE_OPTIONS" && !value.contains("--test")
}

/// Whether a runner is known to pick its tests by this variable. A whole environment holds too
/// many others to doubt each that is not neutral.
pub fn is_selecting_variable(name: &str, value: &str) -> bool {
    match name {
        "GOFLAGS" => ["-run", "-skip", "-short"]
            .iter()
            .any(|it| value.contains(it)),
        // The first word holds make's short flags. These run nothing, or ignore failures.
        "MAKEFLAGS" => (value.split(' ').next())
            .is_some_and(|flags| !flags.starts_with("--") && flags.contains(['n', 'i', 't', 'q'])),
        "NODE_OPTIONS" => value.contains("--test"),
        "PYTEST_ADDOPTS" | "TOXENV" | "NOXSESSION" | "GTEST_FILTER" | "MAVEN_ARGS" | "SPEC"
        | "SPEC_OPTS" | "TEST" | "TESTS" | "TESTOPTS" | "MOCHA_OPTIONS" => !value.is_empty(),
        _ => false,
    }
}

/// Operands of a task runner that select nothing.
pub const TASK_VERBS: &[&str] = &["run", "run-script", "clean"];

/// Operands that name all that is in the current folder.
pub const WHOLE_FOLDER: &[&str] = &[".", "./", "./..."];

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
    Valued(
        &["--ignore", "--deselect", "--exclude", "--skip", "--shard"],
        Narrows,
    ),
    Switch(
        &[
            "--check",
            "--check-only",
            "--verify-no-changes",
            "--fix",
            "--write",
        ],
        Neutral,
    ),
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
            "--loglevel",
            "--log-cli-level",
            "--log-file",
            "--logger",
            "--verbosity",
            "--reporters",
            "--test-reporter",
            "--test-reporter-destination",
            "--test-timeout",
            "--test-concurrency",
            "--testTimeout",
            "--hookTimeout",
            "--outputFile",
            "--junit-xml",
            "--capture",
            "--show-capture",
            "--workers",
            "--max-workers",
            "--minWorkers",
            "--pool",
            "--retries",
            "--dist",
            "--cache-dir",
            "--target-dir",
            "--coverageReporters",
            "--coverageDirectory",
            "--coverage.reporter",
            "-coverprofile",
            "-covermode",
            "-coverpkg",
            "-parallel",
            "-shuffle",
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
            "-rA",
            "-rf",
            "-rs",
            "--json",
            "-json",
            "--colors",
            "--no-colors",
            "--no-ansi",
            "--no-progress",
            "--no-summary",
            "--no-coverage",
            "--no-watch",
            "--no-watchman",
            "--no-file-parallelism",
            "--parallel",
            "--serial",
            "--cache",
            "--cache-clear",
            "--cov-branch",
            "--detectOpenHandles",
            "--passWithNoTests",
            "--exit",
            "--fail-fast",
            "-failfast",
            "--failed-first",
            "--strict-markers",
            "--disable-pytest-warnings",
            "--output-on-failure",
            "--batch-mode",
            "--no-transfer-progress",
            "--nologo",
            "--no-restore",
            "--frozen",
            "--no-print-directory",
            "--if-present",
        ],
        Cosmetic,
    ),
];
