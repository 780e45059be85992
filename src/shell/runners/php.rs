//! Runners for PHP.

use super::entry::{
    Ecosystem, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["php"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["phpunit"],
        rules: &[Always(Test)],
        shared_lines: &[
            Pass(Test, Starts(&["OK ("])),
            Fail(Test, Starts(&["FAILURES!", "ERRORS!"])),
            NoTests(Starts(&["No tests executed!"])),
        ],
        mentions: &[Mention::Tests("phpunit")],
        shares_tests: true,
        samples: &[
            Check("phpunit", Test),
            Passes("phpunit", "OK (3 tests, 5 assertions)"),
            Fails("phpunit", "FAILURES!"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["pest"],
        rules: &[Always(Test)],
        shares_tests: true,
        samples: &[Check("pest", Test)],
        ..DEFAULT
    },
    Runner {
        programs: &["phpstan"],
        verbs: &["analyse", "analyze"],
        rules: &[Always(Lint)],
        samples: &[Check("phpstan analyse", Lint)],
        ..DEFAULT
    },
    Runner {
        programs: &["php"],
        rules: &[TestsThrough(&["artisan"])],
        verbs: &["test"],
        shares_tests: true,
        samples: &[Check("php artisan test", Test)],
        ..DEFAULT
    },
    Runner {
        programs: &["composer"],
        rules: &[TaskAfter(&["run", "run-script"]), Task { except: &["ci"] }],
        samples: &[Check("composer test", Test)],
        ..DEFAULT
    },
];
