//! Telling from a command's output alone that it failed, where no exit code was recorded.

use super::error_line::{is_exception, is_from_the_shell, is_located, names_cause};
use crate::shell::{self, Command, effects};
use crate::util::text::{contains_any, starts_with_any};

/// A program that fails says why just before it ends.
const LAST_LINES: usize = 6;

/// Whether the output closes with an error that the shell or the line's own program reports.
pub fn reports_failure(line: &str, output: &str) -> bool {
    let filled = || output.lines().filter(|line| !line.trim().is_empty());
    let closing: Vec<_> = filled().rev().take(LAST_LINES).collect();
    if !closing.iter().any(|it| is_error(it) || names_cause(it)) {
        return false;
    }
    let commands = shell::parse(line);
    let signed = |line: &str| {
        is_from_the_shell(line) || commands.iter().any(|command| is_signed_by(line, command))
    };
    if commands.iter().any(shows_stored_text) {
        // A file or a log may hold any error, so the complaint must be all that there is.
        filled().nth(3).is_none() && filled().next().is_some_and(signed)
    } else {
        closing.iter().any(|line| is_error(line) || signed(line))
    }
}

/// A line that is labelled as an error, an exception or a compiler's diagnostic.
fn is_error(line: &str) -> bool {
    const LABELS: &[&str] = &[
        "error:",
        "error[",
        "Error:",
        "fatal:",
        "panic:",
        "npm error ",
        "npm ERR! ",
    ];
    const DIAGNOSTICS: &[&str] = &[": error:", ": fatal error:", ": error TS", " - error TS"];
    starts_with_any(line, LABELS)
        || is_from_the_shell(line)
        || !line.starts_with(' ') && is_exception(line) && line.contains(": ")
        || contains_any(line, DIAGNOSTICS) && (is_located(line) || line.contains(" TS"))
}

/// `ls: a: No such file or directory`. Git signs with a label alone.
fn is_signed_by(line: &str, command: &Command) -> bool {
    match (line.split_once(": "), command.program()) {
        (Some(("fatal" | "error", _)), "git") => true,
        (Some((name, _)), program) => name == program && names_cause(line),
        (None, _) => false,
    }
}

fn shows_stored_text(command: &Command) -> bool {
    let is_log = |word: &str| matches!(word, "log" | "logs") || word.starts_with("--log");
    let reads = effects::only_looks(command) && !command.is_glue() && !command.is_piped_into();
    reads
        || matches!(command.program(), "echo" | "printf" | "journalctl")
        || command.args().iter().any(|word| is_log(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_programs_own_error() {
        for (line, output) in [
            ("cc a.c", "a.c:3:5: error: expected ';'\n 3 | x\n   | ^\n"),
            (
                "rustc a.rs 2>&1 | tail",
                "error[E0425]: no `x`\n --> a.rs:1:1",
            ),
            ("python a.py", "Traceback:\n  File \"a.py\"\nKeyError: 'k'"),
            ("ps -ef | rg app", "zsh:1: operation not permitted: ps"),
            ("ls -d /a", "ls: /a: No such file or directory"),
            (
                "git show 03f6",
                "fatal: ambiguous argument '03f6'\nUse '--'",
            ),
            ("app --json", "Usage: app\nError: unknown flag: --json"),
        ] {
            assert!(reports_failure(line, output), "{line}");
        }
    }

    #[test]
    fn takes_no_quoted_error_warning_or_passing_mention() {
        let recovered = format!("error: retrying\n{}", "fetched\n".repeat(9));
        for (line, output) in [
            ("cat build.log", "error: could not compile"),
            ("rg -n error src", "a.c:3:5: error: expected ';'"),
            ("docker logs web", "Error: connection refused"),
            ("git log -1", "commit 1\nAuthor: a\nDate: b\nfatal: mend it"),
            ("cc a.c", "a.c:3:5: warning: unused variable"),
            ("app sync", "Handled the permission denied error"),
            ("app sync", &recovered),
            ("app sync", ""),
        ] {
            assert!(!reports_failure(line, output), "{line}");
        }
    }
}
