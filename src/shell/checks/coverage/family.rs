//! What the table of runners says about which checks are interchangeable.

use crate::shell::checks::{Check, Purpose};
use crate::shell::runners::{self, Ecosystem, Rule};
use crate::util::text;

type Words = &'static [&'static str];

/// Words for tests that a project's main test task tends to leave out.
const SEPARATE_SUITES: Words = &["e2e", "integration", "smoke"];

/// The ecosystem of a failing test, if its name starts with a file.
pub fn of_file(failure: &str) -> Option<Ecosystem> {
    let (_, extension) = failure.split([':', ' ']).next()?.rsplit_once('.')?;
    let mut ecosystems = runners::ALL.iter().filter_map(|runner| runner.ecosystem);
    ecosystems.find(|ecosystem| ecosystem.extensions.contains(&extension))
}

impl Check {
    /// The program, under one name for all its spellings.
    pub(super) fn tool(&self) -> &str {
        if let Some(script) = self.shell_script() {
            return script;
        }
        let runner = self.runner();
        let name = runner.same_as.first().or(runner.programs.first());
        name.copied().unwrap_or(&self.program)
    }

    /// The script of `bash test.sh`, which is the same check as `./test.sh`.
    fn shell_script(&self) -> Option<&str> {
        let script = self.task.as_deref().map(text::basename);
        script.filter(|_| self.runner().is_shell)
    }

    pub(super) fn task_name(&self) -> Option<&str> {
        let runner = self.runner();
        if let [_, task] = runner.same_as {
            return Some(task);
        }
        let task = self.task.as_deref().filter(|_| !runner.is_shell)?;
        let alias = runner.task_aliases.iter().find(|(alias, _)| *alias == task);
        Some(alias.map_or(task.trim_start_matches("./"), |(_, name)| name))
    }

    /// `None` for a task that may run anything.
    pub(super) fn ecosystem(&self) -> Option<Ecosystem> {
        let fallback = (!self.is_task()).then_some(Ecosystem::OTHER);
        self.runner().ecosystem.or(fallback)
    }

    pub(in crate::shell::checks) fn is_task(&self) -> bool {
        let is_script = self.shell_script().is_some() || self.runner().programs.is_empty();
        is_script || self.runner().is_task_runner()
    }

    /// Whether its name claims all checks of its kind, as `test` does and `test:unit` does not.
    pub(in crate::shell::checks) fn is_main_task(&self) -> bool {
        const WORDS: Words = &["test", "tests", "lint", "build", "run", "all", "ci", "sh"];
        let name = self.task_name().unwrap_or(self.tool());
        name.split([':', '-', '_', '.'])
            .all(|word| WORDS.contains(&word))
    }

    pub(super) fn is_separate_suite(&self) -> bool {
        let end_to_end = runners::ALL.iter().filter(|runner| runner.is_end_to_end);
        let programs = end_to_end.flat_map(|runner| runner.programs);
        programs
            .chain(SEPARATE_SUITES)
            .any(|word| self.name.contains(word))
    }

    pub(in crate::shell::checks) fn is_type_check(&self) -> bool {
        let names_types = |task: &str| task.contains("type") || task.contains("tsc");
        self.runner().is_type_checker || self.task_name().is_some_and(names_types)
    }

    /// Whether it is a step of a build tool that comes after the tests: `mvn verify`.
    pub(super) fn tests_on_the_way(&self) -> bool {
        let task = self.task_name().unwrap_or("");
        let has_step = |rule: &Rule| matches!(rule, Rule::Tasks(all) if all.tasks.contains(&task));
        self.purpose == Purpose::General && self.runner().rules.iter().any(has_step)
    }

    pub(super) fn finds_same_tests_as(&self, other: &Check) -> bool {
        let shares_tests =
            |check: &Check| check.purpose == Purpose::Test && check.runner().shares_tests;
        shares_tests(self)
            && shares_tests(other)
            && self.script().is_none()
            && self.ecosystem() == other.ecosystem()
    }

    pub(super) fn usually_runs(&self, other: &Check) -> bool {
        let task = self.task_name().unwrap_or("");
        self.runner().runs_package_scripts()
            && self.ecosystem() == other.ecosystem()
            && other.runner().usual_scripts.contains(&task)
    }
}
