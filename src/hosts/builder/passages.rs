//! Noting what only some commands ask for. Nothing here is decoded unless it is wanted.

use std::borrow::Cow;

use super::Builder;
use crate::hosts::Passages;
use crate::hosts::edits::{self, Hunk};
use crate::model::{Passage, PassageKind, ToolCall};
use crate::util::json::Json;

impl Builder<'_> {
    /// Notes a message of the model, in mid-turn or at the end of one.
    pub fn said(&mut self, message: Json) {
        if self.options.passages >= Passages::Words
            && let Some(text) = message.string().filter(|text| !text.trim().is_empty())
        {
            self.add_passage(PassageKind::Words, self.agent_id.clone(), None, text);
        }
    }

    /// Notes that a call started a subagent. The record may be in the thread of either.
    pub fn delegated(&mut self, id: &str, agent_id: impl FnOnce() -> Option<String>) {
        if self.options.passages >= Passages::Words
            && let Some(agent_id) = agent_id()
        {
            let (kind, call) = (PassageKind::Delegation, Some(id.into()));
            self.add_passage(kind, Some(agent_id), call, String::new());
        }
    }

    fn add_passage(
        &mut self,
        kind: PassageKind,
        agent_id: Option<String>,
        call: Option<String>,
        text: String,
    ) {
        let passage = Passage {
            ts: self.ts,
            agent_id,
            origin: self.origin(),
            call,
            kind,
            text,
        };
        self.passages.push((passage, self.context.cwd.clone()));
    }

    /// Like [`Self::open_call`], and notes the edits that the call's input asks for.
    pub fn open_call_with(&mut self, tool: ToolCall, input: Json) {
        let is_wanted = self.wants_diffs() && tool.edits_files();
        let id = is_wanted.then(|| tool.tool_use_id.clone()).flatten();
        self.open_call(tool);
        if let Some(id) = id {
            self.edited(&id, || edits::in_input(input));
        }
    }

    /// Notes what a call changed in files.
    pub fn edited(&mut self, id: &str, hunks: impl FnOnce() -> Vec<Hunk>) {
        if self.wants_diffs()
            && let Some(call) = self.calls.get(id)
            && let Some((call, _)) = &self.events[call.event.0]
            && call.tool().is_some_and(ToolCall::edits_files)
        {
            self.edits.set(call, hunks());
        }
    }

    fn wants_diffs(&self) -> bool {
        self.options.passages >= Passages::WordsAndDiffs && self.options.policy.keeps_content()
    }

    /// Notes what a call printed, or printed next.
    pub fn printed<'t>(&mut self, id: &str, output: impl FnOnce() -> Cow<'t, str>) {
        if let Some(call) = self.call(id) {
            call.has_output = true;
        }
        if self.options.passages >= Passages::All
            && let Some(call) = self.calls.get(id)
            && let Some((call, context)) = &self.events[call.event.0]
        {
            let policy = self.options.policy;
            self.outputs
                .add(call, &output(), context.cwd.as_deref(), policy);
        }
    }

    pub fn forget_printed(&mut self, id: &str) {
        if self.options.passages >= Passages::All
            && let Some(call) = self.calls.get(id)
            && let Some((call, _)) = &self.events[call.event.0]
        {
            self.outputs.forget(call);
        }
    }
}
