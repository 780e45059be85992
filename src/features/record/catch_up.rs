//! Logging the failed calls that no hook reported, from the host's transcript.

use std::path::Path;
use std::time::Duration;

use super::recorder::Recorder;
use crate::config::App;
use crate::hosts::{HookEvent, Plugin, ReadOptions, Since};
use crate::model::ToolCall;
use crate::util::time::Time;

/// A host writes its transcript a little after it runs a hook.
const PAUSE: Duration = Duration::from_millis(20);
const MOST_PAUSES: usize = 12;

/// It reads where a turn ends, and before a call only if an earlier one has not been seen to end.
pub fn before(event: &HookEvent, recorder: &mut Recorder, plugin: &Plugin, app: &App) {
    let transcript = recorder.context.transcript_path.clone().unwrap_or_default();
    let agent_id = recorder.agent_id.clone();
    let Some(file) = (plugin.hooks).file_of_failures(Path::new(&transcript), agent_id.as_deref())
    else {
        return;
    };
    let length = || file.metadata().map_or(0, |file| file.len());
    let start = || Since {
        byte: 0,
        time: Time::now(),
    };
    let mut since = *recorder.state.caught_up.get_or_insert_with(start);
    since.byte *= u64::from(recorder.is_main());
    let pauses = match event {
        HookEvent::Stop { .. } | HookEvent::AgentStop { .. } => MOST_PAUSES,
        HookEvent::Input(_) | HookEvent::End { .. } | HookEvent::TurnFailed => 0,
        HookEvent::CallStarting(_) if recorder.awaits_a_result() => 0,
        _ => return,
    };
    for pause in 0..=pauses {
        let read_to = length();
        if read_to == 0 {
            return;
        }
        let is_known = |id: &str| recorder.has_recorded(id);
        let options = ReadOptions::new(&app.settings);
        for call in plugin.hooks.failures(&file, since, &is_known, options) {
            let id = call.tool_use_id.as_deref();
            recorder.state.activity.call_ended(id);
            recorder.call_ended(ToolCall {
                logged_late: true,
                ..call
            });
        }
        since.byte = read_to;
        if recorder.is_main() {
            recorder.state.caught_up = Some(since);
        }
        if pause == pauses || !recorder.awaits_a_result() {
            return;
        }
        std::thread::sleep(PAUSE);
    }
}
