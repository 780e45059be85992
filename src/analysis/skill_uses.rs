//! Each use of a skill, and what the record shows from its load to the end of that turn.
//!
//! The skill need not log anything. In return, nothing here says that it reached its aim.

use std::collections::HashSet;

use super::cost::Dollars;
use super::judge::{self, Claim, Verdict};
use crate::facts::{Facts, turns};
use crate::hosts;
use crate::model::{Event, EventKind, Skill, Usage};
use crate::shell::failure::FailureKind;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, active_ms};
use crate::util::time::Time;

#[derive(Debug, Clone)]
pub struct SkillUse {
    pub load: Skill,
    pub ts: Option<Time>,
    pub repository: Option<String>,
    pub model: Option<String>,
    pub checks: Ending,
    pub work: Work,
    /// `None` if no next prompt is recorded.
    pub corrected: Option<bool>,
}

/// How the checks stood at the end of the turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Green,
    Red,
    /// Files changed after they ran.
    Stale,
    /// They ran, but the record does not settle their result.
    Unclear,
    NotRun,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Work {
    pub calls: usize,
    /// The failed calls, less those that the user refused or interrupted.
    pub failed_calls: usize,
    pub unknown_calls: usize,
    pub refusals: usize,
    pub interrupted: bool,
    pub ms: Option<u64>,
    /// The tokens, without cache reads.
    pub tokens: Option<u64>,
    pub dollars: Dollars,
}

/// The uses in one session that pass a filter.
pub fn uses_in(facts: &Facts, filter: &Filter) -> Vec<SkillUse> {
    if facts.session.skills().next().is_none() {
        return Vec::new();
    }
    let mut uses = of(facts);
    uses.retain(|used| filter.period.holds(used.ts) && filter.passes_skill(&used.load.skill));
    uses
}

fn of(facts: &Facts) -> Vec<SkillUse> {
    let session = facts.session;
    let repository = session.repository();
    let models = models(session);
    let mut uses = Vec::new();
    for turn in turns(facts) {
        // Each use runs to the end of the turn, so going backwards counts each event once.
        let mut work = Work::default();
        let mut end = turn.events.len() - 1;
        for (position, load) in turn.loads(session).into_iter().rev() {
            work.add(session, &turn.events[position..=end], turn.agent_id);
            end = position;
            let index = turn.events[position];
            uses.push(SkillUse {
                load: load.clone(),
                ts: session.events[index].ts,
                repository: repository.clone(),
                model: models[index].cloned(),
                checks: turn.checks_since(index, facts),
                work: work.clone(),
                corrected: turn.is_corrected_after(index, facts),
            });
        }
    }
    uses
}

/// One use of each of these, which lasts the whole session. Its turns are no independent trials.
pub fn of_whole_session(facts: &Facts, loads: Vec<Skill>) -> Vec<SkillUse> {
    let session = facts.session;
    let events = (0..session.events.len()).filter(|at| turns::is_work(&session.events[*at]));
    let whole = Stretch {
        agent_id: None,
        events: events.collect(),
    };
    let Some(&first) = whole.events.first().filter(|_| !loads.is_empty()) else {
        return Vec::new();
    };
    let mut work = Work::default();
    work.add(session, &whole.events, None);
    let later = (first + 1..session.events.len()).filter(|at| session.events[*at].is_request());
    let used = SkillUse {
        load: Skill::default(),
        ts: session.started(),
        repository: session.repository(),
        model: session.context.model.clone(),
        checks: whole.checks_since(first, facts),
        work,
        corrected: later.map(|at| facts.is_correction(at)).max(),
    };
    let of = |load| SkillUse {
        load,
        ..used.clone()
    };
    loads.into_iter().map(of).collect()
}

/// The skill that each of a session's replies worked under: the latest that its turn had loaded.
/// A subagent works under its parent's until it loads one itself.
pub fn skill_of_each_reply<'a>(facts: &Facts<'a>) -> Vec<Option<&'a str>> {
    let session = facts.session;
    let mut skills = vec![None; session.usage.len()];
    for turn in turns(facts) {
        let time = |index: &usize| session.events[*index].ts;
        let end = turn.events.iter().filter_map(time).max();
        for (position, load) in turn.loads(session) {
            let start = turn.events[position..].iter().find_map(time);
            for (index, _) in replies_between(session, start, end, turn.agent_id) {
                skills[index] = Some(load.skill.as_str());
            }
        }
    }
    skills
}

