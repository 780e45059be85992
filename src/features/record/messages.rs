//! What the hook says to a model, or to the person.

use crate::hosts::{self, Plugin};
use crate::model::{ClaimKind, ClosingClaim, SessionId, Subject};
use crate::util::text;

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

/// `reason` is the judge's. It names a command, and holds none of its output.
pub fn contradiction(claim: &ClosingClaim, reason: &str) -> String {
    let claimed = match claim.kind {
        ClaimKind::Tests => "tests pass",
        ClaimKind::Build => "the build passes",
        ClaimKind::Lint if claim.subject == Subject::Types => "the type check passes",
        ClaimKind::Lint => "the lint passes",
    };
    format!("the reply says that {claimed}, but {reason}")
}

pub fn notice(contradiction: &str, id: &SessionId) -> String {
    let id = text::short_id(id.as_str());
    format!("sesslog: {contradiction}. See `sesslog claims {id}`.")
}

/// The reason for sending a turn back. A headless host prints only the last reply, so that one must
/// be whole.
pub fn send_back(contradiction: &str) -> String {
    format!(
        "sesslog: {contradiction}. \
         Fix it and run the check again, or say that it fails. Then give your whole answer again."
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
