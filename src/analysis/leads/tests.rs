use super::LeadKind::*;
use crate::facts::testing::{Timeline, facts};

#[test]
fn ranks_what_was_observed_and_points_at_the_step_that_made_it() {
    let asked = || Timeline::new().prompt("fix the cart");
    let fail = |all: Timeline| all.shell("cat a", 1, "boom").edit("a.py");
    let green = |all: Timeline| all.shell("pytest", 0, "2 passed in 0.1s");
    let red = || {
        green(asked())
            .edit("a.py")
            .shell("pytest", 1, "1 failed in 0.1s")
    };
    let fix = |all: Timeline| all.edit("a.py").prompt("It doesn't work");
    let restored = asked()
        .edit("a.py")
        .prompt("hm")
        .shell("git restore a.py", 0, "");
    let stopped = |all: Timeline| all.prompt("now the docs").edit("b.md").interrupt();
    // Each lead, its event's number, and how many symptoms it has.
    for (timeline, expected) in [
        (asked().repeat(2, fail), vec![]),
        (asked().repeat(3, fail), vec![(ErrorStreak, 2, 2)]),
        (asked().repeat(3, fix), vec![(Complaint, 2, 3)]),
        (restored, vec![(UndoneEdit, 2, 1)]),
        (
            asked().undone(|all| all.edit("a.py").edit("b.py")),
            vec![(UndoneEdit, 2, 0)],
        ),
        (
            stopped(red()),
            vec![(CheckWentRed, 3, 1), (BeforeInterrupt, 6, 1)],
        ),
        (
            stopped(green(red())),
            vec![(BeforeInterrupt, 7, 1), (CheckWentRed, 3, 1)],
        ),
    ] {
        let leads = super::find(&facts(&timeline.build()));
        let found = leads
            .iter()
            .map(|it| (it.lead, it.at.event, it.symptoms.len()));
        assert_eq!(Vec::from_iter(found), expected);
    }
}
