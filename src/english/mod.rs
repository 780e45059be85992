//! Every rule about words. Only English is understood, and nothing here knows of a session.
//!
//! `claims` reads a model's reply, `prompt` a person's message, and `notes` an account written from
//! memory. All three cut text with `sentences` and spell their lists as `words` does.

pub mod claims;
pub mod language;
pub mod notes;
pub mod plan;
pub mod prompt;
pub mod question;
pub mod sentences;
pub mod words;
