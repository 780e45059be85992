//! Conclusions drawn from a timeline. Nothing here reads or writes a file.

pub mod claims;
pub mod cost;
pub mod detect;
pub mod judge;
pub mod leads;
pub mod record_flaws;
pub mod runs;
pub mod signals;
pub mod stats;
#[cfg(test)]
pub mod testing;
pub mod wording;
