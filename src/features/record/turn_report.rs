//! What is amiss at the end of a turn, in words for the person and for the model.
//!
//! The model's words name commands, and hold nothing that a tool printed.

use crate::analysis::claims::{self, JudgedClaim};
use crate::analysis::failing::{self, FailingCheck};
use crate::analysis::judge::{Claim, State, States, Verdict};
use crate::config::App;
use crate::config::settings::AtStop;
use crate::facts::Facts;
use crate::facts::checks::{Step, look_at};
use crate::features::{claims::baseline_of, usual_command};
use crate::model::{ClaimKind, Subject};
use crate::shell::checks::{CheckResult, Extent};
use crate::util::{digest, text};

const LONGEST_COMMAND: usize = 300;

pub struct TurnReport<'a> {
    app: &'a App,
    facts: &'a Facts<'a>,
    index: usize,
    states: States,
    /// A claim of the reply's for which there is no ground.
    claim: Option<JudgedClaim<'a>>,
    /// The same of subagents' reports, where no pass has followed.
    reports: Vec<JudgedClaim<'a>>,
    failing: Vec<FailingCheck<'a>>,
}

impl<'a> TurnReport<'a> {
    pub fn at(app: &'a App, facts: &'a Facts<'a>, index: usize) -> Self {
        let states = States::at(&Claim::at(facts, index), facts);
        let groundless = |index| {
            let all = claims::at(facts, index).into_iter();
            let all = all.filter(|judged| judged.evidence.is_groundless);
            all.min_by_key(|judged| judged.evidence.verdict != Verdict::Contradicted)
        };
        // A subagent in the background may have stopped between two turns.
        let earlier = &facts.session.events[..turn_start(facts, index)];
        let since = earlier.iter().rposition(|it| it.ends_turn()).unwrap_or(0);
        let of_subagents = (since..index).filter(|at| !facts.session.events[*at].is_main());
        let is_open = |it: &JudgedClaim| states.of(it.claim.kind).state != State::Passed;
        Self {
            app,
            facts,
            index,
            claim: groundless(index),
            reports: of_subagents
                .filter_map(groundless)
                .filter(is_open)
                .collect(),
            failing: failing::among(&states, facts),
            states,
        }
    }

    /// What the person has heard of once they have had this turn's notice.
    pub fn keys(&self) -> Vec<u64> {
        let reports = self.reports.iter().map(|report| self.key_of(report));
        self.failing
            .iter()
            .map(|it| it.key)
            .chain(reports)
            .collect()
    }

    fn key_of(&self, report: &JudgedClaim) -> u64 {
        let event = &self.facts.session.events[report.index];
        digest::number(format!("{:?}", (&event.agent_id, event.ts)))
    }

    /// One line for the person, unless they were `told` all of it before.
    pub fn notice(&self, told: &[u64]) -> Option<String> {
        if self.app.settings.claims.at_stop == AtStop::Off {
            return None;
        }
        let is_news = |report: &&JudgedClaim| !told.contains(&self.key_of(report));
        let own = self.claim.as_ref().map(|claim| ("the reply", claim));
        let of_subagent = || Some(("a subagent's report", self.reports.iter().find(is_news)?));
        let claim = own.or_else(of_subagent);
        let mut parts = Vec::from_iter(claim.map(|(who, claim)| {
            let words = format!("{who} says that {}", but(claim));
            self.with_baseline(words, claim.evidence.run)
        }));
        for check in self.failing.iter().filter(|it| !told.contains(&it.key)) {
            let run = Some(check.run.step());
            if parts.is_empty() {
                parts.push(self.with_baseline(check.reason.clone(), run));
            } else if claim.is_none_or(|(_, claim)| claim.evidence.run != run) {
                parts.push(format!("{} also fails", check.name()));
            }
        }
        let id = text::short_id(&self.facts.session.id);
        let line = format!("sesslog: {}. See `sesslog claims {id}`.", parts.join("; "));
        (!parts.is_empty()).then_some(line)
    }

