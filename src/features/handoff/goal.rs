//! What the session is working on, in the user's words.

use super::document::{Document, Section};
use crate::analysis::wording;
use crate::timeline::Session;
use crate::util::text;

/// The goal of the previous handoff, else this session's.
pub fn of(session: &Session, previous: Option<&Document>) -> Vec<String> {
    match previous.map(|previous| previous.items(Section::Goal)) {
        None | Some([]) => first_request(session).into_iter().collect(),
        Some(inherited) => inherited.to_vec(),
    }
}

fn first_request(session: &Session) -> Option<String> {
    let requests = || {
        session
            .requests()
            .map(|(_, request)| request)
            .filter(|request| !request.starts_with("/sesslog:"))
    };
    let request = requests()
        .take(5)
        .find(|request| wording::is_specific(request))
        .or_else(|| requests().next())?;
    Some(format!(
        "\"{}\"",
        text::line(text::head(request, 8000), 1200)
    ))
}
