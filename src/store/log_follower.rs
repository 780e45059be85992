//! Reading the lines that are added to a log, each of them once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::log_decoder::Decoder;
use crate::model::Event;
use crate::privacy::{Masked, Policy};
use crate::util::files;
use crate::util::json::Parser;
use crate::util::jsonl::LONGEST_LINE;

pub struct LogFollower {
    path: Arc<Path>,
    /// The end of the last whole line that was read.
    offset: u64,
    /// The last line that was read. While it is still in its place, this is the same log.
    last_line: Vec<u8>,
    line_number: u32,
    decoder: Decoder,
}

#[derive(Default)]
pub struct NewLines {
    pub events: Masked<Vec<Event>>,
    /// The numbers of the lines, from 1.
    pub numbers: std::ops::Range<u32>,
    /// Whether one of them did not parse. Reading the whole log may repair it.
    pub has_damage: bool,
}

impl LogFollower {
    pub fn new(path: Arc<Path>) -> Self {
        Self {
            decoder: Decoder::new(Arc::clone(&path)),
            path,
            offset: 0,
            last_line: Vec::new(),
            line_number: 0,
        }
    }

    /// The whole lines added since the last call, or all of them if the log has started again.
    /// A log that is gone has none, until it is back.
    pub fn read(&mut self, policy: &Policy) -> io::Result<NewLines> {
        let mut file = match files::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(NewLines::default());
            }
            opened => opened?.0,
        };
        if !self.has_last_line(&mut file)? {
            *self = Self::new(Arc::clone(&self.path));
            file.rewind()?;
        }
        let mut reader = BufReader::new(file);
        let mut new = NewLines::default();
        let first = self.line_number + 1;
        loop {
            let mut line = Vec::new();
            let mut limited = (&mut reader).take(LONGEST_LINE as u64);
            limited.read_until(b'\n', &mut line)?;
            if line.ends_with(b"\n") {
                self.line_number += 1;
                self.decode(&line, policy, &mut new);
            } else if line.len() < LONGEST_LINE {
                break;
            }
            self.offset += line.len() as u64;
            self.last_line = line;
        }
        new.numbers = first..self.line_number + 1;
        Ok(new)
    }

    /// Whether the last line that was read is in its place. If so, the file is left just after it.
    fn has_last_line(&self, file: &mut File) -> io::Result<bool> {
        let length = self.last_line.len() as u64;
        file.seek(SeekFrom::Start(self.offset - length))?;
        let mut found = Vec::new();
        file.take(length).read_to_end(&mut found)?;
        Ok(found == self.last_line)
    }

    fn decode(&mut self, line: &[u8], policy: &Policy, new: &mut NewLines) {
        match Parser::default().parse(line) {
            Some(record) => {
                if let Some(event) = self.decoder.decode(record, self.line_number, policy) {
                    new.events.push(event);
                }
            }
            None => new.has_damage = true,
        }
    }
}

#[test]
fn each_whole_line_is_read_once_and_a_new_log_from_its_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut follower = LogFollower::new(file.path().into());
    let mut read_after = |content: &str| {
        std::fs::write(&file, content).unwrap();
        let new = follower.read(&Policy::default()).unwrap();
        assert_eq!(new.events.len(), new.numbers.len());
        new.numbers
    };
    let stop = "{\"event\":\"stop\"}\n";
    assert_eq!(read_after(&format!("{stop}{}", &stop[..5])), 1..2);
    assert_eq!(read_after(&stop.repeat(3)), 2..4);
    assert!(read_after(&stop.repeat(3)).is_empty());
    assert_eq!(read_after(&"{\"event\":\"interrupt\"}\n".repeat(5)), 1..6);
}
