//! Pass rates for each skill, and what was observed of each use.

use anyhow::Result;
use serde::Serialize;

use super::instruction_versions::{self, Instructions};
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
    /// The instruction files that changed, each counted as a skill that a session uses once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<InstructionReport>,
}

#[derive(Serialize)]
pub struct InstructionReport {
    pub observed: Vec<Observed>,
    pub comparisons: Vec<Comparison>,
}

pub fn report(app: &App, filter: &Filter, by: Option<Grouping>) -> Result<(Report, ReadProblems)> {
    let compares_files = by == Some(Grouping::Version) && filter.skill.is_none();
    let instructions = compares_files.then(|| Instructions::new(app));
    let (sessions, problems) = catalog::collect(app, filter, |session| {
        let facts = Facts::of(&session, &app.settings);
        (
            stats::runs_in(&facts, filter),
            skill_uses::uses_in(&facts, filter),
            instructions.as_ref().map(|it| it.uses_in(&facts)),
        )
    })?;
    let (mut runs, mut uses, mut of_files) = (Vec::new(), Vec::new(), Vec::new());
    for (its_runs, its_uses, its_files) in sessions {
        runs.extend(its_runs);
        uses.extend(its_uses);
        of_files.extend(its_files.into_iter().flatten());
    }
    instruction_versions::keep_changed(&mut of_files);
    let report = Report {
        instructions: (!of_files.is_empty()).then(|| InstructionReport {
            observed: observed::count(&of_files, by),
            comparisons: comparison::of(&[], &of_files),
        }),
        comparisons: (by == Some(Grouping::Version)).then(|| comparison::of(&runs, &uses)),
        observed: observed::count(&uses, by),
        skills: stats::count(runs, by),
    };
    Ok((report, problems))
}
