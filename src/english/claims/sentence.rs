//! What a sentence says passes or fails. A result may stand in a later clause than its check.

use super::clause::{self, Clause};
use super::subject::Named;
use super::tokens::{Kind, Sentence, Token, has};
use super::words::*;
use crate::english::sentences::has_question_mark;
use crate::model::Subject;

#[derive(Default)]
pub struct Reading {
    pub passing: Vec<Named>,
    /// What a result without a check is most likely about: tests, for "42 passed".
    pub implied: Option<Subject>,
    pub failing: Vec<Named>,
    /// The sentence reports a failure, but not of which check.
    pub has_unnamed_failure: bool,
    /// Checks that are named with nothing said of them.
    pub listed: Vec<Named>,
    /// The checks of the last clause that had any, which a later "Both passed" may refer to.
    pub mentioned: Vec<Named>,
    /// It counts failures, as a run's summary does.
    pub counts_failures: bool,
    /// The sentence says that something passed without naming it, as "Validation passed:" does.
    pub is_approval: bool,
}

impl Reading {
    /// In a list of what was run, a command with nothing said against it has passed.
    pub fn pass_listed_commands(&mut self, tokens: &[Token]) {
        let is_doubt = |it: &Token| it.is_negation() || it.is(UNFINISHED) || it.is(FAIL);
        if !tokens.iter().any(is_doubt) {
            let commands = self.listed.extract_if(.., |named| named.is_command);
            self.passing.extend(commands);
        }
    }
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    /// The checks of the latest clause that had any, which "all passing" refers to.
    mentioned: Vec<Named>,
    /// The clause is under a condition, a plan or an order.
    is_hedged: bool,
    /// The sentence's failures are over.
    is_past: bool,
    /// After "Verified:", a check's name is enough.
    is_approved: bool,
    /// After "Verification:", a command is enough.
    lists_commands: bool,
    is_in_brackets: bool,
}

pub fn read(sentence: &Sentence) -> Reading {
    let tokens = &sentence.tokens;
    if has_question_mark(sentence.text) {
        return Reading::default();
    }
    let mut reader = Reader {
        is_past: has(tokens, PAST) && !has(tokens, LASTING) && !says_were_there(tokens),
        ..Reader::default()
    };
    let mut opens_statement = true;
    for piece in tokens.split_inclusive(ends_clause) {
        let end = piece.last().filter(|last| ends_clause(last));
        reader.clause(
            &piece[..piece.len() - usize::from(end.is_some())],
            opens_statement,
        );
        opens_statement = end.is_some_and(|end| end.kind == Kind::Mark(';') || end.is(&["but"]));
        if opens_statement {
            reader.is_hedged = false;
            // "Ran the tests and lint; both passed."
            reader.mentioned.append(&mut reader.reading.listed);
        }
        match end.map(|end| end.kind) {
            Some(Kind::Mark('(')) => reader.is_in_brackets = true,
            Some(Kind::Mark(')')) => reader.is_in_brackets = false,
            _ => {}
        }
    }
    reader.finish(tokens)
}

fn ends_clause(token: &Token) -> bool {
    matches!(token.kind, Kind::Mark(_)) || token.is(&["and", "but", "plus", "so", "though"])
}

/// "The failures were there before" is in the past tense, yet they remain.
fn says_were_there(tokens: &[Token]) -> bool {
    has(
        tokens,
        &["there", "present", "exist", "existed", "main", "master"],
    ) && !has(tokens, &["fixed", "resolved"])
}

impl Reader {
    fn clause(&mut self, tokens: &[Token], opens_statement: bool) {
        let Some(first) = tokens.first() else {
            return;
        };
        let hedge = tokens.iter().position(|token| token.is(HEDGES));
        let result = tokens
            .iter()
            .position(|token| token.is(PASS) || token.is(GOOD));
        // "Tests pass as expected" is a fact, and "tests pass if you set X" is not.
        let follows_result = result.is_some() && result < hedge;
        let is_conditional = has(tokens, &["if", "unless", "once", "when", "until"]);
        let is_overcome = has(tokens, &["previously"]) && has(tokens, &["now"]);
        let is_order = opens_statement && first.is(ORDERS) && tokens.len() > 1;
        // "Run `npm test`: all pass" reports on a step.
        let is_order = is_order && !(tokens.len() == 2 && tokens[1].kind == Kind::Code);
        let hedges = hedge.is_some() && !follows_result && !is_overcome || is_conditional;
        if self.is_hedged || hedges || is_order {
            self.is_hedged |= !self.is_in_brackets;
            return;
        }
        if has(tokens, EXCEPTIONS) || tokens.windows(2).any(is_exception) {
            self.reading.has_unnamed_failure |=
                result.is_some() || !self.reading.passing.is_empty();
        }
        let is_verified = first.is(VERIFIED)
            && (tokens.len() == 1 || tokens[1].is(&["with", "by", "via", "using", "locally"]));
        if is_verified || first.is(VERIFICATION) && result.is_some() {
            self.is_approved = true;
            self.reading.is_approval = true;
        }
        self.lists_commands |= opens_statement && first.is(VERIFICATION) && tokens.len() == 1;
        self.apply(clause::read(tokens), tokens);
    }

