//! Grouping a session's phase events into runs of a skill, each pass with its evidence.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::analysis::judge::{self, CheckHistory, Claim, Evidence};
use crate::model::{Event, Phase, Skill, Status};
use crate::timeline::Session;
use crate::util::text;
use crate::util::time::Time;

pub const UNNAMED: &str = "(unnamed)";

#[derive(Debug, Default)]
pub struct Run {
    pub skill: String,
    /// The load of the skill that this run followed.
    pub load: Option<Skill>,
    pub task: Option<String>,
    pub model: Option<String>,
    /// The time of its latest event.
    pub ts: Option<Time>,
    /// The indexes of its phase events.
    pub events: Vec<usize>,
    pub attempts: Vec<Attempt>,
    /// `None` while the run is open.
    pub final_status: Option<Status>,
    pub evidence: Option<Evidence>,
    /// The phases that have started and not ended.
    open_phases: HashSet<String>,
    /// Where the work that belongs to the run begins.
    from: usize,
}

/// One attempt at one phase.
#[derive(Debug)]
pub struct Attempt {
    pub phase: String,
    pub index: usize,
    /// `None` if it started and never ended.
    pub status: Option<Status>,
    pub evidence: Option<Evidence>,
}

pub fn of(session: &Session, history: &CheckHistory) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut loads = Loads::default();
    let mut open = OpenRuns::new(session);
    let mut model = session.context.model.as_ref();
    // For each agent, where the work of its next phase begins.
    let mut phase_starts: HashMap<Option<&str>, usize> = HashMap::new();
    for (index, event) in session.events.iter().enumerate() {
        if let Some(context) = event.context.as_ref().filter(|_| event.is_main()) {
            model = context.model.as_ref().or(model);
        }
        if let Some(skill) = event.skill() {
            loads.add(index, skill);
        }
        let Some(phase) = event.phase().filter(|phase| reports_progress(phase)) else {
            continue;
        };
        let agent_id = event.agent_id.as_deref();
        let phase_start = phase_starts.get(&agent_id).copied().unwrap_or(0);
        let continued = open
            .continued_by(agent_id, phase, index)
            .filter(|&at| !restarts(&runs[at], phase, &loads));
        let at = continued.unwrap_or(runs.len());
        if continued.is_none() {
            let skill = phase.skill.clone().unwrap_or(UNNAMED.into());
            open.start(agent_id, phase.skill.as_deref().unwrap_or(UNNAMED), at);
            let starts_here = phase.status == Some(Status::Started);
            runs.push(Run {
                load: loads.latest(&skill).map(|(_, load)| load.clone()),
                skill,
                from: if starts_here { index } else { phase_start },
                ..Default::default()
            });
        }

        let expect = phase.expect.unwrap_or_default();
        let judge = |status, since| {
            let claim = Claim {
                since,
                expect,
                ..Claim::at(history, index)
            };
            (status == Some(Status::Pass)).then(|| judge::judge(&claim, history))
        };
        let run = &mut runs[at];
        run.events.push(index);
        run.ts = event.ts;
        run.model = model.cloned();
        run.task = phase.task.clone().or(run.task.take());
        if phase.ends_phase().is_some() || phase.status.and(phase.phase.as_ref()).is_some() {
            let name = phase.phase.as_deref().unwrap_or(UNNAMED);
            if run.open_phases.remove(name)
                && let Some(started) = run
                    .attempts
                    .iter()
                    .rposition(|attempt| attempt.phase == name)
            {
                run.attempts.remove(started);
            }
            if phase.ends_phase().is_none() {
                run.open_phases.insert(name.into());
            }
            run.attempts.push(Attempt {
                phase: name.into(),
                index,
                status: phase.ends_phase(),
                evidence: judge(phase.status, phase_start),
            });
        }
        run.final_status = phase.closes_run();
        if run.final_status.is_some() {
            open.close(at);
        }
        run.evidence = judge(run.final_status, run.from);
        if phase.ends_phase().or(run.final_status).is_some() {
            phase_starts.insert(agent_id, index);
        }
    }
    runs
}

fn reports_progress(phase: &Phase) -> bool {
    phase.phase.is_some() || phase.status.is_some() || phase.final_status.is_some()
}

/// Each load of a skill with its index in the timeline, by the skill's name without its plugin.
#[derive(Default)]
struct Loads<'a>(HashMap<&'a str, Vec<(usize, &'a Skill)>>);

impl<'a> Loads<'a> {
    fn add(&mut self, index: usize, skill: &'a Skill) {
        self.0
            .entry(short_name(&skill.skill))
            .or_default()
            .push((index, skill));
    }

    fn latest(&self, name: &str) -> Option<(usize, &'a Skill)> {
        let mut loads = self.0.get(short_name(name))?.iter().copied();
        loads.rfind(|(_, load)| Skill::same_name(&load.skill, name))
    }
}

fn short_name(skill: &str) -> &str {
    skill.rsplit(':').next().unwrap_or(skill)
}

/// Whether an event starts the skill over: with no phase, or with its first phase after a reload.
fn restarts(run: &Run, phase: &Phase, loads: &Loads) -> bool {
    let reloaded = loads
        .latest(&run.skill)
        .is_some_and(|(index, _)| Some(&index) > run.events.last());
    let is_first_phase = run.attempts.first().map(|first| &first.phase) == phase.phase.as_ref();
    phase.status == Some(Status::Started) && (phase.phase.is_none() || reloaded && is_first_phase)
}

type Agent<'a> = Option<&'a str>;

/// The runs that can still be continued: each agent's latest run of each skill, until it is closed.
struct OpenRuns<'a> {
    by_skill: HashMap<(Agent<'a>, &'a str), usize>,
    /// The agent and skill of each, in the order in which they began.
    by_run: BTreeMap<usize, (Agent<'a>, &'a str)>,
    /// The last event with which each agent closes a run of each skill.
    last_closing: HashMap<(Agent<'a>, Option<&'a str>), usize>,
}

