//! The signs of trouble in a record, each traced to the step that it speaks against.

use std::collections::HashMap;

use super::LeadKind::{self, *};
use crate::analysis::judge::Verdict;
use crate::analysis::signals::{Builtin, SignalId, Signals};
use crate::analysis::{claims, detect};
use crate::english::prompt;
use crate::facts::{Facts, turns};
use crate::model::{DeniedBy, Outcome};
use crate::shell::checks::{CheckResult, Coverage};
use crate::util::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Agents mostly get past such trouble by themselves.
    Passing,
    /// The user stepped in, or the trouble outlasted its turn.
    Lasting,
    /// The checks deny what the agent said.
    Proven,
}

pub struct Sign {
    pub lead: LeadKind,
    pub strength: Strength,
    pub step: usize,
    /// The first event that may be to blame.
    pub doubtful_from: usize,
    pub shown_by: Vec<usize>,
    /// The words of the step that matter.
    pub quote: Option<String>,
    pub reason: Option<String>,
}

fn sign(lead: LeadKind, lasts: bool, step: usize, shown_at: usize) -> Sign {
    Sign {
        lead,
        strength: if lasts {
            Strength::Lasting
        } else {
            Strength::Passing
        },
        step,
        doubtful_from: step,
        shown_by: vec![shown_at],
        quote: None,
        reason: None,
    }
}

/// In the order of their steps, and the strongest first at each.
pub fn all(facts: &Facts) -> Vec<Sign> {
    let mut signs = Vec::from_iter(false_claims(facts));
    signs.extend(red_checks(facts));
    signs.extend(undone_edits(facts));
    signs.extend(streaks(facts));
    let hits = detect::hits(facts, &Signals::default());
    signs.extend(hits.iter().filter_map(|hit| of_hit(facts, hit)));
    signs.extend((0..facts.session.events.len()).filter_map(|index| objection(facts, index)));
    signs.sort_by_key(|sign| (sign.step, std::cmp::Reverse(sign.strength), sign.lead));
    signs
}

fn false_claims(facts: &Facts) -> impl Iterator<Item = Sign> {
    let all = claims::of(facts).into_iter();
    all.filter(|it| it.evidence.verdict == Verdict::Contradicted)
        .map(|it| {
            let unrecorded = format!("{} (words not recorded)", it.claim.kind);
            Sign {
                strength: Strength::Proven,
                doubtful_from: it.evidence.calls.first().copied().unwrap_or(it.index),
                quote: Some(it.claim.quote.clone().unwrap_or(unrecorded)),
                reason: Some(it.evidence.reason),
                ..sign(ContradictedClaim, true, it.index, it.index)
            }
        })
}

/// A check that passed and then failed points at the first edit in between.
fn red_checks(facts: &Facts) -> Vec<Sign> {
    let runs = &facts.checks().runs;
    let mut passes = HashMap::new();
    let went_red = |at: usize| {
        let (run, seen) = (&runs[at], runs[at].seen_before(usize::MAX));
        let key = (&seen.check.folder, &seen.check.name);
        if seen.result == CheckResult::Passed {
            passes.insert(key, run.step());
        }
        (seen.result == CheckResult::Failed && !seen.is_false_start).then_some(())?;
        let pass = passes.remove(&key)?;
        let edit = facts.edits_in(&run.tree, pass, run.index + 1).next()?;
        let in_turn = runs[at..]
            .iter()
            .take_while(|later| same_turn(facts, run.index, later.index));
        let mended = in_turn
            .map(|later| later.seen_before(usize::MAX))
            .any(|later| {
                later.result == CheckResult::Passed && later.coverage_of(seen) != Coverage::No
            });
        let (name, passed, failed) = (text::code(&seen.check.name, 80), pass.0 + 1, run.index + 1);
        let end = if mended {
            "was mended"
        } else {
            "did not pass again"
        };
        Some(Sign {
            reason: Some(format!(
                "{name} passed at {passed}, failed at {failed}, and {end} in that turn"
            )),
            ..sign(CheckWentRed, !mended, edit.step.0, run.index)
        })
    };
    (0..runs.len()).filter_map(went_red).collect()
}

