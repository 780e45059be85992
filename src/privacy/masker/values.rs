//! Where a value ends. None goes past a shell operator, so a mask never hides the next command.

use std::ops::Range;

use super::looks::{Cue, Look, is_among, look};
use crate::util::text;

pub const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The longest value. Every search ahead has a bound, which keeps the scanner linear.
const LONGEST: usize = 4096;

/// The quoted string or the word that starts here.
pub fn value(text: &str, start: usize) -> Range<usize> {
    quoted(text, start).unwrap_or_else(|| word(text, start))
}

/// The inside of the quotes that open here, also when they are escaped because they are inside a
/// string.
pub fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = text::head(&text[start..], LONGEST);
    let slashes = rest.len() - rest.trim_start_matches('\\').len();
    let inside = rest[slashes..].strip_prefix(QUOTES)?;
    let quote = char::from(rest.as_bytes()[slashes]);
    let from = start + slashes + 1;
    // In `grep "password=" file` the quote closes a string; it does not open a value.
    if inside.starts_with([' ', '\n', ';', '|', ')', ',']) || inside.starts_with("&&") {
        return Some(from..from);
    }
    let closes = |at: &usize| {
        let escapes = at - inside[..*at].trim_end_matches('\\').len();
        if slashes == 0 {
            escapes.is_multiple_of(2)
        } else {
            escapes == slashes
        }
    };
    let mut ends = inside.match_indices(quote).map(|(at, _)| at);
    let end = ends.find(closes);
    let end = end.filter(|&end| !text::contains_any(&inside[..end], &["\n", " && "]));
    Some(end.map_or_else(|| word(text, from), |end| from..from + end - slashes))
}

/// The unquoted value that starts here.
pub fn word(text: &str, start: usize) -> Range<usize> {
    let rest = text::head(&text[start..], LONGEST);
    let ends = |&(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' => !rest[at + 1..].starts_with(char::is_alphanumeric),
        ';' | '|' | '>' => true,
        '<' => rest[at + 1..].starts_with(['/', '<']),
        '&' => at > 0 && is_operator(&rest[at + 1..]) || rest[at..].starts_with("&&"),
        '\\' => rest[at + 1..].starts_with(['n', '\n']),
        c => c.is_whitespace() && !rest[..at].ends_with('\\'),
    };
    let end = rest
        .char_indices()
        .find(ends)
        .map_or(rest.len(), |(at, _)| at);
    if rest[..end].ends_with("...") {
        return start..start + end;
    }
    let mut word = rest[..end].trim_end_matches([',', '.', ')', '\\']);
    if !word.contains(['{', '[']) {
        word = word.trim_end_matches([',', ')', '}', ']']);
    }
    start..start + word.len()
}

/// Where a secret ends that may go on past what was judged of it.
pub fn full_end(text: &str, secret: &Range<usize>) -> usize {
    if let Some(groups) = in_groups(text, secret.start) {
        return groups.end.max(secret.end);
    }
    if secret.len() < LONGEST {
        return past_marks(text, secret.end);
    }
    let in_blob = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=_-.%".contains(byte);
    secret.end + text[secret.end..].bytes().take_while(in_blob).count()
}

/// An operator is a part of the value if what follows it is no command, file or setting.
pub fn past_marks(text: &str, mut end: usize) -> usize {
    for _ in 0..8 {
        let rest = text::head(&text[end..], 8);
        let start = end + rest.len()
            - rest
                .trim_start_matches([';', '|', '>', '<', '&', ')', ','])
                .len();
        let more = word(text, start);
        let found = &text[more.clone()];
        let is_word = |it: &str| {
            it.bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let is_other = is_word(found.trim_end_matches(['2', '3']))
            || found.contains(['=', '/', '.'])
            || found.starts_with(['$', '(', '{', '}', '[', '"', '\''])
            || found.chars().all(char::is_alphabetic) && text[more.end..].starts_with(' ');
        if start == end || is_other {
            break;
        }
        end = more.end;
    }
    end
}

/// Whether an `&` before this text starts a command or a parameter. A password can hold one too.
fn is_operator(after: &str) -> bool {
    let after = text::head(after, 40);
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "_-./".contains(c));
    rest.is_empty() || rest.starts_with([' ', '\n', '=', '&', '>', '"', '\''])
}

