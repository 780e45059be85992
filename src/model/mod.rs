//! Plain data: what a log line holds, and what every host's transcript is read into.

mod claim;
mod context;
mod event;
mod fingerprint;
mod ids;
mod money;
mod passage;
mod phase;
mod title;
mod tool;
mod usage;

pub use claim::{ClaimKind, ClosingClaim, Subject};
pub use context::Context;
pub use event::{
    CompactTrigger, Event, EventKind, FileRole, HandoffAction, Origin, Pause, PromptSource, Skill,
    StartSource,
};
pub use fingerprint::Fingerprint;
pub use ids::{HostId, SessionId, UNKNOWN_AGENT};
pub use money::Usd;
pub use passage::{DiffLine, Passage, PassageKind};
pub use phase::{Expect, Phase, Status};
pub use title::{Title, TitleSource};
pub use tool::{Cut, DeniedBy, Exit, Outcome, OwnTool, ToolCall, ToolKind};
pub use usage::{Billing, ContextUsage, Tokens, Usage, Zone};

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
