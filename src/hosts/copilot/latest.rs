//! What the end of a transcript says of a running session, which Copilot's hooks do not.

use std::path::Path;
use std::time::{Duration, Instant};

use super::wire::{AssistantMessage, HookRun, Record};
use crate::hosts::builder::LONGEST_REPLY;
use crate::model::{ContextUsage, Pause};
use crate::util::jsonl;
use crate::util::time::Time;

/// The client writes its records in batches, about a tenth of a second after they happen.
const TIME_TO_WRITE: Duration = Duration::from_millis(500);

/// Repeats a search for a record that may not have been written yet.
pub fn once_written<T>(mut find: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + TIME_TO_WRITE;
    loop {
        let found = find();
        if found.is_some() || Instant::now() >= deadline {
            return found;
        }
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// Searches the main agent's records, from the last.
fn find_last<T>(
    transcript: &Path,
    from: u64,
    needles: &[&str],
    mut visit: impl FnMut(&Record) -> Option<T>,
) -> Option<T> {
    jsonl::find_last(transcript, from, needles, |json| {
        visit(&Some(json.read()).filter(Record::is_main)?)
    })
}

/// The last words of the turn that is ending now.
pub fn closing_message(transcript: &Path) -> Option<String> {
    // A short first turn can end before the file is made. Its folder is there from the start.
    if !transcript.parent().is_some_and(Path::is_dir) {
        return None;
    }
    let needles = [".message\"", "\"agentStop\"", "\"session.task_complete\""];
    once_written(|| {
        let mut stop_is_written = false;
        let message = find_last(transcript, 0, &needles, |record| {
            let is_stop = record.data.read::<HookRun>().event == "agentStop";
            let message: AssistantMessage = record.data.read();
            let words = match record.kind {
                "hook.start" if is_stop => {
                    stop_is_written = true;
                    return None;
                }
                "assistant.message" if message.ends_turn() => Some(message.content),
                "session.task_complete" => Some(record.data.get("summary")),
                // Whatever lies before one of these did not end this turn.
                "assistant.message" | "user.message" => None,
                "hook.end" if is_stop => None,
                _ => return None,
            };
            Some(words.map(|words| words.start(LONGEST_REPLY).unwrap_or_default().into_owned()))
        });
        message.flatten().or(stop_is_written.then(String::new))
    })
}

pub fn context_usage(transcript: &Path, from: u64) -> ContextUsage {
    let kinds = ["session.usage_record", "session.compaction_complete"];
    let last = find_last(transcript, from, &kinds, |record| {
        let usage = record.usage();
        kinds.contains(&record.kind).then_some(ContextUsage {
            tokens: usage.all_input,
            window: usage.window,
        })
    });
    last.unwrap_or_default()
}

/// The last record that starts or breaks off a request to the model decides.
pub fn cut_short(transcript: &Path, from: u64) -> Option<(Pause, Time)> {
    let needles = ["\"abort\"", "session.error", "assistant.turn_start"];
    let last = find_last(transcript, from, &needles, |record| {
        let why = match record.kind {
            "abort" => Some(Pause::Interrupted),
            "session.error" => Some(Pause::ApiError),
            "assistant.turn_start" => None,
            _ => return None,
        };
        Some(why.zip(Time::from_rfc3339(record.timestamp)))
    });
    last.flatten()
}
