//! Conclusions drawn from a timeline. Nothing here reads or writes a file.

pub mod check_history;
pub mod claimed_checks;
pub mod cost;
pub mod detect;
pub mod leads;
pub mod runs;
pub mod signals;
pub mod stats;
pub mod wording;
