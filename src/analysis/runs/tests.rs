use super::*;
use crate::facts::testing::{Timeline, facts};
use crate::model::Context;
use crate::model::Status::{Fail, Pass, Started};
use crate::timeline::Session;

/// "skill: phase phase" for each run.
fn outline(timeline: Timeline) -> Vec<String> {
    let session = timeline.build();
    let describe = |run: &Run| {
        let phases: Vec<_> = run.attempts.iter().map(|attempt| &*attempt.phase).collect();
        format!("{}: {}", run.skill, phases.join(" "))
    };
    of(&facts(&session)).iter().map(describe).collect()
}

#[test]
fn groups_phases_into_runs() {
    let begun = || Timeline::new().skill("s").phase("s", "a", Pass);
    let help = |agent: Timeline| agent.phase("s", "b", Pass);
    let whole_run = |agent| help(agent).end_run("s", Pass);
    for (timeline, expected) in [
        (
            begun().phase("s", "b", Started).phase("s", "b", Fail),
            vec!["s: a b"],
        ),
        (begun().phase("s", "a", Started), vec!["s: a a"]),
        (
            begun().skill("s").phase("s", "a", Started),
            vec!["s: a", "s: a"],
        ),
        (
            begun().end_run("s", Pass).phase("s", "b", Pass),
            vec!["s: a", "s: b"],
        ),
        (
            begun().phase("t", "x", Pass).phase("s", "b", Pass),
            vec!["s: a b", "t: x"],
        ),
        (begun().agent("a1", help), vec!["s: a b"]),
        (begun().agent("a1", whole_run), vec!["s: a", "s: b"]),
    ] {
        assert_eq!(outline(timeline), expected);
    }
}

#[test]
fn a_check_counts_for_its_own_phase_and_for_the_run() {
    let session = Timeline::new()
        .shell("pytest", 0, "")
        .phase("s", "a", Pass)
        .phase("s", "b", Pass)
        .end_run("s", Pass)
        .phase("t", "c", Started)
        .build();
    let runs = of(&facts(&session));
    let evidence = evidence_by_event(&runs);
    let verdicts = [1, 2, 3].map(|index| evidence[&index].verdict.to_string());
    assert_eq!(verdicts, ["verified", "unverified", "verified"]);
    assert_eq!(open_phases(&runs), ["t/c"]);
}

fn failing() -> Timeline {
    Timeline::new().skill("s").shell("pytest", 1, "1 failed")
}

fn stale() -> Timeline {
    Timeline::new().shell("pytest", 0, "1 passed").edit("a.py")
}

fn fix(timeline: Timeline) -> Timeline {
    timeline.edit("a.py").shell("pytest", 0, "1 passed")
}

fn runs_of(timeline: Timeline) -> Vec<Run> {
    let session = timeline.build();
    of(&facts(&session))
}

/// The status of each run that is closed.
fn closings(timeline: Timeline) -> Vec<Status> {
    runs_of(timeline)
        .iter()
        .filter_map(|run| run.final_status)
        .collect()
}

/// The status of each attempt that has ended.
fn attempts(timeline: Timeline) -> Vec<Status> {
    let attempts = runs_of(timeline).into_iter().flat_map(|run| run.attempts);
    attempts.filter_map(|attempt| attempt.status).collect()
}

fn verdicts(timeline: Timeline) -> Vec<String> {
    let evidence = evidence_by_event(&runs_of(timeline));
    evidence
        .values()
        .map(|evidence| evidence.verdict.to_string())
        .collect()
}

#[test]
fn a_phase_answers_for_the_checks_that_it_could_have_affected() {
    let red = |timeline: Timeline| timeline.shell("pytest", 1, "1 failed");
    let begun = |skill| red(Timeline::new()).phase(skill, "a", Started);
    for (skill, work, expected) in [
        ("s", begun("s"), "unverified"),
        ("s", red(Timeline::new()).skill("s"), "unverified"),
        ("s", red(begun("s")), "contradicted"),
        ("handoff", red(begun("handoff")), "unverified"),
        (
            "handoff",
            red(begun("handoff").edit("a.py")),
            "contradicted",
        ),
    ] {
        assert_eq!(verdicts(work.phase(skill, "a", Pass)), [expected]);
    }
}

