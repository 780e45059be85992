//! What one call shows about each check that it ran.

use std::sync::Arc;

use super::filters;
use super::losses::Losses;
use super::result::{Ending, Line};
use super::result_line::{Finding, Report, Role};
use super::shown::Shown;
use super::steps::Steps;
use super::summary::Summary;
use super::tally::Tally;
use super::{Check, CheckResult, Purpose, attribution};
use crate::model::{ClaimKind, Outcome, ToolCall};
use crate::shell::Command;
use crate::shell::runners::{self, common};
use crate::util::text;

/// No real line has more checks than this, and comparing them takes quadratic time.
const MOST_CHECKS: usize = 32;

#[derive(Debug, Clone)]
pub struct Observation {
    pub check: Check,
    pub result: CheckResult,
    /// It never reached the code: no such command, a wrong folder, a bad flag, no tests found.
    pub is_false_start: bool,
    /// The files that its output went to, as the command line spells them.
    pub output_files: Vec<String>,
    /// Each test or file that failed, as the runner names it. `None` unless all of them are known.
    pub failing: Option<Vec<String>>,
    /// The programs whose own result lines it printed: `pytest`, for many a `make test`.
    pub(super) runners: Vec<&'static str>,
    /// The kinds of result that its output holds.
    reports: Vec<(Purpose, Report)>,
    tally: Option<Tally>,
    /// Its counts leave out no part of the run.
    counted_all: bool,
    is_by_exit_code: bool,
    origin: Origin,
}

/// What is needed of a run's call to read its output later.
#[derive(Debug, Clone)]
struct Origin {
    checks: Arc<[Check]>,
    losses: Losses,
    stops_early: bool,
}

/// The checks that a call ran, in the order of its line. `added` holds the user's own checks.
pub fn observe(call: &ToolCall, commands: &[Command], added: &[Vec<String>]) -> Vec<Observation> {
    let mut checks = super::find(commands, added);
    checks.drain(..checks.len().saturating_sub(MOST_CHECKS));
    let summary = Summary::of(call);
    let with_echo = |check: Check| check.with_echo(&summary.echoes);
    let mut checks: Vec<_> = checks.into_iter().map(with_echo).collect();
    checks.extend(shown_to_be_check(commands, &checks, &summary));
    checks.sort_by_key(|check| check.position);
    let checks: Arc<[Check]> = checks.into();
    let line = Line::new(call, commands, &checks, &summary);
    let observe = |(check, shown): (&Check, &Shown)| {
        let losses = line.losses(check);
        let ending = line.ending(check, shown, &losses);
        let seen = Observation {
            check: check.clone(),
            result: match ending {
                Ending::ByExitCode(result) | Ending::ByOutput(result) => result,
                Ending::FalseStart => CheckResult::Unknown,
            },
            is_false_start: ending == Ending::FalseStart,
            output_files: filters::output_files(commands, check.position),
            failing: None,
            runners: Vec::new(),
            reports: Vec::new(),
            tally: None,
            counted_all: false,
            is_by_exit_code: matches!(ending, Ending::ByExitCode(_)),
            origin: Origin {
                checks: checks.clone(),
                losses: losses.clone(),
                stops_early: stops_early(&commands[check.position]),
            },
        };
        seen.with_details(shown, &summary, &losses)
    };
    line.checks().map(observe).collect()
}

/// Whether a check failed in a call that its host does not call an error.
pub fn hides_failure(call: &ToolCall, added: &[Vec<String>]) -> bool {
    let may_show_one = call.hidden_failure
        || call.exits.iter().any(|exit| exit.code.unwrap_or(0) != 0)
        || call.summary.is_some() && Summary::of(call).may_show_failure();
    let line = call.command.as_deref().filter(|_| may_show_one);
    matches!(call.outcome, Outcome::Ok | Outcome::Unknown)
        && line.is_some_and(|line| {
            let seen = observe(call, &crate::shell::parse(line), added);
            seen.iter().any(|it| it.result == CheckResult::Failed)
        })
}

