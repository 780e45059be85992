//! Turning a Claude Code session's records into events.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::{forks, known, messages, results, tools};
use crate::hosts::ReadOptions;
use crate::hosts::builder::{Builder, Slot};
use crate::hosts::{LoadedFile, Transcript, call, skill_version};
use crate::model::FileRole;
use crate::model::{CompactTrigger, EventKind, HostId, Outcome, PromptSource, Skill, StartSource};
use crate::util::json::Json;
use crate::util::{jsonl, text};

/// Reads the files of one session, the main transcript first.
pub struct Reader<'a> {
    session_id: &'a str,
    options: ReadOptions<'a>,
    /// Hashes of the record and reply ids met so far. A subagent may repeat its parent's.
    seen: HashSet<u64>,
    hasher: RandomState,
    parts: Vec<Transcript>,
}

/// One agent's part of one file.
struct Thread<'a> {
    out: Builder<'a>,
    replies: HashMap<u64, usize>,
    /// The model's latest words, which end the turn unless a call follows.
    closing: Option<Slot>,
    /// The slash command just before, whose text may come next.
    command: Option<Slot>,
    /// For each Skill call, its arguments and the event that awaits its text.
    invoked: Vec<(String, String, Option<Slot>)>,
    /// A compaction's boundary has been seen, and its summary not yet.
    compacting: bool,
    last_start: Option<StartSource>,
    /// Whether this is a subagent that was given a task. `None` before its first message.
    delegated: Option<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(session_id: &'a str, options: ReadOptions<'a>) -> Self {
        Self {
            session_id,
            options,
            seen: HashSet::new(),
            hasher: RandomState::new(),
            parts: Vec::new(),
        }
    }

    pub fn read(&mut self, path: &Path, agent_file: Option<&str>, inherited: &HashSet<u64>) {
        let file: Arc<Path> = path.into();
        let new_thread = |agent: Option<&str>| {
            Thread::new(Builder::new(
                HostId::new("claude"),
                file.clone(),
                agent.map(Into::into),
                self.options,
            ))
        };
        let mut threads = vec![new_thread(agent_file)];
        let problems = jsonl::read(path, |record, line| {
            let kind = record.get("type").tag();
            if known::RECORDS.contains(&kind) {
                return ControlFlow::Continue(());
            }
            // Version 1.0 wrote subagents into the main file, without ids.
            let inline = || {
                Some(record.get("agentId").tag())
                    .filter(|id| !id.is_empty())
                    .unwrap_or("sidechain")
            };
            let agent = agent_file.or_else(|| record.get("isSidechain").is_true().then(inline));
            let index = threads
                .iter()
                .position(|thread| thread.out.agent_id.as_deref() == agent)
                .unwrap_or_else(|| {
                    threads.push(new_thread(agent));
                    threads.len() - 1
                });
            let thread = &mut threads[index];
            thread.out.advance(line, record.get("timestamp"));
            let copied = !inherited.is_empty()
                && forks::key(record).is_some_and(|key| inherited.contains(&key));
            if copied || forks::is_marked_copy(record, self.session_id) {
                thread.out.copied_through = line;
            }
            let uuid = record.get("uuid").tag();
            if kind == "assistant" {
                let message = record.get("message");
                let id = [message.get("id").tag(), uuid]
                    .into_iter()
                    .find(|id| !id.is_empty());
                let reply = self.hasher.hash_one(id.ok_or((&file, line)));
                thread.count_tokens(message, reply, self.seen.insert(reply));
            }
            if uuid.is_empty() || self.seen.insert(self.hasher.hash_one(uuid)) {
                thread.record(kind, record, self.session_id);
            }
            ControlFlow::Continue(())
        });
        threads[0].out.transcript.problems.add(&problems);
        self.parts
            .extend(threads.into_iter().map(|thread| thread.out.finish()));
    }

    pub fn finish(self) -> Transcript {
        Transcript::join(self.parts)
    }
}

