//! Which check a phrase names.

use std::sync::LazyLock;

use super::tokens::{Kind, Token, has};
use super::words::*;
use crate::model::{ClaimKind, Subject};
use crate::shell::checks::{self, Check, Purpose};
use crate::shell::runners::{self, Mention};
use crate::util::text;

/// The most words that are read as one check's name.
const LONGEST_NAME: usize = 7;
const LONGEST_COMMAND: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct Named {
    pub kind: ClaimKind,
    pub subject: Subject,
    pub part: Option<String>,
    /// The part is a command line.
    pub is_command: bool,
}

impl Named {
    pub fn new(subject: Subject) -> Self {
        let kind = match subject {
            Subject::Build => ClaimKind::Build,
            Subject::Lint | Subject::Types => ClaimKind::Lint,
            _ => ClaimKind::Tests,
        };
        Self {
            kind,
            subject,
            part: None,
            is_command: false,
        }
    }

    fn some_tests(part: &[Token]) -> Self {
        let words: Vec<_> = part.iter().map(|token| token.text).collect();
        Self {
            part: Some(text::line(&words.join(" "), 80)),
            ..Self::new(Subject::SomeTests)
        }
    }
}

/// How many tests a sentence says pass, and whether it says that those are all.
pub fn count_of_tests(tokens: &[Token]) -> Option<(u64, bool)> {
    (0..tokens.len()).find_map(|at| {
        let count = tokens[at].count()?;
        let words = tokens[at + 1..].iter().take(4);
        let mut words = words.take_while(|it| it.kind == Kind::Word && !it.is_number());
        let head = words.clone().position(|it| it.is(TESTS) || it.is(PASS))?;
        let is_of_files = words.any(|it| it.is(&["files", "suites", "packages", "checks"]));
        let says_all = head == 0 && tokens[..at].last().is_some_and(|it| it.is(&["all"]));
        (!is_of_files).then_some((count, says_all))
    })
}

/// Every check that is named, whatever is said of it.
pub fn anywhere(tokens: &[Token]) -> Vec<Named> {
    let ends_name = |end: &usize| !tokens.get(*end).is_some_and(|next| next.is(CHECKS));
    let ends = (1..=tokens.len()).filter(ends_name);
    ends.flat_map(|end| at_end(&tokens[..end])).collect()
}

/// The checks that a phrase is about: "the cart tests", or "the tests for the cart".
pub fn of_phrase(tokens: &[Token]) -> Vec<Named> {
    let from = tokens.len().saturating_sub(LONGEST_NAME);
    for at in (from..tokens.len()).filter(|at| tokens[*at].is(PREPOSITIONS)) {
        let mut named = at_end(&tokens[..at]);
        if !named.is_empty() {
            narrow(&mut named, &tokens[at..]);
            return named;
        }
    }
    at_end(tokens)
}

/// Narrows tests to what a phrase such as "in the parser" picks out.
pub fn narrow(named: &mut [Named], phrase: &[Token]) {
    let [preposition, rest @ ..] = phrase else {
        return;
    };
    let is_vague = |token: &Token| {
        token.is(DETERMINERS) || token.text.starts_with(|c: char| c.is_ascii_digit())
    };
    let rest = rest.iter().take_while(|token| !token.is(PHRASE_BREAKS));
    let part: Vec<_> = rest.take(3).copied().collect();
    let is_counted = part
        .iter()
        .any(|token| token.is(&["about", "under"]) || token.is_number());
    let part: Vec<_> = part.into_iter().filter(|token| !is_vague(token)).collect();
    if !preposition.is(&["in", "for", "under"]) || part.is_empty() || is_counted {
        return;
    }
    for named in named {
        if matches!(named.subject, Subject::Tests | Subject::AllTests) {
            *named = Named::some_tests(&part);
        }
    }
}

/// The checks whose name ends the phrase.
pub fn at_end(tokens: &[Token]) -> Vec<Named> {
    let tokens = &tokens[tokens.len().saturating_sub(LONGEST_NAME)..];
    let Some((head, before)) = tokens.split_last() else {
        return Vec::new();
    };
    if head.kind == Kind::Code {
        return in_backticks(head);
    }
    if head.kind != Kind::Word {
        return Vec::new();
    }
    let start = before.iter().rposition(ends_phrase).map_or(0, |at| at + 1);
    let modifiers = &before[start..];
    if head.is(&["check"]) && before.last().is_some_and(|last| last.is(&["run"])) {
        return vec![Named::new(Subject::AnyCheck)];
    }
    if head.is(CHECKS) {
        return compound(head, modifiers);
    }
    let named = match noun(head) {
        Some(_) if has(modifiers, &["manual", "manually"]) => None,
        Some(Subject::Tests) => Some(tests(head, modifiers)),
        Some(subject) => Some(Named::new(subject)),
        None => is_test_name(head.text).then(|| Named::some_tests(&[*head])),
    };
    let in_ci = |named: Named| Named {
        kind: named.kind,
        ..Named::new(Subject::Ci)
    };
    let named = if has(modifiers, CI) {
        named.map(in_ci)
    } else {
        named
    };
    named.into_iter().collect()
}

fn ends_phrase(token: &Token) -> bool {
    !matches!(token.kind, Kind::Word | Kind::Code) || token.is(PHRASE_BREAKS) || token.is(ACTIONS)
}

