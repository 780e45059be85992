//! Runners for Ruby and PHP.

use super::entry::{
    Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["rspec"],
        rules: &[Always(Test)],
        shared_lines: &[FailedTest("rspec ./", "")],
        mentions: &[Mention::Tests("rspec")],
        samples: &[
            Check("rspec", Test),
            Passes("rspec", "3 examples, 0 failures"),
            Fails("rspec", "3 examples, 1 failure"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["rails"],
        rules: &[Subcommand(&["test"], Test)],
        samples: &[Check("rails test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["rake"],
        rules: &[Tasks(Lifecycle::NONE)],
        shared_lines: &[FalseStart(Starts(&["Don't know how to build task"]))],
        samples: &[
            Check("rake spec", Test),
            Passes(
                "rake",
                "3 runs, 4 assertions, 0 failures, 0 errors, 0 skips",
            ),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["rubocop"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("rubocop")],
        own_lines: &[
            Pass(Lint, Contains(&["inspected, no offenses detected"])),
            Fail(Lint, ContainsWithout(" inspected, ", " corrected")),
        ],
        samples: &[
            Check("rubocop", Lint),
            Passes("rubocop", "2 files inspected, no offenses detected"),
            Fails("rubocop", "2 files inspected, 1 offense detected"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["phpunit"],
        rules: &[Always(Test)],
        shared_lines: &[
            Pass(Test, Starts(&["OK ("])),
            Fail(Test, Starts(&["FAILURES"])),
        ],
        mentions: &[Mention::Tests("phpunit")],
        samples: &[
            Check("phpunit", Test),
            Passes("phpunit", "OK (3 tests, 5 assertions)"),
            Fails("phpunit", "FAILURES!"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pest"],
        rules: &[Always(Test)],
        samples: &[Check("pest", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["phpstan"],
        rules: &[Always(Lint)],
        samples: &[Check("phpstan analyse", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["php"],
        rules: &[TestsThrough(&["artisan"])],
        samples: &[Check("php artisan test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["composer"],
        rules: &[TaskAfter(&["run", "run-script"]), Task { except: &["ci"] }],
        samples: &[Check("composer test", Test)],
        ..Runner::DEFAULT
    },
];
