//! Runners for Ruby.

use super::entry::{
    Ecosystem, Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner,
    Sample::*,
};

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["rb"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["rspec"],
        rules: &[Always(Test)],
        shared_lines: &[FailedTest("rspec ./", "")],
        mentions: &[Mention::Tests("rspec")],
        rerun_flags: &["--only-failures"],
        samples: &[
            Check("rspec", Test),
            Passes("rspec", "3 examples, 0 failures"),
            Fails("rspec", "3 examples, 1 failure"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["rails"],
        rules: &[Subcommand(&["test"], Test)],
        samples: &[Check("rails test", Test)],
        ..DEFAULT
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
        ..DEFAULT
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
        ..DEFAULT
    },
    Runner {
        programs: &["ruby"],
        rules: &[ScriptOperand],
        samples: &[Check("ruby test/cart_test.rb", Test)],
        ..DEFAULT
    },
];
