//! Turning one agent's records into events.

use super::file_changes::LatestCalls;
use super::queue::Queue;
use super::skills::SkillCalls;
use super::usage::Replies;
use super::wire::{self, Attachment, Block, Marks, Record, SystemDetails};
use super::{attachments, known, messages, results, tools, user_words};
use crate::hosts::builder::{Builder, EventIndex};
use crate::hosts::call;
use crate::model::{CompactTrigger, EventKind, Outcome, PromptSource, StartSource, ToolKind};
use crate::util::json::Json;
use crate::util::text;

/// One agent's part of one file.
pub struct Thread<'a> {
    pub builder: Builder<'a>,
    pub replies: Replies,
    /// The record being read is a prompt that starts a turn.
    starts_turn: bool,
    /// The model's latest text, which ends the turn unless more follows.
    pending_stop: Option<EventIndex>,
    /// The slash command just before, whose text may come next.
    command: Option<EventIndex>,
    skill_calls: SkillCalls,
    latest_calls: LatestCalls,
    queue: Queue,
    /// A compaction's boundary has been seen, and its summary not yet.
    compacting: bool,
    last_start: Option<StartSource>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    /// A subagent before its first message, which shows what it is.
    Undecided,
    /// A subagent that was given a task.
    Delegated,
    /// An agent that the client runs itself, to warm its cache or to compact.
    Internal,
}

impl<'a> Thread<'a> {
    pub fn new(builder: Builder<'a>) -> Self {
        Self {
            role: if builder.agent_id.is_some() {
                Role::Undecided
            } else {
                Role::Main
            },
            builder,
            replies: Replies::default(),
            starts_turn: false,
            pending_stop: None,
            command: None,
            skill_calls: SkillCalls::default(),
            latest_calls: LatestCalls::default(),
            queue: Queue::default(),
            compacting: false,
            last_start: None,
        }
    }

    /// Reads a record that no other thread has had. `json` is all of it, for its rarer fields.
    ///
    /// Returns whether it is a prompt that starts a turn.
    pub fn record(&mut self, record: &Record, json: Json, session_id: &str) -> bool {
        self.note_context(record);
        if matches!(record.kind, "assistant" | "user") {
            known::note_unknown_content(record, &mut self.builder.transcript.problems);
        }
        match record.kind {
            "assistant" => self.assistant(record),
            "user" => self.user(record, json),
            "system" => self.system(record.subtype, &json.read()),
            "attachment" => self.attachment(record.attachment, session_id),
            "permission-mode" => {}
            other => self.builder.transcript.problems.unknown(other),
        }
        std::mem::take(&mut self.starts_turn)
    }

    /// Reads an operation on the queue of messages. It is not new if a copy of the file had it.
    pub fn queue_operation(&mut self, json: Json, is_new: bool) {
        if let Some(text) = self.queue.apply(&json.read(), is_new) {
            self.input(text, &Marks::default(), PromptSource::Queued);
        }
    }

    fn note_context(&mut self, record: &Record) {
        let builder = &mut self.builder;
        builder.set_context(|context| &mut context.cwd, record.cwd);
        builder.set_context(|context| &mut context.host_version, record.version);
        builder.set_context(|context| &mut context.mode, record.permission_mode);
        // Outside a repository the client writes "HEAD".
        if !record.git_branch.is("HEAD") {
            builder.set_context(|context| &mut context.branch, record.git_branch);
        }
        if record.team_name.exists() && record.agent_name.exists() {
            builder.transcript.context.teammate = Some(true);
        }
        if builder.context().unattended.is_none() && record.entrypoint.exists() {
            let headless = wire::is_headless(record.entrypoint.tag());
            builder.change_context(|context| context.unattended = Some(headless));
        }
    }

    fn assistant(&mut self, record: &Record) {
        let message = &record.message;
        if record.is_api_error {
            let error = Some(call::output(message.content).into());
            self.builder.push(EventKind::ApiError { error });
        }
        if message.is_synthetic() {
            return;
        }
        self.last_start = None;
        self.latest_calls.note_reply(message.id);
        self.builder
            .set_context(|context| &mut context.model, message.model);
        for block in message.blocks() {
            if matches!(block.kind, "tool_use" | "text") {
                self.cancel_stop();
            }
            if block.kind == "text" && self.role != Role::Internal {
                self.builder.said(block.text);
            }
            match block.kind {
                "tool_use" => self.tool_use(&block),
                "text" if message.stop_reason != "tool_use" => self.stop(block.text),
                _ => {}
            }
        }
    }

