use crate::features::diagnose::cohort::{Cohort, Totals, Trace};
use crate::front::cli::commands::prelude::*;
use crate::timeline::filter::Filter;

pub fn print(out: &mut Out, cohort: &Cohort, filter: &Filter) -> Result<()> {
    say!(
        out,
        "Traced {} of {}, {}.\n",
        cohort.sessions.len(),
        count(cohort.matched, "matching session"),
        filter.period
    )?;
    traces(out, &cohort.sessions)?;
    if !cohort.nearby_unused.is_empty() {
        out.heading("Nearby sessions where the skill stayed unused")?;
        traces(out, &cohort.nearby_unused)?;
    }
    let Some(split) = &cohort.split else {
        return totals(out, "Totals", &cohort.totals, filter);
    };
    totals(out, &format!("Before {}", split.at), &split.before, filter)?;
    totals(out, &format!("After {}", split.at), &split.after, filter)?;
    say!(
        out,
        "\n{} could not be classified.",
        count(split.unclassified, "session")
    )
}

fn traces(out: &mut Out, traces: &[Trace]) -> Result<()> {
    let row = |trace: &Trace| {
        let skill = trace.skill.iter().flat_map(|skill| {
            let listed = skill.listed.map_or("listing unknown", |listed| {
                if listed { "listed" } else { "not listed" }
            });
            let stages = [
                Some(listed),
                skill.loaded.then_some("loaded"),
                skill.logged.then_some("logged"),
            ]
            .into_iter()
            .flatten()
            .map(String::from);
            stages.chain(
                skill
                    .runs
                    .iter()
                    .map(|status| status.map_or("open".into(), |status| status.to_string())),
            )
        });
        let lead = trace.first_lead.map(|(lead, event)| {
            format!("{} at event {event}", lead.to_string().replace('_', " "))
        });
        [
            short_id(&trace.session_id).into(),
            or_dash(trace.started.map(|started| started.local("%Y-%m-%d %H:%M"))),
            or_dash(trace.host_version.as_ref()),
            or_dash(trace.model.as_ref()),
            format!("{}/{}", trace.failures.len(), trace.calls),
            trace
                .side
                .iter()
                .map(ToString::to_string)
                .chain(skill)
                .chain(lead)
                .collect::<Vec<_>>()
                .join(", "),
        ]
    };
    if traces.is_empty() {
        Ok(())
    } else {
        out.table(
            [
                Column::left("SESSION"),
                Column::left("STARTED"),
                Column::left("VERSION"),
                Column::left("MODEL").cuttable(),
                Column::right("FAILED"),
                Column::left("TRACE"),
            ],
            traces.iter().map(row),
        )
    }
}

fn totals(out: &mut Out, title: &str, totals: &Totals, filter: &Filter) -> Result<()> {
    out.heading(&format!("{title}: {}", count(totals.sessions, "session")))?;
    if filter.skill.is_some() {
        say!(
            out,
            "listed in {}, loaded in {}, logged in {}; runs passed: {}",
            totals.listed,
            totals.loaded,
            totals.logged,
            totals.passed
        )?;
    }
    let unknown = text::and_unknown(totals.unknown_calls);
    say!(out, "calls failed: {}{unknown}", totals.failed_calls)?;
    for (by, rates) in [
        ("version", &totals.by_host_version),
        ("model", &totals.by_model),
    ] {
        rates
            .iter()
            .try_for_each(|(name, rate)| say!(out, "  {by} {name}: {rate}"))?;
    }
    for (stage, causes) in &totals.by_cause {
        say!(out, "{}:", stage.to_string().replace('_', " "))?;
        let mut causes = Vec::from_iter(causes);
        causes.sort_by_key(|(_, events)| std::cmp::Reverse(**events));
        causes
            .iter()
            .take(10)
            .try_for_each(|(cause, events)| say!(out, "  {events:>4}  {cause}"))?;
    }
    Ok(())
}
