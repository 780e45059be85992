//! Text of a conversation that is too long for its events.

use super::Origin;
use crate::util::time::Time;

/// One message of the model, or what one call printed. Only transcripts have these.
#[derive(Debug, Clone)]
pub struct Passage {
    pub ts: Option<Time>,
    pub agent_id: Option<String>,
    /// The message's record, or that of the call.
    pub origin: Origin,
    /// The id of the call that printed it. `None` for the model's words.
    pub printed_by: Option<String>,
    pub text: String,
}