/// A task, script or commit is a check if it echoed only checks, or printed a result that no named
/// check can have.
fn shown_to_be_check(commands: &[Command], checks: &[Check], summary: &Summary) -> Option<Check> {
    if summary.findings.is_empty() && summary.echoes.is_empty() {
        return None;
    }
    let check = super::find_unnamed(commands, checks)?.with_echo(&summary.echoes);
    let echoed = check.steps.as_ref().and_then(Steps::purpose);
    if let Some(purpose) = echoed.filter(|_| !check.runs_hooks()) {
        return Some(Check { purpose, ..check });
    }
    let is_unexplained = |finding: &&Finding| {
        matches!(finding.role, Role::Run | Role::Suites)
            && finding.report != Report::RanNothing
            && attribution::possible_sources(finding, checks).is_empty()
    };
    // A task runner's word that a task failed does not make the task a check. Nor does compiling.
    let results = summary.findings.iter().filter(is_unexplained);
    let purposes = results.map(|finding| finding.purpose);
    let purpose = purposes
        .filter(|it| matches!(it, Purpose::Test | Purpose::Lint))
        .min()?;
    let prints_file = |command: &Command| filters::is_reader(command) && !command.has_heredoc;
    let files = filters::output_files(commands, check.position);
    let is_its_output =
        !commands.iter().any(prints_file) || !filters::readers_of(commands, &files).is_empty();
    let also_linted = summary
        .findings
        .iter()
        .any(|it| it.purpose == Purpose::Lint)
        || check
            .known_steps()
            .iter()
            .any(|it| it.purpose != Purpose::Test);
    let purpose = match purpose {
        Purpose::Test if also_linted => Purpose::General,
        purpose => purpose,
    };
    is_its_output.then_some(Check { purpose, ..check })
}

fn stops_early(command: &Command) -> bool {
    let mut args = command.args().iter();
    args.any(|arg| text::starts_with_any(arg, common::STOP_EARLY_FLAGS))
}

/// What a later call shows about a run by reading its output. `None` if that adds nothing.
pub fn observe_output(
    known: &Observation,
    reader: &ToolCall,
    commands: &[Command],
) -> Option<Observation> {
    let rewrites = |position| {
        let files = filters::output_files(commands, position);
        files.iter().any(|file| known.output_files.contains(file))
    };
    let runs_check = !super::find(commands, &[]).is_empty();
    if reader.outcome == Outcome::Denied || runs_check || (0..commands.len()).any(rewrites) {
        return None;
    }
    let summary = Summary::of(reader);
    let origin = &known.origin;
    let shown = Shown::of(&known.check, &origin.checks, &summary);
    shown.report?;
    let readers = commands
        .iter()
        .filter(|it| it.is_piped_into() || filters::is_reader(it));
    let losses = origin.losses.clone().through(readers, reader, &summary);
    let mut seen = known.clone();
    if known.result == CheckResult::Unknown && !known.is_false_start && !shown.is_false_start() {
        seen.result = shown.result(&losses);
    }
    (seen.result != CheckResult::Unknown).then(|| seen.with_details(&shown, &summary, &losses))
}

impl Observation {
    fn with_details(mut self, shown: &Shown, summary: &Summary, losses: &Losses) -> Self {
        let findings = shown.findings.iter();
        self.reports = findings.clone().map(|it| (it.purpose, it.report)).collect();
        self.runners = findings
            .filter_map(|it| it.runner?.first().copied())
            .collect();
        self.runners.dedup();
        self.check.purpose = self.purpose_as_shown();
        let lost_counts =
            (losses.any() || losses.unfinished) && (shown.is_partial() || losses.fails_midway);
        // The failures that a pass counts were printed by a test.
        let is_own = |tally: &Tally| self.result != CheckResult::Passed || tally.failures() == 0;
        self.tally = shown.tally.filter(|tally| tally.ran() > 0).filter(is_own);
        self.counted_all = !lost_counts;
        // A run that stops at a failure never gets to the tests that it would skip.
        self.origin.stops_early |= self
            .runners
            .iter()
            .any(|program| runners::find(program).reports_per_package);
        let is_whole = self.result == CheckResult::Failed && shown.tally.is_some() && !lost_counts;
        self.failing = summary.failing.clone().filter(|_| is_whole);
        self
    }

    /// A task that printed only a linter's or a compiler's results is no test, whatever its name.
    fn purpose_as_shown(&self) -> Purpose {
        let check = &self.check;
        let has_tests = |step: &Check| matches!(step.purpose, Purpose::Test | Purpose::General);
        let may_have_tested =
            self.showed(Purpose::Test) || check.known_steps().iter().any(has_tests);
        if check.purpose != Purpose::Test || !check.is_project_code() || may_have_tested {
            return check.purpose;
        }
        let has = |purpose, report| self.reports.contains(&(purpose, report));
        let is_lint = match self.result {
            // The main task may have stopped on the way to its tests.
            CheckResult::Failed => !check.is_main_task() && has(Purpose::Lint, Report::Failed),
            _ => has(Purpose::Lint, Report::Passed),
        };
        if is_lint {
            Purpose::Lint
        } else {
            Purpose::Test
        }
    }

