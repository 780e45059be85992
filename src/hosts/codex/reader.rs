//! Turning one rollout's records into events, in any of the three generations of the format.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use super::calls::{Calls, ItemKind};
use super::header::Header;
use super::prompts::{PromptRecord, Prompts};
use super::reverts::Revert;
use super::usage::TokenCounter;
use super::wire::{
    ErrorMessage, EventMessage, Item, Record, ResponseItem, SessionMeta, TurnContext, block_texts,
};
use super::{known, messages};
use crate::hosts::builder::{Builder, EventIndex};
use crate::hosts::{ReadOptions, Transcript};
use crate::model::{CompactTrigger, EventKind, HostId, StartSource, TitleSource};
use crate::shell;
use crate::util::json::Json;
use crate::util::{digest, jsonl, text};

/// What is known of the thread that was read last. A reverted thread's next file may repeat it.
#[derive(Default)]
pub struct EarlierFiles {
    thread: String,
    turns: HashSet<u64>,
    tokens: TokenCounter,
}

struct Reader<'a> {
    builder: Builder<'a>,
    thread_id: &'a str,
    /// The turns in this thread's earlier files, and those in this one with their lines.
    earlier_turns: &'a HashSet<u64>,
    turns: Vec<(u64, u32)>,
    calls: Calls,
    prompts: Prompts,
    tokens: &'a mut TokenCounter,
    line: u32,
    /// The line of this turn's latest message from the model.
    reply_line: Option<u32>,
    /// Stands for the end of the turn, in a file that ends before the record of that.
    final_answer: Option<EventIndex>,
    records_read: usize,
    is_subagent: bool,
    has_parent: bool,
    /// Inside the part of the file that replays another's history.
    replaying: bool,
    first_own_ordinal: Option<u64>,
}

pub fn read(
    path: &Path,
    thread_id: &str,
    agent_id: Option<String>,
    seen: &mut EarlierFiles,
    revert: &Revert,
    options: ReadOptions,
) -> Transcript {
    if seen.thread != thread_id {
        *seen = EarlierFiles {
            thread: thread_id.to_owned(),
            ..Default::default()
        };
    }
    let mut reader = Reader {
        is_subagent: agent_id.is_some(),
        builder: Builder::new(HostId::new(super::NAME), path.into(), agent_id, options),
        thread_id,
        earlier_turns: &seen.turns,
        turns: Vec::new(),
        calls: Calls::default(),
        prompts: Prompts::default(),
        tokens: &mut seen.tokens,
        line: 0,
        reply_line: None,
        final_answer: None,
        records_read: 0,
        has_parent: false,
        replaying: false,
        first_own_ordinal: None,
    };
    let mut first_undone_line = None;
    let problems = jsonl::read_since(path, options.since, |json, line| {
        let record = Record::new(json);
        let ordinals = record.envelope.ordinal.zip(revert.first_undone_ordinal);
        if ordinals.is_some_and(|(ordinal, first_undone)| ordinal >= first_undone) {
            first_undone_line.get_or_insert(line);
        }
        reader.record(&record, line);
        ControlFlow::Continue(())
    });
    let Reader {
        mut builder,
        turns,
        calls,
        prompts,
        tokens,
        ..
    } = reader;
    builder.transcript.problems.add(&problems);
    for line in [first_undone_line, revert.first_undone_line(&turns)]
        .into_iter()
        .flatten()
    {
        builder.undo(line..u32::MAX);
    }
    tokens.end_file(&mut builder);
    prompts.finish(&mut builder);
    calls.finish(&mut builder);
    let transcript = builder.finish();
    seen.turns.extend(turns.iter().map(|(turn, _)| turn));
    transcript
}

