//! Grouping a session's phase events into runs of a skill, each pass with its evidence.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::check_history::{CheckHistory, Evidence};
use crate::analysis::judges;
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
    let mut loads = Vec::new();
    let mut model = session.context.model.as_ref();
    // For each agent, where the work of its next phase begins.
    let mut phase_starts: HashMap<Option<&str>, usize> = HashMap::new();
    for (index, event) in session.events.iter().enumerate() {
        if let Some(context) = event.context.as_ref().filter(|_| event.is_main()) {
            model = context.model.as_ref().or(model);
        }
        loads.extend(event.skill().map(|skill| (index, skill)));
        let Some(phase) = event.phase().filter(|phase| reports_progress(phase)) else {
            continue;
        };
        let agent_id = event.agent_id.as_deref();
        let phase_start = phase_starts.get(&agent_id).copied().unwrap_or(0);
        let continued = open_run(&runs, event, phase, &session.events[index..])
            .filter(|&at| !restarts(&runs[at], phase, &loads));
        let at = continued.unwrap_or(runs.len());
        if continued.is_none() {
            let skill = phase.skill.clone().unwrap_or(UNNAMED.into());
            let starts_here = phase.status == Some(Status::Started);
            runs.push(Run {
                load: latest_load(&loads, &skill).map(|(_, load)| load.clone()),
                skill,
                agent_id: event.agent_id.clone(),
                from: if starts_here { index } else { phase_start },
                ..Default::default()
            });
        }

        let expect = phase.expect.unwrap_or_default();
        let judge = |status, from| {
            (status == Some(Status::Pass))
                .then(|| judges::phase::judge(history, from..index, agent_id, expect))
        };
        let run = &mut runs[at];
        run.events.push(index);
        run.ts = event.ts;
        run.model = model.cloned();
        run.task = phase.task.clone().or(run.task.take());
        if phase.ends_phase().is_some() || phase.status.and(phase.phase.as_ref()).is_some() {
            let name = phase.phase.as_deref().unwrap_or(UNNAMED);
            run.attempts
                .retain(|attempt| attempt.status.is_some() || attempt.phase != name);
            run.attempts.push(Attempt {
                phase: name.into(),
                index,
                status: phase.ends_phase(),
                evidence: judge(phase.status, phase_start),
            });
        }
        run.final_status = phase.closes_run();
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

/// A skill's load, with its index in the timeline.
type Load<'a> = (usize, &'a Skill);

fn latest_load<'a>(loads: &[Load<'a>], name: &str) -> Option<Load<'a>> {
    loads
        .iter()
        .copied()
        .rfind(|(_, load)| Skill::same_name(&load.skill, name))
}

/// Whether an event starts the skill over: with no phase, or with its first phase after a reload.
fn restarts(run: &Run, phase: &Phase, loads: &[Load]) -> bool {
    let reloaded =
        latest_load(loads, &run.skill).is_some_and(|(index, _)| Some(&index) > run.events.last());
    let is_first_phase = run.attempts.first().map(|first| &first.phase) == phase.phase.as_ref();
    phase.status == Some(Status::Started) && (phase.phase.is_none() || reloaded && is_first_phase)
}

/// The run that an event continues. That is its agent's own, or else the main agent's if a
/// subagent only helps with a phase.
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
