//! What earlier exports sent, so that the next sends only what is new or better.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::util::{digest, files};

/// An event's row, before it is given its id.
pub struct ExportRow {
    pub ids: EventIds,
    /// A JSON object with the columns whose change sends the row again.
    pub columns: String,
    /// One with the rest. They go along, so that a new column sends no old row again.
    pub extras: String,
    pub detail: Detail,
}

/// Two ways to know an event within its session. They are equal if only one way is needed.
pub struct EventIds {
    /// An id that is the same whether the event was read from the log or the transcript.
    pub stable: String,
    /// An id from the time, which differs between the two. Release 0.1.0 exported this one.
    pub timed: String,
}

/// What a row was made from, to tell whether another row of the same event is poorer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Detail {
    /// A set of the constants below.
    sources: u8,
    masks: usize,
}

impl Detail {
    /// The event is in the log.
    pub const LOG: u8 = 1;
    /// The session has its transcript.
    pub const TRANSCRIPT: u8 = 2;
    /// `metadata_only` is off.
    pub const CONTENT: u8 = 4;
    /// The row holds the user's words.
    pub const WORDS: u8 = 8;
    /// The calls that a verdict rests on are on record.
    pub const EVIDENCE: u8 = 16;
    /// The row is a reply's usage. Those follow a session's events.
    pub const USAGE: u8 = 32;

    pub fn new(sources: &[(u8, bool)], masks: usize) -> Self {
        let present = sources.iter().filter(|(_, is_present)| *is_present);
        Self {
            sources: present.map(|(source, _)| source).sum(),
            masks,
        }
    }

    fn has(self, sources: u8) -> bool {
        self.sources & sources == sources
    }

    fn is_poorer_than(self, other: Self) -> bool {
        let is_more_masked = self.sources == other.sources && self.masks > other.masks;
        !self.has(other.sources) || is_more_masked
    }
}

impl ExportRow {
    pub fn line(&self, session_id: &str, id: &str) -> String {
        let mut line = self.line_without_extras(session_id, id);
        if self.extras.len() > "{}".len() {
            line.pop();
            line = format!("{line},{}", &self.extras[1..]);
        }
        line
    }

    fn line_without_extras(&self, session_id: &str, id: &str) -> String {
        let session = digest::hex(session_id);
        format!("{{\"event_id\":\"{session}{id}\",{}", &self.columns[1..])
    }

    fn as_sent(&self, id: &str) -> SentRow {
        let if_different = |other: &String| (other != id).then(|| other.clone());
        SentRow {
            hash: digest::hex(&self.columns),
            detail: self.detail,
            stable: if_different(&self.ids.stable),
            timed: if_different(&self.ids.timed),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cursor(BTreeMap<String, Position>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Position {
    /// Format 1: how many rows went out, under their timed ids, and the hash of them all.
    Counted(usize, String),
    Listed(SentRows),
}

#[derive(Default, Serialize, Deserialize)]
struct SentRows {
    /// A session that began under a format 1 cursor keeps its timed ids.
    uses_timed_ids: bool,
    /// The rows that were sent, by the id that each went out with.
    rows: BTreeMap<String, SentRow>,
}

#[derive(Serialize, Deserialize)]
struct SentRow {
    hash: String,
    #[serde(flatten)]
    detail: Detail,
    /// The event's ids, where they differ from the one that it went out with.
    #[serde(skip_serializing_if = "Option::is_none")]
    stable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timed: Option<String>,
}

impl Cursor {
    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let read = || -> Result<Self> {
            let (file, _) = files::open(path)?;
            Ok(serde_json::from_reader(BufReader::new(file))?)
        };
        read()
            .with_context(|| path.display().to_string())
            .context("the cursor is damaged; delete it to export everything again")
    }

    /// The lines of the rows that are new, or have changed and are no poorer.
    pub fn advance(&mut self, session_id: &str, rows: &[ExportRow]) -> Vec<String> {
        let mut sent = match self.0.remove(session_id) {
            Some(Position::Counted(count, hash)) => {
                SentRows::from_count(session_id, rows, count, &hash)
            }
            Some(Position::Listed(sent)) => sent,
            None => SentRows::default(),
        };
        let mut lines = Vec::new();
        for (row, earlier_id) in rows.iter().zip(sent.earlier_ids(rows)) {
            let id = earlier_id.unwrap_or_else(|| sent.new_id(row));
            let now = row.as_sent(&id);
            let earlier = sent.rows.get(&id);
            if earlier.is_some_and(|earlier| now.detail.is_poorer_than(earlier.detail)) {
                continue;
            }
            if earlier.is_none_or(|earlier| earlier.hash != now.hash) {
                lines.push(row.line(session_id, &id));
            }
            sent.rows.insert(id, now);
        }
        self.0.insert(session_id.to_owned(), Position::Listed(sent));
        lines
    }
}

impl SentRows {
    /// Works out which rows a format 1 cursor stands for.
    fn from_count(session_id: &str, rows: &[ExportRow], count: usize, hash: &str) -> Self {
        // That format had no rows of usage.
        let rows = &rows[..rows.partition_point(|row| !row.detail.has(Detail::USAGE))];
        let first = &rows[..count.min(rows.len())];
        let line = |row: &ExportRow| row.line_without_extras(session_id, &row.ids.timed);
        let is_unchanged = digest::hex(first.iter().map(line).collect::<String>()) == hash;
        // A session that has changed without growing may only have lost one of its records.
        let may_be_poorer = |row: &ExportRow| {
            let everything = Detail::LOG | Detail::TRANSCRIPT | Detail::CONTENT;
            rows.len() <= count && !row.detail.has(everything)
        };
        let sent = first
            .iter()
            .filter(|row| is_unchanged || may_be_poorer(row))
            .map(|row| (row.ids.timed.clone(), row.as_sent(&row.ids.timed)));
        Self {
            uses_timed_ids: true,
            rows: sent.collect(),
        }
    }

    /// The id that each row's event went out with, if it has.
    ///
    /// An event is known by its time while it comes from the same record. Its stable id counts
    /// only when the record has changed, since ranks also move when a part of a session is lost.
    fn earlier_ids(&self, rows: &[ExportRow]) -> Vec<Option<String>> {
        let by_time: HashMap<_, _> = (self.rows.iter())
            .map(|(id, sent)| (sent.timed.as_ref().unwrap_or(id), id))
            .collect();
        let same_time = |row: &ExportRow| by_time.get(&row.ids.timed).copied();
        let claimed: HashSet<_> = rows.iter().filter_map(same_time).collect();
        let unclaimed: HashMap<_, _> = (self.rows.iter())
            .filter(|(id, _)| !claimed.contains(id))
            .map(|(id, sent)| (sent.stable.as_ref().unwrap_or(id), (id, sent.detail)))
            .collect();
        let from_other_record = |row: &ExportRow| {
            let (id, earlier) = unclaimed.get(&row.ids.stable)?;
            let has_moved = earlier.has(Detail::LOG) != row.detail.has(Detail::LOG);
            (has_moved && row.detail.has(Detail::TRANSCRIPT)).then_some(*id)
        };
        rows.iter()
            .map(|row| same_time(row).or_else(|| from_other_record(row)).cloned())
            .collect()
    }

    /// An id that no other event has gone out with.
    fn new_id(&self, row: &ExportRow) -> String {
        if self.uses_timed_ids || self.rows.contains_key(&row.ids.stable) {
            row.ids.timed.clone()
        } else {
            row.ids.stable.clone()
        }
    }
}