impl<'a> Thread<'a> {
    fn new(out: Builder<'a>) -> Self {
        let replies = HashMap::new();
        Self {
            out,
            replies,
            closing: None,
            command: None,
            invoked: Vec::new(),
            compacting: false,
            last_start: None,
            delegated: None,
        }
    }

    fn is_main(&self) -> bool {
        self.out.agent_id.is_none()
    }

    /// Each line of a reply repeats its usage, and early lines may hold a partial count.
    fn count_tokens(&mut self, message: Json, reply: u64, first_sight: bool) {
        match self.replies.get(&reply) {
            Some(&index) => self
                .out
                .raise(index, super::files::tokens(message).unwrap_or_default()),
            None if first_sight || self.is_main() => {
                if let Some(tokens) = super::files::tokens(message) {
                    self.replies.insert(reply, self.out.spend(tokens));
                }
            }
            None => {}
        }
    }

    fn record(&mut self, kind: &str, record: Json, session_id: &str) {
        self.out.note(|context| &mut context.cwd, record.get("cwd"));
        self.out
            .note(|context| &mut context.host_version, record.get("version"));
        self.out
            .note(|context| &mut context.mode, record.get("permissionMode"));
        // Outside a repository the client writes "HEAD".
        if !record.get("gitBranch").is("HEAD") {
            self.out
                .note(|context| &mut context.branch, record.get("gitBranch"));
        }
        if self.out.context().unattended.is_none() && record.get("entrypoint").exists() {
            self.out.change(|context| {
                context.unattended = Some(super::files::is_headless(record.get("entrypoint").tag()))
            });
        }
        if matches!(kind, "assistant" | "user") {
            known::note_strange_content(
                kind,
                record.get("message").get("content"),
                &mut self.out.transcript.problems,
            );
        }
        match kind {
            "assistant" => self.assistant(record),
            "user" => self.user(record),
            "system" => self.system(record),
            "attachment" => self.attachment(record.get("attachment"), session_id),
            "permission-mode" => {}
            other => self.out.transcript.problems.unknown(other),
        }
    }

    fn assistant(&mut self, record: Json) {
        let message = record.get("message");
        if record.get("isApiErrorMessage").is_true() {
            self.out.push(EventKind::ApiError {
                error: Some(call::output(message.get("content")).into()),
            });
        }
        if message.get("model").is("<synthetic>") {
            return;
        }
        self.last_start = None;
        self.out
            .note(|context| &mut context.model, message.get("model"));
        for block in message.get("content").items() {
            let kind = block.get("type").tag();
            if let Some(closing) = self
                .closing
                .take_if(|_| matches!(kind, "tool_use" | "text"))
            {
                self.out.remove(closing);
            }
            match (kind, block.get("id").string()) {
                ("tool_use", Some(id)) => {
                    let (name, input) = (block.get("name").tag(), block.get("input"));
                    if name == "Skill" {
                        self.invoked.push((
                            id.clone(),
                            input.get("args").string().unwrap_or_default(),
                            None,
                        ));
                    }
                    self.out.open_call(tools::describe(name, Some(id), input));
                }
                ("text", _) if message.get("stop_reason").is("tool_use") => {}
                ("text", _) if self.is_main() => {
                    self.closing = Some(self.out.push(EventKind::Stop {
                        text: block.get("text").start(16 << 10).map(Into::into),
                    }));
                }
                ("text", _) if self.delegated == Some(true) => {
                    self.closing = Some(self.out.push(EventKind::AgentStop))
                }
                _ => {}
            }
        }
    }