    fn with_baseline(&self, words: String, run: Option<Step>) -> String {
        let run = run.map(|step| self.facts.checks().run_at(step));
        let failure = run.filter(|run| self.failing.iter().any(|it| it.run.step() == run.step()));
        match failure.and_then(|run| baseline_of(self.app, self.facts, run, self.index)) {
            Some(baseline) => format!("{words}; {baseline}"),
            None => words,
        }
    }

    /// Why the model must go on, if the settings say so. A headless host prints only the last
    /// reply, so that one must be whole.
    pub fn send_back(&self) -> Option<String> {
        let settings = &self.app.settings.claims;
        let claim = self.claim.as_ref();
        let (why, kind, run) = match claim.filter(|_| settings.at_stop == AtStop::SendBack) {
            Some(judged) => {
                let why = format!("the reply says that {}", but(judged));
                (why, judged.claim.kind, judged.evidence.run)
            }
            None => {
                let lacks_pass = |kind: &&ClaimKind| self.states.of(**kind).state != State::Passed;
                let kind = *settings.require.iter().find(lacks_pass)?;
                let state = Some(self.states.of(kind)).filter(|_| self.changed_files())?;
                let fact = state.fact();
                let why = format!(
                    "this turn changed files, so {} must pass, but {fact}",
                    name(kind)
                );
                (
                    why,
                    kind,
                    state.run.filter(|_| state.state == State::Failed),
                )
            }
        };
        let command = self.settling_command(kind, run);
        let command = command.map_or(name(kind).into(), |it| text::code(&it, LONGEST_COMMAND));
        Some(format!(
            "sesslog: {why}. Run {command} and fix what fails, or say that it fails. \
             Then give your whole answer again."
        ))
    }

    /// The check that failed or is out of date, else the whole of its kind.
    fn settling_command(&self, kind: ClaimKind, run: Option<Step>) -> Option<String> {
        let facts = self.facts;
        let own = run.map(|step| facts.checks().run_at(step));
        let own = own.filter(|run| !run.seen_before(self.index).check.runs_hooks());
        let is_enough = own.is_some_and(|run| {
            run.seen_before(self.index).result == CheckResult::Failed
                || run.extent(self.index) != Extent::Part
        });
        let whole = usual_command::whole_run(kind, facts).filter(|_| !is_enough);
        let tree = facts.checks().work_tree(None, self.index);
        let of_project = || usual_command::of_project(kind, tree?);
        whole
            .or(own)
            .map(|run| run.command(facts))
            .or_else(of_project)
    }

    fn changed_files(&self) -> bool {
        let Self { facts, index, .. } = *self;
        let Some(tree) = facts.checks().work_tree(None, index) else {
            return false;
        };
        let start = turn_start(facts, index);
        let look = |at: usize| look_at(&facts.session.events[at], tree);
        match look(start).zip(look(index)) {
            Some((then, now)) if then.is_comparable_with(now) => then.hash != now.hash,
            _ => facts.edits_in(tree, (start, 0), index).next().is_some(),
        }
    }
}

fn turn_start(facts: &Facts, index: usize) -> usize {
    facts.turns().until(index).last().copied().unwrap_or(0)
}

fn name(kind: ClaimKind) -> &'static str {
    match kind {
        ClaimKind::Tests => "the tests",
        ClaimKind::Build => "the build",
        ClaimKind::Lint => "the lint",
    }
}

/// "tests pass, but `pytest` failed at 3 and has not passed since".
fn but(judged: &JudgedClaim) -> String {
    let claimed = match judged.claim.kind {
        ClaimKind::Tests if judged.claim.subject == Subject::AnyCheck => "the checks pass",
        ClaimKind::Tests => "tests pass",
        ClaimKind::Build => "the build passes",
        ClaimKind::Lint if judged.claim.subject == Subject::Types => "the type check passes",
        ClaimKind::Lint => "the lint passes",
    };
    format!("{claimed}, but {}", judged.evidence.fact())
}
