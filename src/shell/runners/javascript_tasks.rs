//! Programs that run the scripts of JavaScript packages.

use super::entry::{
    Effect::*, Failures, Flag::*, Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*,
};
use super::javascript::DEFAULT;

const WITH_WORKSPACES: Runner = Runner {
    flags: &[Valued(&["-w", "--workspace", "-F", "--filter"], Differs)],
    package_flags: &["-w", "--workspace", "-F", "--filter", "workspace"],
    every_package_flags: &["--workspaces", "-ws", "--recursive", "-r"],
    ..DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["npm"],
        rules: &[TaskAfter(&["run", "run-script"]), Task { except: &["ci"] }],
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
        ..WITH_WORKSPACES
    },
    Runner {
        programs: &["pnpm"],
        rules: &[
            TaskAfter(&["run", "exec"]),
            Program,
            Task { except: &["ci"] },
        ],
        shared_lines: &[
            FalseStart(Starts(&[
                "ERR_PNPM_NO_",
                "ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT",
            ])),
            NothingDone(Starts(&[
                "No projects matched the filters",
                "None of the selected packages has",
            ])),
            FalseStart(ContainsBoth("Command \"", "\" not found")),
            Fail(General, Starts(&["ELIFECYCLE", "ERR_PNPM_RECURSIVE_"])),
        ],
        failure_notices: &["elifecycle"],
        mentions: &[Mention::Command(r"pnpm \w+")],
        same_as: &["npm"],
        samples: &[
            Check("pnpm --filter web run build", Build),
            Check("pnpm biome check", Lint),
            Check("pnpm --filter web exec vitest run", Test),
            Passes("pnpm -r test", "packages/api test:   3 passing (34ms)"),
            NeverStarts("pnpm lint", " ERR_PNPM_NO_SCRIPT  Missing script: lint"),
            Fails("pnpm test", " ELIFECYCLE  Test failed."),
        ],
        ..WITH_WORKSPACES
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
        same_as: &["npm"],
        samples: &[
            Check("yarn mocha", Test),
            Fails("yarn test", "error Command failed with exit code 1."),
            Check("yarn lint", Lint),
            Check("yarn workspace web test", Test),
        ],
        ..WITH_WORKSPACES
    },
    Runner {
        programs: &["bun"],
        rules: &[TaskAfter(&["run", "x"]), Program, Task { except: &["ci"] }],
        shared_lines: &[
            FalseStart(Starts(&["error: Script not found"])),
            Fail(General, ContainsBoth("error: script ", "exited with code")),
            LoneCounts(&["pass", "fail", "skip", "todo"]),
        ],
        failures: Failures::After,
        failure_lines: &[" 1 fail", "(fail) adds"],
        same_as: &["npm"],
        samples: &[
            Check("bun test", Test),
            Check("bun run build", Build),
            Check("bun run --filter web lint", Lint),
            Check("bun tsc", Build),
            Passes("bun test", " 3 pass\n 0 fail"),
            Fails("bun test", " 2 pass\n 1 fail"),
            NeverStarts("bun run lint", "error: Script not found \"lint\""),
        ],
        ..WITH_WORKSPACES
    },
    Runner {
        programs: &["turbo"],
        rules: &[Tasks(Lifecycle::NONE)],
        shared_lines: &[
            Fail(General, Contains(&["run failed: command"])),
            FalseStart(Contains(&["Could not find task"])),
            NothingDone(Contains(&["No tasks were executed"])),
        ],
        samples: &[
            Check("turbo run lint test", Test),
            RunsNothing(
                "turbo test",
                " WARNING  No tasks were executed as part of this run.",
            ),
            Passes("turbo test", "web:test:  Tests  3 passed (3)"),
            Fails("turbo build", " ERROR  run failed: command  exited (1)"),
        ],
        ..WITH_WORKSPACES
    },
    Runner {
        programs: &["nx"],
        rules: &[Tasks(Lifecycle::NONE)],
        shared_lines: &[
            Pass(General, Contains(&["Successfully ran target"])),
            Fail(General, Starts(&["Failed tasks:"])),
            NothingDone(Contains(&["No tasks were run"])),
        ],
        samples: &[
            Check("nx build web", Build),
            Check("nx run-many -t test", Test),
            Passes(
                "nx build web",
                " NX   Successfully ran target build for project web",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["lerna"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("lerna run test", Test)],
        ..DEFAULT
    },
];
