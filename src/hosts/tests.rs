//! The transcript readers and the hook's, on records put together at random.

use proptest::prelude::*;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;
use crate::config::Settings;
use crate::util::json::Parser;
use crate::util::testing::{seeded, spliced};

/// `§` stands for text with a secret in it.
const RECORDS: &[&str] = &[
    r#"{"type":"user","uuid":"u","cwd":"§","gitBranch":"§","message":{"content":"§"}}"#,
    r#"{"type":"user","isMeta":true,"message":{"content":"Base directory for this skill: /§\n§"}}"#,
    concat!(
        r#"{"type":"user","isSidechain":true,"agentId":"§","#,
        r#""message":{"content":"<command-name>§</command-name>"}}"#,
    ),
    concat!(
        r#"{"type":"assistant","message":{"model":"§","#,
        r#""usage":{"output_tokens":18446744073709551615},"content":[{"type":"text","#,
        r#""text":"§"}]}}"#,
    ),
    concat!(
        r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","#,
        r#""name":"Bash","input":{"command":"pytest §"}}]}}"#,
    ),
    concat!(
        r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","#,
        r#""is_error":true,"content":"FAILED §"}]}}"#,
    ),
    concat!(
        r#"{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","#,
        r#""prompt":"§"}}"#,
    ),
    r#"{"type":"session_meta","payload":{"id":"x","cwd":"§","forked_from_id":"y"}}"#,
    r#"{"type":"event_msg","payload":{"type":"user_message","message":"§"}}"#,
    r#"{"type":"event_msg","payload":{"type":"task_started","turn_id":"é§"}}"#,
    concat!(
        r#"{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","#,
        r#""call_id":"t","input":"§"}}"#,
    ),
    concat!(
        r#"{"type":"response_item","payload":{"type":"function_call_output","call_id":"t","#,
        r#""output":"Exit code: 1\nOutput:\n§"}}"#,
    ),
    concat!(
        r#"{"type":"event_msg","payload":{"type":"item_completed","#,
        r#""item":{"type":"CommandExecution","id":"i","command":["§"],"exit_code":1,"#,
        r#""aggregated_output":"§"}}}"#,
    ),
    concat!(
        r#"{"session_id":"s","hook_event_name":"PostToolUseFailure","tool_name":"Bash","#,
        r#""tool_input":{"command":"§"},"error":"§"}"#,
    ),
    r#"{"type":"session","id":"x","cwd":"§","parentSession":"§"}"#,
    r#"{"type":"message","id":"§","parentId":"a","message":{"role":"user","content":"§"}}"#,
    concat!(
        r#"{"type":"message","id":"a","message":{"role":"assistant","model":"§","content":"#,
        r#"[{"type":"toolCall","id":"t","name":"bash","arguments":{"command":"rm §"}}]}}"#,
    ),
    concat!(
        r#"{"type":"message","message":{"role":"toolResult","toolCallId":"t","isError":true,"#,
        r#""content":"§","nestedCalls":{"calls":[{"id":"n","status":"error","error":"§"}]}}}"#,
    ),
    r#"{"type":"subagent.started","agentId":"§","data":{"agentType":"§"}}"#,
    r#"{"type":"assistant.message","data":{"content":"§","model":"§"}}"#,
    r#"{"type":"skill.invoked","data":{"name":"§","path":"§","content":"§"}}"#,
    concat!(
        r#"{"type":"tool.execution_start","data":{"toolCallId":"t","toolName":"bash","#,
        r#""arguments":{"command":"pytest §"}}}"#,
    ),
    concat!(
        r#"{"type":"tool.execution_complete","data":{"toolCallId":"t","success":true,"#,
        r#""result":{"content":"§\n<shellId: §>"}}}"#,
    ),
    r#"{"id":"u§","type":"user","content":[{"text":"§"}]}"#,
    r#"{"id":"g","type":"gemini","model":"§","content":"§","tokens":{"cached":9}}"#,
    concat!(
        r#"{"id":"g","type":"gemini","content":"","toolCalls":[{"id":"t","status":"success","#,
        r#""name":"run_shell_command","args":{"command":"pytest §"},"result":[{"#,
        r#""functionResponse":{"response":{"output":"Output: §\nExit Code: 1"}}}]}]}"#,
    ),
    r#"{"$rewindTo":"first"}"#,
    r#"{"type":"§"}"#,
];

