use super::*;
use crate::facts::testing::{Timeline, facts};
use crate::model::Status;

#[test]
fn finds_each_signal_and_spares_ordinary_work() {
    use Builtin::*;
    let new = Timeline::new;
    let failed = || new().shell("pytest", 1, "1 failed");
    let look = |timeline: Timeline| timeline.shell("git status", 0, "");
    for (timeline, expected) in [
        (
            new().shell("jq .", 127, "jq: command not found"),
            vec![MissingCommand],
        ),
        (failed().shell("pytest -x", 0, ""), vec![Retry]),
        (failed().edit("a.py").shell("pytest", 0, ""), vec![]),
        (
            failed().agent("a1", |agent| agent.shell("pytest", 0, "")),
            vec![],
        ),
        (new().repeat(2, look), vec![]),
        (new().repeat(4, look), vec![Loop]),
        (
            new().repeat(4, |t| t.shell("gh pr checks 7", 0, "")),
            vec![],
        ),
        (
            new().repeat(3, |t| look(t).shell("tmux capture-pane", 0, "")),
            vec![],
        ),
        (
            look(look(look(new()).shell("git add a", 0, "")).shell("git add b", 0, "")),
            vec![],
        ),
        (
            new().repeat(3, |timeline| look(timeline).edit("a.py")),
            vec![],
        ),
        (
            new().shell("sleep 5; curl localhost", 0, ""),
            vec![SleepPolling],
        ),
        (new().shell("kill 7; sleep 5", 0, ""), vec![]),
        (failed().prompt("try the other branch"), vec![SteppedIn]),
        (new().shell("grep a b", 1, "").prompt("go on"), vec![]),
        (look(new()).prompt("No, the other file"), vec![Correction]),
        (new().prompt("No, the other file"), vec![]),
        (look(new()).interrupt(), vec![Interrupt]),
        (failed().end_run("s", Status::Pass), vec![ContradictedPass]),
    ] {
        let session = timeline.build();
        let hits = hits(&facts(&session), &Signals::default());
        let found: Vec<_> = hits.iter().map(|hit| hit.signal).collect();
        let expected: Vec<_> = expected.into_iter().map(SignalId::Builtin).collect();
        assert_eq!(found, expected, "{:#?}", session.events);
    }
}
