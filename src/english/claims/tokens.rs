//! Cutting the sentences of a line into tokens.

use super::words::{GOOD, NUMERALS, PASS, RESULTS};
use crate::english::sentences;
use crate::english::words::{self, Words};
use crate::shell::runners;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// Text in backticks.
    Code,
    /// Text in double quotes, which is not the writer's own statement.
    Quotation,
    Tick,
    Cross,
    /// Punctuation that ends a clause.
    Mark(char),
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is(&self, words: &[&str]) -> bool {
        // The lists are in lower case, and the first letter rules out most.
        let first = self
            .text
            .bytes()
            .next()
            .map(|byte| byte.to_ascii_lowercase());
        let is_same = |word: &&str| {
            word.len() == self.text.len()
                && word.bytes().next() == first
                && word.eq_ignore_ascii_case(self.text)
        };
        self.kind == Kind::Word && words.iter().any(is_same)
    }

    /// "42", "1,204", "42/42", "100%" or "three".
    pub fn is_number(&self) -> bool {
        let is_numeric = |c: char| c.is_ascii_digit() || ",/%".contains(c);
        self.text.starts_with(|c: char| c.is_ascii_digit()) && self.text.chars().all(is_numeric)
            || self.is(NUMERALS)
    }

    /// The number that it counts: 41 for "41/43".
    pub fn count(&self) -> Option<u64> {
        let spelt = NUMERALS.iter().position(|numeral| self.is(&[numeral]));
        let digits = self.text.split('/').next().filter(|_| self.is_number())?;
        let written = || digits.replace(',', "").parse().ok();
        spelt.map(|at| at as u64 + 2).or_else(written)
    }

    /// For a score such as "41/43", whether it is full.
    pub fn is_full_score(&self) -> Option<bool> {
        let (part, whole) = self.text.split_once('/').filter(|_| self.is_number())?;
        Some(part == whole && part != "0")
    }

    pub fn is_denial(&self) -> bool {
        self.kind == Kind::Word && words::is_denial(self.text)
    }

    pub fn is_negation(&self) -> bool {
        self.is_denial() || self.is(&["no"])
    }

    pub fn is_command_line(&self) -> bool {
        let program = self.text.split(' ').next().unwrap_or("");
        self.kind == Kind::Code
            && (self.text.contains(' ') || !runners::find(program).programs.is_empty())
    }

    pub fn may_be_result(&self) -> bool {
        matches!(self.kind, Kind::Tick | Kind::Cross)
            || self.is_full_score().is_some()
            || RESULTS.iter().any(|words| self.is(words))
    }
}

pub fn has(tokens: &[Token], words: Words) -> bool {
    tokens.iter().any(|token| token.is(words))
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
}

pub fn sentences(line: &str) -> impl Iterator<Item = Sentence<'_>> {
    sentences::split(line).map(|text| {
        let mut tokens = Vec::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let (token, length) = next_token(rest, first);
            if token.is_some_and(|token| token.kind == Kind::Tick) && ends_with_result(&tokens) {
                let kind = Kind::Mark(';');
                tokens.push(Token { kind, text: "" });
            }
            tokens.extend(token);
            rest = &rest[length..];
        }
        Sentence { text, tokens }
    })
}

/// A tick after a result separates two statements: "tests pass ✓ lint clean ✓".
fn ends_with_result(tokens: &[Token]) -> bool {
    tokens
        .last()
        .is_some_and(|last| last.is(PASS) || last.is(GOOD))
}

/// The token that `rest` begins with, if it means anything, and its length.
fn next_token(rest: &str, first: char) -> (Option<Token<'_>>, usize) {
    let (kind, (text, length)) = match first {
        '`' => (Kind::Code, enclosed(rest, first, '`')),
        '"' => (Kind::Quotation, enclosed(rest, first, '"')),
        '“' => (Kind::Quotation, enclosed(rest, first, '”')),
        _ if first.is_alphanumeric() => (Kind::Word, word(rest)),
        _ if rest.starts_with("./") => return (None, rest.find(' ').unwrap_or(rest.len())),
        _ => {
            let text = &rest[..first.len_utf8()];
            return (symbol(first).map(|kind| Token { kind, text }), text.len());
        }
    };
    (Some(Token { kind, text }), length)
}

fn symbol(symbol: char) -> Option<Kind> {
    match symbol {
        '✅' | '✓' | '✔' | '☑' => Some(Kind::Tick),
        '❌' | '✗' | '✘' | '⚠' => Some(Kind::Cross),
        ',' | '+' | '&' | '/' => Some(Kind::Mark(',')),
        ':' | '|' | '—' | '–' | '-' | '→' | '=' => Some(Kind::Mark(':')),
        ';' | '(' | ')' => Some(Kind::Mark(symbol)),
        _ => None,
    }
}

/// Code or a quotation that is never closed runs to the end of the sentence.
fn enclosed(rest: &str, open: char, close: char) -> (&str, usize) {
    let inner = &rest[open.len_utf8()..];
    match inner.split_once(close) {
        Some((text, after)) => (text, rest.len() - after.len()),
        None => (inner, rest.len()),
    }
}

/// Punctuation inside a word stays in it, so that a file's name is not read as prose.
fn word(rest: &str) -> (&str, usize) {
    let is_inside = |(at, c): &(usize, char)| {
        let after = &rest[at + c.len_utf8()..];
        c.is_alphanumeric()
            || matches!(c, '_' | '%')
            || "-./:'’".contains(*c) && after.starts_with(char::is_alphanumeric)
            || *c == ',' && after.starts_with(|c: char| c.is_ascii_digit())
    };
    let end = rest.char_indices().find(|next| !is_inside(next));
    let length = end.map_or(rest.len(), |(at, _)| at);
    (&rest[..length], length)
}
