//! A failure's signature: its error line, with placeholders for the paths, names and numbers that
//! vary between failures of one cause.

use crate::util::text::{self, contains_any};

/// After these phrases comes the name of what is missing, which is the cause itself. Some lack
/// their first letter, so that they match with or without a capital.
const MISSING_MODULE: &[&str] = &[
    "o module named ",
    "annot find module ",
    "annot find package ",
    "unresolved import ",
    "an't resolve ",
    "ould not resolve \"",
    "annot load such file -- ",
    "provides package ",
    "an't find crate for ",
    "issing script: ",
    "no such command: ",
    "o such tool available: ",
    "o rule to make target ",
    "nable to locate package ",
    "o matching distribution found for ",
];

const QUOTES: [char; 9] = ['\'', '"', '`', '‘', '’', ';', ',', '.', ':'];

/// The command, module or header that a line says is missing.
pub fn missing_name(line: &str) -> Option<&str> {
    let module = || {
        let name = MISSING_MODULE
            .iter()
            .find_map(|phrase| split_at_phrase(line, phrase))?
            .1
            .split(' ')
            .next()?;
        // A file of the project's own is a wrong path, not a missing dependency.
        Some(name).filter(|name| {
            !name
                .trim_start_matches(['\'', '"', '`'])
                .starts_with(['.', '/'])
        })
    };
    let header = || {
        let (name, why) = split_at_phrase(line, "fatal error: ")?.1.split_once(' ')?;
        text::starts_with_any(why, &["No such file", "file not found"]).then_some(name)
    };
    missing_command(line)
        .or_else(|| {
            module()
                .or_else(header)
                .map(|name| name.trim_matches(QUOTES))
        })
        .filter(|name| !name.is_empty())
}

/// Splits a line at a phrase. Most lines lack it, and `contains` finds that out faster.
fn split_at_phrase<'a>(line: &'a str, phrase: &str) -> Option<(&'a str, &'a str)> {
    line.contains(phrase).then(|| line.split_once(phrase))?
}

fn missing_command(line: &str) -> Option<&str> {
    let after = |phrase| split_at_phrase(line, phrase)?.1.split(' ').next();
    let before = |phrase| split_at_phrase(line, phrase)?.0.rsplit(' ').next();
    const NAME_FOLLOWS: [&str; 2] = ["command not found: ", "ailed to spawn: "];
    const NAME_PRECEDES: [&str; 3] = [
        ": command not found",
        ": executable file not found",
        " is not recognized as",
    ];
    let from_sh = || line.contains("sh: ") && line.ends_with("not found");
    let from_env = || text::starts_with_any(line, &["env: ", "/usr/bin/env: "]);
    let name = NAME_FOLLOWS
        .into_iter()
        .find_map(after)
        .or_else(|| NAME_PRECEDES.into_iter().find_map(before))
        .or_else(|| before(": not found").filter(|_| from_sh()))
        .or_else(|| before(": No such file").filter(|_| from_env()))
        .or_else(|| before(" ENOENT").filter(|_| line.contains("spawn ")))?;
    Some(name.trim_matches(QUOTES)).filter(|name| !name.is_empty())
}

/// `E0308`, `TS2345` or `F401`, unless the diagnostic names a missing module.
pub fn diagnostic_code(signature: &str) -> Option<&str> {
    let rest = signature
        .strip_prefix("error")
        .map_or(Some(signature), |rest| rest.strip_prefix(['[', ' ']))?;
    let code = rest.split([']', ':', ' ']).next()?;
    (is_code(code) && missing_name(signature).is_none()).then_some(code)
}

