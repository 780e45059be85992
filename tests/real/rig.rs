//! A pinned client in a sandbox, with a dummy key and the scripted model.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::MutexGuard;

use serde_json::{Value, json};

use crate::model::{Model, Script, Step};
use crate::support::*;

pub fn tools() -> PathBuf {
    std::env::var_os("SESSLOG_TOOLS")
        .map_or(Path::new(REPOSITORY).join("target/tools"), PathBuf::from)
}

pub struct Rig {
    pub sandbox: Sandbox,
    /// The user's shell.
    pub shell: String,
    model: Model,
}

impl Rig {
    /// `folder` names the client in the tools folder: "claude", "claude-old" or "codex".
    pub fn new(folder: &str) -> Self {
        let rig = Self {
            sandbox: Sandbox::new(),
            shell: "/bin/bash".into(),
            model: Model::start(),
        };
        let name = folder.trim_end_matches("-old");
        let files = walkdir::WalkDir::new(tools().join(folder))
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path());
        let mut programs = files.filter(|path| {
            path.ends_with(name) && path.is_file() && path.to_string_lossy().contains("-linux-")
        });
        let program = programs
            .find(|path| !path.to_string_lossy().contains("-musl/claude"))
            // A client that runs on Node has no binary of its own.
            .or_else(|| {
                let script = tools().join(folder).join("node_modules/.bin").join(name);
                script.exists().then_some(script)
            })
            .expect("run .ci/tools first");
        std::os::unix::fs::symlink(program, rig.sandbox.home.join("bin").join(name)).unwrap();
        rig.sandbox.provide(&[
            "sh", "bash", "env", "cat", "tail", "sleep", "dd", "dirname", "sed", "grep", "head",
            "cut", "awk", "mkdir", "rm",
        ]);
        if name == "codex" {
            let provider = format!(
                "[model_providers.mock]\nname = 'mock'\nbase_url = '{}/v1'\nwire_api = 'responses'",
                rig.model.url
            );
            let settings = "model_provider = 'mock'\nsandbox_mode = 'workspace-write'\n\
                check_for_update_on_startup = false\nanalytics.enabled = false";
            rig.sandbox
                .write(".codex/config.toml", format!("{settings}\n{provider}\n"));
        }
        rig
    }

    pub fn installed(folder: &str) -> Self {
        let rig = Self::new(folder);
        rig.sandbox.run(&["install"]).ok();
        rig
    }

    pub fn model_url(&self) -> &str {
        &self.model.url
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.model.script.lock().unwrap()
    }

    /// The conversation as the main agent's model last received it.
    pub fn last_request(&self) -> String {
        let request = self.script().main_requests.last().cloned().unwrap();
        request
            .get("messages")
            .or(request.get("contents"))
            .unwrap_or(&request["input"])
            .to_string()
    }

    pub fn client(&self, name: &str) -> Command {
        // A client that hangs fails its test instead of the whole run.
        let mut command = self.sandbox.command("/usr/bin/timeout");
        command
            .args(["180", name])
            .env("SHELL", &self.shell)
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        command
            .env("ANTHROPIC_API_KEY", "dummy-key")
            .env("ANTHROPIC_BASE_URL", &self.model.url);
        command
            .env("GEMINI_API_KEY", "dummy-key")
            .env("GOOGLE_GEMINI_BASE_URL", &self.model.url);
        command.env("CLAUDE_CODE_TMPDIR", self.sandbox.home.parent().unwrap());
        command
    }

    /// Runs `claude plugin`, which must succeed.
    pub fn plugin(&self, args: &[&str]) -> String {
        run(self.client("claude").arg("plugin").args(args), "").ok()
    }

    /// Starts Claude Code. Our own tool is not among those that are allowed beforehand.
    pub fn claude(&self, args: &[&str]) -> Conversation<'_> {
        self.claude_allowing("Bash,Read,Edit,Write,Agent,Skill", args)
    }

    pub fn claude_allowing(&self, tools: &str, args: &[&str]) -> Conversation<'_> {
        let mut command = self.client("claude");
        command.args([
            "-p",
            "--verbose",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
            "--allowedTools",
            tools,
        ]);
        let mut child = command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Conversation {
            rig: self,
            events: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }
}

pub struct Conversation<'a> {
    rig: &'a Rig,
    child: Child,
    events: Lines<BufReader<ChildStdout>>,
}

impl Conversation<'_> {
    /// Plays one turn, and returns the session's id as the client gives it.
    pub fn turn(&mut self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> String {
        self.begin(prompt, steps);
        self.finish()
    }

    pub fn begin(&mut self, prompt: &str, steps: impl IntoIterator<Item = Step>) {
        self.rig.script().main.extend(steps);
        self.send(json!({ "type": "user", "message": { "role": "user", "content": prompt } }));
    }

    pub fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Reads on to the client's next message of this type.
    pub fn next(&mut self, kind: &str) -> Value {
        let mut events = self
            .events
            .by_ref()
            .map_while(Result::ok)
            .filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        events
            .find(|event| event["type"] == kind)
            .expect("the client ended before the turn did")
    }

    pub fn finish(&mut self) -> String {
        let result = self.next("result");
        assert!(
            self.rig.script().main.is_empty(),
            "scripted replies were not asked for: {result}"
        );
        result["session_id"].as_str().unwrap().into()
    }
}

impl Drop for Conversation<'_> {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.events.by_ref().for_each(drop);
        let _ = self.child.wait();
    }
}

/// The id on the last id line of a conversation, which is the one that a model is told to use.
pub fn latest_id(conversation: &str) -> &str {
    let injected = conversation
        .rsplit_once("\\nThis is the real session id")
        .expect("no id line reached the model")
        .0;
    injected.rsplit_once("session_id: ").unwrap().1
}
