//! Secrets that follow their name after a space: in a flag, a `set` command, SQL or prose.

use std::ops::Range;

use super::looks::{Cue, is_among, may_be_language};
use super::named::spoken_cue;
use super::names::{is_password, is_upper_case, last_name, name_end};
use super::stems::STEMS;
use super::values::{QUOTES, after_value, ends_line, on_next_line, quoted, skip_spaces, value};
use crate::util::text;

/// Words that introduce a secret without being the name of one.
pub const KEYWORDS: &[&str] = &["bearer", "basic", "identified", "pw "];

/// The secret after the word that goes on at this offset.
pub fn secret_at(text: &str, at: usize) -> Option<Range<usize>> {
    let ahead = &text.as_bytes()[at..];
    let starts = |stem: &&str| {
        let start = ahead.get(..stem.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(stem.as_bytes()))
    };
    STEMS.iter().chain(KEYWORDS).copied().find(starts)?;
    let end = name_end(text, at);
    let (before, name) = last_name(&text[..end]);
    let quoted_name = text[end..].starts_with(QUOTES);
    let end = end + usize::from(quoted_name);
    let start = skip_spaces(text, end);
    if start == end || name.ends_with('.') {
        return None;
    }
    if is_among(name, "bearer basic") {
        let cue = if is_among(name, "bearer") {
            Cue::Likely
        } else {
            Cue::Weak
        };
        return cue.judge(text, value(text, start));
    }
    if is_among(name, "identified") {
        return identified_by(text, start);
    }
    let cue = if name == "pw" {
        Cue::Likely
    } else {
        spoken_cue(before, name)?
    };
    if text[start..].starts_with(['=', ':']) {
        return None;
    }
    if name.starts_with('-') {
        return after_flag(text, cue, start).filter(|_| !quoted_name);
    }
    let secret = after_setter(text, before, name, cue, start);
    if secret.is_some() || quoted_name || before.ends_with(['/', ':']) {
        return secret;
    }
    in_prose(text, name, cue, start)
}

/// `--password value`. In a usage line, `--token TOKEN` names the value.
fn after_flag(text: &str, cue: Cue, start: usize) -> Option<Range<usize>> {
    let value = value(text, start);
    let found = &text[value.clone()];
    if text[start..].starts_with('-') {
        return None;
    }
    let is_usage = found.starts_with(char::is_uppercase)
        && (is_upper_case(found) || text[..start].ends_with("  "));
    let cue = if is_usage { cue.min(Cue::Likely) } else { cue };
    cue.judge(text, value)
}

/// `ENV API_KEY value`, `config set db.password value`.
fn after_setter(
    text: &str,
    before: &str,
    name: &str,
    cue: Cue,
    start: usize,
) -> Option<Range<usize>> {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(80))..];
    // The first piece is the part of the name before a colon, a slash or a quote.
    let mut earlier = near
        .rsplit(' ')
        .skip(1)
        .filter(|word| !word.starts_with('-'));
    let verb = earlier.next()?.rsplit([':', '\n']).next()?;
    if verb != "ENV" && !is_among(verb, "set setenv setx config") {
        return None;
    }
    let value = value(text, start);
    let end = skip_spaces(text, after_value(text, &value));
    let is_last = ends_line(text, end) || text[end..].starts_with(['&', ';', '|', '-']);
    let is_variable = name.contains(['_', '.']) || is_upper_case(name);
    let is_literal = is_variable || value.start > start || !may_be_language(&text[value.clone()]);
    let cue = if is_last && is_literal {
        cue
    } else {
        cue.min(Cue::Likely)
    };
    cue.judge(text, value)
}

/// `IDENTIFIED BY 'value'`, also with a plugin in between.
fn identified_by(text: &str, start: usize) -> Option<Range<usize>> {
    let clause = text::head(&text[start - 1..], 64).to_ascii_lowercase();
    let by = clause
        .find(" by ")
        .filter(|&by| by == 0 || clause.starts_with(" with "))?;
    let start = start + by + 3;
    match quoted(text, start) {
        Some(literal) => Cue::Certain.judge(text, literal),
        None => Cue::Likely
            .judge(text, value(text, start))
            .filter(|found| text[found.end..].starts_with(';')),
    }
}

/// "password 'x'", "my API key is x", "the password for the staging database is x".
fn in_prose(text: &str, name: &str, cue: Cue, start: usize) -> Option<Range<usize>> {
    const LINKS: &str = "is was to be as = - -> / now still just";
    const ASIDES: &str = "for of on from in i we you that here below should will has";
    let password = is_password(name) && !is_among(name, "pass") && cue > Cue::Weak;
    let near = if password || cue == Cue::Certain {
        Cue::Likely
    } else {
        Cue::Weak
    };
    let first = value(text, start);
    let is_sql = password && text[..first.start].ends_with('\'');
    let first_cue = if is_sql {
        cue
    } else if password {
        near
    } else {
        Cue::Weak
    };
    if let Some(secret) = first_cue.judge(text, first) {
        return Some(secret);
    }

    let mut at = start;
    let mut only_links = true;
    for index in 0..8 {
        let word = text::head(&text[at..], 64).split([' ', '\n']).next()?;
        let bare = word.trim_end_matches(':');
        let is_link = is_among(bare, LINKS);
        // In "the token parser is …" the sentence is about something else.
        let is_aside = is_among(bare, ASIDES) || word.starts_with('(') || bare.ends_with("ed");
        let ends_clause = word.is_empty() || word.ends_with(['.', ';', '?', '&', '|']);
        let is_user = index == 0 && name.starts_with("cred");
        if ends_clause || index == 0 && !is_link && !is_aside && !is_user {
            return None;
        }
        only_links &= is_link;
        at = skip_spaces(text, at + word.len());
        if !is_link && !word.ends_with(':') {
            continue;
        }
        let next = on_next_line(text, at).unwrap_or_else(|| value(text, at));
        let states = password && is_among(bare, "is to");
        let is_word = only_links
            && ends_line(text, next.end)
            && next.len() >= 8
            && !may_be_language(&text[next.clone()]);
        let is_quoted = text[..next.start].ends_with(['"', '\'']);
        let cue = if states && (is_word || is_quoted) {
            Cue::Certain
        } else if only_links || bare == "/" {
            cue.min(Cue::Likely)
        } else {
            near
        };
        if let Some(secret) = cue.judge(text, next) {
            return Some(secret);
        }
    }
    None
}
