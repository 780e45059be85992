//! What the person types again and again: a skill or an instruction that is waiting to be written.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::findings::{Example, Typed};
use super::occurrences::{Occurrence, Said};
use super::similar;
use crate::analysis::cost::SessionInfo;
use crate::model::{DeniedBy, Event, EventKind, Outcome, PromptSource};
use crate::timeline::Session;
use crate::util::text;
use crate::util::time::Time;

/// Only the latest are kept, which bounds memory.
const MAX_SENTENCES: usize = 20_000;
const SENTENCES_PER_MESSAGE: usize = 6;
const LONGEST_SENTENCE: usize = 200;
/// A message of more characters is mostly pasted.
const LONGEST_TYPED: usize = 600;
const CORRECTION_SESSIONS: usize = 3;
/// Requests resemble each other by chance more often.
const REQUEST_SESSIONS: usize = 4;
const MAX_REPEATS: usize = 10;

pub struct Sentence {
    text: String,
    index: usize,
    time: Option<Time>,
    /// The person stopped the agent, or refused its call, to say it.
    corrects: bool,
}

/// What the person typed in one session. A slash command is a skill already.
pub fn sentences(session: &Session, is_counted: impl Fn(&Event) -> bool) -> Vec<Sentence> {
    let mut found = Vec::new();
    let mut stopped = false;
    let events = session.events.iter().enumerate();
    for (index, event) in events.filter(|(_, event)| event.is_main()) {
        let is_typed = match &event.kind {
            EventKind::Prompt { via, .. } => *via != PromptSource::Command,
            EventKind::Tool(call) => {
                stopped = call.outcome == Outcome::Interrupted
                    || call.denied_by == Some(DeniedBy::Person);
                stopped
            }
            EventKind::Interrupt => {
                stopped = true;
                false
            }
            _ => false,
        };
        if let Some(message) = event.user_words().filter(|_| is_typed && is_counted(event)) {
            found.extend(split(message).map(|text| Sentence {
                text,
                index,
                time: event.ts.or(session.modified),
                corrects: stopped,
            }));
            stopped = false;
        }
    }
    found
}

/// Of a long message only the first line counts, and not if it just hands over a document.
fn split(message: &str) -> impl Iterator<Item = String> {
    let mut lines = message.lines().filter(|line| !line.trim().is_empty());
    let own = match message.chars().nth(LONGEST_TYPED) {
        None => message,
        Some(_) => match (lines.next(), lines.next()) {
            (_, Some(second)) if second.starts_with('#') => "",
            (first, _) => first.unwrap_or(""),
        },
    };
    let before_code = own.split("```").next().unwrap_or("");
    before_code
        .split(['\n', '。', '？', '！', '؟', '।', '?', '!'])
        .flat_map(|part| part.split(". "))
        .map(|sentence| text::line(sentence, LONGEST_SENTENCE))
        .filter(|sentence| !sentence.is_empty())
        .take(SENTENCES_PER_MESSAGE)
}

/// Each sentence, with its session's position in the scan.
#[derive(Default)]
pub struct Repeats(Vec<(usize, Sentence)>);

impl Repeats {
    pub fn add(&mut self, session: usize, sentences: Vec<Sentence>) {
        self.0.extend(sentences.into_iter().map(|it| (session, it)));
        if self.0.len() > 2 * MAX_SENTENCES {
            self.keep_latest();
        }
    }

    fn keep_latest(&mut self) {
        self.0.sort_by_key(|(_, sentence)| Reverse(sentence.time));
        self.0.truncate(MAX_SENTENCES);
    }

    /// Each time that something repeated was typed, in the order of the sessions.
    pub fn finish(mut self, sessions: &[&SessionInfo]) -> Vec<(usize, Occurrence)> {
        self.keep_latest();
        let message = |at: usize| (self.0[at].0, self.0[at].1.index);
        let mut taken = BTreeSet::new();
        // A message counts once, so several sentences that always go together are one habit.
        let recurs = |mut group: Vec<usize>| {
            let (size, mut own) = (group.len(), BTreeSet::new());
            group.retain(|&at| !taken.contains(&message(at)) && own.insert(message(at)));
            let sessions: BTreeSet<_> = own.iter().map(|(session, _)| *session).collect();
            let fewest = match self.typed(&group) {
                Typed::Correction => CORRECTION_SESSIONS,
                Typed::Request => REQUEST_SESSIONS,
            };
            (sessions.len() >= fewest && 4 * group.len() >= size).then(|| {
                taken.extend(own);
                group
            })
        };
        let groups = similar::groups(self.0.iter().map(|(_, sentence)| sentence.text.as_str()));
        let repeats = groups.into_iter().filter_map(recurs).take(MAX_REPEATS);
        let mut all: Vec<_> = repeats
            .flat_map(|group| self.occurrences(&group, sessions))
            .collect();
        all.sort_by_key(|(session, _)| *session);
        all
    }

    fn typed(&self, group: &[usize]) -> Typed {
        let corrections = group.iter().filter(|&&at| self.0[at].1.corrects);
        if 2 * corrections.count() > group.len() {
            Typed::Correction
        } else {
            Typed::Request
        }
    }

    /// Neither the key nor the wording is made from the words, since both are shared.
    fn occurrences(&self, group: &[usize], sessions: &[&SessionInfo]) -> Vec<(usize, Occurrence)> {
        let members = group.iter().map(|&at| &self.0[at]);
        let Some((session, first)) = members.clone().min_by_key(|(_, said)| said.time) else {
            return Vec::new();
        };
        let typed = self.typed(group);
        let (id, event) = (&sessions[*session].session_id, first.index + 1);
        let wording = format!(
            "a {typed} that keeps being typed, first at event {event} of {}",
            text::short_id(id)
        );
        let occurrence = |(rank, (session, said)): (usize, &(usize, Sentence))| {
            let occurrence = Occurrence {
                key: format!("typed {id} {event}"),
                signal: None,
                wording: wording.clone(),
                cost: Default::default(),
                is_routine: false,
                said: Some(Said {
                    typed,
                    rank,
                    text: said.text.clone(),
                }),
                example: Example {
                    session_id: sessions[*session].session_id.clone(),
                    event: said.index + 1,
                    ..Default::default()
                },
            };
            (*session, occurrence)
        };
        members.enumerate().map(occurrence).collect()
    }
}
