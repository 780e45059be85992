//! What is in play at one point of a session: the skills that are loaded and the runs still open.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Event, Phase, Skill};
use crate::timeline::Session;

/// Each load of a skill with its index in the timeline, by the skill's name without its plugin.
#[derive(Default)]
pub struct Loads<'a>(HashMap<&'a str, Vec<(usize, &'a Skill)>>);

impl<'a> Loads<'a> {
    pub fn add(&mut self, index: usize, skill: &'a Skill) {
        self.0
            .entry(short_name(&skill.skill))
            .or_default()
            .push((index, skill));
    }

    pub fn is_loaded_after(&self, name: &str, index: usize) -> bool {
        self.latest(name).is_some_and(|(load, _)| load > index)
    }

    pub fn latest(&self, name: &str) -> Option<(usize, &'a Skill)> {
        let mut loads = self.0.get(short_name(name))?.iter().copied();
        loads.rfind(|(_, load)| Skill::same_name(&load.skill, name))
    }
}

fn short_name(skill: &str) -> &str {
    skill.rsplit(':').next().unwrap_or(skill)
}

pub type Agent<'a> = Option<&'a str>;

/// The runs that can still be continued: each agent's latest run of each skill, until it is closed.
pub struct OpenRuns<'a> {
    by_skill: HashMap<(Agent<'a>, &'a str), usize>,
    /// The agent and skill of each, in the order in which they began.
    by_run: BTreeMap<usize, (Agent<'a>, &'a str)>,
    /// The last event with which each agent closes a run of each skill.
    last_closing: HashMap<(Agent<'a>, Option<&'a str>), usize>,
}

impl<'a> OpenRuns<'a> {
    pub fn new(session: &'a Session) -> Self {
        let closing = |(index, event): (usize, &'a Event)| {
            let phase = event.phase().filter(|phase| phase.closes_run().is_some())?;
            Some(((event.agent_id.as_deref(), phase.skill.as_deref()), index))
        };
        Self {
            by_skill: HashMap::new(),
            by_run: BTreeMap::new(),
            last_closing: session
                .events
                .iter()
                .enumerate()
                .filter(|(_, event)| !event.undone)
                .filter_map(closing)
                .collect(),
        }
    }

    pub fn start(&mut self, agent: Agent<'a>, skill: &'a str, run: usize) {
        if let Some(superseded) = self.by_skill.insert((agent, skill), run) {
            self.by_run.remove(&superseded);
        }
        self.by_run.insert(run, (agent, skill));
    }

    pub fn close(&mut self, run: usize) {
        if let Some(key) = self.by_run.remove(&run) {
            self.by_skill.remove(&key);
        }
    }

    /// The main agent's run, if a subagent only helps with a phase of it.
    pub fn helped_by(&self, agent: Agent<'a>, phase: &'a Phase, index: usize) -> Option<usize> {
        let skill = phase.skill.as_deref();
        let closes_its_own = self.last_closing.get(&(agent, skill)) >= Some(&index);
        let only_helps = phase.phase.is_some() && !closes_its_own;
        self.find(None, skill).filter(|_| only_helps)
    }

    /// The agent's open run of a skill, or its latest if none is named.
    pub fn find(&self, agent: Agent<'a>, skill: Option<&'a str>) -> Option<usize> {
        match skill {
            Some(skill) => self.by_skill.get(&(agent, skill)).copied(),
            None => self
                .by_run
                .iter()
                .rfind(|(_, key)| key.0 == agent)
                .map(|(run, _)| *run),
        }
    }
}
