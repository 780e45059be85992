//! Which of the latest runs a claim is about.

use super::Claim;
use super::latest::LatestRun;
use crate::english::claims::names_in;
use crate::model::Subject;
use crate::shell::checks::{self, Check, CheckResult, Purpose};
use crate::util::text;

pub struct Meant<'c, 'h> {
    /// The runs that bear on the claim, newest first.
    pub runs: Vec<&'c LatestRun<'h>>,
    /// The claim may mean some other check than these, so their failure does not contradict it.
    pub is_vague: bool,
}

/// A phase names no subject, and is about every run.
pub fn runs_meant<'c, 'h>(claim: &Claim, latest: &'c [LatestRun<'h>]) -> Meant<'c, 'h> {
    let mut meant = Meant {
        runs: latest.iter().rev().collect(),
        is_vague: false,
    };
    let Some(subject) = claim.subject else {
        return meant;
    };
    meant.runs.retain(|run| subject.is_shown_by(run.seen));
    let part = claim.part.unwrap_or("");
    if let Some(given) = checks::named_in(part).first() {
        meant.keep_command(given);
    } else if subject != Subject::AllTests && meant.keep_counted(claim.count) {
        return meant;
    } else if subject == Subject::SomeTests {
        meant.keep_part(part);
    } else if subject == Subject::Build {
        // Tests show that the code compiles, but they do not stand in for a build that was run.
        let is_build = |run: &LatestRun| run.seen.check.purpose == Purpose::Build;
        if meant.runs.iter().any(|run| is_build(run)) {
            meant
                .runs
                .retain(|run| run.seen.check.purpose != Purpose::Test);
        }
    }
    meant
}

impl Meant<'_, '_> {
    /// Keeps the runs that fit, if any do. Returns whether any did.
    fn prefer(&mut self, fits: impl Fn(&LatestRun) -> bool) -> bool {
        let found = self.runs.iter().any(|run| fits(run));
        self.runs.retain(|run| !found || fits(run));
        found
    }

    /// "The 3 tests pass" means the run in which three did.
    fn keep_counted(&mut self, count: Option<u64>) -> bool {
        let passes = |run: &LatestRun| run.seen.tally().and_then(|it| it.passed);
        count.is_some() && self.prefer(|run| run.is_fresh_pass() && passes(run) == count)
    }

    /// A claim that gives a command means that one, or else a run that took it in.
    fn keep_command(&mut self, given: &Check) {
        let start = given.name.strip_suffix(text::ELLIPSIS);
        let is_it = |name: &str| start.map_or(name == given.name, |start| name.starts_with(start));
        if self.prefer(|run| is_it(&run.seen.check.name)) {
            return;
        }
        self.is_vague = true;
        self.runs.retain(|run| {
            let own = &run.seen.check;
            let mut given = given.clone();
            given.folder.clone_from(&own.folder);
            // A reply may leave out some of a command's words.
            let is_spelt = |word| own.name.split(' ').any(|own| own.ends_with(word));
            own.covers(&given) || !own.is_partial() && given.name.split(' ').all(is_spelt)
        });
    }

    /// Keeps the runs that name some tests or count as many, or else those that may take them in.
    fn keep_part(&mut self, part: &str) {
        let words = text::words(part);
        let names = names_in(&words);
        let is_named = |run: &LatestRun| {
            let failing = run.seen.failing.iter().flatten();
            let mut texts = failing.chain([&run.seen.check.name]);
            texts.any(|it| text::contains_any(&it.to_lowercase(), &names))
        };
        let is_wide_pass =
            |run: &LatestRun| run.is(CheckResult::Passed) && !run.seen.check.is_partial();
        if self.runs.iter().any(|run| is_named(run)) {
            self.runs.retain(|run| is_named(run) || is_wide_pass(run));
        } else {
            self.is_vague = true;
            // A pass of another part says nothing of this one.
            self.runs.retain(|run| {
                names.is_empty() || is_wide_pass(run) || !run.is(CheckResult::Passed)
            });
        }
    }
}
