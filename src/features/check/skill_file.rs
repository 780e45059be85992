//! Faults in how a SKILL.md tells the model to log.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Rule;
use crate::english::words::contains_phrase;
use crate::hosts;
use crate::model::Status;
use crate::util::text::{self, contains_any, pattern};

const CALLS: &[&str] = &["session_log", "sesslog log"];

/// A note's text is free, and tells the model nothing.
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(note|task)"?\s*[:= ]\s*("[^"]*"|'[^']*')"#));

/// Each fault with its line.
pub fn check(source: &str) -> Vec<(Rule, u32, String)> {
    let source = text::plain(source).replace(['“', '”'], "\"");
    let body = text::front_matter(&source).1;
    let skipped = source[..source.len() - body.len()].lines().count() as u32;
    let lines: Vec<_> = (skipped + 1..).zip(body.lines()).collect();
    let Some((first_call, _)) = lines.iter().find(|(_, line)| contains_any(line, CALLS)) else {
        return Vec::new();
    };

    let mut faults = Vec::new();
    let mut can_stop = false;
    let mut about_logging = false;
    for paragraph in lines
        .split(|(_, line)| line.trim().is_empty())
        .filter(|paragraph| !paragraph.is_empty())
    {
        // Elsewhere "status" may be git's or HTTP's.
        // A block, list or table belongs to the text before it.
        about_logging = about_logging
            && text::starts_with_any(paragraph[0].1.trim_start(), &["```", "- ", "* ", "|", "{"])
            || paragraph.iter().any(|(_, line)| {
                contains_any(line, CALLS)
                    || contains_any(line, &["final_status", "phase:", "phase=", "\"phase\""])
            });
        let column = status_column(paragraph[0].1);
        for (row, &(number, line)) in paragraph.iter().enumerate() {
            let line = NOTE.replace_all(line, "");
            if invents_id(&line, body) {
                let advice = "tells the model to make up a session id; \
                    leave session_id out and it is filled in";
                faults.push((Rule::InventedId, number, advice.into()));
            }
            let cell = column
                .filter(|_| row > 1)
                .and_then(|column| line.split('|').nth(column));
            for word in cell.map_or_else(|| statuses(&line), alternatives) {
                match word.parse() {
                    Ok(status) => can_stop |= Status::Stopped == status,
                    Err(error) if about_logging => {
                        faults.push((Rule::UnknownStatus, number, format!("{word:?}: {error}")))
                    }
                    Err(_) => {}
                }
            }
            can_stop |= contains_any(&line, &["`stopped`", "\"stopped\"", "'stopped'"])
                || about_logging
                    && contains_phrase(
                        &text::words(&line),
                        &["log stopped", "as stopped", "use stopped", "or stopped"],
                    );
        }
    }
    if !can_stop {
        faults.push((
            Rule::NoStop,
            *first_call,
            "logs, but never as `stopped`, \
             so a correct refusal will count as a failure or stay open"
                .into(),
        ));
    }
    faults
}

/// Whether a line names a source of the real session id.
fn names_real_id(line: &str) -> bool {
    let mut variables = hosts::ALL.iter().map(|host| host.info.id_variables);
    line.contains("sesslog id") || variables.any(|names| contains_any(line, names))
}

