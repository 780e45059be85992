//! Runners for Python.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Ecosystem, Effect::*, Flag::*, Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*, Selector,
};

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["py"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["pytest", "py.test"],
        rules: &[Always(Test)],
        flags: &[
            Valued(&["-n", "-p", "-r", "-W"], Cosmetic),
            Valued(&["-o", "--override-ini", "--rootdir"], Unknown),
        ],
        own_lines: &[
            NoTests(Starts(&["no tests ran"])),
            Fail(
                Test,
                Starts(&[
                    "KeyboardInterrupt",
                    "Interrupted: ",
                    "_pytest.outcomes.Exit",
                    "INTERNALERROR>",
                ]),
            ),
            Fail(Test, Starts(&["FAIL Required test coverage"])),
            FalseStart(Starts(&[
                "ERROR: file or directory not found",
                "ERROR: not found: ",
            ])),
            TimedTestCounts,
        ],
        shared_lines: &[Fail(Test, ContainsBoth(" FAILED ", ".py::"))],
        failure_notices: &["=====", " failed in "],
        task_words: &[("pytest", Test)],
        mentions: &[Mention::Tests("pytest"), Mention::Command("pytest")],
        shares_tests: true,
        rerun_flags: &["--lf", "--last-failed"],
        samples: &[
            Check("pytest -q", Test),
            NotCheck("pytest --co"),
            Fails("pytest -v", "tests/a.py::test_a FAILED    [ 33%]"),
            NeverStarts("pytest a.py", "ERROR: file or directory not found: a.py"),
            NeverStarts("pytest -k x", "3 deselected in 0.03s"),
            Passes("pytest", "=== 3 passed, 1 warning in 0.12s ==="),
            Passes("pytest", "3 passed in 1s"),
            Fails("pytest", "1 failed, 2 passed in 0.1s"),
            Fails("pytest", "==== 1 error in 0.3s ===="),
            Fails(
                "pytest",
                "!!! KeyboardInterrupt !!!\n=== 2 passed in 3s ===",
            ),
            Fails(
                "pytest",
                "FAIL Required test coverage of 90% not reached.\n2 passed in 3s",
            ),
            Fails(
                "pytest",
                "!!!! _pytest.outcomes.Exit: no database !!!!\n1 passed in 1s",
            ),
            NotCheck("pytest --setup-plan"),
            RunsNothing("pytest", "=== 5 skipped in 0.1s ==="),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["unittest"],
        rules: &[Always(Test)],
        verbs: &["discover"],
        flags: &[
            Valued(&["-s", "--start-directory"], Selects(Selector::Paths)),
            Valued(&["-p", "--pattern"], Narrows),
            Valued(&["-t"], Unknown),
            Switch(&["-b", "-f"], Cosmetic),
        ],
        shared_lines: &[
            NoTests(TwoLines("Ran 0 tests", "OK")),
            NoTests(TwoLines("Ran 0 tests", "NO TESTS RAN")),
            Pass(Test, TwoLines("Ran ", "OK")),
            Fail(Test, TwoLines("Ran ", "FAILED")),
            FailedTest("FAIL: ", ")"),
            Fail(Test, Starts(&["FAILED (failures=", "FAILED (errors="])),
        ],
        mentions: &[Mention::Tests("unittest")],
        shares_tests: true,
        samples: &[
            Check("python -m unittest", Test),
            RunsNothing("python -m unittest", "Ran 2 tests in 0.0s\nOK (skipped=2)"),
            Passes("python -m unittest", "Ran 2 tests in 0.0s\n\nOK"),
            Fails(
                "python -m unittest",
                "Ran 2 tests in 0.0s\n\nFAILED (failures=1)",
            ),
            RunsNothing("python -m unittest", "Ran 0 tests in 0.0s\n\nOK"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["python"],
        rules: &[TestsThrough(&["manage.py"]), ScriptOperand],
        verbs: &["test"],
        shared_lines: &[
            // A module that the project's code imports is named in quotes.
            FalseStart(ContainsWithout(": No module named ", "'")),
            FalseStart(Contains(&[
                ": can't open file ",
                "error: Failed to spawn: ",
            ])),
        ],
        shares_tests: true,
        samples: &[
            NeverStarts("python -m pytest", "/bin/python3: No module named pytest"),
            Check("python manage.py test", Test),
            Check("python3 test_api.py", Test),
            NotCheck("python manage.py migrate"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["tox"],
        rules: &[Configured(Test)],
        info_flags: &["-l", "-a", "--listenvs", "--notest"],
        info_commands: &["list", "l", "config", "devenv"],
        shared_lines: &[
            Pass(General, Starts(&["congratulations :)"])),
            Fail(General, Starts(&["evaluation failed :("])),
        ],
        samples: &[
            Check("tox", Test),
            Passes("tox", "  congratulations :) (2.1 seconds)"),
            Fails("tox", "  evaluation failed :( (2.1 seconds)"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["nox"],
        rules: &[Configured(Test)],
        info_flags: &["-l", "--list-sessions", "--install-only"],
        shared_lines: &[Fail(General, ContainsBoth("nox > Session ", " failed"))],
        samples: &[
            Check("nox", Test),
            Fails("nox", "nox > Session tests failed."),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["ruff"],
        rules: &[
            Subcommand(&["check", "lint", "ci"], Lint),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
        ],
        own_lines: &[Pass(Lint, Starts(&["All checks passed!"]))],
        shared_lines: &[ErrorCount(&["Found "])],
        plugins: &["fmt", "format"],
        mentions: &[Mention::Lint("ruff")],
        samples: &[
            Check("ruff check", Lint),
            NotCheck("ruff format"),
            Passes("ruff check --fix", "Found 1 error (1 fixed, 0 remaining)."),
            Passes("ruff format --check", "2 files already formatted"),
            Passes("ruff check", "All checks passed!"),
            Fails("ruff check", "Found 1 error."),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["mypy"],
        rules: &[Always(Lint)],
        own_lines: &[
            Pass(Lint, Starts(&["Success: no issues found"])),
            Fail(Lint, ContainsBoth(" (checked ", " source file")),
            Fail(Lint, Contains(&["(errors prevented further checking)"])),
        ],
        mentions: &[Mention::Types("mypy")],
        is_type_checker: true,
        samples: &[
            Check("mypy .", Lint),
            Passes("mypy .", "Success: no issues found in 3 source files"),
            Fails(
                "mypy .",
                "Found 2 errors in 1 file (checked 3 source files)",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["pyright", "basedpyright"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Types("pyright")],
        own_lines: &[
            Pass(Lint, Starts(&["0 errors, "])),
            Fail(Lint, ContainsBoth(" - error: ", ".py:")),
        ],
        is_type_checker: true,
        samples: &[
            Check("pyright", Lint),
            Passes("pyright", "0 errors, 0 warnings, 0 informations"),
            Fails("pyright", "/app/a.py:1:5 - error: \"x\" is not defined"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["ty"],
        rules: &[Subcommand(&["check"], Lint)],
        is_type_checker: true,
        samples: &[Check("ty check", Lint)],
        ..DEFAULT
    },
    Runner {
        programs: &["flake8"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("flake8")],
        shared_lines: &[Fail(Lint, Diagnostic(".py:", &["E", "F", "W"]))],
        samples: &[
            Check("flake8", Lint),
            Fails("flake8", "./a.py:6:2: E225 missing whitespace"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["pylint"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("pylint")],
        samples: &[Check("pylint app", Lint)],
        ..DEFAULT
    },
    Runner {
        programs: &["black"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        shared_lines: &[
            Fail(Lint, Contains(&[" would be reformatted"])),
            Pass(
                Lint,
                Contains(&[" would be left unchanged", " already formatted"]),
            ),
        ],
        samples: &[
            Check("black --check .", Lint),
            NotCheck("black ."),
            Passes("black --check .", "1 file would be left unchanged."),
            Fails(
                "black --check .",
                "1 file would be reformatted, 2 files would be left unchanged.",
            ),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["isort"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        samples: &[Check("isort --check .", Lint), NotCheck("isort .")],
        ..DEFAULT
    },
    Runner {
        programs: &["poe"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("poe test", Test)],
        ..DEFAULT
    },
];
