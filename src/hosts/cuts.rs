//! The marks that hosts leave in an output which they have cut.

/// How a line that is such a mark begins, and what it has further on.
const MARKS: &[(&str, &str)] = &[
    // Claude Code, Copilot CLI and Gemini CLI
    ("Output too large", ""),
    // Claude Code
    ("... [", " truncated] ..."),
    // Codex
    ("Warning: truncated output", ""),
    ("Total output lines: ", ""),
    ("[... omitted ", " lines ...]"),
    ("[... ", "truncated"),
    // Gemini CLI
    ("<tool_output_masked>", ""),
    ("... [", " omitted]"),
    ("... [Tool output truncated", ""),
    ("[GEMINI_CLI_WARNING: Output truncated", ""),
    // Pi
    ("[Showing l", "Full output: "),
];
/// Codex cuts in the middle of a line.
const INSIDE_A_LINE: &[&str] = &[" tokens truncated…", " chars truncated…"];

pub fn is_cut(output: &str) -> bool {
    let is_mark = |line: &str| {
        let mut marks = MARKS.iter();
        marks.any(|(start, later)| line.starts_with(start) && line.contains(later))
    };
    INSIDE_A_LINE.iter().any(|mark| output.contains(mark)) || output.lines().any(is_mark)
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
        assert!(is_cut(output), "{output}");
    }
    assert!(!is_cut(
        "...Full output truncated (9 lines hidden), use '-vv' to show"
    ));
    assert!(!is_cut("ok 1 - rejects Output too large\n... [ 50%]"));
}
