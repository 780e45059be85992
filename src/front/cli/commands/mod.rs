//! One file for each command.

pub mod check;
pub mod claims;
pub mod completions;
pub mod cost;
pub mod demo;
pub mod diagnose;
pub mod doctor;
pub mod errors;
pub mod export;
pub mod gaps;
pub mod handoff;
pub mod id;
pub mod install;
pub mod list;
pub mod log;
pub mod prune;
pub mod receipt;
pub mod resume;
pub mod retro;
pub mod review;
pub mod run;
pub mod search;
pub mod show;
pub mod stats;
pub mod status;
pub mod statusline;
pub mod tail;
pub mod trace;
pub mod uninstall;
pub mod zone;

/// What nearly every command needs.
mod prelude {
    pub use anyhow::Result;

    pub use crate::config::App;
    pub use crate::front::args::*;
    pub use crate::front::cli::output::*;
    pub use crate::front::cli::table::Column;
    pub use crate::util::text::{self, count, short_id};
}
