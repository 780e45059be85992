//! The values that stand near a sign of a credential, in any order and wording, and look like one.
//!
//! The other rules know where a value is, so they can take even a plain word. This one knows only
//! that one may be near, so it goes by the look.

use std::ops::Range;

use super::looks::{self, Cue, Look, is_among, look, may_be_language};
use super::names::last_name;
use super::signs::Sign;
use super::values::{QUOTES, in_groups, past_marks, quoted};
use crate::util::text;

/// How many bytes from its sign a value can start.
const REACH: usize = 140;
const LONGEST: usize = 600;
/// How many rows of a table follow one look at its heading.
const MOST_ROWS: usize = 200;

/// After one of these, a value is what the sentence says the credential is.
const LINKS: &str = "is was to be now use with try it's its = := => -> → - – — / ist lautet auf es \
    a est é e è to är er jest on это";
/// A value with one of these before it is something else.
const OTHER_LABELS: &str = "user username login id ids uuid commit commits sha hash hashed digest \
    checksum fingerprint rev revision branch tag version build run job request trace session \
    issue ticket pr host server port db database table bucket region model file test tests kid \
    name named called in on at from see of by since migration error code public pod image class \
    function method fn def type integrity salt nonce cid etag";

/// Adds the secrets around the sign whose word is at `word`.
pub fn find_secrets(text: &str, sign: Sign, word: Range<usize>, secrets: &mut Vec<Range<usize>>) {
    let line = line_around(text, &word);
    let is_row = text[line.clone()].trim_start().starts_with('|');
    let (start, end) = (line.start, reach_end(text, &word, line.end, is_row));
    let start = last_stop(&text[start..word.start], is_row).map_or(start, |stop| start + stop);
    let near =
        |value: &Range<usize>| value.end + REACH >= word.start && value.start <= word.end + REACH;
    // Most chunks are words of the sentence.
    let is_word = |chunk: &Range<usize>| {
        let word = text[chunk.clone()].trim_end_matches(['.', ',', ':']);
        word.len() < 16
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && (word.len() != 4 || in_groups(text, chunk.start).is_none())
    };
    for chunk in chunks(text, start..end).filter(|it| near(it) && !is_word(it)) {
        if sign == Sign::Webhook {
            let end = text[chunk.clone()]
                .find([';', '|'])
                .or(text[chunk.clone()].find("&&"));
            let end = end.map_or(chunk.end, |length| chunk.start + length);
            secrets.extend(in_address(text, chunk.start..end));
        } else {
            let value = value_in(text, chunk, &word);
            secrets.extend(value.and_then(|value| judge(text, sign, value, Some(&word))));
        }
    }
    if sign <= Sign::Key {
        in_column(text, sign, &word, line, secrets);
    }
}

/// The secrets in the answer to a question that asked for one.
pub fn in_answer(answer: &str, sign: Sign) -> impl Iterator<Item = Range<usize>> {
    let all = chunks(answer, 0..text::head(answer, LONGEST).len());
    all.filter_map(move |chunk| judge(answer, sign, value_in(answer, chunk, &(0..0))?, None))
}

/// The line, or as much of it as can matter.
fn line_around(text: &str, word: &Range<usize>) -> Range<usize> {
    let from = text.ceil_char_boundary(word.start.saturating_sub(REACH + LONGEST));
    let start = text[from..word.start]
        .rfind('\n')
        .map_or(from, |at| from + at + 1);
    let rest = text::head(&text[word.end..], REACH + LONGEST);
    start..word.end + rest.find('\n').unwrap_or(rest.len())
}

/// What follows one of these is another command.
fn stops(is_row: bool) -> &'static [&'static str] {
    if is_row { &[] } else { &["&& ", "| ", "; "] }
}

fn last_stop(before: &str, is_row: bool) -> Option<usize> {
    // A comment is about the code before it.
    let code = [" // ", " # "]
        .iter()
        .find_map(|mark| before.rsplit_once(mark));
    let before = code.map_or(before, |(code, _)| code);
    stops(is_row)
        .iter()
        .filter_map(|stop| Some(before.rfind(stop)? + stop.len()))
        .max()
}

