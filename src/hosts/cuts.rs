//! The marks that hosts leave in an output which they have cut.

use crate::model::Cut::{self, End, Middle};

/// How a line that is such a mark begins, what it has further on, and which part is missing.
const MARKS: &[(&str, &str, Cut)] = &[
    // Claude Code, Copilot CLI and Gemini CLI
    ("Output too large", "", End),
    // Claude Code
    ("... [", " truncated] ...", End),
    // Codex
    ("Warning: truncated output", "", Middle),
    ("Total output lines: ", "", Middle),
    ("[... omitted ", " lines ...]", Middle),
    ("[... ", "truncated", End),
    // Gemini CLI
    ("<tool_output_masked>", "", End),
    ("... [", " omitted]", End),
    ("... [Tool output truncated", "", End),
    ("[GEMINI_CLI_WARNING: Output truncated", "", End),
    // Pi
    ("[Showing l", "Full output: ", End),
];
/// Codex cuts in the middle of a line.
const INSIDE_A_LINE: &[&str] = &[" tokens truncated…", " chars truncated…"];

pub fn of(output: &str) -> Option<Cut> {
    let marked = |line: &str| {
        let mut marks = MARKS.iter();
        let mark = marks.find(|(start, later, _)| line.starts_with(start) && line.contains(later));
        mark.map(|(.., cut)| *cut)
    };
    let is_marked_inside = INSIDE_A_LINE.iter().any(|mark| output.contains(mark));
    let of_lines = output.lines().filter_map(marked).max();
    of_lines.or(is_marked_inside.then_some(Middle))
}

#[test]
fn each_hosts_mark_is_known_and_a_runners_own_words_are_not() {
    for output in [
        "<persisted-output>\nOutput too large (38.6KB). Full output saved to: /a",
        "a\n\n... [20012 characters truncated] ...\n\nb",
        "Output too large to read at once (64.9 KB). Saved to: /a",
        "Total output lines: 900\n\na",
        "ok a…512 tokens truncated…b",
        "Output too large. Showing first 8,000 and last 32,000 characters.",
        "a\n\n[Showing lines 11-2010 of 2010. Full output: /a]",
    ] {
        assert!(of(output).is_some(), "{output}");
    }
    assert_eq!(of("ok a…512 tokens truncated…b"), Some(Middle));
    assert_eq!(of("Total output lines: 9\nOutput too large"), Some(End));
    assert_eq!(
        of("...Full output truncated (9 lines hidden), use '-vv' to show"),
        None
    );
    assert_eq!(of("ok 1 - rejects Output too large\n... [ 50%]"), None);
}
