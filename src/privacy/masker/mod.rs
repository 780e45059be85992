//! Masking secrets, then cutting. Every recorded text passes through here before it is stored or
//! shown.
//!
//! A token of a known shape is always masked. Any other value is judged by its look (`looks`)
//! together with the cue that a name (`named`), a phrase (`spaced`) or a program (`commands`)
//! gives, or else with a sign of a credential (`signs`) that is near it (`nearby`). What was
//! recognised once in a session is masked wherever it is met again (`known`).
//!
//! The built-in rules are a hand-written scanner, not regular expressions: a hook is a new process
//! on each call and would compile them every time.

mod commands;
mod known;
mod looks;
mod named;
mod names;
mod nearby;
mod patterns;
mod signs;
mod spaced;
mod stems;
mod tokens;
mod values;

use std::ops::Range;
use std::sync::Arc;

use regex_lite::Regex;

use crate::util::phrases::PrefixFilter;
use crate::util::text::{self, ELLIPSIS};
use known::Known;
pub use known::Mark;
pub use signs::{Sign, asked_for};

pub const MASK: &str = "[REDACTED]";

/// How far past a cut the rules look, so that a secret across the cut is still recognised.
const LOOKAHEAD: usize = 4096;

#[derive(Debug, Default)]
pub struct Masker {
    patterns: Arc<[Regex]>,
    known: Known,
    /// It serves one session, and remembers the secrets that it finds.
    learns: bool,
}

impl Masker {
    /// A user's pattern masks its first group if it has one, else all that it matches.
    pub fn new(patterns: Vec<Regex>) -> Self {
        Self {
            patterns: patterns.into(),
            ..Self::default()
        }
    }

    pub fn for_one_session(&self) -> Self {
        Self {
            patterns: self.patterns.clone(),
            known: Known::default(),
            learns: true,
        }
    }

    pub fn known(&self) -> Vec<Mark> {
        self.known.all()
    }

    pub fn recall(&self, marks: impl IntoIterator<Item = Mark>) {
        self.known.add(marks);
    }

    /// Masks the answer to a question that asked for a credential.
    pub fn mask_answer(&self, answer: &str, sign: Sign) -> String {
        let mut masked = answer.to_owned();
        for secret in Vec::from_iter(nearby::in_answer(answer, sign))
            .into_iter()
            .rev()
        {
            if self.learns {
                self.recall(Mark::of(&answer[secret.clone()]));
            }
            masked.replace_range(secret, MASK);
        }
        masked
    }

    /// Plain text with secrets masked, of any length.
    pub fn mask(&self, text: &str) -> String {
        self.clean(text, usize::MAX)
    }

    /// Plain text with secrets masked, of at most `limit` bytes and an ellipsis. Work is bounded by
    /// the limit.
    pub fn clean(&self, text: &str, limit: usize) -> String {
        let window = text::head(text, limit.saturating_add(2 * LOOKAHEAD));
        let plain = text::plain(window);
        let safe_length = if window.len() < text.len() {
            plain.len().saturating_sub(LOOKAHEAD)
        } else {
            plain.len()
        };
        let stop = plain.floor_char_boundary(safe_length.min(limit));

        let mut clean = String::with_capacity(stop);
        let mut at = 0;
        for secret in self
            .secrets(&plain, stop)
            .into_iter()
            .take_while(|secret| secret.start < stop)
        {
            if secret.start >= at {
                clean.push_str(&plain[at..secret.start]);
                clean.push_str(MASK);
            }
            at = at.max(secret.end);
        }
        clean.push_str(&plain[at.min(stop)..stop]);
        if at.max(stop) < plain.len() || window.len() < text.len() || clean.len() > limit {
            clean.truncate(clean.floor_char_boundary(limit));
            clean.push(ELLIPSIS);
        }
        clean
    }

