//! A made-up session played through the real hook and MCP server, with made-up transcripts from before it.

mod history;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::config::Paths;
use crate::features::install::client;
use crate::util::files;

pub const SESSION: &str = "de300000-5e55-4106-8000-000000000001";

/// Hook payloads without the fields that they share. A line with `session_log` is a call to that tool.
const SCRIPT: &str = include_str!("session.jsonl");

const SKILL: &str = "---\nname: debug\ndescription: Finds and fixes a reported bug.\n---\nReproduce the bug, fix it, then verify the fix.\n";

/// This program, working in the scratch folder and outside any real session.
pub fn sesslog(paths: &Paths) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    let of_a_host = |name: &str| {
        ["CLAUDE", "CODEX", "PLUGIN_", "SESSLOG_", "AI_AGENT"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| of_a_host(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.envs(crate::hosts::variables(&paths));
    Ok(command)
}

pub fn play(root: &Path) -> Result<Paths> {
    let paths = Paths::scratch(root);
    history::write(&paths)?;
    files::replace(
        &crate::features::install::known::HostId::Claude
            .home(&paths)
            .join("skills/debug/SKILL.md"),
        SKILL,
    )?;
    let hook = |mut payload: Value| {
        (payload["session_id"], payload["cwd"]) = (SESSION.into(), "/demo/shop".into());
        client::run(sesslog(&paths)?.arg("hook"), &payload.to_string())
    };
    for (number, line) in SCRIPT.lines().enumerate() {
        // Put together here, so that no scanner mistakes this repository for a leak.
        let mut step: Value = serde_json::from_str(&line.replace(
            "DEMO_TOKEN",
            &["ghp", "0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX"].join("_"),
        ))?;
        if let Some(input) = step.get("session_log") {
            let tool = "mcp__plugin_sesslog_sesslog__session_log";
            let stamped: Value = serde_json::from_str(&hook(
                json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }),
            )?)?;
            let params = json!({ "name": "session_log", "arguments": stamped["hookSpecificOutput"]["updatedInput"] });
            let request =
                json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
            client::run(sesslog(&paths)?.arg("mcp"), &request.to_string())
                .context("the MCP server failed")?;
        } else {
            step["tool_use_id"] = format!("toolu_demo{number:02}").into();
            hook(step)?;
        }
    }
    Ok(paths)
}
