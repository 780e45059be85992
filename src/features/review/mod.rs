//! What agents keep getting wrong. sesslog counts, and a model judges only what sesslog selected.

pub mod brief;
pub mod candidates;
mod card;
mod causes;
pub mod errors;
pub mod files;
pub mod findings;
mod occurrences;
pub mod options;
mod population;
mod proposal;
mod repeats;
pub mod report;
pub mod scan;
mod session_scan;
mod similar;
mod window;
