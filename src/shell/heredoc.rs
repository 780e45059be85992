//! Heredoc bodies are file contents, so they are stored as a length and a hash.

use crate::util::digest;

const MAX_MISSES: usize = 16;
/// Opens the note that stands for a body.
const NOTE: &str = "[heredoc: ";

/// A line from [`elide`], with an ellipsis for each note.
pub fn without_notes(line: &str) -> String {
    let mut parts = line.split(NOTE);
    let first = parts.next().unwrap_or("");
    let after_notes = parts.map(|part| part.split_once(']').map_or("", |(_, after)| after));
    Vec::from_iter([first].into_iter().chain(after_notes)).join("…")
}

/// The command line without its heredoc bodies, and those bodies.
///
/// This goes by lines and ignores quoting, so that it also finds a heredoc inside `bash -c '…'`.
pub fn elide(line: &str) -> (String, Vec<&str>) {
    let mut kept = String::new();
    let mut bodies = Vec::new();
    let mut rest = line;
    // A `<<` that is really a shift costs a search to the end, so such misses are limited.
    let mut misses = 0;
    while let Some(opener) = rest.find("<<")
        && let Some(newline) = rest[opener..].find('\n')
    {
        let (opening, after) = rest.split_at(opener + newline + 1);
        kept.push_str(opening);
        rest = after;
        for (delimiter, certain) in delimiters(&opening[opener..]) {
            let found = if certain || misses < MAX_MISSES {
                split(rest, delimiter)
            } else {
                None
            };
            let Some((body, after)) = found.or(certain.then_some((rest, ""))) else {
                misses += 1;
                continue;
            };
            let (terminator, after) =
                after.split_at(after.find(delimiter).map_or(0, |at| at + delimiter.len()));
            kept += &format!(
                "{NOTE}{} bytes, sha256 {}]\n{terminator}",
                body.len(),
                digest::hex(body)
            );
            bodies.push(body);
            rest = after;
        }
    }
    (kept + rest, bodies)
}

/// The delimiters that a line opens, each with whether it is surely one: `1 << n` is a shift.
fn delimiters(line: &str) -> impl Iterator<Item = (&str, bool)> {
    line.split("<<").skip(1).filter_map(|after| {
        let is_spaced = after.starts_with(' ');
        let after = after.trim_start_matches('-').trim_start();
        let bare = after.trim_start_matches(['\'', '"', '\\']);
        let quoted = bare.len() < after.len();
        let ends = |c: char| {
            "'\"\\\n".contains(c) || !quoted && (c.is_whitespace() || ";&|<>()".contains(c))
        };
        let word = bare.split(ends).next().filter(|word| !word.is_empty())?;
        let is_upper_case = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        // `1 << BITS` is a shift too, unless a later line ends it.
        let is_usual = word.contains("EO") || word.contains("END");
        Some((word, quoted || is_upper_case && (!is_spaced || is_usual)))
    })
}

/// Splits at the start of the line that ends a heredoc.
pub fn split<'a>(text: &'a str, delimiter: &str) -> Option<(&'a str, &'a str)> {
    memchr::memmem::find_iter(text.as_bytes(), delimiter).find_map(|at| {
        let before = text.get(..at)?.trim_end_matches('\t');
        let after = &text[at + delimiter.len()..];
        // A heredoc inside quotes or `$( )` may have their end on the same line.
        let alone = after.is_empty() || after.starts_with(['\n', '\r', '\'', '"', ')']);
        (alone && (before.is_empty() || before.ends_with('\n')))
            .then(|| text.split_at(before.len()))
    })
}
