//! Judging a pass that a skill logged for a phase or a run.

use std::ops::Range;

use crate::analysis::check_history::{CheckHistory, CheckRun, Evidence, Verdict};
use crate::model::Expect;
use crate::shell::checks::{CheckResult, Purpose};
use crate::util::text;

/// Compares a claimed pass with what one agent's tools did in a stretch of the timeline.
pub fn judge(
    history: &CheckHistory,
    window: Range<usize>,
    agent_id: Option<&str>,
    expect: Expect,
) -> Evidence {
    let latest = history.latest_in(&window, agent_id);
    let with_result = |result| -> Vec<_> {
        latest
            .iter()
            .copied()
            .filter(|run| run.result == result)
            .collect()
    };
    let passed = with_result(CheckResult::Passed);
    let failed = with_result(CheckResult::Failed);
    let unseen = with_result(CheckResult::Unknown);
    let evidence = |verdict, reason| Evidence { verdict, reason };

    let (agreeing, ending) = match expect {
        Expect::Pass if !failed.is_empty() => {
            let reason = format!("the latest run of {} failed", names(&failed));
            return evidence(Verdict::Contradicted, reason);
        }
        Expect::Pass => (&passed, "passed"),
        Expect::Fail if failed.is_empty() && unseen.is_empty() && !passed.is_empty() => {
            let reason = format!("a failure was expected, but {} passed", names(&passed));
            return evidence(Verdict::Contradicted, reason);
        }
        Expect::Fail => (&failed, "failed, as expected"),
    };
    // A lint that passed cannot stand in for tests whose result nobody saw.
    let unseen_tests = expect == Expect::Pass
        && unseen
            .iter()
            .any(|run| matches!(run.check.purpose, Purpose::Test | Purpose::General));
    if agreeing.is_empty() || unseen_tests {
        return evidence(Verdict::Unverified, why_unverified(&unseen));
    }
    for run in agreeing {
        if let Some(edit) = history.edit_after(run.step(), window.end) {
            let reason = format!("{} changed after {} ran", edit.describe(), names(&[run]));
            return evidence(Verdict::Stale, reason);
        }
    }
    evidence(Verdict::Verified, format!("{} {ending}", names(agreeing)))
}

fn why_unverified(unseen: &[&CheckRun]) -> String {
    if unseen.is_empty() {
        return "no test, build or lint result was seen".into();
    }
    format!(
        "the result of {} was not seen: it did not run, or its exit code was hidden",
        names(unseen)
    )
}

fn names(runs: &[&CheckRun]) -> String {
    let names = runs
        .iter()
        .take(4)
        .map(|run| text::code(&run.check.name, 80));
    names.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{Timeline, history};

    fn passed() -> Timeline {
        Timeline::new().shell("pytest", 0, "3 passed")
    }

    fn failed() -> Timeline {
        Timeline::new().shell("pytest", 1, "1 failed")
    }

    fn verdict(timeline: Timeline, expect: Expect) -> Verdict {
        let session = timeline.build();
        judge(&history(&session), 0..session.events.len(), None, expect).verdict
    }

    #[test]
    fn holds_a_pass_to_the_latest_checks() {
        use Verdict::*;
        let new = Timeline::new;
        let hidden = || new().shell("pytest || true", 0, "");
        for (case, timeline, expected) in [
            ("no check", new().shell("ls", 0, ""), Unverified),
            ("passed", passed(), Verified),
            ("failed", failed(), Contradicted),
            (
                "fixed",
                failed().edit("a.py").shell("pytest", 0, ""),
                Verified,
            ),
            (
                "narrower pass",
                failed().shell("pytest a.py", 0, ""),
                Contradicted,
            ),
            ("edited since", passed().edit("a.py"), Stale),
            ("scratch file", passed().edit("/tmp/a.py"), Verified),
            ("hidden exit code", hidden(), Unverified),
            (
                "only a lint seen",
                hidden().shell("ruff check", 0, ""),
                Unverified,
            ),
            ("still running", new().background("b", "pytest"), Unverified),
            (
                "failed later",
                new().background("b", "pytest").finish("b", 1),
                Contradicted,
            ),
            (
                "another agent's",
                new().agent("a1", |agent| agent.shell("pytest", 0, "")),
                Unverified,
            ),
        ] {
            assert_eq!(verdict(timeline, Expect::Pass), expected, "{case}");
        }
    }

    #[test]
    fn an_expected_failure_needs_a_failing_check() {
        assert_eq!(verdict(failed(), Expect::Fail), Verdict::Verified);
        assert_eq!(verdict(passed(), Expect::Fail), Verdict::Contradicted);
        assert_eq!(verdict(failed().edit("a.py"), Expect::Fail), Verdict::Stale);
    }
}
