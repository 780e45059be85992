//! What the user asked for, and which request a piece of work goes back to.

pub mod efforts;
pub mod work;

use efforts::Request;

use crate::english::prompt::Ask;
use crate::facts::Facts;

/// The requests that led to an event.
#[derive(Default)]
pub struct Behind<'a> {
    /// The request that started the work.
    pub request: Option<&'a str>,
    /// The last words before the event, such as "commit it", if they are not that request.
    pub follow_up: Option<&'a str>,
}

impl<'a> Behind<'a> {
    /// The requests behind the single step that the event at `index` takes.
    pub fn step(facts: &Facts<'a>, index: usize) -> Self {
        let turns = efforts::before(facts, index + 1);
        Self::of(&turns, work::latest(&turns))
    }

    /// The requests behind all that was done after the event at `since`, up to that at `index`.
    pub fn work(facts: &Facts<'a>, since: Option<usize>, index: usize) -> Self {
        let turns = efforts::before(facts, index + 1);
        let earlier = since.map_or(0, |since| efforts::before(facts, since).len());
        let first = earlier.min(turns.len());
        let lead = work::in_hand(&turns[first..]).map(|at| first + at);
        Self::of(&turns, lead.or_else(|| work::latest(&turns)))
    }

    fn of(turns: &[Request<'a>], lead: Option<usize>) -> Self {
        let names_work = |turn: &Request| !matches!(turn.ask, Ask::Assent | Ask::Chore);
        let lead = lead.or_else(|| turns.iter().rposition(names_work));
        let Some((lead, later)) = turns[lead.unwrap_or(0)..].split_first() else {
            return Self::default();
        };
        Self {
            request: Some(lead.text),
            follow_up: later.last().map(|turn| turn.text),
        }
    }
}
