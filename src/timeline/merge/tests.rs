use super::*;
use crate::model::{ClaimKind, Fingerprint, Subject};
use crate::util::time::Time;

fn at(second: i64, kind: EventKind) -> Event {
    Event {
        ts: Some(Time(second * 1000)),
        ..Event::new(kind)
    }
}

fn prompt(second: i64, text: Option<&str>) -> Event {
    let text = text.map(Into::into);
    at(
        second,
        EventKind::Prompt {
            text,
            via: PromptSource::Typed,
        },
    )
}

fn call(second: i64, id: &str, outcome: Outcome) -> Event {
    let call = ToolCall {
        tool_use_id: Some(id.into()),
        command: Some(id.into()),
        outcome,
        ..Default::default()
    };
    at(second, EventKind::Tool(call.into()))
}

fn merged(logged: Vec<Event>, transcribed: Vec<Event>) -> Vec<String> {
    let describe = |event: &Event| format!("{} {}", event.ts.unwrap().0 / 1000, event.describe());
    merge(logged, transcribed).iter().map(describe).collect()
}

#[test]
fn a_call_in_both_records_is_one_event_with_the_better_outcome() {
    use Outcome::*;
    for (logged, transcribed, expected) in [
        (Ok, Ok, "1 a → ok"),
        (Error, Ok, "1 a → error"),
        (Unknown, Denied, "1 a → denied"),
        (Interrupted, Error, "1 a → error"),
        (Denied, Unknown, "1 a → denied"),
    ] {
        let events = merged(vec![call(1, "a", logged)], vec![call(2, "a", transcribed)]);
        assert_eq!(events, [expected]);
    }
}

#[test]
fn a_command_from_a_script_is_paired_though_its_ids_differ() {
    let run = |second, id: &str, command: &str, outcome| {
        let call = ToolCall {
            tool_use_id: Some(id.into()),
            command: Some(command.into()),
            outcome,
            ..Default::default()
        };
        at(second, EventKind::Tool(call.into()))
    };
    let logged = vec![
        run(1, "exec-5f", "ls", Outcome::Ok),
        run(2, "exec-9c", "pytest", Outcome::Unknown),
    ];
    let transcribed = vec![
        run(3, "exec-call-0", "ls", Outcome::Ok),
        run(3, "exec-call-1", "pytest", Outcome::Error),
        run(4, "exec-call-2", "pwd", Outcome::Ok),
    ];
    assert_eq!(
        merged(logged, transcribed),
        ["1 ls → ok", "2 pytest → error", "4 pwd → ok"]
    );
}

#[test]
fn a_prompt_is_paired_by_its_text_or_its_time() {
    let table: [(_, _, &[&str]); 4] = [
        (Some("go"), prompt(60, Some("go")), &["1 go"]),
        (None, prompt(2, Some("go")), &["1 go"]),
        (
            Some("/fix"),
            prompt(2, Some("/tools:fix")),
            &["1 /tools:fix"],
        ),
        (Some("go"), prompt(60, Some("stop")), &["1 go", "60 stop"]),
    ];
    for (logged, transcribed, expected) in table {
        assert_eq!(merged(vec![prompt(1, logged)], vec![transcribed]), expected);
    }
}

#[test]
fn history_from_before_the_log_comes_first_and_a_repeat_pairs_with_the_nearest() {
    let logged = vec![prompt(101, Some("go")), call(103, "b", Outcome::Ok)];
    let transcribed = vec![
        prompt(1, Some("go")),
        call(2, "a", Outcome::Ok),
        prompt(100, Some("go")),
    ];
    assert_eq!(
        merged(logged, transcribed),
        ["1 go", "2 a → ok", "101 go", "103 b → ok"]
    );
}

#[test]
fn calls_that_share_an_id_stay_apart_and_pair_in_order() {
    let calls = |ends: [Outcome; 3]| {
        (0..)
            .zip(ends)
            .map(|(n, end)| call(n * 10, "a", end))
            .collect()
    };
    let logged = calls([Outcome::Ok, Outcome::Ok, Outcome::Unknown]);
    let transcribed = calls([Outcome::Ok, Outcome::Ok, Outcome::Error]);
    assert_eq!(
        merged(logged, transcribed),
        ["0 a → ok", "10 a → ok", "20 a → error"]
    );
}

#[test]
fn an_undone_prompt_undoes_all_that_was_logged_in_its_turn() {
    let logged = vec![
        prompt(1, Some("go")),
        call(2, "a", Outcome::Ok),
        prompt(30, Some("no")),
        call(31, "b", Outcome::Ok),
    ];
    let transcribed = vec![Event {
        undone: true,
        ..prompt(1, Some("go"))
    }];
    let undone: Vec<_> = merge(logged, transcribed)
        .iter()
        .map(|event| event.undone)
        .collect();
    assert_eq!(undone, [true, true, false, false]);
}