/// The rules for corrections, which are the same for a run and for a phase.
fn assert_corrections(close: fn(Timeline, Status) -> Timeline, count: fn(Timeline) -> Vec<Status>) {
    let disputed = || close(failing(), Pass);
    for (case, before) in [
        ("contradicted", disputed()),
        ("stale", close(stale(), Pass)),
        ("repeated", close(disputed(), Pass)),
        (
            "another skill",
            disputed().skill("t").phase("t", "x", Started),
        ),
    ] {
        assert_eq!(count(close(before, Fail)), [Fail], "{case}");
    }
    for (case, before) in [
        ("verified", close(fix(failing()), Pass)),
        ("unverified", close(Timeline::new(), Pass)),
        ("reloaded", disputed().skill("s")),
        ("started", disputed().phase("s", "b", Started)),
        ("a new request", disputed().prompt("Now the other bug")),
        ("already corrected", close(fix(disputed()), Pass)),
    ] {
        assert_eq!(count(close(before, Fail)), [Pass, Fail], "{case}");
    }
    assert_eq!(
        count(disputed().agent("a1", |agent| close(agent, Fail))),
        [Pass, Fail]
    );
    assert_eq!(count(close(close(disputed(), Fail), Fail)), [Fail, Fail]);

    let fixed = close(fix(close(disputed(), Pass)), Pass);
    assert_eq!(count(fixed.clone()), [Pass]);
    assert_eq!(
        verdicts(fixed),
        ["contradicted", "contradicted", "verified"]
    );
}

#[test]
fn a_corrected_run_counts_once() {
    assert_corrections(|timeline, status| timeline.end_run("s", status), closings);
}

#[test]
fn a_corrected_phase_counts_once() {
    assert_corrections(
        |timeline, status| timeline.phase("s", "a", status),
        attempts,
    );
}

#[test]
fn phases_before_a_correction_belong_to_the_corrected_run() {
    let redone = failing().end_run("s", Pass).phase("s", "a", Fail);
    assert_eq!(outline(redone.clone()), ["s: a"]);
    assert_eq!(closings(redone.clone()), [Pass]);
    assert_eq!(closings(redone.end_run("s", Fail)), [Fail]);
}

#[test]
fn a_disputed_pass_leaves_its_checks_to_the_next_phase() {
    let two_phases = |timeline: Timeline| timeline.phase("s", "a", Pass).phase("s", "b", Pass);
    assert_eq!(verdicts(two_phases(failing())), ["contradicted"; 2]);
    assert_eq!(verdicts(two_phases(stale())), ["stale"; 2]);
}

#[test]
fn a_pass_stays_contradicted_when_another_phase_ends_before_it_is_repeated() {
    let timeline = failing()
        .phase("s", "a", Pass)
        .phase("s", "b", Fail)
        .phase("s", "a", Pass);
    assert_eq!(verdicts(timeline), ["contradicted"; 2]);
}

#[test]
fn an_undone_event_neither_counts_nor_prevents_a_correction() {
    let undone = failing()
        .end_run("s", Pass)
        .prompt("Again")
        .skill("s")
        .end_run("s", Pass);
    let mut events = undone.end_run("s", Fail).build().events.to_vec();
    for event in &mut events[3..6] {
        event.undone = true;
    }
    let session = Session::of(
        Context {
            cwd: Some("/project".into()),
            ..Context::default()
        },
        events,
    );
    let runs = of(&facts(&session));
    assert_eq!(runs.len(), 1);
    assert_eq!(runs[0].events, [2, 6]);
    assert_eq!(runs[0].final_status, Some(Fail));
}
