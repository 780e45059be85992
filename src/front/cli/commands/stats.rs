use super::prelude::*;
use crate::analysis::comparison::{Answer, Basis, Comparison};
use crate::analysis::cost::Dollars;
use crate::analysis::observed::Observed;
use crate::analysis::stats::{Grouping, SkillStats, Tally};
use crate::features::stats::{Report, report};
use crate::util::time;

const AFTER_HELP: &str = "\
The pass rate is pass / (pass + fail). The verified rate is verified / (pass + fail).
What is observed of each use needs no logging, and never enters those rates.
`--by version` also says whether each latest version is better than the one before,
and does the same for instruction files such as AGENTS.md.

Examples:
  sesslog stats --skill debug --by version";

/// Pass rates for each skill and phase, and what was observed of each use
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
        let filter = self.filters.resolve(None)?;
        let (report, problems) = report(app, &filter, self.by)?;
        out.report(&report, print)?;
        if !out.json && report.skills.is_empty() {
            out.notice(format!(
                "no skill has logged a run, {}; \
                 a skill does so with the session_log tool or `sesslog log`",
                filter.period
            ))?;
        }
        out.new_losses(app, &problems)
    }
}

fn print(out: &mut Out, report: &Report) -> Result<()> {
    if !report.skills.is_empty() {
        table(out, &report.skills)?;
    }
    if !report.skills.is_empty() && !report.observed.is_empty() {
        say!(out)?;
    }
    if !report.observed.is_empty() {
        let title = "Observed from each load to the end of its turn (time, tokens, cost: medians)";
        print_observed(out, title, ["SKILL", "USES"], &report.observed)?;
    }
    if let Some(comparisons) = report.comparisons.as_ref().filter(|all| !all.is_empty()) {
        print_comparisons(out, comparisons)?;
    }
    if let Some(files) = &report.instructions {
        say!(out)?;
        let title = "Instructions that changed, observed over whole sessions";
        print_observed(out, title, ["FILE", "SESSIONS"], &files.observed)?;
        print_comparisons(out, &files.comparisons)?;
    }
    Ok(())
}

fn print_observed(
    out: &mut Out,
    title: &str,
    [name, uses]: [&'static str; 2],
    skills: &[Observed],
) -> Result<()> {
    out.line(paint(BOLD, title))?;
    let share = |count, of| or_dash((of > 0).then(|| format!("{count} of {of}")));
    let row = |skill: &Observed| {
        [
            skill.label(),
            skill.uses.to_string(),
            share(skill.failed_calls, skill.calls) + &text::and_unknown(skill.unknown_calls),
            skill.interrupts.to_string(),
            skill.refusals.to_string(),
            share(skill.corrections, skill.next_prompts),
            or_dash(skill.median_ms.map(time::duration)),
            or_dash(skill.median_tokens.map(text::amount)),
            or_dash(skill.median_usd),
            or_dash((skill.no_check < skill.uses).then(|| skill.checks())),
        ]
    };
    out.table(
        [
            Column::left(name),
            Column::right(uses),
            Column::right("FAILED CALLS"),
            Column::right("INTERRUPTS"),
            Column::right("REFUSALS"),
            Column::right("CORRECTED"),
            Column::right("TIME"),
            Column::right("TOKENS"),
            Column::right("COST"),
            Column::left("CHECKS ENDED"),
        ],
        skills.iter().map(row),
    )?;
    out.notes(&Dollars::sum(skills.iter().map(|skill| &skill.dollars)).notes())
}

fn print_comparisons(out: &mut Out, comparisons: &[Comparison]) -> Result<()> {
    out.heading("The latest version against the one before")?;
    let mut uncompared = Vec::new();
    for comparison in comparisons {
        if comparison.answer == Answer::NothingToCompare {
            // The table above may show other versions, which logged no run.
            let scope = match comparison.basis {
                Basis::Logged => " (in its logged runs)",
                Basis::Observed => "",
            };
            uncompared.push(text::line(&comparison.skill, 100) + scope);
        } else {
            say!(out, "{comparison}")?;
        }
    }
    if !uncompared.is_empty() {
        say!(
            out,
            "No two versions to compare: {}.",
            uncompared.join(", ")
        )?;
    }
    Ok(())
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
            Column::left("SKILL / PHASE"),
            Column::right("PASS RATE"),
            Column::right("N"),
            Column::left("95% INTERVAL"),
            Column::right("VERIFIED RATE"),
            Column::left("PASSES"),
            Column::left("NOT COUNTED"),
        ],
        rows,
    )
}