/// The replies after one time and up to another, with their indexes. The main agent's take in
/// those of its subagents.
fn replies_between<'a>(
    session: &'a Session,
    from: Option<Time>,
    to: Option<Time>,
    agent_id: Option<&'a str>,
) -> impl Iterator<Item = (usize, &'a Usage)> {
    let first = session.usage.partition_point(|used| used.ts <= from);
    (first..)
        .zip(&session.usage[first..])
        .take_while(move |(_, used)| used.ts <= to)
        .filter(move |(_, used)| agent_id.is_none() || used.agent_id.as_deref() == agent_id)
}

/// The main agent's model at each event.
fn models(session: &Session) -> Vec<Option<&String>> {
    let mut model = session.context.model.as_ref();
    let mut models = Vec::new();
    for event in &session.events {
        if let Some(context) = event.context.as_ref().filter(|_| event.is_main()) {
            model = context.model.as_ref().or(model);
        }
        models.push(model);
    }
    models
}

/// The work on one request, that of subagents included, or all the work of one subagent.
struct Stretch<'a> {
    agent_id: Option<&'a str>,
    events: Vec<usize>,
}

fn turns<'a>(facts: &Facts<'a>) -> Vec<Stretch<'a>> {
    let session = facts.session;
    let is_work = |index: &usize| turns::is_work(&session.events[*index]);
    let of_main = facts.turns().all().map(|events| Stretch {
        agent_id: None,
        events: events.filter(is_work).collect(),
    });
    let mut turns: Vec<_> = of_main.collect();
    for mut events in session.by_agent().into_iter().skip(1) {
        let agent_id = session.events[events[0]].agent_id.as_deref();
        events.retain(is_work);
        turns.push(Stretch { agent_id, events });
    }
    turns.retain(|turn| !turn.events.is_empty());
    turns
}

impl Stretch<'_> {
    /// Each skill's first load by the turn's own agent, with its position in `events`.
    fn loads<'s>(&self, session: &'s Session) -> Vec<(usize, &'s Skill)> {
        let mut seen = HashSet::new();
        let mut loads = Vec::new();
        for (position, &index) in self.events.iter().enumerate() {
            let event = &session.events[index];
            if let Some(load) = event.skill()
                && event.agent_id.as_deref() == self.agent_id
                && seen.insert(&load.skill)
            {
                loads.push((position, load));
            }
        }
        loads
    }

    fn checks_since(&self, load: usize, facts: &Facts) -> Ending {
        let session = facts.session;
        let last = self.events.last().copied().unwrap_or(load);
        let event = &session.events[last];
        let then = Claim::at(facts, last);
        let claim = Claim {
            at: last + 1,
            since: load,
            agent_id: self.agent_id,
            files: if turns::ends_work(event) {
                then.files
            } else {
                [None; 2]
            },
            ..then
        };
        let evidence = judge::judge(&claim, facts);
        match evidence.verdict {
            Verdict::Verified => Ending::Green,
            Verdict::Contradicted => Ending::Red,
            Verdict::Stale => Ending::Stale,
            Verdict::Unverified if evidence.calls.is_empty() => Ending::NotRun,
            Verdict::Unverified => Ending::Unclear,
        }
    }

    /// Whether the next prompt corrects the agent. The one that asked for the skill is not it.
    fn is_corrected_after(&self, load: usize, facts: &Facts) -> Option<bool> {
        let events = &facts.session.events;
        let is_own = |index: usize| {
            facts.turns().until(index).last() == Some(&load) && !facts.turns().is_joined_by(index)
        };
        let mut later = (load + 1..events.len()).filter(|index| !is_own(*index));
        let next = later.find(|index| events[*index].is_request());
        Some(
            facts
                .prompt(next.filter(|_| self.agent_id.is_none())?)?
                .corrects,
        )
    }
}

