//! Handoffs: what the record shows, kept apart from what the model says.
//!
//! `document` is the file and where it is kept. `observed` is what a session's record gives a
//! handoff, and `working_tree` what git does. Each other module is one command, or the checkpoint.

pub mod background;
pub mod checkpoint;
pub mod document;
pub mod draft;
pub mod find;
pub mod loose_ends;
pub mod messages;
mod observed;
pub mod resume;
pub mod retro;
pub mod save;
pub mod validate;
mod working_tree;
