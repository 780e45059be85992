use super::prelude::*;
use crate::analysis::stats::{self, Grouping, SkillStats, Tally};
use crate::timeline::catalog;

const AFTER_HELP: &str = "\
The pass rate is pass / (pass + fail). The verified rate is verified / (pass + fail).

Examples:
  sesslog stats --skill debug --by version";

/// Pass rates for each skill and phase, with the evidence behind them
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Count each skill apart for each of these
    #[arg(long, value_name = "GROUP", alias = "group-by")]
    by: Option<Grouping>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = crate::timeline::filter::Filter {
            logged_only: true,
            ..self.filters.resolve(None)?
        };
        let (runs, problems) = catalog::collect(app, &filter, |session| {
            stats::runs_in(&session, &filter, &app.settings)
        })?;
        let skills = stats::count(runs.into_iter().flatten().collect(), self.by);
        if out.json {
            out.document(&serde_json::json!({ "skills": skills }))?;
        } else if skills.is_empty() {
            out.notice(format!(
                "no skill has logged a run, {}; \
                 a skill does so with the session_log tool or `sesslog log`",
                filter.period
            ))?;
        } else {
            table(out, &skills)?;
        }
        out.losses(&problems)
    }
}

pub fn table(out: &mut Out, skills: &[SkillStats]) -> Result<()> {
    let row = |name: String, tally: &Tally| {
        [
            name,
            tally.rate().percent(),
            tally.n.to_string(),
            tally.rate().range(),
            tally.rate_verified().percent(),
            tally.evidence(),
            tally.excluded(),
        ]
    };
    let rows = skills.iter().flat_map(|skill| {
        std::iter::once(row(skill.label(), &skill.tally)).chain(
            skill
                .phases
                .iter()
                .map(|phase| row(format!("  {}", phase.phase), &phase.tally)),
        )
    });
    out.table(
        [
            "SKILL / PHASE",
            ">PASS RATE",
            ">N",
            "95% INTERVAL",
            ">VERIFIED RATE",
            "PASSES",
            "NOT COUNTED",
        ],
        rows,
    )
}