    fn tool_use(&mut self, block: &Block) {
        let Some(id) = block.id.string() else {
            return;
        };
        if tools::kind(block.name) == ToolKind::Skill {
            self.skill_calls.started(&id, block.input.read());
        }
        if block.name == "ExitPlanMode" {
            self.builder.said(block.input.get("plan"));
        }
        self.latest_calls.note_call(&id);
        let call = tools::describe(block.name, Some(id), block.input, self.builder.options);
        self.builder.open_call_with(call, block.input);
    }

    fn stop(&mut self, text: Json) {
        let stop = match self.role {
            Role::Main => self.builder.stop_with(text),
            Role::Delegated => self.builder.agent_stop_with(text.text().as_deref()),
            Role::Undecided | Role::Internal => return,
        };
        self.pending_stop = Some(self.builder.push(stop));
    }

    fn cancel_stop(&mut self) {
        if let Some(stop) = self.pending_stop.take() {
            self.builder.remove(stop);
        }
    }

    fn user(&mut self, record: &Record, json: Json) {
        let command = self.command.take();
        self.replies.note_answer();
        let mut last_call = None;
        for block in record
            .message
            .blocks()
            .filter(|block| block.kind == "tool_result")
        {
            last_call = Some(block.tool_use_id);
            self.tool_result(&block, record, json);
        }
        if let Some(id) = last_call {
            self.comment_on_call(id, record, json);
            return;
        }
        if record.is_compact_summary {
            if !self.compacting {
                self.builder.push(EventKind::Compact {
                    trigger: CompactTrigger::Unknown,
                });
            }
            self.compacting = false;
            return;
        }
        let text = messages::text_of(record.message.content);
        // The turn did end there, although a hook now makes the model go on.
        if text.trim_start().starts_with(messages::STOP_FEEDBACK) {
            self.pending_stop = None;
        }
        if record.is_meta {
            let call_id = record.source_tool_use_id;
            self.skill_calls
                .read_text(&mut self.builder, &text, call_id, command);
        } else {
            self.user_text(text, record, &json.read());
        }
    }

    /// What a person types while approving a call comes as text beside its result.
    fn comment_on_call(&mut self, id: &str, record: &Record, json: Json) {
        let text = messages::text_of(record.message.content);
        if !matches!(text.as_str(), "" | "Tool loaded.")
            && messages::is_from_person(&text, &json.read())
            && let Some(call) = self.builder.call(id)
        {
            user_words::add(call, &text);
        }
    }

    fn user_text(&mut self, text: String, record: &Record, marks: &Marks) {
        if text.starts_with(messages::INTERRUPTED) {
            self.cancel_stop();
            self.builder.push(EventKind::Interrupt);
            return;
        }
        self.pending_stop = None;
        if self.role == Role::Undecided {
            self.start_agent(&text);
        } else if let Some((line, via)) = messages::command(&text) {
            self.command = Some(self.prompt(line, via));
        } else if !text.is_empty() || record.message.blocks().any(|block| block.kind == "image") {
            self.input(text, marks, PromptSource::Typed);
        }
    }

    fn start_agent(&mut self, task: &str) {
        let id = self.builder.agent_id.as_deref().unwrap_or("");
        if task == "Warmup" || id.starts_with("acompact") {
            self.role = Role::Internal;
        } else {
            self.role = Role::Delegated;
            self.builder
                .push(EventKind::AgentStart { agent_type: None });
        }
    }

    fn input(&mut self, text: String, marks: &Marks, via: PromptSource) {
        let scheduled = text.starts_with("<scheduled-task")
            || text::contains_any(marks.origin.kind, &["schedul", "cron"]);
        if scheduled {
            self.builder
                .change_context(|context| context.unattended = Some(true));
            self.builder.transcript.context.unattended = Some(true);
        }
        let from_person = messages::is_from_person(&text, marks);
        if !from_person && let Some(result) = messages::background_result(&text) {
            self.builder.push(result);
        } else if self.role == Role::Main && from_person {
            self.prompt(text, via);
        } else if self.role == Role::Main && scheduled {
            self.prompt(text, PromptSource::Command);
        }
    }

