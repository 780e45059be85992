//! Grouping phase events into runs and attempts.
//!
//! A pass that is contradicted or stale is *disputed*, and the reply to it asks for another try.
//! The agent's next closing of that run or phase therefore corrects it instead of adding to the
//! count, unless a load of the skill, a `started` or a request from the user came in between.

use std::collections::HashMap;

use super::open::{Agent, Loads, OpenRuns};
use super::{Attempt, Run, UNNAMED};
use crate::analysis::judge::{self, Claim, Evidence, Latest, Verdict};
use crate::facts::Facts;
use crate::model::{Expect, Phase, Status};
use crate::shell::checks::CheckResult;

pub fn of(facts: &Facts) -> Vec<Run> {
    let session = facts.session;
    let mut grouper = Grouper {
        facts,
        runs: Vec::new(),
        loads: Loads::default(),
        open: OpenRuns::new(session),
        phase_starts: HashMap::new(),
        latest_runs: HashMap::new(),
        disputes: HashMap::new(),
    };
    let mut model = session.context.model.as_ref();
    for (index, event) in session.events.iter().enumerate() {
        if let Some(context) = event.context.as_ref().filter(|_| event.is_main()) {
            model = context.model.as_ref().or(model);
        }
        if event.undone {
            continue;
        }
        if event.is_request() {
            grouper.disputes.clear();
        }
        if let Some(skill) = event.skill() {
            grouper.loads.add(index, skill);
        }
        if let Some(phase) = event.phase().filter(|phase| reports_progress(phase)) {
            let agent = event.agent_id.as_deref();
            let run = grouper.add(Logged {
                index,
                agent,
                phase,
            });
            run.ts = event.ts;
            run.model = model.cloned();
        }
    }
    grouper.runs
}

fn reports_progress(phase: &Phase) -> bool {
    phase.phase.is_some() || phase.status.is_some() || phase.final_status.is_some()
}

/// A phase event.
#[derive(Clone, Copy)]
struct Logged<'a> {
    index: usize,
    agent: Agent<'a>,
    phase: &'a Phase,
}

/// One agent's disputed passes in one run.
#[derive(Default)]
struct Disputes<'a> {
    /// The index of the event that closed the run.
    closing: Option<usize>,
    phases: HashMap<&'a str, DisputedPhase>,
}

struct DisputedPhase {
    index: usize,
    /// Where its work began. Its correction is judged on the same work.
    since: usize,
}