#[test]
fn a_stop_has_the_transcripts_claims_or_else_the_logs() {
    let stop = |second, subject: Option<Subject>| {
        let claim = |subject| ClosingClaim {
            also: Vec::new(),
            count: None,
            counts_all: false,
            kind: ClaimKind::Tests,
            subject,
            part: None,
            admits_failure: false,
            quote: None,
        };
        let claims = subject.map(claim).into_iter().collect();
        at(second, EventKind::Stop { text: None, claims })
    };
    let table: [(_, &[Subject]); 3] = [
        (stop(59, Some(Subject::AllTests)), &[Subject::AllTests]),
        (stop(59, None), &[Subject::Tests]),
        (
            stop(1, Some(Subject::AllTests)),
            &[Subject::AllTests, Subject::Tests],
        ),
    ];
    for (transcribed, expected) in table {
        let mut logged = stop(60, Some(Subject::Tests));
        logged.fingerprint = Some(Fingerprint::default().into());
        let events = merge(vec![logged], vec![transcribed]);
        let claims = events.iter().flat_map(Event::claims);
        let subjects: Vec<_> = claims.map(|claim| claim.subject).collect();
        assert_eq!(subjects, expected);
        assert!(events.last().unwrap().fingerprint.is_some());
    }
    let earlier_turn = stop(1, Some(Subject::Tests));
    let events = merge(vec![stop(60, None)], vec![earlier_turn]);
    let counts: Vec<_> = events.iter().map(|it| it.claims().len()).collect();
    assert_eq!(counts, [1, 0]);
}

#[test]
fn a_call_that_two_hooks_logged_counts_once() {
    let logged = vec![call(1, "a", Outcome::Ok), call(1, "a", Outcome::Ok)];
    assert_eq!(merged(logged, Vec::new()), ["1 a → ok"]);
}

/// A call as a hook that gives no id reports it.
fn without_id(second: i64, command: &str, outcome: Outcome) -> Event {
    let call = ToolCall {
        command: Some(command.into()),
        outcome,
        ..Default::default()
    };
    at(second, EventKind::Tool(call.into()))
}

#[test]
fn a_call_without_an_id_is_paired_by_its_subject_ending_and_time() {
    use Outcome::*;
    let table: [(Vec<_>, Vec<_>, &[&str]); 4] = [
        // Parallel calls, which ended in another order.
        (
            vec![without_id(1, "a", Ok), without_id(2, "b", Error)],
            vec![call(2, "b", Error), call(2, "a", Ok)],
            &["1 a → ok", "2 b → error"],
        ),
        // The refused one is logged last, when its turn ends.
        (
            vec![without_id(20, "a", Ok), without_id(30, "a", Unknown)],
            vec![call(10, "a", Denied), call(20, "a", Ok)],
            &["10 a → denied", "20 a → ok"],
        ),
        // Another hook changed the first command.
        (
            vec![without_id(1, "time a", Ok), without_id(20, "b", Ok)],
            vec![call(1, "a", Ok), call(40, "c", Ok)],
            &["1 time a → ok", "20 b → ok", "40 c → ok"],
        ),
        // Calls that have ids are never paired by their looks.
        (
            vec![call(1, "a", Ok)],
            vec![call(1, "b", Ok)],
            &["1 a → ok", "1 b → ok"],
        ),
    ];
    for (logged, transcribed, expected) in table {
        assert_eq!(merged(logged, transcribed), expected);
    }
}

#[test]
fn a_call_without_an_id_takes_its_id_and_its_agent_from_the_transcript() {
    let of_subagent = Event {
        agent_id: Some("helper".into()),
        ..call(1, "a", Outcome::Ok)
    };
    let events = merge(vec![without_id(1, "a", Outcome::Ok)], vec![of_subagent]);
    let [event] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(event.agent_id.as_deref(), Some("helper"));
    assert_eq!(event.tool().unwrap().tool_use_id.as_deref(), Some("a"));
}

#[test]
fn a_refused_call_that_was_logged_without_its_subject_counts_once_in_its_place() {
    use Outcome::*;
    let logged = vec![
        without_id(1, "", Ok),
        without_id(3, "", Ok),
        prompt(900, None),
        without_id(900, "", Unknown),
    ];
    let transcribed = vec![call(1, "a", Ok), call(2, "b", Denied), call(3, "c", Ok)];
    let events = merged(logged, transcribed);
    assert_eq!(events[..3], ["1 a → ok", "2 b → denied", "3 c → ok"]);
    assert_eq!(events.len(), 4);
}

#[test]
fn a_compaction_that_the_user_asks_for_is_no_part_of_an_undone_turn() {
    let undone = Event {
        undone: true,
        ..prompt(1, Some("a"))
    };
    let trigger = CompactTrigger::Manual;
    let events = merge(vec![at(2, EventKind::Compact { trigger })], vec![undone]);
    assert!(events[0].undone && !events[1].undone);
}