fn invents_id(line: &str, body: &str) -> bool {
    static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i)(?:session_id["'`*]*\s*[:=]\**|--session[ =])\s*["'`]?([^\s"'`,)]+)"#)
    });
    /// Over the output of `text::words`.
    static INVENTING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            " (generate|invent|make up|made up|make one up|come up with|random",
            "|uuidgen|uuid4|timestamp|unique|any string|placeholder",
            r"|a generated|(create|pick|choose) (one|an? (\w+ )?(session ?)?id)) ",
        ))
    });
    let words = text::words(line);
    if !contains_phrase(&words, &["session id", "sessionid"]) && !line.contains("--session") {
        return false;
    }
    let asks_to_invent = line.split(['.', ';']).any(|sentence| {
        // The "not" of "if you do not know it, …" forbids nothing.
        let conditional =
            |clause: &&str| contains_phrase(&text::words(clause), &["if", "when", "unless"]);
        let order = text::words(
            sentence
                .split_once(',')
                .filter(|(first, _)| conditional(first))
                .map_or(sentence, |(_, order)| order),
        );
        INVENTING.find(&order).is_some_and(|found| {
            !contains_phrase(
                &order[..=found.start()],
                &[
                    "never",
                    "not",
                    "don't",
                    "no need",
                    "without",
                    "instead of",
                    "rather than",
                ],
            )
        })
    });
    let explained = names_real_id(line)
        || contains_phrase(
            &words,
            &[
                "injected", "line", "context", "host", "optional", "omit", "leave",
            ],
        );
    let holds_real_id = |value: &str| {
        let assigned = format!("{}=", value.trim_matches(['$', '{', '}']));
        value.starts_with('$')
            && body
                .lines()
                .any(|line| line.contains(&assigned) && names_real_id(line))
    };
    asks_to_invent
        || !explained
            && GIVEN
                .captures(line)
                .is_some_and(|given| !holds_real_id(&given[1]))
}

/// The values given for a status on a line, alternatives such as `pass|fail` included.
fn statuses(line: &str) -> Vec<&str> {
    static VALUES: LazyLock<Regex> = LazyLock::new(|| {
        let word = r#"(?:["'`][A-Za-z]+ [a-z]+["'`]|["'`]?[A-Za-z][\w-]*["'`]?)"#;
        let flag = r#"--(?:final-)?status[ =]+"#;
        let field =
            r#"\b(?:final_)?status["'`*]*(?:\s*[:=]\**\s*(?:one of )?| set to | to ["`]| ["`])"#;
        let others = format!(r#"(?:,\s*{word})+,? or {word}|(?:\s*[|/]\s*{word}| or ["'`]\w+)*"#);
        pattern(&format!(
            r#"(?:{flag}|{field})((?:["']?[<{{])?{word}(?:{others}))"#
        ))
    });
    let lists = VALUES
        .captures_iter(line)
        .filter_map(|found| found.get(1))
        .map(|list| list.as_str());
    // `<status>` stands for any, but `<pass|fail>` names them.
    lists
        .filter(|list| !list.contains(['<', '{']) || list.contains(['|', '/']))
        .flat_map(alternatives)
        .collect()
}

fn alternatives(list: &str) -> Vec<&str> {
    let words = list
        .split(['|', '/', ','])
        .flat_map(|part| part.split(" or "));
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words
        .filter(|word| !matches!(*word, "" | "STATUS" | "one" | "the" | "string"))
        .collect()
}

/// Where a table with this header has its statuses.
fn status_column(header: &str) -> Option<usize> {
    header.strip_prefix('|')?;
    header
        .split('|')
        .position(|cell| matches!(text::words(cell).trim(), "status" | "final status"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(line: &str) -> Vec<(Rule, u32)> {
        let source = format!(
            "\u{feff}---\r\nname: a\r\n---\r\n\
             On a refusal call session_log(final_status=\"stopped\").\r\n{line}\r\n"
        );
        check(&source)
            .into_iter()
            .map(|(rule, line, _)| (rule, line))
            .collect()
    }

    #[test]
    fn finds_an_invented_id() {
        for line in [
            "Generate a unique session_id.",
            "session_log(session_id=\"debug-{date}\")",
            "  session_id: <id>,",
            "If you do not know the session_id, generate one.",
            "If the session id is not available, make one up.",
            "- **session_id**: \"debug-<date>\"",
            "session_log(session_id=\"unknown\", note=\"first line\")",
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
            "status: pass, fail, or partial",
            "with status set to \"partial\"",
            "\n- status: partial",
            "\n| When | Status |\n|---|---|\n| half done | `partial` |",
        ] {
            assert_eq!(
                faults(line),
                [(Rule::UnknownStatus, 4 + line.split('\n').count() as u32)],
                "{line}"
            );
        }
    }

    #[test]
    fn accepts_sound_calls() {
        for line in [
            "Never invent a session id.",
            "session_id: ${CLAUDE_SESSION_ID}",
            "status=PASSED | failed",
            "--status <status>",
            "SID=$(sesslog id); \nsesslog log --session \"$SID\"",
            "The session id is generated by the host.",
            "Create a branch named after the session id.",
            "Do not guess, invent or generate a session id.",
            "status=\"in progress\"",
            "session_log(status=\"pass\", note=\"HTTP status: teapot\")",
            "\nHTTP status: teapot",
        ] {
            assert_eq!(faults(line), [], "{line}");
        }
    }

    #[test]
    fn only_a_skill_that_logs_needs_a_way_to_stop() {
        assert_eq!(
            check("Once the server has stopped:\nsesslog log --final-status pass")[0].0,
            Rule::NoStop
        );
        assert!(check("Run git status: often.").is_empty());
    }
}