pub fn is_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    (1..=3).contains(&(word.len() - digits.len()))
        && (3..=5).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn signature(line: &str) -> String {
    if let Some(name) = missing_command(line) {
        return format!("{name}: command not found");
    }
    let missing = missing_name(line);
    let (line, located) = without_prefixes(line);
    // zsh takes a word that starts with `=`, as in `echo =====`, for the name of a command.
    if line.starts_with('=') && line.ends_with(" not found") {
        return "== not found".into();
    }
    // Go spells out the expression and both types, unquoted.
    if located && line.starts_with("cannot use ") && line.contains(") as ") {
        return "cannot use <name> as <type>".into();
    }
    // One failed assertion may be printed with or without the name of its exception.
    let line = line
        .strip_prefix("AssertionError: ")
        .filter(|rest| rest.starts_with("assert "))
        .unwrap_or(line);
    let folded = fold_words(&fold_quotes(without_details(line), missing), missing);
    if missing.is_some() {
        return folded;
    }
    fold_operand(&folded, located).unwrap_or(folded)
}

/// Drops the end of a message that goes on to quote the command, the folder or the file.
fn without_details(mut line: &str) -> &str {
    const CUT_BEFORE: &[&str] = &[
        " followed by:",
        ". Note: your current",
        " Did you mean",
        " imported from ",
        " (os error ",
        " (typecheck)",
    ];
    const CUT_AFTER: &[&str] = &["Merge conflict", "on a directory"];
    for phrase in CUT_BEFORE {
        line = line.find(phrase).map_or(line, |at| &line[..at]);
    }
    for phrase in CUT_AFTER {
        line = line
            .find(phrase)
            .map_or(line, |at| &line[..at + phrase.len()]);
    }
    line
}

/// Folds an unquoted operand, which only its place in the message gives away.
fn fold_operand(line: &str, located: bool) -> Option<String> {
    const FILE_ERRORS: &[&str] = &[
        ": No such file or directory",
        ": Is a directory",
        ": Not a directory",
        ": Permission denied",
    ];
    for error in FILE_ERRORS {
        if let Some(start) = line.strip_suffix(error)
            && let Some((program, operand)) = start.split_once(": ")
        {
            // GNU's `sed: can't read a` is BSD's `sed: a`.
            let is_program = !program.contains(' ') && !matches!(program, "fatal" | "error");
            if is_program && (operand.contains("<path>") || !operand.contains(": ")) {
                return Some(format!("{program}: <path>{error}"));
            }
            let (program, operand) = start.rsplit_once(": ")?;
            if !operand.contains(' ') {
                return Some(format!("{program}: <path>{error}"));
            }
        }
    }
    // Go leaves identifiers unquoted, and zsh puts the operand last.
    let (message, name) = line.rsplit_once(": ")?;
    let is_chosen_name = name.starts_with(char::is_alphabetic) && name.contains('-');
    let ends_with_name = (located || is_chosen_name) && !message.ends_with("rror")
        || message.ends_with("no such file or directory");
    (ends_with_name && !name.contains(' ')).then(|| format!("{message}: <name>"))
}

/// Drops what comes before the message: a time, the shell's name, a place in a file. Also returns
/// whether there was such a place.
fn without_prefixes(mut line: &str) -> (&str, bool) {
    let mut located = false;
    while let Some((first, rest)) = line.split_once(' ') {
        let bare = first.trim_matches(['[', ']', ':']);
        let numeric = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_digit())
                && text
                    .chars()
                    .all(|c| c.is_ascii_digit() || "-:.,/TZ+".contains(c))
        };
        let time = numeric(bare) && (bare.len() > 5 || first.contains(':'));
        let shell = first.ends_with(':')
            && matches!(
                text::basename(bare.split(':').next().unwrap_or("")),
                "bash" | "sh" | "zsh" | "(eval)"
            );
        let place = bare
            .split_once([':', '('])
            .is_some_and(|(file, at)| file.contains('.') && numeric(at.trim_end_matches(')')));
        let counter = first == "line" && rest.starts_with(|c: char| c.is_ascii_digit());
        if !(time || shell || place || counter || matches!(first, "E" | "-")) {
            break;
        }
        located |= place;
        line = rest.trim_start();
    }
    (line, located)
}

