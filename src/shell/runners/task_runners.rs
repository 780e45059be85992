//! Programs that run a project's own tasks and scripts, in any language.

use super::entry::{
    Lifecycle, Mention, Pattern::*, Purpose::*, ResultLine::*, Rule::*, Runner, Sample::*,
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["make"],
        rules: &[NoOperand(Build), Tasks(Lifecycle::NONE)],
        info_flags: &["-n", "-v"],
        shared_lines: &[Fail(General, Starts(&["make: ***"]))],
        failure_notices: &["make: ***", "]: ***"],
        mentions: &[Mention::AnyCheck("make check")],
        samples: &[
            Check("make", Build),
            Check("make -C test check", General),
            NotCheck("make clean-all"),
            NotCheck("make -n test"),
            Fails("make test", "make: *** [test] Error 1"),
        ],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["just"],
        rules: &[Tasks(Lifecycle::NONE)],
        info_flags: &["-n", "-v"],
        samples: &[Check("just lint", Lint), NotCheck("just -n test")],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["task"],
        rules: &[Tasks(Lifecycle::NONE)],
        samples: &[Check("task test", Test)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["pre-commit"],
        rules: &[Subcommand(&["run"], Lint)],
        samples: &[Check("pre-commit run", Lint)],
        ..Runner::DEFAULT
    },
    Runner {
        programs: &["bash", "sh"],
        rules: &[ScriptOperand],
        samples: &[
            Check("bash scripts/run_tests.sh", Test),
            NotCheck("sh deploy.sh"),
        ],
        ..Runner::DEFAULT
    },
];