    /// The secrets that begin before `stop`, and perhaps others, in order of their start.
    fn secrets(&self, text: &str, stop: usize) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let mut secrets: Vec<_> = tokens::private_keys(text).collect();
        let mut near = Vec::new();
        let mut from = 0;
        let mut latest = 0..0;
        while let Some(at) = next_candidate(bytes, from..stop) {
            // Skip only the secret itself: a second one can lie between a name and its value.
            if latest.contains(&at) {
                from = latest.end;
                continue;
            }
            let known = secrets.len();
            if named::SEPARATORS.contains(&bytes[at]) {
                secrets.extend(named::secret_at(text, at));
            } else if let Some(token) = tokens::secret_at(bytes, at) {
                secrets.push(token);
            } else if text.is_char_boundary(at) {
                if let Some((sign, word)) = signs::at(text, at) {
                    nearby::find_secrets(text, sign, word, &mut near);
                }
                if bytes[at].is_ascii() {
                    secrets.extend(spaced::secret_at(text, at));
                    commands::find_secrets(text, at, &mut secrets);
                }
            }
            from = at + 1;
            if let Some(secret) = secrets[known..].last_mut() {
                secret.end = values::full_end(text, secret);
                latest = secret.clone();
                secrets.extend(tokens::beside_key_id(text, &latest));
            }
        }
        secrets.sort_unstable_by_key(|secret| secret.start);
        // A rule that knows the syntax has the better idea of where a value starts.
        near.retain(|value| {
            let inside = secrets.partition_point(|secret| secret.start <= value.start);
            secrets
                .get(inside)
                .is_none_or(|secret| secret.start >= value.end)
        });
        secrets.extend(near);
        self.add_repeats(text, stop, &mut secrets);
        for pattern in self.patterns.iter() {
            patterns::find_secrets(pattern, text, stop, &mut secrets);
        }
        secrets.sort_unstable_by_key(|secret| secret.start);
        secrets
    }

    fn add_repeats(&self, text: &str, stop: usize, secrets: &mut Vec<Range<usize>>) {
        let found = secrets.iter().map(|secret| &text[secret.clone()]);
        let found = found.filter(|value| known::is_distinctive(value));
        let mut marks = Vec::from_iter(found.filter_map(Mark::of).take(known::MOST_MARKS));
        if self.learns && !marks.is_empty() {
            self.known.add(marks.drain(..));
        }
        marks.extend(self.known.all());
        if !marks.is_empty() {
            known::find(marks, text, stop, secrets);
        }
    }
}

/// The next place to look for a secret: a separator, or the start of a keyword or a token.
/// This sees every byte, so it only looks in two tables.
fn next_candidate(bytes: &[u8], within: Range<usize>) -> Option<usize> {
    static FILTER: PrefixFilter = {
        let mut filter = tokens::FILTER;
        filter.add(stems::STEMS);
        filter.add(spaced::KEYWORDS);
        signs::add_words(&mut filter);
        commands::add_programs(&mut filter);
        filter
    };
    static IS_SEPARATOR: [bool; 256] = {
        let mut table = [false; 256];
        let mut index = 0;
        while index < named::SEPARATORS.len() {
            table[named::SEPARATORS[index] as usize] = true;
            index += 1;
        }
        table
    };
    let ahead = bytes.get(within.start..bytes.len().min(within.end + 2))?;
    let found = ahead
        .windows(3)
        .position(|window| IS_SEPARATOR[window[0] as usize] | FILTER.may_start(window));
    // The last two bytes start no window, but may hold a separator and a value.
    let last = within.start.max(bytes.len().saturating_sub(2))..within.end;
    found.map(|at| within.start + at).or_else(|| {
        last.into_iter()
            .find(|&at| IS_SEPARATOR[bytes[at] as usize])
    })
}

/// Whether a field of this name holds a secret, whatever its value looks like.
pub fn is_secret_field(name: &str) -> bool {
    names::cue(name).is_some_and(|cue| cue > looks::Cue::Weak)
}

/// Rewrites every string in a JSON value, given the name of the field that holds it.
pub fn rewrite_strings(
    value: &mut serde_json::Value,
    field: &str,
    rewrite: &impl Fn(&str, &str) -> String,
) {
    match value {
        serde_json::Value::String(text) => *text = rewrite(field, text),
        serde_json::Value::Array(items) => {
            for item in items {
                rewrite_strings(item, field, rewrite);
            }
        }
        serde_json::Value::Object(fields) => {
            for (name, item) in fields {
                rewrite_strings(item, name, rewrite);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests;
