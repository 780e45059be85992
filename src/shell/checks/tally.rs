//! Counts of tests, as runners word them.

const PASSES: &[&str] = &["passed", "passing", "pass", "succeeded"];
pub const FAILURES: &[&str] = &["failed", "failing", "fail", "failure", "failures"];
pub const ERRORS: &[&str] = &["error", "errors", "cancelled", "interrupted"];
const TESTS: &[&str] = &[
    "examples", "example", "tests", "test", "runs", "run", "specs",
];
const LEFT_OUT: &[&str] = &["deselected", "filtered", "excluded"];
const SKIPS: &[&str] = &[
    "skipped", "skip", "skips", "ignored", "pending", "todo", "xfailed",
];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    /// `None` if no line says.
    pub passed: Option<u64>,
    pub failed: u64,
    /// Tests or whole files that could not be run.
    pub errors: u64,
    pub skipped: u64,
    /// Tests that the run's arguments or settings did not select.
    pub left_out: u64,
}

impl Tally {
    pub fn of(line: &str) -> Self {
        let failed = count(line, FAILURES).unwrap_or(0);
        let errors = count(line, ERRORS).unwrap_or(0);
        let skipped = count(line, SKIPS).unwrap_or(0);
        // "3 examples, 1 failure" gives no count of passes.
        let others = failed.saturating_add(errors).saturating_add(skipped);
        let total = count(line, TESTS).filter(|_| !line.contains(" tests failed"));
        let rest = total.map(|total| total.saturating_sub(others));
        Self {
            passed: count(line, PASSES).or(rest),
            failed,
            errors,
            skipped,
            left_out: count(line, LEFT_OUT).unwrap_or(0),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let passes = self.passed.into_iter().chain(other.passed);
        Self {
            passed: passes.reduce(u64::saturating_add),
            failed: self.failed.saturating_add(other.failed),
            errors: self.errors.saturating_add(other.errors),
            skipped: self.skipped.saturating_add(other.skipped),
            left_out: self.left_out.saturating_add(other.left_out),
        }
    }

    /// How many tests ran to a result.
    pub fn ran(self) -> u64 {
        self.passed.unwrap_or(0).saturating_add(self.failed)
    }

    pub fn failures(self) -> u64 {
        self.failed.saturating_add(self.errors)
    }

    /// In words that [`Tally::of`] reads back.
    pub fn words(self) -> String {
        let passed = self.passed.map(|passed| format!("{passed} passed, "));
        let passed = passed.unwrap_or_default();
        let Self {
            failed,
            errors,
            skipped,
            left_out,
            ..
        } = self;
        format!("{passed}{failed} failed, {errors} errors, {skipped} skipped, {left_out} excluded")
    }
}

/// Whether a line counts passes or failures, and not only tests.
pub fn counts_results(line: &str) -> bool {
    count(line, PASSES).or(count(line, FAILURES)).is_some()
}

/// The sum of the numbers that go with these nouns, as in "3 failed", "Failed: 3" or "# fail 3".
pub fn count(line: &str, nouns: &[&str]) -> Option<u64> {
    let is_noun = |word: &str| nouns.iter().any(|noun| noun.eq_ignore_ascii_case(word));
    let noun_comes_first = line.starts_with(['#', 'ℹ']);
    let words = line
        .split_inclusive('=')
        .flat_map(|part| part.split(|c: char| c.is_whitespace() || ",;()".contains(c)))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty());
    let number = |(first, second): (&str, &str)| {
        let label = first.strip_suffix([':', '=']);
        if label
            .or(noun_comes_first.then_some(first))
            .is_some_and(is_noun)
        {
            second.parse::<u64>().ok()
        } else {
            first.parse().ok().filter(|_| is_noun(second))
        }
    };
    let pairs = words.clone().zip(words.skip(1));
    pairs.filter_map(number).reduce(u64::saturating_add)
}
