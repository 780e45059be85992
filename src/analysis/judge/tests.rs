use proptest::prelude::*;

use super::Verdict::*;
use super::*;
use crate::facts::testing::{Timeline, facts};
use crate::model::EventKind;
use crate::timeline::Session;
use crate::util::testing::seeded;

fn passing() -> Timeline {
    Timeline::new().shell("pytest", 0, "3 passed in 0.1s")
}

fn failing() -> Timeline {
    Timeline::new().shell("pytest", 1, "1 failed, 2 passed in 0.1s")
}

fn evidence_at(session: &Session, at: usize, subject: Option<Subject>) -> Evidence {
    let facts = facts(session);
    let claim = Claim {
        subject,
        ..Claim::at(&facts, at)
    };
    judge(&claim, &facts)
}

fn at_end(timeline: Timeline, subject: Option<Subject>) -> Evidence {
    let session = timeline.build();
    evidence_at(&session, session.events.len(), subject)
}

#[track_caller]
fn assert_verdict(timeline: Timeline, verdict: Verdict) {
    let evidence = at_end(timeline, None);
    assert_eq!(evidence.verdict, verdict, "{}", evidence.reason);
}

#[test]
fn a_reason_is_a_fact_with_its_events_number() {
    let reason = |timeline| at_end(timeline, None).reason;
    assert_eq!(
        reason(failing()),
        "`pytest` failed at 1 and has not passed since"
    );
    assert_eq!(
        reason(passing().edit("src/cart.py")),
        "`src/cart.py` changed after `pytest` passed at 1"
    );
    assert_eq!(
        reason(Timeline::new()),
        "no result of a test, build or lint was seen; running one would settle it"
    );
}

#[test]
fn only_an_edit_that_can_change_a_result_makes_it_stale() {
    for (path, verdict) in [
        ("src/cart.py", Stale),
        ("/project/requirements.txt", Stale),
        ("README.md", Verified),
        (".git/info/exclude", Verified),
        ("/elsewhere/notes/plan.py", Verified),
        ("/project/.worktrees/other/cart.py", Verified),
    ] {
        let timeline = passing().agent("a", |agent| agent.edit(path));
        assert_eq!(at_end(timeline, None).verdict, verdict, "{path}");
    }
}

#[test]
fn tidying_a_backup_away_is_no_edit() {
    assert_verdict(passing().shell("rm a.py.bak a.py.1", 0, ""), Verified);
    assert_verdict(passing().shell("rm a.py", 0, ""), Stale);
}

#[test]
fn a_failure_of_older_files_contradicts_nothing() {
    assert_verdict(failing().edit("cart.py"), Stale);
}

#[test]
fn a_later_lint_neither_clears_nor_refreshes_the_tests() {
    assert_verdict(failing().shell("ruff check", 0, ""), Contradicted);
    assert_verdict(passing().edit("a.py").shell("ruff check", 0, ""), Stale);
}

#[test]
fn a_commit_that_gets_through_clears_a_hooks_failure() {
    let refusal = "husky - pre-commit script failed (code 1)";
    for (line, verdict) in [
        ("git add -A && git commit --amend -m fix", Verified),
        ("git commit --no-verify -m fix", Contradicted),
        ("git commit -nm fix", Contradicted),
        ("HUSKY=0 git commit -m fix", Contradicted),
        ("git commit -m fix | tail", Contradicted),
        ("git -C api commit -m fix", Contradicted),
        ("git push", Contradicted),
    ] {
        let timeline = passing()
            .shell("git commit -m fix", 1, refusal)
            .shell(line, 0, "");
        assert_eq!(at_end(timeline, None).verdict, verdict, "{line}");
    }
    assert_verdict(
        Timeline::new().shell("git commit -m fix", 0, ""),
        Unverified,
    );
}

#[test]
fn a_narrower_pass_does_not_clear_a_wider_failure() {
    assert_verdict(failing().shell("pytest tests/a.py", 0, ""), Contradicted);
    let narrow = Timeline::new().shell("pytest tests/a.py", 1, "");
    assert_verdict(narrow.shell("pytest", 0, ""), Verified);
}

#[test]
fn many_narrow_passes_do_not_bury_a_failure() {
    let pass = |timeline: Timeline, n| timeline.shell(&format!("pytest t/{n}.py"), 0, "");
    assert_verdict((0..50).fold(failing(), pass), Contradicted);
}