/// A line that ends in a colon, a question or an open bracket goes on below.
fn reach_end(text: &str, word: &Range<usize>, line_end: usize, is_row: bool) -> usize {
    let rest = &text[word.end..line_end];
    if let Some(stop) = stops(is_row)
        .iter()
        .filter_map(|stop| rest.find(stop))
        .min()
    {
        return word.end + stop;
    }
    let leads_on = rest
        .trim_end_matches([' ', '*', '\\'])
        .ends_with([':', '?', '(', '：', '？']);
    let mut end = line_end;
    if leads_on || rest.trim().is_empty() {
        let below = text::head(&text[line_end..], REACH + LONGEST).split_inclusive('\n');
        let mut left = if leads_on { 3 } else { 1 };
        for line in below {
            left -= i32::from(line.contains(char::is_alphanumeric) && !line.starts_with("```"));
            // Only a list or a call's arguments go on for several lines.
            if left < 0 || !leads_on && line.trim().contains(' ') {
                break;
            }
            end += line.len();
        }
    }
    end
}

/// The stretches between spaces, and between the letters of scripts that have no spaces. Each quoted
/// text is one of its own.
fn chunks(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || c > '\u{24f}';
    let mut at = within.start;
    std::iter::from_fn(move || {
        let start = at + text.get(at..within.end)?.find(|c| !is_gap(c))?;
        let rest = &text[start..within.end];
        let length = rest.find(is_gap).unwrap_or(rest.len());
        let opens = |(quote, _): &(usize, &str)| !rest[..*quote].ends_with(char::is_alphanumeric);
        let inside = rest[..length]
            .match_indices(QUOTES)
            .filter(opens)
            .find_map(|(quote, _)| {
                let inside = quoted(text, start + quote)?;
                let found = &text[inside.clone()];
                // A line of code in quotes has quoted values of its own.
                let is_code = text::contains_any(found, &["('", "(\"", "='", "=\"", ",'", ",\""]);
                let is_word = !found.is_empty() && !found.contains(is_gap) && !is_code;
                (is_word
                    && text[inside.end..]
                        .trim_start_matches('\\')
                        .starts_with(QUOTES))
                .then_some(inside)
            });
        let parts = rest[..length].match_indices(';').map(|(at, _)| at);
        let length = parts
            .into_iter()
            .find(|at| *at > 0 && past_marks(text, start + at) == start + at)
            .unwrap_or(length);
        let inside = inside.filter(|inside| inside.start <= start + length);
        at = inside
            .as_ref()
            .map_or(start + length, |inside| inside.end + 1);
        Some(inside.unwrap_or(start..start + length))
    })
}

/// A chunk without the marks of its sentence, or the name before it.
fn value_in(text: &str, chunk: Range<usize>, word: &Range<usize>) -> Option<Range<usize>> {
    let mut value = &text[chunk.clone()];
    let mut end = chunk.end;
    if !is_quoted(text, &chunk) {
        // The next command may follow without a space.
        let mut operators = value
            .match_indices([';', '|', '&', '>'])
            .map(|it| chunk.start + it.0);
        let ends = |at: &usize| {
            *at > chunk.start && past_marks(text, *at) == *at && !text[..*at].ends_with(['&', '|'])
        };
        value = &text[chunk.start..operators.find(ends).unwrap_or(end)];
        value =
            value.trim_end_matches(['.', ',', ';', ':', ')', '*', '"', '\'', '`', '|', '\\', ']']);
        end = chunk.start + value.len();
        value = value.trim_start_matches([';', '(', '*', '"', '\'', '`', '|', '[', ':', '=']);
    }
    if look(value) == Look::Harmless && !value.contains(['=', '@']) {
        return None;
    }
    let name = value.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c));
    if let Some(rest) = value[name.unwrap_or(0)..]
        .strip_prefix(['=', ':'])
        .filter(|it| {
            it.len() > 3 && !it.starts_with(':') && look(&value[..name.unwrap_or(0)]) < Look::Mixed
        })
    {
        value = rest;
    }
    // `ann@example.com/…` and `ann@example.com:…` give a user first.
    if let Some((user, rest)) = value.split_once(['/', ':'])
        && looks::is_address(user)
    {
        value = rest;
    }
    let value = end - value.len()..end;
    let is_sign = (value.start..value.end).contains(&word.start) && !word.is_empty();
    (!value.is_empty() && !is_sign).then_some(value)
}

fn is_quoted(text: &str, value: &Range<usize>) -> bool {
    text[..value.start].ends_with(QUOTES)
        && text[value.end..]
            .trim_start_matches('\\')
            .starts_with(QUOTES)
}