    fn apply(&mut self, clause: Clause, tokens: &[Token]) {
        let reading = &mut self.reading;
        match clause {
            Clause::Passes(mut named) => {
                // "All checks pass: lint, tests" goes on to name them.
                self.is_approved |= named.iter().any(|named| named.subject == Subject::AnyCheck);
                reading.passing.append(&mut reading.listed);
                reading.passing.append(&mut named);
                self.mentioned.clear();
            }
            Clause::PassesUnnamed(implied) => {
                // After a mere mention, "clean" or a tick may be about anything.
                if reading.listed.is_empty() && has(tokens, PASS) {
                    reading.passing.append(&mut self.mentioned);
                }
                reading.passing.append(&mut reading.listed);
                if reading.passing.is_empty() {
                    reading.implied = reading.implied.or(implied);
                    reading.is_approval |= has(tokens, PASS);
                }
            }
            Clause::Fails(mut named) => {
                named.append(&mut reading.listed);
                self.mentioned.clear();
                if !self.is_past {
                    let is_counted = has(tokens, FAIL) && tokens.iter().any(Token::is_number);
                    let is_failure = is_counted || has(tokens, &["failure", "failures", "failing"]);
                    reading.counts_failures |= is_counted && !has(tokens, LASTING);
                    reading.has_unnamed_failure |= named.is_empty() && is_failure;
                    reading.failing.append(&mut named);
                }
            }
            Clause::Names(mut named) => reading.listed.append(&mut named),
            Clause::Other(_) if self.is_in_brackets => {}
            Clause::Other(named) => {
                // A short name such as "Storybook" may be one more item of a list of checks.
                let is_denial =
                    tokens.iter().any(Token::is_negation) || has(tokens, &["skipped", "pending"]);
                let shares_pass =
                    tokens.len() <= 4 && tokens.last().is_some_and(|last| last.is(PASS));
                if is_denial {
                    reading.listed.clear();
                    self.mentioned.clear();
                } else if self.is_approved || shares_pass {
                    reading.passing.append(&mut reading.listed);
                } else if tokens.len() > 2 || !named.is_empty() {
                    reading.listed.clear();
                    self.mentioned = named;
                }
            }
        }
    }

    fn finish(self, tokens: &[Token]) -> Reading {
        let mut reading = self.reading;
        if self.is_hedged {
            reading.listed.clear();
            reading.is_approval = false;
        } else {
            reading.mentioned = self.mentioned;
        }
        if self.lists_commands {
            reading.pass_listed_commands(tokens);
        }
        if self.is_approved {
            reading.passing.append(&mut reading.listed);
        }
        if has(tokens, CI) {
            let ran_in_ci = ran_in_ci(tokens);
            reading.implied = reading.implied.map(|_| Subject::Ci);
            for named in &mut reading.passing {
                if named.subject == Subject::AnyCheck || ran_in_ci {
                    named.subject = Subject::Ci;
                    named.part = None;
                    named.is_command = false;
                }
            }
        }
        reading
    }
}

fn is_exception(pair: &[Token]) -> bool {
    pair[0].is(&["apart", "aside"]) && pair[1].is(&["from"])
        || pair[0].is(&["other"]) && pair[1].is(&["than"])
}

/// "Tests pass in CI", "CI is green: build, lint and tests pass".
fn ran_in_ci(tokens: &[Token]) -> bool {
    let is_place = |pair: &[Token]| pair[0].is(&["in", "on"]) && pair[1].is(&["ci", "github"]);
    let leads = tokens
        .iter()
        .take(3)
        .any(|token| token.is(&["ci", "github"]));
    (leads || tokens.windows(2).any(is_place)) && !has(tokens, &["local", "locally"])
}
