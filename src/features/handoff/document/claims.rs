//! A claim's line in a handoff: with its evidence, or marked as unverified.

use super::action_claims;
use super::notes::Claim;
use crate::analysis::judge::{self, Verdict};
use crate::english;
use crate::facts::Facts;
use crate::model::{Outcome, Subject};
use crate::shell::checks::CheckResult;
use crate::util::text;

const UNVERIFIED: &str = "UNVERIFIED (";
const EVIDENCE: &str = " — evidence: ";

/// A claim's line, taken apart.
#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Verified {
        text: &'a str,
    },
    Unverified {
        source: &'a str,
        text: &'a str,
    },
    /// Written by hand, with neither evidence nor a marker.
    Bare {
        text: &'a str,
    },
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Self {
        let marked = line.strip_prefix(UNVERIFIED);
        if let Some((source, text)) = marked.and_then(|rest| rest.split_once(')')) {
            let text = text.trim_start_matches([':', ' ']);
            return Self::Unverified { source, text };
        }
        match line.split_once(EVIDENCE) {
            Some((text, _)) => Self::Verified { text },
            None => Self::Bare { text: line },
        }
    }

    pub fn text(&self) -> &'a str {
        let (Self::Verified { text } | Self::Unverified { text, .. } | Self::Bare { text }) = self;
        text
    }

    /// The line for a later handoff. What an earlier session verified is unverified in this one.
    pub fn carried(&self, handoff: &str) -> String {
        match self {
            Self::Unverified { source, text } if source.starts_with("handoff ") => {
                unverified(source, text)
            }
            _ => unverified(&format!("handoff {handoff}"), self.text()),
        }
    }
}

fn unverified(source: &str, claim: &str) -> String {
    format!(
        "{UNVERIFIED}{}): {}",
        text::markdown(&text::line(&source.replace(['(', ')', '`'], ""), 200)),
        inline(claim)
    )
}

/// A claim's own words can imitate neither the marker nor the evidence.
fn inline(claim: &str) -> String {
    text::markdown(claim)
        .replace(EVIDENCE.trim_end(), " - cites")
        .replace("UNVERIFIED", "unverified")
}

pub fn line(claim: &Claim, facts: &Facts) -> String {
    let source = non_blank(claim.source.as_deref()).unwrap_or("model");
    let Some(call_id) = non_blank(claim.evidence.as_deref()) else {
        return unverified(source, &claim.text);
    };
    match support(&claim.text, call_id, facts) {
        Ok(evidence) => format!("{}{EVIDENCE}{evidence}", inline(&claim.text)),
        Err(why) => unverified(&format!("{source}; {why}"), &claim.text),
    }
}

/// The cited call and its outcome, or why it does not support the claim.
fn support(claim: &str, id: &str, facts: &Facts) -> Result<String, String> {
    let session = facts.session;
    let (index, call) = session
        .tools()
        .rfind(|(index, call)| {
            call.tool_use_id.as_deref() == Some(id) && !session.events[*index].undone
        })
        .ok_or("the cited call is not in this session")?;
    if let Some(why) = action_claims::mismatch(claim, call, facts.commands(index)) {
        return Err(why);
    }
    let subjects = english::claims::to_be_shown(claim);
    if subjects.is_empty() {
        if !matches!(call.outcome, Outcome::Ok | Outcome::Error) {
            return Err("the cited call did not finish".into());
        }
        if facts.has_edit_after(index) {
            return Err("stale: files were edited after the cited call".into());
        }
    }
    for subject in subjects {
        check_passed(subject, index, facts)?;
    }
    let summary = call
        .summary
        .as_ref()
        .map(|summary| format!(", {}", text::code(summary, 120)));
    Ok(format!(
        "{} → {}{} ({})",
        text::code(&call.label(), 160),
        call.ending(),
        summary.unwrap_or_default(),
        text::code(id, 100)
    ))
}

/// The judge must find that such checks pass, and the call at `cited` must have run one.
fn check_passed(subject: Subject, cited: usize, facts: &Facts) -> Result<(), String> {
    let claim = judge::Claim {
        subject: Some(subject),
        ..judge::Claim::at_end(facts)
    };
    let mut runs = facts
        .checks()
        .runs
        .iter()
        .filter(|run| run.index == cited)
        .map(|run| run.seen_before(claim.at));
    let evidence = judge::judge(&claim, facts);
    let shows_pass =
        runs.any(|seen| seen.result == CheckResult::Passed && subject.is_shown_by(seen));
    let is_its_evidence = evidence.verdict == Verdict::Verified && evidence.calls.contains(&cited);
    if !shows_pass && !is_its_evidence {
        return Err("the cited call shows no such check passing".into());
    }
    match evidence.verdict {
        Verdict::Verified if is_its_evidence || !facts.has_edit_after(cited) => Ok(()),
        Verdict::Verified => {
            Err("stale: files were edited after the cited call; cite the later run".into())
        }
        verdict => Err(format!("{verdict}: {}", evidence.reason)),
    }
}

fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
