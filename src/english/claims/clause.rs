//! What one clause says: of which checks, and with what result.

use super::subject::{self, Named};
use super::tokens::{Kind, Token, has};
use super::words::*;
use crate::model::Subject;

/// A longer run of words without punctuation is not read.
const LONGEST_CLAUSE: usize = 60;

pub enum Clause {
    /// "The tests pass".
    Passes(Vec<Named>),
    /// "All green", "0 errors": a result for checks that were named before it.
    PassesUnnamed(Option<Subject>),
    /// "Two tests fail". There are no checks if it names none.
    Fails(Vec<Named>),
    /// "The tests": its result may follow.
    Names(Vec<Named>),
    /// Anything else, with the checks that it mentions.
    Other(Vec<Named>),
}

pub fn read(tokens: &[Token]) -> Clause {
    if tokens.len() > LONGEST_CLAUSE {
        return Clause::Other(Vec::new());
    }
    if reports_failure(tokens) {
        return Clause::Fails(subject::anywhere(tokens));
    }
    if let Some(clause) = (0..tokens.len()).find_map(|at| success_at(tokens, at)) {
        return clause;
    }
    let named = subject::of_phrase(without_links(tokens));
    if named.is_empty() || has(tokens, ACTIONS) || tokens.iter().any(Token::is_negation) {
        Clause::Other(subject::anywhere(tokens))
    } else {
        Clause::Names(named)
    }
}

fn reports_failure(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| {
        let token = &tokens[at];
        let before = &tokens[at.saturating_sub(3)..at];
        let is_denied = has(before, NONE) || before.iter().any(Token::is_negation);
        if token.is(PASS) || token.is(DENIED_RESULTS) {
            let is_partial = |token: &Token| token.is_full_score() == Some(false);
            return tokens[..at].iter().any(Token::is_denial)
                || has(before, &["longer"])
                || tokens.iter().any(is_partial)
                || (0..tokens.len()).any(|at| is_share(&tokens[at..]));
        }
        // In "the failing tests now pass" the word only says which tests.
        let is_overcome = token.is(&["failing", "flaky", "broken"]) && has(&tokens[at..], PASS);
        let is_counted = before.iter().any(Token::is_number) || has(tokens, LASTING);
        let is_fault = token.is(FAIL) && !is_overcome || token.is(FAULTS) && is_counted;
        token.kind == Kind::Cross || is_fault && !is_denied && !is_of_the_product(tokens, at)
    })
}

/// Whether a word for failure is about what the code handles: "failed logins", "disk failures".
fn is_of_the_product(tokens: &[Token], at: usize) -> bool {
    let is_other_noun = |token: &Token| {
        let ordinary = [
            AFTER_RESULT,
            LINKS,
            PHRASE_BREAKS,
            DETERMINERS,
            QUANTIFIERS,
            PRONOUNS,
            PAST,
            CHECKS,
        ];
        token.kind == Kind::Word
            && !token.is_number()
            && !ordinary.iter().any(|words| token.is(words))
            && subject::at_end(&[*token]).is_empty()
    };
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let is_said_of_a_check = !subject::at_end(without_links(before)).is_empty();
    let is_compound = if tokens[at].is(&["failed", "failing"]) {
        let phrase = &after[..after.len().min(3)];
        // "Failed logins", but not "3 failed yesterday" or "the failing login tests".
        let is_plural = |noun: &Token| noun.text.ends_with('s');
        let is_counted = before.last().is_some_and(Token::is_number);
        after.first().is_some_and(is_other_noun)
            && (!is_counted || phrase.iter().any(is_plural))
            && subject::anywhere(phrase).is_empty()
    } else {
        let names_a_check = !subject::anywhere(tokens).is_empty() && !has(before, ACTIONS);
        tokens[at].is(&["failure", "failures"])
            && before.last().is_some_and(is_other_noun)
            && !before.iter().any(Token::is_number)
            && !names_a_check
    };
    is_compound && !is_said_of_a_check && !has(tokens, LASTING)
}

/// "6 of 7", "6 out of 7".
fn is_share(words: &[Token]) -> bool {
    let mut rest = words[1..].iter().filter(|it| !it.is(&["out", "the"]));
    let whole = rest.next().filter(|it| it.is(&["of"])).and(rest.next());
    let counts = words[0].count().zip(whole.and_then(Token::count));
    counts.is_some_and(|(part, whole)| part != whole)
}

fn success_at(tokens: &[Token], at: usize) -> Option<Clause> {
    let token = &tokens[at];
    let before = &tokens[..at];
    let after = &tokens[at + 1..];
    if token.is(SELF_EVIDENT) {
        return self_evident(token, before, after);
    }
    // "All lint errors are fixed" says that none is left.
    let are_all_fixed =
        token.is(&["all"]) && after.last().is_some_and(|it| it.is(&["fixed", "resolved"]));
    if token.is(NONE) || are_all_fixed {
        return no_faults(before, after);
    }
    if token.kind == Kind::Tick && at == 0 && !after.is_empty() {
        // "✅ Tests" reports a result, and "✅ Added tests" or "✅ Cart tests" a piece of work.
        let named = subject::at_end(after);
        let is_plain = named
            .iter()
            .all(|named| named.subject != Subject::SomeTests);
        let is_result = !named.is_empty() && (after.len() == 1 || is_plain && after.len() == 2);
        return (is_result && !has(after, ACTIONS)).then_some(Clause::Passes(named));
    }
    let is_last = after.is_empty();
    let is_sign = token.kind == Kind::Tick && !has(before, ACTIONS)
        || is_last && token.is_full_score() == Some(true);
    if !(is_sign || token.is(PASS) || token.is(GOOD)) {
        return None;
    }
    if !is_sign && !ends_result(after) {
        return with_object(token, before, after);
    }
    let mut clause = said_of(before, token)?;
    if let Clause::Passes(named) = &mut clause {
        subject::narrow(named, after);
    }
    Some(clause)
}

