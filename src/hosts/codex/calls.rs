//! One `tool` event for each Codex call, though a rollout records it up to three times.

use std::collections::{HashMap, HashSet};

use super::wire::{Item, McpInvocation, Poll, ResponseItem};
use super::{results, skills, tools};
use crate::hosts::builder::Builder;
use crate::hosts::call;
use crate::model::{Outcome, ToolCall};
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
    /// Code mode's running scripts, and whether each has made a call yet.
    scripts: Vec<(String, bool)>,
    /// The last script that ended with no call recorded. A slow command's item can still follow.
    idle_script: Option<String>,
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
        let mut tool = tools::describe(&name, id.clone(), input);
        match (name.as_str(), id) {
            ("exec", Some(id)) => self.scripts.push((id, false)),
            ("write_stdin", Some(id)) => {
                let handle = String::from_utf8_lossy(input.read::<Poll>().session_id.raw());
                self.polls.insert(id, handle.replace('"', ""));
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
        builder.open_call(tool);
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
        if let Some(command) = command.filter(|_| tool.exit_code.is_some() || running.is_some()) {
            *tool = ToolCall {
                name: "write_stdin".into(),
                tool_use_id: Some(id.into()),
                outcome: Outcome::Ok,
                ..Default::default()
            };
            if running.is_none()
                && !self.settled.contains(&command)
                && let Some(command) = builder.call(&command).filter(|command| command.background)
            {
                results::from_output(command, output, options);
            }
        } else if let Some(index) = self.scripts.iter().position(|(script, _)| script == id) {
            match self.scripts.remove(index) {
                _ if tool.failed() => {}
                (_, true) => builder.drop_call(id),
                (script, false) => self.idle_script = Some(script),
            }
        } else {
            self.processes
                .extend(running.map(|handle| (handle, id.to_owned())));
            skills::note_printed(builder, id, output);
        }
    }

    /// An older event for a call's end. It mostly repeats what the call's output says.
    pub fn end_event(&mut self, builder: &mut Builder, kind: ItemKind, json: Json) {
        let item: Item = json.read();
        let adds_something = match builder.call(item.id.or(item.call_id).tag()) {
            // An MCP call's output does not show a failure.
            Some(tool) => kind == ItemKind::Mcp && tool.name.contains("__"),
            None => !self.scripts.is_empty(),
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
            self.note_script_call(builder);
            builder.open_call(describe_item(kind, id, &item, json));
        }
        let options = builder.options;
        let in_background = builder.call(id).is_some_and(|tool| tool.background);
        let tool = if in_background {
            builder.call(id)
        } else {
            builder.close_call(id)
        };
        let Some(tool) = tool else {
            return;
        };
        results::from_item(tool, &item, options);
        if tool.outcome != Outcome::Unknown {
            self.settled.insert(id.to_owned());
            skills::note_printed(builder, id, item.aggregated_output);
        }
    }

    /// A call that the model did not make itself came from the latest script.
    fn note_script_call(&mut self, builder: &mut Builder) {
        if let Some((_, called)) = self.scripts.last_mut() {
            *called = true;
        } else if let Some(script) = self.idle_script.take() {
            builder.drop_call(&script);
        }
    }

    pub fn finish(self, builder: &mut Builder) {
        for (script, _) in self.scripts.iter().filter(|(_, called)| *called) {
            builder.drop_call(script);
        }
    }
}

fn describe_item(kind: ItemKind, id: &str, item: &Item, json: Json) -> ToolCall {
    let id = Some(id.to_owned());
    match kind {
        ItemKind::Command => tools::describe("exec_command", id, json),
        ItemKind::Patch => {
            let paths = item.changes.fields().filter_map(|(path, _)| path.string());
            let patch = tools::describe("apply_patch", id, Json::default());
            call::with_files(patch, paths.collect())
        }
        ItemKind::Mcp => {
            let invocation: McpInvocation = item.invocation.or(json).read();
            let name = format!("mcp__{}__{}", invocation.server, invocation.tool);
            tools::describe(&name, id, invocation.arguments)
        }
    }
}
