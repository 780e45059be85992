//! A made-up session played through the real hook and MCP server, after made-up earlier ones.

mod branch;
mod history;

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::config::Paths;
use crate::hosts::{self, installer::TIMEOUT};
use crate::shell;
use crate::util::{files, process};

pub const SESSION: &str = "de300000-5e55-4106-8000-000000000001";
const FOLDER: &str = "/demo/shop";

/// What each step shows, and its arguments.
pub const TOUR: &[(&str, &[&str])] = &[
    (
        "What agents claimed at the end of their turns, held against the checks that they ran",
        &["claims"],
    ),
    (
        "What agents did: the checks, the changes and the cost of each session",
        &["list", "--limit", "5"],
    ),
    (
        "The record: a token masked, an invented id corrected, \
         and each pass held against the checks",
        &["show", "last"],
    ),
    ("Pass rates: a correct stop is no failure", &["stats"]),
    (
        "Failures by cause, in this session and in two weeks of earlier transcripts",
        &["errors"],
    ),
    (
        "A handoff: only a claim that a call supports stands plainly",
        &["handoff", "save", "last", "--prompt-only"],
    ),
    (
        "What keeps going wrong, with an HTML report",
        &["review", "--include-live"],
    ),
];

/// Hook payloads, less their common fields. A line with `session_log` is a call to that tool.
const SCRIPT: &str = include_str!("session.jsonl");

const SKILL: &str = "---
name: debug
description: Finds and fixes a reported bug.
---
Reproduce the bug, fix it, then verify the fix.
";

/// What the tour's `handoff save` reads.
const NOTES: &str = r#"{"claims": [
    {"text": "The tests pass", "evidence": "toolu_demo11"},
    {"text": "Refunds round the same way"}
]}"#;

/// A scratch folder that holds the made-up sessions.
pub struct Demo {
    pub root: PathBuf,
    paths: Paths,
}

impl Demo {
    /// Records the sessions in `folder`, or in a new temporary one.
    pub fn play(folder: Option<PathBuf>) -> Result<Self> {
        let root = empty_folder(folder)?;
        let paths = Paths::scratch(&root);
        let host = hosts::named("claude").context("the demo's host is unknown")?;
        history::write(&host.info.folders.transcripts(&paths))?;
        files::replace(
            &host.info.folders.home(&paths).join("skills/debug/SKILL.md"),
            SKILL,
        )?;

        let demo = Self { root, paths };
        // Put together here, so that no scanner mistakes this repository for a leak.
        let token = ["ghp", "0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX"].join("_");
        for (number, line) in SCRIPT.lines().enumerate() {
            let mut step: Value = serde_json::from_str(&line.replace("DEMO_TOKEN", &token))?;
            if let Some(input) = step.get("session_log") {
                demo.log_phase(input)?;
            } else {
                step["tool_use_id"] = format!("toolu_demo{number:02}").into();
                demo.send_to_hook(step, SESSION, FOLDER)?;
            }
        }
        Ok(demo)
    }

    /// The command for one step of the [`TOUR`].
    pub fn tour_command(&self, args: &[&str]) -> Result<Command> {
        let notes = self.root.join("notes.json");
        files::replace(&notes, NOTES)?;
        let mut command = self.sesslog()?;
        command.args(args).stdin(File::open(notes)?);
        Ok(command)
    }

    /// A line that runs a `sesslog` command on the scratch folder.
    pub fn shell_line(&self, command: &str) -> String {
        shell::Dialect::here().with_variables(&hosts::variables(&self.paths), command)
    }

    fn send_to_hook(&self, mut payload: Value, session: &str, folder: &str) -> Result<String> {
        payload["session_id"] = session.into();
        payload["cwd"] = folder.into();
        process::run(self.sesslog()?.arg("hook"), &payload.to_string(), TIMEOUT)
    }

    /// Calls the logging tool as the host would: the hook sees the input, then the server.
    fn log_phase(&self, input: &Value) -> Result<()> {
        let call = json!({
            "hook_event_name": "PreToolUse",
            "tool_name": "mcp__plugin_sesslog_sesslog__session_log",
            "tool_input": input,
        });
        let reply: Value = serde_json::from_str(&self.send_to_hook(call, SESSION, FOLDER)?)?;
        let arguments = &reply["hookSpecificOutput"]["updatedInput"];
        let request = json!({
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": { "name": "session_log", "arguments": arguments },
        });
        process::run(self.sesslog()?.arg("mcp"), &request.to_string(), TIMEOUT)
            .context("the MCP server failed")?;
        Ok(())
    }

    /// This program, working in the scratch folder and outside any real session.
    fn sesslog(&self) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut prefixes = Vec::from(hosts::ALL.map(|host| host.info.name.to_uppercase()));
        prefixes.extend(["PLUGIN_", "SESSLOG_", "AI_AGENT"].map(String::from));
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if prefixes.iter().any(|prefix| text.starts_with(prefix)) {
                command.env_remove(&name);
            }
        }
        command.envs(hosts::variables(&self.paths));
        Ok(command)
    }
}

fn empty_folder(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let Some(folder) = chosen else {
        return Ok(tempfile::TempDir::with_prefix("sesslog-demo-")?.keep());
    };
    ensure!(
        files::entries(&folder).is_empty(),
        "{} is not empty; name a new folder",
        folder.display()
    );
    Ok(std::path::absolute(folder)?)
}
