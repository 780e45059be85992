//! The hook, with masking and the guard on, beside the cheapest programs that could stand in its
//! place.
#![allow(clippy::print_stdout)]

mod support;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use support::{SESSLOG, corpus, medians, row, sealed};

const JQ: &str = "{session_id, tool: .tool_name, command: .tool_input.command}";
const PYTHON: &str = "import json, sys; p = json.load(sys.stdin); \
    print(json.dumps({'tool': p['tool_name']}), file=open('py.jsonl', 'a'))";

/// The copy that a host runs. The kernel caches it in larger pieces than the linker's own output.
static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let plugin = scratch.join("plugin");
    let _ = fs::remove_dir_all(&plugin);
    let mut install = sealed(SESSLOG, scratch);
    piped(install.args(["install", "--write-only"]).arg(&plugin), b"");
    plugin.join("bin/sesslog")
});

fn main() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let transcript = home.join(".claude/projects/p/long.jsonl");
    corpus::session(&transcript, 1, 20_000, 1);
    small_and_large(home, &transcript);
    around_check(3_000);
    around_check(50_000);
    session_start(home);
    stop_without_claim(home, &transcript);
    pre_compact(home, &transcript);
}

fn payload(home: &Path, event: &str, session: &str, more: Value) -> Vec<u8> {
    let mut payload = json!({
        "session_id": session,
        "cwd": home,
        "hook_event_name": event,
        "context_window": { "context_window_size": 1_000_000 },
    });
    payload
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().cloned().unwrap());
    serde_json::to_vec(&payload).unwrap()
}

/// Through a pipe, as a host sends it.
fn piped(command: &mut Command, input: &[u8]) -> Duration {
    let start = Instant::now();
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // `true` does not read it.
    let _ = child.stdin.take().unwrap().write_all(input);
    assert!(child.wait().unwrap().success());
    start.elapsed()
}

/// Times a command that reads a file, where `cat` has no writer to wait for and is at its fastest.
fn from_file(command: &mut Command, input: &Path) -> Duration {
    command.stdin(File::open(input).unwrap());
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    start.elapsed()
}

fn small_and_large(home: &Path, transcript: &Path) {
    const ROUNDS: usize = 400;
    let call = |session: &str, bytes: usize, transcript: Option<&Path>| {
        let input =
            json!({ "command": "API_TOKEN=a1b2c3d4e5f6 cargo tree --workspace 2>&1 | tail -40" });
        let response = json!({ "stdout": corpus::code(&mut fastrand::Rng::with_seed(1), bytes) });
        let more = json!({
            "transcript_path": transcript,
            "tool_name": "Bash",
            "tool_use_id": "toolu_1",
            "tool_input": input,
            "tool_response": response,
        });
        payload(home, "PostToolUse", session, more)
    };
    let small = call("a", 600, None);
    let full = call("b", 600, None);
    let guarded = call("c", 600, Some(transcript));
    let large = call("d", 950_000, Some(transcript));
    let listing = json!({
        "tool_name": "Bash",
        "tool_input": { "command": "./scripts/list-cases" },
        "tool_response": { "stdout": corpus::short_lines(1_000_000) },
    });
    let listing = payload(home, "PostToolUse", "e", listing);
    let hook = |input: &[u8]| piped(sealed(&*INSTALLED, home).arg("hook"), input);
    let log = |session: &str| home.join(format!("data/sessions/{session}.jsonl"));
    hook(&full);
    fs::write(log("b"), fs::read(log("b")).unwrap().repeat(100_000)).unwrap();
    fs::write(home.join("large.json"), &large).unwrap();

    let times = medians(
        ROUNDS,
        &mut [
            &mut || piped(&mut sealed("/bin/true", home), &small),
            &mut || piped(&mut sealed("/bin/cat", home), &small),
            &mut || piped(sealed("/usr/bin/jq", home).args(["-c", JQ]), &small),
            &mut || {
                piped(
                    sealed("/usr/bin/python3", home).args(["-c", PYTHON]),
                    &small,
                )
            },
            &mut || hook(&small),
            &mut || hook(&guarded),
            &mut || hook(&full),
            &mut || piped(&mut sealed("/bin/cat", home), &large),
            &mut || hook(&large),
            &mut || from_file(&mut sealed("/bin/cat", home), &home.join("large.json")),
            &mut || {
                from_file(
                    sealed(&*INSTALLED, home).arg("hook"),
                    &home.join("large.json"),
                )
            },
            &mut || piped(&mut sealed("/bin/cat", home), &listing),
            &mut || hook(&listing),
        ],
    );
    // A hook that gave up early would look fast.
    for (session, lines) in [
        ("a", ROUNDS + 1),
        ("c", ROUNDS + 1),
        ("d", 2 * (ROUNDS + 1)),
    ] {
        assert_eq!(
            fs::read_to_string(log(session))
                .unwrap()
                .matches("API_TOKEN=[REDACTED]")
                .count(),
            lines
        );
    }
    let floor = ("/bin/true", times[0]);
    for (name, index) in [
        ("1 KB: /bin/true", 0),
        ("1 KB: cat", 1),
        ("1 KB: jq", 2),
        ("1 KB: Python logger", 3),
    ] {
        row(name, times[index], floor, None);
    }
    row("1 KB: hook", times[4], floor, Some(1.25));
    row(
        "1 KB: hook, guarding a 100 MB transcript",
        times[5],
        floor,
        Some(2.0),
    );
    row(
        "1 KB: hook, 100,000 events in the log",
        times[6],
        ("empty log", times[4]),
        Some(1.1),
    );
    row(
        "1 MB: hook, guarding, from a pipe",
        times[8],
        ("cat", times[7]),
        Some(1.4),
    );
    row(
        "1 MB: hook, guarding, from a file",
        times[10],
        ("cat", times[9]),
        Some(3.0),
    );
    row(
        "1 MB of short lines that may be results",
        times[12],
        ("cat", times[11]),
        Some(3.0),
    );
}

