//! One `tool` event for each Codex call, though a rollout records it up to three times.

use std::collections::{HashMap, HashSet};

use super::code_mode::Script;
use super::script::Progress;
use super::wire::{Item, McpInvocation, Poll, ResponseItem};
use super::{results, skills, tools};
use crate::hosts::builder::Builder;
use crate::hosts::edits::{self, Hunk};
use crate::hosts::{self, call};
use crate::model::{Outcome, ToolCall, ToolKind};
use crate::util::json::{Json, Parser};

#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Command,
    Patch,
    Mcp,
}

#[derive(Default)]
pub struct Calls {
    arguments: Parser,
    /// Calls that an item has settled. Their output text adds nothing.
    settled: HashSet<String>,
    /// The command behind each process handle, and the handle that each `write_stdin` polls.
    processes: HashMap<String, String>,
    polls: HashMap<String, String>,
    /// Code mode's running scripts, by the id of the call that will bring their next output.
    scripts: HashMap<String, Script>,
    /// Scripts that yielded, by the handle that a `wait` names.
    yielded: HashMap<String, Script>,
    /// The key, in either map, of the script that started or was continued last.
    latest_script: String,
    /// The last script that ended. A slow command's item can still follow.
    ended_script: Option<Script>,
    /// Whether the rollout has an item for each command, so that scripts need no reading.
    pub has_command_items: bool,
}

impl Calls {
    pub fn open(&mut self, builder: &mut Builder, item: &ResponseItem) {
        let id = item.call_id.or(item.id).string();
        let name = if item.name.is_empty() {
            item.kind
        } else {
            item.name
        };
        let name = match item.namespace {
            server if server.starts_with("mcp__") => {
                format!("{}__{name}", server.trim_end_matches('_'))
            }
            _ => name.to_owned(),
        };
        // Arguments are JSON inside a string. A patch or a script is only a string.
        let given = item.arguments.or(item.input).or(item.action);
        let inner = given.text().unwrap_or_default();
        let input = self.arguments.parse(inner.as_bytes()).unwrap_or(given);
        let cwd = builder.context().cwd.as_deref();
        let mut tool = tools::describe(&name, id.clone(), input, cwd, builder.options);
        if let Some(id) = &id {
            // Some providers use an id again, for a new call.
            self.settled.remove(id);
            self.polls.remove(id);
        }
        let handle = |json: Json| String::from_utf8_lossy(json.raw()).replace('"', "");
        match (name.as_str(), id) {
            ("exec", Some(id)) => {
                builder.open_call(tool);
                let mut script = Script::new(id.clone(), &inner);
                if !self.has_command_items {
                    script.open_calls(builder);
                }
                self.latest_script = id.clone();
                self.scripts.insert(id, script);
                return;
            }
            ("wait", Some(id)) => {
                if let Some(script) = self.yielded.remove(&handle(input.read::<Poll>().cell_id)) {
                    self.latest_script = id.clone();
                    self.scripts.insert(id, script);
                }
            }
            ("write_stdin", Some(id)) => {
                self.polls
                    .insert(id, handle(input.read::<Poll>().session_id));
            }
            // Hosted tools have no output record.
            ("web_search_call" | "tool_search_call" | "image_generation_call", _) => {
                tool.outcome = match item.status {
                    "completed" => Outcome::Ok,
                    "failed" => Outcome::Error,
                    _ => Outcome::Unknown,
                }
            }
            _ => {}
        }
        builder.open_call_with(tool, input);
    }

    pub fn output(&mut self, builder: &mut Builder, item: &ResponseItem) {
        let id = item.call_id.tag();
        let output = item.output;
        let options = builder.options;
        if self.settled.contains(id) {
            return;
        }
        // A slow command's exit arrives under a later poll, and belongs to the command.
        let command = self
            .polls
            .get(id)
            .and_then(|handle| self.processes.get(handle))
            .cloned();
        let Some(tool) = builder.close_call(id) else {
            return;
        };
        let running = results::from_output(tool, output, options);
        let starts_agent = tool.starts_agent();
        if let Some(command) = command.filter(|_| !tool.failed() || tool.exit_code.is_some()) {
            let succeeded = tool.exit_code == Some(0);
            *tool = ToolCall {
                name: "write_stdin".into(),
                kind: ToolKind::Wait,
                tool_use_id: Some(id.into()),
                outcome: Outcome::Ok,
                task: self.polls.get(id).cloned(),
                ..Default::default()
            };
            // Part of a command's results must not stand in for a failure, or an unknown end.
            if succeeded {
                hosts::output::keep_results(tool, options, || call::output(output));
            }
            if !self.settled.contains(&command) {
                builder.printed(&command, || results::printed(output));
            }
            if running.is_none()
                && !self.settled.contains(&command)
                && let Some(command) = builder.call(&command).filter(|command| command.background)
            {
                results::from_output(command, output, options);
            }
        } else if let Some(mut script) = self.scripts.remove(id) {
            if let Some(handle) = script.add_output(output) {
                self.latest_script = handle.clone();
                if let Some(mut abandoned) = self.yielded.insert(handle, script) {
                    abandoned.settle(builder, &mut self.processes, Progress::Partial);
                }
            } else {
                script.end(builder, &mut self.processes);
                self.ended_script = Some(script);
            }
        } else {
            self.processes
                .extend(running.map(|handle| (handle, id.to_owned())));
            builder.printed(id, || results::printed(output));
            builder.delegated(id, || {
                let answer = starts_agent.then(|| output.text())??;
                self.arguments
                    .parse(answer.as_bytes())?
                    .get("agent_id")
                    .string()
            });
            skills::note_printed(builder, id, || output.text().unwrap_or_default());
        }
    }

