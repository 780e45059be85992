//! One module for each thing that a user can do. No feature prints, and none parses arguments.

pub mod caller;
pub mod check;
pub mod claims;
pub mod conversation;
pub mod cost;
pub mod demo;
pub mod diagnose;
pub mod entries;
pub mod export;
pub mod fingerprint;
pub mod gaps;
pub mod guard;
pub mod handoff;
pub mod install;
pub mod list;
pub mod phases;
pub mod record;
pub mod resume;
pub mod review;
pub mod search;
pub mod stats;
pub mod status;
pub mod tail;
pub mod trace;
pub mod usual_command;
pub mod zone;
