//! Finding the output and the diffs of a call.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::Session;
use crate::model::{Event, Passage, PassageKind};

type ByRecord<'a> = BTreeMap<(&'a Path, u32), Vec<&'a Passage>>;

/// By a call's id, and then by its record, since some providers give one id to many calls.
pub struct CallPassages<'a>(HashMap<&'a str, ByRecord<'a>>);

impl<'a> CallPassages<'a> {
    pub fn of(session: &'a Session) -> Self {
        let mut calls: HashMap<_, ByRecord> = HashMap::new();
        for passage in session.passages.iter() {
            if let Some(id) = &passage.call
                && passage.kind != PassageKind::Delegation
            {
                let record = (&*passage.origin.file, passage.origin.line);
                let records = calls.entry(id.as_str()).or_default();
                records.entry(record).or_default().push(passage);
            }
        }
        Self(calls)
    }

    pub fn at(&self, event: &'a Event) -> &[&'a Passage] {
        let found = || {
            let records = self.0.get(event.call()?.tool_use_id.as_deref()?)?;
            let origin = event.origin.as_ref()?;
            match records.first_key_value()? {
                // The event is the log's.
                ((file, _), only) if records.len() == 1 && *file != &*origin.file => Some(only),
                _ => records.get(&(&*origin.file, origin.line)),
            }
        };
        found().map_or(&[], Vec::as_slice)
    }
}
