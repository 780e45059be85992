//! The signals: kinds of trouble that are counted by name.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use strum::{EnumIter, EnumMessage, IntoEnumIterator};

use crate::config::settings::UserSignal;
use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::shell::failure::{self, Cause};
use crate::util::string_enum;
use crate::util::text::contains_any;

string_enum! {
    pub enum Bucket {
        Environment,
        Process,
        Verification,
        Custom,
        /// The host already blocks it, and the agent recovers.
        Harness,
        /// A person's call, which no tool should take over.
        Judgment,
    }
}

impl Bucket {
    pub fn can_be_candidate(self) -> bool {
        !matches!(self, Self::Harness | Self::Judgment)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, EnumMessage, strum::Display,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Builtin {
    /// A command that is not installed
    MissingCommand,
    /// A module that is not installed
    MissingModule,
    /// A wrong path or a lost directory
    WrongPath,
    /// A tool called with the wrong arguments
    UsageError,
    /// A permission denial
    PermissionDenied,
    /// A failed command tried again with no edit between
    Retry,
    /// The same call again and again
    Loop,
    /// Polling by sleep
    SleepPolling,
    /// A throwaway helper script written again
    HelperScript,
    /// A person stepping in after an error
    SteppedIn,
    /// A pass that the checks contradict
    ContradictedPass,
    /// An edit before a read
    EditBeforeRead,
    /// An edit whose text did not match
    EditMismatch,
    /// A sleep that the host blocked
    BlockedSleep,
    /// A read over the size limit
    ReadTooLarge,
    /// A call cancelled because its sibling failed
    SiblingCancelled,
    /// An interrupt
    Interrupt,
    /// A correction
    Correction,
    /// A tool that the user rejected
    RejectedTool,
}

impl Builtin {
    fn bucket(self) -> Bucket {
        use Builtin::*;
        match self {
            MissingCommand | MissingModule | WrongPath | UsageError | PermissionDenied => {
                Bucket::Environment
            }
            Retry | Loop | SleepPolling | HelperScript | SteppedIn => Bucket::Process,
            ContradictedPass => Bucket::Verification,
            EditBeforeRead | EditMismatch | BlockedSleep | ReadTooLarge | SiblingCancelled => {
                Bucket::Harness
            }
            Interrupt | Correction | RejectedTool => Bucket::Judgment,
        }
    }

    /// The kind of a failure. This only labels a cause: grouping needs no rule.
    pub fn of_failure(tool: &ToolCall, cause: &Cause) -> Option<Self> {
        use Builtin::*;
        const PHRASES: &[(Builtin, &[&str])] = &[
            (
                EditBeforeRead,
                &[
                    "has not been read yet",
                    "modified since read",
                    "unexpectedly modified",
                ],
            ),
            (
                EditMismatch,
                &[
                    "string to replace",
                    "failed to find expected lines",
                    "no changes to make",
                ],
            ),
            (BlockedSleep, &["blocked: sleep"]),
            (ReadTooLarge, &["exceeds maximum allowed"]),
            (
                SiblingCancelled,
                &["sibling tool call errored", "cancelled: parallel tool call"],
            ),
            (MissingCommand, &["command not found"]),
            (
                UsageError,
                &[
                    "usage:",
                    "unknown option",
                    "unknown flag",
                    "unknown command",
                    "unknown argument",
                    "unknown shorthand",
                    "unrecognized",
                    "invalid option",
                    "illegal option",
                    "unexpected argument",
                    "invalid choice",
                    "arguments are required",
                    "inputvalidationerror",
                    "missing script",
                    "no such option",
                    "no such command",
                    "no such tool",
                    "unsupported call",
                    "failed to parse function arguments",
                    "is not a git command",
                    "no rule to make target",
                    "flag provided but not defined",
                    "requires an argument",
                ],
            ),
            (
                PermissionDenied,
                &[
                    "permission denied",
                    "operation not permitted",
                    "eacces",
                    "eperm",
                    "read-only file system",
                ],
            ),
            (
                WrongPath,
                &[
                    "no such file or directory",
                    "file does not exist",
                    "path does not exist",
                    "directory does not exist",
                    "enoent",
                    "eisdir",
                    "is a directory",
                    "not a directory",
                    "not a git repository",
                    "no matches found",
                    "file or directory not found",
                    "cannot find main module",
                ],
            ),
        ];
        let said = cause.signature.to_lowercase();
        match (
            tool.outcome,
            PHRASES
                .iter()
                .find(|(_, phrases)| contains_any(&said, phrases)),
        ) {
            (Outcome::Interrupted, _) => Some(Interrupt),
            (Outcome::Denied, _) if tool.denied_by == Some(DeniedBy::Person) => Some(RejectedTool),
            (Outcome::Denied, _) => Some(PermissionDenied),
            (_, None | Some((WrongPath, _)))
                if failure::missing_name(&cause.signature).is_some() =>
            {
                Some(MissingModule)
            }
            (_, Some((signal, _))) => Some(*signal),
            _ => said
                .contains("or any parent directory")
                .then_some(WrongPath),
        }
    }
}

/// A built-in signal, or the user's by its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SignalId {
    Builtin(Builtin),
    User(usize),
}

pub struct Custom {
    name: String,
    title: String,
    bucket: Bucket,
    pub error: Option<Regex>,
    pub command: Option<Regex>,
    pub without_skill: Option<String>,
}

impl Custom {
    /// Whether its error pattern, if it has one, matches a failure's excerpt or signature.
    pub fn matches_failure(&self, tool: &ToolCall, cause: Option<&Cause>) -> bool {
        self.error.as_ref().is_none_or(|pattern| {
            cause.is_some_and(|cause| {
                pattern.is_match(&cause.signature)
                    || tool
                        .error
                        .as_ref()
                        .is_some_and(|error| pattern.is_match(error))
            })
        })
    }
}

#[derive(Default)]
pub struct Signals {
    pub custom: Vec<Custom>,
}

impl Signals {
    pub fn new(defined: &[UserSignal]) -> Result<Self> {
        let mut signals = Self::default();
        for (index, signal) in defined.iter().enumerate() {
            let custom = signals
                .compile(signal)
                .with_context(|| format!("signal[{index}] ({:?})", signal.name))?;
            signals.custom.push(custom);
        }
        Ok(signals)
    }

