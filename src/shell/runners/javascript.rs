//! Runners for JavaScript and TypeScript.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Ecosystem, Effect::*, Failures, Flag::*, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*,
};

const INFO_FLAGS: &[&str] = &["-v"];

pub(super) const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue"],
    }),
    matches_substrings: true,
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["node"],
        rules: &[WithFlag(&["--test"], Test), ScriptOperand],
        shared_lines: &[
            Pass(Test, Starts(&["# fail 0", "ℹ fail 0"])),
            Fail(Test, Starts(&["# fail ", "ℹ fail "])),
            MoreCounts(Starts(&["# pass ", "ℹ pass ", "# skipped ", "ℹ skipped "])),
            FailedTest("✖ ", "ms)"),
            MoreCounts(Is(&["# cancelled 0", "ℹ cancelled 0"])),
            Fail(Test, Starts(&["# cancelled ", "ℹ cancelled "])),
        ],
        flags: &[
            Switch(&["--test"], Neutral),
            Valued(&["--import", "--require"], Neutral),
        ],
        // A test that timed out is counted as cancelled, and not as failed.
        failures: Failures::After,
        failure_lines: &[
            "# cancelled 1",
            "ℹ cancelled 1",
            "not ok 1 - adds",
            "✖ failing tests:",
        ],
        samples: &[
            Check("node --test", Test),
            Check("node build.js", Build),
            NotCheck("node server.js"),
            RunsNothing("node --test", "# pass 0\n# fail 0"),
            Fails("node --test", "# pass 1\n# fail 0\n# cancelled 1"),
            Passes("node --test", "# pass 3\n# fail 0"),
            Fails("node --test", "ℹ pass 2\nℹ fail 1"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["deno"],
        rules: &[
            Subcommand(&["test"], Test),
            Subcommand(&["check"], Build),
            Subcommand(&["lint"], Lint),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
            TaskAfter(&["run", "task"]),
        ],
        shared_lines: &[
            Pass(Test, Starts(&["ok | "])),
            Fail(Test, Starts(&["FAILED | "])),
        ],
        samples: &[
            Check("deno test", Test),
            Check("deno check", Build),
            Check("deno lint", Lint),
            Check("deno task test", Test),
            Passes("deno test", "ok | 3 passed | 0 failed (4ms)"),
            Fails("deno test", "FAILED | 2 passed | 1 failed (4ms)"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["jest"],
        rules: &[Always(Test)],
        info_flags: INFO_FLAGS,
        shared_lines: &[
            NoTests(Starts(&["No tests found"])),
            Fail(Test, ContainsBoth("threshold", "not met")),
            TestCounts(&["Tests:"]),
            SuiteCounts(&["Test Suites:"]),
        ],
        // A file that cannot be loaded is counted only among the suites.
        failures: Failures::JustBefore,
        failure_lines: &[
            "Test Suites: 1 failed, 1 passed, 2 total",
            "FAIL src/a.test.js",
        ],
        task_words: &[("jest", Test)],
        mentions: &[Mention::Tests("jest"), Mention::Command("jest")],
        rerun_flags: &["--onlyFailures"],
        samples: &[
            Check("jest", Test),
            NotCheck("jest --clearCache"),
            Passes("npm test", "Tests:       4 passed, 4 total"),
            Fails("npm test", "Tests:       1 failed, 3 passed, 4 total"),
            Fails(
                "jest",
                "Jest: coverage threshold for lines (90%) not met: 50%\nTests: 3 passed",
            ),
            RunsNothing(
                "jest --passWithNoTests",
                "No tests found, exiting with code 0",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["vitest"],
        rules: &[Always(Test)],
        info_flags: INFO_FLAGS,
        shared_lines: &[
            NoTests(Starts(&["No test files found"])),
            Fail(Test, ContainsBoth("threshold", "does not meet")),
            TestCounts(&["Tests ", "Errors  "]),
            SuiteCounts(&["Test Files "]),
        ],
        failures: Failures::JustBefore,
        failure_lines: &[
            " Test Files  1 failed | 1 passed (2)",
            " FAIL  src/a.test.js",
        ],
        info_commands: &["list", "init", "bench"],
        verbs: &["run"],
        task_words: &[("vitest", Test)],
        mentions: &[Mention::Tests("vitest"), Mention::Command("vitest")],
        samples: &[
            Check("vitest run", Test),
            NotCheck("vitest list"),
            Passes("vitest run", "Tests  3 passed (3)"),
            Fails("vitest run", "Tests  3 passed (3)\n Errors  1 error"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["mocha"],
        rules: &[Always(Test)],
        shared_lines: &[
            NoTests(Starts(&["Error: No test files found"])),
            LoneCounts(&["passing", "failing", "pending"]),
        ],
        failures: Failures::After,
        failure_lines: &["  1 failing"],
        flags: &[Switch(&["--recursive"], Widens), Valued(&["-R"], Cosmetic)],
        task_words: &[("mocha", Test)],
        mentions: &[Mention::Tests("mocha")],
        samples: &[
            Check("mocha", Test),
            Passes("mocha", "  3 passing (5ms)"),
            Fails("mocha", "  3 passing (5ms)\n  1 failing"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["ava"],
        rules: &[Always(Test)],
        samples: &[Check("ava", Test)],
        ..DEFAULT
    },
    Runner {
        programs: &["playwright"],
        rules: &[Subcommand(&["test"], Test)],
        is_end_to_end: true,
        shared_lines: &[
            Fail(
                Test,
                Contains(&[" not a part of any test", " for the test suite to run"]),
            ),
            NoTests(Starts(&["Error: No tests found"])),
            LoneCounts(&["passed", "failed", "interrupted", "skipped"]),
        ],
        failures: Failures::JustBefore,
        failure_lines: &["  1 failed"],
        samples: &[
            Check("playwright test", Test),
            Passes(
                "playwright test",
                "Running 2 tests using 1 worker\n\n  2 passed (3.0s)",
            ),
            Fails(
                "playwright test",
                "  1 failed\n    a.spec.js:2:1 › adds\n  1 passed (3.0s)",
            ),
            Fails(
                "playwright test",
                "  1 passed (7.0s)\n  1 error was not a part of any test",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["cypress"],
        rules: &[Subcommand(&["run"], Test)],
        is_end_to_end: true,
        samples: &[Check("cypress run", Test)],
        ..DEFAULT
    },
    Runner {
        programs: &["tsc"],
        rules: &[Always(Build)],
        info_flags: INFO_FLAGS,
        flags: &[
            Valued(&["-p"], Differs),
            Switch(&["-b", "--build"], Neutral),
        ],
        shared_lines: &[
            Fail(Build, Contains(&[": error TS", " - error TS"])),
            Fail(Build, Starts(&["error TS"])),
            ErrorCount(&["Found "]),
        ],
        task_words: &[("tsc", Build)],
        mentions: &[Mention::Types("tsc")],
        is_type_checker: true,
        usual_scripts: &["typecheck", "type-check"],
        samples: &[
            Check("tsc --noEmit", Build),
            NotCheck("tsc -v"),
            Fails("tsc", "a.ts(3,1): error TS2304: Cannot find name."),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["vue-tsc"],
        rules: &[Always(Build)],
        flags: &[Valued(&["-p"], Differs)],
        is_type_checker: true,
        usual_scripts: &["typecheck", "type-check"],
        samples: &[Check("vue-tsc", Build)],
        ..DEFAULT
    },
    Runner {
        programs: &["webpack"],
        rules: &[Always(Build)],
        usual_scripts: &["build"],
        samples: &[Check("webpack", Build)],
        ..DEFAULT
    },
    Runner {
        programs: &["vite"],
        rules: &[Subcommand(&["build"], Build)],
        shared_lines: &[Pass(Build, Starts(&["✓ built in"]))],
        usual_scripts: &["build"],
        samples: &[
            Check("vite build", Build),
            Passes("vite build", "✓ built in 1s"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["next"],
        rules: &[Subcommand(&["build"], Build), Subcommand(&["lint"], Lint)],
        shared_lines: &[
            Step(Build, Starts(&["✓ Compiled successfully"])),
            // The legend under the table of routes.
            Pass(Build, ContainsBoth("(Static) ", " as static ")),
            Pass(
                Build,
                ContainsBoth("(Dynamic) ", "server-rendered on demand"),
            ),
            Pass(Lint, Contains(&["No ESLint warnings or errors"])),
            Fail(
                Build,
                Starts(&[
                    "Failed to compile",
                    "Error occurred prerendering",
                    "> Build error occurred",
                ]),
            ),
        ],
        usual_scripts: &["build"],
        samples: &[
            Check("next build", Build),
            Check("next lint", Lint),
            Passes("next build", "○  (Static)  prerendered as static content"),
            Fails(
                "next build",
                "✓ Compiled successfully\nError occurred prerendering page",
            ),
            Fails("next build", "Failed to compile."),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["ng"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("ng test", Test), Check("ng build", Build)],
        ..DEFAULT
    },
    Runner {
        programs: &["eslint"],
        rules: &[Always(Lint)],
        info_flags: INFO_FLAGS,
        shared_lines: &[
            Fail(Lint, Starts(&["ESLint found too many warnings"])),
            ErrorCount(&["✖ "]),
        ],
        flags: &[Valued(&["--ext"], Neutral)],
        task_words: &[("eslint", Lint)],
        mentions: &[Mention::Lint("eslint")],
        usual_scripts: &["lint"],
        samples: &[
            Check("eslint .", Lint),
            Passes("eslint .", "✖ 1 problem (0 errors, 1 warning)"),
            Fails("eslint .", "✖ 2 problems (2 errors, 0 warnings)"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["oxlint"],
        rules: &[Always(Lint)],
        samples: &[Check("oxlint", Lint)],
        ..DEFAULT
    },
    Runner {
        programs: &["stylelint"],
        rules: &[Always(Lint)],
        samples: &[Check("stylelint a.css", Lint)],
        ..DEFAULT
    },
    Runner {
        programs: &["biome"],
        rules: &[Subcommand(&["check", "lint", "ci"], Lint)],
        shared_lines: &[
            NothingDone(Starts(&["Checked 0 files"])),
            Pass(Lint, ContainsBoth(". No fixes applied.", "Checked ")),
            Pass(Lint, ContainsBoth("s. Fixed ", "Checked ")),
            Fail(Lint, Contains(&[" were emitted while "])),
            ErrorCount(&["Found "]),
        ],
        failures: Failures::After,
        failure_lines: &["Found 1 error."],
        samples: &[
            Check("biome check", Lint),
            Passes("biome check", "Checked 40 files in 12ms. No fixes applied."),
            Fails(
                "biome check",
                "Checked 4 files in 2ms. No fixes applied.\nFound 1 error.",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["prettier"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        shared_lines: &[
            Pass(Lint, Starts(&["All matched files use Prettier"])),
            Fail(Lint, Contains(&["Code style issues found"])),
        ],
        samples: &[
            Check("prettier --check .", Lint),
            NotCheck("prettier ."),
            Passes(
                "prettier --check .",
                "All matched files use Prettier code style!",
            ),
            Fails(
                "prettier --check .",
                "[warn] Code style issues found in 2 files.",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["tsx", "ts-node"],
        rules: &[WithFlag(&["--test"], Test), ScriptOperand],
        flags: &[Switch(&["--test"], Neutral)],
        samples: &[Check("tsx --test", Test), NotCheck("tsx seed.ts")],
        ..DEFAULT
    },
    Runner {
        programs: &["tsgo"],
        rules: &[Always(Build)],
        is_type_checker: true,
        samples: &[Check("tsgo --noEmit", Build)],
        ..DEFAULT
    },
    Runner {
        programs: &["svelte-check"],
        is_type_checker: true,
        rules: &[Always(Build)],
        samples: &[Check("svelte-check", Build)],
        ..DEFAULT
    },
];
