//! The calls of a session that really went wrong, each with its cause and its cost.

use std::collections::HashSet;

use super::cost::Cost;
use crate::facts::Facts;
use crate::hosts;
use crate::model::{Outcome, ToolCall};
use crate::shell::Command;
use crate::shell::checks::{self, Purpose};
use crate::shell::effects;
use crate::shell::failure::{Cause, FailureKind};

pub struct Failure<'a> {
    /// The call's place among the session's events.
    pub index: usize,
    pub call: &'a ToolCall,
    pub cause: Cause,
    pub cost: Cost,
}

/// One agent's after another's. A search with no match and a deliberate red run are left out.
pub fn of<'a>(facts: &Facts<'a>) -> Vec<Failure<'a>> {
    let session = facts.session;
    let mut failures = Vec::new();
    for thread in session.by_agent() {
        let deliberate = deliberate_red_runs(facts, &thread);
        for (at, &index) in thread.iter().enumerate() {
            if let Some(call) = session.events[index].tool()
                && call.failed()
                && !deliberate.contains(&index)
                && let Some(cause) = hosts::cause_of(call)
            {
                failures.push(Failure {
                    index,
                    call,
                    cause,
                    cost: Cost::of_recovery(session, &thread[at..]),
                });
            }
        }
    }
    failures
}

/// The events of one agent's thread at which tests were run in order to see them fail: with the
/// work stashed, or after only tests were written and before the code was changed to suit them.
fn deliberate_red_runs(facts: &Facts, thread: &[usize]) -> HashSet<usize> {
    let session = facts.session;
    let mut deliberate = HashSet::new();
    let calls = || thread.iter().filter_map(|&at| session.events[at].tool());
    let may_prepare_one = |call: &ToolCall| {
        edits_only_tests(call) || call.command.as_deref().unwrap_or("").contains("stash")
    };
    if !calls().any(ToolCall::failed) || !calls().any(may_prepare_one) {
        return deliberate;
    }
    // What was edited since the request, or since the last run that followed a change of code.
    let (mut tests_edited, mut code_edited) = (false, false);
    let mut awaiting_code = Vec::new();
    for &index in thread {
        let event = &session.events[index];
        if event.is_request() {
            (tests_edited, code_edited) = (false, false);
        }
        let Some(call) = event.tool() else {
            continue;
        };
        if call.edits_files() && !call.failed() {
            if edits_only_tests(call) {
                // The test itself was wrong.
                awaiting_code.clear();
                tests_edited = true;
            } else {
                deliberate.extend(awaiting_code.drain(..));
                code_edited = true;
            }
        }
        let commands = facts.commands(index);
        let found = checks::find(commands, &[]);
        let Some(tests) = found.iter().find(|check| check.purpose == Purpose::Test) else {
            continue;
        };
        if call.result() != Outcome::Error {
            awaiting_code.clear();
            (tests_edited, code_edited) = (false, false);
        } else if !reached_the_tests(call) {
            continue;
        } else if commands[..tests.position].iter().any(stashes) {
            deliberate.insert(index);
        } else if code_edited {
            (tests_edited, code_edited) = (false, false);
        } else if tests_edited {
            awaiting_code.push(index);
        }
    }
    deliberate
}

fn edits_only_tests(call: &ToolCall) -> bool {
    let mut files = call.path.iter().chain(&call.paths);
    call.edits_files() && files.all(|file| effects::is_test_file(file))
}

/// A test may import a module that is still to be written, but needs its runner and its folder.
fn reached_the_tests(call: &ToolCall) -> bool {
    hosts::cause_of(call)
        .is_some_and(|cause| matches!(cause.kind, FailureKind::Other | FailureKind::MissingModule))
}

fn stashes(command: &Command) -> bool {
    command.program() == "git"
        && command.subcommand().0 == "stash"
        && !command.has_arg(&["pop", "apply", "list", "show", "drop"])
}

#[cfg(test)]
mod tests {
    use crate::facts::testing::{Timeline, facts};

    const RED: &str = "AssertionError: 3 is not 4";

    fn counted(timeline: Timeline) -> usize {
        super::of(&facts(&timeline.build())).len()
    }

    #[test]
    fn a_test_that_is_written_first_is_meant_to_fail() {
        let start = || Timeline::new().prompt("Round the totals");
        let red = |timeline: Timeline| timeline.edit("/a/test_cart.py").shell("pytest", 1, RED);
        assert_eq!(counted(red(start()).edit("/a/cart.py")), 0);
        // The test was wrong, or the code came first, or nothing followed.
        assert_eq!(counted(red(start()).edit("/a/test_cart.py")), 1);
        let code_first = red(start().edit("/a/cart.py"));
        assert_eq!(counted(code_first.edit("/a/cart.py")), 1);
        assert_eq!(counted(red(start())), 1);
        // The first try at the code was meant to pass.
        let tried = red(start()).edit("/a/cart.py").shell("pytest", 1, RED);
        assert_eq!(counted(tried.edit("/a/cart.py")), 1);
    }

    #[test]
    fn a_runner_that_is_missing_was_not_meant() {
        let timeline = Timeline::new().edit("/a/test_cart.py");
        let timeline = timeline.shell("pytest", 127, "sh: pytest: command not found");
        assert_eq!(counted(timeline.edit("/a/cart.py")), 1);
    }

    #[test]
    fn a_run_without_the_fix_is_meant_to_fail() {
        let run = |line| counted(Timeline::new().shell(line, 1, RED));
        assert_eq!(run("git stash && pytest"), 0);
        assert_eq!(run("git stash pop && pytest"), 1);
    }
}
