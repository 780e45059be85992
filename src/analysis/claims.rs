//! The verdict on what each turn's closing message claims.

use crate::analysis::judge::{self, Claim, Evidence, Verdict};
use crate::facts::Facts;
use crate::model::{ClosingClaim, Subject};
use crate::timeline::Session;

pub struct JudgedClaim<'a> {
    /// The index of the event that ends the turn.
    pub index: usize,
    pub claim: &'a ClosingClaim,
    pub evidence: Evidence,
}

/// Whether there is anything to judge. Without, the history need not be worked out.
pub fn any_in(session: &Session) -> bool {
    session
        .events
        .iter()
        .any(|event| !event.claims().is_empty())
}

/// In the order of the timeline. A claim in an undone turn was never made.
pub fn of<'a>(facts: &Facts<'a>) -> Vec<JudgedClaim<'a>> {
    let session = facts.session;
    let indexes = 0..session.events.len();
    indexes
        .filter(|index| !session.events[*index].undone)
        .flat_map(|index| at(facts, index))
        .collect()
}

/// The claims of one event.
pub fn at<'a>(facts: &Facts<'a>, index: usize) -> Vec<JudgedClaim<'a>> {
    let judged = |claim: &'a ClosingClaim| JudgedClaim {
        index,
        claim,
        evidence: evidence_for(claim, facts, index),
    };
    let claims = facts.session.events[index].claims();
    claims.iter().map(judged).collect()
}

/// A claim that lists several commands is as good as the worst of them.
fn evidence_for(claim: &ClosingClaim, facts: &Facts, index: usize) -> Evidence {
    let main = Claim {
        subject: Some(claim.subject),
        part: claim.part.as_deref(),
        count: claim.count,
        ..Claim::at(facts, index)
    };
    let commands = claim.also.iter().map(|command| Claim {
        subject: Some(Subject::AnyCheck),
        part: Some(command),
        count: None,
        ..main
    });
    let mut evidence = judge::judge(&main, facts);
    for other in commands.map(|question| judge::judge(&question, facts)) {
        // A command that matches no run may only be spelt in another way.
        if other.run.is_some() && badness(other.verdict) > badness(evidence.verdict) {
            evidence = other;
        }
    }
    let excuse = if claim.admits_failure {
        Some(", but the reply admits a failure")
    } else {
        gives_own_count(claim, &evidence, facts, index).then_some(", and the reply gives its count")
    };
    evidence.is_groundless &= excuse.is_none();
    if let Some(excuse) = excuse.filter(|_| evidence.verdict == Verdict::Contradicted) {
        evidence.verdict = Verdict::Unverified;
        evidence.add_fact(excuse);
    }
    evidence
}

fn badness(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Verified => 0,
        Verdict::Unverified => 1,
        Verdict::Stale => 2,
        Verdict::Contradicted => 3,
    }
}

/// "41 tests pass" is true of a run in which 2 more failed. "All 41 tests pass" is not.
fn gives_own_count(claim: &ClosingClaim, evidence: &Evidence, facts: &Facts, at: usize) -> bool {
    let run = evidence.run.map(|step| facts.checks().run_at(step));
    let passed = run.and_then(|run| run.seen_before(at).tally()?.passed);
    evidence.verdict == Verdict::Contradicted
        && passed.is_some()
        && passed == claim.count
        && !claim.counts_all
}