    fn user(&mut self, record: Json) {
        let content = record.get("message").get("content");
        let command = self.command.take();
        let mut results = content
            .items()
            .filter(|block| block.get("type").is("tool_result"))
            .peekable();
        if results.peek().is_some() {
            return results.for_each(|block| self.result(block, record));
        }
        if record.get("isCompactSummary").is_true() {
            if !std::mem::take(&mut self.compacting) {
                self.out.push(EventKind::Compact {
                    trigger: CompactTrigger::Unknown,
                });
            }
            return;
        }
        let said = messages::text_of(content);
        if record.get("isMeta").is_true() {
            return self.skill_text(&said, record.get("sourceToolUseID").tag(), command);
        }
        let closing = self.closing.take();
        if said.starts_with("[Request interrupted by user") {
            closing
                .into_iter()
                .for_each(|closing| self.out.remove(closing));
            self.out.push(EventKind::Interrupt);
        } else if let Some(agent_id) = self
            .out
            .agent_id
            .as_ref()
            .filter(|_| self.delegated.is_none())
        {
            // The client runs agents of its own, to warm its cache and to compact.
            self.delegated = Some(said != "Warmup" && !agent_id.starts_with("acompact"));
            if self.delegated == Some(true) {
                self.out.push(EventKind::AgentStart { agent_type: None });
            }
        } else if let Some((line, via)) = messages::command(&said) {
            self.command = Some(self.out.push(EventKind::Prompt {
                text: Some(line),
                via,
            }));
        } else if !said.is_empty() || content.items().any(|block| block.get("type").is("image")) {
            self.input(said, record.get("origin"), PromptSource::Typed);
        }
    }

    fn input(&mut self, said: String, origin: Json, via: PromptSource) {
        let origin = origin.get("kind").tag();
        let scheduled =
            said.starts_with("<scheduled-task") || text::contains_any(origin, &["schedul", "cron"]);
        if scheduled {
            self.out.change(|context| context.unattended = Some(true));
            self.out.transcript.context.unattended = Some(true);
        }
        if let Some(result) = messages::background_result(&said) {
            self.out.push(result);
        } else if self.is_main() && matches!(origin, "" | "human") && !messages::is_machine(&said) {
            self.out.push(EventKind::Prompt {
                text: Some(said),
                via,
            });
        } else if self.is_main() && scheduled {
            self.out.push(EventKind::Prompt {
                text: Some(said),
                via: PromptSource::Command,
            });
        }
    }

    fn result(&mut self, block: Json, record: Json) {
        let (id, content, options) = (
            block.get("tool_use_id").tag(),
            block.get("content"),
            self.out.options,
        );
        let Some(tool) = self.out.close_call(id) else {
            return;
        };
        if block.get("is_error").is_true() {
            return results::failed(tool, &call::output(content), record, options);
        }
        results::succeeded(tool, record.get("toolUseResult"), content, options);
        if tool.name == "Skill"
            && tool.outcome == Outcome::Ok
            && let Some(skill) = tool.target.clone()
            && let Some((.., slot @ None)) = self.invoked.iter_mut().find(|(call, ..)| call == id)
        {
            *slot = Some(self.out.push(EventKind::Skill(Skill {
                skill,
                ..Default::default()
            })));
        }
    }

    /// The text of a skill that the model invoked, or that the user typed.
    fn skill_text(&mut self, said: &str, call: &str, command: Option<Slot>) {
        let Some(rest) = said.strip_prefix("Base directory for this skill:") else {
            return;
        };
        let (folder, body) = rest
            .split_once('\n')
            .map_or((rest.trim(), ""), |(folder, body)| (folder.trim(), body));
        let invoked = self.invoked.iter().rposition(|(id, _, slot)| match call {
            "" => command.is_none() && slot.is_some(),
            call => id == call,
        });
        let (args, slot) = match (
            invoked.map(|index| self.invoked.remove(index)),
            command.and_then(|slot| self.out.kind(slot)),
        ) {
            (Some((_, args, slot)), _) => (args, slot),
            (None, _) if !call.is_empty() => return,
            (None, typed) => {
                let mut line = format!("/{}", text::basename(folder));
                if let Some(EventKind::Prompt {
                    text: Some(typed),
                    via,
                }) = typed
                {
                    (line, *via) = (typed.clone(), PromptSource::Command);
                }
                let (name, args) = line.split_once(' ').unwrap_or((&line, ""));
                let skill = Skill {
                    skill: name.trim_start_matches('/').into(),
                    ..Default::default()
                };
                (
                    args.to_owned(),
                    Some(self.out.push(EventKind::Skill(skill))),
                )
            }
        };
        let versions = skill_version::readings(
            body,
            folder,
            &args,
            self.out.transcript.context.cwd.as_deref(),
        );
        if let Some(EventKind::Skill(skill)) = slot.and_then(|slot| self.out.kind(slot)) {
            (skill.hash, skill.possible_hashes) = (versions.first().cloned(), versions.clone());
        }
        self.out.load(LoadedFile {
            role: FileRole::Skill,
            path: format!("{folder}/SKILL.md"),
            text: body.into(),
            versions,
        });
    }

