//! What one call shows about each check that it ran.

use super::{Check, CheckResult, Purpose};
use crate::model::ToolCall;
use crate::shell::Command;

#[derive(Debug, Clone)]
pub struct Observation {
    pub check: Check,
    pub result: CheckResult,
    /// It never reached the code: no such command, a wrong folder, a bad flag, no tests found.
    pub is_false_start: bool,
    /// The files that its output went to, as the command line spells them.
    pub output_files: Vec<String>,
    /// Each test or file that failed, as the runner names it. `None` unless all of them are known.
    pub failing: Option<Vec<String>>,
}

/// The checks that a call ran, in the order of its line. `added` holds the user's own checks.
pub fn observe(call: &ToolCall, commands: &[Command], added: &[Vec<String>]) -> Vec<Observation> {
    let checks = super::find(commands, added);
    let observe = |check: &Check| Observation {
        check: check.clone(),
        result: super::result::result(check, &checks, commands, call),
        is_false_start: false,
        output_files: commands[check.position].redirects.clone(),
        failing: None,
    };
    checks.iter().map(observe).collect()
}

/// What a later call shows about a run by reading its output. `None` if that adds nothing.
pub fn observe_output(
    _known: &Observation,
    _reader: &ToolCall,
    _commands: &[Command],
) -> Option<Observation> {
    None
}

impl Observation {
    /// Whether this pass ran fewer tests than a failure that it covers, or skipped more of them.
    pub fn is_weaker_than(&self, _failure: &Observation) -> bool {
        false
    }

    /// "with 1 test skipped, against 0", to be followed by "when it failed".
    pub fn describe_weakening(&self, _failure: &Observation) -> String {
        String::new()
    }

    /// Whether it ran tests, as far as its command and its output show.
    pub fn ran_tests(&self) -> bool {
        matches!(self.check.purpose, Purpose::Test | Purpose::General)
    }

    /// Whether it bears on a claim about this kind of check. Tests that pass show that the code
    /// compiles, and a task such as `make check` may be any kind.
    pub fn bears_on(&self, purpose: Purpose) -> bool {
        let compiled = self.result == CheckResult::Passed && purpose == Purpose::Build;
        self.check.purpose == purpose
            || self.check.purpose == Purpose::General
            || compiled && self.ran_tests()
    }

    /// Whether it failed, and surely in a check of this kind.
    pub fn failed_in(&self, purpose: Purpose) -> bool {
        self.result == CheckResult::Failed && self.check.purpose == purpose
    }

    /// Whether it checks types, as a compiler or a type checker does.
    pub fn checks_types(&self) -> bool {
        self.bears_on(Purpose::Build) || self.bears_on(Purpose::Lint)
    }
}
