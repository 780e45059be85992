//! A claim's line in a handoff: with its evidence, or marked as unverified.

use super::notes::Claim;
use crate::analysis::check_history::CheckHistory;
use crate::analysis::judges;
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

pub fn line(claim: &Claim, session: &Session, history: &CheckHistory) -> String {
    let source = non_blank(claim.source.as_deref()).unwrap_or("model");
    let Some(call_id) = non_blank(claim.evidence.as_deref()) else {
        return unverified(source, &claim.text);
    };
    match judges::claim::support(&claim.text, call_id, session, history) {
        Ok(evidence) => format!("{}{EVIDENCE}{evidence}", inline(&claim.text)),
        Err(why) => unverified(&format!("{source}; {why}"), &claim.text),
    }
}

fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
