//! A session as a conversation: its events, with all that the model said between them.

mod layout;
pub mod markdown;
pub mod page;
mod reply;

use std::collections::HashMap;

use serde::Serialize;

use super::entries::Entry;
use crate::analysis::judge::Verdict;
use crate::model::{
    Event, EventKind, Origin, Outcome, Passage, PromptSource, StartSource, ToolCall,
};
use crate::timeline::Session;
use crate::util::time::Time;

#[derive(Serialize)]
pub struct Step {
    /// The number of its event. A message of the model has that of the event after it.
    pub n: usize,
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    pub undone: bool,
    pub origin: Option<Origin>,
    #[serde(flatten)]
    pub what: What,
    /// It is a failed call, or a failed request to the model.
    #[serde(skip)]
    pub failed: bool,
}

#[derive(Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum What {
    User {
        text: String,
    },
    Model {
        text: String,
    },
    Call(Call),
    /// The judge's verdict on what the step before it claims.
    Verdict {
        claim: String,
        verdict: Verdict,
        reason: String,
    },
    /// Any other event.
    Note {
        label: String,
        text: String,
        warning: bool,
    },
}

#[derive(Serialize)]
pub struct Call {
    pub tool: String,
    pub subject: String,
    pub outcome: Outcome,
    /// How it ended, unless that was well, and how long it took.
    pub aside: String,
    /// What it printed if that was read, else the lines that a log keeps.
    pub output: String,
}

/// `entries` are all of the session's.
pub fn steps(session: &Session, entries: &[Entry]) -> Vec<Step> {
    let (printed, mut said): (Vec<_>, Vec<_>) =
        (session.passages.iter()).partition(|passage| passage.printed_by.is_some());
    said.sort_by_key(|passage| passage.ts);
    let mut said = said.into_iter().peekable();
    let mut teller = Teller {
        folder: (session.context.cwd.as_ref())
            .filter(|cwd| cwd.len() > 1)
            .map(|cwd| format!("{cwd}/")),
        ..Teller::default()
    };
    for output in printed {
        let id = output.printed_by.as_deref();
        teller.outputs.entry(id).or_default().push(output);
    }
    for entry in entries {
        while let Some(message) = said.next_if(|message| precedes(message, entry.event)) {
            teller.message(entry.n, message);
        }
        teller.event(entry);
    }
    said.for_each(|message| teller.message(entries.len() + 1, message));
    teller.steps
}

/// A file's order is truer than its clock, but an event that a hook logged is in another file.
fn precedes(message: &Passage, event: &Event) -> bool {
    let own_line = event
        .origin
        .as_ref()
        .filter(|at| at.file == message.origin.file);
    match own_line {
        // A call stands where it ended, and has the line at which it began.
        Some(at) if event.tool().is_none() || message.ts == event.ts => {
            message.origin.line <= at.line
        }
        _ => message.ts <= event.ts,
    }
}

#[derive(Default)]
struct Teller<'a> {
    steps: Vec<Step>,
    /// Paths are shown relative to this.
    folder: Option<String>,
    /// By the id of the call. Some providers give one id to many calls.
    outputs: HashMap<Option<&'a str>, Vec<&'a Passage>>,
    in_undone_turn: bool,
    /// The main agent has said something since its last stop.
    has_spoken: bool,
}

impl Teller<'_> {
    fn message(&mut self, n: usize, message: &Passage) {
        self.has_spoken |= message.agent_id.is_none();
        self.steps.push(Step {
            n,
            ts: message.ts,
            agent_id: message.agent_id.clone(),
            undone: self.in_undone_turn,
            origin: Some(message.origin.clone()),
            what: What::Model {
                text: message.text.trim().into(),
            },
            failed: false,
        });
    }

    fn event(&mut self, entry: &Entry) {
        let event = entry.event;
        self.in_undone_turn = event.undone;
        let user_words = event.tool().and_then(|call| call.user_words.clone());
        let of_phase = entry.evidence.flatten().map(|verdict| What::Verdict {
            claim: "phase".into(),
            verdict,
            reason: entry.evidence_reason.clone().unwrap_or_default(),
        });
        let of_claims = entry.verdicts.iter().map(|claim| What::Verdict {
            claim: format!("{} claim", claim.kind),
            verdict: claim.evidence.verdict,
            reason: claim.evidence.reason.clone(),
        });
        let all = (self.describe(event).into_iter())
            .chain(user_words.map(|text| What::User { text }))
            .chain(of_phase)
            .chain(of_claims);
        self.steps.extend(all.map(|what| Step {
            n: entry.n,
            ts: event.ts,
            agent_id: event.agent_id.clone(),
            undone: event.undone,
            origin: event.origin.clone(),
            what,
            failed: event.is_failure(),
        }));
    }

    /// `None` for an event that goes without saying, or that other steps show.
    fn describe(&mut self, event: &Event) -> Option<What> {
        let note = |label: &str, text: String, warning| What::Note {
            label: label.replace('_', " "),
            text: self.relative(text),
            warning,
        };
        Some(match &event.kind {
            EventKind::Prompt { text, via } => {
                let text = text.clone().unwrap_or_else(|| event.describe());
                match via {
                    PromptSource::Local => note("local", text, false),
                    _ => What::User { text },
                }
            }
            // Its text is the start of the last message, which stands in where that was not kept.
            EventKind::Stop { text, .. } => {
                let text = text.clone()?;
                if std::mem::take(&mut self.has_spoken) {
                    return None;
                }
                What::Model { text }
            }
            EventKind::Tool(call) if call.is_session_log() && call.outcome == Outcome::Ok => {
                return None;
            }
            EventKind::Tool(call) | EventKind::Check(call) => What::Call(self.call(event, call)),
            EventKind::AgentStop { .. }
            | EventKind::SessionStart {
                source: StartSource::Startup,
                ..
            } => return None,
            EventKind::Phase(phase) => {
                let text = [phase.describe()].into_iter().chain(phase.note.clone());
                note("phase", text.collect::<Vec<_>>().join(": "), false)
            }
            EventKind::Interrupt => note("interrupted", String::new(), true),
            EventKind::Compact { trigger } => note("compaction", trigger.to_string(), true),
            EventKind::ApiError { .. } => note("API error", event.describe(), true),
            EventKind::Lost { .. } => note("lost", event.describe(), true),
            _ => note(event.name(), event.describe(), false),
        })
    }

    fn call(&self, event: &Event, call: &ToolCall) -> Call {
        let outputs = self.outputs.get(&call.tool_use_id.as_deref());
        let output = outputs.and_then(|all| match all.as_slice() {
            [only] if only.origin.file != event.origin.as_ref()?.file => Some(only),
            all => all
                .iter()
                .find(|output| Some(&output.origin) == event.origin.as_ref()),
        });
        let output = output.map(|output| &output.text);
        let output = output.or(call.error.as_ref()).or(call.summary.as_ref());
        Call {
            tool: call.name.clone(),
            subject: self.relative(call.subject()),
            outcome: call.result(),
            aside: call.aside(),
            output: output
                .map_or("", |text| text.trim_matches('\n').trim_end())
                .into(),
        }
    }

    fn relative(&self, text: String) -> String {
        match &self.folder {
            Some(folder) => text.replace(folder, ""),
            None => text,
        }
    }
}

/// The end of a subagent's id, which tells it from the others. Ids can begin with their time.
pub fn agent_tag(id: &str) -> &str {
    id.get(id.len().saturating_sub(4)..).unwrap_or(id)
}
