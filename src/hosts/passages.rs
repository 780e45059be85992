//! Collects a thread's messages, diffs and outputs, for the commands that ask for them.

use std::collections::HashMap;

use super::edits::{self, Hunk};
use crate::model::{Event, Outcome, Passage, PassageKind};
use crate::privacy::{Masked, Policy};
use crate::util::text;

// The most that is kept of each end of a call's output.
const END_BYTES: usize = 1000;
const END_LINES: usize = 10;

/// Which of a conversation's long texts are kept beside its events.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Passages {
    #[default]
    None,
    /// All that the model said, uncut, and which call started each subagent.
    Words,
    /// Also what each call changed in files.
    WordsAndDiffs,
    /// Also both ends of what each call printed.
    All,
}

/// What calls have printed so far, masked and cut, by the line and id of each call.
#[derive(Default)]
pub struct Outputs(HashMap<(u32, String), Option<String>>);

impl Outputs {
    /// Adds to the output of a call that was made in `folder`. If any part names an excluded
    /// folder, none is kept: the lines around a name may come from there too.
    pub fn add(&mut self, call: &Event, more: &str, folder: Option<&str>, policy: &Policy) {
        let Some((key, tool)) = key(call).zip(call.tool()) else {
            return;
        };
        // A file tool prints the file, and a task's reader prints what another call did.
        if tool.files().next().is_some() || tool.task.is_some() && !tool.is_shell() {
            return;
        }
        let known = self.0.entry(key).or_insert(Some(String::new()));
        let mut folders = [folder, tool.workdir.as_deref()].into_iter();
        if folders.any(|folder| policy.exclusions().named_in(more, folder)) {
            *known = None;
        }
        if let Some(known) = known {
            known.push_str(&policy.mask(more));
            *known = without_middle(known);
        }
    }

    pub fn forget(&mut self, call: &Event) {
        key(call).and_then(|key| self.0.remove(&key));
    }

    /// The output of a call that has passed the policy.
    pub fn take(&mut self, call: &Masked<Event>) -> Option<Passage> {
        if self.0.is_empty() {
            return None;
        }
        let text = self.0.remove(&key(call)?)?;
        let text = text.filter(|text| !text.trim().is_empty())?;
        passage_of(call, PassageKind::Output, text)
    }
}

/// What calls have changed in files, by the line and id of each call.
#[derive(Default)]
pub struct Edits(HashMap<(u32, String), Vec<Hunk>>);

impl Edits {
    /// A result knows more than the input did, so it takes that one's place.
    pub fn set(&mut self, call: &Event, hunks: Vec<Hunk>) {
        if let Some(key) = key(call).filter(|_| !hunks.is_empty()) {
            self.0.insert(key, hunks);
        }
    }

    /// The diffs of a call that has passed the policy. An edit that failed changed nothing.
    pub fn take(&mut self, call: &Masked<Event>, policy: &Policy) -> Vec<Passage> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let hunks = key(call).and_then(|key| self.0.remove(&key));
        // A command line can fail after its patch was applied.
        let tool = call.tool().filter(|tool| match &tool.error {
            _ if !tool.failed() => true,
            Some(error) if error.contains("patch") => false,
            _ => tool.is_shell() && tool.outcome == Outcome::Error,
        });
        let Some((tool, hunks)) = tool.zip(hunks) else {
            return Vec::new();
        };
        (edits::diffs(tool, &hunks, policy).into_iter())
            .filter_map(|(path, diff)| passage_of(call, PassageKind::Diff { path }, diff))
            .collect()
    }
}

fn passage_of(call: &Event, kind: PassageKind, text: String) -> Option<Passage> {
    Some(Passage {
        ts: call.ts,
        agent_id: call.agent_id.clone(),
        origin: call.origin.clone()?,
        call: call.tool()?.tool_use_id.clone(),
        kind,
        text,
    })
}

fn key(call: &Event) -> Option<(u32, String)> {
    Some((
        call.origin.as_ref()?.line,
        call.tool()?.tool_use_id.clone()?,
    ))
}

/// Both ends of a long text, in whole lines where it has any.
fn without_middle(whole: &str) -> String {
    let head = text::head(whole, END_BYTES);
    let head_end = head.match_indices('\n').take(END_LINES).last();
    let head_end = head_end.map_or(head.len(), |(at, _)| at);
    let body = whole.trim_end();
    let tail = &body[body.ceil_char_boundary(body.len().saturating_sub(END_BYTES))..];
    let breaks = tail.rmatch_indices('\n').take(END_LINES);
    let tail_start = body.len() - tail.len() + breaks.last().map_or(0, |(at, _)| at + 1);
    let is_short = body.len() <= 2 * END_BYTES && body.lines().count() <= 2 * END_LINES + 1;
    if is_short || tail_start <= head_end {
        return text::head(whole, body.len() + 1).to_owned();
    }
    let line_end = if whole.ends_with('\n') { "\n" } else { "" };
    format!(
        "{}\n[…]\n{}{line_end}",
        &whole[..head_end],
        &body[tail_start..]
    )
}

#[test]
fn output_keeps_ten_lines_of_each_end() {
    let lines = |range: std::ops::Range<u32>| range.map(|n| format!("{n}\n")).collect::<String>();
    assert_eq!(without_middle(&lines(0..21)), lines(0..21));
    let expected = format!("{}[…]\n{}", lines(0..10), lines(40..50));
    assert_eq!(without_middle(&lines(0..50)), expected);
    assert!(without_middle(&"é".repeat(9000)).len() < 3 * END_BYTES);
}
