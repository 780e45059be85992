//! How a Claude Code call ended. Hooks and transcripts hold the same shapes.

use crate::hosts::ReadOptions;
use crate::hosts::call;
use crate::model::{DeniedBy, Outcome, ToolCall};
use crate::util::json::Json;
use crate::util::text::{self, contains_any, starts_with_any};

/// `response` is the structured result, and `content` what the model saw. Either may be absent.
pub fn succeeded(tool: &mut ToolCall, response: Json, content: Json, options: ReadOptions) {
    let launched = || {
        content
            .start(60)
            .is_some_and(|said| said.starts_with("Command running in background"))
    };
    tool.background = response.get("backgroundTaskId").exists()
        || response.get("status").is("async_launched")
        || tool.is_shell() && launched();
    tool.outcome = match () {
        _ if tool.background => Outcome::Unknown,
        _ if response.get("interrupted").is_true() && !content.exists() => Outcome::Interrupted,
        _ if response.get("interrupted").is_true() => Outcome::Unknown,
        _ => Outcome::Ok,
    };
    call::summarise(tool, options, || {
        match response.is_object() && !content.exists() {
            true => format!(
                "{}\n{}",
                call::output(response.get("stdout")),
                call::output(response.get("stderr"))
            )
            .into(),
            false => call::output(if content.exists() { content } else { response }),
        }
    });
}

/// `record` is the payload or transcript record, which on newer clients says more than the text.
pub fn failed(tool: &mut ToolCall, said: &str, record: Json, options: ReadOptions) {
    let said = said
        .trim()
        .trim_start_matches("<tool_use_error>")
        .trim_end_matches("</tool_use_error>");
    let stopped = record.get("is_interrupt").is_true()
        || record.get("toolCallEnded").is("stopped_during_run");
    if stopped || said.starts_with("[Request interrupted") {
        tool.outcome = Outcome::Interrupted;
    } else if record.get("toolDenialByPerson").is_true() || tool.is_shell() && is_spoken(said) {
        call::deny(tool, DeniedBy::Person);
    } else if let Some(by) = denier(said).or(record
        .get("toolDenialKind")
        .exists()
        .then_some(DeniedBy::Rule))
    {
        call::deny(tool, by);
    } else {
        tool.exit_code = exit_code(said);
        call::fail(tool, said, options);
    }
}

/// A batch has no error flag. Text that is not plainly a failure may be a file's, and is not kept.
pub fn from_text_alone(tool: &mut ToolCall, said: &str, options: ReadOptions) {
    if said.starts_with("<tool_use_error>")
        || tool.is_shell() && exit_code(said).is_some()
        || denier(said).is_some()
    {
        failed(tool, said, Json::default(), options);
    }
}

/// Early 2.0 clients stored the user's reason for a refusal as the command's error, with nothing to mark it.
fn is_spoken(said: &str) -> bool {
    let one_unlabelled_line = !said.contains('\n')
        && !said.contains(": ")
        && exit_code(said).is_none()
        && denier(said).is_none();
    one_unlabelled_line
        && text::has_phrase(
            &text::words(text::head(said, 400)),
            &["i", "i'd", "we", "let's", "please", "don't", "instead"],
        )
}

fn exit_code(said: &str) -> Option<i32> {
    said.trim_start_matches("Error: ")
        .strip_prefix("Exit code ")?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

fn denier(said: &str) -> Option<DeniedBy> {
    let opening = text::head(said.lines().next()?, 300);
    let by_rule = starts_with_any(
        opening,
        &[
            "Permission to use ",
            "Permission for this ",
            "Claude requested permissions",
            "Auto mode ",
            "Execute skill: ",
            "PreToolUse:",
            "Hook PreToolUse",
            "This command requires approval",
            "This Bash command contains multiple operations",
        ],
    ) || contains_any(
        opening,
        &[
            "was blocked. For security",
            "denied by your permission settings",
        ],
    );
    match () {
        _ if opening.starts_with("The user doesn't want to") => Some(DeniedBy::Person),
        _ => by_rule.then_some(DeniedBy::Rule),
    }
}

#[test]
fn each_wording_of_a_refusal_names_who_refused() {
    for said in [
        "Permission to use Write has been denied.",
        "Permission for this action was denied",
        "Claude requested permissions to write to a.txt",
        "Auto mode refused it",
        "Execute skill: debug",
        "PreToolUse:Bash hook error",
        "Hook PreToolUse:Bash denied this tool",
        "This command requires approval",
        "This Bash command contains multiple operations",
        "cd to /srv was blocked. For security, stay here",
        "That folder is denied by your permission settings.",
    ] {
        assert_eq!(denier(said), Some(DeniedBy::Rule), "{said}");
    }
    assert_eq!(
        denier("The user doesn't want to proceed"),
        Some(DeniedBy::Person)
    );
    assert_eq!(
        denier("Exit code 1\nPermission to use the key was denied"),
        None
    );
}
