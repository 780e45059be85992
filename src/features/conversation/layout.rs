//! Which steps of a page are folded together.

use std::collections::HashMap;

use super::{Step, What};
use crate::util::text::count;

/// A stretch of one agent's steps, which were either all undone or all kept.
pub struct Section<'a> {
    pub agent_id: Option<&'a str>,
    pub undone: bool,
    steps: Vec<&'a Step>,
}

/// Subagents work at the same time, so what each did in one turn is gathered where it began.
pub fn sections(steps: &[Step]) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    let mut open: HashMap<Option<&str>, usize> = HashMap::new();
    for step in steps {
        let agent_id = step.agent_id.as_deref();
        if agent_id.is_none() && matches!(step.what, What::User { .. }) {
            open.retain(|agent, _| agent.is_none());
        }
        let known = open.get(&agent_id).copied().filter(|index| {
            sections[*index].undone == step.undone
                && (agent_id.is_some() || *index == sections.len() - 1)
        });
        let index = known.unwrap_or_else(|| {
            sections.push(Section {
                agent_id,
                undone: step.undone,
                steps: Vec::new(),
            });
            sections.len() - 1
        });
        open.insert(agent_id, index);
        sections[index].steps.push(step);
    }
    sections
}

impl Section<'_> {
    /// The title of its fold. The main agent's kept steps have none.
    pub fn title(&self) -> Option<String> {
        match (self.agent_id, self.undone) {
            (None, false) => None,
            (None, true) => Some("Undone by the user".into()),
            (Some(id), undone) => Some(format!(
                "Subagent {}{}",
                super::agent_tag(id),
                if undone { ", undone" } else { "" }
            )),
        }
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
        count(self.calls().count(), "call")
    }

    pub fn failures(&self) -> usize {
        self.calls().filter(|step| step.failed).count()
    }

    /// The first few tools that it used.
    pub fn tools(&self) -> String {
        let mut names = Vec::new();
        for step in self.0 {
            if let What::Call(call) = &step.what
                && names.len() < 4
                && !names.contains(&call.tool.as_str())
            {
                names.push(&call.tool);
            }
        }
        names.join(", ")
    }

    pub fn calls(&self) -> impl Iterator<Item = &&Step> {
        let steps = self.0.iter();
        steps.filter(|step| matches!(step.what, What::Call(_)))
    }
}