const NOISE: &[&str] = &[
    "\\n", " ", "'", "\\\"", "<<EOF", "error: ", ":", "é", "\\ud83d", "\\u001b[", "$1", "!`", "/",
    "a.rs:1:", "`", "|",
];

const SECRET: &str = "ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5";

const CLAUDE_PROMPT: &str = r#"{"type":"user","message":{"content":"first §"}}"#;
const CODEX_PROMPT: &str =
    r#"{"type":"event_msg","payload":{"type":"user_message","message":"first §"}}"#;
const COPILOT_PROMPT: &str = concat!(
    r#"{"type":"session.start","data":{"sessionId":"s"}}"#,
    "\n",
    r#"{"type":"user.message","data":{"content":"first §"}}"#,
);
const PI_PROMPT: &str = concat!(
    r#"{"type":"session","id":"s","cwd":"/"}"#,
    "\n",
    r#"{"type":"message","message":{"role":"user","content":"first §"}}"#,
);

const GEMINI_PROMPT: &str = concat!(
    r#"{"sessionId":"s","projectHash":"0","#,
    r#""messages":[{"id":"first","type":"user","content":"first §"}]}"#,
);

/// A file's name, and a prompt in its host's format.
const FILES: &[(&str, &str)] = &[
    ("s.jsonl", CLAUDE_PROMPT),
    ("s.jsonl", PI_PROMPT),
    ("rollout-s.jsonl", CODEX_PROMPT),
    ("session-s.jsonl", GEMINI_PROMPT),
    ("rollout-s.jsonl.zst", CODEX_PROMPT),
    ("events.jsonl", COPILOT_PROMPT),
];

fn with_secret(record: &str, noise: &[u8]) -> Vec<u8> {
    let text = [noise, b" x ", SECRET.as_bytes(), b" ", noise].concat();
    let parts: Vec<_> = record.split('§').map(str::as_bytes).collect();
    parts.join(text.as_slice())
}

/// Reads the lines as a transcript, and each of them as a hook's payload.
fn read(name: &str, lines: &[Vec<u8>]) -> Transcript {
    let settings = Settings::default();
    let options = ReadOptions {
        passages: super::Passages::All,
        ..ReadOptions::new(&settings)
    };
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths::scratch(folder.path());
    for line in lines {
        if let Some(json) = Parser::default().parse(line) {
            // Most lines are no payload. An error is fine, and a panic is not.
            for plugin in ALL.iter().filter_map(|host| host.plugin) {
                let _ = plugin.hooks.read(json, &paths, options);
            }
        }
    }
    let mut bytes = lines.join(&b'\n');
    if name.ends_with(".zst") {
        bytes = compress_to_vec(bytes.as_slice(), CompressionLevel::Fastest);
    }
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    transcript_at(&path, &paths).unwrap().read(options)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_records_are_read_without_a_panic_or_a_secret(
        records in prop::collection::vec((prop::sample::select(RECORDS), spliced(NOISE)), 0..12),
        (name, prompt) in prop::sample::select(FILES),
    ) {
        let mut lines = vec![with_secret(prompt, b"")];
        lines.extend(records.iter().map(|(record, noise)| with_secret(record, noise)));

        let Transcript { events, inherited, passages, problems, .. } = read(name, &lines);

        let calls = events.iter().filter_map(|event| event.tool());
        let causes: Vec<_> = calls.filter_map(cause_of).collect();
        let shown = format!("{events:?} {inherited:?} {passages:?} {problems:?} {causes:?}");
        prop_assert!(shown.contains("first  x "), "the prompt was not read: {shown}");
        prop_assert!(!shown.contains("Zq7Xk2"), "{shown}");
    }
}
