use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn following_numbers_new_events_and_survives_the_log_starting_again() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("a");
    let mut command = sandbox.command(SESSLOG);
    command.args(["tail", "a", "-f", "--json"]);
    let mut tail = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(tail.stdout.take().unwrap()).lines();
    let tail = Watchdog::new(tail);
    let mut expect = |fields| {
        let line = lines.next().unwrap().unwrap();
        assert_fields(&serde_json::from_str::<Value>(&line).unwrap(), fields);
    };
    expect(json!({ "n": 1 }));
    session.bash("pytest", 0, "3 passed in 0.1s");
    expect(json!({ "n": 2, "command": "pytest" }));
    session.log("--skill s --final-status pass");
    expect(json!({ "n": 3, "evidence": "verified" }));

    let log = sandbox.log_path("a");
    fs::write(&log, "").unwrap();
    session.bash("truncated", 0, "");
    expect(json!({ "n": 1, "command": "truncated" }));

    let longer = fs::read_to_string(&log).unwrap();
    let longer = longer.replace("truncated", "replaced by more");
    fs::rename(sandbox.write("other", longer), &log).unwrap();
    expect(json!({ "n": 1, "command": "replaced by more" }));

    fs::remove_file(&log).unwrap();
    session.bash("recreated", 0, "");
    expect(json!({ "n": 1, "command": "recreated" }));

    drop(lines);
    while tail.is_running() {
        session.bash("echo more", 0, "");
    }
    assert!(tail.wait().success());
}
