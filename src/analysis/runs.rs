//! Grouping a session's phase events into runs of a skill, each pass with its evidence.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::check_history::{CheckHistory, Evidence};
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
    agent_id: Option<String>,
    /// Where the work that belongs to the run begins.
    from: usize,
}

/// One go at one phase.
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
    let (mut loads, mut model) = (Vec::new(), session.context.model.as_ref());
    // For each agent, where the work of its next phase begins.
    let mut marks: HashMap<Option<&str>, usize> = HashMap::new();
    for (index, event) in session.events.iter().enumerate() {
        model = event
            .context
            .as_ref()
            .filter(|_| event.is_main())
            .and_then(|context| context.model.as_ref())
            .or(model);
        loads.extend(event.skill().map(|skill| (index, skill)));
        let Some(phase) = event
            .phase()
            .filter(|phase| phase.phase.is_some() || phase.status.or(phase.final_status).is_some())
        else {
            continue;
        };
        let agent_id = event.agent_id.as_deref();
        let mark = marks.get(&agent_id).copied().unwrap_or(0);
        let load = |name: &str| {
            loads
                .iter()
                .rev()
                .find(|(_, load)| Skill::same_name(&load.skill, name))
        };

        let continued = open_run(&runs, event, phase, &session.events[index..]).filter(|&at| {
            let run = &runs[at];
            let reloaded =
                load(&run.skill).is_some_and(|(loaded, _)| Some(loaded) > run.events.last());
            let from_the_top = phase.phase.is_none()
                || reloaded
                    && run.attempts.first().map(|first| &first.phase) == phase.phase.as_ref();
            !(phase.status == Some(Status::Started) && from_the_top)
        });
        let at = continued.unwrap_or_else(|| {
            let skill = phase.skill.clone().unwrap_or(UNNAMED.into());
            let from = if phase.status == Some(Status::Started) {
                index
            } else {
                mark
            };
            let load = load(&skill).map(|(_, load)| (*load).clone());
            runs.push(Run {
                skill,
                load,
                agent_id: event.agent_id.clone(),
                from,
                ..Default::default()
            });
            runs.len() - 1
        });

        let judge = |status, from| {
            (status == Some(Status::Pass))
                .then(|| history.judge(from..index, agent_id, phase.expect.unwrap_or_default()))
        };
        let run = &mut runs[at];
        run.events.push(index);
        (run.ts, run.model, run.task) = (
            event.ts,
            model.cloned(),
            phase.task.clone().or(run.task.take()),
        );
        if phase.ends_phase().is_some() || phase.status.and(phase.phase.as_ref()).is_some() {
            let name = phase.phase.as_deref().unwrap_or(UNNAMED);
            run.attempts
                .retain(|attempt| attempt.status.is_some() || attempt.phase != name);
            run.attempts.push(Attempt {
                phase: name.into(),
                index,
                status: phase.ends_phase(),
                evidence: judge(phase.status, mark),
            });
        }
        run.final_status = phase.closes_run();
        run.evidence = judge(run.final_status, run.from);
        if phase.ends_phase().or(run.final_status).is_some() {
            marks.insert(agent_id, index);
        }
    }
    runs
}

/// The run that an event continues: its agent's own, else the main agent's if a subagent only helps with a phase.
fn open_run(runs: &[Run], event: &Event, phase: &Phase, from_here: &[Event]) -> Option<usize> {
    let open_for = |agent_id: &Option<String>| {
        runs.iter().rposition(|run| {
            let superseded = || {
                runs.iter().any(|later| {
                    later.skill == run.skill
                        && later.agent_id == run.agent_id
                        && later.events[0] > run.events[0]
                })
            };
            run.final_status.is_none()
                && run.agent_id == *agent_id
                && phase.skill.as_ref().is_none_or(|skill| *skill == run.skill)
                && !superseded()
        })
    };
    let closes_its_own = || {
        let own = from_here
            .iter()
            .filter(|later| later.agent_id == event.agent_id)
            .filter_map(Event::phase);
        own.filter(|later| later.skill == phase.skill)
            .any(|later| later.closes_run().is_some())
    };
    open_for(&event.agent_id)
        .or_else(|| open_for(&None).filter(|_| phase.phase.is_some() && !closes_its_own()))
}

/// The verdict on each event that claims a pass. Where one event passes a phase and its run, the run's.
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

/// "debug/fix" for each phase that has started and not ended, or the run itself if it is between phases.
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
