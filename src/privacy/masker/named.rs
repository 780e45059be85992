//! Secrets that a separator joins to their name: assignments, fields, headers and URLs.

use std::ops::Range;

use super::looks::{Cue, Look, is_among, is_made_up, look, may_be_language};
use super::names::{self, is_password, is_upper_case, last_name};
use super::stems::mentions_secret;
use super::values::{self, QUOTES, after_user, ends_line, quoted, skip_spaces, word};
use crate::util::text;

pub const SEPARATORS: &[u8] = b":=,>@";

/// The secret that the separator at this offset introduces.
pub fn secret_at(text: &str, at: usize) -> Option<Range<usize>> {
    match text.as_bytes()[at] {
        b':' if text[at..].starts_with("://") => url_password(text, at + 3),
        b':' | b'=' => bot_token(text, at).or_else(|| Assignment::at(text, at)?.secret()),
        b'@' => before_host(text, at),
        b',' => second_argument(text, at),
        _ => element(text, at),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// `NAME=value`, as in a shell, a URL or a keyword argument.
    Tight,
    /// `name = value`, as in code or an INI file.
    Spaced,
    /// `name: value`, as in YAML, a type annotation or prose.
    Colon,
}

struct Assignment<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    cue: Cue,
    style: Style,
    /// Where the text after the separator starts.
    right: usize,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, at: usize) -> Option<Self> {
        let left = text[..at].trim_end_matches(' ');
        let (before, name) = last_name(left.trim_end_matches(['"', '\'', '\\', ']', '*', '`']));
        let cue = cue_in_context(before, name)?;
        let right = &text[at + 1..];
        let style = match text.as_bytes()[at] {
            separator if right.starts_with(char::from(separator)) => return None,
            b':' if !right.starts_with(['=']) => Style::Colon,
            b'=' if left.len() == at && !right.starts_with('>') => Style::Tight,
            _ => Style::Spaced,
        };
        let right = text::starts_with_any(right, &["** ", "**\n"])
            .then(|| &right[2..])
            .or(right.strip_prefix(['>', '=']))
            .unwrap_or(right);
        let right = text.len() - right.len();
        Some(Self {
            text,
            before,
            name,
            cue,
            style,
            right,
        })
    }

    fn secret(&self) -> Option<Range<usize>> {
        let text = self.text;
        let start = skip_spaces(text, self.right);
        if self.style == Style::Tight && start > self.right {
            // In a shell, `TOKEN= make` sets nothing.
            let value = quoted(text, start).or_else(|| Cue::Weak.judge(text, word(text, start)));
            return self.cue.judge(text, value?);
        }
        if self.style != Style::Tight
            && let Some(value) = values::on_next_line(text, start)
        {
            return self.cue_at_distance().judge(text, value);
        }
        if self.before.ends_with("${") {
            // `${TOKEN:-default}`, but not the message in `${TOKEN:?unset}`.
            let default = text::head(text[start..].strip_prefix('-')?, 256).find('}')?;
            return self
                .cue
                .min(Cue::Likely)
                .judge(text, start + 1..start + 1 + default);
        }
        let start = self.skip_to_literal(start);
        let literal = quoted(text, start);
        let inside = literal.as_ref().map_or(start, |literal| literal.start);
        let lower = self.name.to_ascii_lowercase();
        if lower.ends_with("authorization") {
            return values::authorization(text, inside);
        }
        if lower.ends_with("cookie")
            && let Some(secrets) = values::cookies(text, inside)
        {
            return Some(secrets);
        }
        match literal {
            Some(literal) => self.literal_secret(literal),
            None => self.bare_secret(word(text, start)),
        }
    }

    fn cue_at_distance(&self) -> Cue {
        if is_password(self.name) {
            self.cue.min(Cue::Likely)
        } else {
            Cue::Weak
        }
    }

    fn literal_secret(&self, literal: Range<usize>) -> Option<Range<usize>> {
        let found = &self.text[literal.clone()];
        // `apiKey: "OPENAI_API_KEY"` and `ACCESS_TOKEN = "access_token"` give a name.
        let is_name = found.contains(['_', '-'])
            && (is_upper_case(found) && mentions_secret(found)
                || text::snake_case(self.name).ends_with(&text::snake_case(found)));
        let is_name = is_name && look(found) == Look::Plain;
        self.cue.judge(self.text, literal).filter(|_| !is_name)
    }

    fn bare_secret(&self, value: Range<usize>) -> Option<Range<usize>> {
        let text = self.text;
        // "token.rs:12", "a.py::test_token: FAILED" and "PASS: test_1" are a runner's output.
        let is_result = self.before.ends_with('/') && !self.name.starts_with('_')
            || self.before.ends_with("::")
            || self.name == "PASS";
        if self.style == Style::Colon && is_result {
            return None;
        }
        if let Some(phrase) = self.passphrase(value.start) {
            return Some(phrase);
        }
        let found = &text[value.clone()];
        let word_is_literal = match self.style {
            Style::Tight => !self.is_argument(&value),
            _ if !ends_line(text, value.end) => false,
            Style::Colon if is_upper_case(self.name) && self.starts_line() => {
                !found.starts_with(char::is_uppercase)
            }
            Style::Spaced if self.name.contains('.') || !self.starts_line() => false,
            _ => (is_password(self.name) || self.starts_line()) && !may_be_language(found),
        };
        let cue = if word_is_literal {
            self.cue
        } else {
            self.cue.min(Cue::Likely)
        };
        cue.judge(text, value)
    }

    /// In `connect(password=password)` the value is a variable.
    fn is_argument(&self, value: &Range<usize>) -> bool {
        let in_list = self.text[value.end..].starts_with([',', ')'])
            && (self.before.ends_with(['(', ' ']) || self.starts_line());
        in_list && !is_upper_case(self.name) && !self.name.starts_with('-')
    }

    fn starts_line(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '-', '*']);
        before.is_empty() || before.ends_with('\n')
    }

    /// Several words that fill a line after `password:`.
    fn passphrase(&self, start: usize) -> Option<Range<usize>> {
        let is_label = self.style == Style::Colon && self.cue == Cue::Certain;
        if !is_label || !is_password(self.name) || !self.starts_line() {
            return None;
        }
        let line = text::head(&self.text[start..], 256)
            .lines()
            .next()?
            .trim_end();
        let only_words = line.chars().all(|c| c.is_alphanumeric() || c == ' ');
        let is_phrase = only_words && line.split(' ').count() >= 3;
        Cue::Certain
            .judge(self.text, start..start + line.len())
            .filter(|_| is_phrase)
    }

    /// Skips the type in `API_KEY: str = "…"`, the user in `auth=("user", "…")` and the prefix of
    /// `b"…"`.
    fn skip_to_literal(&self, start: usize) -> usize {
        let text = self.text;
        let ahead = text::head(&text[start..], 128);
        let offset = |rest: &str| start + ahead.len() - rest.len();
        let in_type = |c: char| c.is_ascii_alphabetic() || " &|<>[].".contains(c);
        let after_type = ahead
            .trim_start_matches("&'static")
            .trim_start_matches(in_type);
        if self.style == Style::Colon
            && let Some(value) = after_type.strip_prefix('=')
        {
            // Base64 ends in `=` too.
            let spaced = text[..offset(after_type)].ends_with(' ');
            if spaced || ahead.starts_with("str") && value.starts_with('"') {
                return offset(value.trim_start());
            }
        }
        let after_name = ahead.trim_start_matches(char::is_alphabetic);
        if after_name.starts_with(QUOTES) && is_among(&text[start..offset(after_name)], "b r f") {
            return offset(after_name);
        }
        let second = || {
            let user = quoted(text, offset(after_name.strip_prefix('(')?))?;
            let end = values::after_value(text, &user);
            text[end..]
                .starts_with(',')
                .then(|| skip_spaces(text, end + 1))
        };
        let is_pair = self.name.eq_ignore_ascii_case("auth");
        second().filter(|_| is_pair).unwrap_or(start)
    }
}

