//! Reading files of JSON lines in bounded memory, where damage costs only the damaged record.

mod lines;
mod problems;
mod since;
mod zstd;

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem;

use super::json::{Json, Parser, Progress};
use super::time::Time;
use super::{files, text};
pub use lines::{LONGEST_LINE, Line, Lines};
pub use problems::ReadProblems;
pub use since::{read_after, read_since, time_before_last};

/// Calls `visit` with each record of a plain or `.zst` file and its line number, until it breaks.
pub fn read(path: &Path, visit: impl FnMut(Json, u32) -> ControlFlow<()>) -> ReadProblems {
    match open(path) {
        Ok(source) => read_from(source, path, visit),
        Err(error) => {
            let mut problems = ReadProblems::default();
            problems.unreadable(path, error);
            problems
        }
    }
}

/// What `visit` makes of a file's first record and its line number.
pub fn first<T>(path: &Path, mut visit: impl FnMut(Json, u32) -> Option<T>) -> Option<T> {
    let mut found = None;
    read(path, |record, line| {
        found = visit(record, line);
        ControlFlow::Break(())
    });
    found
}

/// Whether `test` accepts any line of these plain or `.zst` files, unparsed.
pub fn any_line(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    mut test: impl FnMut(&[u8]) -> bool,
) -> io::Result<bool> {
    for path in paths {
        let mut lines = Lines::new(open(path.as_ref())?);
        while let Some(line) = lines.next()? {
            if matches!(line, Line::Text { bytes, .. } if test(bytes)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path.extension().is_some_and(|extension| extension == "zst") {
        return Ok(Box::new(zstd::Frames::new(BufReader::new(
            files::open(path)?.0,
        ))));
    }
    match files::open(path) {
        // The file may have been compressed since it was listed.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            open(&path.with_added_extension("zst"))
        }
        opened => Ok(Box::new(opened?.0)),
    }
}

pub fn read_from(
    source: impl Read,
    path: &Path,
    mut visit: impl FnMut(Json, u32) -> ControlFlow<()>,
) -> ReadProblems {
    let mut problems = ReadProblems::default();
    let mut parser = Parser::default();
    let mut lines = Lines::new(source);
    for number in 1.. {
        let (line, ended) = match lines.next() {
            Ok(Some(Line::Text { bytes, ended })) => {
                (bytes.strip_prefix(BOM).unwrap_or(bytes).trim_ascii(), ended)
            }
            Ok(Some(Line::TooLong)) => {
                problems.oversized_lines += 1;
                problems.note_loss(path, Some(number), "line over 64 MiB");
                continue;
            }
            Ok(None) => break,
            Err(error) => {
                problems.cut_off = true;
                problems.unreadable(path, error);
                break;
            }
        };
        if let Some(record) = parser.parse(line).filter(|record| record.is_object()) {
            if visit(record, number).is_break() {
                break;
            }
        } else if !line.is_empty() {
            let mut recovered_bytes = 0;
            recover_records(line, &mut parser, |record| {
                recovered_bytes += record.raw().len();
                problems.recovered_records += 1;
                let _ = visit(record, number);
            });
            if recovered_bytes == line.len() {
                problems.damaged_lines += 1;
                problems.mended_lines += 1;
            } else {
                problems.damaged(path, number);
                problems.cut_off |= !ended;
            }
        }
    }
    problems
}

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// Finds whole records on a line that they share with junk or with each other.
fn recover_records(line: &[u8], parser: &mut Parser, mut found: impl FnMut(Json)) {
    // Trying every brace is quadratic on endless nesting, so past this much work it skips ahead.
    let mut budget = line.len().saturating_mul(16);
    let mut from = 0;
    while let Some(start) = memchr::memchr(b'{', &line[from..]).map(|at| from + at) {
        parser.reset();
        let rest = &line[start..];
        from = match parser.feed(rest) {
            Progress::Done(length) => {
                let before = line[..start].trim_ascii_end().last();
                let after = rest[length..].trim_ascii_start().first();
                let record = parser.root(rest);
                if is_record(record, before, after) {
                    found(record);
                }
                start + length
            }
            stopped => {
                let length = if let Progress::Invalid(at) = stopped {
                    at
                } else {
                    rest.len()
                };
                budget = budget.saturating_sub(length);
                start
                    + if budget > 0 {
                        1
                    } else {
                        length.saturating_sub(2).max(1)
                    }
            }
        };
    }
}

/// Tells a whole record from an object inside a torn one, given the bytes on either side of it.
fn is_record(object: Json, before: Option<&u8>, after: Option<&u8>) -> bool {
    if !object.first_of(&["type", "event"]).exists() {
        return false;
    }
    let opens_as_value = matches!(before, Some(b':' | b'[' | b','));
    let closes_as_value = matches!(after, Some(b',' | b'}' | b']'));
    match (opens_as_value, closes_as_value) {
        (true, true) => false,
        (false, false) => true,
        // The tear may be on either side. Records carry a time or a UUID, and their parts seldom
        // do.
        _ => object.fields().any(|(_, value)| is_time_or_uuid(value)),
    }
}

fn is_time_or_uuid(value: Json) -> bool {
    value
        .text()
        .is_some_and(|text| text::is_uuid(text.as_bytes()) || Time::from_rfc3339(&text).is_some())
}

/// Searches the last 4 MiB of a file, and nothing before `floor`, from the end. Only lines that
/// hold one of the needles are parsed. Returns the first answer that `visit` gives.
pub fn find_last<T>(
    path: &Path,
    floor: u64,
    needles: &[&str],
    mut visit: impl FnMut(Json) -> Option<T>,
) -> Option<T> {
    let (mut file, length) = files::open(path).ok()?;
    let floor = if floor <= length { floor } else { 0 };
    let finders: Vec<_> = needles.iter().map(memmem::Finder::new).collect();
    let mut parser = Parser::default();
    let mut bytes = Vec::new();
    let mut unread = length;
    for window in [16 << 10, 96 << 10, 1 << 20, 4 << 20] {
        let start = length.saturating_sub(window).max(floor);
        file.seek(SeekFrom::Start(start)).ok()?;
        bytes.clear();
        bytes.reserve((unread - start) as usize);
        (&mut file)
            .take(unread - start)
            .read_to_end(&mut bytes)
            .ok()?;
        let mut end = bytes.len();
        // The first line may be a part of one, so it waits for the next window.
        for from in memchr::memrchr_iter(b'\n', &bytes)
            .map(|at| at + 1)
            .chain((start == floor).then_some(0))
        {
            let line = &bytes[from..end];
            if finders.iter().any(|finder| finder.find(line).is_some())
                && let Some(answer) = parser.parse(line).and_then(&mut visit)
            {
                return Some(answer);
            }
            end = from.saturating_sub(1);
        }
        if start == floor {
            break;
        }
        unread = start + end as u64;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::{seeded, spliced};
    use proptest::prelude::*;

    fn ids(bytes: &[u8]) -> (Vec<String>, ReadProblems) {
        let mut ids = Vec::new();
        let problems = read_from(bytes, Path::new("f"), |record, _| {
            ids.extend(record.get("name").string());
            ControlFlow::Continue(())
        });
        (ids, problems)
    }

    fn record(id: &str) -> String {
        let record = serde_json::json!({
            "type": "user",
            "name": id,
            "at": "2026-01-15T10:00:00Z",
            "data": { "type": "copy", "name": "inner" },
            "text": "a { b",
        });
        record.to_string()
    }

    #[test]
    fn recovers_a_record_after_a_tear_at_any_byte() {
        let torn = record("torn");
        let whole = record("whole");
        for cut in 1..torn.len() {
            let (found, problems) = ids(format!("{}{whole}\n", &torn[..cut]).as_bytes());
            assert_eq!(
                (found, problems.damaged_lines),
                (vec!["whole".to_owned()], 1),
                "cut at {cut}"
            );
        }
    }

    #[test]
    fn recovers_records_from_junk_and_from_each_other() {
        let (found, problems) = ids(format!(
            "\u{feff}{}\r\n\0\0{}{}junk\n\n{{\"ty",
            record("a"),
            record("b"),
            record("c")
        )
        .as_bytes());
        assert_eq!(found, ["a", "b", "c"]);
        assert_eq!(
            (
                problems.damaged_lines,
                problems.recovered_records,
                problems.cut_off
            ),
            (2, 2, true)
        );
    }

    #[test]
    fn skips_a_line_that_is_too_long_and_reads_on() {
        let source = io::repeat(b'x')
            .take(LONGEST_LINE as u64 + 9)
            .chain(&b"\n{}\n"[..]);
        let mut lines = Vec::new();
        let problems = read_from(source, Path::new("f"), |_, line| {
            lines.push(line);
            ControlFlow::Continue(())
        });
        assert_eq!((lines, problems.oversized_lines), (vec![2], 1));
    }

    #[test]
    fn finds_the_last_match_across_windows() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let filler = format!("{{\"x\":\"{}\"}}\n", "y".repeat(7000)).repeat(30);
        std::fs::write(
            &file,
            format!("{}\n{}\n{filler}", record("old"), record("new")),
        )
        .unwrap();
        let find = |floor| {
            find_last(file.path(), floor, &["name"], |record| {
                record.get("name").string()
            })
        };
        assert_eq!((find(0).as_deref(), find(1000)), (Some("new"), None));
    }

    const FRAGMENTS: &[&str] = &["{", "}", "\"", "\"a\":", "[", "\n", "\\", ","];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn junk_never_costs_the_next_line(junk in spliced(FRAGMENTS)) {
            let bytes = [junk, format!("\n{}\n", record("last")).into_bytes()].concat();
            prop_assert_eq!(ids(&bytes).0.pop(), Some("last".to_owned()));
        }
    }
}
