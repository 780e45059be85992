//! Pass rates for each skill, and what was observed of each use.

use anyhow::Result;
use serde::Serialize;

use crate::analysis::comparison::{self, Comparison};
use crate::analysis::observed::{self, Observed};
use crate::analysis::skill_uses;
use crate::analysis::stats::{self, Grouping, SkillStats};
use crate::config::App;
use crate::facts::Facts;
use crate::timeline::catalog;
use crate::timeline::filter::Filter;
use crate::util::jsonl::ReadProblems;

#[derive(Serialize)]
pub struct Report {
    /// Only the skills that logged a run.
    pub skills: Vec<SkillStats>,
    pub observed: Vec<Observed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparisons: Option<Vec<Comparison>>,
}

pub fn report(app: &App, filter: &Filter, by: Option<Grouping>) -> Result<(Report, ReadProblems)> {
    let (sessions, problems) = catalog::collect(app, filter, |session| {
        let facts = Facts::of(&session, &app.settings);
        (
            stats::runs_in(&facts, filter),
            skill_uses::uses_in(&facts, filter),
        )
    })?;
    let (mut runs, mut uses) = (Vec::new(), Vec::new());
    for (its_runs, its_uses) in sessions {
        runs.extend(its_runs);
        uses.extend(its_uses);
    }
    let report = Report {
        comparisons: (by == Some(Grouping::Version)).then(|| comparison::of(&runs, &uses)),
        observed: observed::count(&uses, by),
        skills: stats::count(runs, by),
    };
    Ok((report, problems))
}
