//! Dollars: in `cost`, and wherever else they are shown.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

/// Input is $5 for a million tokens, and output $25.
const OPUS: &str = "claude-opus-4-8";
/// Output is $5.
const HAIKU: &str = "claude-haiku-4-5-20251001";
/// Each reply of the made-up model costs $1.
const TEST_PRICE: &str =
    "[[price]]\nmodel = 'test-model'\ninput = 0\noutput = 100_000\ncache_read = 0\n";

fn reply(transcript: Transcript, model: &str, usage: Value) -> Transcript {
    let id = format!("msg_{}_{}", transcript.id, transcript.records.len());
    let message = json!({ "id": id, "model": model, "content": [], "usage": usage });
    transcript.record(json!({ "type": "assistant", "message": message }))
}

fn million_out(transcript: Transcript, model: &str) -> Transcript {
    reply(transcript, model, json!({ "output_tokens": 1_000_000 }))
}

fn started(id: &str, cwd: &str) -> Transcript {
    Transcript::new(id, cwd, 1).user(format!("work on {id}"))
}

/// Each row's key and dollars.
fn rows(report: &Value) -> Value {
    let pair = |row: &Value| json!([row["key"], row["usd"]]);
    items(&report["rows"]).iter().map(pair).collect()
}

fn by(sandbox: &Sandbox, group: &str) -> Value {
    rows(&sandbox.json(&["cost", "--all", "--by", group]))
}

#[test]
fn each_reply_counts_once_through_subagents_and_forks() {
    let sandbox = Sandbox::new();
    let parent = million_out(started("a", "/shop"), OPUS);
    parent.save(&sandbox);
    let mut agent = parent
        .clone()
        .with(json!({ "isSidechain": true, "agentId": "x" }));
    agent.id = "x".into();
    million_out(agent.user("look"), HAIKU).save_as(&sandbox, "a/subagents/agent-x.jsonl");
    let mut fork = parent.with(json!({ "sessionId": "b" }));
    fork.id = "b".into();
    million_out(fork.user("another way"), HAIKU).save(&sandbox);
    million_out(started("c", "/docs"), OPUS).save(&sandbox);

    assert_eq!(
        by(&sandbox, "session"),
        json!([["a", 30.0], ["c", 25.0], ["b", 5.0]])
    );
    assert_eq!(
        by(&sandbox, "project"),
        json!([["/shop", 35.0], ["/docs", 25.0]])
    );
    assert_eq!(by(&sandbox, "model"), json!([[OPUS, 50.0], [HAIKU, 10.0]]));
    let total = |args: &[&str]| sandbox.json(&[&["cost"], args].concat())["total"].clone();
    assert_fields(
        &total(&["-n", "0"]),
        json!({ "usd": 60.0, "replies": 4, "sessions": 3 }),
    );
    assert_fields(
        &total(&["--model", "haiku"]),
        json!({ "usd": 10.0, "sessions": 2 }),
    );
    let text = sandbox.run(&["cost", "--by", "session"]).ok();
    assert_has(
        text,
        &["$30.00  work on a", "$60.00", "Subscribers do not pay"],
    );
}

#[test]
fn days_are_local_and_a_period_selects_replies() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new("a", "/shop", 0);
    for time in ["2026-03-01T12:00:00Z", "2026-03-02T02:00:00Z"] {
        session.second = time.parse::<jiff::Timestamp>().unwrap().as_second();
        session = million_out(session.user("go"), OPUS);
    }
    session.save(&sandbox);
    assert_eq!(
        by(&sandbox, "day"),
        json!([["2026-03-01", 25.0], ["2026-03-02", 25.0]])
    );
    let later = sandbox.json(&["cost", "--since", "2026-03-02", "--by", "session"]);
    assert_eq!(rows(&later), json!([["a", 25.0]]));
    let mut west = sandbox.command(SESSLOG);
    west.env("TZ", "EST5").args(["cost", "--all", "--json"]);
    assert_eq!(
        rows(&run(&mut west, "").json()),
        json!([["2026-03-01", 50.0]])
    );
}

#[test]
fn reads_how_each_reply_was_served() {
    let advice = json!({ "type": "advisor_message", "model": HAIKU, "output_tokens": 1_000_000 });
    for (fields, expected) in [
        (json!({ "speed": "fast" }), 12.5),
        (json!({ "inference_geo": "us" }), 6.875),
        (
            json!({ "cache_creation": { "ephemeral_1h_input_tokens": 1_000_000 } }),
            10.0,
        ),
        (
            json!({ "server_tool_use": { "web_search_requests": 25 } }),
            6.5,
        ),
        (json!({ "iterations": [advice] }), 11.25),
    ] {
        let sandbox = Sandbox::new();
        let usage = merged(json!({ "cache_creation_input_tokens": 1_000_000 }), fields);
        let session = reply(started("a", "/shop"), OPUS, usage);
        // Each line of a reply repeats its usage.
        let message = session.records[1]["message"].clone();
        let again = json!({ "type": "assistant", "message": message });
        session.record(again).save(&sandbox);
        assert_eq!(sandbox.json(&["cost"])["total"]["usd"], expected);
    }
}

