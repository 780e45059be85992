//! The part of the findings that a model needs in order to judge them.

use serde_json::{Value, json};

use super::findings::{BeforeAndAfter, Cause, ORDER, Signal};
use super::scan::Review;
use crate::util::text;

/// A host cuts a shell result at 30,000 characters, and notices share that room.
const LONGEST: usize = 28_000;
const MAX_SIGNALS: usize = 40;

/// The candidates that fit, from the first on.
pub fn of(review: &Review) -> Value {
    let findings = &review.findings;
    let candidate = |cause| candidate(cause, review.said(cause));
    let sample = findings.strict.iter().map(|sample| {
        format!(
            "{}: {}, errors at events {:?}, long runs {:?}",
            text::line(&sample.session_id, 80),
            text::count(sample.tool_calls, "call"),
            sample.errors,
            sample.long_runs
        )
    });
    let signals = findings.signals.iter().take(MAX_SIGNALS).map(signal);
    let mut brief = json!({
        "period": findings.period.to_string(),
        "sessions": findings.sessions.scanned,
        "left_out": findings.sessions.excluded.phrases(),
        "dollars": text::line(&findings.dollar_notes().join(" "), 600),
        "order": ORDER,
        "candidates": [],
        "candidates_not_shown": 0,
        "signals": signals.collect::<Vec<_>>(),
        "strict": sample.collect::<Vec<_>>(),
    });
    for shown in (0..=findings.causes.len()).rev() {
        brief["candidates"] = findings.causes[..shown].iter().map(candidate).collect();
        brief["candidates_not_shown"] = json!(findings.causes.len() - shown);
        if format!("{brief:#}").len() <= LONGEST {
            break;
        }
    }
    brief
}

fn candidate(cause: &Cause, said: &[String]) -> Value {
    let mut fields = json!({
        "cause": cause.id,
        "what": cause.cause,
        "said": (!said.is_empty()).then_some(said),
        "signal": cause.signal,
        "counts": cause.occurrences.describe(),
        "last_seen": cause.recency.describe(),
        "routine": cause.routine.then_some(true),
        "projects": cause.projects,
        "cases": cause.cases.iter().take(2).collect::<Vec<_>>(),
        "proposed_signal": cause.proposed_signal,
        "split": cause.split.as_ref().map(comparison),
    });
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    fields
}

fn signal(signal: &Signal) -> String {
    let split = signal.split.as_ref().map(comparison);
    format!(
        "{} ({}): {}{}",
        text::line(&signal.signal, 60),
        signal.bucket,
        signal.occurrences.describe(),
        split.map(|split| format!("; {split}")).unwrap_or_default()
    )
}

fn comparison(rates: &BeforeAndAfter) -> String {
    let BeforeAndAfter { before, after, .. } = rates;
    format!("before {before}, after {after}: {}", rates.reading())
}
