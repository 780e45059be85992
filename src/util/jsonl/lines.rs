//! Splitting a stream into lines.

use std::io::{self, Read};

pub const LONGEST_LINE: usize = 64 << 20;

pub enum Line<'a> {
    Text { bytes: &'a [u8], ended: bool },
    TooLong,
}

/// Splits on newlines, without copying and without holding more than [`LONGEST_LINE`].
pub struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            end: 0,
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let mut searched = self.start;
        let mut too_long = false;
        let (stop, ended) = loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[searched..self.end]) {
                break (searched + at, true);
            }
            // One extra byte, for the CR of a CRLF.
            if self.end - self.start > LONGEST_LINE + 1 {
                too_long = true;
                self.start = self.end;
            }
            searched = self.end - self.start;
            if self.fill()? == 0 {
                if self.end == 0 && !too_long {
                    return Ok(None);
                }
                break (self.end, false);
            }
        };
        let bytes = &self.buffer[self.start..stop];
        self.start = stop + usize::from(ended);
        Ok(Some(if too_long {
            Line::TooLong
        } else {
            Line::Text { bytes, ended }
        }))
    }

    fn fill(&mut self) -> io::Result<usize> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        // Small at first, since many callers want only the first record.
        let room = self.buffer.len().clamp(16 << 10, 128 << 10);
        if self.buffer.len() < self.end + room || self.buffer.len() < 128 << 10 {
            self.buffer
                .resize((self.buffer.len() + room).min(LONGEST_LINE + 2), 0);
        }
        let count = self.source.read(&mut self.buffer[self.end..])?;
        self.end += count;
        Ok(count)
    }
}
