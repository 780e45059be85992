//! What the session is working on, in the user's words. The first line is the work in hand, and
//! each other line has a label that says how it bears on that.

use strum::IntoEnumIterator;

use crate::analysis::requests::efforts::{self, Request};
use crate::analysis::requests::work;
use crate::english::prompt::{Ask, asks, rules};
use crate::english::words::contains_phrase;
use crate::facts::Facts;
use crate::features::handoff::document::{Document, Section};
use crate::model::Event;
use crate::timeline::Session;
use crate::util::text;

const LEAD_CHARACTERS: usize = 1200;
const CONTEXT_CHARACTERS: usize = 600;
const FOLLOW_UP_CHARACTERS: usize = 200;
/// A request this short is often a step of the one before it.
const SHORT_BYTES: usize = 80;
const MAX_FOLLOW_UPS: usize = 4;
/// A request that names no more than this takes its subject from the reply before it.
const FEW_WORDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::EnumIter)]
pub enum Label {
    #[strum(to_string = "In the model's words: ")]
    Restated,
    #[strum(to_string = "The user's request: ")]
    Cited,
    #[strum(to_string = "In reply to the model's: ")]
    Proposal,
    #[strum(to_string = "Then: ")]
    FollowUp,
    #[strum(to_string = "Earlier request: ")]
    Earlier,
    #[strum(to_string = "Opening request: ")]
    Opening,
}

/// A line's label, and the rest of it.
pub fn parse(line: &str) -> (Option<Label>, &str) {
    Label::iter()
        .find_map(|label| Some((Some(label), line.strip_prefix(&label.to_string())?)))
        .unwrap_or((None, line))
}

/// The previous handoff's goal holds until the user starts other work.
pub fn of(facts: &Facts, previous: Option<&Document>) -> Vec<String> {
    let session = facts.session;
    let inherited = previous.map_or(&[][..], |previous| previous.items(Section::Goal));
    let mut turns = efforts::of(facts);
    turns.retain(|turn| !is_covered(turn.event, session, previous));
    let names_something = |turn: &Request| turn.ask != Ask::Assent;
    let first = turns.iter().position(names_something);
    let first = first.or((!turns.is_empty()).then_some(0));
    let fallback = first.filter(|_| inherited.is_empty());
    let Some(lead) = work::in_hand(&turns).or(fallback) else {
        return inherited.to_vec();
    };

    let turn = &turns[lead];
    let mut lines = vec![quote(turn.text, LEAD_CHARACTERS)];
    if asks::subject(turn.text).len() <= FEW_WORDS {
        lines.extend(proposal(turn));
    }
    lines.extend(follow_ups(&turns[lead + 1..]));
    let opening = match fallback {
        Some(first) => (first < lead).then(|| quote(turns[first].text, LEAD_CHARACTERS)),
        None => opening_of(inherited).map(str::to_owned),
    };
    if turn.text.len() < SHORT_BYTES
        && let Some(earlier) = work::in_hand(&turns[..lead]).filter(|at| Some(*at) != fallback)
        && turns[earlier].text != turn.text
    {
        let request = quote(turns[earlier].text, CONTEXT_CHARACTERS);
        lines.push(format!("{}{request}", Label::Earlier));
    }
    let opening = opening.filter(|opening| *opening != lines[0]);
    lines.extend(opening.map(|opening| format!("{}{opening}", Label::Opening)));
    lines.extend(added_by_hand(inherited));
    lines
}

/// Whether the session's own earlier handoff already took account of this event.
pub fn is_covered(event: &Event, session: &Session, previous: Option<&Document>) -> bool {
    previous.is_some_and(|previous| {
        let front = &previous.front_matter;
        front.session_id.as_ref() == Some(&session.id)
            && event.ts.is_some()
            && event.ts <= front.created
    })
}

/// The line for a message that the model names as the goal.
pub fn cited(message: &str, turn: usize) -> String {
    let request = quote(message, LEAD_CHARACTERS);
    format!("{}{request} (turn {turn})", Label::Cited)
}

/// The goal with the model's own labelled lines in place of the work in hand.
pub fn restated(lines: Vec<String>, mut stated: Vec<String>) -> Vec<String> {
    if stated.is_empty() {
        return lines;
    }
    stated.extend(opening_of(&lines).map(|opening| format!("{}{opening}", Label::Opening)));
    stated.extend(added_by_hand(&lines));
    stated
}

/// A goal that names no opening request leads with it, or cites it.
fn opening_of(lines: &[String]) -> Option<&str> {
    let with = |lines: &[String], label| lines.iter().position(|line| parse(line).0 == label);
    let at = with(lines, Some(Label::Opening))
        .or(with(lines.get(..1)?, None))
        .or(with(lines, Some(Label::Cited)))?;
    Some(parse(&lines[at]).1)
}

fn added_by_hand(lines: &[String]) -> impl Iterator<Item = String> {
    let rest = lines.iter().skip(1);
    rest.filter(|line| parse(line).0.is_none()).cloned()
}

/// The latest few follow-ups. A bare "yes" is kept only with what it agreed to.
fn follow_ups(turns: &[Request]) -> Vec<String> {
    let agreed = turns
        .iter()
        .rposition(|turn| turn.ask == Ask::Assent && turn.did_work());
    let shown = turns.iter().enumerate().filter(|(at, turn)| {
        Some(*at) == agreed || turn.ask != Ask::Assent && at + MAX_FOLLOW_UPS >= turns.len()
    });
    let lines = shown.flat_map(|(at, turn)| {
        let own = rules::question_over_page(turn.text).unwrap_or(turn.text);
        let request = quote(own, FOLLOW_UP_CHARACTERS);
        let line = format!("{}{request}", Label::FollowUp);
        std::iter::once(line).chain(proposal(turn).filter(|_| Some(at) == agreed))
    });
    lines.collect()
}

/// What the model had just said. A plan opens with its subject, and a reply ends with its offer.
fn proposal(turn: &Request) -> Option<String> {
    let reply = turn.answers?;
    let words = text::words(text::head(turn.text, 400));
    let excerpt = if contains_phrase(&words, &["plan"]) {
        quote(reply, LEAD_CHARACTERS)
    } else {
        let start = reply.floor_char_boundary(reply.len().saturating_sub(CONTEXT_CHARACTERS));
        match reply[start..].split_once(char::is_whitespace) {
            Some((_, end)) if start > 0 => quote(&format!("{}{end}", text::ELLIPSIS), usize::MAX),
            _ => quote(&reply[start..], usize::MAX),
        }
    };
    Some(format!("{}{excerpt}", Label::Proposal))
}

fn quote(words: &str, characters: usize) -> String {
    format!("\"{}\"", text::line(text::head(words, 8000), characters))
}
