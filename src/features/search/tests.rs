//! The prefilter may only save time: a search gives the same with it and without it.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::config::Paths;
use crate::util::testing::seeded;

const PIECES: &[&str] = &[
    "cart",
    "To",
    "TAL",
    "_",
    "-",
    ".",
    "/",
    " ",
    "\n",
    "\\",
    "\"",
    "'",
    "u0041",
    "7",
    "É",
    "ß",
    "ẞ",
    "İ",
    "\u{212a}",
    "ΟΔΟΣ",
    "日本",
    "Ⅻ→",
    "𐐀",
    "😀",
    "\x1b[1;31m",
    "\x1b]0;x\x07",
    "\x08",
    "\x0c",
    "\x7f",
    "\u{9b}",
    "\u{feff}",
    "\u{202e}",
    " password=Zq7Xk2Lm9Pw4 ",
];
const THREAD: &str = "01a00000-0001-7000-8000-000000000001";

/// A JSON string, with every `nth` character as a `\u` escape.
fn spelt(text: &str, nth: usize) -> String {
    let spell = |(at, c): (usize, char)| {
        if at % nth == nth - 1 {
            let units = c.to_string();
            units
                .encode_utf16()
                .map(|unit| format!("\\u{unit:04X}"))
                .collect()
        } else {
            let quoted = json!(c).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }
    };
    format!(
        "\"{}\"",
        text.chars().enumerate().map(spell).collect::<String>()
    )
}

/// A file, and a record for it with `"@"` where the text goes.
fn places(text: &str, nth: usize) -> Vec<(String, Value)> {
    let main = || ".claude/projects/p/s.jsonl".to_owned();
    let rollout = |end| format!(".codex/sessions/rollout-2026-01-01T00-00-00-{THREAD}.{end}");
    let says = |block| json!({ "type": "assistant", "message": { "content": [block] } });
    let calls =
        |name, input| says(json!({ "type": "tool_use", "id": "t", "name": name, "input": input }));
    let item = |payload| json!({ "type": "response_item", "payload": payload });
    let arguments = format!("{{\"cmd\":{}}}", spelt(text, nth));
    let halves = text.split_at(text.floor_char_boundary(text.len() / 2));
    let script = format!(
        "await tools.exec_command({{cmd: {} + {}}})",
        spelt(halves.0, nth),
        spelt(halves.1, nth)
    );
    let prompt = json!({ "type": "user", "message": { "content": "@" } });
    let call = item(
        json!({ "type": "function_call", "name": "exec_command", "call_id": "c", "arguments": arguments }),
    );
    vec![
        (main(), prompt.clone()),
        (main(), says(json!({ "type": "text", "text": "@" }))),
        (main(), calls("Read", json!({ "file_path": "@" }))),
        (
            main(),
            json!({ "type": "custom-title", "customTitle": "@" }),
        ),
        (".claude/projects/q/s.jsonl".into(), prompt.clone()),
        (
            ".claude/projects/p/s/subagents/agent-a.jsonl".into(),
            calls("Bash", json!({ "command": "@" })),
        ),
        (
            "data/sessions/s.jsonl".into(),
            json!({ "v": 1, "event": "prompt", "text": "@" }),
        ),
        ("moved.jsonl".into(), prompt),
        (rollout("jsonl"), call.clone()),
        (rollout("jsonl.zst"), call),
        (
            rollout("jsonl"),
            item(
                json!({ "type": "custom_tool_call", "name": "exec", "call_id": "c", "input": script }),
            ),
        ),
        (
            ".codex/session_index.jsonl".into(),
            json!({ "id": THREAD, "thread_name": "@" }),
        ),
    ]
}

/// A home with three sessions, one of which has the text.
fn home_with(text: &str, nth: usize, place: usize) -> (tempfile::TempDir, App) {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, line: String| {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut bytes = std::fs::read(&path).unwrap_or_default();
        bytes.extend(line.bytes().chain(*b"\n"));
        if name.ends_with(".zst") {
            bytes = ruzstd::encoding::compress_to_vec(
                &*bytes,
                ruzstd::encoding::CompressionLevel::Fastest,
            );
        }
        std::fs::write(path, bytes).unwrap();
    };
    let (file, record) = places(text, nth).swap_remove(place);
    let moved =
        json!({ "v": 1, "event": "interrupt", "transcript_path": root.path().join("moved.jsonl") });
    write("data/sessions/m.jsonl", moved.to_string());
    write(
        ".claude/projects/p/s.jsonl",
        json!({ "type": "user", "message": { "content": "x" } }).to_string(),
    );
    if !file.ends_with(".zst") {
        let header = json!({ "type": "session_meta", "payload": { "id": THREAD } });
        write(
            &format!(".codex/sessions/rollout-2026-01-01T00-00-00-{THREAD}.jsonl"),
            header.to_string(),
        );
    }
    write(
        &file,
        record.to_string().replace("\"@\"", &spelt(text, nth)),
    );
    let app = App::new(Paths::scratch(root.path()));
    (root, app)
}

fn rows(app: &App, query: &Query, prefilter: Option<Prefilter>) -> Value {
    let found = search_with(app, &Filter::default(), query, Keep::Newest(99), prefilter);
    json!(found.unwrap().newest(99))
}

#[test]
fn every_place_is_searched() {
    let query = Query::phrases(&["cartTOTAL".into()]);
    for place in 0..places("", 1).len() {
        let (_root, app) = home_with("Cart\x1b[1mtotal", 2, place);
        let rows = rows(&app, &query, Prefilter::new(&query));
        assert_eq!(rows[0]["text"], "Carttotal", "place {place}");
    }
}

#[test]
fn a_session_without_the_words_is_stopped_and_a_long_line_hides_nothing() {
    let prefilter = Prefilter::new(&Query::phrases(&["cart total".into(), "été".into()])).unwrap();
    let mut scan = prefilter.scan();
    assert!(!scan.feed(r#"{"a":"CART \u001b[1m ÉTÉ","b":"tot al"}"#.as_bytes()));
    assert!(scan.feed((" ".repeat((64 << 10) - 2) + "total").as_bytes()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn the_prefilter_drops_no_match(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..9),
        nth in prop::sample::select(&[1, 2, 5, 999][..]),
        place in 0..places("", 1).len(),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 1..12usize), 1..3),
    ) {
        let text = pieces.concat();
        let (_root, app) = home_with(&text, nth, place);
        let shown: Vec<_> = app.settings.policy.mask(&text).chars().chain([' ']).collect();
        let term = |(start, length): &(prop::sample::Index, usize)| {
            shown[start.index(shown.len())..].iter().take(*length).collect::<String>().trim().to_owned()
        };
        let query = Query::phrases(&cuts.iter().map(term).collect::<Vec<_>>());
        prop_assert_eq!(rows(&app, &query, Prefilter::new(&query)), rows(&app, &query, None));
    }
}
