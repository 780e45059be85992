//! What the result lines of an output say about one check, and whether they are enough for a pass.

use super::losses::Losses;
use super::result_line::{Finding, Report, Role};
use super::summary::{self, Summary};
use super::tally::Tally;
use super::{Check, CheckResult, Purpose, attribution};
use crate::shell::runners::{Failures, common};

#[derive(Default)]
pub struct Shown<'a> {
    /// The lines that are surely this check's, in the order of the output.
    pub findings: Vec<Finding<'a>>,
    pub report: Option<Report>,
    /// `None` unless the counts are this check's alone.
    pub tally: Option<Tally>,
    /// It is one runner's own output, and not that of a task with unknown steps.
    is_direct: bool,
    /// The output holds a failure or an error that may be this check's.
    is_in_doubt: bool,
    /// Its failures may be a test's own print, since the runner then closed with a pass.
    is_overruled: bool,
    /// The line before the closing summary is there, so nothing was cut from the summary's top.
    has_summary_top: bool,
    has_false_start: bool,
}

impl<'a> Shown<'a> {
    pub fn of(check: &Check, checks: &[Check], summary: &Summary<'a>) -> Self {
        let all = summary.findings.iter().copied();
        let (false_starts, all): (Vec<_>, Vec<_>) = all.partition(|it| it.role == Role::FalseStart);
        let turn = attribution::turn_of(check, checks, &summary.in_turn);
        let findings = attribution::own_findings(&all, check, checks, turn);
        let of_tests = |lines: &[Finding]| lines.iter().filter(|it| it.is_of_tests()).count();
        let owns_counts = of_tests(&findings) > 0
            && of_tests(&findings) == of_tests(&all)
            && attribution::is_only_source_of_tests(&findings, checks);
        let tally = owns_counts.then(|| summary.in_all.unwrap_or_else(|| summary::sum(&findings)));
        let last_pass = all.iter().rfind(|it| it.is_closing_pass());
        let is_own = |finding: &Finding| findings.iter().any(|own| own.line == finding.line);
        let is_about = |finding: &Finding| attribution::is_about(finding.line, check, checks);
        Self {
            report: turn.or_else(|| report(check, &findings, tally)),
            tally,
            is_direct: check.is_direct(),
            is_in_doubt: summary.is_cut
                || summary.ends_in_error && last_pass.is_some_and(is_own)
                || turn.is_none() && attribution::may_have_failed(&all, check, checks),
            is_overruled: is_overruled(check, &findings),
            has_summary_top: findings.iter().any(|it| it.role == Role::Suites)
                || summary.has_summary_top && check.prints_first,
            has_false_start: false_starts.iter().any(is_about),
            findings,
        }
    }

    /// Whether it surely started.
    pub fn has_run(&self) -> bool {
        !self.findings.is_empty() || self.report.is_some()
    }

