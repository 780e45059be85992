use super::*;
use crate::facts::testing::{Timeline, facts};
use crate::model::{EventKind, PromptSource};

#[test]
fn lists_later_trouble_under_its_likely_cause() {
    use LeadKind::*;
    let asked = || Timeline::new().prompt("fix the cart");
    let fail = |timeline: Timeline| timeline.shell("cat a", 1, "boom").edit("a.py");
    let look = |timeline: Timeline| timeline.shell("git status", 0, "");
    let streak = || asked().repeat(3, fail);
    // Each lead, its event's number, and how many symptoms it has.
    for (timeline, expected) in [
        (asked().repeat(2, fail), vec![]),
        (streak(), vec![(ErrorStreak, 2, 2)]),
        (asked().repeat(3, look), vec![(Loop, 2, 1)]),
        (look(asked()).interrupt(), vec![(BeforeInterrupt, 2, 1)]),
        (
            look(asked()).prompt("Wrong."),
            vec![(BeforeCorrection, 2, 1)],
        ),
        (streak().repeat(3, look), vec![(ErrorStreak, 2, 3)]),
        (
            streak().prompt("now the docs").repeat(3, look),
            vec![(ErrorStreak, 2, 2), (Loop, 9, 1)],
        ),
        (
            streak().shell("pytest", 0, "").repeat(3, look),
            vec![(ErrorStreak, 2, 2), (Loop, 9, 1)],
        ),
    ] {
        let session = timeline.build();
        let found: Vec<_> = find(&facts(&session))
            .iter()
            .map(|found| (found.lead, found.at.event, found.symptoms.len()))
            .collect();
        assert_eq!(found, expected);
    }
}

fn replies(timeline: Timeline, text: &str) -> Timeline {
    timeline.event(crate::model::EventKind::Stop {
        text: Some(text.into()),
        claims: Vec::new(),
    })
}

fn fixes(timeline: Timeline, request: &str) -> Timeline {
    replies(
        timeline.prompt(request).edit("a.py"),
        "Here it is. Fixed the total.",
    )
}

fn leads(timeline: Timeline) -> Vec<Lead> {
    let session = timeline.build();
    find(&facts(&session))
}

#[test]
fn a_complaint_points_past_a_commit_to_the_claim() {
    let committed = fixes(Timeline::new(), "Round the total")
        .prompt("commit it")
        .shell("git commit", 0, "");
    let found = leads(replies(committed, "Done.").prompt("The total is still wrong"));
    let [lead] = &found[..] else {
        panic!("{found:?}")
    };
    assert_eq!(
        (lead.lead, lead.at.event, &*lead.at.text),
        (LeadKind::Complaint, 3, "Fixed the total.")
    );
    assert_eq!(lead.symptoms[0].at.event, 7);
    assert_eq!(lead.last_sound_step.as_ref().unwrap().event, 1);
}

#[test]
fn a_dispute_is_one_lead_and_outranks_earlier_failures() {
    let failed = Timeline::new()
        .prompt("add a total")
        .repeat(3, |all| all.shell("cat a", 1, "boom").edit("a.py"));
    let requests = [
        "now the tax",
        "The tax doesn't show",
        "TypeError: tax is null",
        "Still nothing",
    ];
    let found = leads(requests.into_iter().fold(failed, fixes));
    let found: Vec<_> = found
        .iter()
        .map(|it| (it.lead, it.at.event, it.symptoms.len()))
        .collect();
    assert_eq!(
        found,
        [(LeadKind::Complaint, 10, 3), (LeadKind::ErrorStreak, 2, 2)]
    );
}

fn ranked(timeline: Timeline) -> Vec<(LeadKind, usize)> {
    let found = leads(timeline);
    found.iter().map(|it| (it.lead, it.at.event)).collect()
}

#[test]
fn a_denied_claim_outranks_pasted_errors_and_is_not_listed_under_them() {
    let requests = [
        "add a total",
        "TypeError: a is null",
        "TypeError: b is null",
        "lint fails",
    ];
    let found = ranked(requests.into_iter().fold(Timeline::new(), fixes));
    assert_eq!(found, [(LeadKind::Complaint, 9), (LeadKind::Complaint, 3)]);
}

#[test]
fn a_calm_report_is_a_complaint_only_after_a_claim() {
    let report = "the page only shows one row";
    let claimed = fixes(Timeline::new(), "list the orders");
    assert_eq!(ranked(claimed.prompt(report)), [(LeadKind::Complaint, 3)]);
    let explained = replies(Timeline::new().prompt("where are orders?"), "In a table.");
    assert_eq!(ranked(explained.prompt(report)), [(LeadKind::Doubt, 2)]);
}

#[test]
fn a_recurrence_points_past_small_talk_to_the_claim() {
    let repaired = Timeline::new()
        .prompt("repair the index")
        .shell("reindex", 0, "");
    let chat = |timeline: Timeline| replies(timeline.prompt("what is a page?"), "A block.");
    let later = replies(repaired, "Fixed.").repeat(5, chat);
    assert_eq!(
        ranked(later.prompt("it happened again")),
        [(LeadKind::Complaint, 3)]
    );
}

#[test]
fn a_complaint_is_never_the_last_sound_step() {
    let disputed = [
        "add a total",
        "No, put it in the footer",
        "The footer is broken",
    ];
    let found = leads(disputed.into_iter().fold(Timeline::new(), fixes));
    assert_eq!(found[0].at.event, 6);
    assert_eq!(found[0].last_sound_step.as_ref().unwrap().event, 1);
}

#[test]
fn a_refusal_outranks_the_doubt_before_it() {
    let mut refused = Timeline::new().shell("git push", 1, "").build().events[0]
        .tool()
        .unwrap()
        .clone();
    refused.outcome = Outcome::Denied;
    refused.user_words = Some("use the other remote".into());
    let doubted = fixes(Timeline::new(), "add a total").prompt("are you sure?");
    assert_eq!(
        ranked(doubted.call(refused)),
        [(LeadKind::RefusedCall, 5), (LeadKind::Doubt, 3)]
    );
}

#[test]
fn a_doubt_outranks_failures_that_the_agent_got_past() {
    let failed = Timeline::new()
        .prompt("which tickets are stale?")
        .repeat(3, |all| all.shell("cat a", 1, "boom").edit("a.py"));
    let found = ranked(replies(failed, "These five.").prompt("are you sure?"));
    assert_eq!(found[0].0, LeadKind::Doubt);
}

#[test]
fn a_lead_shows_the_request_typed_in_mid_turn_before_it() {
    let queued = EventKind::Prompt {
        text: Some("and the docs".into()),
        via: PromptSource::Queued,
    };
    let asked = Timeline::new().prompt("fix the cart").edit("a.py");
    let later = asked.event(queued).repeat(3, |all| all.edit("a.md"));
    let found = leads(later.interrupt());
    assert_eq!((found[0].at.event, found[0].around[0].event), (6, 3));
}
