//! One tool call and how it ended.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::util::{string_enum, time};

string_enum! {
    /// The part of an output that its host left out. With `End`, any other may be missing too.
    pub enum Cut { Middle, End }
}

string_enum! {
    #[derive(Default)]
    pub enum Outcome { Ok, Error, Denied, Interrupted, #[default] #[serde(other)] Unknown }
}

impl Outcome {
    pub fn mark(self) -> char {
        match self {
            Self::Ok => '✓',
            Self::Error => '✗',
            Self::Denied | Self::Interrupted => '⊘',
            Self::Unknown => '?',
        }
    }
}

string_enum! {
    pub enum DeniedBy {
        Person,
        /// A permission rule, a hook, or a prompt that nobody was there to answer.
        #[serde(other)]
        Rule,
    }
}

/// What a tool does, whatever its host calls it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ToolKind {
    /// Runs a command line.
    Shell,
    /// Runs a script that calls other tools.
    Script,
    /// Waits for more from a call that is still running.
    Wait,
    /// One of the host's own file editors.
    Edit,
    /// An MCP tool whose name says that it changes a file.
    McpEdit,
    /// Starts a subagent.
    Agent,
    /// Asks the person something.
    Question,
    /// Loads a skill.
    Skill,
    /// Keeps the agent's own notes, such as a to-do list.
    Notes,
    /// One of our MCP server's tools.
    Own(OwnTool),
    #[default]
    Other,
}

/// The tools of our MCP server.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum OwnTool {
    SessionLog,
    SaveHandoff,
    ResumeHandoff,
    ReviewReport,
}

/// How one command of a line ended, as the shell itself noted it. With neither a code nor
/// `never_ran`, it only keeps the place of a command that the line has more than once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exit {
    /// The command's own text, by which it is found in the line.
    pub command: String,
    /// If it ran several times, the first code that was not 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub never_ran: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    #[serde(rename = "tool")]
    pub name: String,
    /// Not stored: the hosts derive it from the name when a call is read.
    #[serde(skip)]
    pub kind: ToolKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    pub outcome: Outcome,
    /// The whole line's. A host may call it a success though it is 1, as after `grep`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The commands whose own exit codes were watched, in the line's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exits: Vec<Exit>,
    /// The host itself cut the output, or showed only a preview of it.
    #[serde(skip_serializing_if = "is_default")]
    pub output_cut: Option<Cut>,
    /// The host says that a check failed, though the line's exit code does not show it.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_failure: bool,
    /// A check on its line failed, though the host calls it no error. It is worked out on reading.
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub check_failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The files of a patch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Those of its files that an editing tool made, and that were not there before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created: Vec<String>,
    /// What else the call was about: a pattern, URL, query, skill or task description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The folder that it ran in, if that is not its agent's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<String>,
    /// What the person typed when refusing it, or their answers if it asked them questions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_words: Option<String>,
    /// The lines of the output that name the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// A test, build or lint runner's own summary lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// For each commit on the command line, the subject that a heredoc gave it, if one did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commit_subjects: Vec<String>,
    /// The lines of the output that name the commits and pull requests that it made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub receipts: Vec<String>,
    /// A fingerprint of a helper script that the call wrote, the same for near copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// The library functions that it calls. Not stored, so only a transcript gives them.
    #[serde(skip)]
    pub script_calls: Option<String>,
    /// A script on the command line writes files.
    #[serde(skip_serializing_if = "is_default")]
    pub script_writes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied_by: Option<DeniedBy>,
    /// The call returned while its work went on.
    #[serde(skip_serializing_if = "is_default")]
    pub background: bool,
    /// The background task that it started, or whose output it read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "task_id")]
    pub task: Option<String>,
    /// No hook reported its end, so its line was written later, from the transcript.
    #[serde(skip_serializing_if = "is_default")]
    pub logged_late: bool,
    /// A transcript has its output, whether or not that shows how it ended. Not stored.
    #[serde(skip)]
    pub has_output: bool,
    /// A transcript has the result but not the call.
    #[serde(skip_serializing_if = "is_default")]
    pub call_missing: bool,
    /// A part of its input that is not kept, such as a heredoc, names an excluded folder.
    #[serde(skip)]
    pub names_excluded: bool,
}

impl ToolCall {
    /// Whether the call did not succeed, refusals and interruptions included.
    pub fn failed(&self) -> bool {
        matches!(
            self.result(),
            Outcome::Error | Outcome::Denied | Outcome::Interrupted
        )
    }

    /// How its work went. `outcome` is the host's word, from which a pipe can hide a failed check.
    /// Where the host gave no word, an error that the command printed decides.
    pub fn result(&self) -> Outcome {
        if self.check_failed || self.outcome == Outcome::Unknown && self.error.is_some() {
            Outcome::Error
        } else {
            self.outcome
        }
    }

    /// Whether nothing shows how it went, so that a count of failures may lack it.
    pub fn is_unknown(&self) -> bool {
        self.result() == Outcome::Unknown
    }

    pub fn is_editor(&self) -> bool {
        self.kind == ToolKind::Edit
    }

    pub fn edits_files(&self) -> bool {
        self.is_editor()
            || !self.paths.is_empty()
            || self.kind == ToolKind::McpEdit && self.path.is_some()
    }

    pub fn is_shell(&self) -> bool {
        self.kind == ToolKind::Shell
    }

    pub fn starts_agent(&self) -> bool {
        self.kind == ToolKind::Agent
    }

    pub fn is_session_log(&self) -> bool {
        self.kind == ToolKind::Own(OwnTool::SessionLog)
    }

    pub fn is_own(&self) -> bool {
        matches!(self.kind, ToolKind::Own(_))
    }

    /// Whether it only keeps notes on the work.
    pub fn is_bookkeeping(&self) -> bool {
        matches!(self.kind, ToolKind::Notes | ToolKind::Own(_))
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.path.iter().chain(&self.paths).map(String::as_str)
    }

    /// The command, files or target.
    pub fn subject(&self) -> String {
        let parts = self
            .command
            .iter()
            .chain(&self.target)
            .map(String::as_str)
            .chain(self.files());
        parts.collect::<Vec<_>>().join(" ")
    }

    /// The command, or for other tools their name and subject.
    pub fn label(&self) -> String {
        self.command.clone().unwrap_or_else(|| {
            format!("{} {}", self.name, self.subject())
                .trim_end()
                .to_owned()
        })
    }

    /// How it ended, unless that was well, and how long it took, unless that was no time.
    pub fn aside(&self) -> String {
        let ending = (self.result() != Outcome::Ok).then(|| self.ending());
        let took = self.duration_ms.filter(|ms| *ms >= 100).map(time::duration);
        Vec::from_iter(ending.into_iter().chain(took)).join(", ")
    }

    /// "ok", "error, exit 3", "unknown (in the background)".
    pub fn ending(&self) -> String {
        match self.exit_code {
            _ if self.check_failed => "a check failed".into(),
            Some(code) if code != 0 => format!("{}, exit {code}", self.outcome),
            _ if self.background && self.outcome == Outcome::Unknown => {
                "unknown (in the background)".into()
            }
            _ if self.result() != self.outcome => "error, by its output".into(),
            _ => self.outcome.to_string(),
        }
    }
}
