//! Whether one run of a check stands in for another.
//!
//! A wrong yes hides a failure and a wrong no raises a false alarm, so what depends on a project's
//! own set-up is only [`Coverage::Perhaps`].

mod family;
mod place;
#[cfg(test)]
mod tests;

use super::scope::Scope;
use super::{Check, CheckResult, Observation, Purpose};
use place::Nesting;

/// How much of an earlier run a later one ran again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coverage {
    /// All of it, however the two are spelt.
    Whole,
    /// Only a part, but every test that had failed.
    Failures,
    /// The record cannot tell.
    Perhaps,
    No,
}

impl Coverage {
    /// The answer when it holds only if `is_certain`.
    fn only_if(self, is_certain: bool) -> Self {
        if is_certain || self == Self::No {
            self
        } else {
            Self::Perhaps
        }
    }
}

impl Observation {
    /// Both checks' folders are absolute here.
    pub fn coverage_of(&self, earlier: &Observation) -> Coverage {
        let pair = Pair {
            later: &self.check,
            earlier: &earlier.check,
            failed: earlier.result == CheckResult::Failed,
            failing: earlier.failing.as_deref().unwrap_or_default(),
        };
        pair.coverage()
    }
}

impl Check {
    /// Whether running this also ran all of `other`: `pytest` covers `pytest tests/a.py`.
    pub fn covers(&self, other: &Check) -> bool {
        let pair = Pair {
            later: self,
            earlier: other,
            failed: false,
            failing: &[],
        };
        pair.coverage() == Coverage::Whole
    }
}

/// Two runs, and how the earlier one ended.
struct Pair<'a> {
    later: &'a Check,
    earlier: &'a Check,
    failed: bool,
    /// Empty if they are not known.
    failing: &'a [String],
}

impl Pair<'_> {
    fn coverage(&self) -> Coverage {
        let Some(place) = Nesting::of(self.later, self.earlier) else {
            return Coverage::No;
        };
        let same_tool = self.later.tool() == self.earlier.tool();
        if same_tool && self.runs_earlier_task() {
            self.by_scope(&self.later.scope, place)
        } else if same_tool && self.compiles_earlier_task() {
            self.by_scope(&self.later.scope.compiled(), place)
        } else if self.later.is_task() || self.earlier.is_task() {
            self.through_task(place)
        } else if self.later.finds_same_tests_as(self.earlier) {
            self.by_scope(&self.later.scope, place).only_if(false)
        } else {
            Coverage::No
        }
    }

    fn runs_earlier_task(&self) -> bool {
        // `cargo test --no-run` names the task, and only builds it.
        let ran_tests = matches!(self.earlier.purpose, Purpose::Test | Purpose::General);
        let is_same_task = self.later.task_name() == self.earlier.task_name();
        if self.later.purpose == Purpose::Build && ran_tests && is_same_task {
            return false;
        }
        let Some(task) = self.earlier.task_name() else {
            return self.later.task_name().is_none();
        };
        self.later.task_name() == Some(task)
            || self.later.scope.has_task(task)
            || task == "test" && self.later.tests_on_the_way()
    }

    fn compiles_earlier_task(&self) -> bool {
        let tasks = self.later.task.as_deref().zip(self.earlier.task.as_deref());
        tasks.is_some_and(|(later, earlier)| self.later.runner().compiles(later, earlier))
    }

    /// What the arguments and folders say, supposing that the two are one check.
    fn by_scope(&self, later: &Scope, place: Nesting) -> Coverage {
        let (later_folder, earlier_folder) = place.folders(self.later, self.earlier);
        let earlier = self.earlier.scope.rooted(earlier_folder);
        let later = later.rooted(later_folder);
        let is_certain = later.is_surely_as_wide_as(&earlier)
            && (place != Nesting::Above || later.reaches_into_packages(self.later.runner()));
        if place != Nesting::Below && later.covers(&earlier) {
            return Coverage::Whole.only_if(is_certain);
        }
        if place == Nesting::Below && later.names_a_package() {
            // Which package a failure was in is not known.
            return Coverage::No;
        }
        let later = if place == Nesting::Below {
            later.within(later_folder)
        } else {
            later
        };
        if later.covers(&earlier) {
            return Coverage::Whole.only_if(is_certain);
        }
        let by_substring = self.later.runner().matches_substrings;
        let is_rerun =
            |failure: &String| later.takes_in(failure, &earlier, earlier_folder, by_substring);
        let reran_failures = !self.failing.is_empty() && self.failing.iter().all(is_rerun);
        if reran_failures || self.failed && later.is_rerun_of_failures(&earlier) {
            return Coverage::Failures.only_if(is_certain);
        }
        let may_be_whole = place == Nesting::Same
            && !self
                .failing
                .iter()
                .any(|name| family::of_file(name).is_some())
            && later.without_test_folder(later_folder).covers(&earlier);
        if may_be_whole {
            Coverage::Perhaps
        } else {
            Coverage::No
        }
    }

    /// At least one of the two is a task, whose commands the record does not show.
    fn through_task(&self, place: Nesting) -> Coverage {
        if !self.may_be_one_check() {
            return Coverage::No;
        }
        match self.by_scope(&self.later.scope, place) {
            // The task may hold the arguments or the folder that the other run spells out.
            Coverage::No if self.later.scope.is_plain() => Coverage::Perhaps,
            coverage => coverage.only_if(self.is_plainly_one_check()),
        }
    }

    fn may_be_one_check(&self) -> bool {
        let later = self.later;
        let earlier = self.earlier;
        let failing = self.failing.iter().filter_map(|name| family::of_file(name));
        let mut ecosystems = failing.chain(earlier.ecosystem());
        if ecosystems.any(|other| later.ecosystem().is_some_and(|own| own != other)) {
            return false;
        }
        if later.purpose == Purpose::General {
            return later.is_task() || later.tests_on_the_way();
        }
        if earlier.purpose == Purpose::General {
            return later.purpose == Purpose::Test && !self.failing.is_empty();
        }
        // A script or task for one part of the work is not another task by a new name.
        let is_other_part = !later.is_main_task() && later.task_name() != earlier.task_name();
        if is_other_part && (later.script().is_some() || later.is_task() && earlier.is_task()) {
            return false;
        }
        if later.is_task() && earlier.is_task() && later.tool() == earlier.tool() {
            // `test` may run `test:unit`, but `test:unit` is only a part of `test`.
            return later.purpose == earlier.purpose
                && later.is_main_task()
                && !earlier.is_separate_suite()
                && later.is_type_check() == earlier.is_type_check();
        }
        later.purpose == earlier.purpose || later.is_type_check() && earlier.is_type_check()
    }

    fn is_plainly_one_check(&self) -> bool {
        let later = self.later;
        let earlier = self.earlier;
        if later.purpose != Purpose::Test || earlier.purpose != Purpose::Test {
            return later.usually_runs(earlier);
        }
        let is_main_suite = |check: &Check| {
            let is_runner = !check.is_task() && check.script().is_none();
            (is_runner || check.is_main_task()) && !check.is_separate_suite()
        };
        // A task that names no failing test may have failed in another of its steps.
        let failed_elsewhere = earlier.is_task() && self.failed && self.failing.is_empty();
        is_main_suite(later) && is_main_suite(earlier) && !failed_elsewhere
    }
}
