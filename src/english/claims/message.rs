//! Reading a message line by line. What a list's items mean depends on the lines around the list.

use super::markdown::{self, Form, Line};
use super::sentence::{self, Reading};
use super::subject::{self, Named};
use super::tokens::{self, Kind, Sentence, Token, has};
use super::words::{FAIL, HEDGES, PLANS, VERIFICATION, VERIFIED};
use crate::model::{ClaimKind, Subject};

/// What the line above a list makes of its items.
#[derive(Clone, Copy, PartialEq)]
enum Intro {
    Neutral,
    /// "Validation passed:"
    Passed,
    /// "Verification:"
    Ran,
    /// "Next steps:"
    Planned,
}

/// A check that is said to pass.
#[derive(Clone)]
pub struct Said<'a> {
    pub named: Named,
    pub sentence: &'a str,
    /// How many tests, and whether those are said to be all.
    pub count: Option<(u64, bool)>,
}

#[derive(Default)]
pub struct Findings<'a> {
    pub passing: Vec<Said<'a>>,
    /// A result without a check, such as "42 passed".
    pub implied: Option<Said<'a>>,
    pub failing: Vec<ClaimKind>,
    /// The commands that were just named, with no result yet.
    awaiting: Vec<Said<'a>>,
}

pub fn read(message: &str) -> Findings<'_> {
    let mut findings = Findings::default();
    let (mut intro, mut heading) = (Intro::Neutral, Intro::Neutral);
    let lines = markdown::lines(message);
    for run in lines.chunk_by(|a, b| a.form == Form::Fenced && b.form == Form::Fenced) {
        let line = &run[0];
        match line.form {
            Form::Fenced if matches!(intro, Intro::Passed | Intro::Ran) => findings.read_block(run),
            Form::Fenced => {}
            Form::Item => findings.read(line, intro),
            Form::Paragraph if is_only_code(line.text) => findings.read(line, intro),
            Form::Ticked => findings.read(line, Intro::Neutral),
            Form::Heading | Form::Paragraph => {
                intro = intro_of(line);
                if line.form == Form::Heading {
                    heading = intro;
                } else if heading == Intro::Planned {
                    intro = heading;
                }
                findings.read(line, Intro::Neutral);
            }
        }
    }
    findings
}

fn is_only_code(text: &str) -> bool {
    let inner = text.strip_prefix('`').and_then(|it| it.strip_suffix('`'));
    inner.is_some_and(|inner| !inner.contains('`'))
}

impl<'a> Findings<'a> {
    fn read(&mut self, line: &Line<'a>, intro: Intro) {
        let is_planned = intro == Intro::Planned && !line.text.contains(['✅', '✓', '✔']);
        if is_planned {
            return;
        }
        let is_item = line.form == Form::Item || is_only_code(line.text);
        for sentence in tokens::sentences(line.text) {
            // Most sentences hold no result, and reading one costs far more than this look.
            let matters = |token: &Token| token.may_be_result() || token.is_command_line();
            let mut reading = match intro == Intro::Passed || sentence.tokens.iter().any(matters) {
                true => sentence::read(&sentence),
                false => Reading::default(),
            };
            match intro {
                Intro::Passed => reading.passing.append(&mut reading.listed),
                Intro::Ran => reading.pass_listed_commands(&sentence.tokens),
                Intro::Neutral | Intro::Planned => {}
            }
            self.add(reading, &sentence, is_item);
        }
    }

    /// A code block under "Verified with:" lists commands, unless it shows one failing.
    fn read_block(&mut self, lines: &[Line<'a>]) {
        let mut sentences = lines.iter().flat_map(|line| tokens::sentences(line.text));
        if sentences.any(|sentence| has(&sentence.tokens, FAIL)) {
            return;
        }
        for &Line { text, .. } in lines {
            let kind = Kind::Code;
            let named = subject::at_end(&[Token { kind, text }]).into_iter();
            let said = named.filter(|named| named.is_command).map(|named| Said {
                named,
                sentence: text,
                count: None,
            });
            self.passing.extend(said);
        }
    }

    fn add(&mut self, mut reading: Reading, sentence: &Sentence<'a>, is_item: bool) {
        if reading.has_unnamed_failure {
            let kinds = reading.passing.iter().map(|named| named.kind);
            self.failing.extend(kinds);
            if reading.passing.is_empty() {
                self.failing.push(ClaimKind::Tests);
            }
        }
        let kinds = reading.failing.iter().map(|named| named.kind);
        self.failing.extend(kinds);
        let count = subject::count_of_tests(&sentence.tokens);
        // "30 passed, 4 failed" gives a run's result, and claims nothing.
        if reading.counts_failures && count.is_some_and(|(_, is_all)| !is_all) {
            reading.implied = None;
            let is_other_kind = |named: &Named| named.kind != ClaimKind::Tests;
            reading.passing.retain(is_other_kind);
        }
        let said = |named: Named| Said {
            count: count.filter(|_| named.kind == ClaimKind::Tests),
            named,
            sentence: sentence.text,
        };
        let has_failure = reading.has_unnamed_failure || !reading.failing.is_empty();
        if !is_item {
            let awaiting = std::mem::take(&mut self.awaiting);
            // "Both passed."
            if reading.is_approval && reading.passing.is_empty() && !has_failure {
                self.passing.extend(awaiting);
            }
        }
        let unsettled = reading.listed.into_iter().chain(reading.mentioned);
        let commands = unsettled.filter(|named| named.is_command);
        self.awaiting.extend(commands.map(said));
        self.passing.extend(reading.passing.into_iter().map(said));
        if self.implied.is_none() {
            self.implied = reading.implied.map(Named::new).map(said);
        }
    }
}

fn intro_of(line: &Line) -> Intro {
    let text = line.text.trim_end_matches('*');
    let is_title = line.form == Form::Heading || line.text.ends_with("**");
    if !is_title && !text.ends_with(':') {
        return Intro::Neutral;
    }
    let Some(last) = tokens::sentences(text).last() else {
        return Intro::Neutral;
    };
    let words = last.tokens.iter().filter(|token| token.kind == Kind::Word);
    let is_short = words.count() <= 4;
    let reading = sentence::read(&last);
    let is_general = |named: &Named| named.subject == Subject::AnyCheck;
    let heads_runs = has(&last.tokens, VERIFICATION) || has(&last.tokens, VERIFIED);
    let is_doubt = |token: &Token| token.is_negation() || token.is(FAIL);
    if reading.is_approval || reading.passing.iter().any(is_general) {
        Intro::Passed
    } else if is_short && has(&last.tokens, PLANS)
        || reading.passing.is_empty() && has(&last.tokens, HEDGES) && !has(&last.tokens, &["let"])
    {
        Intro::Planned
    } else if is_short && heads_runs && !last.tokens.iter().any(is_doubt) {
        Intro::Ran
    } else {
        Intro::Neutral
    }
}
