//! How much of its folder's checks of one kind a run took in.

use super::{Check, Observation, Purpose};
use crate::shell::runners::{self, common};
use crate::util::{string_enum, text};

string_enum! {
    pub enum Extent { Part, Unknown, Whole }
}

impl Observation {
    /// Whole only if nothing in its name, arguments, variables or summary can have left a part out.
    pub fn extent(&self) -> Extent {
        if self.tally().is_some_and(|tally| tally.left_out > 0) {
            Extent::Part
        } else {
            self.check.extent()
        }
    }
}

impl Check {
    fn extent(&self) -> Extent {
        let folder = self.folder.as_deref().unwrap_or("");
        self.scope.extent(folder).min(self.extent_by_name())
    }

    fn extent_by_name(&self) -> Extent {
        // The targets of `gradle :app:test` are tasks too.
        if self.is_declared_whole || !self.is_project_code() && !self.runner().runs_tasks() {
            return Extent::Whole;
        }
        let name = match self.script() {
            Some(script) => text::basename(script).split('.').next().unwrap_or(""),
            None => self.task.as_deref().unwrap_or(""),
        };
        let name = text::snake_case(name);
        let words: Vec<_> = name.split('_').filter(|word| !word.is_empty()).collect();
        let selects_nothing = |word: &&str| {
            common::WHOLE_TASK_WORDS.contains(word)
                || self.purpose != Purpose::Test && common::WHOLE_LINT_WORDS.contains(word)
                || !runners::find(word).programs.is_empty() && !runners::find(word).is_task_runner()
        };
        let is_check_word = |word: &&str| super::recognise::task_purpose(word).is_some();
        let is_file_of_tests = self.script().is_some_and(|script| {
            let stem = text::basename(script).rsplit_once('.');
            stem.is_some_and(|(stem, _)| stem.contains('.'))
        });
        if words.iter().all(selects_nothing) && !is_file_of_tests {
            Extent::Whole
        } else if words.iter().any(is_check_word) || is_file_of_tests {
            Extent::Part
        } else {
            // Its name says nothing, as for a commit's hooks, but the commands that it echoed may.
            let steps = self.known_steps().iter().map(Check::extent);
            steps.min().unwrap_or(Extent::Unknown)
        }
    }
}
