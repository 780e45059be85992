//! What a rollout says of a running session, which Codex's hooks do not.

use std::path::Path;

use crate::model::Pause;
use crate::util::jsonl;
use crate::util::time::Time;

/// The last record that starts or ends a turn decides.
pub fn cut_short(rollout: &Path, from: u64) -> Option<(Pause, Time)> {
    let needles = ["task_started", "task_complete", "turn_aborted"];
    let last = jsonl::find_last(rollout, from, &needles, |json| {
        let event = json.get("payload");
        let why = match event.get("type").tag() {
            "task_complete" if event.get("error").is_object() => Some(Pause::ApiError),
            "turn_aborted" => Some(Pause::Interrupted),
            "task_started" | "task_complete" => None,
            _ => return None,
        };
        Some(why.zip(Time::from_rfc3339(json.get("timestamp").tag())))
    });
    last.flatten()
}