/// How surely the value after this name is a secret, given what comes before the name.
fn cue_in_context(before: &str, name: &str) -> Option<Cue> {
    let previous = || last_name(before.trim_end_matches([' ', '\t', '\n', ',', '"', '\'', '\\']));
    match name {
        "key" | "sig" if before.ends_with(['?', '&']) => Some(Cue::Likely),
        // `name: DB_PASSWORD`, then `value: …`.
        "value" | "Value" => {
            let (label, named) = previous();
            let label = last_name(label.trim_end_matches([' ', ':', '=', '"', '\'', '\\'])).1;
            names::cue(named).filter(|_| is_among(label, "name key"))
        }
        _ => spoken_cue(before, name),
    }
}

/// The cue of a name that prose may write as two words: "API key", "unexpected token".
pub fn spoken_cue(before: &str, name: &str) -> Option<Cue> {
    let alone = names::cue(name)?;
    let kind = before
        .strip_suffix(' ')
        .map_or("", |rest| last_name(rest).1);
    if kind.is_empty() || !is_among(name, "key token") || is_upper_case(name) {
        return Some(alone);
    }
    let joined = names::cue(&format!("{kind}_{name}").to_ascii_lowercase())?;
    Some(joined.min(Cue::Likely))
}

/// `define('DB_PASSWORD', 'value')`.
fn second_argument(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = last_name(text[..at].strip_suffix(['"', '\''])?.trim_end_matches('\\'));
    let function = before
        .trim_end_matches(['"', '\'', '\\'])
        .strip_suffix('(')?;
    let cue = names::cue(name)?;
    let value = quoted(text, skip_spaces(text, at + 1))?;
    if name.eq_ignore_ascii_case("authorization") {
        return values::authorization(text, value.start);
    }
    let defines = is_among(last_name(function).1, "define");
    let cue = if defines { cue } else { cue.min(Cue::Likely) };
    cue.judge(text, value)
}

