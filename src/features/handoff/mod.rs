//! Handoffs: what the record shows, kept apart from what the model says.

pub mod checkpoint;
mod claims;
pub mod compose;
mod constraints;
pub mod document;
pub mod drift;
pub mod facts;
pub mod notes;
pub mod retro;
pub mod storage;
pub mod validate;
