//! Runners for ecosystems that have only a few.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Failures, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["dotnet"],
        rules: &[
            Subcommand(&["test"], Test),
            Subcommand(&["build"], Build),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
        ],
        also_compiles: &[(&["test"], "build")],
        shared_lines: &[
            Pass(Test, Starts(&["Passed!"])),
            Fail(Test, Starts(&["Failed!"])),
            FalseStart(Contains(&[
                "error MSB1003",
                "error MSB1009",
                "error MSB1011",
            ])),
            NoTests(Starts(&[
                "No test matches the given",
                "No test is available",
            ])),
            TestCounts(&["Test summary: "]),
            Pass(Build, Starts(&["Build succeeded"])),
            Fail(General, Starts(&["Build FAILED"])),
        ],
        reports_per_package: true,
        failures: Failures::Anywhere,
        failure_lines: &["Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3"],
        samples: &[
            Check("dotnet test", Test),
            Check("dotnet build", Build),
            Passes("dotnet test", "Passed!  - Failed: 0, Passed: 3"),
            Fails("dotnet test", "Failed!  - Failed: 1, Passed: 2"),
            Fails(
                "dotnet test",
                "Test summary: total: 3, failed: 1, succeeded: 2",
            ),
            Passes(
                "dotnet test",
                "Test summary: total: 3, failed: 0, succeeded: 3",
            ),
            Passes("dotnet build", "Build succeeded."),
            Fails("dotnet build", "Build FAILED."),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["mix"],
        rules: &[
            Subcommand(&["test"], Test),
            Subcommand(&["compile"], Build),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
        ],
        also_compiles: &[(&["test"], "compile")],
        rerun_flags: &["--failed"],
        samples: &[Check("mix test", Test), Check("mix compile", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["flutter"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["analyze"], Lint)],
        samples: &[Check("flutter test", Test), Check("flutter analyze", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["dart"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["analyze"], Lint)],
        samples: &[Check("dart test", Test), Check("dart analyze", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["stack"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("stack test", Test), Check("stack build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["cabal"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("cabal test", Test), Check("cabal build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["prove"],
        rules: &[Always(Test)],
        samples: &[Check("prove", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["bats"],
        rules: &[Always(Test)],
        samples: &[Check("bats tests", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["shellcheck"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("shellcheck")],
        samples: &[Check("shellcheck a.sh", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["docker"],
        rules: &[Subcommand(&["build"], Build)],
        samples: &[Check("docker build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["hadolint"],
        rules: &[Always(Lint)],
        samples: &[Check("hadolint Dockerfile", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["actionlint"],
        rules: &[Always(Lint)],
        samples: &[Check("actionlint", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["terraform"],
        rules: &[Subcommand(&["validate"], Lint)],
        samples: &[Check("terraform validate", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["Invoke-Pester", "invoke-pester"],
        rules: &[Always(Test)],
        shared_lines: &[TestCounts(&["Tests Passed: "])],
        samples: &[
            Check("Invoke-Pester -Path tests", Test),
            Passes("Invoke-Pester", "Tests Passed: 3, Failed: 0, Skipped: 0"),
            Fails("Invoke-Pester", "Tests Passed: 2, Failed: 1, Skipped: 0"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["msbuild", "MSBuild"],
        rules: &[Always(Build)],
        samples: &[Check("msbuild.exe app.sln", Build)],
        ..Runner::DEFAULT
    },
];
