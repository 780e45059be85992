//! Handoffs that only a transcript holds.
//!
//! Events keep no output of a call and only the start of a reply, so a transcript is read again
//! where its events show that it may hold one.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::hosts;
use crate::model::{Event, EventKind, Origin};
use crate::privacy::Policy;
use crate::timeline::Session;
use crate::util::time::Time;
use crate::util::{string_enum, text};

/// The ends of a prompt-only handoff, as transcripts hold them.
const OPENING: &str = "Continue this work now. Test each unverified claim";
const CLOSING: &str = "so it leaves a gap in the chain.";
/// An order to write a handoff. A mere mention of one, or of a new session, is none.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r" (write|give|create|make|draft|generate|prepare|produce|need|want) (\w+ ){0,4}",
        r"(hand ?off|hand ?over|continuation prompt|",
        r"(prompt|summary|notes) (\w+ ){1,6}(next|new|fresh|another) (session|agent|chat)) "
    ))
});
/// A shorter reply only says where a handoff is.
const SHORTEST_REPLY: usize = 400;

string_enum! {
    pub enum Form {
        Saved,
        PromptOnly,
        /// The model's own words, when it was asked for a handoff and made no call to sesslog.
        Reply,
    }
}

pub struct Unsaved {
    pub form: Form,
    pub place: Origin,
    pub ts: Option<Time>,
    /// Masked.
    pub text: String,
}

pub fn in_session(session: &Session, policy: &Policy) -> Vec<Unsaved> {
    let mut found = prompt_only(session);
    found.extend(replies(session));
    let folder = session.context.cwd.as_deref();
    for handoff in &mut found {
        let masked = policy.mask(&text::plain(&handoff.text));
        handoff.text = policy.without_excluded_lines(masked, folder);
    }
    found
}

fn prompt_only(session: &Session) -> Vec<Unsaved> {
    let saves: Vec<_> = session.events.iter().filter(|e| may_save(e)).collect();
    let Some(last) = saves.last() else {
        return Vec::new();
    };
    let origins = saves.iter().filter_map(|event| event.origin.as_ref());
    let files: BTreeSet<&Path> = origins
        .map(|origin| &*origin.file)
        .chain(session.transcript.as_deref())
        .collect();
    let mut found = Vec::new();
    for file in files {
        for (line, text) in hosts::texts_in(file, OPENING, &short_form_in) {
            let is_before = |at: &Origin| *at.file == *file && at.line <= line;
            let mut saves = saves.iter();
            let save = saves.rfind(|save| save.origin.as_ref().is_some_and(is_before));
            let file = file.into();
            found.push(Unsaved {
                form: Form::PromptOnly,
                place: Origin { file, line },
                ts: save.unwrap_or(last).ts,
                text,
            });
        }
    }
    found
}

fn may_save(event: &Event) -> bool {
    event.tool().is_some_and(|call| {
        let command = call.command.as_deref().unwrap_or("");
        call.name.ends_with("save_handoff") || command.contains("--prompt-only")
    })
}

/// A result may have the host's own words around it, and may itself be JSON.
fn short_form_in(result: &str) -> Option<String> {
    let body = text::between(result, OPENING, CLOSING)?;
    let handoff = format!("{OPENING}{body}{CLOSING}");
    if handoff.contains('\n') {
        return Some(handoff);
    }
    short_form_in(&serde_json::from_str::<String>(&format!("\"{handoff}\"")).ok()?)
}

fn replies(session: &Session) -> Vec<Unsaved> {
    let mut found = Vec::new();
    let mut is_asked_for = false;
    for event in session.events.iter().filter(|event| event.is_main()) {
        if let Some(request) = event.request() {
            is_asked_for |= REQUEST.is_match(&text::words(text::head(request, 400)));
        }
        if may_save(event) || matches!(event.kind, EventKind::Handoff { .. }) {
            is_asked_for = false;
        }
        if let EventKind::Stop { text, .. } = &event.kind
            && std::mem::take(&mut is_asked_for)
            && let Some(start) = text.as_ref().filter(|text| text.len() >= SHORTEST_REPLY)
            && let Some(place) = &event.origin
        {
            found.push(Unsaved {
                form: Form::Reply,
                place: place.clone(),
                ts: event.ts,
                text: whole_reply(start, place).unwrap_or_else(|| start.clone()),
            });
        }
    }
    found
}

/// The last text up to `place` that begins as `start` does.
fn whole_reply(start: &str, place: &Origin) -> Option<String> {
    let opening = text::head(start.trim_start(), 100);
    let needle = opening.split(|c: char| !c.is_ascii_alphanumeric());
    let needle = needle.max_by_key(|word| word.len())?;
    let reply = |text: &str| text.trim_start().starts_with(opening).then(|| text.into());
    let mut replies = hosts::texts_in(&place.file, needle, &reply).into_iter();
    Some(replies.rfind(|(line, _)| *line <= place.line)?.1)
}
