//! Runners for Rust.

use super::common::CHECK_ONLY_FLAGS;
use super::entry::{
    Ecosystem, Effect::*, Failures, Flag::*, Mention, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*, Selector,
};

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["rs"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["cargo"],
        rules: &[
            Subcommand(&["test", "t", "nextest"], Test),
            Subcommand(&["build", "check"], Build),
            Subcommand(&["clippy"], Lint),
            SubcommandWithFlag(&["fmt", "format"], CHECK_ONLY_FLAGS, Lint),
        ],
        flags: &[
            Valued(&["-p", "--package"], Selects(Selector::Packages)),
            Valued(
                &["--test", "--bin", "--example"],
                Selects(Selector::Targets),
            ),
            Valued(&["-F"], Widens),
        ],
        operands: Selector::TestNames,
        also_compiles: &[
            (&["test", "nextest", "build", "clippy"], "check"),
            (&["test", "nextest"], "build"),
        ],
        own_lines: &[
            NoTests(Starts(&["test result: ok. 0 passed"])),
            Pass(Test, Starts(&["test result: ok"])),
            FailedTest("test ", " ... FAILED"),
            Fail(Test, Contains(&[" target failed:", " targets failed:"])),
            FalseStart(Starts(&[
                "error: could not find `Cargo.toml`",
                "error: no such command",
                "error: no test target",
                "error: no bin target",
                "error: no library targets",
                "error: package ID specification",
            ])),
            Fail(
                Test,
                Starts(&[
                    "test result: FAILED",
                    "error: test failed",
                    "error: doctest failed",
                ]),
            ),
            Pass(
                Build,
                Starts(&["Finished `", "Finished dev", "Finished release"]),
            ),
            Fail(General, Starts(&["error: could not compile"])),
        ],
        shared_lines: &[
            Fail(Test, Starts(&["error: test run failed"])),
            TestCounts(&["Summary ["]),
        ],
        plugins: &["fmt", "format", "nextest"],
        info_commands: &["nextest list", "nextest archive", "nextest show-config"],
        build_only_flags: &["--no-run"],
        verbs: &["run"],
        reports_per_package: true,
        failures: Failures::After,
        failure_lines: &[
            "test result: FAILED. 1 passed; 1 failed; 0 ignored",
            "error: test failed, to rerun pass `--lib`",
        ],
        failure_notices: &[
            "could not compile",
            "aborting due to",
            "test failed, to rerun",
            "test result:",
            "... failed",
            "failures:",
        ],
        task_words: &[("clippy", Lint)],
        mentions: &[
            Mention::Lint("clippy"),
            Mention::AnyCheck("cargo check"),
            Mention::Command(r"cargo \w+"),
        ],
        task_aliases: &[("nextest", "test")],
        every_package_flags: &["--workspace"],
        manifests: &["Cargo.toml"],
        samples: &[
            Check("cargo test", Test),
            Check("cargo build", Build),
            Check("cargo clippy", Lint),
            Check("cargo +nightly test --lib", Test),
            Check("cargo test --no-run", Build),
            Check("cargo fmt --check", Lint),
            NotCheck("cargo fmt"),
            NotCheck("cargo nextest list"),
            NeverStarts("cargo test", "error: could not find `Cargo.toml` in `/app`"),
            Passes("cargo test", "test result: ok. 2 passed; 0 failed"),
            Passes(
                "cargo test",
                "test result: ok. 2 passed\ntest result: ok. 0 passed",
            ),
            Fails(
                "cargo test",
                "test result: FAILED. 1 failed\ntest result: ok. 0 passed",
            ),
            RunsNothing(
                "cargo test nosuch",
                "test result: ok. 0 passed; 0 failed; 9 filtered out",
            ),
            Passes("cargo clippy", "    Finished `dev` profile"),
            Fails("cargo clippy", "error: could not compile `a`"),
            Passes("cargo nextest run", "Summary [ 0.1s] 3 tests run: 3 passed"),
            Fails("cargo nextest run", "error: test run failed"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["rustfmt"],
        rules: &[WithFlag(CHECK_ONLY_FLAGS, Lint)],
        samples: &[
            Check("rustfmt --check src/main.rs", Lint),
            NotCheck("rustfmt src/main.rs"),
        ],
        ..DEFAULT
    },
];