/// Telegram's `1234567890:AA…`.
fn bot_token(text: &str, at: usize) -> Option<Range<usize>> {
    let digits = || {
        text[..at]
            .bytes()
            .rev()
            .take_while(u8::is_ascii_digit)
            .count()
    };
    let body = text[at + 1..]
        .strip_prefix("AA")
        .filter(|_| digits() >= 8)?;
    let length = body
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        .count();
    (length >= 30).then(|| at - digits()..at + 3 + length)
}

/// `<password>value</password>`.
fn element(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = last_name(&text[..at]);
    before.strip_suffix('<')?;
    let cue = names::cue(name)?;
    let length = text::head(&text[at + 1..], 1024).find(&format!("</{name}"))?;
    cue.judge(text, at + 1..at + 1 + length)
}

/// `user:password@tcp(host)`, and the like in a connection string with no scheme.
fn before_host(text: &str, at: usize) -> Option<Range<usize>> {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(200))..at];
    let pair = near
        .rsplit(|c: char| c.is_whitespace() || "\"'`".contains(c))
        .next()?;
    let host = &text[word(text, at + 1)];
    let is_oracle = text::contains_any(near, &["sqlplus ", "oracle:", "expdp ", "impdp "]);
    let (user, password) = pair.split_once(if is_oracle { '/' } else { ':' })?;
    let is_pair = !password.contains(['\\', '[', '{'])
        && !password.starts_with(['/', ':'])
        && !last_name(user).1.is_empty();
    let has_port = host
        .split(':')
        .nth(1)
        .is_some_and(|it| it.starts_with(char::is_numeric));
    let cue = match is_oracle || host.starts_with("tcp(") || host.starts_with("unix(") {
        true => Cue::Certain,
        false if host.starts_with("sha") || host.starts_with(char::is_numeric) && !has_port => {
            return None;
        }
        false if is_made_up(password) => Cue::Likely,
        false => Cue::Weak,
    };
    cue.judge(text, at - password.len()..at)
        .filter(|_| is_pair && !host.is_empty())
}

/// `scheme://user:password@host`, and `scheme://token@host`.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let url = text::head(&text[start..], 2048)
        .split(|c: char| c.is_whitespace() || "\"'<>;|".contains(c))
        .next()?;
    let url = url.split("&&").next()?;
    let authority = url.split('/').next()?;
    // A password may hold a slash, but "host:8080/a@b" is a port and a path.
    let at_sign_after_slash = || {
        let after_colon = authority.rsplit_once(':')?.1;
        url.find('@').filter(|_| {
            !after_colon.bytes().all(|byte| byte.is_ascii_digit()) && !after_colon.starts_with('$')
        })
    };
    // Or both: in "u:p@ss/word@host", what follows the first `@` is not a host.
    let end = match authority.rfind('@') {
        Some(at) if authority[..at].contains(':') && !authority[at..].contains(['.', ':']) => {
            url.rfind('@')
        }
        at => at.or_else(at_sign_after_slash),
    };
    let user = start..start + end?;
    let password = after_user(text, user.clone()).filter(|_| text[user.clone()].contains(':'));
    match password {
        Some(password) => Cue::Certain.judge(text, password),
        None => Cue::Weak.judge(text, user),
    }
}
