//! The failed calls in the end of a transcript. No hook reports one that a rule refused, or whose
//! input was bad, unless a third hook is started for every call.

use std::path::{Path, PathBuf};

use super::wire::{Block, Record};
use super::{results, tools};
use crate::hosts::plugin::Since;
use crate::hosts::{ReadOptions, call};
use crate::model::ToolCall;
use crate::util::jsonl;
use crate::util::time::Time;

/// A hook waits for each to be found.
const MOST_CALLS: usize = 32;

/// Oldest first, less those whose id `is_known`.
pub fn failures(
    file: &Path,
    since: Since,
    is_known: &dyn Fn(&str) -> bool,
    options: ReadOptions,
) -> Vec<ToolCall> {
    let mut calls = Vec::new();
    jsonl::find_last(file, since.byte, &[r#""is_error":true"#], |json| {
        let record: Record = json.read();
        // A fork's file starts with another session's calls.
        if Time::from_rfc3339(record.timestamp) < Some(since.time) {
            return Some(());
        }
        let blocks = record.message.content.items().map(|it| it.read::<Block>());
        let new = blocks.filter(|block| block.is_error && !is_known(block.tool_use_id));
        calls.extend(new.filter_map(|block| {
            let mut call = started(file, block.tool_use_id, options)?;
            results::failed(
                &mut call,
                &call::output(block.content),
                &json.read(),
                options,
            );
            Some(call)
        }));
        (calls.len() >= MOST_CALLS).then_some(())
    });
    calls.reverse();
    calls
}

fn started(file: &Path, id: &str, options: ReadOptions) -> Option<ToolCall> {
    jsonl::find_last(file, 0, &[id], |json| {
        let blocks = json.read::<Record>().message.content.items();
        let mut blocks = blocks.map(|it| it.read::<Block>());
        let block = blocks.find(|block| block.kind == "tool_use" && block.id.is(id))?;
        Some(tools::describe(
            block.name,
            Some(id.into()),
            block.input,
            options,
        ))
    })
}

/// A subagent's payloads name its parent's transcript.
pub fn file_of(transcript: &Path, agent_id: Option<&str>) -> PathBuf {
    match agent_id {
        Some(id) => (transcript.with_extension("")).join(format!("subagents/agent-{id}.jsonl")),
        None => transcript.into(),
    }
}
