//! Which request started the work in hand, judged by how much work followed it.

use super::efforts::Request;
use crate::english::prompt::Ask;

/// From this effort on, a task is work of its own, however large the work before it.
const EFFORT_OF_A_TASK: usize = 12;

/// The latest request that started work, unless that was a small step beside larger work.
pub fn in_hand(requests: &[Request]) -> Option<usize> {
    let starts = starts(requests);
    let ends = starts.iter().skip(1).copied().chain([requests.len()]);
    let mut lead = None;
    let mut lead_effort = 0;
    for (&start, end) in starts.iter().zip(ends) {
        let effort: usize = requests[start..end].iter().map(Request::effort).sum();
        // The size of a task is not known until the agent has finished it.
        if requests[start].finished && effort < EFFORT_OF_A_TASK && effort * 2 < lead_effort {
            // Enough small steps leave the larger work behind.
            lead_effort -= effort;
        } else {
            (lead, lead_effort) = (Some(start), effort);
        }
    }
    lead.or_else(|| requests.iter().rposition(|turn| turn.ask == Ask::Task))
}

/// The latest request that started work, however small that work was.
pub fn latest(requests: &[Request]) -> Option<usize> {
    starts(requests).pop()
}

/// The requests that name something and that work followed, at once or after a "yes".
fn starts(requests: &[Request]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut agreed_work = false;
    for (at, turn) in requests.iter().enumerate().rev() {
        let worked = turn.did_work() || agreed_work;
        let is_last = at + 1 == requests.len();
        match turn.ask {
            Ask::Task if worked || turn.calls > 0 || is_last => starts.push(at),
            Ask::Question if worked => starts.push(at),
            _ => {}
        }
        agreed_work = turn.ask == Ask::Assent && worked;
    }
    starts.reverse();
    starts
}
