//! Runners for C, C++, Swift and Zig.

use super::entry::{
    Effect::*, Failures, Flag::*, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

const C_COMPILER: Runner = Runner {
    rules: &[WithFile(&[".c", ".cc", ".cpp", ".cxx", ".o"], Build)],
    // These stop at the preprocessor, or only print the steps.
    info_flags: &["-E", "-M", "-MM", "-###"],
    flags: &[
        Valued(&["-o", "-I", "-L", "-l"], Cosmetic),
        Switch(
            &[
                "-g", "-O0", "-O1", "-O2", "-O3", "-Wall", "-Wextra", "-lm", "-pthread",
            ],
            Cosmetic,
        ),
        Switch(&["-c", "-S", "-fsyntax-only"], Narrows),
        Switch(&["-Werror"], Widens),
    ],
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["gcc", "g++", "cc", "c++"],
        shared_lines: &[
            Fail(Build, ContainsBoth(" error: ", ".c:")),
            Fail(Build, ContainsBoth(" error: ", ".cc:")),
            Fail(Build, ContainsBoth(" error: ", ".cpp:")),
            Fail(Build, ContainsBoth(" error: ", ".cxx:")),
            Fail(Build, ContainsBoth(" error: ", ".h:")),
            Fail(Build, ContainsBoth(" error: ", ".hpp:")),
            Fail(Build, Starts(&["collect2: error: "])),
        ],
        samples: &[
            Check("gcc -Wall -o app main.c", Build),
            Check("g++ -c cart.cpp", Build),
            NotCheck("gcc -dumpversion"),
            NotCheck("cc -E main.c"),
            Fails("gcc main.c", "main.c:1:21: error: 'x' undeclared"),
            Fails("g++ a.cpp", "a.cpp:1:10: fatal error: b.h: No such file"),
            Fails("gcc main.o", "collect2: error: ld returned 1 exit status"),
        ],
        ..C_COMPILER
    },
    Runner {
        programs: &["clang", "clang++"],
        shared_lines: &[Fail(Build, Contains(&["error: linker command failed"]))],
        samples: &[
            Check("clang main.c", Build),
            NotCheck("clang --version"),
            Fails("clang++ a.cc", "a.cc:1:21: error: expected expression"),
            Fails("clang a.o", "clang: error: linker command failed"),
        ],
        ..C_COMPILER
    },
    Runner {
        programs: &["cmake"],
        rules: &[WithFlag(&["--build"], Build)],
        flags: &[Valued(&["--build"], Neutral)],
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
        info_flags: &["-N"],
        rerun_flags: &["--rerun-failed"],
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
            Fail(Test, ContainsBoth("Test run with ", " failed after ")),
            TestCounts(&["Executed "]),
        ],
        // Swift Testing runs after XCTest has given its totals.
        failures: Failures::After,
        failure_lines: &["✘ Test run with 3 tests failed after 0.1 seconds with 1 issue."],
        samples: &[
            Check("swift test", Test),
            Check("swift build", Build),
            Passes("swift build", "Build complete! (1.2s)"),
            Passes("swift test", "Executed 3 tests, with 0 failures"),
            Fails(
                "swift test",
                "Executed 2 tests, with 0 failures\n✘ Test run with 3 tests failed after 1 seconds",
            ),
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