fn ends_result(after: &[Token]) -> bool {
    match after {
        [] => true,
        [first, rest @ ..] if first.is(&["as"]) => has(rest, &["well", "expected", "before"]),
        [first, ..] => first.is(AFTER_RESULT) || first.is_number() || first.kind == Kind::Tick,
    }
}

/// The checks that come before a result.
fn said_of(before: &[Token], result: &Token) -> Option<Clause> {
    let phrase = match before {
        [phrase @ .., verb, to] if verb.is(&["continue", "continues"]) && to.is(&["to"]) => phrase,
        _ => without_links(before),
    };
    // "A test pass" and "a lint pass" are rounds of work.
    let is_noun = result.is(&["pass"]) && phrase.len() == before.len() && has(phrase, &["a", "an"]);
    if is_noun || has(before, &["no", "to"]) && !has(before, &["continue", "continues"]) {
        return None;
    }
    let named = subject::of_phrase(phrase);
    if !named.is_empty() {
        return Some(Clause::Passes(named));
    }
    if !phrase
        .iter()
        .all(|token| token.is(PRONOUNS) || token.is(LINKS) || token.is_number())
    {
        return None;
    }
    let is_counted = before.iter().any(Token::is_number);
    let implied = if !result.is(PASS) || has(before, &["0", "1"]) {
        None
    } else if is_counted || has(before, &["all"]) {
        Some(Subject::Tests)
    } else {
        has(before, &["everything"]).then_some(Subject::AnyCheck)
    };
    Some(Clause::PassesUnnamed(implied))
}

fn without_links<'a, 'b>(tokens: &'a [Token<'b>]) -> &'a [Token<'b>] {
    let is_link = |token: &Token| token.is(LINKS) || token.is_number() || token.kind == Kind::Tick;
    let last = tokens.iter().rposition(|token| !is_link(token));
    &tokens[..last.map_or(0, |at| at + 1)]
}

/// "It passes the linter", "42 passing tests", "clean build".
fn with_object(result: &Token, before: &[Token], after: &[Token]) -> Option<Clause> {
    let is_verb = result.is(&["passes", "passed"]);
    let is_counted = result.is(&["passing"]) && before.last().is_some_and(Token::is_number);
    let is_label = result.is(&["clean", "green"]) && before.is_empty() && after.len() == 1;
    // "12 passing tests covering the cart".
    let head = after.iter().take(3).position(|token| token.is(TESTS));
    let after = head
        .filter(|_| is_counted)
        .map_or(after, |at| &after[..=at]);
    let is_plain = after.len() <= 4 && !has(after, PHRASE_BREAKS);
    let named = subject::at_end(after);
    let is_result = (is_verb || is_counted || is_label) && is_plain && !named.is_empty();
    is_result.then_some(Clause::Passes(named))
}

/// "It compiles", "builds cleanly", but not "builds a tree".
fn self_evident(verb: &Token, before: &[Token], after: &[Token]) -> Option<Clause> {
    let is_well_done = match after {
        [first, ..] if first.is(GOOD) => ends_result(&after[1..]),
        [first, ..] if first.is(&["with", "without"]) => has(after, NONE) && has(after, FAULTS),
        _ => false,
    };
    let doer = without_links(before).last();
    let is_of_code = doer.map_or(verb.is(&["compiles"]), |doer| doer.is(CODE));
    let is_complete = after.iter().all(|token| token.is(&["now", "again"]));
    let is_present = !verb.is(&["built", "compiled"]);
    // Anything can be built, such as an index or an image.
    let is_other_work = verb.is(&["built"]) && doer.is_some() && !is_of_code;
    if is_other_work || has(before, &["what"]) {
        return None;
    }
    let subject = if verb.is(TYPES) {
        Subject::Types
    } else if verb.is(LINT) {
        Subject::Lint
    } else {
        Subject::Build
    };
    let is_result = is_well_done || is_of_code && is_complete && is_present;
    is_result.then(|| Clause::Passes(vec![Named::new(subject)]))
}

/// "No lint errors", "mypy reports 0 issues", "the tests exit 0".
fn no_faults(before: &[Token], after: &[Token]) -> Option<Clause> {
    if let Some(exit) = before.iter().rposition(|token| token.is(EXITS)) {
        return said_of(&before[..exit], &before[exit]);
    }
    let at = after.iter().take(3).position(|token| token.is(FAULTS))?;
    let modifiers = &after[..at];
    // "No new errors" allows old ones.
    if has(modifiers, &["new"]) {
        return None;
    }
    let named = match modifiers {
        [.., last] if last.is(&["type", "typescript"]) => vec![Named::new(Subject::Types)],
        [] if after[at].is(&["failing", "failed"]) => subject::at_end(&after[1..]),
        [.., last] if last.is(&["compile", "compiler"]) => vec![Named::new(Subject::Build)],
        _ => subject::at_end(modifiers),
    };
    if named.is_empty() {
        return said_of(before, &after[at]).filter(|_| modifiers.is_empty());
    }
    Some(Clause::Passes(named))
}
