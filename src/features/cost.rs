//! Tokens and dollars, added up by period, project, branch, model, session or skill.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::cost::Dollars;
use crate::analysis::skill_uses;
use crate::config::App;
use crate::config::prices::Prices;
use crate::facts::Facts;
use crate::hosts::Detail;
use crate::model::{Tokens, Usage};
use crate::timeline::catalog;
use crate::timeline::filter::Filter;
use crate::util::jsonl::ReadProblems;
use crate::util::time::Period;

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum By {
    Day,
    Week,
    Month,
    Project,
    Branch,
    Model,
    Session,
    Skill,
}

impl By {
    pub fn is_period(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }
}

#[derive(Serialize)]
pub struct Report {
    pub by: By,
    pub period: Period,
    pub prices_as_of: &'static str,
    /// Periods in order, and anything else with the dearest first. Each reply is in one row.
    pub rows: Vec<Row>,
    pub total: Spent,
}

#[derive(Default, Serialize)]
pub struct Row {
    /// What its replies have in common, or `None` for those that lack it. A week goes by its Monday.
    pub key: Option<String>,
    /// The project, in a row of a branch. Each has a `main` of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The session's title, in a row of one session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(flatten)]
    pub spent: Spent,
}

#[derive(Default, Serialize)]
pub struct Spent {
    #[serde(flatten)]
    pub dollars: Dollars,
    /// The tokens of all replies, with a price or without.
    pub tokens: Tokens,
    pub web_searches: u64,
    pub replies: usize,
    pub sessions: usize,
}

impl Spent {
    /// Adds a reply of the one session that this covers.
    fn count(&mut self, reply: &Usage, prices: &Prices) {
        self.dollars.count(reply, prices);
        self.tokens = self.tokens.plus(reply.tokens);
        self.web_searches += u64::from(reply.billing.web_searches);
        self.replies += 1;
        self.sessions = 1;
    }

    fn add(&mut self, other: &Self) {
        self.dollars.add(&other.dollars);
        self.tokens = self.tokens.plus(other.tokens);
        self.web_searches += other.web_searches;
        self.replies += other.replies;
        self.sessions += other.sessions;
    }
}

/// The filter's period and model select replies. The rest of it selects sessions.
pub fn report(app: &App, filter: Filter, by: By) -> Result<(Report, ReadProblems)> {
    let filter = filter.needing(Detail::Outcomes);
    let mut rows: BTreeMap<_, Row> = BTreeMap::new();
    let mut total = Spent::default();
    let mut sessions = 0;
    let extract = |session| rows_of(&Facts::of(&session, &app.settings), &filter, by);
    let problems = catalog::scan(app, &filter, extract, |own| {
        sessions += usize::from(!own.is_empty());
        for row in own {
            total.add(&row.spent);
            rows.entry((row.key.clone(), row.project.clone()))
                .and_modify(|known| known.spent.add(&row.spent))
                .or_insert(row);
        }
        Ok(())
    })?;
    total.sessions = sessions;
    let mut rows: Vec<_> = rows.into_values().collect();
    if !by.is_period() {
        rows.sort_by_key(|row| Reverse((row.spent.dollars.usd, row.spent.tokens.total())));
    }
    let report = Report {
        by,
        period: filter.period,
        prices_as_of: Prices::as_of(),
        rows,
        total,
    };
    Ok((report, problems))
}

fn rows_of(facts: &Facts, filter: &Filter, by: By) -> Vec<Row> {
    let session = facts.session;
    let project = matches!(by, By::Project | By::Branch)
        .then(|| session.repository())
        .flatten();
    let skills = (by == By::Skill).then(|| skill_uses::skill_of_each_reply(facts));
    let key = |index: usize, reply: &Usage| match by {
        By::Day => reply.ts.map(|time| time.local("%Y-%m-%d")),
        By::Week => reply.ts.map(|time| time.start_of_week().local("%Y-%m-%d")),
        By::Month => reply.ts.map(|time| time.local("%Y-%m")),
        By::Project => project.clone(),
        By::Branch => {
            let first = session.context.branch.as_deref();
            reply.branch.as_deref().or(first).map(Into::into)
        }
        By::Model => reply.model.as_deref().map(Into::into),
        By::Session => Some(session.id.clone()),
        By::Skill => skills.as_ref()?[index].map(Into::into),
    };
    let mut groups: BTreeMap<Option<String>, Spent> = BTreeMap::new();
    for (index, reply) in session.usage.iter().enumerate() {
        if reply.tokens.total() > 0
            && filter.period.holds(reply.ts)
            && filter.passes_model(reply.model.as_deref())
        {
            let group = groups.entry(key(index, reply)).or_default();
            group.count(reply, &session.prices);
        }
    }
    let row = |(key, spent): (Option<String>, _)| Row {
        project: project
            .clone()
            .filter(|_| by == By::Branch && key.is_some()),
        key,
        title: (by == By::Session).then(|| session.title()).flatten(),
        spent,
    };
    groups.into_iter().map(row).collect()
}
