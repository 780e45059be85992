//! Collects a thread's messages and outputs, for the commands that ask for them.

use std::collections::HashMap;

use crate::model::{Event, Passage};
use crate::privacy::{Masked, Policy};
use crate::util::text;

/// Bytes kept of each end of a call's output.
const OUTPUT_ENDS: usize = 1500;

/// Which of a conversation's long texts are kept beside its events.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Passages {
    #[default]
    None,
    /// All that the model said, uncut.
    Words,
    /// Also both ends of what each call printed.
    WordsAndOutput,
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
        let ((_, id), text) = self.0.remove_entry(&key(call)?)?;
        Some(Passage {
            ts: call.ts,
            agent_id: call.agent_id.clone(),
            origin: call.origin.clone()?,
            printed_by: Some(id),
            text: text.filter(|text| !text.trim().is_empty())?,
        })
    }
}

fn key(call: &Event) -> Option<(u32, String)> {
    Some((
        call.origin.as_ref()?.line,
        call.tool()?.tool_use_id.clone()?,
    ))
}

/// Both ends of a long text, in whole lines where it has any.
fn without_middle(whole: &str) -> String {
    if whole.len() <= 2 * OUTPUT_ENDS {
        return whole.to_owned();
    }
    let head = text::head(whole, OUTPUT_ENDS);
    let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
    let tail = &whole[whole.ceil_char_boundary(whole.len() - OUTPUT_ENDS)..];
    let lines = tail.split_once('\n').map(|(_, lines)| lines);
    let tail = lines.filter(|lines| !lines.is_empty()).unwrap_or(tail);
    format!("{head}\n[…]\n{tail}")
}
