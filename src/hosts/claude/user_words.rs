//! What a person typed in reply to a call, without the client's wording around it.

use super::wire::ToolResponse;
use crate::hosts::call;
use crate::model::ToolCall;
use crate::util::json::Json;
use crate::util::text::{self, starts_with_any};

/// Adds to a call's words, unless it has these already.
pub fn add(call: &mut ToolCall, words: &str) {
    let words = words.trim();
    match &mut call.user_words {
        _ if words.is_empty() => {}
        Some(known) if known.ends_with(words) => {}
        Some(known) => *known = format!("{known}\n{words}"),
        None => call.user_words = Some(words.into()),
    }
}

/// The reason in the text of a refusal.
pub fn add_reason(call: &mut ToolCall, refusal: &str) {
    const LEAD_INS: [&str; 2] = ["he user said:", "reason for the rejection:"];
    // The client writes these itself when the person leaves a list of questions unfinished.
    const UNFINISHED: &[&str] = &["The user wants to clarify", "The user has indicated"];
    let opening = text::head(refusal, 400);
    let ends = LEAD_INS.map(|lead_in| Some(opening.find(lead_in)? + lead_in.len()));
    let Some(start) = ends.into_iter().flatten().min() else {
        return;
    };
    let reason = before(&refusal[start..], "\n\nNote: The user's next message");
    let reason = before(reason, "<system-reminder>").trim();
    if !starts_with_any(reason, UNFINISHED) {
        return add(call, reason);
    }
    for answer in reason
        .lines()
        .filter_map(|line| line.trim().strip_prefix("Answer: "))
    {
        add(call, answer);
    }
}

/// The answers to the model's questions. `content` is what the model saw of them.
pub fn add_answers(call: &mut ToolCall, response: &ToolResponse, content: Json) {
    if !response.answers.exists() {
        return add_quoted_answers(call, &call::output(content));
    }
    for (question, answer) in response.answers.fields() {
        for choice in answer.items().chain([answer]).filter_map(Json::text) {
            add(call, &choice);
        }
        let annotation = response
            .annotations
            .fields()
            .find(|(key, _)| key.raw() == question.raw());
        if let Some(notes) = annotation.and_then(|(_, value)| value.get("notes").text()) {
            add(call, &notes);
        }
    }
}

/// Reads `"question"="answer", "question"="answer".`
fn add_quoted_answers(call: &mut ToolCall, output: &str) {
    for part in output.split("\"=\"").skip(1) {
        if let Some((answer, _)) = part.rsplit_once("\", \"").or(part.rsplit_once('"')) {
            add(call, answer);
        }
    }
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(before, _)| before)
}
