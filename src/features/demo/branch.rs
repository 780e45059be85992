//! A small repository whose branch a made-up session tests and commits, for the receipt.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::Demo;
use crate::hosts::installer::TIMEOUT;
use crate::util::{files, process};

const SESSION: &str = "5b1e07c2-5e55-4106-8000-000000000002";

impl Demo {
    /// Records the session, and gives the command for its receipt.
    pub fn branch(&self) -> Result<Command> {
        let agent = Agent {
            demo: self,
            folder: self.root.join("shop"),
        };
        agent.write("cart.py", "total = sum(map(round, prices))")?;
        agent.git(&["init", "-q"])?;
        agent.git(&["checkout", "-qb", "main"])?;
        agent.git(&["add", "."])?;
        agent.git(&["commit", "-qm", "Start"])?;
        agent.git(&["checkout", "-qb", "fix-cart"])?;

        agent.hook(json!({ "hook_event_name": "SessionStart", "source": "startup" }))?;
        let prompt = "Fix the cart's rounding, then add the tax";
        agent.hook(json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))?;
        agent.write("cart.py", "total = round(sum(prices))")?;
        agent.shell("pytest -q", || Ok("12 passed in 0.79s".into()))?;
        agent.shell("ruff check", || Ok("All checks passed!".into()))?;
        agent.commit("Round the total once")?;
        // `commit -a` leaves out the new file.
        agent.write("tax.py", "rate = 0.2")?;
        agent.write("cart.py", "from tax import rate")?;
        agent.shell("pytest -q", || Ok("14 passed in 0.83s".into()))?;
        agent.commit("Add the tax")?;

        let mut receipt = self.sesslog()?;
        receipt.arg("receipt").current_dir(&agent.folder);
        Ok(receipt)
    }
}

struct Agent<'a> {
    demo: &'a Demo,
    folder: PathBuf,
}

impl Agent<'_> {
    fn write(&self, file: &str, text: &str) -> Result<()> {
        files::replace(&self.folder.join(file), text)
    }

    fn commit(&self, subject: &str) -> Result<()> {
        let line = format!("git commit -am '{subject}'");
        self.shell(&line, || self.git(&["commit", "-am", subject]))
    }

    fn shell(&self, line: &str, run: impl FnOnce() -> Result<String>) -> Result<()> {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": line } });
        call["hook_event_name"] = "PreToolUse".into();
        self.hook(call.clone())?;
        call["hook_event_name"] = "PostToolUse".into();
        call["tool_response"] = json!({ "stdout": run()? });
        self.hook(call)
    }

    fn hook(&self, payload: serde_json::Value) -> Result<()> {
        let folder = self.folder.to_string_lossy();
        self.demo.send_to_hook(payload, SESSION, &folder).map(drop)
    }

    /// Without the person's own settings, which may sign commits or run hooks.
    fn git(&self, args: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") {
                git.env_remove(name);
            }
        }
        git.env("GIT_CONFIG_GLOBAL", self.demo.root.join("gitconfig"));
        git.env("GIT_CONFIG_NOSYSTEM", "1");
        process::run(git.args(args).current_dir(&self.folder), "", TIMEOUT)
    }
}
