//! Runners for C, C++, Swift and Zig.

use super::entry::{Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["cmake"],
        rules: &[WithFlag(&["--build"], Build)],
        samples: &[Check("cmake --build out", Build), NotCheck("cmake -B out")],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ctest"],
        rules: &[Always(Test)],
        shared_lines: &[
            NoTests(Starts(&["No tests were found"])),
            Pass(Test, Starts(&["100% tests passed"])),
            Fail(
                Test,
                Starts(&[
                    "The following tests FAILED",
                    "Errors while running CTest",
                    "Use \"--rerun-failed",
                ]),
            ),
        ],
        samples: &[
            Check("ctest", Test),
            Passes("ctest", "100% tests passed, 0 tests failed out of 3"),
            Fails("ctest", "The following tests FAILED:"),
            RunsNothing("ctest", "No tests were found!!!"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ninja"],
        rules: &[Always(Build)],
        samples: &[Check("ninja", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["meson"],
        rules: &[Subcommand(&["test"], Test)],
        samples: &[Check("meson test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["bazel"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("bazel test", Test), Check("bazel build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["zig"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("zig test", Test), Check("zig build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["swift"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        also_compiles: &[(&["test"], "build")],
        shared_lines: &[
            Pass(
                Build,
                Starts(&["Build complete!", "Build completed successfully"]),
            ),
            TestCounts(&["Executed "]),
        ],
        samples: &[
            Check("swift test", Test),
            Check("swift build", Build),
            Passes("swift build", "Build complete! (1.2s)"),
            Passes("swift test", "Executed 3 tests, with 0 failures"),
            Fails("swift test", "Executed 3 tests, with 1 failure"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["xcodebuild"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[
            Check("xcodebuild test", Test),
            Check("xcodebuild build", Build),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["swiftlint"],
        rules: &[Always(Lint)],
        samples: &[Check("swiftlint", Lint)],
        ..Runner::DEFAULT
    },
];