    /// An older event for a call's end. It mostly repeats what the call's output says.
    pub fn end_event(&mut self, builder: &mut Builder, kind: ItemKind, json: Json) {
        let item: Item = json.read();
        let adds_something = match builder.call(item.id.or(item.call_id).tag()) {
            // An MCP call's output does not show a failure.
            Some(tool) => kind == ItemKind::Mcp && tool.name.contains("__"),
            None => {
                let is_from_script = item.call_id.tag().starts_with("exec-");
                item.source != "user_shell" && (is_from_script || !self.scripts.is_empty())
            }
        };
        if adds_something {
            self.item(builder, kind, json);
        }
    }

    /// A finished command, patch or MCP call.
    pub fn item(&mut self, builder: &mut Builder, kind: ItemKind, json: Json) {
        let item: Item = json.read();
        let id = item.id.or(item.call_id).tag();
        if self.settled.contains(id) {
            return;
        }
        if builder.call(id).is_none() {
            let tool = describe_item(builder, kind, id, &item, json);
            self.note_script_call(builder, tool.kind);
            builder.open_call(tool);
        }
        builder.edited(id, || item.changes.fields().flat_map(hunks).collect());
        let options = builder.options;
        let workdir = call::workdir(item.cwd, builder.context().cwd.as_deref());
        let in_background = builder.call(id).is_some_and(|tool| tool.background);
        let tool = if in_background {
            builder.call(id)
        } else {
            builder.close_call(id)
        };
        let Some(tool) = tool else {
            return;
        };
        tool.workdir = workdir.or(tool.workdir.take());
        results::from_item(tool, &item, options);
        if tool.outcome != Outcome::Unknown {
            self.settled.insert(id.to_owned());
            // An item has all of the output, so it replaces what polls have shown.
            builder.forget_printed(id);
            builder.printed(id, || call::output(item.aggregated_output.or(item.result)));
            skills::note_printed(builder, id, || {
                item.aggregated_output.text().unwrap_or_default()
            });
        }
    }

    /// A call that the model did not make itself came from the latest script.
    fn note_script_call(&mut self, builder: &mut Builder, kind: ToolKind) {
        self.has_command_items |= kind == ToolKind::Shell;
        let key = &self.latest_script;
        if let Some(script) = self.scripts.get_mut(key).or(self.yielded.get_mut(key)) {
            script.note_recorded(builder, kind);
        } else if let Some(script) = &mut self.ended_script {
            script.note_recorded(builder, kind);
            script.drop_if_replaced(builder);
        }
    }

    pub fn finish(mut self, builder: &mut Builder) {
        let mut unfinished: Vec<_> = self.yielded.into_iter().chain(self.scripts).collect();
        unfinished.sort_by(|a, b| a.0.cmp(&b.0));
        for (_, mut script) in unfinished {
            script.settle(builder, &mut self.processes, Progress::Partial);
        }
    }
}

/// What an item says of one file. Older ones put the fields under the kind of change.
fn hunks((path, change): (Json, Json)) -> Vec<Hunk> {
    let is_removal = change.get("type").is("delete") || change.get("delete").exists();
    let change = change.first_of(&["add", "delete", "update"]).or(change);
    let mut hunks = match change.get("content").string() {
        content if is_removal => vec![Hunk::deleted(content.unwrap_or_default())],
        Some(content) => vec![Hunk::written(content)],
        None => edits::in_patch(&change.get("unified_diff").text().unwrap_or_default()),
    };
    hunks.extend(change.get("move_path").text().map(|to| Hunk::moved(&to)));
    let hunks = hunks.into_iter();
    hunks.map(|hunk| hunk.in_file(path.string())).collect()
}

fn describe_item(builder: &Builder, kind: ItemKind, id: &str, item: &Item, json: Json) -> ToolCall {
    let id = Some(id.to_owned());
    let cwd = builder.context().cwd.as_deref();
    let exclusions = builder.options.settings.policy.exclusions();
    match kind {
        ItemKind::Command => ToolCall {
            names_excluded: exclusions.named_in_input(item.command),
            ..call::describe("exec_command", ToolKind::Shell, id, json)
        },
        ItemKind::Patch => {
            let paths = item.changes.fields().filter_map(|(path, _)| path.string());
            let mut patch = tools::describe("apply_patch", id, item.changes, cwd, builder.options);
            let is_new = |change: Json| change.get("type").is("add") || change.get("add").exists();
            let added = item.changes.fields().filter(|(_, change)| is_new(*change));
            patch.created = added.filter_map(|(path, _)| path.string()).collect();
            call::with_files(patch, paths.collect())
        }
        ItemKind::Mcp => {
            let invocation: McpInvocation = item.invocation.or(json).read();
            let name = format!("mcp__{}__{}", invocation.server, invocation.tool);
            tools::describe(&name, id, invocation.arguments, cwd, builder.options)
        }
    }
}
