//! The events of one agent.

use std::collections::HashMap;

use super::totals::Reply;
use super::wire::{
    AssistantMessage, CallEnd, CallStart, HookRun, Record, ShellEnd, SkillUse, Start, Usage,
    UserMessage, Workspace,
};
use super::{known, prompts, results, tools};
use crate::hosts::builder::{Builder, EventIndex};
use crate::hosts::{call, skills};
use crate::model::{CompactTrigger, EventKind, Outcome, PromptSource, StartSource};
use crate::util::json::Json;
use crate::util::time::Time;

pub struct Thread<'a> {
    pub builder: Builder<'a>,
    session_id: &'a str,
    first_start: Option<EventIndex>,
    /// The end of the turn, unless the model goes on.
    stop: Option<EventIndex>,
    /// A subagent's latest message, unless it went on after that.
    report: Option<String>,
    /// What a hook last sent the model back with. It then comes as a prompt.
    sent_back_with: Option<String>,
    /// A prompt that hooks were told of, and that has no record of its own yet.
    submitted: Option<Submitted>,
    /// A skill that the user typed. Its record comes before their prompt's.
    typed_skill: Option<SkillUse>,
    /// The text of each skill so far, by its path.
    skills: HashMap<String, String>,
    /// The call that started each command that runs in the background, by its task.
    running: HashMap<String, String>,
}

struct Submitted {
    prompt: String,
    time: Option<Time>,
}

impl<'a> Thread<'a> {
    pub fn new(builder: Builder<'a>, session_id: &'a str) -> Self {
        Self {
            builder,
            session_id,
            first_start: None,
            stop: None,
            report: None,
            sent_back_with: None,
            submitted: None,
            typed_skill: None,
            skills: HashMap::new(),
            running: HashMap::new(),
        }
    }

    pub fn record(&mut self, record: &Record, line: u32) {
        let data = record.data;
        self.builder.advance(line, record.timestamp);
        match record.kind {
            "session.start" => self.start(StartSource::Startup, data.read()),
            "session.resume" => self.start(StartSource::Resume, data.read()),
            "session.context_changed" => self.move_to(&data.read()),
            "session.model_change" => self.set_model(data.get("newModel")),
            "session.info" if data.get("infoType").is("rewind") => self.rewound(line),
            "session.usage_record" => self.count(&record.usage()),
            "session.compaction_complete" => self.compacted(data),
            // `Totals` reads it, for all the threads.
            "session.shutdown" => {}
            "session.error" => self.push(EventKind::ApiError {
                error: data.get("message").string(),
            }),
            "session.task_complete" => self.model_said(data.get("summary"), true),
            "user.message" => self.user_message(data.read(), record.timestamp),
            "assistant.message" => {
                let message: AssistantMessage = data.read();
                self.set_model(message.model);
                self.model_said(message.content, message.ends_turn());
            }
            "system.notification" => {
                self.stop = None;
                self.shell_ended(&data.get("kind").read());
            }
            "tool.user_requested" => self.push(EventKind::Prompt {
                text: (data.get("arguments").get("command").text()).map(|line| format!("!{line}")),
                via: PromptSource::Local,
            }),
            "tool.execution_start" => self.call_started(data.read()),
            "tool.execution_complete" => self.call_ended(data.read()),
            "skill.invoked" | "skill.invoked_ref" => match data.read::<SkillUse>() {
                skill if skill.trigger.as_deref() == Some("user-invoked") => {
                    self.typed_skill = Some(skill);
                }
                skill => self.load_skill(skill),
            },
            "subagent.started" => {
                let agent_id = self.builder.agent_id.clone();
                self.builder
                    .delegated(data.get("toolCallId").tag(), || agent_id);
                self.push(EventKind::AgentStart {
                    agent_type: data.first_of(&["agentType", "agentName"]).string(),
                });
            }
            "subagent.completed" | "subagent.failed" => {
                let report = self.report.take();
                self.push(self.builder.agent_stop_with(report.as_deref()));
            }
            "abort" if record.is_main() => self.push(EventKind::Interrupt),
            // The client shuts down its idle subagents.
            "abort" => {}
            "hook.start" | "hook.end" => self.hook_ran(&data.read(), record.timestamp),
            kind if known::is_of_no_use(kind) => {}
            kind => self.builder.transcript.problems.unknown(kind),
        }
    }

    fn push(&mut self, kind: EventKind) {
        self.builder.push(kind);
    }

    fn is_main(&self) -> bool {
        self.builder.agent_id.is_none()
    }

    fn start(&mut self, source: StartSource, start: Start) {
        self.builder
            .set_context(|context| &mut context.host_version, start.version);
        self.set_model(start.model);
        self.move_to(&start.context);
        let event = self.builder.push(EventKind::SessionStart {
            source,
            commit: start.context.commit,
            snapshot: None,
        });
        self.first_start.get_or_insert(event);
    }

    /// Notes that the history up to this line was copied from another session.
    pub fn forked(&mut self, line: u32) {
        self.builder.copied_through = line;
        let start = self.first_start.and_then(|start| self.builder.event(start));
        if let Some(EventKind::SessionStart { source, .. }) = start {
            *source = StartSource::Fork;
        }
    }

    fn move_to(&mut self, workspace: &Workspace) {
        let builder = &mut self.builder;
        builder.set_context(|context| &mut context.cwd, workspace.cwd);
        builder.set_context(|context| &mut context.branch, workspace.branch);
    }

