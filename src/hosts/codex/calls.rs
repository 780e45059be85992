//! One `tool` event for each Codex call, though a rollout tells of it up to three times.

use std::collections::{HashMap, HashSet};

use super::{results, tools};
use crate::hosts::builder::Builder;
use crate::hosts::{LoadedFile, call, skill_version};
use crate::model::FileRole;
use crate::model::{EventKind, Outcome, Skill, ToolCall};
use crate::shell::{self, effects};
use crate::util::json::{Json, Parser};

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
    pub fn open(&mut self, out: &mut Builder, kind: &str, item: Json) {
        let id = item.first_of(&["call_id", "id"]).string();
        let name = Some(item.get("name").tag())
            .filter(|name| !name.is_empty())
            .unwrap_or(kind);
        let name = match item.get("namespace").tag() {
            server if server.starts_with("mcp__") => {
                format!("{}__{name}", server.trim_end_matches('_'))
            }
            _ => name.to_owned(),
        };
        // Arguments are JSON inside a string. A patch or a script is only a string.
        let given = item.first_of(&["arguments", "input", "action"]);
        let inner = given.text().unwrap_or_default();
        let input = self.arguments.parse(inner.as_bytes()).unwrap_or(given);
        let mut tool = tools::describe(&name, id.clone(), input);
        match (name.as_str(), id) {
            ("exec", Some(id)) => self.scripts.push((id, false)),
            ("write_stdin", Some(id)) => drop(self.polls.insert(
                id,
                String::from_utf8_lossy(input.get("session_id").raw()).replace('"', ""),
            )),
            // Hosted tools have no output record.
            ("web_search_call" | "tool_search_call" | "image_generation_call", _) => {
                tool.outcome = match item.get("status").tag() {
                    "completed" => Outcome::Ok,
                    "failed" => Outcome::Error,
                    _ => Outcome::Unknown,
                }
            }
            _ => {}
        }
        out.open_call(tool);
    }

    pub fn output(&mut self, out: &mut Builder, item: Json) {
        let (id, output, options) = (item.get("call_id").tag(), item.get("output"), out.options);
        if self.settled.contains(id) {
            return;
        }
        // A slow command's exit arrives under a later poll, and belongs to the command.
        let command = self
            .polls
            .get(id)
            .and_then(|handle| self.processes.get(handle))
            .cloned();
        let Some(tool) = out.close_call(id) else {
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
                && let Some(command) = out.call(&command).filter(|command| command.background)
            {
                results::from_output(command, output, options);
            }
        } else if let Some(index) = self.scripts.iter().position(|(script, _)| script == id) {
            match self.scripts.remove(index) {
                _ if tool.failed() => {}
                (_, true) => out.drop_call(id),
                (script, false) => self.idle_script = Some(script),
            }
        } else {
            self.processes
                .extend(running.map(|handle| (handle, id.to_owned())));
            note_skills(out, id, output);
        }
    }

    /// A finished command, patch or MCP call. `echo` marks the older events that repeat an output.
    pub fn item(&mut self, out: &mut Builder, kind: &str, item: Json, echo: bool) {
        let (id, options) = (item.first_of(&["id", "call_id"]).tag(), out.options);
        let known = out.call(id).map(|tool| tool.background);
        // An MCP call's output does not show a failure, so there the echo is news.
        let adds_nothing = match out.call(id) {
            Some(tool) => kind != "McpToolCall" || !tool.name.contains("__"),
            None => self.scripts.is_empty(),
        };
        if self.settled.contains(id) || echo && adds_nothing {
            return;
        }
        if known.is_none() {
            match self.scripts.last_mut() {
                Some((_, called)) => *called = true,
                None => self
                    .idle_script
                    .take()
                    .into_iter()
                    .for_each(|script| out.drop_call(&script)),
            }
            out.open_call(describe_item(kind, id, item));
        }
        if let Some(tool) = if known == Some(true) {
            out.call(id)
        } else {
            out.close_call(id)
        } {
            results::from_item(tool, item, options);
            if tool.outcome != Outcome::Unknown {
                self.settled.insert(id.to_owned());
                note_skills(out, id, item.get("aggregated_output"));
            }
        }
    }

    pub fn finish(self, out: &mut Builder) {
        self.scripts
            .iter()
            .filter(|(_, called)| *called)
            .for_each(|(script, _)| out.drop_call(script));
    }
}

fn describe_item(kind: &str, id: &str, item: Json) -> ToolCall {
    let id = Some(id.to_owned());
    match kind {
        "CommandExecution" => tools::describe("exec_command", id, item),
        "FileChange" => {
            let paths = item
                .get("changes")
                .fields()
                .filter_map(|(path, _)| path.string())
                .collect();
            call::with_files(tools::describe("apply_patch", id, Json::default()), paths)
        }
        _ => {
            let call = if item.get("invocation").exists() {
                item.get("invocation")
            } else {
                item
            };
            tools::describe(
                &format!(
                    "mcp__{}__{}",
                    call.get("server").tag(),
                    call.get("tool").tag()
                ),
                id,
                call.get("arguments"),
            )
        }
    }
}

/// Codex has no skill tool: a model loads a skill by printing its file.
fn note_skills(out: &mut Builder, id: &str, output: Json) {
    let Some(command) = out
        .call(id)
        .filter(|tool| !tool.failed())
        .and_then(|tool| tool.command.as_deref())
        .filter(|line| line.contains("/SKILL.md"))
    else {
        return;
    };
    let commands = shell::parse(command);
    for path in commands.iter().flat_map(effects::skills_read) {
        let said = output.text().unwrap_or_default();
        let printed = said
            .split_once("\nOutput:\n")
            .map_or(&*said, |(_, printed)| printed);
        let whole =
            commands.len() == 1 && printed.starts_with("---") && !printed.contains(" truncated");
        load_skill(
            out,
            effects::skill_name(path),
            path,
            whole.then_some(printed),
        );
    }
}

pub fn load_skill(out: &mut Builder, name: &str, path: &str, source: Option<&str>) {
    let hash = source.map(skill_version::version);
    if let Some(source) = source {
        out.load(LoadedFile {
            role: FileRole::Skill,
            path: path.into(),
            text: source.into(),
            versions: hash.iter().cloned().collect(),
        });
    }
    out.push(EventKind::Skill(Skill {
        skill: name.into(),
        hash,
        possible_hashes: Vec::new(),
    }));
}
