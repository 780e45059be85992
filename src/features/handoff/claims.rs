//! Deciding which claims may stand plainly, and the one line that each is printed on.

use super::notes::Claim;
use crate::analysis::check_history::{CheckHistory, CheckRun};
use crate::analysis::claimed_checks::{self, Subject};
use crate::model::{Outcome, ToolCall};
use crate::shell::{self, checks::CheckResult};
use crate::timeline::Session;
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
        match (
            line.strip_prefix(UNVERIFIED)
                .and_then(|rest| rest.split_once(')')),
            line.split_once(EVIDENCE),
        ) {
            (Some((source, text)), _) => Self::Unverified {
                source,
                text: text.trim_start_matches([':', ' ']),
            },
            (None, Some((text, _))) => Self::Verified { text },
            (None, None) => Self::Bare { text: line },
        }
    }

    pub fn text(&self) -> &'a str {
        let (Self::Verified { text } | Self::Unverified { text, .. } | Self::Bare { text }) = self;
        text
    }

    /// What was true for an earlier session is hearsay for this one.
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

pub fn line(claim: &Claim, session: &Session, history: &CheckHistory) -> String {
    let source = claim
        .source
        .as_deref()
        .map(str::trim)
        .filter(|source| !source.is_empty())
        .unwrap_or("model");
    match claim
        .evidence
        .as_deref()
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .map(|id| support(&claim.text, id, session, history))
    {
        Some(Ok(evidence)) => format!("{}{EVIDENCE}{evidence}", inline(&claim.text)),
        Some(Err(why)) => unverified(&format!("{source}; {why}"), &claim.text),
        None => unverified(source, &claim.text),
    }
}

/// The cited call and its outcome, or why it does not support the claim.
fn support(
    claim: &str,
    id: &str,
    session: &Session,
    history: &CheckHistory,
) -> Result<String, String> {
    let (index, tool) = session
        .tools()
        .find(|(_, tool)| tool.tool_use_id.as_deref() == Some(id))
        .ok_or("the cited call is not in this session")?;
    let runs: Vec<_> = history
        .checks
        .iter()
        .filter(|run| run.index == index)
        .collect();
    if !matches!(tool.outcome, Outcome::Ok | Outcome::Error)
        && runs.iter().all(|run| run.result == CheckResult::Unknown)
    {
        return Err("the cited call did not finish".into());
    }
    if history.is_outdated(index) {
        return Err("stale: files were edited after the cited call".into());
    }
    let standing = history.latest_checks();
    for subject in claimed_checks::of(claim) {
        if subject == Subject::Ci && tool.outcome == Outcome::Ok && asks_ci(tool) {
            continue;
        }
        let fits = |run: &CheckRun| subject.is_shown_by(&run.check);
        if !runs
            .iter()
            .any(|run| fits(run) && run.result == CheckResult::Passed)
            || runs
                .iter()
                .any(|run| fits(run) && run.result == CheckResult::Failed)
        {
            return Err("the cited call shows no such check passing".into());
        }
        if standing
            .iter()
            .any(|later| later.index > index && fits(later) && later.result == CheckResult::Failed)
        {
            return Err("a later check failed".into());
        }
    }
    let summary = tool
        .summary
        .as_ref()
        .map(|summary| format!(", {}", text::code(summary, 120)))
        .unwrap_or_default();
    Ok(format!(
        "{} → {}{summary} ({})",
        text::code(&tool.label(), 160),
        tool.ending(),
        text::code(id, 100)
    ))
}

/// Whether a call asked the forge about CI in a way that fails unless it is green.
fn asks_ci(tool: &ToolCall) -> bool {
    shell::parse(tool.command.as_deref().unwrap_or(""))
        .iter()
        .any(|command| {
            command.decides
                && command.program() == "gh"
                && command.has_arg(&["checks", "--exit-status"])
        })
}
