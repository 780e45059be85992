//! What the hook says to a model about its session's id.

use crate::hosts::{self, Plugin};
use crate::model::SessionId;

const ID_IS_REAL: &str = "This is the real session id and replaces any earlier one.";

pub fn id_line(id: &SessionId, plugin: &Plugin) -> String {
    let (line, hint) = (hosts::id_line(id.as_str()), plugin.logging_hint);
    format!(
        "{line}\n{ID_IS_REAL} \
         Skills log phases with the session_log tool ({hint}), which needs no id."
    )
}

pub fn id_line_unrecorded(id: &SessionId) -> String {
    let line = hosts::id_line(id.as_str());
    format!(
        "{line}\n{ID_IS_REAL} \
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
    let line = hosts::id_line(id.as_str());
    format!("Keep this line in the summary, exactly:\n{line}\nAlso keep {phases}")
}
