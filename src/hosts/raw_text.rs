//! Texts that events do not keep whole, taken from a transcript of any host.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use crate::util::jsonl;

type Pick<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What `pick` takes from the strings of each record that holds the needle, with the record's
/// line. The texts are not masked.
pub fn texts_in(transcript: &Path, needle: &str, pick: Pick) -> Vec<(u32, String)> {
    let needle = memchr::memmem::Finder::new(needle);
    let mut found = Vec::new();
    jsonl::read(transcript, |record, line| {
        if needle.find(record.raw()).is_some() {
            found.extend(first_in(&record.to_value(), pick).map(|text| (line, text)));
        }
        ControlFlow::Continue(())
    });
    found
}

fn first_in(value: &Value, pick: Pick) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| first_in(item, pick)),
        Value::Object(fields) => fields.values().find_map(|field| first_in(field, pick)),
        other => pick(other.as_str()?),
    }
}