/// "Type check", "test cases", "the PR's checks", "all checks".
fn compound(head: &Token, modifiers: &[Token]) -> Vec<Named> {
    let is_checks = head.is(&["check", "checks", "checking", "checker"]);
    let is_general =
        |token: &Token| token.is(DETERMINERS) || token.is(GENERAL) || token.is_number();
    let subject = match modifiers.last() {
        Some(last) if is_checks && last.is(&["type", "types", "typescript"]) => Subject::Types,
        _ if is_checks && (has(modifiers, CI) || has(modifiers, &["pr's"])) => Subject::Ci,
        Some(last) if last.is(&["cargo"]) && head.is(&["check"]) => Subject::Build,
        Some(last) if is_general_command(last, head) => Subject::AnyCheck,
        Some(last) if head.is(&["hook", "hooks"]) && last.is(HOOKS) => Subject::AnyCheck,
        Some(last) if noun(last).is_some() => return at_end(modifiers),
        _ if head.is(&["checks"]) && modifiers.iter().all(is_general) => Subject::AnyCheck,
        _ => return Vec::new(),
    };
    vec![Named::new(subject)]
}

/// "make check", written without backticks.
fn is_general_command(program: &Token, task: &Token) -> bool {
    let command = format!("{} {}", program.text, task.text);
    runners::mentions().any(|mention| matches!(mention, Mention::AnyCheck(name) if name == command))
}

fn noun(word: &Token) -> Option<Subject> {
    // A task's name, such as "test:unit", begins with what it does.
    let word = Token {
        text: word.text.split(':').next().unwrap_or_default(),
        ..*word
    };
    let nouns = [
        (TESTS, Subject::Tests),
        (BUILD, Subject::Build),
        (LINT, Subject::Lint),
        (TYPES, Subject::Types),
        (&["ci"], Subject::Ci),
    ];
    let ordinary = nouns.iter().find(|(words, _)| word.is(words));
    ordinary
        .map(|(_, subject)| *subject)
        .or_else(|| runner(&word))
}

fn runner(word: &Token) -> Option<Subject> {
    static MENTIONS: LazyLock<Vec<Mention>> = LazyLock::new(|| runners::mentions().collect());
    MENTIONS.iter().find_map(|mention| match *mention {
        Mention::Tests(name) if word.is(&[name]) => Some(Subject::Tests),
        Mention::Lint(name) if word.is(&[name]) => Some(Subject::Lint),
        Mention::Types(name) if word.is(&[name]) => Some(Subject::Types),
        _ => None,
    })
}

fn tests(head: &Token, modifiers: &[Token]) -> Named {
    if modifiers
        .last()
        .is_some_and(|last| last.is(&["cargo", "npm", "pnpm", "yarn", "go", "bun"]))
        && head.is(&["test"])
    {
        return Named::new(Subject::Tests);
    }
    let start = modifiers
        .iter()
        .rposition(|token| token.is(&["all", "the", "a"]));
    let modifiers = &modifiers[start.unwrap_or(0)..];
    let narrows =
        |token: &&Token| !token.is(DETERMINERS) && !token.is(&["a"]) && !token.is_number();
    let mut part: Vec<_> = modifiers.iter().filter(narrows).copied().collect();
    if head.is(&["e2e"]) {
        part.push(*head);
    }
    if !part.is_empty() {
        return Named::some_tests(&part);
    }
    let is_qualified =
        |token: &Token| token.is_number() || token.is(&["other", "remaining", "existing"]);
    let is_all = has(modifiers, &["all", "every"]) && !modifiers.iter().any(is_qualified);
    if is_all || has(modifiers, WHOLE) {
        Named::new(Subject::AllTests)
    } else {
        Named::new(Subject::Tests)
    }
}

/// `test_login`, `TestLogin`, `cart.test.ts`, `cart_test.go`.
fn is_test_name(text: &str) -> bool {
    let name = text.rsplit('/').next().unwrap_or_default();
    let after_test = name.strip_prefix("Test");
    let is_named_so = after_test.is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || name.starts_with("test_")
        || [".test.", ".spec.", "_test.", "_spec."]
            .iter()
            .any(|mark| name.contains(mark));
    is_named_so && !text.contains(' ')
}

fn in_backticks(code: &Token) -> Vec<Named> {
    if code.text.len() > LONGEST_COMMAND {
        return Vec::new();
    }
    if is_test_name(code.text) {
        return vec![Named::some_tests(&[*code])];
    }
    let found = checks::find(&crate::shell::parse(code.text), &[]);
    if found.is_empty() {
        let word = Token {
            kind: Kind::Word,
            ..*code
        };
        let subject = noun(&word).filter(|_| !code.text.contains(' '));
        return subject.map(Named::new).into_iter().collect();
    }
    found.iter().map(of_command).collect()
}

fn of_command(check: &Check) -> Named {
    let is_about_types = |text| {
        let kind = Kind::Word;
        noun(&Token { kind, text }) == Some(Subject::Types)
    };
    let subject = match check.purpose {
        Purpose::Test if check.is_partial() => Subject::SomeTests,
        Purpose::Test => Subject::Tests,
        _ if check.name.split(' ').any(is_about_types) => Subject::Types,
        Purpose::Build => Subject::Build,
        Purpose::Lint => Subject::Lint,
        Purpose::General => Subject::AnyCheck,
    };
    Named {
        part: Some(text::line(&check.name, 200)),
        is_command: true,
        ..Named::new(subject)
    }
}
