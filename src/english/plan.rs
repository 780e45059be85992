//! The subject of a request that hands over a written plan.

use super::words::{Words, contains_phrase};
use crate::util::text;

/// With the word "plan", these make a line an order to carry one out.
const ORDERS: Words = &["implement", "execute", "follow", "carry out"];
/// Headings that any plan might have.
#[rustfmt::skip]
const SECTIONS: Words = &[
    "plan", "implementation plan", "context", "summary", "overview", "goal", "background",
    "problem",
];

/// The plan's heading, or its first words if it has none that says anything.
pub fn subject(request: &str) -> Option<&str> {
    let lines = text::head(request, 2000).lines().map(str::trim);
    let mut lines = lines.filter(|line| line.contains(char::is_alphanumeric));
    let opening = lines.clone().next()?;
    if heading(opening).is_none() {
        let words = text::words(lines.next()?);
        let is_order = contains_phrase(&words, &["plan"]) && contains_phrase(&words, ORDERS);
        let is_plan_next = opening.ends_with("plan:") || heading(lines.clone().next()?).is_some();
        if !(is_order && is_plan_next) {
            return None;
        }
    }
    lines
        .map(|line| without_label(heading(line).unwrap_or(line)))
        .find(|line| !line.is_empty() && !is_section(line))
}

fn heading(line: &str) -> Option<&str> {
    let rest = line.strip_prefix('#')?.trim_start_matches('#');
    Some(rest.strip_prefix(' ')?.trim())
}

fn without_label(line: &str) -> &str {
    let labelled = line.split_once(':').filter(|(label, _)| is_section(label));
    labelled.map_or(line, |(_, rest)| rest.trim())
}

fn is_section(name: &str) -> bool {
    SECTIONS.iter().any(|any| any.eq_ignore_ascii_case(name))
}

#[test]
fn a_plan_is_known_by_its_heading() {
    for request in [
        "Implement this plan:\n\n# Plan: Round refunds\n\n## Context\nThey are off.",
        "PLEASE EXECUTE THE PLAN BELOW.\n---\n## Round refunds\nThey are off.",
        "Carry out this plan:\n# Implementation Plan\n## Goal\nRound refunds\n\n## Steps",
        "Follow this plan:\nRound refunds",
        "# Round refunds\nThey are off.",
    ] {
        assert_eq!(subject(request), Some("Round refunds"), "{request}");
    }
    for request in [
        "Implement the plan.",
        "Implement the plan in docs/refunds.md\nand then commit",
        "Review this plan:\n# Round refunds",
        "Why does this fail?\n# install the tools\nmake",
        "#12 is still open",
    ] {
        assert_eq!(subject(request), None, "{request}");
    }
}
