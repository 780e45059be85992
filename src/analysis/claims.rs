//! The verdict on what each turn's closing message claims.

use crate::analysis::judge::{self, Claim, Evidence, Verdict};
use crate::facts::Facts;
use crate::model::ClosingClaim;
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
    let session = facts.session;
    let judged = |claim: &'a ClosingClaim| {
        let question = Claim {
            subject: Some(claim.subject),
            part: claim.part.as_deref(),
            ..Claim::at(facts, index)
        };
        let mut evidence = judge::judge(&question, facts);
        if claim.admits_failure && evidence.verdict == Verdict::Contradicted {
            evidence.verdict = Verdict::Unverified;
            evidence.add_fact(", but the reply admits a failure");
        }
        JudgedClaim {
            index,
            claim,
            evidence,
        }
    };
    session.events[index].claims().iter().map(judged).collect()
}