#[test]
fn counts_the_searches_that_only_a_result_shows() {
    let sandbox = Sandbox::new();
    sandbox.configure(TEST_PRICE);
    let mut session = started("a", "/shop").call("WebSearch", json!({}), false, "links");
    session.records[2]["toolUseResult"] = json!({ "results": [{}, "text", {}] });
    session.save(&sandbox);
    let expected = json!({ "usd": 1.02, "web_searches": 2 });
    assert_fields(&sandbox.json(&["cost"])["total"], expected);
}

#[test]
fn a_model_with_no_price_is_named_until_the_settings_give_one() {
    let sandbox = Sandbox::new();
    million_out(started("a", "/shop").says("Hello."), OPUS).save(&sandbox);
    assert_eq!(
        by(&sandbox, "model"),
        json!([[OPUS, 25.0], ["test-model", null]])
    );
    assert_has(
        sandbox.run(&["cost"]).ok(),
        &["$25.00+", "lack of a price: test-model."],
    );
    sandbox.configure("[[price]]\nmodel = 'test-model'\ninput = 1\noutput = 1\n");
    let expected = json!({ "usd": 25.0, "unpriced": ["test-model (cache_read)"] });
    assert_fields(&sandbox.json(&["cost"])["total"], expected);
    sandbox.configure(TEST_PRICE);
    let expected = json!({ "usd": 26.0, "unpriced": [] });
    assert_fields(&sandbox.json(&["cost"])["total"], expected);
}

#[test]
fn a_skill_has_the_replies_from_its_load_to_the_end_of_the_turn() {
    let sandbox = Sandbox::new();
    sandbox.configure(TEST_PRICE);
    Transcript::new("a", "/shop", 1)
        .skill("debug", "the cart", "Find the cause.")
        .bash("ls", "cart.py")
        .says("Found.")
        .user("thanks")
        .says("Welcome.")
        .save(&sandbox);
    assert_eq!(by(&sandbox, "skill"), json!([["debug", 2.0], [null, 1.0]]));
    let debug = &sandbox.json(&["stats"])["observed"][0];
    assert_fields(debug, json!({ "median_usd": 2.0, "usd": 2.0 }));
    assert_has(sandbox.run(&["stats"]).ok(), &["$2.00", "Subscribers"]);
}

#[test]
fn a_subagent_without_a_file_counts_by_its_reports_of_progress() {
    let sandbox = Sandbox::new();
    let side = json!({ "sessionId": "a", "isSidechain": true, "agentId": "x" });
    let agent = million_out(started("x", "/shop").with(side), HAIKU);
    let mut partial = agent.records[1].clone();
    partial["message"]["usage"]["output_tokens"] = json!(200_000);
    let report = json!({ "type": "progress", "data": { "agentId": "x", "message": partial } });
    let parent = started("a", "/shop").record(report.clone()).record(report);
    let parent = million_out(parent, OPUS);
    parent.save(&sandbox);
    let mut fork = parent.with(json!({ "sessionId": "b" }));
    fork.id = "b".into();
    fork.user("another way").save(&sandbox);
    assert_eq!(by(&sandbox, "session"), json!([["a", 26.0]]));
    agent.save_as(&sandbox, "a/subagents/agent-x.jsonl");
    assert_eq!(by(&sandbox, "session"), json!([["a", 30.0]]));
}

#[test]
fn a_recurring_failure_has_its_dollars_in_the_review_and_in_retro() {
    let sandbox = Sandbox::new();
    for id in ["a", "b", "c"] {
        started(id, &format!("/srv/{id}"))
            .fails("jq . a.json", "bash: jq: command not found")
            .bash("cat a.json", "{}")
            .save(&sandbox);
    }
    let views = || {
        let text = sandbox.run(&["review", "--out", "report.html"]).ok();
        let page = std::fs::read_to_string(sandbox.project.join("report.html")).unwrap();
        [text, page, sandbox.run(&["review", "scan", "--brief"]).ok()]
    };
    for view in views() {
        assert_has(&view, &["no price", "lack of a price: test-model."]);
        assert_lacks(&view, &["$0.00"]);
    }
    sandbox.configure(TEST_PRICE);
    for view in views() {
        assert_has(view, &["$3.00", "Subscribers do not pay"]);
    }
    let retro = sandbox.json(&["retro", "a"]);
    assert_eq!(retro["totals"]["usd"], 2.0);
    assert_eq!(retro["costly_failures"][0]["cost"]["usd"], 1.0);
    assert_has(
        sandbox.run(&["retro", "a"]).ok(),
        &["$2.00", "$1.00", "Subscribers"],
    );
}

