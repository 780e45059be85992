//! Where an export's rows go.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::export_cursor::{Cursor, ExportRow};
use crate::privacy::Shareable;
use crate::util::{files, os, real_path};

const CANNOT_WRITE: &str = "cannot write the export";
const ROW_START: &[u8] = b"{\"event_id\":\"";
/// More than any row takes.
const LONGEST_ROW: u64 = 4 << 20;

pub struct ExportFile {
    writer: BufWriter<Box<dyn Write>>,
    target: Target,
    cursor: Option<(PathBuf, Cursor)>,
}

/// What is behind the writer.
enum Target {
    Stream,
    Appended(File),
    /// It takes the place of the file at this path once it is whole.
    Replacement(NamedTempFile, PathBuf),
}

impl ExportFile {
    /// Rows go to a stream, such as stdout.
    pub fn stream(stream: impl Write + 'static, cursor_path: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            writer: BufWriter::new(Box::new(stream)),
            target: Target::Stream,
            cursor: read_cursor(cursor_path)?,
        })
    }

    /// Rows replace the file's content, or with a cursor are added to it.
    pub fn open(path: &Path, cursor_path: Option<PathBuf>) -> Result<Self> {
        let cannot_write = || format!("cannot write {}", path.display());
        if files::is_special(path) {
            return Self::stream(File::create(path).with_context(cannot_write)?, cursor_path);
        }
        let cursor = read_cursor(cursor_path)?;
        os::survive_file_size_limit();
        let open = || -> io::Result<_> {
            if cursor.is_some() {
                let file = open_to_append(path)?;
                return Ok((file.try_clone()?, Target::Appended(file)));
            }
            // A link keeps pointing where it did, and whoever could read the file still can.
            let path = real_path::of(path).unwrap_or_else(|_| path.to_owned());
            let file = files::temporary_beside(&path)?;
            if let Ok(old) = path.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            Ok((file.as_file().try_clone()?, Target::Replacement(file, path)))
        };
        let (file, target) = open().with_context(cannot_write)?;
        Ok(Self {
            writer: BufWriter::new(Box::new(file)),
            target,
            cursor,
        })
    }

    /// Writes those of a session's rows that are past the cursor, and returns how many they were.
    pub fn write(&mut self, session_id: &str, rows: &Shareable<Vec<ExportRow>>) -> Result<usize> {
        let line = |row: &ExportRow| row.line(session_id, &row.ids.stable);
        let lines = match &mut self.cursor {
            Some((_, cursor)) => cursor.advance(session_id, rows),
            None => rows.iter().map(line).collect(),
        };
        for line in &lines {
            writeln!(self.writer, "{line}").context(CANNOT_WRITE)?;
        }
        Ok(lines.len())
    }

    /// Saves the cursor only once every row is out, so an export that is cut short loses nothing.
    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().context(CANNOT_WRITE)?;
        match self.target {
            Target::Stream => {}
            Target::Appended(file) => file.sync_all().context(CANNOT_WRITE)?,
            Target::Replacement(file, path) => {
                file.as_file().sync_all().context(CANNOT_WRITE)?;
                file.persist(path).context(CANNOT_WRITE)?;
            }
        }
        let Some((path, cursor)) = &self.cursor else {
            return Ok(());
        };
        files::replace(path, serde_json::to_vec(cursor)?)
    }
}

fn read_cursor(path: Option<PathBuf>) -> Result<Option<(PathBuf, Cursor)>> {
    let Some(path) = path else {
        return Ok(None);
    };
    let cursor = Cursor::read(&path)?;
    Ok(Some((path, cursor)))
}

/// Opens a file to add rows to, on a fresh line.
/// Half a row, left by an export that was cut short, is dropped: it will be written again.
fn open_to_append(path: &Path) -> io::Result<File> {
    let mut file = files::create(path, files::options().read(true).write(true))?;
    let length = file.seek(SeekFrom::End(0))?;
    let mut tail = vec![0; length.min(LONGEST_ROW) as usize];
    file.seek(SeekFrom::End(-(tail.len() as i64)))?;
    file.read_exact(&mut tail)?;
    let last_line = &tail[memchr::memrchr(b'\n', &tail).map_or(0, |at| at + 1)..];
    if last_line.is_empty() {
        return Ok(file);
    }
    if is_half_a_row(last_line) {
        file.set_len(length - last_line.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
    } else {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

fn is_half_a_row(line: &[u8]) -> bool {
    (line.starts_with(ROW_START) || ROW_START.starts_with(line))
        && serde_json::from_slice::<Value>(line).is_err_and(|error| error.is_eof())
}

#[test]
fn appending_drops_half_a_row_and_keeps_any_other_last_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let reopened = |content: &[u8]| {
        std::fs::write(&file, content).unwrap();
        open_to_append(file.path()).unwrap();
        std::fs::read_to_string(&file).unwrap()
    };
    let row = r#"{"event_id":"a","unattended":false,"exit_code":-1,"text":"é\n\u001b"}"#;
    for cut in 0..row.len() {
        let content = [b"x\n", &row.as_bytes()[..cut]].concat();
        assert_eq!(reopened(&content), "x\n", "cut at {cut}");
    }
    for whole in [row, "a note"] {
        assert_eq!(reopened(whole.as_bytes()), format!("{whole}\n"));
    }
}