impl<'a> OpenRuns<'a> {
    fn new(session: &'a Session) -> Self {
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
                .filter_map(closing)
                .collect(),
        }
    }

    fn start(&mut self, agent: Agent<'a>, skill: &'a str, run: usize) {
        if let Some(superseded) = self.by_skill.insert((agent, skill), run) {
            self.by_run.remove(&superseded);
        }
        self.by_run.insert(run, (agent, skill));
    }

    fn close(&mut self, run: usize) {
        if let Some(key) = self.by_run.remove(&run) {
            self.by_skill.remove(&key);
        }
    }

    /// The agent's own run, or else the main agent's if a subagent only helps with a phase.
    fn continued_by(&self, agent: Agent<'a>, phase: &'a Phase, index: usize) -> Option<usize> {
        let skill = phase.skill.as_deref();
        let closes_its_own = self.last_closing.get(&(agent, skill)) >= Some(&index);
        let only_helps = phase.phase.is_some() && !closes_its_own;
        self.find(agent, skill)
            .or_else(|| self.find(None, skill).filter(|_| only_helps))
    }

    /// With no skill named, the agent's latest.
    fn find(&self, agent: Agent<'a>, skill: Option<&'a str>) -> Option<usize> {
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

/// The verdict on each event that claims a pass. If an event passes both a phase and its run,
/// the run's verdict is given.
pub fn evidence_by_event(runs: &[Run]) -> BTreeMap<usize, Evidence> {
    let of_run = |run: &Run| {
        let phases = run
            .attempts
            .iter()
            .filter_map(|attempt| Some((attempt.index, attempt.evidence.clone()?)));
        phases
            .chain(run.events.last().copied().zip(run.evidence.clone()))
            .collect::<Vec<_>>()
    };
    runs.iter().flat_map(of_run).collect()
}

/// "debug/fix" for each phase that has started and not ended. An open run that is between
/// phases is named too.
pub fn open_phases(runs: &[Run]) -> Vec<String> {
    let of_run = |run: &Run| {
        let open = run
            .attempts
            .iter()
            .filter(|attempt| attempt.status.is_none());
        let mut names: Vec<_> = open
            .map(|attempt| format!("{}/{}", run.skill, attempt.phase))
            .collect();
        if names.is_empty() {
            let after = run
                .attempts
                .last()
                .map(|attempt| format!(" after {}", attempt.phase))
                .unwrap_or_default();
            names.push(format!("{} (run open{after})", run.skill));
        }
        names
    };
    runs.iter()
        .filter(|run| run.final_status.is_none())
        .flat_map(of_run)
        .map(|name| text::line(&name, 100))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{Timeline, history};
    use crate::model::Status::{Fail, Pass, Started};

    /// "skill: phase phase" for each run.
    fn outline(timeline: Timeline) -> Vec<String> {
        let session = timeline.build();
        let describe = |run: &Run| {
            let phases: Vec<_> = run.attempts.iter().map(|attempt| &*attempt.phase).collect();
            format!("{}: {}", run.skill, phases.join(" "))
        };
        of(&session, &history(&session))
            .iter()
            .map(describe)
            .collect()
    }

    #[test]
    fn groups_phases_into_runs() {
        let begun = || Timeline::new().skill("s").phase("s", "a", Pass);
        let help = |agent: Timeline| agent.phase("s", "b", Pass);
        let whole_run = |agent| help(agent).end_run("s", Pass);
        for (timeline, expected) in [
            (
                begun().phase("s", "b", Started).phase("s", "b", Fail),
                vec!["s: a b"],
            ),
            (begun().phase("s", "a", Started), vec!["s: a a"]),
            (
                begun().skill("s").phase("s", "a", Started),
                vec!["s: a", "s: a"],
            ),
            (
                begun().end_run("s", Pass).phase("s", "b", Pass),
                vec!["s: a", "s: b"],
            ),
            (
                begun().phase("t", "x", Pass).phase("s", "b", Pass),
                vec!["s: a b", "t: x"],
            ),
            (begun().agent("a1", help), vec!["s: a b"]),
            (begun().agent("a1", whole_run), vec!["s: a", "s: b"]),
        ] {
            assert_eq!(outline(timeline), expected);
        }
    }

    #[test]
    fn a_check_counts_for_its_own_phase_and_for_the_run() {
        let session = Timeline::new()
            .shell("pytest", 0, "")
            .phase("s", "a", Pass)
            .phase("s", "b", Pass)
            .end_run("s", Pass)
            .phase("t", "c", Started)
            .build();
        let runs = of(&session, &history(&session));
        let evidence = evidence_by_event(&runs);
        let verdicts = [1, 2, 3].map(|index| evidence[&index].verdict.to_string());
        assert_eq!(verdicts, ["verified", "unverified", "verified"]);
        assert_eq!(open_phases(&runs), ["t/c"]);
    }
}
