//! One chat's records, as events.
//!
//! A chat is a journal of the model's history, and a message is written again each time it changes.
//! What the client later removes from that history still happened, so removals take no event away.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::chat::{self, Chat};
use super::wire::{self, Call, Record};
use super::{prompts, results, tools};
use crate::hosts::builder::{Builder, EventIndex, UsageIndex};
use crate::hosts::edits;
use crate::hosts::{ReadOptions, Transcript, call, skills};
use crate::model::{
    CompactTrigger, EventKind, HostId, Outcome, StartSource, TitleSource, ToolKind,
};
use crate::util::json::Json;
use crate::util::{digest, text};

pub struct Reader<'a> {
    builder: Builder<'a>,
    chat: &'a Chat,
    /// Each subagent's type by its id, which only the call that started it gives.
    agent_types: &'a mut BTreeMap<String, String>,
    line: u32,
    /// The line on which each user message was first written.
    user_lines: HashMap<String, u32>,
    replies: HashMap<String, ReplySoFar>,
    /// The stop of the latest reply, with that reply's id. Calls or another reply withdraw it.
    stop: Option<(String, EventIndex)>,
    /// Prompts that may be copies. The client follows a new message with a `$set`, but writes those
    /// that a compression keeps in one run, under new ids, and then removes the originals.
    unconfirmed: Vec<EventIndex>,
    /// A digest of each prompt and summary so far, by which a copy under a new id is known.
    user_texts: HashSet<u64>,
    follows_reload: bool,
    in_turn: bool,
}

/// What earlier versions of one of the model's messages gave.
#[derive(Default)]
struct ReplySoFar {
    was_said: bool,
    usage: Option<UsageIndex>,
    started_calls: HashSet<String>,
    ended_calls: HashSet<String>,
}

