//! Turning one rollout's records into events, in any of the three generations of the format.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use super::calls::{self, Calls};
use super::files::{Header, is_header, is_injected};
use crate::hosts::ReadOptions;
use crate::hosts::builder::{Builder, Slot};
use crate::hosts::{LoadedFile, Transcript};
use crate::model::FileRole;
use crate::model::Tokens;
use crate::model::{CompactTrigger, EventKind, HostId, PromptSource, StartSource};
use crate::util::json::Json;
use crate::util::text::{self, between};
use crate::util::{digest, jsonl};

/// Records that we have seen and have no use for. Any other is counted as unknown.
const KNOWN: &[&str] = &[
    "reasoning",
    "agent_message",
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "additional_tools",
    "ghost_snapshot",
    "compaction",
    "tool_search_output",
    "world_state",
    "inter_agent_communication_metadata",
    "context_compacted",
    "thread_settings_applied",
    "thread_name_updated",
    "thread_goal_updated",
    "thread_rolled_back",
    "web_search_end",
    "image_generation_end",
    "view_image_tool_call",
    "collab_agent_spawn_end",
    "collab_agent_interaction_end",
    "collab_waiting_end",
    "collab_close_end",
    "sub_agent_activity",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "entered_review_mode",
    "exited_review_mode",
    "guardian_assessment",
    "undo_completed",
    "AgentMessage",
    "Reasoning",
    "Plan",
    "Extension",
    "WebSearch",
    "ContextCompaction",
    "SubAgentActivity",
    "CollabAgentToolCall",
];

/// The thread whose file was read last, and its turns. A reverted thread's next file may repeat them.
#[derive(Default)]
pub struct Earlier {
    thread: String,
    turns: HashSet<u64>,
}

/// The three places where a prompt is written, the most trustworthy first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Event,
    Item,
    Message,
}

struct Reader<'a> {
    out: Builder<'a>,
    id: &'a str,
    earlier: &'a mut Earlier,
    calls: Calls,
    records: usize,
    is_subagent: bool,
    has_parent: bool,
    /// Inside the part of the file that replays another's history.
    replaying: bool,
    own_from_ordinal: Option<u64>,
    turn: usize,
    prompts: Vec<(Slot, Form, usize)>,
    /// The last cumulative count. Unused once the file shows usage for each response.
    total: Option<Tokens>,
    responses: HashSet<String>,
}

pub fn read(
    path: &Path,
    id: &str,
    agent_id: Option<String>,
    earlier: &mut Earlier,
    options: ReadOptions,
) -> Transcript {
    if earlier.thread != id {
        *earlier = Earlier {
            thread: id.to_owned(),
            ..Default::default()
        };
    }
    let mut reader = Reader {
        is_subagent: agent_id.is_some(),
        out: Builder::new(HostId::new("codex"), path.into(), agent_id, options),
        id,
        earlier,
        calls: Calls::default(),
        records: 0,
        has_parent: false,
        replaying: false,
        own_from_ordinal: None,
        turn: 0,
        prompts: Vec::new(),
        total: None,
        responses: HashSet::new(),
    };
    let known_turns = reader.earlier.turns.clone();
    let problems = jsonl::read(path, |record, line| {
        reader.out.advance(line, record.get("timestamp"));
        reader.record(record, &known_turns);
        ControlFlow::Continue(())
    });
    reader.out.transcript.problems.add(&problems);
    reader.finish()
}

