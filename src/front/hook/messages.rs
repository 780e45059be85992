//! What the hook says to a model.

use crate::model::{HostId, SessionId};

/// The first line is public interface: skills read it.
pub fn id_line(id: &SessionId, host: HostId) -> String {
    let how = match host {
        HostId::Claude => format!(
            "{}, or `sesslog log` in a shell",
            crate::hosts::PLUGIN_SESSION_LOG
        ),
        HostId::Codex => "mcp__sesslog__session_log".into(),
    };
    format!(
        "session_id: {id}\nThis is the real session id and replaces any earlier one. Skills log phases with the session_log tool ({how}), which needs no id."
    )
}

pub fn id_line_unrecorded(id: &SessionId) -> String {
    format!(
        "session_id: {id}\nThis is the real session id and replaces any earlier one. This folder is not recorded, so session_log stores nothing here."
    )
}

pub fn for_summariser(id: &SessionId, open_phases: &[String]) -> String {
    let mut text = format!("Keep this line in the summary, exactly:\nsession_id: {id}");
    text += &match open_phases {
        [] => "\nAlso keep any skill phase that was started and has not ended.".into(),
        open => format!(
            "\nAlso keep that these skill phases are still open: {}",
            open.join(", ")
        ),
    };
    text
}