struct Grouper<'a, 'h> {
    facts: &'a Facts<'h>,
    runs: Vec<Run>,
    loads: Loads<'a>,
    open: OpenRuns<'a>,
    /// For each agent, where the work of its next phase begins.
    phase_starts: HashMap<Agent<'a>, usize>,
    /// The run that each agent last logged to: of each skill, and under `None` of any.
    latest_runs: HashMap<(Agent<'a>, Option<String>), usize>,
    /// By agent and run.
    disputes: HashMap<(Agent<'a>, usize), Disputes<'a>>,
}

impl<'a> Grouper<'a, '_> {
    /// Returns the run that the event belongs to.
    fn add(&mut self, logged: Logged<'a>) -> &mut Run {
        let Logged {
            index,
            agent,
            phase,
        } = logged;
        let at = self
            .continued_by(logged)
            .unwrap_or_else(|| self.start_run(logged));
        self.latest_runs.insert((agent, None), at);
        self.latest_runs
            .insert((agent, Some(self.runs[at].skill.clone())), at);
        if is_start(phase) {
            self.disputes.remove(&(agent, at));
        }

        let of_phase = self.add_attempt(at, logged);
        let of_run = phase
            .closes_run()
            .and_then(|status| self.close_run(at, logged, status));
        let has_ended = phase.ends_phase().or(phase.closes_run()).is_some();
        if has_ended && !is_disputed(of_phase.as_ref()) && !is_disputed(of_run.as_ref()) {
            self.phase_starts.insert(agent, index);
        }

        let run = &mut self.runs[at];
        run.events.push(index);
        run.task = phase.task.clone().or(run.task.take());
        if let Some(evidence) = of_run.or(of_phase) {
            run.verdicts.push((index, evidence));
        }
        run
    }

    fn continued_by(&self, logged: Logged<'a>) -> Option<usize> {
        let Logged {
            index,
            agent,
            phase,
        } = logged;
        self.open
            .find(agent, phase.skill.as_deref())
            .or_else(|| self.correctable_run(logged))
            .or_else(|| self.open.helped_by(agent, phase, index))
            .filter(|&at| !self.restarts(&self.runs[at], phase))
    }

    /// The run that the agent closed with a disputed pass, if this event can still be part of it.
    fn correctable_run(&self, logged: Logged<'a>) -> Option<usize> {
        let at = *self
            .latest_runs
            .get(&(logged.agent, logged.phase.skill.clone()))?;
        let closing = self.disputes.get(&(logged.agent, at))?.closing?;
        let is_reloaded = self.loads.is_loaded_after(&self.runs[at].skill, closing);
        (!is_reloaded && !is_start(logged.phase)).then_some(at)
    }

    /// Whether an event starts the skill over: with no phase, or with its first after a reload.
    fn restarts(&self, run: &Run, phase: &Phase) -> bool {
        let last = run.events.last();
        let reloaded = last.is_some_and(|&last| self.loads.is_loaded_after(&run.skill, last));
        let is_first_phase = run.attempts.first().map(|first| &first.phase) == phase.phase.as_ref();
        phase.status == Some(Status::Started)
            && (phase.phase.is_none() || reloaded && is_first_phase)
    }

    fn start_run(&mut self, logged: Logged<'a>) -> usize {
        let at = self.runs.len();
        let skill = logged.phase.skill.as_deref().unwrap_or(UNNAMED);
        self.open.start(logged.agent, skill, at);
        let started = (logged.phase.status == Some(Status::Started)).then_some(logged.index);
        let from = started.unwrap_or(self.phase_start(logged.agent));
        let load = self.loads.latest(skill);
        self.runs.push(Run {
            skill: skill.into(),
            load: load.map(|(_, load)| load.clone()),
            began: started.or(load.map(|(index, _)| index)),
            from,
            ..Default::default()
        });
        at
    }

    /// Records the start or end of a phase, and returns the verdict if it is a pass.
    fn add_attempt(&mut self, at: usize, logged: Logged<'a>) -> Option<Evidence> {
        let Logged {
            index,
            agent,
            phase,
        } = logged;
        let status = phase.status?;
        if status == Status::Started && phase.phase.is_none() {
            return None;
        }
        let name = phase.phase.as_deref().unwrap_or(UNNAMED);
        let corrected = self
            .disputes
            .get_mut(&(agent, at))
            .and_then(|disputes| disputes.phases.remove(name))
            .filter(|pass| !self.loads.is_loaded_after(&self.runs[at].skill, pass.index));
        let since = corrected
            .as_ref()
            .map_or(self.phase_start(agent), |pass| pass.since);
        let evidence = self.judge(at, logged, status, since);
        if is_disputed(evidence.as_ref()) {
            let disputes = self.disputes.entry((agent, at)).or_default();
            disputes.phases.insert(name, DisputedPhase { index, since });
        }

        let run = &mut self.runs[at];
        let was_open = run.open_phases.remove(name);
        if status == Status::Started {
            run.open_phases.insert(name.into());
        }
        let mut earlier = run.attempts.iter_mut();
        let replaced = match corrected {
            _ if was_open => earlier.rfind(|start| start.phase == name && start.status.is_none()),
            Some(pass) => earlier.rfind(|attempt| attempt.index == pass.index),
            None => None,
        };
        let attempt = Attempt {
            phase: name.into(),
            index,
            status: phase.ends_phase(),
            evidence: evidence.clone(),
        };
        match replaced {
            Some(replaced) => *replaced = attempt,
            None => run.attempts.push(attempt),
        }
        evidence
    }

    /// Returns the verdict if the status is a pass.
    fn close_run(&mut self, at: usize, logged: Logged<'a>, status: Status) -> Option<Evidence> {
        let evidence = self.judge(at, logged, status, self.runs[at].from);
        self.open.close(at);
        let run = &mut self.runs[at];
        let disputes = self.disputes.entry((logged.agent, at)).or_default();
        run.corrected.extend(disputes.closing);
        disputes.closing = is_disputed(evidence.as_ref()).then_some(logged.index);
        run.final_status = Some(status);
        run.evidence = evidence.clone();
        evidence
    }

    fn judge(&self, at: usize, logged: Logged, status: Status, since: usize) -> Option<Evidence> {
        let claim = Claim {
            since,
            expect: logged.phase.expect.unwrap_or_default(),
            ..Claim::at(self.facts, logged.index)
        };
        let evidence = (status == Status::Pass).then(|| judge::judge(&claim, self.facts))?;
        if evidence.verdict == Verdict::Contradicted && self.is_bystander(&self.runs[at], &claim) {
            let fact = format!("{}, but this skill changed no file", evidence.fact());
            return Some(Evidence::new(Verdict::Unverified, fact, evidence.calls));
        }
        Some(evidence)
    }

    /// Whether a run need not answer for the failing checks. It changed no file, and either they
    /// failed before it began, or its job is only to report them.
    fn is_bystander(&self, run: &Run, claim: &Claim) -> bool {
        let Some(began) = run.began.filter(|_| claim.expect == Expect::Pass) else {
            return false;
        };
        let saw_a_failure = || {
            let latest = Latest::at(claim, self.facts).runs;
            let mut own = latest.iter().filter(|latest| latest.run.index >= began);
            own.any(|latest| latest.seen.result == CheckResult::Failed)
        };
        let mut edits = self.facts.checks().edits_between((began, 0), claim.at);
        edits.next().is_none() && (run.only_reports() || !saw_a_failure())
    }

    fn phase_start(&self, agent: Agent<'a>) -> usize {
        self.phase_starts.get(&agent).copied().unwrap_or(0)
    }
}

fn is_start(phase: &Phase) -> bool {
    [phase.status, phase.final_status].contains(&Some(Status::Started))
}

fn is_disputed(evidence: Option<&Evidence>) -> bool {
    evidence
        .is_some_and(|evidence| matches!(evidence.verdict, Verdict::Contradicted | Verdict::Stale))
}
