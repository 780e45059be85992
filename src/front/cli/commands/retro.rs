use std::path::Path;

use super::prelude::*;
use crate::features::handoff::retro::{self, CostlyFailure, Retro};
use crate::timeline::summary::Summary;
use crate::util::time;

/// How many tools and causes of failure the text lists.
const MOST_LISTED: usize = 8;

/// Total the time, tokens and failures along a chain of handoffs
#[derive(clap::Args)]
#[command(after_help = "SESSION may also be a handoff's path.")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let handoff = self
            .session
            .name
            .as_deref()
            .map(Path::new)
            .filter(|path| path.extension().is_some_and(|kind| kind == "md") && path.is_file());
        let retro = match handoff {
            Some(handoff) => retro::of_handoff(app, handoff),
            None => retro::of_session(app, self.session.load(app)?),
        };
        out.report(&retro, print)
    }
}

fn print(out: &mut Out, retro: &Retro) -> Result<()> {
    let totals = &retro.totals;
    sessions(out, &retro.sessions)?;
    for id in &retro.missing_sessions {
        say!(
            out,
            "Session {id} was not found, so the totals leave it out."
        )?;
    }
    if let Some(reason) = &retro.broken_chain {
        say!(out, "The walk stopped early: {reason}.")?;
    }
    out.heading(&format!(
        "Totals for {} and {}, subagents included",
        count(retro.sessions.len(), "session"),
        count(retro.handoffs.len(), "handoff")
    ))?;
    let tokens = totals.tokens.map(|tokens| {
        format!(
            "{} ({} without cache reads)",
            text::amount(tokens.total()),
            text::amount(tokens.fresh())
        )
    });
    say!(
        out,
        "active time  {}\ntokens       {}",
        time::duration(totals.active_ms),
        tokens.unwrap_or("unknown".into())
    )?;
    say!(out, "cost         {}", totals.dollars.amount())?;
    say!(
        out,
        "prompts      {}\ncompactions  {}",
        totals.prompts,
        totals.compactions
    )?;
    let mut tools = Vec::from_iter(&totals.tools);
    tools.sort_by_key(|(_, calls)| std::cmp::Reverse(**calls));
    let tools: Vec<_> = tools
        .into_iter()
        .take(MOST_LISTED)
        .map(|(tool, calls)| format!("{tool} {calls}"))
        .collect();
    say!(
        out,
        "calls        {} ({})\nfailures     {}{}",
        totals.tool_calls,
        tools.join(", "),
        totals.tool_errors,
        text::and_unknown(totals.tool_unknown)
    )?;
    let meant = totals
        .tool_errors
        .saturating_sub(totals.failures.values().sum());
    if meant > 0 {
        say!(
            out,
            "             {meant} failed by design: a search with no match, or a test meant to fail"
        )?;
    }
    print_failures(out, &retro.costly_failures)?;
    if !retro.skills.is_empty() {
        say!(out)?;
        super::stats::table(out, &retro.skills)?;
    }
    out.notes(&totals.dollars.notes())
}

fn print_failures(out: &mut Out, failures: &[CostlyFailure]) -> Result<()> {
    let Some(first) = failures.first() else {
        return Ok(());
    };
    out.heading("Costliest failures, each with the place where it cost most")?;
    let row = |failure: &CostlyFailure| {
        [
            failure.cost.time(),
            failure.cost.token_amount(),
            failure.cost.dollars.amount(),
            failure.events.to_string(),
            text::short_id(&failure.costliest.session_id).into(),
            failure.costliest.event.to_string(),
            failure.signature.clone(),
        ]
    };
    out.table(
        [
            Column::right("TIME"),
            Column::right("TOKENS"),
            Column::right("COST"),
            Column::right("COUNT"),
            Column::left("SESSION"),
            Column::right("EVENT"),
            Column::left("CAUSE"),
        ],
        failures.iter().take(MOST_LISTED).map(row),
    )?;
    if failures.len() > MOST_LISTED {
        say!(out, "--json has all {} causes.", failures.len())?;
    }
    say!(
        out,
        "To see the first: sesslog show {} --around {}",
        crate::shell::quote(text::short_id(&first.costliest.session_id)),
        first.costliest.event
    )
}

fn sessions(out: &mut Out, rows: &[Summary]) -> Result<()> {
    let row = |row: &Summary| {
        [
            short_id(&row.session_id).into(),
            or_dash(row.ended.map(|ended| ended.local("%Y-%m-%d %H:%M"))),
            row.counts.prompts.to_string(),
            row.counts.tool_calls.to_string(),
            row.counts.tool_errors.to_string() + &text::and_unknown(row.counts.tool_unknown),
            or_dash(row.counts.tokens.map(|tokens| text::amount(tokens.total()))),
            row.title.clone().unwrap_or_default(),
        ]
    };
    out.table(
        [
            Column::left("SESSION"),
            Column::left("LAST EVENT").optional(),
            Column::right("PROMPTS"),
            Column::right("CALLS"),
            Column::right("FAILED"),
            Column::right("TOKENS"),
            Column::left("TITLE"),
        ],
        rows.iter().map(row),
    )
}
