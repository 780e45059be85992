//! Seeded Claude Code transcripts, shaped like real ones, whose totals are known.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

/// Sessions, prompts, calls, failed calls and output tokens.
pub type Totals = [u64; 5];

/// A word that one prompt in a hundred sessions has.
pub const RARE_WORD: &str = "quokka";

const COMMANDS: &[&str] = &[
    "cargo test 2>&1 | tail -40",
    "cd web && npm run lint",
    "git status --short",
    "rg -n 'fn parse' src",
    "sleep 5; curl localhost:8080",
];
const ERRORS: &[&str] = &[
    "/bin/bash: line 1: pytest: command not found",
    "error[E0308]: mismatched types",
    "cat: notes.md: No such file or directory",
];

const CLOSING_MESSAGES: &[&str] = &[
    "The importer now reads each file once. All tests pass, and the lint is clean.",
    "I moved the lookup out of the loop. The output is the same, but I have not timed it yet.",
    "## Summary\n\n- The parser keeps its buffer between lines.\n- Next, run the tests on CI.",
];

/// Text with as many quotes, backslashes and newlines as source code has, and some beyond ASCII.
pub fn code(random: &mut fastrand::Rng, bytes: usize) -> String {
    let mut text = String::with_capacity(bytes + 100);
    while text.len() < bytes {
        let n = random.u16(..);
        text += &match n % 3 {
            _ if n % 8 == 7 => format!(
                "    // 手順{n}では、前の項目の順序をそのまま保ちます。Größe bleibt gleich.\n"
            ),
            0 => {
                format!("    let value_{n} = lookup(\"field_{n}\", &table).unwrap_or_default();\n")
            }
            1 => format!(
                "    // Step {n} keeps the order of the earlier entries — see the notes above.\n"
            ),
            _ => format!("    if line.ends_with('\\n') {{ total += weights[{n}]; }}\n"),
        };
    }
    text
}

/// Output of many short lines, as a runner prints for each test.
pub fn short_lines(bytes: usize) -> String {
    String::from_iter((0..bytes / 12).map(|n| format!("ok {n:07}\n")))
}

/// Writes one session of about `lines` lines, 5 KB each on average, that began `hours_ago`.
pub fn session(path: &Path, number: u64, lines: usize, hours_ago: i64) -> Totals {
    let mut random = fastrand::Rng::with_seed(number);
    let mut totals = [1, 0, 0, 0, 0];
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = BufWriter::new(File::create(path).unwrap());
    let start = jiff::Timestamp::now().as_second() - hours_ago * 3600;
    let mut line = 0;
    let mut write = |kind: &str, message: Value, result: Value| {
        line += 1;
        let time = jiff::Timestamp::from_second(start + (line / 20) as i64).unwrap();
        let record = json!({
            "parentUuid": (line > 1).then(|| id(number, line - 1)),
            "isSidechain": false,
            "userType": "external",
            "cwd": format!("/home/dev/project{}", number % 20),
            "sessionId": id(number, 0),
            "version": "2.1.358",
            "gitBranch": "main",
            "type": kind,
            "message": message,
            "requestId": format!("req_{}", message["id"].as_str().unwrap_or("")),
            "uuid": id(number, line),
            "timestamp": format!("{time:.3}"),
            "toolUseResult": result,
        });
        writeln!(file, "{record}").unwrap();
    };
    let steps = lines * 10 / 31;
    for step in 0..steps {
        if step % 10 == 0 {
            let is_rare = number % 100 == 7 && step == 0;
            let subject = if is_rare { RARE_WORD } else { "importer" };
            let prompt =
                format!("Make step {step} of the {subject} faster, but never change its output.");
            let mut content = vec![json!({ "type": "text", "text": prompt })];
            if number.is_multiple_of(50) && step == 0 {
                let source = json!({ "type": "base64", "data": "iVBO".repeat(1 << 18) });
                content.push(json!({ "type": "image", "source": source }));
            }
            write(
                "user",
                json!({ "role": "user", "content": content }),
                Value::Null,
            );
            totals[1] += 1;
        }
        let call = format!("toolu_{number}_{step}");
        let output = random.u64(20..900);
        let failed = random.u8(..100) < 7;
        let (name, input) = match random.u8(..3) {
            _ if failed => ("Bash", json!({ "command": random.choice(COMMANDS) })),
            0 => ("Bash", json!({ "command": random.choice(COMMANDS) })),
            1 => (
                "Read",
                json!({ "file_path": format!("/home/dev/src/module{}.rs", random.u8(..)) }),
            ),
            _ => (
                "Edit",
                json!({
                    "file_path": "/home/dev/src/lib.rs",
                    "old_string": code(&mut random, 200),
                    "new_string": code(&mut random, 300),
                }),
            ),
        };
        let usage = json!({
            "input_tokens": 4,
            "cache_creation_input_tokens": 900,
            "cache_read_input_tokens": 40_000,
            "output_tokens": output,
        });
        for block in [
            json!({ "type": "text", "text": code(&mut random, 150) }),
            json!({ "type": "tool_use", "id": call, "name": name, "input": input }),
        ] {
            let message = json!({
                "id": format!("msg_{number}_{step}"),
                "role": "assistant",
                "model": "claude-sonnet-4-5",
                "content": [block],
                "usage": usage,
            });
            write("assistant", message, Value::Null);
        }
        let size = random.usize(200..12_200);
        let is_listing = name == "Bash" && step % 4 == 0;
        let mut text = if is_listing {
            short_lines(size)
        } else {
            code(&mut random, size)
        };
        if failed {
            text = format!("Exit code 1\n{text}{}", random.choice(ERRORS).unwrap());
        }
        let block = json!({
            "type": "tool_result",
            "tool_use_id": call,
            "content": text,
            "is_error": failed,
        });
        write(
            "user",
            json!({ "role": "user", "content": [block] }),
            json!({ "stdout": text, "stderr": "" }),
        );
        totals[2] += 1;
        totals[3] += u64::from(failed);
        totals[4] += output;
        if step % 10 == 9 || step + 1 == steps {
            let text = CLOSING_MESSAGES[step / 10 % CLOSING_MESSAGES.len()];
            let message = json!({
                "id": format!("msg_{number}_{step}_end"),
                "role": "assistant",
                "model": "claude-sonnet-4-5",
                "content": [{ "type": "text", "text": text }],
                "stop_reason": "end_turn",
                "usage": usage,
            });
            write("assistant", message, Value::Null);
            totals[4] += output;
        }
    }
    file.into_inner()
        .unwrap()
        .set_modified(
            std::time::SystemTime::now()
                - std::time::Duration::from_secs(hours_ago as u64 * 3600 - 1800),
        )
        .unwrap();
    totals
}

pub fn id(session: u64, line: u64) -> String {
    format!("{session:08x}-0000-4000-8000-{line:012x}")
}
