//! `list` and `resume`: telling sessions apart, and going back to one.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::*;

const THREAD: &str = "01a00000-0001-7000-8000-000000000001";
const CHILD: &str = "01a00000-0005-7000-8000-000000000002";

fn rollout(sandbox: &Sandbox, id: &str, fields: Value, more: &str) {
    let meta = merged(json!({ "id": id, "cwd": sandbox.project }), fields);
    let header =
        json!({ "timestamp": "2026-01-01T00:00:00Z", "type": "session_meta", "payload": meta });
    let name = format!(".codex/sessions/rollout-2026-01-01T00-00-00-{id}.jsonl");
    sandbox.write(name, format!("{header}\n{more}"));
}

fn title(sandbox: &Sandbox) -> Value {
    sandbox.json(&["list", "--all"])[0]["title"].clone()
}

#[test]
fn a_title_comes_from_the_best_source_and_is_masked() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new("s", "/p", 0).user("Fix\nthe cart");
    let summary = |text, leaf| json!({ "type": "summary", "summary": text, "leafUuid": leaf });
    let generated = |text| json!({ "type": "ai-title", "aiTitle": text });
    let given = |text: &str| json!({ "type": "custom-title", "customTitle": text });
    for (record, expected) in [
        (summary("Another session's", "other-0"), "Fix the cart"),
        (summary("Cart totals", "s-0"), "Cart totals"),
        (generated("Round totals"), "Round totals"),
        (given("cart"), "cart"),
        (generated("Later"), "cart"),
        (given(" "), "cart"),
        (given(&format!("use {SECRET}")), "use [REDACTED]"),
    ] {
        session = session.record(record);
        session.save(&sandbox);
        assert_eq!(title(&sandbox), expected);
    }
    sandbox.configure("not toml");
    assert_eq!(title(&sandbox), Value::Null);
}

#[test]
fn a_threads_latest_name_is_its_title() {
    let sandbox = Sandbox::new();
    let payload = json!({ "type": "thread_name_updated", "thread_name": "First" });
    let renamed = json!({ "type": "event_msg", "payload": payload });
    rollout(&sandbox, THREAD, json!({}), &format!("{renamed}\n"));
    assert_eq!(title(&sandbox), "First");
    let entry = |id, name| format!("{}\n", json!({ "id": id, "thread_name": name }));
    let index = entry(THREAD, "Second") + &entry(THREAD, "Third") + &entry(CHILD, "Other");
    sandbox.write(".codex/session_index.jsonl", index);
    assert_eq!(title(&sandbox), "Third");
}

#[test]
fn the_list_fits_the_terminal_and_shows_the_latest_branch() {
    let sandbox = Sandbox::new();
    Transcript::new(THREAD, "/a-project-with-a-very-long-name", 2)
        .with(json!({ "gitBranch": "main" }))
        .user("Round the totals. ".repeat(9))
        .with(json!({ "gitBranch": "fix/rounding-of-the-totals" }))
        .says("Done.")
        .save(&sandbox);
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_sesslog"));
    let table = run(command.arg("list").env("COLUMNS", "80"), "").ok();
    assert_has(
        &table,
        &["a-project", "fix/round", "Round the totals. Round"],
    );
    assert!(
        table.lines().all(|line| line.chars().count() <= 80),
        "{table}"
    );
}

#[test]
fn today_and_yesterday_are_whole_local_days() {
    let sandbox = Sandbox::new();
    // In this zone it is now about noon, so the day cannot change during the test.
    let now = jiff::Timestamp::now().as_second();
    let zone = format!("XXX{}", now / 3600 % 24 - 12);
    let midnight = now - now % 3600 - 12 * 3600;
    for (id, second) in [
        ("today", 0),
        ("late", -1),
        ("early", -86_400),
        ("before", -86_401),
    ] {
        let mut session = Transcript::new(id, "/p", 0);
        session.second = midnight + second - 1;
        session.user(id).save(&sandbox);
    }
    for (flag, expected) in [
        ("--since=Today", json!(["today"])),
        ("--since=yesterday", json!(["today", "late", "early"])),
        ("--until=yesterday", json!(["late", "early", "before"])),
    ] {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_sesslog"));
        let rows = run(command.args(["list", "--json", flag]).env("TZ", &zone), "").json();
        assert_eq!(column(items(&rows), "session_id"), expected, "{flag}");
    }
}

#[cfg(unix)]
#[test]
fn resume_goes_to_the_folder_that_the_session_is_filed_under() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.project.join("it's $(a) 😀");
    std::fs::create_dir_all(worktree.join("src")).unwrap();
    let session = Transcript::new("s", sandbox.project.to_str().unwrap(), 0)
        .user("Use a worktree")
        .with(json!({ "cwd": worktree.join("src") }))
        .says("Done.");
    let path = worktree.to_str().unwrap();
    let folder = path
        .replace('😀', "--")
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(format!(".claude/projects/{folder}/s.jsonl"), session.text());
    sandbox.script("bin/claude", r#"echo "$PWD: $*""#);

    let line = sandbox.run(&["resume", "s"]).ok();
    let ran = run(sandbox.command("/bin/sh").args(["-c", &line]), "").ok();
    assert_eq!(ran.trim(), format!("{path}: --resume s"));

    std::fs::remove_dir_all(&worktree).unwrap();
    assert_has(sandbox.run(&["resume", "s"]).fails(1), &[path, "is gone"]);
}

#[test]
fn resume_says_why_a_session_cannot_be_continued() {
    let sandbox = Sandbox::new();
    rollout(&sandbox, THREAD, json!({}), "");
    let command = sandbox.in_project(&format!("codex resume {THREAD}"));
    assert_eq!(sandbox.json(&["resume", THREAD])["command"], command);

    let child = json!({ "thread_source": "subagent", "parent_thread_id": THREAD });
    rollout(&sandbox, CHILD, child, "");
    sandbox.session("logged").prompt("Hello");
    let log = std::fs::read_to_string(sandbox.log_path("logged")).unwrap();
    sandbox.write(
        sandbox.log_path("foreign"),
        log.replace("\"claude\"", "\"other\""),
    );
    for (id, why) in [
        (CHILD, format!("sesslog resume {THREAD}")),
        ("logged", "has no transcript".into()),
        ("foreign", "does not know how other resumes".into()),
    ] {
        assert_has(sandbox.run(&["resume", id]).fails(1), &[&why]);
    }
}
