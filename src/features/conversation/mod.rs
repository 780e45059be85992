//! A session as a conversation: its events, with all that the model said between them.

mod call;
mod layout;
pub mod markdown;
mod outcome;
pub mod page;
mod reply;
mod subagents;
mod views;

use std::collections::HashMap;

use serde::Serialize;

use super::entries::Entry;
use crate::analysis::judge::{self, Evidence, Verdict};
use crate::model::{Event, EventKind, Origin, Outcome, Passage, PromptSource, StartSource};
use crate::timeline::{CallPassages, Session};
use crate::util::time::Time;
pub use call::Call;
use subagents::Subagent;
pub use subagents::agent_tag;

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
    /// The events that a link finds here: its own, and those that have no step.
    #[serde(skip)]
    pub events: Vec<usize>,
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
        /// As of the moment of the claim.
        reason: String,
        /// The sentence that makes the claim.
        quote: Option<String>,
        /// The numbers of the calls that it rests on, the deciding one first.
        runs: Vec<usize>,
    },
    /// Any other event.
    Note {
        label: String,
        text: String,
        warning: bool,
    },
}

impl Step {
    /// Whether a rewind took it back. That takes back words, and not what a call did.
    pub fn is_taken_back(&self) -> bool {
        self.undone && self.call().is_none()
    }

    fn call(&self) -> Option<&Call> {
        match &self.what {
            What::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// `entries` are all of the session's.
pub fn steps(session: &Session, entries: &[Entry]) -> Vec<Step> {
    let mut said: Vec<_> = session.messages().collect();
    said.sort_by_key(|passage| passage.ts);
    let mut said = said.into_iter().peekable();
    let mut teller = Teller {
        steps: Vec::new(),
        folder: Folder::of(session),
        of_calls: CallPassages::of(session),
        subagents: subagents::of(session),
        in_background: (session.tools().filter(|(_, call)| call.background))
            .filter_map(|(index, call)| Some((call.tool_use_id.as_deref()?, index + 1)))
            .collect(),
        latest: HashMap::new(),
        unplaced: Vec::new(),
        in_undone_turn: false,
        has_spoken: false,
    };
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

/// The session's folder. Paths are shown relative to it.
struct Folder(Option<String>);

impl Folder {
    fn of(session: &Session) -> Self {
        let cwd = session.context.cwd.as_ref().filter(|cwd| cwd.len() > 1);
        Self(cwd.map(|cwd| format!("{cwd}/")))
    }

    fn relative(&self, text: &str) -> String {
        match &self.0 {
            Some(folder) => text.replace(folder, ""),
            None => text.into(),
        }
    }
}

struct Teller<'a> {
    steps: Vec<Step>,
    folder: Folder,
    of_calls: CallPassages<'a>,
    subagents: HashMap<String, Subagent>,
    /// The number of each call that went on in the background, by its id.
    in_background: HashMap<&'a str, usize>,
    /// The place of each agent's latest step.
    latest: HashMap<Option<String>, usize>,
    /// Events that have no step, and none before them to stand with.
    unplaced: Vec<usize>,
    in_undone_turn: bool,
    /// The main agent has said something since its last stop.
    has_spoken: bool,
}

impl<'a> Teller<'a> {
    fn push(&mut self, mut step: Step) {
        step.events.append(&mut self.unplaced);
        self.latest.insert(step.agent_id.clone(), self.steps.len());
        self.steps.push(step);
    }

    fn message(&mut self, n: usize, message: &Passage) {
        self.has_spoken |= message.agent_id.is_none();
        self.push(Step {
            n,
            ts: message.ts,
            agent_id: message.agent_id.clone(),
            undone: self.in_undone_turn,
            origin: Some(message.origin.clone()),
            what: What::Model {
                text: message.text.trim().into(),
            },
            failed: false,
            events: Vec::new(),
        });
    }

    fn event(&mut self, entry: &Entry<'a>) {
        let event = entry.event;
        self.in_undone_turn = event.undone;
        let step = |what, events| Step {
            n: entry.n,
            ts: event.ts,
            agent_id: event.agent_id.clone(),
            undone: event.undone,
            origin: event.origin.clone(),
            what,
            failed: event.is_failure(),
            events,
        };
        match (self.describe(event), self.latest.get(&event.agent_id)) {
            (Some(what), _) => self.push(step(what, vec![entry.n])),
            (None, Some(&latest)) => self.steps[latest].events.push(entry.n),
            (None, None) => self.unplaced.push(entry.n),
        }
        let user_words = event.tool().and_then(|call| call.user_words.clone());
        let of_phase = entry.phase_evidence.iter();
        let of_claims = entry.verdicts.iter().zip(event.claims());
        let more = (user_words.map(|text| What::User { text }).into_iter())
            .chain(of_phase.map(|evidence| verdict("phase".into(), evidence, None)))
            .chain(of_claims.map(|(judged, claim)| {
                let name = format!("{} claim", judged.kind);
                verdict(name, &judged.evidence, claim.quote.clone())
            }));
        more.for_each(|what| self.push(step(what, Vec::new())));
    }

    /// `None` for an event that goes without saying, or that other steps show.
    fn describe(&mut self, event: &'a Event) -> Option<What> {
        let note = |label: &str, text: String, warning| What::Note {
            label: label.replace('_', " "),
            text: self.folder.relative(&text),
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
            EventKind::Tool(call) | EventKind::Check(call) => {
                What::Call(Call::new(call, self.of_calls.at(event), &self.folder)?)
            }
            EventKind::AgentStart { .. } => {
                let subagent = self.subagents.get(event.agent_id.as_ref()?)?;
                note("subagent", subagent.name(), false)
            }
            EventKind::AgentStop { .. }
            | EventKind::SessionStart {
                source: StartSource::Startup,
                ..
            } => return None,
            EventKind::Phase(phase) => {
                let text = [phase.describe()].into_iter().chain(phase.note.clone());
                note("phase", text.collect::<Vec<_>>().join(": "), false)
            }
            EventKind::Background { tool_use_id, .. } => {
                let started = self.in_background.get(tool_use_id.as_str());
                let call = started.map_or("a call".into(), |n| format!("step {n}"));
                let text = event.describe().replacen(tool_use_id, &call, 1);
                note("background", text, false)
            }
            EventKind::Interrupt => note("interrupted", String::new(), true),
            EventKind::Compact { trigger } => note("compaction", trigger.to_string(), true),
            EventKind::ApiError { .. } => note("API error", event.describe(), true),
            EventKind::Lost { .. } => note("lost", event.describe(), true),
            _ => note(event.name(), event.describe(), false),
        })
    }
}

fn verdict(claim: String, evidence: &Evidence, quote: Option<String>) -> What {
    What::Verdict {
        claim,
        verdict: evidence.verdict,
        reason: judge::in_retrospect(evidence.fact()),
        quote,
        runs: evidence.calls.iter().map(|index| index + 1).collect(),
    }
}
