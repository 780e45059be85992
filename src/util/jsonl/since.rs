//! Reading only the recent part of a long file whose records are in order of time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use super::{LONGEST_LINE, ReadProblems};
use crate::util::files;
use crate::util::json::Json;
use crate::util::time::Time;

/// The search stops when the place is known to within this many bytes.
const CLOSE_ENOUGH: u64 = 64 << 10;
/// How many records are tried for one that has a time.
const MOST_UNTIMED: u32 = 50;

/// Like [`super::read`], but may skip records from before `since`, all but the first. A first
/// record often says what the file is. Line numbers count only the lines that were read.
pub fn read_since(
    path: &Path,
    since: Option<Time>,
    visit: impl FnMut(Json, u32) -> ControlFlow<()>,
) -> ReadProblems {
    match since.and_then(|since| recent_part(path, since).ok().flatten()) {
        Some(source) => super::read_from(source, path, visit),
        None => super::read(path, visit),
    }
}

/// Like [`super::read`], but skips the records that begin before the byte `from`.
pub fn read_after(
    path: &Path,
    from: u64,
    visit: impl FnMut(Json, u32) -> ControlFlow<()>,
) -> ReadProblems {
    let rest = from.checked_sub(1).and_then(|before| {
        let mut file = BufReader::new(files::open(path).ok()?.0);
        line_from(&mut file, before).ok().map(|_| file)
    });
    match rest {
        Some(source) => super::read_from(source, path, visit),
        None => super::read(path, visit),
    }
}

/// The time at which a file's last `count` lines begin. `None` if it has no more than those.
pub fn time_before_last(path: &Path, count: usize) -> Option<Time> {
    let (mut file, mut end) = files::open(path).ok()?;
    let mut block = vec![0; CLOSE_ENOUGH as usize];
    let mut lines = 0;
    while lines <= count {
        end = end.checked_sub(CLOSE_ENOUGH)?;
        file.seek(SeekFrom::Start(end)).ok()?;
        file.read_exact(&mut block).ok()?;
        lines += memchr::memchr_iter(b'\n', &block).count();
    }
    let mut file = BufReader::new(file);
    line_from(&mut file, end).ok()?;
    next_time(file, path)
}

/// A reader that skips the file's old records. `None` if nothing can be skipped.
fn recent_part(path: &Path, since: Time) -> io::Result<Option<impl Read>> {
    let (file, length) = files::open(path)?;
    let mut file = BufReader::new(file);
    let first_line = line_from(&mut file, 0)?;
    let mut before = 0;
    let mut after = length;
    while after - before > CLOSE_ENOUGH {
        let middle = before + (after - before) / 2;
        line_from(&mut file, middle)?;
        if next_time(&mut file, path).is_some_and(|time| time < since) {
            before = middle;
        } else {
            after = middle;
        }
    }
    if before == 0 {
        return Ok(None);
    }
    line_from(&mut file, before)?;
    Ok(Some(io::Cursor::new(first_line).chain(file)))
}

/// Reads from an offset to the end of its line.
fn line_from(file: &mut BufReader<File>, offset: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(LONGEST_LINE as u64)
        .read_until(b'\n', &mut line)?;
    Ok(line)
}

fn next_time(source: impl Read, path: &Path) -> Option<Time> {
    let mut time = None;
    super::read_from(source, path, |record, line| {
        time = Time::from_rfc3339(record.first_of(&["timestamp", "ts"]).tag());
        if time.is_some() || line >= MOST_UNTIMED {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    time
}

#[test]
fn keeps_the_first_record_and_every_recent_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let line = |n: i64| format!("{{\"n\":{n},\"ts\":\"{}\"}}\n{{}}\n", Time(n * 1000));
    std::fs::write(&file, (0..20_000).map(line).collect::<String>()).unwrap();
    let mut read: Vec<i64> = Vec::new();
    let problems = read_since(file.path(), Some(Time(15_000_000)), |record, _| {
        read.extend(record.get("n").number::<i64>());
        ControlFlow::Continue(())
    });
    assert_eq!(problems, ReadProblems::default());
    assert_eq!(read[0], 0);
    assert!((13_000..=15_000).contains(&read[1]), "{}", read[1]);
    let since = time_before_last(file.path(), 10_000).unwrap();
    assert!((13_000_000..=15_000_000).contains(&since.0), "{since}");
    assert_eq!(time_before_last(file.path(), 40_000), None);
    assert!(read[1..].iter().copied().eq(read[1]..20_000));
}