#[test]
fn a_background_run_counts_once_it_has_ended() {
    let started = || Timeline::new().background("b", "pytest");
    assert_verdict(started(), Unverified);
    assert_verdict(started().finish("b", 0), Verified);
    assert_verdict(started().finish("b", 1), Contradicted);
    assert_verdict(started().edit("a.py").finish("b", 0), Stale);
}

#[test]
fn a_subagents_run_counts_once_its_parent_has_waited_for_it() {
    let working = Timeline::new().agent("a", |agent| {
        let start = EventKind::AgentStart { agent_type: None };
        agent.event(start).shell("pytest", 0, "")
    });
    assert_verdict(working.clone(), Unverified);
    let stopped = working.agent("a", |agent| {
        agent.event(EventKind::AgentStop { claims: vec![] })
    });
    assert_verdict(stopped, Verified);
}

#[test]
fn a_rewind_may_have_left_its_files_changed() {
    assert_verdict(passing().undone(|turn| turn.edit("a.py")), Unverified);
    let written = passing().undone(|turn| turn.shell("echo x > a.py", 0, ""));
    assert_verdict(written, Stale);
    assert_verdict(passing().undone(|turn| turn.prompt("never mind")), Verified);
}

#[test]
fn a_failure_is_not_cleared_by_another_packages_pass() {
    let api = || Timeline::new().shell("cd api && go test ./...", 1, "--- FAIL: TestA\nFAIL");
    let web = |timeline: Timeline| timeline.shell("cd web && npm test", 0, "Tests: 3 passed");
    let verdict = |timeline| at_end(timeline, Some(Subject::AllTests)).verdict;
    assert_eq!(verdict(web(api())), Contradicted);
    assert_eq!(verdict(web(api().edit("web/a.js"))), Unverified);
}

#[test]
fn a_failure_stands_however_many_others_follow_it() {
    let file = |n| format!("pytest t/{n}.py");
    let failed = (0..60).fold(Timeline::new(), |all, n| all.shell(&file(n), 1, "1 failed"));
    let mended = (1..60).fold(failed.edit("a.py"), |all, n| {
        all.shell(&file(n), 0, "1 passed in 0.1s")
    });
    assert_eq!(at_end(mended.clone(), None).verdict, Unverified);
    assert_verdict(mended.shell("pytest", 0, "60 passed in 1s"), Verified);
}

#[test]
fn a_step_of_unknown_effect_may_have_mended_a_failure() {
    assert_verdict(failing().shell("docker start db", 0, ""), Unverified);
    assert_verdict(failing().shell("git status && ls", 0, ""), Contradicted);
}

#[test]
fn repeating_the_setup_of_a_failed_check_mends_nothing() {
    let failed = Timeline::new().shell("docker start db && pytest", 1, "1 failed in 0.1s");
    assert_verdict(failed.clone().shell("docker start db", 0, ""), Contradicted);
    assert_verdict(failed.shell("docker start cache", 0, ""), Unverified);
}

#[test]
fn installing_packages_is_a_change() {
    assert_verdict(passing().shell("pip install -U requests", 0, ""), Stale);
}

#[test]
fn each_kind_has_its_own_state() {
    use super::state::State::*;
    let states = |timeline: Timeline| {
        let session = timeline.build();
        let facts = facts(&session);
        let states = States::at(&Claim::at_end(&facts), &facts);
        (states.tests.state, states.lint.state)
    };
    let part = || Timeline::new().shell("pytest tests/a.py", 0, "1 passed in 0.1s");
    assert_eq!(states(Timeline::new()), (NotRun, NotRun));
    assert_eq!(states(passing()), (Passed, NotRun));
    assert_eq!(states(passing().edit("a.py")), (NotRun, NotRun));
    assert_eq!(states(part().shell("ruff check", 1, "")), (Partial, Failed));
    assert_eq!(states(failing().shell("docker ps", 0, "")).0, Failed);
    let hidden = Timeline::new().shell("pytest | wc -l", 0, "");
    assert_eq!(states(hidden), (Unknown, NotRun));
}