    /// The counts of tests, when they are this check's.
    pub fn tally(&self) -> Option<Tally> {
        self.tally
    }

    /// Whether the result came from an exit code, and not from printed lines.
    pub fn is_by_exit_code(&self) -> bool {
        self.is_by_exit_code && self.result != CheckResult::Unknown
    }

    /// Whether this pass ran fewer tests than a failure that it covers, or skipped more of them.
    pub fn is_weaker_than(&self, failure: &Observation) -> bool {
        let (Some(now), Some(then)) = (self.tally, failure.tally) else {
            return false;
        };
        self.counted_all && now.ran() < then.ran() || self.skipped_more(failure)
    }

    fn skipped_more(&self, failure: &Observation) -> bool {
        let (Some(now), Some(then)) = (self.tally, failure.tally) else {
            return false;
        };
        let saw_every_test = failure.counted_all && !failure.origin.stops_early && then.errors == 0;
        now.skipped > then.skipped && saw_every_test && self.check.scope == failure.check.scope
    }

    /// "with 1 test skipped, against 0", to be followed by "when it failed".
    pub fn describe_weakening(&self, failure: &Observation) -> String {
        let now = self.tally.unwrap_or_default();
        let then = failure.tally.unwrap_or_default();
        let tests = |count: u64| text::count(count as usize, "test");
        if now.skipped > then.skipped {
            format!(
                "with {} skipped, against {}",
                tests(now.skipped),
                then.skipped
            )
        } else {
            format!("with {} run, against {}", tests(now.ran()), then.ran())
        }
    }

    fn showed(&self, purpose: Purpose) -> bool {
        self.reports.iter().any(|(shown, _)| *shown == purpose)
    }

    /// Whether it ran tests, as far as its command and its output show.
    pub fn ran_tests(&self) -> bool {
        match self.check.purpose {
            Purpose::Test => true,
            Purpose::General => {
                let mut steps = self.check.known_steps().iter();
                let only_other_kinds =
                    self.showed(Purpose::Lint) || self.showed(Purpose::Build) || steps.len() > 0;
                self.showed(Purpose::Test)
                    || steps.any(|step| step.purpose == Purpose::Test)
                    || !only_other_kinds
            }
            Purpose::Build | Purpose::Lint => false,
        }
    }

    /// Whether it is a run of this kind, and not only one that bears on it.
    pub fn is_of(&self, kind: ClaimKind) -> bool {
        match kind {
            ClaimKind::Tests => self.ran_tests(),
            _ => self.check.purpose == Purpose::of(kind),
        }
    }

    /// Whether it bears on a claim about this kind of check. Tests that pass show that the code
    /// compiles, and a task such as `make check` may be any kind.
    pub fn bears_on(&self, purpose: Purpose) -> bool {
        if purpose == Purpose::Test {
            return self.ran_tests();
        }
        let compiled = self.result == CheckResult::Passed && purpose == Purpose::Build;
        self.check.purpose == purpose
            || self.check.purpose == Purpose::General
            || self.result == CheckResult::Passed
                && self.passed_steps().any(|it| it.purpose == purpose)
            || compiled && self.ran_tests()
    }

    /// The steps that a pass vouches for. A summary speaks only for its own step.
    fn passed_steps(&self) -> impl Iterator<Item = &Check> {
        let steps = self.check.known_steps().iter();
        steps.filter(|_| self.is_by_exit_code)
    }

    /// Whether it failed, and surely in a check of this kind.
    pub fn failed_in(&self, purpose: Purpose) -> bool {
        let is_shown = self.check.purpose == Purpose::General
            && self.reports.contains(&(purpose, Report::Failed));
        self.result == CheckResult::Failed && (self.check.purpose == purpose || is_shown)
    }

    /// Whether it checks types, as a compiler or a type checker does.
    pub fn checks_types(&self) -> bool {
        let names_types = |check: &Check| {
            let name = text::snake_case(&check.name);
            let mut words = name.split('_');
            check.runner().is_type_checker || words.any(|word| common::TYPE_CHECKS.contains(&word))
        };
        match self.check.purpose {
            Purpose::Build | Purpose::General => true,
            Purpose::Lint => {
                names_types(&self.check)
                    || self.check.known_steps().iter().any(names_types)
                    || self
                        .runners
                        .iter()
                        .any(|it| common::TYPE_CHECKS.contains(it))
            }
            Purpose::Test => {
                self.result == CheckResult::Passed
                    && (!self.check.runner().also_compiles.is_empty()
                        || self.passed_steps().any(names_types))
            }
        }
    }
}
