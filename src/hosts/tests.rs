//! Both readers and the hook's, on records put together at random.

use proptest::prelude::*;

use super::*;
use crate::config::Settings;
use crate::util::json::Parser;
use crate::util::testing::{seeded, spliced};

/// `§` stands for text with a secret in it.
const RECORDS: &[&str] = &[
    r#"{"type":"user","uuid":"u","cwd":"§","gitBranch":"§","message":{"content":"§"}}"#,
    r#"{"type":"user","isMeta":true,"message":{"content":"Base directory for this skill: /§\n§"}}"#,
    r#"{"type":"user","isSidechain":true,"agentId":"§","message":{"content":"<command-name>§</command-name>"}}"#,
    r#"{"type":"assistant","message":{"model":"§","usage":{"output_tokens":18446744073709551615},"content":[{"type":"text","text":"§"}]}}"#,
    r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"pytest §"}}]}}"#,
    r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"FAILED §"}]}}"#,
    r#"{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"§"}}"#,
    r#"{"type":"session_meta","payload":{"id":"x","cwd":"§","forked_from_id":"y"}}"#,
    r#"{"type":"event_msg","payload":{"type":"user_message","message":"§"}}"#,
    r#"{"type":"event_msg","payload":{"type":"task_started","turn_id":"é§"}}"#,
    r#"{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"t","input":"§"}}"#,
    r#"{"type":"response_item","payload":{"type":"function_call_output","call_id":"t","output":"Exit code: 1\nOutput:\n§"}}"#,
    r#"{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"i","command":["§"],"exit_code":1,"aggregated_output":"§"}}}"#,
    r#"{"session_id":"s","hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"§"},"error":"§"}"#,
    r#"{"type":"§"}"#,
];

const NOISE: &[&str] = &[
    "\\n", " ", "'", "\\\"", "<<EOF", "error: ", ":", "é", "\\ud83d", "\\u001b[", "$1", "!`", "/",
    "a.rs:1:", "`", "|",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_records_are_read_without_a_panic_or_a_secret(
        records in prop::collection::vec((prop::sample::select(RECORDS), spliced(NOISE)), 0..12),
        name in prop::sample::select(&["s.jsonl", "rollout-s.jsonl", "rollout-s.jsonl.zst"][..]),
    ) {
        let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
        let lines = records.iter().map(|(record, noise)| {
            let said = [noise, b" x ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5 ".as_slice(), noise].concat();
            record.split('§').map(str::as_bytes).collect::<Vec<_>>().join(said.as_slice())
        });
        for line in lines.clone() {
            Parser::default().parse(&line).into_iter().for_each(|json| drop(sender_of(json).read_hook(json, ReadOptions { settings: &settings, detail: Detail::Evidence })));
        }
        let path = folder.path().join(name);
        std::fs::write(&path, lines.collect::<Vec<_>>().join(&b'\n')).unwrap();

        let read = transcript_at(&path, &Paths::scratch(folder.path())).read(ReadOptions { settings: &settings, detail: Detail::Evidence });
        let causes: Vec<_> = read.events.iter().filter_map(|event| crate::shell::failure::cause(event.tool()?)).collect();
        let shown = format!("{:?} {:?} {:?} {causes:?}", read.events, read.inherited, read.problems);
        prop_assert!(!shown.contains("Zq7Xk2"), "{shown}");
    }
}
