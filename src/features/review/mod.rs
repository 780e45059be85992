//! What agents keep getting wrong. sesslog counts, and a model judges only what sesslog selected.

pub mod candidates;
pub mod errors;
pub mod files;
pub mod findings;
pub mod options;
pub mod report;
pub mod scan;
mod session_scan;
mod window;
