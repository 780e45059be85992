//! The matches in one session. Only its masked texts are looked at.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::query::Query;
use crate::facts::{Facts, command_lines, commits};
use crate::model::{DiffLine, Event, EventKind, Origin, Passage, PassageKind};
use crate::shell::heredoc;
use crate::timeline::filter::Filter;
use crate::timeline::{CallPassages, Session};
use crate::util::text::{self, ELLIPSIS};
use crate::util::time::Time;

/// In the order in which they tell a reader what a session was about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Field {
    Title,
    Prompt,
    Commit,
    Reply,
    Error,
    Command,
    Edit,
    Path,
}

#[derive(Serialize)]
pub struct Match {
    pub session_id: String,
    /// The event's number in `show`. For a title or words in mid-turn, that of the event after.
    pub n: usize,
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    pub field: Field,
    pub text: String,
    pub origin: Option<Origin>,
    /// The terms of the query that the event has, in any of its texts.
    #[serde(skip)]
    pub terms: BTreeSet<usize>,
    /// The match is inside a word, as "race" is in "trace".
    #[serde(skip)]
    pub is_inside_word: bool,
}

type Texts<'a> = Vec<(Field, Cow<'a, str>)>;

/// One match for each event, message or title with any of the terms. None unless all occur.
pub fn of(facts: &Facts, filter: &Filter, query: &Query) -> Vec<Match> {
    let session = facts.session;
    let in_period = |ts: Option<Time>| filter.period.holds(ts.or(session.modified));
    let wants_words = filter.tool.is_none() && filter.error.is_none();
    let at = |index: usize, texts: Texts| {
        let found = first_match(&texts, query)?;
        let event = session.events.get(index)?;
        Some(Match {
            session_id: session.id.clone(),
            n: index + 1,
            ts: event.ts,
            agent_id: event.agent_id.clone(),
            field: found.field,
            text: found.excerpt,
            origin: event.origin.clone(),
            terms: found.terms,
            is_inside_word: found.is_inside_word,
        })
    };

    let mut matches = Vec::new();
    let mut subjects = commit_subjects(facts);
    let of_calls = CallPassages::of(session);
    let has_messages = session.messages().next().is_some();
    let events = session.events.iter().enumerate();
    let mut events = events.filter(|(_, event)| in_period(event.ts)).peekable();
    let title = &session.host_title.text;
    if let Some((first, _)) = events.peek().filter(|_| wants_words && !title.is_empty()) {
        let found = at(*first, vec![(Field::Title, title.into())]);
        matches.extend(found.map(|found| Match {
            origin: None,
            ..found
        }));
    }
    for (index, event) in events {
        let is_wanted = event
            .tool()
            .map_or(wants_words, |call| filter.passes_call(call));
        // A closing message is among the passages too, and uncut there.
        let is_repeated = matches!(event.kind, EventKind::Stop { .. }) && has_messages;
        if is_wanted && !is_repeated {
            let mut texts = texts(event);
            texts.extend(subjects.remove(&index).unwrap_or_default());
            texts.extend(of_calls.at(event).iter().filter_map(|it| changed_lines(it)));
            matches.extend(at(index, texts));
        }
    }
    let said = session.messages();
    for said in said.filter(|said| wants_words && in_period(said.ts)) {
        let found = at(
            event_after(session, said),
            vec![(Field::Reply, (&said.text).into())],
        );
        matches.extend(found.map(|found| Match {
            ts: said.ts,
            agent_id: said.agent_id.clone(),
            origin: Some(said.origin.clone()),
            ..found
        }));
    }

    let found: BTreeSet<_> = matches.iter().flat_map(|found| &found.terms).collect();
    if found.len() < query.terms() {
        matches.clear();
    }
    matches
}

fn texts(event: &Event) -> Texts<'_> {
    fn named(field: Field, text: &Option<String>) -> Option<(Field, Cow<'_, str>)> {
        Some((field, text.as_ref()?.into()))
    }
    match &event.kind {
        EventKind::Prompt { text, .. } => Vec::from_iter(named(Field::Prompt, text)),
        EventKind::Stop { text, .. } => Vec::from_iter(named(Field::Reply, text)),
        EventKind::Tool(call) => {
            // A heredoc's hash could confirm a guess at its body.
            let command = call.command.as_deref().map(heredoc::without_notes);
            (command
                .map(|line| (Field::Command, line.into()))
                .into_iter())
            .chain(named(Field::Error, &call.error))
            .chain(call.files().map(|path| (Field::Path, path.into())))
            .chain(named(Field::Prompt, &call.user_words))
            .collect()
        }
        _ => Vec::new(),
    }
}

/// The lines that a diff adds or removes, as the file has them.
fn changed_lines(passage: &Passage) -> Option<(Field, Cow<'static, str>)> {
    let lines = passage.text.split_inclusive('\n');
    let changed = lines.filter(|line| DiffLine::of(line).is_change());
    matches!(passage.kind, PassageKind::Diff { .. })
        .then(|| (Field::Edit, changed.map(|line| &line[1..]).collect()))
}

/// By the index of the call that made them.
fn commit_subjects(facts: &Facts) -> HashMap<usize, Texts<'static>> {
    let mut subjects: HashMap<_, Texts> = HashMap::new();
    for commit in commits::of(&command_lines::of(facts)) {
        let subject = commit
            .subject
            .map(|subject| (Field::Commit, subject.to_owned().into()));
        subjects
            .entry(commit.line.index)
            .or_default()
            .extend(subject);
    }
    subjects
}

/// The index of the agent's first event that is not before the passage, or else of the last event.
fn event_after(session: &Session, passage: &Passage) -> usize {
    let events = &session.events;
    let earlier = events.partition_point(|event| event.ts < passage.ts);
    let own = (earlier..events.len()).find(|&at| events[at].agent_id == passage.agent_id);
    own.unwrap_or(events.len().saturating_sub(1))
}

/// What some texts have of a query.
struct FirstMatch {
    field: Field,
    excerpt: String,
    is_inside_word: bool,
    terms: BTreeSet<usize>,
}

/// The first place with a term, and the terms that any of the texts has.
fn first_match(texts: &Texts, query: &Query) -> Option<FirstMatch> {
    let mut first = None;
    for (field, text) in texts {
        for place in query.find(text) {
            let start = place.bytes.start;
            let first = first.get_or_insert_with(|| FirstMatch {
                field: *field,
                excerpt: excerpt(text, start),
                is_inside_word: text[..start].ends_with(|c: char| c.is_ascii_alphabetic()),
                terms: BTreeSet::new(),
            });
            first.terms.insert(place.term);
        }
    }
    first
}

/// One line of the text, from a little before the byte `at`.
fn excerpt(whole: &str, at: usize) -> String {
    let start = whole.floor_char_boundary(if at < 60 { 0 } else { at - 30 });
    let line = text::line(text::head(&whole[start..], 1000), 240);
    if start > 0 {
        format!("{ELLIPSIS}{line}")
    } else {
        line
    }
}
