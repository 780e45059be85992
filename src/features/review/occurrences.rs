//! The trouble in one session, each piece under its cause: the one thing that a fix would change.

use std::collections::HashSet;

use super::findings::{Example, Typed};
use super::window;
use crate::analysis::cost::Cost;
use crate::analysis::detect::Hit;
use crate::analysis::failures::Failure;
use crate::analysis::remedy::{self, Remedy};
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::facts::Facts;
use crate::model::{Event, ToolCall};
use crate::shell::checks::counts_results;
use crate::shell::failure::{self, FailureKind, NO_MESSAGE};
use crate::shell::{Command, script};
use crate::timeline::Session;
use crate::util::text;

pub struct Occurrence {
    /// Equal for trouble with one cause.
    pub key: String,
    pub signal: Option<SignalId>,
    pub wording: String,
    pub cost: Cost,
    /// It comes with any work: a check that editing mends, a count of failures, a one-off script.
    pub is_routine: bool,
    pub said: Option<Said>,
    pub example: Example,
}

/// One wording of something that the person keeps typing.
pub struct Said {
    pub typed: Typed,
    /// The most typical is 0.
    pub rank: usize,
    pub text: String,
}

pub fn of(
    facts: &Facts,
    failures: &[Failure],
    hits: &[Hit],
    signals: &Signals,
    is_counted: impl Fn(&Event) -> bool,
) -> Vec<Occurrence> {
    let session = facts.session;
    let repository = session.repository().unwrap_or_default();
    let named_by_user: HashSet<_> = hits
        .iter()
        .filter(|hit| matches!(hit.signal, SignalId::User(_)))
        .map(|hit| hit.index)
        .collect();
    let failed = failures
        .iter()
        .filter(|failure| {
            is_counted(&session.events[failure.index]) && !named_by_user.contains(&failure.index)
        })
        .filter_map(|failure| of_failure(facts, &repository, failure));
    let habits = hits.iter().filter_map(|hit| of_hit(facts, signals, hit));
    let can_be_candidate = |occurrence: &Occurrence| {
        let bucket = occurrence.signal.map(|id| signals.describe(id).2);
        bucket.is_none_or(|bucket| bucket.can_be_candidate())
    };
    failed.chain(habits).filter(can_be_candidate).collect()
}

fn of_failure(facts: &Facts, repository: &str, failure: &Failure) -> Option<Occurrence> {
    let session = facts.session;
    let Failure { call, cause, .. } = failure;
    // With no message, nothing says that two failures have one cause.
    if call.error.is_none() && cause.kind == FailureKind::Other {
        return None;
    }
    let (key, wording) = match cause.kind {
        // A shell that refuses a pattern does so whatever the pattern is.
        FailureKind::WrongPath if cause.signature.contains("no matches found") => {
            (cause.key.clone(), cause.signature.clone())
        }
        FailureKind::WrongPath => match missing_path(call, facts.commands(failure.index)) {
            Some(path) => (
                format!("{repository} {path}"),
                format!("{path} is not where it is looked for"),
            ),
            None => (
                format!("{repository} {}", cause.key),
                cause.signature.clone(),
            ),
        },
        FailureKind::UsageError | FailureKind::RejectedArguments => {
            let culprit = failure::culprit(call, facts.commands(failure.index));
            let signed = [&culprit, &failure::actor(call)].map(|name| format!("{name}: "));
            let unsigned = signed
                .iter()
                .find_map(|it| cause.signature.strip_prefix(it));
            let wording = format!("{culprit}: {}", unsigned.unwrap_or(&cause.signature));
            (wording.clone(), wording)
        }
        _ => (cause.key.clone(), cause.signature.clone()),
    };
    let remedy = remedy::of(facts, failure.index);
    let only_counts = (call.error.as_deref()).is_some_and(|it| it.lines().all(counts_results));
    // A linter's rule can be told to the agent beforehand, which a compiler's error cannot.
    let is_rule = cause.signature.ends_with(&format!("({})", cause.key));
    let is_slip = remedy.by_editing || only_counts || call.script.is_some();
    Some(Occurrence {
        key,
        signal: Builtin::of_failure(cause).map(SignalId::Builtin),
        wording,
        cost: failure.cost.clone(),
        // Failures that said nothing have no more in common than their program.
        is_routine: cause.kind == FailureKind::Other && is_slip && !is_rule
            || cause.signature.contains(NO_MESSAGE),
        said: None,
        example: example(session, failure.index, &remedy),
    })
}

