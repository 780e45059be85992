//! What agents keep getting wrong. The binary counts; a model only judges what the binary selected.

pub mod candidates;
pub mod errors;
pub mod findings;
pub mod report;
pub mod scan;
mod session_scan;
mod window;