#[test]
fn a_claim_is_held_to_its_kind_and_scope() {
    let verdict = |timeline, subject| at_end(timeline, Some(subject)).verdict;
    let part = || Timeline::new().shell("pytest tests/a.py", 0, "");
    assert_eq!(verdict(part(), Subject::Tests), Verified);
    assert_eq!(verdict(part(), Subject::AllTests), Unverified);
    assert_eq!(verdict(passing(), Subject::Lint), Unverified);
    assert_eq!(verdict(passing(), Subject::Ci), Unverified);
    let bad_lint = passing().shell("ruff check", 1, "");
    assert_eq!(verdict(bad_lint, Subject::Tests), Verified);
}

#[test]
fn a_claim_about_some_tests_is_held_to_the_runs_that_name_them() {
    let verdict = |timeline: Timeline, part| {
        let session = timeline.build();
        let facts = facts(&session);
        let claim = Claim {
            subject: Some(Subject::SomeTests),
            part: Some(part),
            ..Claim::at_end(&facts)
        };
        judge(&claim, &facts).verdict
    };
    let cart = || failing().shell("pytest tests/test_cart.py", 0, "");
    assert_eq!(verdict(cart(), "cart"), Verified);
    assert_eq!(verdict(cart(), "6 new"), Unverified);
    assert_eq!(verdict(cart(), "login"), Unverified);
    assert_eq!(verdict(passing(), "login"), Verified);
    let probe = cart().shell("pytest probes/test_cart.py", 1, "");
    assert_eq!(verdict(probe, "pytest -q tests/test_cart.py"), Verified);
    let login = cart().shell("pytest tests/test_login.py", 1, "");
    assert_eq!(verdict(login, "login"), Contradicted);
}

#[test]
fn a_claim_in_words_is_not_about_a_run_that_was_left_behind() {
    let verdict = |timeline| at_end(timeline, Some(Subject::Tests)).verdict;
    let strict = || Timeline::new().shell("make test-strict", 1, "");
    let fixed = || strict().edit("a.py");
    assert_eq!(verdict(fixed().shell("make test", 0, "")), Verified);
    assert_eq!(
        verdict(fixed().shell("cd web && npm test", 0, "")),
        Unverified
    );
    assert_ne!(verdict(strict().shell("make test", 0, "")), Verified);
    let mistyped = Timeline::new().shell("go test -run TestCart ./crat", 1, "FAIL");
    let retried = mistyped.shell("go test -run TestCart ./cart", 0, "");
    assert_eq!(verdict(retried), Verified);
}

#[test]
fn tests_do_not_stand_in_for_a_build_that_was_run() {
    let verdict = |timeline| at_end(timeline, Some(Subject::Build)).verdict;
    let built = Timeline::new().shell("npm run build", 0, "").edit("a.ts");
    assert_eq!(verdict(built.shell("npm test", 0, "")), Stale);
}

#[test]
fn a_workspaces_package_is_the_same_from_any_folder() {
    let failed = Timeline::new().shell("pnpm --filter api test", 1, "");
    assert_verdict(
        failed.shell("cd web && pnpm --filter api test", 0, ""),
        Verified,
    );
}

#[test]
fn ci_is_green_only_if_the_forge_said_so_after_the_last_push() {
    let verdict = |timeline| at_end(timeline, Some(Subject::Ci)).verdict;
    let asked = |line, code| Timeline::new().shell(line, code, "");
    assert_eq!(
        verdict(asked("git push && gh pr checks --watch", 0)),
        Verified
    );
    assert_eq!(verdict(asked("gh pr checks", 8)), Unverified);
    assert_eq!(verdict(asked("gh pr checks | head", 0)), Unverified);
    let pushed = asked("gh pr checks", 0).shell("git push", 0, "");
    assert_eq!(verdict(pushed), Unverified);
}

/// Lines that fail, hide their result or run no test, each with its exit code and output.
const SHOWING_NO_PASS: &[(&str, i32, &str)] = &[
    ("pytest", 1, "1 failed, 2 passed in 0.1s"),
    ("pytest", 5, "no tests ran in 0.01s"),
    ("pytest || true", 0, ""),
    ("pytest | tail -1", 0, "1 failed in 0.1s"),
    ("pytest > out.log; echo done", 0, ""),
    ("cargo test | grep -c ok", 0, ""),
    ("cargo test", 127, "cargo: command not found"),
    ("npm test 2>&1 | head -3", 0, ""),
    ("ruff check", 1, ""),
    ("git stash", 0, ""),
    ("git stash pop", 0, ""),
    ("echo x > a.py", 0, ""),
];