    fn prompt(&mut self, text: String, via: PromptSource) -> EventIndex {
        self.starts_turn = matches!(via, PromptSource::Typed | PromptSource::Command);
        let text = Some(text);
        self.builder.push(EventKind::Prompt { text, via })
    }

    fn tool_result(&mut self, block: &Block, record: &Record, json: Json) {
        let options = self.builder.options;
        self.builder
            .printed(block.tool_use_id, || call::output(block.content));
        let (id, response) = (block.tool_use_id, record.tool_use_result);
        self.builder.edited(id, || results::hunks(response));
        self.builder
            .delegated(id, || response.get("agentId").string());
        let Some(tool) = self.builder.close_call(block.tool_use_id) else {
            return;
        };
        if block.is_error {
            results::failed(tool, &call::output(block.content), &json.read(), options);
            return;
        }
        results::succeeded(tool, record.tool_use_result, block.content, options);
        if tool.name == "WebSearch" {
            self.replies
                .count_searches(&mut self.builder, &record.tool_use_result.read());
        } else if tool.kind == ToolKind::Skill
            && tool.outcome == Outcome::Ok
            && let Some(name) = tool.target.clone()
        {
            self.skill_calls
                .succeeded(&mut self.builder, block.tool_use_id, &name);
        }
    }

    fn system(&mut self, subtype: &str, details: &SystemDetails) {
        match subtype {
            "compact_boundary" => {
                self.compacting = true;
                let trigger = details.compact_metadata.trigger.parse().unwrap_or_default();
                self.builder.push(EventKind::Compact { trigger });
            }
            "api_error" | "api_refusal" => {
                let status = details.error.status;
                let error = status.map(|status| format!("HTTP {status}, retried"));
                self.builder.push(EventKind::ApiError { error });
            }
            "local_command" => {
                if let Some((line, _)) = messages::command(&messages::text_of(details.content)) {
                    self.prompt(line, PromptSource::Local);
                }
            }
            other if known::SYSTEM.contains(&other) => {}
            other => self.unknown("system", other),
        }
    }

    fn attachment(&mut self, json: Json, session_id: &str) {
        let attachment: &Attachment = &json.read();
        let builder = &mut self.builder;
        match attachment.kind {
            "queued_command" => {
                let text = messages::text_of(attachment.prompt);
                let is_input = attachment.command_mode == "prompt" || messages::is_machine(&text);
                if self.queue.attach(&text) && is_input {
                    self.input(text, &json.read(), PromptSource::Queued);
                }
            }
            "hook_success" | "hook_additional_context" => {
                for text in attachment.content.items().filter_map(Json::text) {
                    builder.look_for_id_line(&text, session_id);
                }
                self.session_start(attachment.hook_name);
            }
            "instructions" => {
                for file in attachment.files.iter() {
                    attachments::load_instructions(builder, file);
                }
            }
            "edited_text_file" => {
                if let Some(path) = attachment.filename.string() {
                    self.latest_calls.report_change(builder, path);
                }
            }
            "nested_memory" => attachments::load_instructions(builder, attachment.content.read()),
            "skill_listing" => attachments::list_skills(builder, attachment),
            other if known::ATTACHMENTS.contains(&other) => {}
            other => self.unknown("attachment", other),
        }
    }

    /// Each of the user's hooks leaves a record of the same start, so only the first counts.
    fn session_start(&mut self, hook_name: &str) {
        let Some(Ok(source)) = hook_name.strip_prefix("SessionStart:").map(str::parse) else {
            return;
        };
        if self.last_start != Some(source) {
            self.last_start = Some(source);
            self.builder.push(EventKind::SessionStart {
                source,
                commit: None,
                snapshot: None,
            });
        }
    }

    fn unknown(&mut self, group: &str, kind: &str) {
        let problems = &mut self.builder.transcript.problems;
        problems.unknown(&format!("{group}:{kind}"));
    }
}
