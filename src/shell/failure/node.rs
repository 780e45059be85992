//! Node's test runner prints an error as fields or in quotes. This spells it as an exception.

use std::borrow::Cow;

use super::error_line::is_exception;
use crate::util::text;

/// How far below an `error:` field its `code:` and `name:` may be.
const LONGEST_MESSAGE: usize = 200;

pub fn with_exceptions(output: &str) -> Cow<'_, str> {
    let signs = ["error: '", "error: \"", "error: `", "error: |", "✖ "];
    if !text::contains_any(output, &signs) {
        return output.into();
    }
    let lines: Vec<_> = output.lines().map(str::trim).collect();
    let spell = |(at, line): (usize, &&'_ str)| {
        let follows_test = at > 0 && lines[at - 1].starts_with("✖ ");
        let bare = unquoted(line).filter(|_| follows_test);
        // What a test file prints as it crashes becomes a comment.
        let crash = line.strip_prefix("# ");
        let crash = crash.filter(|rest| rest.starts_with("Error: ") || is_exception(rest));
        from_fields(&lines[at..])
            .or(bare.map(|message| format!("Error: {message}")))
            .unwrap_or_else(|| crash.unwrap_or(line).to_owned())
    };
    let spelt: Vec<_> = lines.iter().enumerate().map(spell).collect();
    spelt.join("\n").into()
}

/// The exception, if these lines start with the `error:` field of a failed test.
fn from_fields(lines: &[&str]) -> Option<String> {
    let message = match lines[0].strip_prefix("error: ")? {
        "|" | "|-" => lines.get(1)?,
        value => unquoted(value)?,
    };
    let below = lines[1..].iter().take(LONGEST_MESSAGE);
    let below = below.take_while(|line| **line != "..." && !line.starts_with("error: "));
    let field = |name| (below.clone()).find_map(|line| unquoted(line.strip_prefix(name)?));
    let (name, code) = (field("name: "), field("code: "));
    let only_passes_it_on = message == "test failed"
        || message.ends_with("subtest failed")
        || message.ends_with("subtests failed");
    Some(match (name, code) {
        _ if only_passes_it_on => message.to_owned(),
        (Some(name), Some(code)) if code.starts_with("ERR_") && code != "ERR_TEST_FAILURE" => {
            format!("{name} [{code}]: {message}")
        }
        (None, None) => format!("error: {message}"),
        _ => format!("{}: {message}", name.unwrap_or("Error")),
    })
}

/// The text within quotes that enclose the whole of it.
fn unquoted(value: &str) -> Option<&str> {
    let quote = value.chars().next().filter(|c| "'\"`".contains(*c))?;
    let inside = value[1..].strip_suffix(quote)?;
    (!inside.contains(quote)).then_some(inside)
}
