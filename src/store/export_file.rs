//! Where an export's rows go, and the cursor that lets the next export go on from there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::privacy::Shareable;
use crate::util::{digest, files};

pub struct ExportFile {
    writer: BufWriter<Box<dyn Write>>,
    /// The file behind `writer`, if it is one.
    file: Option<File>,
    cursor: Cursor,
    cursor_path: Option<PathBuf>,
}

impl ExportFile {
    /// Rows go to a stream, such as stdout.
    pub fn stream(stream: impl Write + 'static, cursor_path: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            writer: BufWriter::new(Box::new(stream)),
            file: None,
            cursor: Cursor::read(cursor_path.as_deref())?,
            cursor_path,
        })
    }

    /// Rows replace the file's content, or with a cursor are added to it.
    pub fn open(path: &Path, cursor_path: Option<PathBuf>) -> Result<Self> {
        let cursor = Cursor::read(cursor_path.as_deref())?;
        let file = match cursor_path {
            Some(_) => open_to_append(path),
            None => files::create(path, files::options().write(true).truncate(true)),
        };
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self {
            writer: BufWriter::new(Box::new(file.try_clone()?)),
            file: Some(file),
            cursor,
            cursor_path,
        })
    }

    /// Writes those of a session's rows that are past the cursor, and returns how many they were.
    pub fn write(&mut self, session_id: &str, rows: &Shareable<Vec<String>>) -> Result<usize> {
        let rows = self.cursor.advance(session_id, rows);
        for row in rows {
            writeln!(self.writer, "{row}")?;
        }
        Ok(rows.len())
    }

    /// Saves the cursor only once every row is out, so an export that is cut short loses nothing.
    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()?;
        let Some(path) = &self.cursor_path else {
            return Ok(());
        };
        if let Some(file) = &self.file {
            file.sync_all()?;
        }
        files::replace(path, serde_json::to_vec(&self.cursor)?)
    }
}

/// Where an export stopped: for each session, how many rows went out and their hash.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Cursor(BTreeMap<String, (usize, String)>);

impl Cursor {
    fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        files::read_json(path)
            .context("the cursor is damaged; delete it to export everything again")
    }

    /// The rows that have not gone out yet.
    /// If earlier ones have changed, all go again, and replace them by id.
    fn advance<'r>(&mut self, session_id: &str, rows: &'r [String]) -> &'r [String] {
        let earlier = self.0.insert(
            session_id.to_owned(),
            (rows.len(), digest::hex(rows.concat())),
        );
        let unchanged = earlier.filter(|(count, hash)| {
            rows.get(..*count)
                .is_some_and(|sent| digest::hex(sent.concat()) == *hash)
        });
        &rows[unchanged.map_or(0, |(count, _)| count)..]
    }
}

/// Opens a file to add rows to.
/// Half a row, left by an export that was cut short, is dropped: it will be written again.
fn open_to_append(path: &Path) -> io::Result<File> {
    let mut file = files::create(path, files::options().read(true).write(true))?;
    let length = file.seek(SeekFrom::End(0))?;
    let mut tail = vec![0; length.min(1 << 20) as usize];
    file.seek(SeekFrom::End(-(tail.len() as i64)))?;
    file.read_exact(&mut tail)?;
    let partial = tail
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    if !partial.is_empty() {
        file.set_len(length - partial.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
    }
    Ok(file)
}
