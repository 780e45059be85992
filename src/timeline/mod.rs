//! A session as one timeline, whichever records it came from. Every feature reads this.

pub mod catalog;
pub mod current;
pub mod filter;
mod load;
mod merge;
mod passages;
pub mod project;
mod session;
pub mod split;
pub mod summary;
pub mod versions;

pub use load::{Hidden, SessionFiles};
pub use passages::CallPassages;
pub use session::{Session, active_ms, repository_of};
