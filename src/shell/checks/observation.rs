//! What one call shows about each check that it ran.

use std::sync::Arc;

use super::filters::{self, Losses};
use super::result::{Ending, Line, Shown};
use super::result_line::{Finding, Report, Role};
use super::summary::Summary;
use super::tally::Tally;
use super::{Check, CheckResult, Purpose, attribution};
use crate::model::{Outcome, ToolCall};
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
    fails_midway: bool,
    stops_early: bool,
}

/// The checks that a call ran, in the order of its line. `added` holds the user's own checks.
pub fn observe(call: &ToolCall, commands: &[Command], added: &[Vec<String>]) -> Vec<Observation> {
    let mut checks = super::find(commands, added);
    checks.drain(..checks.len().saturating_sub(MOST_CHECKS));
    let summary = Summary::of(call);
    checks.extend(shown_to_be_check(commands, &checks, &summary));
    checks.sort_by_key(|check| check.position);
    let checks: Arc<[Check]> = checks.into();
    let line = Line {
        call,
        commands,
        checks: &checks,
        summary: &summary,
    };
    let observe = |check: &Check| {
        let shown = line.shown(check);
        let mut losses = line.losses(check);
        // The rest of its output is still to come.
        losses.end |= call.background;
        let mut seen = Observation {
            check: check.clone(),
            result: CheckResult::Unknown,
            is_false_start: false,
            output_files: filters::output_files(commands, check.position),
            failing: None,
            runners: Vec::new(),
            reports: Vec::new(),
            tally: None,
            counted_all: false,
            is_by_exit_code: line.has_exit_code(check),
            origin: Origin {
                checks: checks.clone(),
                losses,
                fails_midway: line.fails_midway(check),
                stops_early: stops_early(&commands[check.position]),
            },
        };
        match line.ending(check, &shown) {
            Ending::Ran(result) => seen.result = result,
            Ending::FalseStart => seen.is_false_start = true,
        }
        seen.with_details(&shown, &summary, losses)
    };
    checks.iter().map(observe).collect()
}

/// A task, script or commit is a check if it printed a result that no named check can have.
fn shown_to_be_check(commands: &[Command], checks: &[Check], summary: &Summary) -> Option<Check> {
    let is_unexplained = |finding: &&Finding| {
        matches!(finding.role, Role::Run | Role::Suites)
            && finding.report != Report::RanNothing
            && attribution::possible_sources(finding, checks).is_empty()
    };
    // A task runner's word that a task failed does not make the task a check. Nor does compiling.
    let is_result = |finding: &&Finding| matches!(finding.purpose, Purpose::Test | Purpose::Lint);
    let results = summary
        .findings
        .iter()
        .filter(is_unexplained)
        .filter(is_result);
    let purpose = results.map(|finding| finding.purpose).min()?;
    let prints_file = |command: &Command| filters::is_reader(command) && !command.has_heredoc;
    let check = super::find_unnamed(commands, checks)?;
    let files = filters::output_files(commands, check.position);
    let is_its_output =
        !commands.iter().any(prints_file) || !filters::readers_of(commands, &files).is_empty();
    // With tests, it may have linted too.
    let purpose = if purpose == Purpose::Test
        && summary
            .findings
            .iter()
            .any(|it| it.purpose == Purpose::Lint)
    {
        Purpose::General
    } else {
        purpose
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
    let losses = origin.losses.through(readers, summary.is_uncut);
    let mut seen = known.clone();
    if known.result == CheckResult::Unknown && !shown.is_false_start() {
        seen.result = shown.result(losses, origin.fails_midway);
    }
    (seen.result != CheckResult::Unknown).then(|| seen.with_details(&shown, &summary, losses))
}

impl Observation {
    fn with_details(mut self, shown: &Shown, summary: &Summary, losses: Losses) -> Self {
        let findings = shown.findings.iter();
        self.reports = findings.clone().map(|it| (it.purpose, it.report)).collect();
        self.runners = findings
            .filter_map(|it| it.runner?.first().copied())
            .collect();
        self.runners.dedup();
        let lost_counts = losses.any() && (shown.is_partial() || self.origin.fails_midway);
        self.tally = shown.tally.filter(|tally| tally.ran() > 0);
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
            Purpose::General => self.showed(Purpose::Test) || !self.showed(Purpose::Lint),
            Purpose::Build | Purpose::Lint => false,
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
            || compiled && self.ran_tests()
    }

    /// Whether it failed, and surely in a check of this kind.
    pub fn failed_in(&self, purpose: Purpose) -> bool {
        let is_shown = self.check.purpose == Purpose::General
            && self.reports.contains(&(purpose, Report::Failed));
        self.result == CheckResult::Failed && (self.check.purpose == purpose || is_shown)
    }

    /// Whether it checks types, as a compiler or a type checker does.
    pub fn checks_types(&self) -> bool {
        let name = text::snake_case(&self.check.name);
        let mut words = name.split('_').chain(self.runners.iter().copied());
        match self.check.purpose {
            Purpose::Build | Purpose::General => true,
            Purpose::Lint => words.any(|word| common::TYPE_CHECKS.contains(&word)),
            Purpose::Test => {
                self.result == CheckResult::Passed && !self.check.runner().also_compiles.is_empty()
            }
        }
    }
}
