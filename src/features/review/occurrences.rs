//! The trouble in one session, each piece under its cause: the one thing that a fix would change.

use std::collections::HashSet;

use super::findings::Example;
use super::window;
use crate::analysis::cost::Cost;
use crate::analysis::detect::Hit;
use crate::analysis::failures::{self, Failure};
use crate::analysis::remedy::{self, Remedy};
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::facts::Facts;
use crate::model::{Event, ToolCall};
use crate::shell::Command;
use crate::shell::checks::counts_results;
use crate::shell::failure::{self, FailureKind};
use crate::timeline::Session;
use crate::util::text;

pub struct Occurrence {
    /// Equal for trouble with one cause.
    pub key: String,
    pub signal: Option<SignalId>,
    pub wording: String,
    pub cost: Cost,
    /// It was answered by changing the files, as most failing checks are, or only counts failures.
    pub is_routine: bool,
    pub example: Example,
}

pub fn of(
    facts: &Facts,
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
    let failed = failures::of(facts)
        .into_iter()
        .filter(|failure| {
            is_counted(&session.events[failure.index]) && !named_by_user.contains(&failure.index)
        })
        .filter_map(|failure| of_failure(facts, &repository, failure));
    let habits = hits
        .iter()
        .filter_map(|hit| of_hit(facts, signals, &repository, hit));
    let can_be_candidate = |occurrence: &Occurrence| {
        let bucket = occurrence.signal.map(|id| signals.describe(id).2);
        bucket.is_none_or(|bucket| bucket.can_be_candidate())
    };
    failed.chain(habits).filter(can_be_candidate).collect()
}

fn of_failure(facts: &Facts, repository: &str, failure: Failure) -> Option<Occurrence> {
    let session = facts.session;
    let Failure { call, cause, .. } = &failure;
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
            let wording = format!("{}: {}", failure::actor(call), cause.signature);
            (wording.clone(), wording)
        }
        _ => (cause.key.clone(), cause.signature.clone()),
    };
    let remedy = remedy::of(facts, failure.index);
    let only_counts = (call.error.as_deref()).is_some_and(|it| it.lines().all(counts_results));
    Some(Occurrence {
        key,
        signal: Builtin::of_failure(cause).map(SignalId::Builtin),
        wording,
        cost: failure.cost.clone(),
        is_routine: cause.kind == FailureKind::Other && (remedy.by_editing || only_counts),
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
fn of_hit(facts: &Facts, signals: &Signals, repository: &str, hit: &Hit) -> Option<Occurrence> {
    let session = facts.session;
    let (name, title, _) = signals.describe(hit.signal);
    let call = session.events[hit.index].tool();
    let subject = &hit.subject;
    let (key, wording) = match hit.signal {
        SignalId::User(_) => (String::new(), title),
        SignalId::Builtin(Builtin::SleepPolling) if !subject.is_empty() => (
            subject.clone(),
            format!("sleeping, then checking with {subject}"),
        ),
        // Scripts that call the same functions are one job only if they are given the same input.
        SignalId::Builtin(Builtin::HelperScript) => (
            format!("{repository} {subject} {}", call?.script.as_ref()?),
            subject.clone(),
        ),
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
        is_routine: false,
        example: example(session, hit.index, &remedy),
    })
}

fn example(session: &Session, index: usize, remedy: &Remedy) -> Example {
    let call = |index: usize| session.events[index].tool();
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