impl Reader<'_> {
    fn record(&mut self, record: Json, known_turns: &HashSet<u64>) {
        self.records += 1;
        // The oldest files have no wrapper around their items.
        let payload = if record.get("payload").exists() {
            record.get("payload")
        } else {
            record
        };
        if payload.get("type").is("task_started") {
            let turn = payload.get("turn_id").tag();
            // Ids begin with their time, so a turn older than the thread is one that it was given.
            let given =
                self.replaying && self.has_parent && text::head(turn, 13) < text::head(self.id, 13);
            self.replaying =
                given || !turn.is_empty() && known_turns.contains(&digest::number(turn));
            self.earlier.turns.insert(digest::number(turn));
        }
        match record.get("type").tag() {
            _ if is_header(record) => self.header(record, payload),
            "turn_context" => {
                self.out
                    .note(|context| &mut context.cwd, payload.get("cwd"));
                self.out
                    .note(|context| &mut context.model, payload.get("model"));
                self.out
                    .note(|context| &mut context.mode, payload.get("approval_policy"));
            }
            "token_usage_record" => {
                let response = payload
                    .get("response_id")
                    .string()
                    .unwrap_or_else(|| self.records.to_string());
                if self.responses.insert(response) {
                    self.out.spend(tokens(payload.get("usage")));
                }
            }
            "compacted" => drop(self.out.push(EventKind::Compact {
                trigger: CompactTrigger::Unknown,
            })),
            "event_msg" => self.event(payload),
            "response_item" => self.response(payload),
            "" if record.get("record_type").exists() => {}
            kind if record.get("payload").exists() => self.skip("", kind),
            _ => self.response(record),
        }
        let by_ordinal = self
            .own_from_ordinal
            .zip(record.get("ordinal").number::<u64>())
            .map(|(own, ordinal)| ordinal < own);
        if by_ordinal.unwrap_or(self.replaying) && self.records > 1 {
            self.out.copied_through = self.out.line();
        }
    }

    fn header(&mut self, record: Json, meta: Json) {
        let header = Header::of(record);
        if self.records > 1 || header.id != self.id {
            let foreign = self.records <= 2 && header.id != self.id;
            (self.has_parent, self.replaying) = (
                self.has_parent || foreign && self.records == 1,
                self.replaying || foreign,
            );
            return;
        }
        self.is_subagent |= header.parent.is_some();
        self.has_parent = header.parent.is_some() || meta.get("forked_from_id").exists();
        self.own_from_ordinal = meta.get("subagent_history_start_ordinal").number();
        self.out.change(|context| context.fill(&header.context));
        let source = if self.has_parent {
            StartSource::Fork
        } else {
            StartSource::Startup
        };
        self.out.push(match self.out.agent_id {
            Some(_) => EventKind::AgentStart {
                agent_type: meta.get("agent_role").string(),
            },
            None => EventKind::SessionStart {
                source,
                commit: meta.get("git").get("commit_hash").string(),
                snapshot: None,
            },
        });
    }

    fn event(&mut self, event: Json) {
        let kind = match event.get("type").tag() {
            "task_started" => return self.turn += 1,
            "user_message" => {
                return self.prompt(
                    event.get("message").string().unwrap_or_default(),
                    Form::Event,
                );
            }
            "token_count" => return self.cumulative(event.get("info")),
            "item_completed" => return self.item(event.get("item")),
            "exec_command_end" => {
                return self
                    .calls
                    .item(&mut self.out, "CommandExecution", event, true);
            }
            "patch_apply_end" => return self.calls.item(&mut self.out, "FileChange", event, true),
            "mcp_tool_call_end" => {
                return self.calls.item(&mut self.out, "McpToolCall", event, true);
            }
            "turn_aborted" if event.get("reason").is("interrupted") => EventKind::Interrupt,
            "turn_aborted" => return,
            "error" | "stream_error" => EventKind::ApiError {
                error: event.get("message").string(),
            },
            "task_complete" if event.get("error").exists() => EventKind::ApiError {
                error: event.get("error").get("message").string(),
            },
            "task_complete" if self.out.agent_id.is_some() => EventKind::AgentStop,
            "task_complete" => EventKind::Stop {
                text: event
                    .get("last_agent_message")
                    .start(16 << 10)
                    .map(Into::into),
            },
            other => return self.skip("event_msg:", other),
        };
        self.out.push(kind);
    }

    fn item(&mut self, item: Json) {
        match item.get("type").tag() {
            "UserMessage" => self.prompt(text_of(item.get("content")), Form::Item),
            "CommandExecution" if item.get("source").is("user_shell") => {}
            kind @ ("CommandExecution" | "FileChange" | "McpToolCall") => {
                self.calls.item(&mut self.out, kind, item, false)
            }
            other => self.skip("item:", other),
        }
    }

    fn response(&mut self, item: Json) {
        match item.get("type").tag() {
            "message" if item.get("role").is("user") => self.user_message(item),
            "message" if item.get("role").is("developer") => {
                for said in item
                    .get("content")
                    .items()
                    .filter_map(|block| block.get("text").text())
                {
                    self.out.transcript.told_id |=
                        said.starts_with(&format!("session_id: {}", self.id));
                    if said.contains("<skills_instructions>") {
                        let listed = said
                            .lines()
                            .filter(|line| line.contains("SKILL.md"))
                            .filter_map(|line| line.strip_prefix("- ")?.split(' ').next());
                        self.out
                            .transcript
                            .listed_skills
                            .get_or_insert_default()
                            .extend(listed.map(|name| name.trim_end_matches(':').to_owned()));
                    }
                }
            }
            "message" => {}
            kind if kind.ends_with("_call") => self.calls.open(&mut self.out, kind, item),
            kind if kind.ends_with("_call_output") => self.calls.output(&mut self.out, item),
            other => self.skip("response_item:", other),
        }
    }

    fn user_message(&mut self, message: Json) {
        let said = text_of(message.get("content"));
        if let Some(skill) = said.strip_prefix("<skill>") {
            let source = between(skill, "</path>\n", "</skill>");
            if let Some(name) = between(skill, "<name>", "</name>") {
                calls::load_skill(
                    &mut self.out,
                    name,
                    between(skill, "<path>", "</path>").unwrap_or(""),
                    source,
                );
            }
        } else if let (Some(folder), Some(text)) = (
            between(&said, "# AGENTS.md instructions for ", "\n"),
            between(&said, "<INSTRUCTIONS>\n", "</INSTRUCTIONS>"),
        ) {
            self.out.load(LoadedFile {
                role: FileRole::Instructions,
                path: format!("{folder}/AGENTS.md"),
                text: text.into(),
                versions: Vec::new(),
            });
        } else if let Some(cwd) =
            between(&said, "<cwd>", "</cwd>").filter(|_| self.out.context().cwd.is_none())
        {
            self.out.change(|context| context.cwd = Some(cwd.into()));
        }
        let kinds = message
            .get("internal_chat_message_metadata_passthrough")
            .get("content_item_kinds");
        if !is_injected(&said)
            && (!kinds.exists() || kinds.items().any(|kind| kind.tag().starts_with("user.")))
        {
            self.prompt(said, Form::Message);
        }
    }

    fn prompt(&mut self, said: String, form: Form) {
        if !self.is_subagent {
            let queued = self.turn > 0
                && self
                    .prompts
                    .iter()
                    .rev()
                    .take_while(|(.., turn)| *turn == self.turn)
                    .any(|(_, earlier, _)| *earlier == form);
            let slot = self.out.push(EventKind::Prompt {
                text: Some(said),
                via: if queued {
                    PromptSource::Queued
                } else {
                    PromptSource::Typed
                },
            });
            self.prompts.push((slot, form, self.turn));
        }
    }

    /// Counts can repeat, and start again from nothing when a thread is resumed.
    fn cumulative(&mut self, info: Json) {
        if !info.get("total_token_usage").is_object() || !self.responses.is_empty() {
            return;
        }
        let total = tokens(info.get("total_token_usage"));
        // A fork that copies no history still starts from its parent's count.
        let inherited = (self.has_parent && info.get("last_token_usage").is_object())
            .then(|| total.zip(tokens(info.get("last_token_usage")), u64::saturating_sub));
        let before = self
            .total
            .replace(total)
            .or(inherited)
            .filter(|before| before.total() <= total.total());
        self.out
            .spend(total.zip(before.unwrap_or_default(), u64::saturating_sub));
    }

    fn skip(&mut self, prefix: &str, kind: &str) {
        if !KNOWN.contains(&kind) {
            self.out
                .transcript
                .problems
                .unknown(&format!("{prefix}{kind}"));
        }
    }

    fn finish(mut self) -> Transcript {
        let best = self.prompts.iter().map(|(_, form, _)| *form).min();
        self.prompts
            .iter()
            .filter(|(_, form, _)| Some(*form) != best)
            .for_each(|(slot, ..)| self.out.remove(*slot));
        self.calls.finish(&mut self.out);
        self.out.finish()
    }
}

fn text_of(content: Json) -> String {
    let blocks = content
        .items()
        .map(|block| block.get("text"))
        .chain([content])
        .filter_map(|text| text.start(1 << 20));
    blocks.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// Codex counts cached tokens as input too. We do not.
fn tokens(usage: Json) -> Tokens {
    let field = |name| usage.get(name).number::<u64>().unwrap_or(0);
    let (cache_read, cache_creation) = (
        field("cached_input_tokens"),
        field("cache_write_input_tokens"),
    );
    let input = field("input_tokens")
        .saturating_sub(cache_read)
        .saturating_sub(cache_creation);
    Tokens {
        input,
        output: field("output_tokens"),
        cache_read,
        cache_creation,
    }
}
