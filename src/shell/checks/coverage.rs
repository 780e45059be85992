//! Whether one run of a check stands in for another.

use super::{Check, Observation};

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

impl Observation {
    /// Both checks' folders are absolute here.
    pub fn coverage_of(&self, earlier: &Observation) -> Coverage {
        if self.check.covers(&earlier.check) {
            Coverage::Whole
        } else {
            Coverage::No
        }
    }
}

impl Check {
    /// Whether running this also ran all of `other`: `pytest` covers `pytest tests/a.py`.
    pub fn covers(&self, other: &Check) -> bool {
        if self.program != other.program || self.folder != other.folder {
            return false;
        }
        if self.task == other.task {
            return self.scope.covers(&other.scope);
        }
        let (Some(task), Some(other_task)) = (&self.task, &other.task) else {
            return false;
        };
        self.runner().compiles(task, other_task) && self.scope.compiled().covers(&other.scope)
    }
}
