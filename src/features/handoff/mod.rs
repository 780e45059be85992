//! Handoffs: what the record shows, kept apart from what the model says.

mod asks;
mod chain;
pub mod checkpoint;
mod claims;
mod compose;
mod constraints;
mod deeds;
pub mod document;
pub mod draft;
mod drift;
mod fact_lines;
mod facts;
mod goal;
mod lifting;
mod loaded;
pub mod notes;
pub mod resume;
pub mod retro;
mod rules;
pub mod save;
mod scratch;
mod side_effects;
pub mod storage;
mod turns;
pub mod validate;
mod working_tree;
