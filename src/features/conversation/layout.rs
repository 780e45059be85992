//! Which steps of a page are folded together.

use std::collections::{HashMap, HashSet};

use super::subagents::Subagent;
use super::{Call, Step, What};
use crate::util::text::count;

/// How many tools, and how many files, a fold names.
const MOST_NAMED: usize = 3;

/// A stretch of one agent's steps, which were either all undone or all kept.
pub struct Section<'a> {
    agent_id: Option<&'a str>,
    subagent: Option<&'a Subagent>,
    pub undone: bool,
    steps: Vec<&'a Step>,
}

pub fn sections<'a>(
    steps: &'a [Step],
    subagents: &'a HashMap<String, Subagent>,
) -> Vec<Section<'a>> {
    let steps = in_reading_order(steps, subagents);
    let stretches = steps.chunk_by(|a, b| a.agent_id == b.agent_id && a.undone == b.undone);
    let section = |steps: &[&'a Step]| {
        let agent_id = steps[0].agent_id.as_deref();
        Section {
            agent_id,
            subagent: agent_id.and_then(|id| subagents.get(id)),
            undone: steps[0].undone,
            steps: steps.to_vec(),
        }
    };
    stretches.map(section).collect()
}

/// Subagents work at the same time, so what each did in one turn is gathered. It follows the call
/// that started it, and otherwise stands where it began.
fn in_reading_order<'a>(steps: &'a [Step], subagents: &HashMap<String, Subagent>) -> Vec<&'a Step> {
    let calls = steps.iter().filter(|step| step.call().is_some());
    let calls: HashSet<_> = calls.map(|step| step.n).collect();
    // Each of the main agent's steps is a group of its own.
    let mut groups: Vec<Vec<&Step>> = Vec::new();
    let mut open = HashMap::new();
    let mut seen = HashSet::new();
    let mut follows: HashMap<usize, Vec<usize>> = HashMap::new();
    let mut standing = Vec::new();
    for step in steps {
        let agent = step.agent_id.as_ref();
        if let Some(&group) = open.get(&agent) {
            Vec::push(&mut groups[group], step);
            continue;
        }
        if agent.is_some() {
            open.insert(agent, groups.len());
        } else if matches!(step.what, What::User { .. }) {
            open.clear();
        }
        let call = agent.filter(|id| seen.insert(*id));
        let call = call.and_then(|id| subagents.get(id)?.call);
        match call.filter(|n| calls.contains(n)) {
            Some(n) => follows.entry(n).or_default().push(groups.len()),
            None => standing.push(groups.len()),
        }
        groups.push(vec![step]);
    }
    let mut ordered = Vec::new();
    // A damaged record can have subagents start each other. Those come last.
    for group in standing.into_iter().chain(0..groups.len()) {
        let mut next: Vec<_> = groups[group].drain(..).rev().collect();
        while let Some(step) = next.pop() {
            ordered.push(step);
            let started = step.call().and_then(|_| follows.remove(&step.n));
            for group in started.into_iter().flatten().rev() {
                next.extend(groups[group].drain(..).rev());
            }
        }
    }
    ordered
}

impl Section<'_> {
    /// The title of its fold. The main agent's kept steps have none.
    pub fn title(&self) -> Option<String> {
        let name = self.subagent.map(Subagent::name);
        let name = name.or(self.agent_id.map(Into::into));
        let has_calls = self.whole().calls().next().is_some();
        Some(match (name, self.undone) {
            (None, false) => return None,
            (None, true) if has_calls => "Rewound by the user, after these calls had run".into(),
            (None, true) => "Undone by the user".into(),
            (Some(name), false) => format!("Subagent: {name}"),
            (Some(name), true) => format!("Subagent: {name}, in a rewound turn"),
        })
    }

    pub fn whole(&self) -> Run<'_> {
        Run(&self.steps)
    }

    /// Each message alone, and what happened between two messages together.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let is_work =
            |step: &Step| matches!(step.what, What::Call(_) | What::Note { warning: false, .. });
        let runs = self.steps.chunk_by(move |a, b| is_work(a) && is_work(b));
        runs.map(Run)
    }
}

pub struct Run<'a>(pub &'a [&'a Step]);

impl Run<'_> {
    pub fn is_folded(&self) -> bool {
        self.calls().count() > 1
    }

    pub fn size(&self) -> String {
        let is_message =
            |step: &&&Step| matches!(step.what, What::User { .. } | What::Model { .. });
        match (
            self.0.iter().filter(is_message).count(),
            self.calls().count(),
        ) {
            (0, calls) => count(calls, "call"),
            (messages, 0) => count(messages, "message"),
            (messages, calls) => {
                format!("{}, {}", count(messages, "message"), count(calls, "call"))
            }
        }
    }

    pub fn failures(&self) -> usize {
        self.0
            .iter()
            .filter(|step| step.failed && step.call().is_some())
            .count()
    }

    /// The tools that it used, and the files that it edited.
    pub fn contents(&self) -> String {
        let tools = first_few(self.calls().map(|call| &call.tool));
        match &*first_few(self.calls().flat_map(|call| &call.edited)) {
            "" => tools,
            files => format!("{tools} · edited {files}"),
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.0.iter().filter_map(|step| step.call())
    }
}

fn first_few<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut seen = HashSet::new();
    let names = names.filter(|name| !name.is_empty() && seen.insert(*name));
    let names: Vec<_> = names.map(String::as_str).collect();
    match names.split_at_checked(MOST_NAMED) {
        Some((first, more @ [_, _, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => names.join(", "),
    }
}
