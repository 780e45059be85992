//! Which call started each subagent, and so what its task was.

use std::collections::{BTreeSet, HashMap};

use crate::model::{EventKind, PassageKind};
use crate::timeline::Session;
use crate::util::text;
use crate::util::time::Time;

/// A call that returns at once ends within this many milliseconds of its subagent's start.
const AT_ONCE: i64 = 3000;

pub struct Subagent {
    /// The number of the call that started it.
    pub call: Option<usize>,
    pub task: Option<String>,
    agent_type: Option<String>,
    tag: String,
}

impl Subagent {
    pub fn name(&self) -> String {
        let task = self.task.as_ref().filter(|task| !task.is_empty());
        match (task, &self.agent_type) {
            (Some(task), Some(kind)) if task != kind => format!("{task} ({kind})"),
            (Some(task), _) => task.clone(),
            (None, Some(kind)) => format!("{} ({kind})", self.tag),
            (None, None) => self.tag.clone(),
        }
    }
}

/// The end of a subagent's id, which tells it from the others. Ids can begin with their time.
pub fn agent_tag(id: &str) -> &str {
    id.get(id.len().saturating_sub(4)..).unwrap_or(id)
}

/// By the subagent's id.
pub fn of(session: &Session) -> HashMap<String, Subagent> {
    let calls = || session.tools().filter(|(_, call)| call.starts_agent());
    let by_id: HashMap<_, _> = calls()
        .filter_map(|(index, call)| Some((call.tool_use_id.as_ref()?, index)))
        .collect();
    let mut unclaimed: BTreeSet<_> = calls()
        .filter_map(|(index, _)| Some((session.events[index].ts?, index)))
        .collect();
    let mut recorded = HashMap::new();
    for passage in session.passages.iter() {
        if passage.kind == PassageKind::Delegation
            && let Some(&index) = passage.call.as_ref().and_then(|id| by_id.get(id))
        {
            recorded.entry(&passage.agent_id).or_insert(index);
            session.events[index]
                .ts
                .map(|ts| unclaimed.remove(&(ts, index)));
        }
    }
    let threads = session.by_agent().into_iter().skip(1);
    let subagent = |thread: Vec<usize>| {
        let first = &session.events[thread[0]];
        let call = recorded.get(&first.agent_id).copied();
        let call = call.or_else(|| claim_by_time(session, thread[0], &mut unclaimed));
        let task = call.and_then(|index| session.events[index].tool()?.target.as_deref());
        let id = first.agent_id.clone()?;
        let subagent = Subagent {
            call: call.map(|index| index + 1),
            task: task.map(|task| text::line(task, 120)),
            agent_type: match &first.kind {
                EventKind::AgentStart { agent_type } => agent_type.clone(),
                _ => None,
            },
            tag: agent_tag(&id).into(),
        };
        Some((id, subagent))
    };
    threads.filter_map(subagent).collect()
}

/// Where the host does not say: the call that returned as the subagent began, or else the only one
/// that ended between then and the next request. A call stands where it ended.
fn claim_by_time(
    session: &Session,
    start: usize,
    unclaimed: &mut BTreeSet<(Time, usize)>,
) -> Option<usize> {
    let began = session.events[start].ts?;
    let gap = |(ts, _): &(Time, usize)| ts.since(began).max(began.since(*ts));
    let before = unclaimed.range(..(began, 0)).next_back();
    let mut after = unclaimed.range((began, 0)..);
    let (next, next_but_one) = (after.next(), after.next());
    let is_in_turn = |(_, index): &&(Time, usize)| {
        let between = session.events.get(start..*index).unwrap_or_default();
        !between.iter().any(|event| event.is_request())
    };
    let nearest = before.into_iter().chain(next).min_by_key(|call| gap(call));
    let call = *nearest.filter(|call| gap(call) <= AT_ONCE).or_else(|| {
        next.filter(is_in_turn)
            .filter(|_| next_but_one.filter(is_in_turn).is_none())
    })?;
    unclaimed.remove(&call);
    Some(call.1)
}
