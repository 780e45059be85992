//! Commands whose success shows that the project's hooks let them through.

use super::{Check, CheckResult, Observation, recognise};
use crate::model::{Outcome, ToolCall};
use crate::shell::Command;
use crate::shell::runners::{self, Runner};
use crate::util::text;

/// These clear an earlier failure, but prove nothing themselves: a project may have no hooks.
pub fn passed_hooks(call: &ToolCall, commands: &[Command]) -> Vec<Check> {
    if call.outcome != Outcome::Ok || call.background {
        return Vec::new();
    }
    let line = call.command.as_deref().unwrap_or("");
    let passed = |(position, command): (usize, &Command)| {
        let runner = runners::find(command.program());
        if !command.decides || !runner.runs_hooks() || skips_hooks(runner, command, line) {
            return None;
        }
        super::build(commands, position, recognise::unnamed(runner, command)?)
    };
    commands.iter().enumerate().filter_map(passed).collect()
}

fn skips_hooks(runner: &Runner, command: &Command, line: &str) -> bool {
    let has_letter = |letter| {
        let mut flags = command
            .args()
            .iter()
            .filter_map(|arg| arg.strip_prefix('-'));
        flags.any(|flags| !flags.starts_with('-') && flags.contains(letter))
    };
    text::contains_any(line, runner.skips_hooks) || runner.skip_hooks_letter.is_some_and(has_letter)
}

impl Check {
    pub fn runs_hooks(&self) -> bool {
        self.runner().runs_hooks()
    }
}

impl Observation {
    /// Whether it is a failure of the same hooks. Both checks' folders are absolute here.
    pub fn is_failure_of(&self, hooks: &Check) -> bool {
        self.result == CheckResult::Failed
            && self.check.program == hooks.program
            && self.check.task == hooks.task
            && self.check.folder == hooks.folder
    }
}
