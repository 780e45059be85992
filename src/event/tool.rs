//! One tool call and how it ended.

use serde::{Deserialize, Serialize};

use super::{is_default, vocabulary};

vocabulary! {
    #[derive(Default)]
    pub enum Outcome { Ok, Error, Denied, Interrupted, #[default] #[serde(other)] Unknown }
}

vocabulary! {
    pub enum Denier {
        Person,
        /// A permission rule, a hook, or a prompt that nobody was there to answer.
        #[serde(other)]
        Rule,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tool {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The files of a patch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// What else the call was about: a pattern, URL, query, skill or task description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The telling lines of a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// A test, build or lint runner's own summary lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// A fingerprint of a helper script that the call wrote, the same for near copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// A script on the command line writes files.
    #[serde(skip_serializing_if = "is_default")]
    pub script_writes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied_by: Option<Denier>,
    /// The call returned while its work went on.
    #[serde(skip_serializing_if = "is_default")]
    pub background: bool,
    /// A transcript has the result but not the call.
    #[serde(skip_serializing_if = "is_default")]
    pub call_missing: bool,
}

impl Tool {
    /// Whether the call did not succeed, refusals and interruptions included.
    pub fn failed(&self) -> bool {
        matches!(self.outcome, Outcome::Error | Outcome::Denied | Outcome::Interrupted)
    }

    pub fn is_editor(&self) -> bool {
        matches!(self.tool.as_str(), "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "apply_patch")
    }

    /// The host's editors, and an MCP tool that is named for changing the file that it is given.
    pub fn edits_files(&self) -> bool {
        const VERBS: &[&str] =
            &["write", "edit", "create", "replace", "insert", "delete", "move", "apply", "patch"];
        let action = self.tool.strip_prefix("mcp__").and_then(|name| name.rsplit("__").next());
        self.is_editor()
            || !self.paths.is_empty()
            || self.path.is_some()
                && action.is_some_and(|action| crate::base::text::starts_with_any(action, VERBS))
    }

    pub fn is_shell(&self) -> bool {
        matches!(
            self.tool.as_str(),
            "Bash"
                | "PowerShell"
                | "shell"
                | "shell_command"
                | "exec_command"
                | "local_shell_call"
                | "container.exec"
        )
    }

    pub fn starts_agent(&self) -> bool {
        matches!(self.tool.as_str(), "Agent" | "Task") || self.tool.ends_with("spawn_agent")
    }

    /// Whether this is a call to our own logging tool, as either host names it.
    pub fn is_session_log(&self) -> bool {
        matches!(self.tool.as_str(), Self::PLUGIN_SESSION_LOG | "mcp__sesslog__session_log")
    }

    /// Whether it only keeps notes on the work.
    pub fn is_bookkeeping(&self) -> bool {
        self.is_session_log()
            || matches!(self.tool.as_str(), "TodoWrite" | "TaskCreate" | "TaskUpdate" | "update_plan")
    }

    pub const PLUGIN_SESSION_LOG: &str = "mcp__plugin_sesslog_sesslog__session_log";

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.path.iter().chain(&self.paths).map(String::as_str)
    }

    /// The command, files or target.
    pub fn subject(&self) -> String {
        let parts = self.command.iter().chain(&self.target).map(String::as_str).chain(self.files());
        parts.collect::<Vec<_>>().join(" ")
    }

    /// The command, or for other tools their name and subject.
    pub fn label(&self) -> String {
        self.command
            .clone()
            .unwrap_or_else(|| format!("{} {}", self.tool, self.subject()).trim_end().to_owned())
    }

    /// "ok", "error, exit 3", "unknown (in the background)".
    pub fn ending(&self) -> String {
        match self.exit_code {
            Some(code) if code != 0 => format!("{}, exit {code}", self.outcome),
            _ if self.background && self.outcome == Outcome::Unknown => "unknown (in the background)".into(),
            _ => self.outcome.to_string(),
        }
    }
}