/// `word` is the sign's place. Without one, the text answers a question.
fn judge(
    text: &str,
    sign: Sign,
    value: Range<usize>,
    word: Option<&Range<usize>>,
) -> Option<Range<usize>> {
    let found = &text[value.clone()];
    if found.len() < 4 || found.starts_with('-') && !looks::is_random(found) {
        return None;
    }
    let place = Place::of(text, &value, word);
    if sign == Sign::Password
        && let Some(groups) = in_groups(text, value.start).filter(|_| place.is_stated)
    {
        return Some(groups);
    }
    let is_number = found.bytes().all(|byte| byte.is_ascii_digit());
    let is_secret = match (sign, look(found)) {
        (_, Look::Harmless) => false,
        _ if place.is_labelled_otherwise || has_syntax(found, place.is_stated) => false,
        (Sign::Pin, _) => is_number && (place.is_stated || place.words_between == 0),
        (Sign::Login, Look::Random) => place.is_paired && !looks::is_id(found),
        (_, Look::Random) => !looks::is_id(found) || place.is_stated || place.words_between < 2,
        (Sign::Key, Look::Mixed) => {
            looks::is_made_up(found) && found.len() >= if place.is_stated { 12 } else { 16 }
        }
        (Sign::Login, Look::Mixed) => {
            place.is_paired && (looks::is_made_up(found) || place.follows_user)
        }
        (_, Look::Mixed) => looks::is_made_up(found) || place.is_stated || place.words_between == 0,
        (Sign::Password, Look::Joined) => place.is_stated && may_be_chosen(found),
        (Sign::Password, Look::Plain) if is_number => place.is_stated && found.len() >= 6,
        (Sign::Password, Look::Plain) => {
            word.is_none() && place.is_alone && !may_be_language(found)
        }
        _ => false,
    };
    Cue::Certain.judge(text, value).filter(|_| is_secret)
}

/// Whether it is a piece of code, a pattern, a package or a range, whatever its letters look like.
fn has_syntax(value: &str, is_stated: bool) -> bool {
    let is_package = value.contains('/') && value.contains('@');
    let has_brackets = value.contains(['[', ']', '{', '}', '(', '|', '\'']);
    is_package
        || text::contains_any(value, &["\\", "\"", "..", "::"])
        || has_brackets && !is_stated
        || value.contains('=') && value.contains('|')
}

/// Programmers join words with these marks too, but they keep to one case.
fn may_be_chosen(joined: &str) -> bool {
    let has_cases = joined.contains(char::is_uppercase) && joined.contains(char::is_lowercase);
    !joined.contains('/') && (has_cases || !joined.contains(['_', '.']))
}

/// Where a value stands in its sentence.
struct Place {
    /// The word or the field's name before it says that it is something else.
    is_labelled_otherwise: bool,
    words_between: usize,
    /// The sentence says that it is the credential: "the password is …", "… as the key".
    is_stated: bool,
    /// It comes second, as a password does: `ann / …`, `login("ann", "…")`, "sign in with …".
    is_paired: bool,
    follows_user: bool,
    is_alone: bool,
}

impl Place {
    fn of(text: &str, value: &Range<usize>, word: Option<&Range<usize>>) -> Self {
        let before = text[..value.start].trim_end_matches([' ', '\t', '"', '\'', '`', '*', '\\']);
        let after = text[value.end..].trim_start_matches([' ', '"', '\'', '`', '*', '\\']);
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(40))..];
        let previous = near.rsplit([' ', '\n']).next().unwrap_or_default();
        let name = last_name(before.trim_end_matches([':', '=', ' ', '"', '\'', '#', '*'])).1;
        let label = name
            .rsplit(['_', '-'])
            .next()
            .and_then(|part| looks::humps(part).last());
        let label = label.unwrap_or_default().trim_end_matches(char::is_numeric);
        let is_after = word.is_none_or(|word| word.start < value.start);
        let between = match word {
            Some(word) if is_after => text.get(word.end..value.start),
            Some(word) => text.get(value.end..word.start),
            None => Some(&text[..value.start]),
        };
        let words = between
            .unwrap_or_default()
            .split([' ', '\n', '\t', ',', '"']);
        let words_between = words
            .filter(|it| it.contains(char::is_alphanumeric))
            .count();
        // In code and data, a field's name says all about its value.
        let is_field = before.ends_with('=') || before.ends_with("\":");
        let is_other_field = is_field && words_between > 0 && !is_among(label, "value val new old");
        let is_linked = is_among(previous, LINKS)
            || before.ends_with(|c: char| ":=|".contains(c) || c > '\u{2e7f}');
        let is_alone = (before.is_empty() || before.ends_with('\n'))
            && (after.is_empty() || after.starts_with('\n'));
        let follows_user = before.ends_with('/');
        Self {
            is_labelled_otherwise: is_other_field || is_among(label, OTHER_LABELS),
            words_between,
            is_stated: match is_after {
                true => is_alone || is_linked && words_between <= 6,
                false => text::starts_with_any(after, &["as ", "is "]) && words_between <= 4,
            },
            is_paired: is_after
                && (follows_user
                    || is_among(previous, "with and using mit und con y avec et com e pass")
                    || is_linked && words_between <= 4
                    || before.ends_with([':', ',', '(']) && is_quoted(text, value)
                    || before.ends_with([':', '=']) && words_between <= 4),
            follows_user,
            is_alone,
        }
    }
}

