//! Runners for JavaScript and TypeScript.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Ecosystem, Effect::*, Flag::*, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner,
    Sample::*,
};

const INFO_FLAGS: &[&str] = &["-v", "--showConfig", "--print-config"];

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
        ],
        samples: &[
            Check("node --test", Test),
            Check("node build.js", Build),
            NotCheck("node server.js"),
            RunsNothing("node --test", "# pass 0\n# fail 0"),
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
        task_words: &[("jest", Test)],
        mentions: &[Mention::Tests("jest"), Mention::Command("jest")],
        rerun_flags: &["--onlyFailures"],
        samples: &[
            Check("jest", Test),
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
        task_words: &[("vitest", Test)],
        mentions: &[Mention::Tests("vitest"), Mention::Command("vitest")],
        samples: &[
            Check("vitest run", Test),
            Passes("vitest run", "Tests  3 passed (3)"),
            Fails("vitest run", "Tests  3 passed (3)\n Errors  1 error"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["mocha"],
        rules: &[Always(Test)],
        shared_lines: &[NoTests(Starts(&["Error: No test files found"]))],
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
        samples: &[Check("playwright test", Test)],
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
        flags: &[Valued(&["-p"], Differs)],
        shared_lines: &[Fail(Build, Contains(&[": error TS", " - error TS"]))],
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
            Pass(Build, Starts(&["✓ Compiled successfully"])),
            Fail(Build, Starts(&["Failed to compile"])),
        ],
        usual_scripts: &["build"],
        samples: &[
            Check("next build", Build),
            Check("next lint", Lint),
            Passes("next build", "✓ Compiled successfully"),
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
        shared_lines: &[ErrorCount(&["✖ "])],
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
        samples: &[Check("biome check", Lint)],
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
        rules: &[Always(Build)],
        samples: &[Check("svelte-check", Build)],
        ..DEFAULT
    },
];