    /// Whether its counts may leave out a part of the run, when lines are missing.
    pub fn is_partial(&self) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|it| it.is_lone_count || it.is_of_one_package())
    }

    /// The result by these lines alone.
    pub fn result(&self, losses: &Losses) -> CheckResult {
        match self.report {
            Some(Report::Failed) if !self.is_overruled => CheckResult::Failed,
            Some(Report::Passed) if !self.is_in_doubt && !self.may_hide_failure(losses) => {
                CheckResult::Passed
            }
            _ => CheckResult::Unknown,
        }
    }

    fn may_hide_failure(&self, losses: &Losses) -> bool {
        let hides = |pass: &Finding| {
            let is_dropped = || losses.drops_all(pass.entry.failure_lines);
            let is_early = losses.unfinished && pass.is_of_one_package();
            match pass.failures() {
                Failures::WithPasses => !self.is_direct && losses.drops_all(common::FAILURE_LINES),
                Failures::JustBefore => losses.start && !self.has_summary_top || is_dropped(),
                Failures::After => is_early || is_dropped(),
                Failures::Anywhere => is_early || losses.start || is_dropped(),
            }
        };
        let mut passes = self.findings.iter().filter(|it| it.is_closing_pass());
        // A task runner's last word stands for all of its steps.
        let of_all = passes.clone().find(|it| it.purpose == Purpose::General);
        losses.end
            || losses.fails_midway && losses.any()
            || of_all.map_or_else(|| passes.any(hides), hides)
    }

    /// The result of a run that exited with 0. A task can swallow the failure of one of its steps.
    pub fn result_after_success(&self) -> CheckResult {
        let closed_in_failure = |(at, finding): (usize, &Finding)| {
            finding.report == Report::Failed
                && finding.role != Role::OneTest
                && !is_followed_by_pass(&self.findings, at)
        };
        let only_single_tests = self.findings.iter().any(Finding::is_closing_pass)
            && !self.findings.iter().any(Finding::is_failed_run);
        match self.report {
            Some(Report::RanNothing) => CheckResult::Unknown,
            Some(Report::Failed) if self.findings.iter().enumerate().any(closed_in_failure) => {
                CheckResult::Failed
            }
            Some(Report::Failed) if !self.is_direct && !only_single_tests => CheckResult::Unknown,
            _ => CheckResult::Passed,
        }
    }

    /// Whether it found nothing to do, not even a test to skip.
    pub fn found_nothing(&self) -> bool {
        self.report == Some(Report::RanNothing)
            && !self.is_partial()
            && self.tally.is_none_or(|tally| tally.skipped == 0)
    }

    /// Whether a run that did not pass never reached the code.
    pub fn is_false_start(&self) -> bool {
        let reached_code = |finding: &Finding| match finding.purpose {
            Purpose::Test => {
                finding.report == Report::Passed
                    || finding.role != Role::Run
                    || finding.tally().ran() > 0
            }
            Purpose::Build | Purpose::Lint => finding.report == Report::Failed,
            Purpose::General => false,
        };
        self.found_nothing() || self.has_false_start && !self.findings.iter().any(reached_code)
    }
}

fn report(check: &Check, findings: &[Finding], tally: Option<Tally>) -> Option<Report> {
    // That one step built or linted says nothing of the rest of a task.
    let proves = |finding: &&Finding| match (finding.purpose, check.purpose) {
        _ if finding.report == Report::Failed => true,
        _ if finding.role == Role::Step => false,
        _ if finding.only_counts => finding.tally().passed == Some(0),
        (Purpose::General, _) | (Purpose::Test, Purpose::General) => true,
        (Purpose::Build, Purpose::Lint) => finding.runner.is_some(),
        (shown, kind) => shown == kind,
    };
    let proofs = findings.iter().filter(proves);
    let mut of_tests = proofs.clone().filter(|it| it.is_of_tests()).peekable();
    let ran_no_test =
        of_tests.peek().is_some() && of_tests.all(|it| it.report == Report::RanNothing);
    match proofs.map(|finding| finding.report).max()? {
        Report::Passed if ran_no_test || tally.is_some_and(|it| it.passed == Some(0)) => {
            Some(Report::RanNothing)
        }
        report => Some(report),
    }
}

fn is_followed_by_pass(findings: &[Finding], at: usize) -> bool {
    let mut later = findings[at + 1..].iter();
    later.any(|it| it.is_closing_pass() && it.purpose == findings[at].purpose)
}

fn is_overruled(check: &Check, findings: &[Finding]) -> bool {
    let Some(closing) = findings.iter().rfind(|it| it.is_closing_pass()) else {
        return false;
    };
    let may_be_a_print = |(at, failure): (usize, &Finding)| {
        // One run has one runner, and one total.
        let is_foreign = failure.entry.programs != closing.entry.programs
            || failure.runner != closing.runner
            || failure.is_total() && closing.is_total();
        let is_one_run = check.is_direct() && !check.is_repeated;
        is_followed_by_pass(findings, at)
            && !closing.is_of_one_package()
            && (failure.role == Role::OneTest || is_one_run && is_foreign)
    };
    let failures = findings.iter().enumerate();
    let mut failures = failures.filter(|(_, it)| it.report == Report::Failed);
    failures.all(may_be_a_print)
}
