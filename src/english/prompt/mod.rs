//! What a person's message is, as far as its words tell. [`read`] is the one answer.

pub mod asks;
mod complaint;
pub mod permissions;
pub mod rules;

pub use asks::Ask;
pub use complaint::Complaint;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    /// Whether the message tells the agent that it got something wrong.
    pub corrects: bool,
    pub complaint: Option<Complaint>,
    pub ask: Ask,
}

pub fn read(message: &str) -> Reading {
    let complaint = complaint::read(message);
    let corrects = complaint == Some(Complaint::Correction);
    Reading {
        corrects,
        complaint,
        ask: asks::read(message, corrects),
    }
}