/// The hooks before and after a check each look at the files, here of a repository with three
/// changed ones.
fn around_check(files: usize) {
    const ROUNDS: usize = 40;
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let project = home.join("project");
    let write = |number: usize, content: &str| {
        let folder = project.join(format!("src/module_{}", number / 20));
        fs::create_dir_all(&folder).unwrap();
        let mut file = File::create(folder.join(format!("file_{number}.py"))).unwrap();
        writeln!(file, "{content} {number}").unwrap();
        // Git reads a file again if it is as new as the index.
        file.set_modified(SystemTime::now() - Duration::from_secs(60))
            .unwrap();
    };
    let git = |args: &[&str]| {
        let mut git = sealed("git", home);
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        piped(
            git.args(["-c", "gc.auto=0"])
                .args(args)
                .current_dir(&project),
            b"",
        )
    };
    (0..files).for_each(|number| write(number, "first"));
    git(&["init", "-q"]);
    git(&["add", "-A"]);
    git(&["commit", "-qm", "first"]);
    (0..3).for_each(|number| write(number, "second"));

    let call = json!({
        "tool_name": "Bash",
        "tool_input": { "command": "pytest" },
        "tool_response": { "stdout": "3 passed in 0.1s" },
    });
    let hook = |event| {
        let input = payload(&project, event, "f", call.clone());
        piped(sealed(&*INSTALLED, home).arg("hook"), &input)
    };
    let times = medians(
        ROUNDS,
        &mut [&mut || git(&["status"]), &mut || {
            hook("PreToolUse") + hook("PostToolUse")
        }],
    );
    let log = fs::read_to_string(home.join("data/sessions/f.jsonl")).unwrap();
    assert_eq!(log.matches("\"before\"").count(), ROUNDS + 1);
    let name = format!("Around a check, {files} files in the repository");
    row(&name, times[1], ("git status", times[0]), Some(4.0));
}

fn session_start(home: &Path) {
    for skill in 0..100 {
        let folder = home.join(format!(".claude/skills/skill-{skill}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join("SKILL.md"),
            corpus::code(&mut fastrand::Rng::with_seed(skill), 8000),
        )
        .unwrap();
    }
    let start = payload(home, "SessionStart", "e", json!({ "source": "startup" }));
    let times = medians(
        200,
        &mut [
            &mut || piped(&mut sealed("/bin/true", home), &start),
            &mut || piped(sealed(&*INSTALLED, home).arg("hook"), &start),
        ],
    );
    assert_eq!(fs::read_dir(home.join("data/texts")).unwrap().count(), 100);
    row(
        "SessionStart, 100 skills of 8 KB",
        times[1],
        ("/bin/true", times[0]),
        Some(10.0),
    );
}

/// The message is searched for claims, and the session is not read.
fn stop_without_claim(home: &Path, transcript: &Path) {
    const ROUNDS: usize = 200;
    let message = "I renamed the cart's total, and updated the tests that use it.\n".repeat(30);
    let more = json!({ "transcript_path": transcript, "last_assistant_message": message });
    let stop = payload(home, "Stop", "g", more);
    let times = medians(
        ROUNDS,
        &mut [
            &mut || piped(&mut sealed("/bin/true", home), &stop),
            &mut || piped(sealed(&*INSTALLED, home).arg("hook"), &stop),
        ],
    );
    let log = fs::read_to_string(home.join("data/sessions/g.jsonl")).unwrap();
    assert_eq!(log.lines().count(), ROUNDS + 1);
    let name = "Stop, 2 KB message without a claim";
    row(name, times[1], ("/bin/true", times[0]), Some(2.0));
}

fn pre_compact(home: &Path, transcript: &Path) {
    let compact = payload(
        home,
        "PreCompact",
        "long",
        json!({ "trigger": "auto", "transcript_path": transcript }),
    );
    let times = medians(
        9,
        &mut [
            &mut || piped(sealed(&*INSTALLED, home).args(["show", "long"]), b""),
            &mut || piped(sealed(&*INSTALLED, home).arg("hook"), &compact),
        ],
    );
    assert!(
        fs::read_to_string(home.join("data/checkpoints/long.json"))
            .unwrap()
            .contains("never change its output")
    );
    row(
        "PreCompact, 100 MB transcript",
        times[1],
        ("show", times[0]),
        Some(2.0),
    );
}
