//! The data folder. The logs are the truth; the rest can be deleted without losing an event.

pub mod error_log;
pub mod log;
pub mod prune;
pub mod snapshot;
pub mod state;
