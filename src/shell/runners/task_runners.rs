//! Programs that run a project's own tasks and scripts, in any language.

use super::entry::{
    Effect::*, Failures, Flag::*, Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["make", "gmake"],
        rules: &[NoOperand(Build), Tasks(Lifecycle::NONE)],
        info_flags: &["-n", "-v"],
        shared_lines: &[
            // A missing file that another target needs is the project's fault.
            FalseStart(ContainsWithout("*** No rule to make target", "needed by")),
            FalseStart(Contains(&["no makefile found"])),
            Fail(General, Starts(&["make: ***"])),
            // A build that is up to date has passed, but a test has not run.
            NoTests(Starts(&["make: Nothing to be done for"])),
            NoTests(ContainsBoth("' is up to date.", "make: ")),
        ],
        failure_notices: &["make: ***", "]: ***"],
        mentions: &[Mention::AnyCheck("make check")],
        samples: &[
            Check("make", Build),
            Check("make -C test check", General),
            NotCheck("make clean-all"),
            NotCheck("make -n test"),
            RunsNothing("make test", "make: 'test' is up to date."),
            RunsNothing("make check", "make: Nothing to be done for 'check'."),
            NeverStarts(
                "make test",
                "make: *** No rule to make target 'test'.  Stop.",
            ),
            Fails("make test", "make: *** [test] Error 1"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["just"],
        rules: &[Tasks(Lifecycle::NONE)],
        info_flags: &["-n", "-v"],
        shared_lines: &[
            FalseStart(Contains(&[
                "ustfile does not contain recipe",
                "No justfile found",
            ])),
            Fail(General, Starts(&["error: Recipe `", "error: recipe `"])),
        ],
        samples: &[
            Check("just lint", Lint),
            NotCheck("just -n test"),
            Fails("just lint", "error: Recipe `lint` failed with exit code 1"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["task"],
        rules: &[Tasks(Lifecycle::NONE)],
        shared_lines: &[
            FalseStart(ContainsBoth("task: Task ", "does not exist")),
            Fail(General, Starts(&["task: Failed to run task"])),
        ],
        samples: &[
            Check("task test", Test),
            NeverStarts("task test", "task: Task \"test\" does not exist"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pre-commit", "prek"],
        rules: &[Subcommand(&["run"], Lint)],
        own_lines: &[
            Pass(Lint, Contains(&["...Passed"])),
            Fail(Lint, Contains(&["...Failed"])),
        ],
        reports_per_package: true,
        failures: Failures::Anywhere,
        failure_lines: &["ruff.......Failed"],
        flags: &[Switch(&["-a", "--all-files"], Widens)],
        samples: &[
            Check("pre-commit run", Lint),
            Passes("prek run -a", "ruff.......Passed"),
            Fails("pre-commit run", "ruff.......Failed\nmypy.......Passed"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["bash", "sh", "zsh"],
        rules: &[ScriptOperand],
        is_shell: true,
        samples: &[
            Check("bash scripts/run_tests.sh", Test),
            NotCheck("sh deploy.sh"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["mise"],
        rules: &[
            TaskAfter(&["run", "r"]),
            Task {
                except: &["run", "r"],
            },
        ],
        info_flags: &["-n"],
        shared_lines: &[
            FalseStart(Contains(&["mise ERROR no task", "are not trusted"])),
            Fail(General, Contains(&["ERROR task failed"])),
        ],
        failure_notices: &[
            "error task failed",
            "mise error run with",
            "mise error version",
        ],
        samples: &[
            Check("mise run test:ci", Test),
            Check("mise lint", Lint),
            NotCheck("mise run fmt"),
            NotCheck("mise tasks"),
            Passes("mise run test", "[test] ok  \tapp\t0.1s"),
            Fails("mise run lint", "[lint] ERROR task failed"),
            NeverStarts("mise run test", "mise ERROR no task test found"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["lefthook"],
        rules: &[Subcommand(&["run"], Lint)],
        shared_lines: &[Fail(Lint, ContainsWithout("🥊 ", "lefthook"))],
        samples: &[
            Check("lefthook run pre-commit", Lint),
            Fails("git commit", "🥊 lint (0.52 seconds)"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["git"],
        rules: &[Hooks(&["commit", "push"])],
        skips_hooks: &[
            "--no-verify",
            "core.hooksPath",
            "HUSKY=0",
            "LEFTHOOK=0",
            "SKIP=",
        ],
        skip_hooks_letter: Some('n'),
        shared_lines: &[
            Fail(Lint, Starts(&["husky - pre-commit", "husky - pre-push"])),
            Pass(
                Lint,
                Starts(&[
                    "✔ Running tasks for staged files",
                    "[COMPLETED] Running tasks for staged files",
                ]),
            ),
        ],
        samples: &[
            NotCheck("git commit -m test"),
            Passes(
                "git commit -am fix",
                "3 passed in 0.05s\n[main cd5a798] fix",
            ),
            Fails("git push", "husky - pre-push script failed (code 1)"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pwsh", "powershell"],
        rules: &[ScriptOperand],
        samples: &[Check("pwsh test.ps1", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["invoke", "inv"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("invoke test", Test), NotCheck("inv deploy")],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["mage"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("mage test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["moon"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("moon run web:lint", Lint)],
        ..Runner::DEFAULT
    },
];
