use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn rows(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn rows_are_flat_stable_and_without_prompts_unless_asked() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    session.prompt("my words");
    session.bash("jq", 127, "jq: command not found");
    let without = rows(&sandbox.run(&["export"]).ok());
    let with = rows(&sandbox.run(&["export", "--include-prompts"]).ok());
    assert_eq!(column(&without, "event"), json!(["session_start", "tool"]));
    assert_eq!(
        (&with[1]["text"], &with[2]),
        (&json!("my words"), &without[1])
    );
    assert!(
        with.iter()
            .flat_map(|row| row.as_object().unwrap().values())
            .all(|value| !value.is_object() && !value.is_array())
    );
}

#[test]
fn an_export_goes_on_where_it_stopped_and_one_cut_short_loses_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let file = sandbox.project.join("rows.jsonl");
    let export = || {
        sandbox
            .run(&["export", "--out", "rows.jsonl", "--cursor", "cursor"])
            .ok()
    };
    export();
    session.bash("one", 0, "");
    sandbox
        .run(&["export", "--out", "/dev/full", "--cursor", "cursor"])
        .fails(1);
    fs::write(
        &file,
        fs::read_to_string(&file).unwrap() + "{\"event_id\":\"hal",
    )
    .unwrap();
    export();
    export();
    assert_eq!(
        rows(&fs::read_to_string(file).unwrap()),
        rows(&sandbox.run(&["export"]).ok())
    );
}

#[test]
fn errors_and_notices_obey_the_users_masks() {
    let sandbox = Sandbox::new();
    sandbox.configure("mask = ['acme-[0-9]+']");
    let cursor = sandbox.write("acme-42.cursor", "damaged");
    let error = sandbox
        .run(&["export", "--cursor", cursor.to_str().unwrap()])
        .fails(1);
    assert_has(&error, &["the cursor is damaged", ".cursor"]);
    assert_lacks(&error, &["acme-42"]);

    sandbox.write(sandbox.log_path("acme-42"), "damaged\n");
    let notice = sandbox.run(&["export"]).stderr;
    assert_has(&notice, &["not read", ".jsonl"]);
    assert_lacks(&notice, &["acme-42"]);
}