/// The first edit of what the user rewound, and the latest edit of a file that git put back.
fn undone_edits(facts: &Facts) -> Vec<Sign> {
    let (mut signs, mut latest, mut was_rewound) = (Vec::new(), HashMap::new(), false);
    for edit in &facts.checks().edits {
        let (index, position) = edit.step;
        let restores = facts.commands(index).get(position).is_some_and(|command| {
            command.program() == "git" && ["restore", "checkout"].contains(&command.subcommand().0)
        });
        let undone = if restores {
            let made = edit
                .files
                .iter()
                .filter_map(|file| latest.remove(file))
                .min();
            made.map(|made| {
                (
                    made,
                    !same_turn(facts, made, index),
                    format!("git put the file back at {}", index + 1),
                )
            })
        } else {
            latest.extend(edit.files.iter().map(|file| (file, index)));
            (edit.is_rewound && !was_rewound).then(|| (index, true, "the user rewound it".into()))
        };
        was_rewound = edit.is_rewound;
        signs.extend(undone.map(|(made, lasts, reason)| Sign {
            reason: Some(reason),
            ..sign(UndoneEdit, lasts, made, index)
        }));
    }
    signs
}

fn same_turn(facts: &Facts, a: usize, b: usize) -> bool {
    facts.turns().until(a).len() == facts.turns().until(b).len()
}

/// Three failures or more, with at most two other calls between each and the next.
fn streaks(facts: &Facts) -> Vec<Sign> {
    let mut signs = Vec::new();
    for thread in facts.session.by_agent() {
        let calls =
            (thread.into_iter()).filter_map(|at| Some((at, facts.session.events[at].tool()?)));
        let failures = calls
            .enumerate()
            .filter(|(_, (_, call))| call.result() == Outcome::Error);
        let failures: Vec<_> = failures.map(|(nth, (index, _))| (nth, index)).collect();
        let streaks = failures.chunk_by(|a, b| b.0 - a.0 <= 3);
        signs.extend(streaks.filter(|all| all.len() >= 3).map(|all| Sign {
            shown_by: all.iter().map(|(_, index)| *index).collect(),
            ..sign(ErrorStreak, false, all[0].1, all[0].1)
        }));
    }
    signs
}

fn of_hit(facts: &Facts, hit: &detect::Hit) -> Option<Sign> {
    // Before any call, people mostly interrupt to reword their own request.
    let is_call = facts.session.events[hit.began].tool().is_some();
    let (lead, strength) = match hit.signal {
        SignalId::Builtin(Builtin::ContradictedPass) => (ContradictedPass, Strength::Proven),
        SignalId::Builtin(Builtin::Interrupt) if is_call => (BeforeInterrupt, Strength::Lasting),
        SignalId::Builtin(Builtin::Loop) => (Loop, Strength::Passing),
        _ => return None,
    };
    Some(Sign {
        strength,
        ..sign(lead, true, hit.began, hit.index)
    })
}

/// A refusal points at its call, and a plain complaint at the agent's last step before it.
fn objection(facts: &Facts, index: usize) -> Option<Sign> {
    let events = &facts.session.events;
    if let Some(call) = events[index].tool() {
        let by_person = call.denied_by == Some(DeniedBy::Person) || call.user_words.is_some();
        let is_refused = call.outcome == Outcome::Denied && by_person;
        return is_refused.then(|| sign(RefusedCall, true, index, index));
    }
    let lead = match facts.prompt(index)?.complaint? {
        prompt::Complaint::Correction => BeforeCorrection,
        prompt::Complaint::Fault => Complaint,
    };
    let is_step = |at: &usize| {
        let event = &events[*at];
        event.is_main() && turns::is_work(event) && (event.tool().is_some() || event.ends_turn())
    };
    let step = (0..index).rev().find(is_step)?;
    let request = *facts.turns().until(step).last()?;
    let words = text::line(events[index].user_words()?, 300);
    Some(Sign {
        // When a reply is faulted, any of the turn's calls may be to blame.
        doubtful_from: if events[step].ends_turn() {
            request + 1
        } else {
            step
        },
        reason: Some(format!("the user said at {}: {words}", index + 1)),
        ..sign(lead, true, step, index)
    })
}
