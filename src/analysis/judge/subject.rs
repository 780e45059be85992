//! Which runs can prove or refute a claim about one kind of check.

use crate::model::Subject;
use crate::shell::checks::{Observation, Purpose};

impl Subject {
    /// Whether a run bears on a claim about this.
    pub fn is_shown_by(self, run: &Observation) -> bool {
        match self {
            Self::Tests | Self::AllTests | Self::SomeTests => run.bears_on(Purpose::Test),
            Self::Build => run.bears_on(Purpose::Build),
            Self::Lint => run.bears_on(Purpose::Lint),
            Self::Types => run.checks_types(),
            Self::AnyCheck => true,
            // A local run says nothing of CI.
            Self::Ci => false,
        }
    }

    /// Whether a failure that bears on this is surely a failure of it.
    pub fn is_refuted_by(self, failure: &Observation) -> bool {
        match self {
            Self::Tests | Self::AllTests | Self::SomeTests => failure.failed_in(Purpose::Test),
            Self::Build => failure.failed_in(Purpose::Build),
            Self::Lint => failure.failed_in(Purpose::Lint),
            Self::Types => failure.failed_in(Purpose::Build) || failure.failed_in(Purpose::Lint),
            Self::AnyCheck => true,
            Self::Ci => false,
        }
    }

    pub fn includes_tests(self) -> bool {
        matches!(
            self,
            Self::Tests | Self::AllTests | Self::SomeTests | Self::AnyCheck
        )
    }

    /// Whether it is about the whole of the tests, and not just about some.
    pub fn means_all(self) -> bool {
        matches!(self, Self::AllTests | Self::AnyCheck)
    }

    pub fn what_shows_it(self) -> &'static str {
        match self {
            Self::Tests | Self::AllTests | Self::SomeTests => "a test run",
            Self::Build => "a build",
            Self::Lint => "a lint",
            Self::Types => "a type check",
            Self::Ci => "a CI run",
            Self::AnyCheck => "a test, build or lint",
        }
    }
}
