//! From the runs on some files, or near to them, to each kind's state in words.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Files, Found, FoundRun, Target, Wanted};
use crate::analysis::judge::{Claim, State, States};
use crate::config::Settings;
use crate::facts::checks::Pool;
use crate::features::fingerprint::Difference;
use crate::features::usual_command;
use crate::model::ClaimKind;
use crate::shell::Dialect;
use crate::shell::checks::{CheckResult, Coverage, Extent};
use crate::util::text;
use crate::util::time::Time;

/// How many of the files that differ are listed.
const MOST_DIFFERING: usize = 20;

#[derive(Debug, Clone, Serialize)]
pub struct Checks {
    pub tests: KindCheck,
    pub build: KindCheck,
    pub lint: KindCheck,
}

#[derive(Debug, Clone, Serialize)]
pub struct KindCheck {
    pub state: State,
    /// The fact, and then the step that would settle it.
    pub reason: String,
    /// The deciding run's, as are the next four.
    pub command: Option<String>,
    pub session_id: Option<String>,
    pub n: Option<usize>,
    pub ts: Option<Time>,
    pub counts: Option<Counts>,
    /// A check both passed and failed on these files.
    pub flaky: bool,
    /// Where nothing ran on these files, those that the nearest run had otherwise.
    pub differs: Vec<String>,
    /// The line that would settle it, if one is known.
    pub settle: Option<String>,
    #[serde(skip)]
    pub fact: String,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Counts {
    pub passed: Option<u64>,
    pub failed: u64,
    pub skipped: u64,
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let all = [
            (self.failed, "failed"),
            (self.passed.unwrap_or(0), "passed"),
            (self.skipped, "skipped"),
        ];
        let parts = all.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(parts.map(|(count, what)| format!("{count} {what}")));
        f.write_str(&parts.join(", "))
    }
}

impl Checks {
    pub fn all(&self) -> [(ClaimKind, &KindCheck); 3] {
        [
            (ClaimKind::Tests, &self.tests),
            (ClaimKind::Build, &self.build),
            (ClaimKind::Lint, &self.lint),
        ]
    }
}

impl KindCheck {
    fn new(state: State, fact: String) -> Self {
        Self {
            state,
            reason: fact.clone(),
            command: None,
            session_id: None,
            n: None,
            ts: None,
            counts: None,
            flaky: false,
            differs: Vec::new(),
            settle: None,
            fact,
        }
    }

    fn of_run(state: State, fact: String, found: &FoundRun) -> Self {
        let seen = &found.run.seen;
        Self {
            command: Some(seen.check.name.clone()),
            session_id: Some(found.session_id.clone()),
            n: Some(found.n),
            ts: found.run.ts,
            counts: seen.tally().map(|tally| Counts {
                passed: tally.passed,
                failed: tally.failures(),
                skipped: tally.skipped,
            }),
            ..Self::new(state, fact)
        }
    }

    /// Whether its state and its run say it all.
    pub fn is_plain(&self) -> bool {
        matches!(self.state, State::Passed | State::Failed) && !self.flaky
    }

    /// Whether there is more to say than that nothing ran.
    pub fn is_notable(&self) -> bool {
        self.state != State::NotRun || !self.differs.is_empty()
    }
}

impl Found {
    /// The checks of each commit, and of the working tree if it has uncommitted changes.
    pub fn states(&self, wanted: &Wanted, settings: &Settings) -> (Vec<Checks>, Option<Checks>) {
        let usual = ClaimKind::ALL.map(|kind| self.usual_line(kind, wanted));
        let of_target = |(at, target): (usize, &Target)| {
            let runs = Vec::from_iter(self.exact.get(&at).into_iter().flatten().rev());
            let pool = Pool::new(runs.iter().map(|found| &found.run).collect());
            let facts = pool.facts(settings);
            let states = States::at(&Claim::at_end(&facts), &facts);
            let [tests, build, lint] = ClaimKind::ALL.map(|kind| {
                let state = states.of(kind);
                let mut line = usual[kind as usize].as_deref();
                let mut disturbed = self.disturbed.get(&at).into_iter().flatten();
                let check = match (state.run, disturbed.find(|it| it.run.seen.is_of(kind))) {
                    (Some((index, _)), _) => {
                        // A pass that is too narrow needs a wider run. Any other needs itself again.
                        if runs[index].run.seen.result != CheckResult::Passed {
                            line = Some(&runs[index].line);
                        }
                        decided(kind, state.state, state.fact(), index, &runs)
                    }
                    (None, Some(found)) => of_disturbed(found),
                    (None, None) => self.without_run(kind, target, wanted),
                };
                with_advice(check, line, target, wanted)
            });
            Checks { tests, build, lint }
        };
        let mut all = Vec::from_iter(wanted.targets.iter().enumerate().map(of_target));
        let last = wanted.targets.last().map(|target| &target.files);
        let uncommitted = all.pop_if(|_| matches!(last, Some(Files::WorkingTree(_))));
        (all, uncommitted)
    }

    /// The latest line that ran the whole of a kind here, or else what the project's files suggest.
    fn usual_line(&self, kind: ClaimKind, wanted: &Wanted) -> Option<String> {
        let all = self.exact.values().chain(self.near.values()).flatten();
        let whole = all.filter(|FoundRun { run, .. }| {
            run.seen.is_of(kind) && run.extent() == Extent::Whole && !run.seen.check.runs_hooks()
        });
        match whole.max_by_key(|found| found.order()) {
            Some(latest) => Some(latest.line.clone()),
            None => usual_command::of_project(kind, &wanted.root),
        }
    }