impl Reader<'_> {
    fn record(&mut self, record: &Record, line: u32) {
        let envelope = &record.envelope;
        self.builder.advance(line, envelope.timestamp);
        self.line = line;
        self.records_read += 1;
        match envelope.kind.tag() {
            _ if record.is_header() => self.header(record.body()),
            "turn_context" => self.turn_context(&record.body()),
            "token_usage_record" => self.tokens.response(&mut self.builder, record.body()),
            "compacted" => {
                let trigger = CompactTrigger::Unknown;
                self.builder.push(EventKind::Compact { trigger });
            }
            "event_msg" => self.event(record),
            "response_item" => self.response(&record.body()),
            "" if envelope.record_type.exists() => {}
            kind if envelope.payload.exists() => self.skip("", kind),
            _ => self.response(&record.body()),
        }
        let is_copied = match (envelope.ordinal, self.first_own_ordinal) {
            (Some(ordinal), Some(first_own)) => ordinal < first_own,
            _ => self.replaying,
        };
        if is_copied && self.records_read > 1 {
            self.builder.copied_through = line;
        }
    }

    fn header(&mut self, meta: SessionMeta) {
        let header = Header::of(&meta);
        if header.id != self.thread_id {
            // Another thread's header at the top of the file opens the history copied from it.
            self.has_parent |= self.records_read == 1;
            self.replaying |= self.records_read <= 2;
            return;
        }
        if self.records_read > 1 {
            return;
        }
        self.is_subagent |= header.parent.is_some();
        self.has_parent = header.parent.is_some() || meta.forked_from_id.exists();
        self.calls.has_command_items = meta.is_paginated();
        self.first_own_ordinal = meta.subagent_history_start_ordinal;
        self.builder
            .change_context(|context| context.fill(&header.context));
        let source = if self.has_parent {
            StartSource::Fork
        } else {
            StartSource::Startup
        };
        self.builder.push(match self.builder.agent_id {
            Some(_) => EventKind::AgentStart {
                agent_type: meta.agent_role,
            },
            None => EventKind::SessionStart {
                source,
                commit: meta.git.commit_hash,
                snapshot: None,
            },
        });
    }

    fn turn_context(&mut self, turn: &TurnContext) {
        let builder = &mut self.builder;
        builder.set_context(|context| &mut context.cwd, turn.cwd);
        builder.set_context(|context| &mut context.model, turn.model);
        builder.set_context(|context| &mut context.mode, turn.approval_policy);
    }

    fn event(&mut self, record: &Record) {
        let event: EventMessage = record.body();
        match event.kind {
            "task_started" => self.start_turn(event.turn_id),
            "task_complete" => self.end_turn(&event),
            "user_message" => {
                let text = event.message.string().unwrap_or_default();
                self.prompt(text, PromptRecord::Event);
            }
            "token_count" => {
                self.tokens
                    .cumulative(&mut self.builder, &event.info.read(), self.has_parent);
            }
            "thread_settings_applied" => {
                self.tokens
                    .set_service_tier(event.thread_settings.service_tier);
            }
            "thread_rolled_back" => self.roll_back(event.num_turns.unwrap_or(0) as usize),
            "undo_completed" if event.success => self.roll_back(1),
            "undo_completed" => {}
            "thread_name_updated" => {
                let name = record.envelope.payload.get("thread_name").string();
                self.builder.add_title(name, TitleSource::Given);
            }
            "item_completed" => self.item(event.item),
            "exec_command_end" => self.end_event(ItemKind::Command, record),
            "patch_apply_end" => self.end_event(ItemKind::Patch, record),
            "mcp_tool_call_end" => self.end_event(ItemKind::Mcp, record),
            "turn_aborted" if event.reason == "interrupted" => {
                self.builder.push(EventKind::Interrupt);
            }
            "turn_aborted" => {}
            "error" | "stream_error" => {
                let error = event.message.string();
                self.builder.push(EventKind::ApiError { error });
            }
            other => self.skip("event_msg:", other),
        }
    }

    fn start_turn(&mut self, turn_id: &str) {
        // Ids begin with their time, so a turn older than the thread was copied from its parent.
        const TIME_PREFIX: usize = 13;
        let is_older = text::head(turn_id, TIME_PREFIX) < text::head(self.thread_id, TIME_PREFIX);
        let key = digest::number(turn_id);
        let is_repeated = !turn_id.is_empty() && self.earlier_turns.contains(&key);
        self.replaying = is_repeated || self.replaying && self.has_parent && is_older;
        self.turns.push((key, self.line));
        self.reply_line = None;
        self.final_answer = None;
        self.prompts.start_turn();
    }

    fn roll_back(&mut self, turns: usize) {
        if let Some(first) = self.prompts.roll_back(turns) {
            self.builder.undo(first..self.line);
        }
    }

    fn end_turn(&mut self, event: &EventMessage) {
        let end = if event.error.exists() {
            let error = event.error.read::<ErrorMessage>().message.string();
            EventKind::ApiError { error }
        } else {
            self.stop_with(event.last_agent_message)
        };
        if let Some(early) = self.final_answer.take() {
            self.builder.remove(early);
        }
        let is_reply = matches!(end, EventKind::Stop { text: Some(_), .. });
        let reply_line = self.reply_line.take().filter(|_| is_reply);
        // A stop points at its closing message, and keeps the time at which the turn ended.
        self.builder.advance(reply_line.unwrap_or(self.line), "");
        self.builder.push(end);
        self.builder.advance(self.line, "");
    }

    fn stop_with(&self, message: Json) -> EventKind {
        match self.builder.agent_id {
            Some(_) => self.builder.agent_stop_with(message.text().as_deref()),
            None => self.builder.stop_with(message),
        }
    }

    fn end_event(&mut self, kind: ItemKind, record: &Record) {
        self.calls.end_event(&mut self.builder, kind, record.body());
    }

    fn item(&mut self, json: Json) {
        let item: Item = json.read();
        let builder = &mut self.builder;
        match item.kind {
            "UserMessage" => self.prompt(messages::text_of(item.content), PromptRecord::Item),
            "CommandExecution" if item.source == "user_shell" => {
                let argv: Vec<_> = item.command.items().filter_map(Json::string).collect();
                let line = item
                    .command
                    .string()
                    .unwrap_or_else(|| shell::from_argv(&argv));
                self.prompts
                    .add_shell_line(builder, &line, PromptRecord::Item);
            }
            "CommandExecution" => self.calls.item(builder, ItemKind::Command, json),
            "FileChange" => self.calls.item(builder, ItemKind::Patch, json),
            "McpToolCall" => self.calls.item(builder, ItemKind::Mcp, json),
            other => self.skip("item:", other),
        }
    }

    fn response(&mut self, item: &ResponseItem) {
        // Opening a page is a call of the same kind, and has no fee.
        if item.kind == "web_search_call" && item.action.get("type").is("search") {
            self.tokens.count_search();
        }
        let builder = &mut self.builder;
        match (item.kind, item.role) {
            ("message", "user") => {
                let text = messages::text_of(item.content);
                messages::read_injected(builder, &text);
                if let Some(line) = messages::shell_line(&text) {
                    self.prompts
                        .add_shell_line(builder, line, PromptRecord::Message);
                } else if messages::is_marked_as_injected(item) {
                    self.prompts.injected = Some(text);
                } else {
                    self.prompt(text, PromptRecord::Message);
                }
            }
            ("message", "developer") => {
                messages::read_developer(builder, item.content, self.thread_id)
            }
            ("message", "assistant") => {
                self.reply_line = Some(self.line);
                block_texts(item.content).for_each(|text| builder.said(text));
                let words = block_texts(item.content).last();
                if let Some(words) = words.filter(|_| item.phase == "final_answer") {
                    let stop = self.builder.push(self.stop_with(words));
                    if let Some(earlier) = self.final_answer.replace(stop) {
                        self.builder.remove(earlier);
                    }
                }
            }
            ("message", _) => {}
            (kind, _) if kind.ends_with("_call") => self.calls.open(builder, item),
            (kind, _) if kind.ends_with("_call_output") => self.calls.output(builder, item),
            (other, _) => self.skip("response_item:", other),
        }
    }

    /// A subagent's prompts come from its parent, not from a person.
    fn prompt(&mut self, text: String, record: PromptRecord) {
        if !self.is_subagent {
            self.prompts
                .add(&mut self.builder, &text, record, self.line);
        }
    }

    fn skip(&mut self, prefix: &str, kind: &str) {
        if !known::RECORDS.contains(&kind) {
            let problems = &mut self.builder.transcript.problems;
            problems.unknown(&format!("{prefix}{kind}"));
        }
    }
}