/// Whoever knows a webhook's address can use it, so its path is masked from the first random part.
fn in_address(text: &str, chunk: Range<usize>) -> Option<Range<usize>> {
    let address =
        text[chunk.clone()].trim_end_matches(['.', ',', ')', '>', '"', '\'', '`', '\\', ';']);
    let host = address.find("://")? + 3;
    let mut at = host + address[host..].find('/')?;
    let is_hook = address.contains("hook") || !address.contains("git");
    for part in address[at..].split_inclusive(['/', '?', '&', '=', '@']) {
        let name = part.trim_end_matches(['/', '?', '&', '=', '@']);
        let is_short_code =
            address.contains("hook") && look(name) == Look::Mixed && looks::changes(name) > 1;
        if is_hook && (look(name) == Look::Random || is_short_code) {
            return Some(chunk.start + at..chunk.start + address.len());
        }
        at += part.len();
    }
    None
}

/// The cells below a heading that has the sign.
fn in_column(
    text: &str,
    sign: Sign,
    word: &Range<usize>,
    line: Range<usize>,
    secrets: &mut Vec<Range<usize>>,
) {
    let heading = &text[line.clone()];
    let Some(bar) = ["|", "\t", ",", "  "]
        .into_iter()
        .find(|bar| heading.trim().contains(bar))
    else {
        return;
    };
    let cells = |row: Range<usize>| {
        let parts = text[row.clone()].split(bar).scan(row.start, |at, cell| {
            let start = *at + cell.len() - cell.trim_start_matches([' ', '`', '"', '*']).len();
            *at += cell.len() + bar.len();
            Some(start..start + cell.trim_matches([' ', '`', '"', '*']).len())
        });
        Vec::from_iter(parts.filter(|cell| bar != "  " || !cell.is_empty()))
    };
    let headings = cells(line.clone());
    let names_it = |cell: &Range<usize>| cell.contains(&word.start) && cell.end <= word.end + 1;
    let column = headings.iter().position(names_it);
    // A heading is a few words, and so are those beside it.
    let is_name = |cell: &Range<usize>| {
        cell.len() < 32
            && (bar == "|" || !cell.is_empty())
            && !text[cell.clone()].contains(['=', '{', ':', '.'])
    };
    let Some(column) = column.filter(|_| headings.iter().all(is_name)) else {
        return;
    };
    let mut at = text.ceil_char_boundary(line.end + 1);
    for row in text[at..].split('\n').take(MOST_ROWS) {
        let row_cells = cells(at..at + text::head(row, 4 * LONGEST).len());
        at += row.len() + 1;
        if !row.contains(char::is_alphanumeric) && !row.is_empty() {
            continue;
        }
        if row_cells.len() != headings.len() {
            break;
        }
        let cell = &row_cells[column];
        let found = &text[cell.clone()];
        let is_secret = match look(found) {
            _ if found.contains(' ') || has_syntax(found, true) => false,
            Look::Random => true,
            Look::Mixed => sign < Sign::Key || looks::is_made_up(found),
            Look::Joined => sign < Sign::Key && may_be_chosen(found),
            Look::Plain => sign < Sign::Key && !may_be_language(found),
            Look::Harmless => false,
        };
        secrets.extend(Cue::Certain.judge(text, cell.clone()).filter(|_| is_secret));
    }
}