    fn without_run(&self, kind: ClaimKind, target: &Target, wanted: &Wanted) -> KindCheck {
        let Some(version) = target.version(&wanted.versions) else {
            return KindCheck::new(State::Unknown, "git cannot list its files".into());
        };
        let near = target.near.iter().filter_map(|id| self.near.get(id));
        let near = near.flatten().filter(|found| found.run.seen.is_of(kind));
        let misses =
            near.filter_map(|it| Some((wanted.versions.differences(version, &it.files)?, it)));
        let nearest = misses.min_by_key(|(files, found)| (files.len(), Reverse(found.order())));
        let Some((files, found)) = nearest else {
            let what = match kind {
                ClaimKind::Tests => "test run",
                ClaimKind::Build => "build",
                ClaimKind::Lint => "lint",
            };
            return KindCheck::new(
                State::NotRun,
                format!("no {what} is recorded on these files"),
            );
        };
        let did = match (found.run.seen.result, kind) {
            (CheckResult::Failed, _) => "failed",
            (_, ClaimKind::Tests) => "tested",
            (_, ClaimKind::Build) => "built",
            (_, ClaimKind::Lint) => "linted",
        };
        let named = files.iter().take(MOST_DIFFERING);
        KindCheck {
            differs: named.map(|(_, path)| (*path).into()).collect(),
            ..KindCheck::new(State::NotRun, format!("{did} {}", how(&files, target)))
        }
    }
}

/// `runs` are oldest first, and the one at `index` decides. `why` is the judge's own fact.
fn decided(
    kind: ClaimKind,
    state: State,
    why: &str,
    index: usize,
    runs: &[&FoundRun],
) -> KindCheck {
    let name = |found: &FoundRun| text::code(&found.run.seen.check.name, 80);
    let found = runs[index];
    let mut fact = match state {
        State::Passed | State::Failed => format!("{} {state} on these files", name(found)),
        _ => why.to_owned(),
    };
    let ended = |result| {
        let runs = runs.iter().filter(move |it| it.run.seen.result == result);
        runs.filter(|it| it.run.seen.is_of(kind))
    };
    let flaky = ended(CheckResult::Failed).find(|failure| {
        let mut passes = ended(CheckResult::Passed);
        passes.any(|pass| pass.run.seen.coverage_of(&failure.run.seen) == Coverage::Whole)
    });
    if let Some(failure) = flaky {
        fact += &format!(
            "; {} is flaky there: it both passed and failed",
            name(failure)
        );
    }
    KindCheck {
        flaky: flaky.is_some(),
        ..KindCheck::of_run(state, fact, found)
    }
}

fn of_disturbed(found: &FoundRun) -> KindCheck {
    let name = text::code(&found.run.seen.check.name, 80);
    let files = found.files.changed_during.first();
    let files = files.map_or("files".into(), |file| text::code(file, 80));
    let fact = format!(
        "{name} started on these files, but {files} changed while it ran; \
         have git ignore whatever the check itself writes"
    );
    KindCheck::of_run(State::Unknown, fact, found)
}

/// "with `tax.py`, which the commit lacks, and another `cart.py`".
fn how(files: &[(Difference, &str)], target: &Target) -> String {
    let owner = match target.files {
        Files::Commit(_) => "the commit",
        Files::WorkingTree(_) => "the working tree",
    };
    let words = |group: &[(Difference, &str)]| {
        let mut named = Vec::from_iter(group.iter().take(2).map(|it| text::code(it.1, 80)));
        match group.len() {
            ..3 => {}
            all => named = vec![named.join(", "), format!("{} more", all - 2)],
        }
        let named = named.join(" and ");
        match group[0].0 {
            Difference::OnlyInRun => format!("with {named}, which {owner} lacks"),
            Difference::Changed => format!("with other contents in {named}"),
            Difference::OnlyInVersion => format!("without {named}, which {owner} has"),
        }
    };
    Vec::from_iter(files.chunk_by(|a, b| a.0 == b.0).map(words)).join(", and ")
}

fn with_advice(
    mut check: KindCheck,
    usual: Option<&str>,
    target: &Target,
    wanted: &Wanted,
) -> KindCheck {
    let is_open = !matches!(check.state, State::Passed | State::Failed);
    check.settle = usual.filter(|_| is_open).map(through_run);
    if let Some(line) = &check.settle {
        let first = match &target.files {
            Files::Commit(id) if wanted.clean_head.as_ref() != Some(id) => {
                "check out just this commit and "
            }
            _ => "",
        };
        check.reason += &format!("; to settle it, {first}run {}", text::code(line, 400));
    }
    check
}

/// A line as `sesslog run` takes it.
fn through_run(line: &str) -> String {
    let first = line.split(' ').next().unwrap_or_default();
    if line.contains("sesslog run ") {
        line.into()
    } else if first.contains('=') || line.contains('<') || line.contains("&&") {
        format!("sesslog run -- sh -c {}", Dialect::Posix.quote(line))
    } else {
        format!("sesslog run -- {line}")
    }
}
