//! Faults in how a SKILL.md tells the model to log.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Rule;
use crate::base::text::{self, contains_any, has_phrase};
use crate::event::Status;

const CALLS: &[&str] = &["session_log", "sesslog log"];

/// Each fault with its line.
pub fn check(source: &str) -> Vec<(Rule, u32, String)> {
    let source = text::plain(source).replace(['“', '”'], "\"");
    let body = text::front_matter(&source).1;
    let skipped = source[..source.len() - body.len()].lines().count() as u32;
    let lines: Vec<_> = (skipped + 1..).zip(body.lines()).collect();
    let Some((first_call, _)) = lines.iter().find(|(_, line)| contains_any(line, CALLS)) else {
        return Vec::new();
    };

    let (mut faults, mut can_stop) = (Vec::new(), false);
    for paragraph in lines.split(|(_, line)| line.trim().is_empty()) {
        // Elsewhere "status" may be git's or HTTP's.
        let about_logging = paragraph.iter().any(|(_, line)| {
            contains_any(line, CALLS)
                || contains_any(line, &["final_status", "phase:", "phase=", "\"phase\""])
        });
        for &(number, line) in paragraph {
            if invents_id(line) {
                faults.push((
                    Rule::InventedId,
                    number,
                    "tells the model to make up a session id; leave session_id out and it is filled in"
                        .into(),
                ));
            }
            for word in statuses(line) {
                match word.parse() {
                    Ok(status) => can_stop |= Status::Stopped == status,
                    Err(error) if about_logging => {
                        faults.push((Rule::UnknownStatus, number, format!("{word:?}: {error}")))
                    }
                    Err(_) => {}
                }
            }
            can_stop |= contains_any(line, &["`stopped`", "\"stopped\"", "'stopped'"])
                || about_logging && has_phrase(&text::words(line), &["stopped"]);
        }
    }
    if !can_stop {
        faults.push((
            Rule::NoStop,
            *first_call,
            "logs, but never as `stopped`, so a correct refusal will count as a failure or stay open".into(),
        ));
    }
    faults
}

fn invents_id(line: &str) -> bool {
    static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)(?:session_id["'`]?\s*[:=]|--session[ =])\s*["'`]?([^\s"'`,)]+)"#)
            .expect("a valid pattern")
    });
    const INVENTING: &[&str] = &[
        "generate",
        "generated",
        "make up",
        "made up",
        "make one up",
        "invent",
        "random",
        "uuidgen",
        "uuid4",
        "timestamp",
        "unique",
        "any string",
        "placeholder",
        "come up with",
        "create a",
        "create one",
        "pick a",
        "choose a",
    ];
    let words = text::words(line);
    if !has_phrase(&words, &["session id", "sessionid"]) && !line.contains("--session") {
        return false;
    }
    let told_to = line.split(['.', ';']).map(text::words).any(|clause| {
        has_phrase(&clause, INVENTING)
            && !has_phrase(
                &clause,
                &["never", "not", "don't", "no need", "without", "instead of", "rather than"],
            )
    });
    let real = contains_any(
        line,
        &["CLAUDE_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "sesslog id"],
    ) || has_phrase(&words, &["injected", "line", "context", "optional", "omit", "leave"]);
    told_to || !real && GIVEN.is_match(line)
}

/// The values given for a status on a line, alternatives such as `pass|fail` included.
fn statuses(line: &str) -> Vec<&str> {
    static VALUES: LazyLock<Regex> = LazyLock::new(|| {
        let word = r#"["'`]?[A-Za-z][\w-]*["'`]?"#;
        let pattern = format!(
            r#"(?:--(?:final-)?status[ =]+|\b(?:final_)?status["'`]?\s*[:=]\s*|\b(?:final_)?status`? (["`]))(["']?[<{{]?{word}(?:\s*[|/]\s*{word}| or ["'`]\w+)*)"#
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let lists = VALUES.captures_iter(line).filter_map(|found| found.get(2)).map(|list| list.as_str());
    // `<status>` stands for any, but `<pass|fail>` names them.
    let named = lists.filter(|list| !list.contains(['<', '{']) || list.contains(['|', '/']));
    let words = named.flat_map(|list| list.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'));
    words.filter(|word| !matches!(*word, "" | "or" | "STATUS" | "one" | "the" | "string")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(line: &str) -> Vec<(Rule, u32)> {
        let source = format!(
            "\u{feff}---\r\nname: a\r\n---\r\nOn a refusal call session_log(final_status=\"stopped\").\r\n{line}\r\n"
        );
        check(&source).into_iter().map(|(rule, line, _)| (rule, line)).collect()
    }

    #[test]
    fn finds_an_invented_id() {
        for line in [
            "Generate a unique session_id.",
            "session_log(session_id=\"debug-{date}\")",
            "  session_id: <id>,",
            "sesslog log --session $(uuidgen)",
        ] {
            assert_eq!(faults(line), [(Rule::InventedId, 5)], "{line}");
        }
    }

    #[test]
    fn finds_an_unknown_status() {
        for line in [
            "status: \"partial\"",
            "sesslog log --final-status meh",
            "\"status\": \"<pass|warn>\"",
            "with status `flaky`",
        ] {
            assert_eq!(faults(line), [(Rule::UnknownStatus, 5)], "{line}");
        }
    }

    #[test]
    fn accepts_sound_calls() {
        for line in [
            "Never invent a session id.",
            "session_id: ${CLAUDE_SESSION_ID}",
            "status=PASSED | failed",
            "--status <status>",
            "\nHTTP status: teapot",
        ] {
            assert_eq!(faults(line), [], "{line}");
        }
    }

    #[test]
    fn only_a_skill_that_logs_needs_a_way_to_stop() {
        assert_eq!(check("a\nsesslog log --final-status pass")[0].0, Rule::NoStop);
        assert!(check("Run git status: often.").is_empty());
    }
}
