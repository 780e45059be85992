//! Which request started the work in hand, judged by its words and by how much work followed it.

use super::efforts::Request;
use crate::english::prompt::{Ask, asks, rules};

const CALLS_OF_A_TWEAK: usize = 5;
/// From this effort on, a task is work of its own, however large the work before it.
const EFFORT_OF_A_TASK: usize = 12;
/// The same effort for a question, a remark or a rule, which more often steer the work in hand.
const EFFORT_OF_AN_ASIDE: usize = 30;

/// The latest request that started work, unless that was a small step beside larger work.
pub fn in_hand(requests: &[Request]) -> Option<usize> {
    let starts = starts(requests);
    let ends = starts.iter().skip(1).copied().chain([requests.len()]);
    let mut lead = None;
    let mut lead_effort = 0;
    for (&start, end) in starts.iter().zip(ends) {
        let steps = requests[start..end].iter();
        let steps = steps.filter(|turn| turn.ask != Ask::Chore);
        let effort: usize = steps.map(Request::effort).sum();
        if lead.is_some() && asks::lacks_a_subject(requests[start].text) {
            lead_effort += effort;
        } else if effort * 2 < lead_effort && is_small_step(&requests[start], effort) {
            // Enough small steps leave the larger work behind.
            lead_effort -= effort;
        } else {
            (lead, lead_effort) = (Some(start), effort);
        }
    }
    lead.or_else(|| requests.iter().rposition(|turn| turn.ask == Ask::Task))
}

/// The latest request that started work and says what it is about, however small that work was.
pub fn latest(requests: &[Request]) -> Option<usize> {
    let mut starts = starts(requests).into_iter();
    starts.rfind(|at| !asks::lacks_a_subject(requests[*at].text))
}

fn is_small_step(turn: &Request, effort: usize) -> bool {
    if turn.ask != Ask::Task || rules::is_only_a_rule(turn.text) {
        return effort < EFFORT_OF_AN_ASIDE;
    }
    let is_command_with_task = turn.text.starts_with('/') && turn.text.contains(' ');
    // The size of a task is not known until the agent has finished it.
    turn.finished && !is_command_with_task && effort < EFFORT_OF_A_TASK
}

/// The requests that started work. A question or a remark did so if work followed it, at once or
/// after a "yes".
fn starts(requests: &[Request]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut agreed_work = false;
    for (at, turn) in requests.iter().enumerate().rev() {
        // A "yes" after "is that safe?" agrees to what was on the table before the question.
        let only_checks = turn.calls == 0 && asks::is_yes_or_no(turn.text)
            || !turn.did_work() && asks::lacks_a_subject(turn.text);
        if turn.ask == Ask::Question && only_checks {
            continue;
        }
        let worked = turn.did_work() || agreed_work;
        let starts_work = match turn.ask {
            Ask::Task if !turn.edited() && !agreed_work && asks::is_errand(turn.text) => false,
            // A task that got only words in reply was a topic of talk.
            Ask::Task => worked || turn.calls > 0 || at + 1 == requests.len(),
            // "Could it be the padding?" and one small edit only adjust the work in hand.
            Ask::Question | Ask::Remark if asks::points_back(turn.text) => {
                agreed_work || worked && turn.calls > CALLS_OF_A_TWEAK
            }
            Ask::Question | Ask::Remark => worked,
            Ask::Assent | Ask::Chore | Ask::Feedback => false,
        };
        if starts_work {
            starts.push(at);
        }
        agreed_work = turn.ask == Ask::Assent && worked;
    }
    starts.reverse();
    starts
}
