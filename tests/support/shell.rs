//! A real shell that is started as Claude Code starts it, with the hooks around each call.

use std::fs;

use serde_json::{Value, json};

use super::*;

pub struct Shell {
    pub sandbox: Sandbox,
    pub name: &'static str,
}

impl Shell {
    pub const SESSION: &str = "a";

    pub fn new(name: &'static str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.provide(&[
            name, "tail", "head", "cat", "grep", "env", "yes", "timeout", "sleep",
        ]);
        let shell = Self { sandbox, name };
        let mut hook = shell.sandbox.command(SESSLOG);
        hook.arg("hook")
            .env("CLAUDE_ENV_FILE", shell.sandbox.write("env.sh", ""));
        run(&mut hook, shell.hooks().payload("SessionStart", json!({}))).ok();
        shell
    }

    pub fn hooks(&self) -> Hooks<'_> {
        let common = json!({ "session_id": Self::SESSION, "cwd": self.sandbox.project });
        Hooks {
            sandbox: &self.sandbox,
            id: Self::SESSION,
            common,
        }
    }

    pub fn start(&self, line: &str) -> Value {
        let call = call("Bash", json!({ "command": line }));
        assert_eq!(self.hooks().send("PreToolUse", call.clone()), Value::Null);
        call
    }

    /// `profile` stands for the user's own functions and aliases.
    pub fn run(&self, profile: &str, line: &str) -> Ran {
        let profile = self
            .sandbox
            .write("profile", format!("shopt -s expand_aliases\n{profile}"));
        let ours = fs::read_to_string(self.sandbox.home.join("env.sh")).unwrap();
        let (profile, line) = (profile.display(), line.replace('\'', r#"'"'"'"#));
        let set_up = format!("source '{profile}' 2>/dev/null || true && {ours}:");
        let whole = format!("{set_up} && eval '{line}' < /dev/null && pwd -P >| /dev/null");
        run(self.sandbox.command(self.name).args(["-c", &whole]), "")
    }

    /// Returns the call's `exits` in the log.
    pub fn end(&self, call: &Value, ran: &Ran) -> Value {
        self.hooks().bash_ended(
            call,
            ran.code.unwrap_or(137),
            &format!("{}{}", ran.stdout, ran.stderr),
        );
        self.sandbox.logged(Self::SESSION, "tool").last().unwrap()["exits"].clone()
    }
}
