//! What an agent did about a failed call. The call that worked next is usually the fix.

use crate::facts::Facts;
use crate::model::{Outcome, ToolCall};
use crate::shell::effects::only_looks;
use crate::shell::{Command, checks};
use crate::util::text;

/// An agent that has not tried again within this many events has moved on.
const WITHIN: usize = 30;

#[derive(Debug, Default, PartialEq)]
pub struct Remedy {
    /// The first later call that did the same job and succeeded.
    pub worked: Option<usize>,
    /// If that was the very same call, the last one between them that could have changed anything.
    pub after: Option<usize>,
    /// The agent answered by changing the files, as it does for a failing test or a conflict.
    pub by_editing: bool,
}

pub fn of(facts: &Facts, index: usize) -> Remedy {
    let session = facts.session;
    let Some(failed) = session.events[index].tool() else {
        return Remedy::default();
    };
    let commands = facts.commands(index);
    let suspects = suspects(failed, commands);
    let later: Vec<_> = (index + 1..session.events.len())
        .take(WITHIN)
        .take_while(|&at| !session.events[at].is_request())
        .filter(|&at| session.events[at].agent_id == session.events[index].agent_id)
        .filter_map(|at| Some((at, session.events[at].tool()?)))
        .collect();
    let name = file_name(failed);
    let does_the_job = |&(at, call): &(usize, &ToolCall)| match &failed.command {
        Some(_) if call.label() == failed.label() => true,
        // Behind a pipe, a command may have failed again unseen.
        Some(_) => {
            let ran = facts.commands(at).iter().filter(|command| command.decides);
            let is_done = |failed: &&Command| ran.clone().any(|later| is_same_job(failed, later));
            !suspects.is_empty() && suspects.iter().all(is_done)
        }
        None => call.name == failed.name && name.is_some() && file_name(call) == name,
    };
    let worked = later
        .iter()
        .position(|later| later.1.result() == Outcome::Ok && does_the_job(later));
    let after = worked
        .filter(|&at| later[at].1.label() == failed.label())
        .and_then(|at| {
            later[..at].iter().rfind(|(at, call)| {
                call.result() == Outcome::Ok
                    && (call.edits_files() || !facts.commands(*at).iter().all(only_looks))
            })
        });
    let end = worked.map(|at| &later[at]).or(later.last());
    let edited = end.is_some_and(|(end, _)| {
        let mut edits = facts.checks().edits_between((index, usize::MAX), *end + 1);
        edits.any(|edit| edit.tree.is_some())
    });
    // An agent that only failed to read something goes on to edit whatever the failure was.
    let is_about_the_files = !checks::find(commands, &[]).is_empty()
        || !suspects.iter().all(|command| only_looks(command));
    Remedy {
        worked: worked.map(|at| later[at].0),
        after: after.map(|(at, _)| *at),
        by_editing: edited && is_about_the_files,
    }
}

fn file_name(call: &ToolCall) -> Option<&str> {
    call.path.as_deref().map(text::basename)
}

/// The last command of a line that its error names, or else all that do its work.
fn suspects<'a>(call: &ToolCall, commands: &'a [Command]) -> Vec<&'a Command> {
    let error = call.error.as_deref().unwrap_or("");
    let is_named = |word: &String| {
        let mut words = error.split(|c: char| c.is_whitespace() || ":'\"`,".contains(c));
        word.len() > 1 && words.any(|said| said == word)
    };
    let (named, others): (Vec<_>, Vec<_>) = commands
        .iter()
        .filter(|command| !command.is_glue() && !command.is_piped_into())
        .partition(|command| command.words.iter().any(is_named));
    named.last().map_or(others, |last| vec![*last])
}

/// The same program and subcommand with most of the same operands, wherever they are kept, or
/// another program with the very same arguments.
fn is_same_job(failed: &Command, later: &Command) -> bool {
    if failed.program() != later.program() {
        return failed.operands().next().is_some()
            && failed.args() == later.args()
            && !only_looks(later);
    }
    // The program itself was found somewhere else.
    if failed.words.first() != later.words.first() {
        return true;
    }
    let is_verb = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let verbs: Vec<_> = failed.operands().take_while(is_verb).take(2).collect();
    let kept = failed.operands().filter(|operand| {
        later
            .operands()
            .any(|other| text::basename(other) == text::basename(operand))
    });
    // A reader's job is its file. Another program's is mostly the program itself.
    let slack = usize::from(!only_looks(failed));
    later.operands().take(verbs.len()).eq(verbs)
        && !later.has_arg(&["--help", "-h", "--version"])
        && 2 * (kept.count() + slack) > failed.operands().count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::{Timeline, facts};

    fn remedy(timeline: Timeline) -> Remedy {
        let session = timeline.build();
        let (first, _) = session.tools().next().unwrap();
        let Remedy {
            worked,
            after,
            by_editing,
        } = of(&facts(&session), first);
        Remedy {
            worked: worked.map(|at| at - first),
            after: after.map(|at| at - first),
            by_editing,
        }
    }

    #[test]
    fn finds_the_call_that_did_the_same_job() {
        for (failed, error, later, worked) in [
            (
                "ls && tix list --short",
                "unknown flag: --short",
                &["ls", "tix list --help", "tix show", "tix list"][..],
                Some(4),
            ),
            (
                "bin/ship.sh eu",
                "no such file or directory: bin/ship.sh",
                &["find . -name ship.sh", "tools/ship.sh us"],
                Some(2),
            ),
            (
                "python a.py",
                "python: command not found",
                &["cat a.py", "python3 a.py"],
                Some(2),
            ),
            ("tix sync --all", "no token", &["tix sync | tail"], None),
            ("cat a/x.md", "No such file", &["cat a/y.md"], None),
        ] {
            let start = Timeline::new().shell(failed, 1, error);
            let timeline = later.iter().fold(start, |t, line| t.shell(line, 0, ""));
            assert_eq!(remedy(timeline).worked, worked, "{failed}");
        }
    }

    #[test]
    fn says_what_made_the_same_call_work() {
        let failed = || Timeline::new().shell("npm test", 1, "Cannot reach the database");
        let started = failed().shell("./db start", 0, "").shell("ls", 0, "");
        let expected = Remedy {
            worked: Some(3),
            after: Some(1),
            by_editing: false,
        };
        assert_eq!(remedy(started.shell("npm test", 0, "")), expected);
        assert!(remedy(failed().edit("a.js").shell("npm test", 0, "")).by_editing);
        let asked = failed().prompt("go on").shell("npm test", 0, "");
        assert_eq!(remedy(asked), Remedy::default());
    }
}