/// Where the text goes on after spaces and a continued line.
pub fn skip_spaces(text: &str, at: usize) -> usize {
    let ahead = text::head(&text[at..], 128);
    let rest = ahead.trim_start_matches([' ', '\t']);
    let rest = rest.strip_prefix("\\\n").map_or(rest, str::trim_start);
    at + ahead.len() - rest.len()
}

/// Where the text goes on after a value and its closing quote.
pub fn after_value(text: &str, value: &Range<usize>) -> usize {
    let rest = text::head(&text[value.end..], 8).trim_start_matches('\\');
    let slashes = text::head(&text[value.end..], 8).len() - rest.len();
    if text[..value.start].ends_with(QUOTES) && rest.starts_with(QUOTES) {
        value.end + slashes + 1
    } else {
        value.end
    }
}

/// Whether nothing but a comment follows on the line.
pub fn ends_line(text: &str, at: usize) -> bool {
    let rest = &text[skip_spaces(text, at)..];
    rest.is_empty() || rest.starts_with(['\n', '#'])
}

/// The value that stands alone on the next line, perhaps in a code block or a YAML block.
pub fn on_next_line(text: &str, at: usize) -> Option<Range<usize>> {
    let ahead = text::head(&text[at..], 128);
    let rest = ahead.trim_start_matches([' ', '|', '>', '-']);
    let mut rest = rest.strip_prefix('\n')?.trim_start();
    if rest.starts_with("```") {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let value = value(text, at + ahead.len() - rest.len());
    let found = text[value.clone()].trim_end_matches('=');
    let end = after_value(text, &value);
    let alone = ends_line(text, end) || text[end..].starts_with([',', ';']);
    (alone && !found.contains([':', '='])).then_some(value)
}

/// The password in `user:password`.
pub fn after_user(text: &str, pair: Range<usize>) -> Option<Range<usize>> {
    let password = pair.start + text[pair.clone()].find([':', '%'])? + 1..pair.end;
    // `-u key:` sends a key as the user.
    Some(if password.is_empty() {
        pair.start..pair.end - 1
    } else {
        password
    })
}

/// The credential of an Authorization header. Its scheme stays readable.
pub fn authorization(text: &str, start: usize) -> Option<Range<usize>> {
    let first = word(text, start);
    let second = value(text, skip_spaces(text, first.end));
    if is_among(&text[first.clone()], "bearer basic token apikey bot") {
        let is_last = !text[second.end..].starts_with(' ');
        let cue = if is_last { Cue::Certain } else { Cue::Likely };
        return cue.judge(text, second);
    }
    let secret = Cue::Likely.judge(text, first);
    secret.or_else(|| Cue::Weak.judge(text, second))
}

/// The span from the first to the last secret in `a=1; b=2`.
pub fn cookies(text: &str, mut at: usize) -> Option<Range<usize>> {
    let mut secrets: Option<Range<usize>> = None;
    for _ in 0..64 {
        let pair = word(text, at);
        let Some(equals) = text[pair.clone()].find('=') else {
            break;
        };
        if let Some(secret) = Cue::Likely.judge(text, pair.start + equals + 1..pair.end) {
            secrets = Some(secrets.map_or(secret.start, |first| first.start)..secret.end);
        }
        if !text[pair.end..].starts_with(';') {
            break;
        }
        at = skip_spaces(text, pair.end + 1);
    }
    secrets
}

/// An app's password, as it is shown: four groups of four letters.
pub fn in_groups(text: &str, start: usize) -> Option<Range<usize>> {
    let shown = text.get(start..start + 19)?;
    let is_group = |it: &str| it.len() == 4 && it.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_whole = !text[start + 19..].starts_with(char::is_alphanumeric);
    (is_whole && shown.split(' ').all(is_group) && look(shown) > Look::Harmless)
        .then_some(start..start + 19)
}
