//! What agents keep getting wrong. The binary counts; a model only judges what the binary selected.

pub mod candidates;
mod cost;
pub mod detect;
pub mod errors;
pub mod findings;
pub mod report;
pub mod scan;
pub mod signals;
mod survey;
mod window;