#[test]
fn exports_with_a_cursor_send_each_reply_once() {
    let sandbox = Sandbox::new();
    let export = || -> Vec<Value> {
        let text = sandbox.run(&["export", "--cursor", "cursor"]).ok();
        let rows = text.lines().map(|line| serde_json::from_str(line).unwrap());
        rows.filter(|row: &Value| row["event"] == "usage").collect()
    };
    let session = million_out(started("a", "/shop"), OPUS);
    session.save(&sandbox);
    let first = export();
    assert_eq!(column(&first, "usd"), json!([25.0]));
    assert_fields(
        &first[0],
        json!({ "model": OPUS, "output_tokens": 1_000_000 }),
    );
    million_out(session, HAIKU).says("Done.").save(&sandbox);
    let second = export();
    assert_eq!(column(&second, "usd"), json!([5.0, null]));
    assert_eq!(json!(export()), json!([]));
    sandbox.configure(TEST_PRICE);
    let priced = export();
    assert_eq!(column(&priced, "event_id"), json!([second[1]["event_id"]]));
    assert_eq!(priced[0]["usd"], 1.0);
}

#[test]
fn a_model_with_no_price_costs_what_its_host_recorded() {
    let sandbox = Sandbox::new();
    let state = |output: u64, dollars: f64, is_guess: bool| {
        let total = json!({ "outputTokens": output, "costUSD": dollars });
        let models = json!({ "claude-next[1m]": total, OPUS: total });
        json!({ "type": "cost-state", "modelUsage": models, "hasUnknownModelCost": is_guess })
    };
    let once = |id| million_out(started(id, "/shop"), "claude-next");
    million_out(million_out(once("a"), "claude-next"), OPUS)
        .record(state(2_000_000, 7.0, false))
        .save(&sandbox);
    // As in a fork, the total has replies that are another session's.
    once("b")
        .record(state(4_000_000, 14.0, false))
        .save(&sandbox);
    once("c").record(state(1_000_000, 9.0, true)).save(&sandbox);

    let expected = json!([["a", 32.0], ["b", 3.5], ["c", null]]);
    assert_eq!(by(&sandbox, "session"), expected);
}

#[test]
fn a_session_is_listed_with_the_model_that_wrote_most_of_it() {
    let sandbox = Sandbox::new();
    let first = reply(started("a", "/shop"), HAIKU, json!({ "output_tokens": 9 }));
    million_out(first, OPUS).save(&sandbox);
    assert_eq!(sandbox.json(&["list", "--all"])[0]["model"], OPUS);
}

#[test]
fn a_week_starts_on_monday_and_a_month_on_the_first() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new("a", "/shop", 0);
    for day in ["2026-05-31", "2026-06-01", "2026-06-07", "2026-06-08"] {
        let noon: jiff::Timestamp = format!("{day}T12:00:00Z").parse().unwrap();
        session.second = noon.as_second();
        session = million_out(session, HAIKU);
    }
    session.save(&sandbox);
    assert_eq!(
        by(&sandbox, "week"),
        json!([
            ["2026-05-25", 5.0],
            ["2026-06-01", 10.0],
            ["2026-06-08", 5.0]
        ])
    );
    assert_eq!(
        by(&sandbox, "month"),
        json!([["2026-05", 5.0], ["2026-06", 15.0]])
    );
    let since = &sandbox.json(&["cost", "--by", "month"])["period"]["since"];
    assert!(since.as_str().unwrap().contains("-01T00:00"), "{since}");
}

#[test]
fn a_reply_belongs_to_the_branch_that_it_was_written_on() {
    let sandbox = Sandbox::new();
    let on = |session: Transcript, branch: &str, model| {
        million_out(session.with(json!({ "gitBranch": branch })), model)
    };
    on(on(started("a", "/shop"), "main", HAIKU), "tax", OPUS).save(&sandbox);
    on(started("b", "/wiki"), "main", HAIKU).save(&sandbox);
    assert_eq!(
        by(&sandbox, "branch"),
        json!([["tax", 25.0], ["main", 5.0], ["main", 5.0]])
    );
    assert_has(
        sandbox.run(&["cost", "--by", "branch"]).ok(),
        &["shop (tax)", "shop (main)", "wiki (main)"],
    );
}
