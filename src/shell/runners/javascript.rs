//! Runners for JavaScript and TypeScript.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Effect::*, Flag, Flag::*, Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*,
    Runner, Sample::*,
};

const INFO_FLAGS: &[&str] = &["-v", "--showConfig", "--print-config"];
const WORKSPACE_FLAGS: Flag = Valued(&["-w", "--workspace", "-F", "--filter"], Differs);

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["npm"],
        rules: &[TaskAfter(&["run", "run-script"]), Task { except: &["ci"] }],
        flags: &[WORKSPACE_FLAGS],
        shared_lines: &[
            Fail(
                General,
                Starts(&[
                    "npm error Lifecycle script",
                    "npm ERR! Test failed",
                    "npm error command failed",
                ]),
            ),
            FalseStart(Contains(&[
                "Missing script: ",
                "Could not read package.json",
                "No workspaces found",
                "could not determine executable to run",
                "Error: no test specified",
            ])),
        ],
        failure_notices: &["lifecycle script", "npm err! code", "npm error code"],
        mentions: &[Mention::Command(r"npm \w+")],
        samples: &[
            Check("npm t", Test),
            Check("npm run lint", Lint),
            NotCheck("npm ci"),
            NeverStarts("npm run lint", "npm error Missing script: \"lint\""),
            NotCheck("npm run seed-test-db"),
            Fails("npm test", "npm error Lifecycle script `test` failed"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pnpm"],
        rules: &[
            TaskAfter(&["run", "exec"]),
            Program,
            Task { except: &["ci"] },
        ],
        flags: &[WORKSPACE_FLAGS],
        shared_lines: &[
            FalseStart(Starts(&[
                "ERR_PNPM_NO_",
                "ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT",
                "No projects matched the filters",
            ])),
            FalseStart(ContainsBoth("Command \"", "\" not found")),
            Fail(General, Starts(&["ELIFECYCLE", "ERR_PNPM_RECURSIVE_"])),
        ],
        failure_notices: &["elifecycle"],
        mentions: &[Mention::Command(r"pnpm \w+")],
        samples: &[
            Check("pnpm --filter web run build", Build),
            Check("pnpm biome check", Lint),
            Check("pnpm --filter web exec vitest run", Test),
            Passes("pnpm -r test", "packages/api test:   3 passing (34ms)"),
            NeverStarts("pnpm lint", " ERR_PNPM_NO_SCRIPT  Missing script: lint"),
            Fails("pnpm test", " ELIFECYCLE  Test failed."),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["yarn"],
        rules: &[
            PackageTaskAfter("workspace"),
            TaskAfter(&["run"]),
            Program,
            Task { except: &["ci"] },
        ],
        shared_lines: &[
            Fail(General, Starts(&["error Command failed with exit code"])),
            FalseStart(Contains(&["Couldn't find a script named"])),
        ],
        samples: &[
            Check("yarn mocha", Test),
            Fails("yarn test", "error Command failed with exit code 1."),
            Check("yarn lint", Lint),
            Check("yarn workspace web test", Test),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["bun"],
        rules: &[TaskAfter(&["run", "x"]), Program, Task { except: &["ci"] }],
        flags: &[WORKSPACE_FLAGS],
        shared_lines: &[
            FalseStart(Starts(&["error: Script not found"])),
            Fail(General, ContainsBoth("error: script ", "exited with code")),
        ],
        samples: &[
            Check("bun test", Test),
            Check("bun run build", Build),
            Check("bun run --filter web lint", Lint),
            Check("bun tsc", Build),
            Passes("bun test", " 3 pass\n 0 fail"),
            Fails("bun test", " 2 pass\n 1 fail"),
            NeverStarts("bun run lint", "error: Script not found \"lint\""),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["turbo"],
        rules: &[Tasks(Lifecycle::NONE)],
        flags: &[WORKSPACE_FLAGS],
        shared_lines: &[
            Fail(General, Contains(&["run failed: command"])),
            FalseStart(Contains(&["Could not find task"])),
        ],
        samples: &[
            Check("turbo run lint test", Test),
            Passes("turbo test", "web:test:  Tests  3 passed (3)"),
            Fails("turbo build", " ERROR  run failed: command  exited (1)"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["nx"],
        rules: &[Tasks(Lifecycle::NONE)],
        shared_lines: &[
            Pass(General, Contains(&["Successfully ran target"])),
            Fail(General, Starts(&["Failed tasks:"])),
        ],
        samples: &[
            Check("nx build web", Build),
            Check("nx run-many -t test", Test),
            Passes(
                "nx build web",
                " NX   Successfully ran target build for project web",
            ),
        ],
        ..Runner::DEFAULT
    },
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
        ..Runner::DEFAULT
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
        ..Runner::DEFAULT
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
        ..Runner::DEFAULT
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
        ..Runner::DEFAULT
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
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ava"],
        rules: &[Always(Test)],
        samples: &[Check("ava", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["playwright"],
        rules: &[Subcommand(&["test"], Test)],
        samples: &[Check("playwright test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["cypress"],
        rules: &[Subcommand(&["run"], Test)],
        samples: &[Check("cypress run", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["tsc"],
        rules: &[Always(Build)],
        info_flags: INFO_FLAGS,
        flags: &[Valued(&["-p"], Differs)],
        shared_lines: &[Fail(Build, Contains(&[": error TS", " - error TS"]))],
        task_words: &[("tsc", Build)],
        mentions: &[Mention::Types("tsc")],
        samples: &[
            Check("tsc --noEmit", Build),
            NotCheck("tsc -v"),
            Fails("tsc", "a.ts(3,1): error TS2304: Cannot find name."),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["vue-tsc"],
        rules: &[Always(Build)],
        flags: &[Valued(&["-p"], Differs)],
        samples: &[Check("vue-tsc", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["webpack"],
        rules: &[Always(Build)],
        samples: &[Check("webpack", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["vite"],
        rules: &[Subcommand(&["build"], Build)],
        shared_lines: &[Pass(Build, Starts(&["✓ built in"]))],
        samples: &[
            Check("vite build", Build),
            Passes("vite build", "✓ built in 1s"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["next"],
        rules: &[Subcommand(&["build"], Build), Subcommand(&["lint"], Lint)],
        shared_lines: &[
            Pass(Build, Starts(&["✓ Compiled successfully"])),
            Fail(Build, Starts(&["Failed to compile"])),
        ],
        samples: &[
            Check("next build", Build),
            Check("next lint", Lint),
            Passes("next build", "✓ Compiled successfully"),
            Fails("next build", "Failed to compile."),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ng"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["build"], Build)],
        samples: &[Check("ng test", Test), Check("ng build", Build)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["eslint"],
        rules: &[Always(Lint)],
        info_flags: INFO_FLAGS,
        shared_lines: &[ErrorCount(&["✖ "])],
        task_words: &[("eslint", Lint)],
        mentions: &[Mention::Lint("eslint")],
        samples: &[
            Check("eslint .", Lint),
            Passes("eslint .", "✖ 1 problem (0 errors, 1 warning)"),
            Fails("eslint .", "✖ 2 problems (2 errors, 0 warnings)"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["oxlint"],
        rules: &[Always(Lint)],
        samples: &[Check("oxlint", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["stylelint"],
        rules: &[Always(Lint)],
        samples: &[Check("stylelint a.css", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["biome"],
        rules: &[Subcommand(&["check", "lint", "ci"], Lint)],
        samples: &[Check("biome check", Lint)],
        ..Runner::DEFAULT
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
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["tsx", "ts-node"],
        rules: &[WithFlag(&["--test"], Test), ScriptOperand],
        samples: &[Check("tsx --test", Test), NotCheck("tsx seed.ts")],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["tsgo", "svelte-check"],
        rules: &[Always(Build)],
        samples: &[Check("tsgo --noEmit", Build)],
        ..Runner::DEFAULT
    },
];