/// Quoted text varies, unless it is the missing thing, a flag or an environment variable.
fn fold_quotes(line: &str, missing: Option<&str>) -> String {
    let mut folded = String::new();
    let mut rest = line;
    while let Some((at, opener)) = rest.char_indices().find(|(_, c)| "'\"`‘“".contains(*c)) {
        let before = &rest[..at];
        let inside = &rest[at + opener.len_utf8()..];
        let closer = match opener {
            '‘' => '’',
            '“' => '”',
            same => same,
        };
        let apostrophe = opener == '\'' && before.ends_with(char::is_alphabetic);
        let end = inside
            .match_indices(closer)
            .find(|(at, _)| !inside[..*at].ends_with('\\'));
        let closed = end.map(|(at, closer)| (&inside[..at], &inside[at + closer.len()..]));
        // A long line may have been cut inside the quotes.
        let Some((quoted, after)) = closed
            .or(inside.ends_with(text::ELLIPSIS).then_some((inside, "")))
            .filter(|_| !apostrophe)
        else {
            folded.push_str(&rest[..at + opener.len_utf8()]);
            rest = inside;
            continue;
        };
        let variable = quoted.contains('_') && !quoted.contains(char::is_lowercase);
        let kept = Some(quoted) == missing
            || variable
            || quoted.starts_with('-')
            || !quoted.contains(char::is_alphanumeric);
        let about_files = contains_any(
            line,
            &["o such file", "ermission denied", "ENOENT", "EACCES"],
        );
        folded.push_str(before);
        folded.push_str(if kept {
            &rest[at..rest.len() - after.len()]
        } else if about_files {
            "<path>"
        } else {
            "<name>"
        });
        rest = after;
    }
    folded + rest
}

fn fold_words(line: &str, missing: Option<&str>) -> String {
    let mut folded: Vec<String> = Vec::new();
    let mut words = line.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let core = word
            .trim_start_matches(['(', '[', '{', '\'', '"', '`'])
            .trim_end_matches([')', ']', '}', ',', '.', ':', ';', '\'', '"', '`']);
        let previous = folded
            .last()
            .map_or(String::new(), |previous| previous.to_lowercase());
        let status = core.len() == 3
            && contains_any(&previous, &["http", "status", "code", "error"])
            || previous.ends_with("errno");
        let word = if core.is_empty() || Some(core) == missing || status || is_code(core) {
            word.to_owned()
        } else if previous == "->" || words.peek() == Some(&"->") {
            // Git's `main -> main`.
            "<name>".into()
        } else {
            word.replacen(core, &fold_word(core), 1)
        };
        // Lists vary in length too.
        let item = |word: &str| word.trim_end_matches(',').to_owned();
        if !(word.starts_with('<') && folded.last().is_some_and(|last| item(last) == item(&word))) {
            folded.push(word);
        }
    }
    folded.join(" ")
}

fn fold_word(word: &str) -> String {
    let has_extension = word
        .split(':')
        .next()
        .and_then(|file| file.rsplit_once('.'))
        .is_some_and(|(stem, extension)| {
            !stem.is_empty()
                && (1..=5).contains(&extension.len())
                && extension.starts_with(char::is_lowercase)
                && extension.chars().all(char::is_alphanumeric)
        });
    if let Some((name, value)) = word
        .split_once('=')
        .filter(|(name, _)| !name.contains(['/', '=']))
    {
        return format!("{name}={}", fold_word(value));
    } else if word.contains("://") {
        return "<url>".into();
    } else if word.contains(['/', '\\']) && !matches!(word, "I/O" | "/") || has_extension {
        return "<path>".into();
    }
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.,:".contains(c));
    let hex = word.len() + digits.min(1) >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_quantity =
        word.len() > unit.len() && unit.len() <= 3 && !unit.contains(|c: char| c.is_ascii_digit());
    // Names such as `utf-8`, `sqlite3.OperationalError` and `x86`.
    let is_name = digits == 0
        || word.ends_with("Error")
        || word.contains("[E")
        || digits <= 2 && word.len() <= 7 && !word.contains(['_', '.', '#']);
    if hex && (!unit.is_empty() || word.len() >= 7) {
        "<id>".into()
    } else if digits > 0 && is_quantity {
        format!("<n>{unit}")
    } else if is_name {
        word.into()
    } else {
        "<id>".into()
    }
}
