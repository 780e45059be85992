//! Runners for Go.

use super::entry::{
    Ecosystem, Effect::*, Failures, Flag::*, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*,
};

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["go"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["go"],
        rules: &[
            Subcommand(&["test"], Test),
            Subcommand(&["build"], Build),
            Subcommand(&["vet"], Lint),
        ],
        info_flags: &["-list", "-n"],
        build_only_flags: &["-c"],
        flags: &[
            Switch(&["-c"], Neutral),
            Valued(&["-o", "-p"], Cosmetic),
            Valued(&["-skip"], Narrows),
        ],
        whole_tree: Some("./..."),
        also_compiles: &[(&["test"], "build")],
        own_lines: &[
            NoTests(Contains(&["[no test files]", "[no tests to run]"])),
            Pass(Test, Starts(&["ok  \t"])),
            PassedTest(Starts(&["--- PASS: "])),
            SkippedTest(Starts(&["--- SKIP: "])),
            FailedTest("--- FAIL: ", ""),
            Fail(Test, Starts(&["FAIL\t"])),
            FalseStart(Contains(&[
                "does not contain main module",
                "go.mod file not found",
                "go: cannot find main module",
                "matched no packages",
                ": directory not found",
            ])),
            FalseStart(ContainsBoth(": lstat ", "no such file or directory")),
            Fail(Test, Is(&["FAIL"])),
        ],
        shared_lines: &[Fail(Build, ContainsBoth(": undefined: ", ".go:"))],
        plugins: &["fmt"],
        reports_per_package: true,
        failures: Failures::After,
        failure_lines: &["FAIL\tapp/api\t0.1s"],
        failure_notices: &["--- fail"],
        task_words: &[("vet", Lint)],
        mentions: &[Mention::Lint("vet"), Mention::Command("go test")],
        samples: &[
            Check("go test", Test),
            Check("go build", Build),
            Check("go vet", Lint),
            NotCheck("go test -list ."),
            Check("go test -c -o /dev/null", Build),
            NeverStarts(
                "go test ./a/...",
                "pattern ./a/...: lstat ./a/: no such file or directory\nFAIL\t./a/... [setup failed]",
            ),
            Fails("go build ./...", "api/a.go:3:35: undefined: c"),
            RunsNothing(
                "go test -v",
                "--- SKIP: TestA (0.00s)\nPASS\nok  \tapp\t0.1s",
            ),
            NeverStarts(
                "go test ./...",
                "go: go.mod file not found in current directory",
            ),
            Passes("go test ./...", "ok  \tapp\t0.1s"),
            Fails("go test ./...", "ok  \tapp\t0.1s\nFAIL"),
            RunsNothing("go test ./...", "?   \tapp\t[no test files]"),
            RunsNothing("go test -run X", "PASS\nok  \tapp\t0.1s [no tests to run]"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["gotestsum"],
        rules: &[Always(Test)],
        same_as: &["go", "test"],
        samples: &[Check("gotestsum", Test)],
        ..DEFAULT
    },
    Runner {
        programs: &["golangci-lint"],
        rules: &[Always(Lint)],
        verbs: &["run"],
        info_commands: &["version", "linters", "cache", "config", "help", "fmt"],
        own_lines: &[IssueCount],
        samples: &[
            Check("golangci-lint run", Lint),
            Passes("golangci-lint run", "0 issues."),
            Fails("golangci-lint run", "2 issues:\n* errcheck: 2"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["staticcheck"],
        rules: &[Always(Lint)],
        samples: &[Check("staticcheck ./...", Lint)],
        ..DEFAULT
    },
];
