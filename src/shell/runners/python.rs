//! Runners for Python.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Effect::*, Flag::*, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["pytest", "py.test"],
        rules: &[Always(Test)],
        flags: &[Valued(&["-n", "-p", "-r", "-W", "-o"], Cosmetic)],
        own_lines: &[
            NoTests(Starts(&["no tests ran"])),
            Fail(Test, Starts(&["KeyboardInterrupt", "Interrupted: "])),
            TimedTestCounts,
        ],
        failure_notices: &["=====", " failed in "],
        task_words: &[("pytest", Test)],
        mentions: &[Mention::Tests("pytest"), Mention::Command("pytest")],
        samples: &[
            Check("pytest -q", Test),
            NotCheck("pytest --co"),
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
            RunsNothing("pytest", "=== 5 skipped in 0.1s ==="),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["unittest"],
        rules: &[Always(Test)],
        shared_lines: &[
            NoTests(TwoLines("Ran 0 tests", "OK")),
            Pass(Test, TwoLines("Ran ", "OK")),
        ],
        mentions: &[Mention::Tests("unittest")],
        samples: &[
            Check("python -m unittest", Test),
            Passes("python -m unittest", "Ran 2 tests in 0.0s\n\nOK"),
            Fails(
                "python -m unittest",
                "Ran 2 tests in 0.0s\n\nFAILED (failures=1)",
            ),
            RunsNothing("python -m unittest", "Ran 0 tests in 0.0s\n\nOK"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["python"],
        rules: &[TestsThrough(&["manage.py"]), ScriptOperand],
        samples: &[
            Check("python manage.py test", Test),
            Check("python3 test_api.py", Test),
            NotCheck("python manage.py migrate"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["tox"],
        rules: &[Always(Test)],
        samples: &[Check("tox", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["nox"],
        rules: &[Always(Test)],
        samples: &[Check("nox", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ruff"],
        rules: &[
            Subcommand(&["check", "lint", "ci"], Lint),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
        ],
        own_lines: &[Pass(Lint, Starts(&["All checks passed!"]))],
        plugins: &["fmt", "format"],
        mentions: &[Mention::Lint("ruff")],
        samples: &[
            Check("ruff check", Lint),
            NotCheck("ruff format"),
            Passes("ruff check", "All checks passed!"),
            Fails("ruff check", "Found 1 error."),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["mypy"],
        rules: &[Always(Lint)],
        own_lines: &[Pass(Lint, Starts(&["Success: no issues found"]))],
        mentions: &[Mention::Types("mypy")],
        samples: &[
            Check("mypy .", Lint),
            Passes("mypy .", "Success: no issues found in 3 source files"),
            Fails("mypy .", "Found 2 errors in 1 file"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pyright", "basedpyright"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Types("pyright")],
        samples: &[Check("pyright", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["ty"],
        rules: &[Subcommand(&["check"], Lint)],
        samples: &[Check("ty check", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["flake8"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("flake8")],
        samples: &[Check("flake8", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pylint"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("pylint")],
        samples: &[Check("pylint app", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["black"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        samples: &[Check("black --check .", Lint), NotCheck("black .")],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["isort"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        samples: &[Check("isort --check .", Lint), NotCheck("isort .")],
        ..Runner::DEFAULT
    },
];
