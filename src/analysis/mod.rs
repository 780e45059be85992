//! Conclusions drawn from a timeline. Nothing here reads or writes a file.

pub mod check_state;
pub mod claims;
pub mod comparison;
pub mod cost;
pub mod detect;
pub mod failing;
pub mod failures;
pub mod judge;
pub mod leads;
pub mod observed;
pub mod rate;
pub mod record_flaws;
pub mod remedy;
pub mod requests;
pub mod runs;
pub mod signals;
pub mod skill_uses;
pub mod stats;