impl Reader<'_> {
    pub fn read(
        chat: &Chat,
        cwd: Option<&str>,
        agent_types: &mut BTreeMap<String, String>,
        options: ReadOptions,
    ) -> Transcript {
        let host = HostId::new(super::NAME);
        let agent_id = chat.is_subagent.then(|| chat.id.clone());
        let mut builder = Builder::new(host, chat.path.as_path().into(), agent_id, options);
        builder.change_context(|context| context.cwd = cwd.map(Into::into));
        let mut reader = Reader {
            builder,
            chat,
            agent_types,
            line: 0,
            user_lines: HashMap::default(),
            replies: HashMap::default(),
            stop: None,
            unconfirmed: Vec::new(),
            user_texts: HashSet::default(),
            follows_reload: false,
            in_turn: false,
        };
        let problems = chat::read_records(&chat.path, options.since, |json, line| {
            reader.line = line;
            reader.record(json);
            ControlFlow::Continue(())
        });
        reader.builder.transcript.problems.add(&problems);
        reader.builder.finish()
    }

    fn record(&mut self, json: Json) {
        let record: Record = json.read();
        if record.set.exists() {
            self.unconfirmed.clear();
            let fields: Record = record.set.read();
            self.history_replaced(fields.messages);
            self.summary(fields.summary);
        } else if record.patch.exists() {
            if record.removes_messages() {
                for copy in std::mem::take(&mut self.unconfirmed) {
                    self.builder.remove(copy);
                }
            }
        } else if !record.rewind_to.is_empty() {
            // One that goes back to a message of the model only takes back a cancelled call.
            if let Some(&line) = self.user_lines.get(record.rewind_to) {
                self.builder.undo(line..self.line);
            }
        } else if record.session_id.is_some() {
            self.start(&record);
            for message in record.messages.items() {
                self.message(&message.read());
            }
            self.summary(record.summary.clone());
        } else if record.kind.is_empty() {
            let first_key = json.fields().next().map_or("", |(key, _)| key.tag());
            let problems = &mut self.builder.transcript.problems;
            problems.unknown(first_key.trim_start_matches('$'));
        } else {
            self.message(&record);
        }
        self.follows_reload = record.is_reload();
    }

    fn start(&mut self, header: &Record) {
        self.builder.advance(self.line, header.start_time);
        self.builder.push(if self.chat.is_subagent {
            EventKind::AgentStart {
                agent_type: self.agent_types.get(&self.chat.id).cloned(),
            }
        } else {
            EventKind::SessionStart {
                source: StartSource::Startup,
                commit: None,
                snapshot: None,
            }
        });
    }

    /// Some clients write the whole history again, with new ids for what a compression has kept.
    fn history_replaced(&mut self, messages: Json) {
        let mut follows_summary = false;
        for message in messages.items() {
            let message: Record = message.read();
            let is_copy = match message.kind {
                "user" => follows_summary || self.user_texts.contains(&digest_of(&message)),
                "gemini" => !self.replies.contains_key(message.id) && !message.tokens.is_object(),
                // A notice was written when it was given.
                _ => true,
            };
            follows_summary |= message.is_summary(self.follows_reload);
            if !is_copy {
                self.message(&message);
            } else if message.kind == "user" {
                self.user_lines
                    .entry(message.id.into())
                    .or_insert(self.line);
            }
        }
    }

    fn summary(&mut self, summary: Option<String>) {
        // A subagent's summary is its result.
        if self.chat.is_subagent && summary.is_some() {
            let stop = self.builder.agent_stop_with(summary.as_deref());
            self.builder.push(stop);
        }
        self.builder.add_title(summary, TitleSource::Generated);
    }

    fn message(&mut self, record: &Record) {
        self.builder.advance(self.line, record.timestamp);
        match record.kind {
            "user" => self.user_message(record),
            "gemini" => self.reply(record),
            _ if record.is_cancellation() => {
                self.in_turn = false;
                self.builder.push(EventKind::Interrupt);
            }
            _ if record.is_api_error() => {
                self.in_turn = false;
                let error = record.content.start(2000).map(Into::into);
                self.builder.push(EventKind::ApiError { error });
            }
            "info" | "warning" | "error" => {}
            other => self.builder.transcript.problems.unknown(other),
        }
    }

    fn user_message(&mut self, record: &Record) {
        // Results are sent as the user's messages too, and their calls have them already.
        let mut parts = record.content.items();
        if self.user_lines.contains_key(record.id)
            || parts.any(|part| part.get("functionResponse").exists())
        {
            return;
        }
        self.user_texts.insert(digest_of(record));
        if record.is_summary(self.follows_reload) {
            // Between turns, it may have been `/compress` or the start of the next request.
            let trigger = match self.in_turn {
                true => CompactTrigger::Auto,
                false => CompactTrigger::Unknown,
            };
            self.builder.push(EventKind::Compact { trigger });
            return;
        }
        self.user_lines.insert(record.id.into(), self.line);
        if self.chat.is_subagent {
            return;
        }
        for part in wire::texts(record.content).filter_map(|part| part.start(16 << 10)) {
            let blocks = part.strip_prefix("<hook_context>").unwrap_or("");
            for added in blocks.split("<hook_context>") {
                self.builder.look_for_id_line(added, &self.chat.id);
            }
        }
        let typed = wire::texts(record.display_content.or(record.content)).next();
        let typed = typed.and_then(Json::text).unwrap_or_default();
        if let Some(prompt) = prompts::read(&typed) {
            self.in_turn = true;
            self.unconfirmed.push(self.builder.push(prompt));
        }
        if !prompts::continues_turn(&typed) {
            self.stop = None;
        }
    }

    fn reply(&mut self, record: &Record) {
        // The client writes these itself: copies of old replies, and its answer to a summary.
        if !record.model.exists() && !record.tokens.exists() && record.content.text().is_none() {
            return;
        }
        self.unconfirmed.clear();
        self.builder
            .set_context(|context| &mut context.model, record.model);
        let known = self.replies.remove(record.id);
        let has_calls = record.calls.iter().next().is_some();
        let goes_on = |(id, _): &mut (String, _)| match id == record.id {
            true => has_calls,
            false => known.is_none(),
        };
        if let Some((_, stop)) = self.stop.take_if(goes_on) {
            self.builder.remove(stop);
        }
        let mut reply = known.unwrap_or_default();
        match (record.usage(), reply.usage) {
            (Some(tokens), None) => reply.usage = Some(self.builder.add_usage("", tokens)),
            (Some(tokens), Some(usage)) => self.builder.raise_usage(usage, tokens),
            (None, _) => {}
        }
        let words = wire::texts(record.content).last();
        if let Some(words) = words.filter(|words| !words.is("") && !reply.was_said) {
            reply.was_said = true;
            self.builder.said(words);
            if !has_calls && !self.chat.is_subagent {
                let stop = self.builder.stop_with(words);
                self.stop = Some((record.id.into(), self.builder.push(stop)));
            }
        }
        self.in_turn = self.stop.is_none();
        for call in record.calls.iter() {
            if reply.started_calls.insert(call.id.into()) {
                self.start_call(&call);
            }
            let has_ended = matches!(call.status, "success" | "error" | "cancelled");
            if has_ended && reply.ended_calls.insert(call.id.into()) {
                self.end_call(&call);
            }
        }
        self.replies.insert(record.id.into(), reply);
    }

    fn start_call(&mut self, call: &Call) {
        let cwd = self.builder.context().cwd.as_deref();
        let mut tool = tools::describe(call.name, call.args, cwd, self.builder.options);
        tool.tool_use_id = Some(call.id.into());
        self.builder.open_call_with(tool, call.args);
    }

    fn end_call(&mut self, call: &Call) {
        self.builder.advance(self.line, call.timestamp);
        let options = self.builder.options;
        let Some(tool) = self.builder.close_call(call.id) else {
            return;
        };
        let response = call.response();
        let result = response.first_of(&["error", "output"]);
        match call.status {
            "success" => results::returned(tool, result, call.display, options),
            "error" => results::failed(tool, &call::output(result), options),
            _ => results::cancelled(tool, &call::output(result)),
        }
        let target = tool.target.clone();
        let is_shell = tool.is_shell();
        let loaded_skill = tool.kind == ToolKind::Skill && tool.outcome == Outcome::Ok;
        self.builder.printed(call.id, || {
            let whole = result.text().unwrap_or_default();
            results::printed(&whole, is_shell, call.display)
                .into_owned()
                .into()
        });
        self.builder.edited(call.id, || {
            edits::in_patch(&call.display.get("fileDiff").text().unwrap_or_default())
        });
        self.builder.delegated(call.id, || call.agent_id.clone());
        match (target, &call.agent_id) {
            (Some(name), _) if loaded_skill => self.load_skill(&name, result, call.display),
            (Some(name), Some(agent)) => _ = self.agent_types.insert(agent.clone(), name),
            _ => {}
        }
    }

    fn load_skill(&mut self, name: &str, result: Json, display: Json) {
        let result = result.text().unwrap_or_default();
        let body = (result.split_once("<instructions>"))
            .and_then(|(_, rest)| rest.rsplit_once("</instructions>"))
            .map(|(body, _)| body.trim());
        let display = display.start(4000).unwrap_or_default();
        let path = text::between(&display, "`", "`").map(|folder| format!("{folder}/SKILL.md"));
        skills::load(&mut self.builder, name, path.as_deref(), body);
    }
}

fn digest_of(message: &Record) -> u64 {
    let first = wire::texts(message.content).next();
    digest::number(first.unwrap_or_default().raw())
}
