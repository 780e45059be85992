//! Skills' own reports: writing them under the right session, grouping them into runs, and counting.

pub mod runs;
pub mod stamp;
pub mod stats;
pub mod write;
