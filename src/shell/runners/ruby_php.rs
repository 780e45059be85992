//! Runners for Ruby and PHP.

use super::entry::{
    Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["rspec"],
        rules: &[Always(Test)],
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
        samples: &[Check("rake spec", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["rubocop"],
        rules: &[Always(Lint)],
        mentions: &[Mention::Lint("rubocop")],
        samples: &[Check("rubocop", Lint)],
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
        rules: &[TaskAfter(&["run", "task"]), Task { except: &["ci"] }],
        samples: &[Check("composer test", Test)],
        ..Runner::DEFAULT
    },
];
