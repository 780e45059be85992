//! The signals: kinds of trouble that are counted by name.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use strum::{EnumIter, IntoEnumIterator};

use crate::config::settings::UserSignal;
use crate::model::ToolCall;
use crate::shell::failure::{Cause, FailureKind};
use crate::util::string_enum;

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

/// Declares [`Builtin`] from one line for each signal.
macro_rules! builtin_signals {
    ($($name:ident: $bucket:ident, $title:literal;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(EnumIter, strum::Display)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Builtin {
            $(#[doc = $title] $name,)+
        }

        impl Builtin {
            fn bucket(self) -> Bucket {
                match self {
                    $(Self::$name => Bucket::$bucket,)+
                }
            }

            fn title(self) -> &'static str {
                match self {
                    $(Self::$name => $title,)+
                }
            }
        }
    };
}

// To add a signal, add its name, bucket and title here. Users see the name in kebab case. Then
// raise it: in `of_failure` below if it is a kind of failure, otherwise in `detect`.
builtin_signals! {
    MissingCommand: Environment, "A command that is not installed";
    MissingModule: Environment, "A module that is not installed";
    WrongPath: Environment, "A wrong path or a lost directory";
    UsageError: Environment, "A tool called with the wrong arguments";
    PermissionDenied: Environment, "A permission denial";
    Retry: Process, "A failed command tried again with no edit between";
    Loop: Process, "The same call again and again";
    SleepPolling: Process, "Polling by sleep";
    HelperScript: Process, "A throwaway helper script written again";
    SteppedIn: Process, "A person stepping in after an error";
    ContradictedPass: Verification, "A pass that the checks contradict";
    ContradictedClaim: Verification, "A closing claim that the checks contradict";
    EditBeforeRead: Harness, "An edit before a read";
    EditMismatch: Harness, "An edit whose text did not match";
    BlockedSleep: Harness, "A sleep that the host blocked";
    ReadTooLarge: Harness, "A read over the size limit";
    SiblingCancelled: Harness, "A call cancelled because its sibling failed";
    Interrupt: Judgment, "An interrupt";
    Correction: Judgment, "A correction";
    RejectedTool: Judgment, "A tool that the user rejected";
}

impl Builtin {
    /// The signal for a kind of failure, if it has one.
    pub fn of_failure(cause: &Cause) -> Option<Self> {
        Some(match cause.kind {
            FailureKind::Interrupted => Self::Interrupt,
            FailureKind::RejectedByUser => Self::RejectedTool,
            FailureKind::DeniedByHost | FailureKind::PermissionDenied => Self::PermissionDenied,
            FailureKind::RejectedArguments | FailureKind::UsageError => Self::UsageError,
            FailureKind::MissingCommand => Self::MissingCommand,
            FailureKind::MissingModule => Self::MissingModule,
            FailureKind::WrongPath => Self::WrongPath,
            FailureKind::EditBeforeRead => Self::EditBeforeRead,
            FailureKind::EditMismatch => Self::EditMismatch,
            FailureKind::BlockedSleep => Self::BlockedSleep,
            FailureKind::ReadTooLarge => Self::ReadTooLarge,
            FailureKind::SiblingCancelled => Self::SiblingCancelled,
            FailureKind::Other => return None,
        })
    }
}

/// A built-in signal, or the user's by its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SignalId {
    Builtin(Builtin),
    User(usize),
}

/// A signal that the user defined in the settings.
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
        let Some(pattern) = &self.error else {
            return true;
        };
        let Some(cause) = cause else {
            return false;
        };
        pattern.is_match(&cause.signature)
            || tool
                .error
                .as_ref()
                .is_some_and(|error| pattern.is_match(error))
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
            SignalId::Builtin(signal) => {
                (signal.to_string(), signal.title().into(), signal.bucket())
            }
            SignalId::User(index) => (
                self.custom[index].name.clone(),
                self.custom[index].title.clone(),
                self.custom[index].bucket,
            ),
        }
    }

    /// The signal that names a failure, the user's own first.
    pub fn of_failure(&self, tool: &ToolCall, cause: &Cause) -> Option<SignalId> {
        let matches = |custom: &Custom| {
            custom.error.is_some()
                && custom.command.is_none()
                && custom.matches_failure(tool, Some(cause))
        };
        self.custom
            .iter()
            .position(matches)
            .map(SignalId::User)
            .or_else(|| Builtin::of_failure(cause).map(SignalId::Builtin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Outcome;

    fn user_signal(name: &str, error: Option<&str>, bucket: Option<&str>) -> UserSignal {
        let fields = serde_json::json!({ "name": name, "error": error, "bucket": bucket });
        serde_json::from_value(fields).unwrap()
    }

    /// The name of the signal for a call that ended with this error and no exit code.
    fn signal_for(signals: &Signals, error: &str) -> Option<String> {
        let tool = ToolCall {
            outcome: Outcome::Error,
            error: Some(error.into()),
            ..Default::default()
        };
        let id = signals.of_failure(&tool, &crate::hosts::cause_of(&tool)?)?;
        Some(signals.describe(id).0)
    }

    #[test]
    fn names_a_failure_with_the_users_signals_first() {
        let signals = Signals::new(&[user_signal("no-docker", Some("docker"), None)]).unwrap();
        for (error, name) in [
            ("docker: command not found", Some("no-docker")),
            ("jq: command not found", Some("missing-command")),
            ("Error: Cannot find module 'zod'", Some("missing-module")),
            ("File does not exist.", Some("wrong-path")),
            ("error: unknown option `x'", Some("usage-error")),
            ("InputValidationError: no `path`", Some("usage-error")),
            ("MCP error -32602: no `id`", Some("usage-error")),
            ("Invalid arguments for tool find", Some("usage-error")),
            ("EACCES: permission denied", Some("permission-denied")),
            ("File has not been read yet.", Some("edit-before-read")),
            ("KeyError: 'a'", None),
        ] {
            assert_eq!(signal_for(&signals, error).as_deref(), name, "{error}");
        }
    }

    #[test]
    fn refuses_a_signal_that_is_not_well_defined() {
        for (signal, problem) in [
            (
                user_signal("retry", Some("a"), None),
                "name: is empty or taken",
            ),
            (user_signal("a", None, None), "needs an `error`"),
            (user_signal("a", Some("("), None), "error: "),
            (user_signal("a", Some("a"), Some("b")), "bucket: use"),
        ] {
            let message = format!("{:#}", Signals::new(&[signal]).err().unwrap());
            assert!(message.contains(problem), "{message}");
        }
    }
}
