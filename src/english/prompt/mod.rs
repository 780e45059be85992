//! What a person's message is, as far as its words tell. [`read`] is the one answer.

pub mod asks;
mod complaint;
pub mod permissions;
#[rustfmt::skip]
mod phrases;
pub mod rules;

pub use asks::Ask;
pub use complaint::Complaint;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    /// Whether the message tells the agent that it got something wrong.
    pub corrects: bool,
    /// The message's strongest sign of trouble. That of a correction is [`Complaint::Correction`],
    /// or a stronger one if it also reports a fault: "No, it is still blank."
    pub complaint: Option<Complaint>,
    pub ask: Ask,
}

pub fn read(message: &str) -> Reading {
    let (complaint, corrects) = complaint::read(message);
    Reading {
        corrects,
        complaint,
        ask: asks::read(message, corrects),
    }
}

#[test]
fn tells_a_correction_from_a_request() {
    for prompt in [
        "Wrong. Stop.",
        "no, the other file",
        "That's not what I asked for",
        "ok. You forgot the tests",
        "I meant the staging file.",
        "Hm, why would you delete the cache",
        "Still broken",
    ] {
        let reading = read(prompt);
        assert!(reading.corrects, "{prompt}");
        assert!(reading.complaint >= Some(Complaint::Correction), "{prompt}");
    }
    for prompt in [
        "add an undo button",
        "The bundler is being really annoying",
        "Stop the server when tests end",
        "No problem, thanks",
        "No, go ahead",
        "Wait, what time zone is that in?",
        "note the wrong-answer page",
        "```\nwrong\n```",
    ] {
        let reading = read(prompt);
        assert!(!reading.corrects, "{prompt}");
        assert_ne!(reading.complaint, Some(Complaint::Correction), "{prompt}");
    }
}

#[test]
fn a_correction_is_a_task_only_if_it_orders_something() {
    assert_eq!(read("I meant the staging file.").ask, Ask::Feedback);
    assert_eq!(read("You forgot the changelog").ask, Ask::Feedback);
    assert_eq!(read("No, use the staging file.").ask, Ask::Task);
}
