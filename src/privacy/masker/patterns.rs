//! The user's own patterns, with a limit on their time.
//!
//! One search is linear, but a pattern can read to the end of the text for each short match, which
//! is quadratic in all. Such searches are slow for the ground that they gain.

use std::ops::Range;
use std::time::{Duration, Instant};

use regex_lite::Regex;

use super::MASK;

const TIME_PER_SEARCH: Duration = Duration::from_micros(100);
const TIME_PER_BYTE: Duration = Duration::from_micros(20);

/// A pattern is given up only past both limits, so a pause of the machine changes no result.
const SLOW_SEARCHES: usize = 16;
const DEADLINE: Duration = Duration::from_millis(100);

/// Adds the matches that begin before `stop`. What there is no time to search counts as a secret.
pub fn find_secrets(pattern: &Regex, text: &str, stop: usize, secrets: &mut Vec<Range<usize>>) {
    let started = Instant::now();
    let mut spent = Duration::ZERO;
    let mut searched = 0;
    let mut slow_searches = 0;
    for groups in pattern.captures_iter(text) {
        let Some(whole) = groups.get(0).filter(|whole| whole.start() < stop) else {
            return;
        };
        let found = groups.get(1).unwrap_or(whole);
        // Text is masked again each time that it is read, and a pattern may match the mask itself.
        if !found.is_empty() && !is_in_mask(text, found.range()) {
            secrets.push(found.range());
        }
        let gained = u32::try_from(whole.end() - searched).unwrap_or(u32::MAX);
        let elapsed = started.elapsed();
        if elapsed - spent > TIME_PER_SEARCH + TIME_PER_BYTE * gained {
            slow_searches += 1;
        }
        spent = elapsed;
        searched = whole.end();
        if slow_searches > SLOW_SEARCHES && spent > DEADLINE && searched < text.len() {
            secrets.push(found.start()..text.len());
            return;
        }
    }
}

fn is_in_mask(text: &str, found: Range<usize>) -> bool {
    let mut starts = found.end.saturating_sub(MASK.len())..=found.start;
    starts.any(|start| text.as_bytes()[start..].starts_with(MASK.as_bytes()))
}
