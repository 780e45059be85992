//! The user's requests, each with what the agent did about it.

use crate::english::prompt::{Ask, Reading, rules};
use crate::facts::Facts;
use crate::model::{Event, EventKind};
use crate::util::text;

/// This many calls are work, even if no file was edited.
const CALLS_OF_WORK: usize = 15;

pub struct Request<'a> {
    pub event: &'a Event,
    pub text: &'a str,
    pub ask: Ask,
    /// The model's closing words that it answers.
    pub answers: Option<&'a str>,
    pub calls: usize,
    edits: usize,
    /// The agent ended its turn after it.
    pub finished: bool,
}

impl Request<'_> {
    pub fn edited(&self) -> bool {
        self.edits > 0
    }

    /// The calls, with each edit counted three times.
    pub fn effort(&self) -> usize {
        self.calls + 2 * self.edits
    }

    pub fn did_work(&self) -> bool {
        self.edited() || self.calls >= CALLS_OF_WORK
    }

    /// Asking for a handoff, or to resume one, is no part of the work that is handed off.
    fn is_about_the_handoff(&self) -> bool {
        let opening = text::head(self.text, 300).to_lowercase();
        let names = ["handoff", "hand off", "hand-off", "hand this off"];
        let resumes = opening.contains("handoff resume")
            || text::starts_with_any(&opening, &["resume", "pick up", "continue", "# handoff"]);
        opening.starts_with("/sesslog:")
            || text::contains_any(&opening, &names)
                && (resumes || self.text.len() < 200 && !self.edited())
    }
}

/// All the requests, those from before a fork included.
pub fn of<'a>(facts: &Facts<'a>) -> Vec<Request<'a>> {
    before(facts, facts.session.events.len())
}

/// The requests as they stood before the event at `end`.
pub fn before<'a>(facts: &Facts<'a>, end: usize) -> Vec<Request<'a>> {
    let mut requests: Vec<Request> = Vec::new();
    let mut reply = None;
    let mut working = 0;
    let events = facts
        .whole_history()
        .take(facts.session.inherited.len() + end);
    for (index, event) in events.filter(|(_, event)| !event.undone) {
        if let Some(request) = event.request()
            && let Some(Reading { ask, .. }) = facts.prompt(index)
        {
            let ask = match ask {
                Ask::Task if rules::question_over_page(request).is_some() => Ask::Question,
                Ask::Task if rules::is_only_orders(request) => Ask::Feedback,
                _ => ask,
            };
            // A remark typed in the middle of a turn does not take over that turn's work.
            if ask == Ask::Task || !facts.turns().is_joined_by(index) {
                working = requests.len();
            }
            requests.push(Request {
                event,
                text: request,
                ask,
                answers: reply.take(),
                calls: 0,
                edits: 0,
                finished: false,
            });
        } else if let (Some(call), Some(turn)) = (event.tool(), requests.get_mut(working)) {
            turn.calls += usize::from(!call.is_bookkeeping());
            turn.edits += usize::from(call.edits_files());
        } else if let (EventKind::Stop { text, .. }, true) = (&event.kind, event.is_main()) {
            reply = text.as_deref().or(reply);
            for turn in requests.iter_mut().rev().take_while(|turn| !turn.finished) {
                turn.finished = true;
            }
        }
    }
    requests.retain(|turn| !turn.is_about_the_handoff());
    requests
}