    fn set_model(&mut self, model: Json) {
        self.builder
            .set_context(|context| &mut context.model, model);
    }

    fn user_message(&mut self, message: UserMessage, timestamp: &str) {
        self.stop = None;
        let submitted = self.submitted.take();
        let is_persons = self.is_main()
            && matches!(message.source, "" | "user")
            && !message.is_continuation
            && message.content != self.sent_back_with.take();
        if !is_persons
            && let Some(hooked) =
                submitted.filter(|it| message.content.as_ref() == Some(&it.prompt))
            && let Some((from, to)) = hooked.time.zip(Time::from_rfc3339(timestamp))
        {
            self.builder.transcript.host_prompts.push(from..=to);
        }
        let text = message.content.filter(|_| is_persons);
        if let Some(mut prompt) = text.as_deref().and_then(prompts::event) {
            if let (EventKind::Prompt { via, .. }, "steering") = (&mut prompt, message.delivery) {
                *via = PromptSource::Queued;
            }
            self.push(prompt);
        }
        if let Some(skill) = self.typed_skill.take() {
            self.load_skill(skill);
        }
    }

    fn model_said(&mut self, words: Json, ends_turn: bool) {
        self.builder.said(words);
        if let Some(earlier) = self.stop.take() {
            self.builder.remove(earlier);
        }
        if !self.is_main() {
            self.report = ends_turn.then(|| words.string()).flatten();
        } else if ends_turn {
            let stop = self.builder.stop_with(words);
            self.stop = Some(self.builder.push(stop));
        }
    }

    fn hook_ran(&mut self, run: &HookRun, timestamp: &str) {
        match run.event {
            "userPromptSubmitted" if run.input.exists() && self.is_main() => {
                let time = Time::from_rfc3339(timestamp);
                let prompt = run.input.get("prompt").string();
                self.submitted = prompt.map(|prompt| Submitted { prompt, time });
            }
            "agentStop" => self.sent_back_with = run.output.get("reason").string(),
            _ => {}
        }
        if let Some(context) = run.output.get("additionalContext").text() {
            self.builder.look_for_id_line(&context, self.session_id);
        }
    }

    /// A rewind deletes all from a prompt's record on. The hook before that record stays.
    fn rewound(&mut self, line: u32) {
        if let Some(prompt) = (self.submitted.take()).and_then(|it| prompts::event(&it.prompt)) {
            self.push(prompt);
            self.builder.undo(line..line + 1);
        }
    }

    fn call_started(&mut self, start: CallStart) {
        let name = start.name.as_deref().unwrap_or("unknown");
        let tool = tools::describe(name, start.id, start.arguments, self.builder.options);
        self.builder.open_call_with(tool, start.arguments);
    }

    fn call_ended(&mut self, end: CallEnd) {
        let Some(id) = end.id.filter(|_| !end.is_users) else {
            return;
        };
        let options = self.builder.options;
        let output = end.result.get("content").or(end.error.message);
        // Reading a command's output may be the only sign that it has ended.
        if let Some(task) = self.builder.call(&id).and_then(|tool| tool.task.clone())
            && let Some(code) = results::exit_code_in(output)
        {
            self.task_ended(&task, code);
        }
        let Some(tool) = self.builder.close_call(&id) else {
            return;
        };
        if end.success {
            results::succeeded(tool, output, end.shell.exit_code, options);
        } else {
            results::failed(tool, &call::output(output), end.error.code, options);
        }
        if let Some(task) = tool.task.clone().filter(|_| tool.background) {
            self.running.insert(task, id.clone());
        }
        self.builder.printed(&id, || {
            results::printed(&call::output(output)).to_owned().into()
        });
    }

    fn shell_ended(&mut self, shell: &ShellEnd) {
        if let Some(code) = shell.exit_code {
            self.task_ended(&tools::task_of_shell(shell.shell_id), code);
        }
    }

    fn task_ended(&mut self, task: &str, code: i32) {
        if let Some(tool_use_id) = self.running.remove(task) {
            self.push(EventKind::Background {
                exits: Vec::new(),
                tool_use_id,
                outcome: match code {
                    0 => Outcome::Ok,
                    _ => Outcome::Error,
                },
                exit_code: Some(code),
            });
        }
    }

    fn load_skill(&mut self, skill: SkillUse) {
        let path = skill.path.unwrap_or_default();
        self.skills
            .extend(skill.content.map(|text| (path.clone(), text)));
        let source = self.skills.get(&path).map(String::as_str);
        if let Some(name) = skill.name {
            skills::load(&mut self.builder, &name, Some(&path), source);
        }
    }

    fn compacted(&mut self, data: Json) {
        self.count(&data.get("compactionTokensUsed").read());
        if data.get("success").is_true() {
            let trigger = match data.get("trigger").tag() {
                "" => CompactTrigger::Unknown,
                "manual" => CompactTrigger::Manual,
                _ => CompactTrigger::Auto,
            };
            self.push(EventKind::Compact { trigger });
        }
    }

    fn count(&mut self, usage: &Usage) {
        if usage.all_input.is_some() {
            let reply = self.builder.add_usage(usage.model, usage.tokens());
            self.builder.billing(reply).recorded = usage.charge.usd();
        }
    }

    pub fn book(&mut self, reply: &Reply) {
        self.builder.advance(reply.line, &reply.timestamp);
        let usage = self.builder.add_usage(&reply.model, reply.tokens);
        self.builder.billing(usage).prompt = reply.prompt;
        self.builder.billing(usage).recorded = reply.recorded;
    }
}
