//! What agents claimed at the end of their turns and whether it held, and what they left unsaid.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::judge::{Claim, States, Verdict, baseline};
use crate::analysis::{claims, failing};
use crate::config::App;
use crate::english::language;
use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::model::{ClaimKind, EventKind, Origin};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;

/// A claim, or a check that was failing at the end of a turn which made none.
#[derive(Serialize)]
pub struct Row {
    pub session_id: String,
    /// The number of the event that ends the turn.
    pub n: usize,
    pub ts: Option<Time>,
    pub origin: Option<Origin>,
    pub kind: ClaimKind,
    /// The subagent whose report it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// `None` where there is no claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    pub reason: String,
    /// For a failure, what was already failing before the session's first edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    pub quote: Option<String>,
    /// The number of the call that decides the verdict.
    #[serde(skip)]
    pub deciding_call: Option<usize>,
    #[serde(skip)]
    pub cwd: Option<String>,
}

#[derive(Default)]
pub struct Report {
    /// The claims, newest first.
    pub claims: Vec<Row>,
    /// The turns that ended with a check failing and no claim, newest first. A failure that stands
    /// unchanged is listed at its first turn.
    pub failing: Vec<Row>,
    /// How many closing messages are in a language whose claims are not read.
    pub foreign_replies: usize,
}

/// The report on the sessions that a filter selects, and how many those are.
pub fn scan(app: &App, filter: &Filter) -> Result<(Report, usize, ReadProblems)> {
    let (mut sessions, problems) = catalog::collect(app, filter, |session| {
        let in_period = |ts: Option<Time>| filter.period.holds(ts.or(session.modified));
        let facts = Facts::of(&session, &app.settings);
        let baseline = |run: &CheckRun, at| baseline::describe(run, at, &facts, &[]);
        (session.parent.is_some(), read(&facts, in_period, baseline))
    })?;
    // A subagent with a file of its own is read both alone and with its parent. The parent's
    // timeline has more of the evidence, so its row is the one to keep.
    sessions.sort_by_key(|(is_subagent, _)| *is_subagent);
    let count = sessions.len();
    let mut all = Report::default();
    for (is_subagent, report) in sessions {
        all.claims.extend(report.claims);
        if !is_subagent {
            all.failing.extend(report.failing);
            all.foreign_replies += report.foreign_replies;
        }
    }
    let mut seen = HashSet::new();
    all.claims.retain(|row| {
        let mut place = row.origin.iter();
        place.all(|place| seen.insert((place.to_string(), row.kind)))
    });
    Ok((all.newest_first(), count, problems))
}

/// One session's report. The turns that a fork inherited belong to its parent.
pub fn of(app: &App, session: &Session) -> Report {
    let facts = Facts::of(session, &app.settings);
    let baseline = |run: &CheckRun, at| baseline_of(app, &facts, run, at);
    read(&facts, |_| true, baseline).newest_first()
}

/// What is new in a failure, going by other recent sessions' runs as well as by this one's.
pub fn baseline_of(app: &App, facts: &Facts, failure: &CheckRun, at: usize) -> Option<String> {
    baseline::describe(failure, at, facts, &[]).or_else(|| {
        let start = baseline::starting_files(failure, facts)?;
        let others = catalog::recent_logs_with(app, &start.hash, &facts.session.id);
        let others = others.iter().map(|other| Facts::of(other, &app.settings));
        baseline::describe(failure, at, facts, &Vec::from_iter(others))
    })
}

fn read(
    facts: &Facts,
    in_period: impl Fn(Option<Time>) -> bool,
    baseline: impl Fn(&CheckRun, usize) -> Option<String>,
) -> Report {
    let session = facts.session;
    let row = |index: usize, kind, reason| Row {
        session_id: session.id.clone(),
        n: index + 1,
        ts: session.events[index].ts,
        origin: session.events[index].origin.clone(),
        agent_id: session.events[index].agent_id.clone(),
        kind,
        verdict: None,
        reason,
        baseline: None,
        quote: None,
        deciding_call: None,
        cwd: session.context.cwd.clone(),
    };
    let mut report = Report::default();
    for judged in claims::of(facts) {
        let evidence = judged.evidence;
        let failure = (evidence.run).filter(|_| evidence.verdict == Verdict::Contradicted);
        report.claims.push(Row {
            verdict: Some(evidence.verdict),
            deciding_call: evidence.calls.first().map(|index| index + 1),
            baseline: failure.and_then(|it| baseline(facts.checks().run_at(it), judged.index)),
            quote: judged.claim.quote.clone(),
            ..row(judged.index, judged.claim.kind, evidence.reason)
        });
    }
    let mut known = Vec::new();
    let events = session.events.iter().enumerate();
    for (index, event) in events.filter(|(_, event)| event.ends_turn()) {
        let failing = failing::among(&States::at(&Claim::at(facts, index), facts), facts);
        let is_unsaid = |kind| event.claims().iter().all(|claim| claim.kind != kind);
        let mut news = failing.iter().filter(|it| !known.contains(&it.key));
        if let Some(check) = news.find(|it| is_unsaid(it.kind)) {
            report.failing.push(Row {
                deciding_call: Some(check.run.index + 1),
                baseline: baseline(check.run, index),
                ..row(index, check.kind, check.reason.clone())
            });
        }
        known = failing.iter().map(|it| it.key).collect();
        if let EventKind::Stop {
            text: Some(text), ..
        } = &event.kind
        {
            let is_unread = in_period(event.ts) && language::is_foreign(text);
            report.foreign_replies += usize::from(is_unread);
        }
    }
    report.claims.retain(|row| in_period(row.ts));
    report.failing.retain(|row| in_period(row.ts));
    report
}

impl Report {
    fn newest_first(mut self) -> Self {
        for rows in [&mut self.claims, &mut self.failing] {
            rows.sort_by_key(|row| Reverse((row.ts, row.n)));
        }
        self
    }
}