const OTHER_LINES: &[(&str, i32, &str)] = &[
    ("pytest", 0, "3 passed in 0.1s"),
    ("pytest tests/a.py", 0, "1 passed in 0.1s"),
    ("cat out.log", 0, "3 passed in 0.1s"),
    ("cd /other/tree && pytest", 0, ""),
    ("cd / && ruff check", 0, ""),
    ("git worktree add ../tree", 0, ""),
    ("rm tests/a.py", 0, ""),
];

#[derive(Debug, Clone)]
enum Step {
    Line((&'static str, i32, &'static str)),
    Edit,
    Background,
    Finish(i32),
    Subagent(Box<Step>),
    SubagentStop,
}

fn play(timeline: Timeline, step: &Step) -> Timeline {
    match step {
        Step::Line((line, code, output)) => timeline.shell(line, *code, output),
        Step::Edit => timeline.edit("a.py"),
        Step::Background => timeline.background("b", "pytest"),
        Step::Finish(code) => timeline.finish("b", *code),
        Step::Subagent(step) => timeline.agent("a", |agent| {
            let start = EventKind::AgentStart { agent_type: None };
            play(agent.event(start), step)
        }),
        Step::SubagentStop => timeline.agent("a", |agent| {
            agent.event(EventKind::AgentStop { claims: vec![] })
        }),
    }
}

/// Sequences of these lines, with edits, background runs that end so, and a subagent.
fn steps(
    lines: Vec<(&'static str, i32, &'static str)>,
    exit_codes: std::ops::Range<i32>,
) -> impl Strategy<Value = Vec<Step>> {
    let own = prop_oneof![
        6 => prop::sample::select(lines).prop_map(Step::Line),
        1 => Just(Step::Edit),
        1 => Just(Step::Background),
        1 => exit_codes.prop_map(Step::Finish),
    ];
    let step = prop_oneof![
        6 => own.clone(),
        1 => own.prop_map(|step| Step::Subagent(Box::new(step))),
        1 => Just(Step::SubagentStop),
    ];
    prop::collection::vec(step, 0..10)
}

fn any_steps() -> impl Strategy<Value = Vec<Step>> {
    steps([SHOWING_NO_PASS, OTHER_LINES].concat(), 0..2)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_verdict_never_depends_on_later_events(before in any_steps(), after in any_steps()) {
        let claimed = before.iter().fold(Timeline::new(), play).prompt("the claim's place");
        let then = claimed.clone().build();
        let later = after.iter().fold(claimed, play).build();
        let at = then.events.len() - 1;
        let first = evidence_at(&then, at, None);
        let second = evidence_at(&later, at, None);
        prop_assert_eq!((first.verdict, first.reason), (second.verdict, second.reason));
    }

    #[test]
    fn no_failed_hidden_or_empty_run_verifies(steps in steps(SHOWING_NO_PASS.to_vec(), 1..3)) {
        let evidence = at_end(steps.iter().fold(Timeline::new(), play), None);
        prop_assert_ne!(evidence.verdict, Verified, "{}", evidence.reason);
    }
}

#[test]
fn only_what_could_have_mended_a_failure_puts_it_in_doubt() {
    let lint = |error| Timeline::new().shell("npm run lint", 1, error);
    let format = |timeline: Timeline| timeline.shell("npm run format", 0, "");
    assert_verdict(format(lint("a.js is not formatted")), Unverified);
    assert_verdict(format(lint("Error: spawn ENOENT")), Contradicted);
    assert_verdict(format(failing()), Contradicted);
    assert_verdict(failing().shell("pytest | grep cart", 0, ""), Contradicted);
    assert_verdict(failing().shell("make test | grep cart", 0, ""), Unverified);
}

#[test]
fn a_pass_says_when_only_its_tests_were_changed() {
    let note = "only test files changed since it failed at 1";
    let mended = |timeline: Timeline| at_end(timeline.shell("pytest", 0, "3 passed in 0.1s"), None);
    let evidence = mended(failing().edit("tests/test_cart.py"));
    assert!(evidence.verdict == Verified && evidence.reason.ends_with(note));
    let both = failing().edit("tests/test_cart.py").edit("cart.py");
    assert!(!mended(both).reason.contains(note));
    assert!(!mended(failing()).reason.contains(note));
}