    fn compile(&self, signal: &UserSignal) -> Result<Custom> {
        let pattern = |field: &'static str, source: &Option<String>| {
            source.as_deref().map(Regex::new).transpose().context(field)
        };
        let taken = Builtin::iter().any(|builtin| builtin.to_string() == signal.name)
            || self.custom.iter().any(|other| other.name == signal.name);
        ensure!(!taken && !signal.name.is_empty(), "name: is empty or taken");
        ensure!(
            signal.error.is_some() || signal.command.is_some(),
            "needs an `error` or a `command` pattern"
        );
        let bucket = signal.bucket.as_deref().map(str::parse).transpose();
        Ok(Custom {
            name: signal.name.clone(),
            title: signal.title.clone().unwrap_or(signal.name.clone()),
            bucket: bucket
                .context(
                    "bucket: use environment, process, verification, custom, harness or judgment",
                )?
                .unwrap_or(Bucket::Custom),
            error: pattern("error", &signal.error)?,
            command: pattern("command", &signal.command)?,
            without_skill: signal.without_skill.clone(),
        })
    }

    /// A signal's name, title and bucket.
    pub fn describe(&self, id: SignalId) -> (String, String, Bucket) {
        match id {
            SignalId::Builtin(signal) => (
                signal.to_string(),
                signal.get_documentation().unwrap_or("").into(),
                signal.bucket(),
            ),
            SignalId::User(index) => (
                self.custom[index].name.clone(),
                self.custom[index].title.clone(),
                self.custom[index].bucket,
            ),
        }
    }

    /// The signal that names a failure, the user's own first.
    pub fn of_failure(&self, tool: &ToolCall, cause: &Cause) -> Option<SignalId> {
        let names = |custom: &Custom| {
            custom.error.is_some()
                && custom.command.is_none()
                && custom.matches_failure(tool, Some(cause))
        };
        self.custom
            .iter()
            .position(names)
            .map(SignalId::User)
            .or_else(|| Builtin::of_failure(tool, cause).map(SignalId::Builtin))
    }
}