    fn system(&mut self, record: Json) {
        let kind = match record.get("subtype").tag() {
            "compact_boundary" => {
                self.compacting = true;
                EventKind::Compact {
                    trigger: record
                        .get("compactMetadata")
                        .get("trigger")
                        .tag()
                        .parse()
                        .unwrap_or_default(),
                }
            }
            "api_error" | "api_refusal" => {
                let status = record.get("error").get("status").number::<u16>();
                EventKind::ApiError {
                    error: status.map(|status| format!("HTTP {status}, retried")),
                }
            }
            "local_command" => match messages::command(&messages::text_of(record.get("content"))) {
                Some((line, _)) => EventKind::Prompt {
                    text: Some(line),
                    via: PromptSource::Local,
                },
                None => return,
            },
            other if known::SYSTEM.contains(&other) => return,
            other => {
                return self
                    .out
                    .transcript
                    .problems
                    .unknown(&format!("system:{other}"));
            }
        };
        self.out.push(kind);
    }

    fn attachment(&mut self, attachment: Json, session_id: &str) {
        match attachment.get("type").tag() {
            "queued_command" => {
                let said = messages::text_of(attachment.get("prompt"));
                if attachment.get("commandMode").is("prompt") || messages::is_machine(&said) {
                    self.input(said, attachment.get("origin"), PromptSource::Queued);
                }
            }
            "hook_success" | "hook_additional_context" => {
                let id_line = format!("session_id: {session_id}");
                self.out.transcript.told_id |= attachment
                    .get("content")
                    .items()
                    .any(|said| said.text().is_some_and(|said| said.starts_with(&id_line)));
                // Each of the user's hooks leaves a record of the same start.
                if let Some(source) = attachment
                    .get("hookName")
                    .tag()
                    .strip_prefix("SessionStart:")
                    .and_then(|source| source.parse().ok())
                    && self.last_start.replace(source) != Some(source)
                {
                    self.out.push(EventKind::SessionStart {
                        source,
                        commit: None,
                        snapshot: None,
                    });
                }
            }
            "instructions" => attachment
                .get("files")
                .items()
                .for_each(|file| self.instructions(file)),
            "nested_memory" => self.instructions(attachment.get("content")),
            "skill_listing" => {
                let listing = attachment.get("content").text().unwrap_or_default();
                let described = listing.lines().filter_map(|line| {
                    Some(line.strip_prefix("- ")?.split(": ").next()?.to_owned())
                });
                self.out
                    .transcript
                    .listed_skills
                    .get_or_insert_default()
                    .extend(
                        described.chain(attachment.get("names").items().filter_map(Json::string)),
                    );
            }
            other if known::ATTACHMENTS.contains(&other) => {}
            other => self
                .out
                .transcript
                .problems
                .unknown(&format!("attachment:{other}")),
        }
    }

    fn instructions(&mut self, file: Json) {
        if let (Some(path), Some(text)) = (file.get("path").string(), file.get("content").string())
        {
            self.out.load(LoadedFile {
                role: FileRole::Instructions,
                path,
                text: text.into(),
                versions: Vec::new(),
            });
        }
    }
}
