//! Some of a file's lines, by number.

use std::ops::Range;

/// Ranges that are in order and do not overlap.
pub struct LineSet(Vec<Range<u32>>);

impl LineSet {
    pub fn of(mut ranges: Vec<Range<u32>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        let mut merged: Vec<Range<u32>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => merged.push(range),
            }
        }
        Self(merged)
    }

    pub fn contains(&self, line: u32) -> bool {
        let started = self.0.partition_point(|range| range.start <= line);
        let latest = self.0[..started].last();
        latest.is_some_and(|range| line < range.end)
    }
}
