use std::collections::BTreeMap;
use std::path::Path;

use super::prelude::*;
use crate::features::handoff::retro::{self, Retro};
use crate::util::time;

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
    let commonest = |counts: &BTreeMap<String, usize>| {
        let mut counts = Vec::from_iter(counts.clone());
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts.into_iter().take(8)
    };
    super::list::table(out, &retro.sessions)?;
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
    say!(
        out,
        "prompts      {}\ncompactions  {}",
        totals.prompts,
        totals.compactions
    )?;
    let tools: Vec<_> = commonest(&totals.tools)
        .map(|(tool, calls)| format!("{tool} {calls}"))
        .collect();
    say!(
        out,
        "calls        {} ({})\nfailures     {}",
        totals.tool_calls,
        tools.join(", "),
        totals.tool_errors
    )?;
    commonest(&totals.failures)
        .try_for_each(|(cause, events)| say!(out, "  {events:>4}  {cause}"))?;
    if !retro.skills.is_empty() {
        say!(out)?;
        super::stats::table(out, &retro.skills)?;
    }
    Ok(())
}