/// The last two parts of the path that a call did not find, which are the same in every worktree.
fn missing_path(call: &ToolCall, commands: &[Command]) -> Option<String> {
    let error = call.error.as_deref().unwrap_or("");
    let words = commands.iter().flat_map(|command| &command.words);
    let paths = words.filter(|word| word.contains(['/', '.']) && error.contains(*word));
    let args = commands.iter().flat_map(|command| command.args());
    let named = paths
        .chain(args.filter(|arg| error.contains(&format!(": {arg}"))))
        .filter(|word| word.len() > 2)
        .max_by_key(|word| word.len());
    let path = call.path.as_ref().or(named)?;
    let mut parts: Vec<_> = path
        .rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    // The folder above may be a home folder, which is a person's name.
    let is_in_home = parts
        .iter()
        .take(3)
        .any(|part| ["home", "Users"].contains(part));
    parts.truncate(if is_in_home { 1 } else { 2 });
    parts.reverse();
    Some(parts.join("/"))
}

/// A retry, or a person stepping in, follows from a failure, and that failure is the cause.
fn of_hit(facts: &Facts, signals: &Signals, hit: &Hit) -> Option<Occurrence> {
    let session = facts.session;
    let (name, title, _) = signals.describe(hit.signal);
    let call = session.events[hit.index].tool();
    let subject = &hit.subject;
    let mut is_routine = false;
    let (key, wording) = match hit.signal {
        SignalId::User(_) => (String::new(), title),
        SignalId::Builtin(Builtin::SleepPolling) if !subject.is_empty() => (
            subject.clone(),
            format!("sleeping, then checking with {subject}"),
        ),
        // However each is written, scripts on one program's output make up for one thing it lacks.
        SignalId::Builtin(Builtin::HelperScript) => {
            let program = parsed_program(facts.commands(hit.index));
            is_routine = program.is_none();
            (program.unwrap_or(subject).into(), subject.clone())
        }
        SignalId::Builtin(Builtin::Loop) if !call?.failed() => {
            let wording = format!("repeated with nothing changed: {}", window::label(call?));
            (call?.label(), wording)
        }
        SignalId::Builtin(Builtin::ContradictedPass | Builtin::ContradictedClaim) => (
            subject.clone(),
            format!("{subject}: said to pass while a check failed"),
        ),
        SignalId::Builtin(_) => return None,
    };
    let remedy = match call {
        Some(call) if call.failed() => remedy::of(facts, hit.index),
        _ => Remedy::default(),
    };
    Some(Occurrence {
        key: format!("{name} {key}"),
        signal: Some(hit.signal),
        wording,
        cost: hit.cost.clone(),
        is_routine,
        said: None,
        example: example(session, hit.failing_run.unwrap_or(hit.index), &remedy),
    })
}

/// The program whose output a script picks apart, unless it only passes a file on.
fn parsed_program(commands: &[Command]) -> Option<&str> {
    let source = script::source(commands).filter(|source| !source.is_glue())?;
    Some(source.program())
        .filter(|name| !matches!(*name, "cat" | "grep" | "head" | "rg" | "sed" | "tail"))
}

fn example(session: &Session, index: usize, remedy: &Remedy) -> Example {
    let call = |index: usize| session.events[index].call();
    let shown = |index: usize| call(index).map(window::label);
    let error = call(index).and_then(|call| call.error.as_deref());
    Example {
        session_id: session.id.clone(),
        event: index + 1,
        call: shown(index),
        error: error.map(|error| text::line(error, 240)),
        worked_next: remedy.worked.and_then(shown),
        worked_after: remedy.after.and_then(shown),
    }
}
