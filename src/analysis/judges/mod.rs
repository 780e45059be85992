//! Three answers to "did the checks pass?", each with rules of its own.

pub mod claim;
pub mod outcome;
pub mod phase;