impl Work {
    /// Adds what came after the first of these events, up to the last.
    fn add(&mut self, session: &Session, indexes: &[usize], agent_id: Option<&str>) {
        let events: Vec<_> = indexes.iter().map(|&at| &session.events[at]).collect();
        for event in &events[1..] {
            self.count(event);
        }
        let times = || events.iter().filter_map(|event| event.ts);
        let Some((from, to)) = times().min().zip(times().max()) else {
            return;
        };
        if events.len() > 1 {
            self.ms = Some(self.ms.unwrap_or(0) + active_ms(events.iter().copied()));
        }
        for (_, reply) in replies_between(session, Some(from), Some(to), agent_id) {
            self.tokens = Some(
                reply
                    .tokens
                    .fresh()
                    .saturating_add(self.tokens.unwrap_or(0)),
            );
            self.dollars.count(reply, &session.prices);
        }
    }

    fn count(&mut self, event: &Event) {
        self.interrupted |= matches!(event.kind, EventKind::Interrupt);
        let Some(call) = event.tool() else {
            return;
        };
        self.calls += 1;
        self.unknown_calls += usize::from(call.is_unknown());
        match hosts::cause_of(call).map(|cause| cause.kind) {
            Some(FailureKind::Interrupted) => self.interrupted = true,
            Some(FailureKind::RejectedByUser) => self.refusals += 1,
            _ => self.failed_calls += usize::from(call.failed()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::{Timeline, facts};
    use crate::model::{DeniedBy, Outcome, PromptSource, ToolCall};

    fn uses(timeline: Timeline) -> Vec<SkillUse> {
        let session = timeline.build();
        of(&facts(&session))
    }

    fn loaded() -> Timeline {
        Timeline::new().prompt("fix the cart").skill("debug")
    }

    fn pass(timeline: Timeline) -> Timeline {
        timeline.shell("pytest", 0, "1 passed in 0.1s")
    }

    fn fail(timeline: Timeline) -> Timeline {
        timeline.shell("pytest", 1, "1 failed in 0.1s")
    }

    #[test]
    fn judges_the_checks_between_the_load_and_the_end_of_the_turn() {
        let queued = EventKind::Prompt {
            text: Some("and the docs".into()),
            via: PromptSource::Queued,
        };
        let typed = Timeline::new().skill("debug").prompt("/debug the cart");
        for (timeline, expected) in [
            (pass(fail(loaded())), Ending::Green),
            (pass(fail(loaded()).prompt("go on")), Ending::Red),
            (pass(fail(loaded()).event(queued)), Ending::Green),
            (pass(typed), Ending::Green),
            (pass(loaded()).edit("cart.py"), Ending::Stale),
            (loaded().background("a", "pytest"), Ending::Unclear),
            (pass(Timeline::new()).skill("debug"), Ending::NotRun),
            (fail(Timeline::new()).skill("debug"), Ending::NotRun),
        ] {
            assert_eq!(uses(timeline)[0].checks, expected);
        }
    }

    #[test]
    fn counts_a_skill_once_in_a_turn_and_never_in_an_undone_one() {
        let timeline = loaded()
            .skill("debug")
            .undone(|turn| turn.prompt("again").skill("debug"));
        assert_eq!(uses(timeline).len(), 1);
    }

    #[test]
    fn gives_each_skill_the_work_after_its_own_load() {
        let refused = ToolCall {
            outcome: Outcome::Denied,
            denied_by: Some(DeniedBy::Person),
            ..ToolCall::default()
        };
        let timeline = fail(loaded()).skill("ship").call(refused).interrupt();
        let uses = uses(timeline.prompt("No, that's not it."));
        let ship = Work {
            calls: 1,
            failed_calls: 0,
            refusals: 1,
            interrupted: true,
            ms: Some(2000),
            ..Work::default()
        };
        let debug = Work {
            calls: 2,
            failed_calls: 1,
            ms: Some(4000),
            ..ship.clone()
        };
        assert_eq!([&uses[0].work, &uses[1].work], [&ship, &debug]);
        assert_eq!(uses[0].corrected, Some(true));
    }

    #[test]
    fn a_subagents_use_holds_only_its_own_work() {
        let timeline = Timeline::new()
            .prompt("fix the cart")
            .agent("a", |agent| pass(agent.skill("debug")));
        let uses = uses(fail(timeline).prompt("wrong"));
        assert_eq!(uses.len(), 1);
        assert_eq!(uses[0].checks, Ending::Green);
        assert_eq!(uses[0].work.failed_calls, 0);
        assert_eq!(uses[0].corrected, None);
    }
}
