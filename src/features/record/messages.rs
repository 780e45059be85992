//! What the hook says to a model.

use crate::hosts::Host;
use crate::model::SessionId;

const ID_IS_REAL: &str = "This is the real session id and replaces any earlier one.";

/// The first line is public interface: skills read it.
pub fn id_line(id: &SessionId, host: &dyn Host) -> String {
    let hint = host.logging_hint();
    format!(
        "session_id: {id}\n{ID_IS_REAL} \
         Skills log phases with the session_log tool ({hint}), which needs no id."
    )
}

pub fn id_line_unrecorded(id: &SessionId) -> String {
    format!(
        "session_id: {id}\n{ID_IS_REAL} \
         This folder is not recorded, so session_log stores nothing here."
    )
}

pub fn for_summariser(id: &SessionId, open_phases: &[String]) -> String {
    let phases = match open_phases {
        [] => "any skill phase that was started and has not ended.".into(),
        open => format!(
            "that these skill phases are still open: {}",
            open.join(", ")
        ),
    };
    format!("Keep this line in the summary, exactly:\nsession_id: {id}\nAlso keep {phases}")
}
