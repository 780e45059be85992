//! The `review_report` tool. Unlike a shell command, it needs no permission for its JSON, and no
//! sandbox keeps it from the data folder.

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use serde_json::{Value, json};

use super::arguments::{Arguments, schema};
use crate::config::App;
use crate::features::review::{files, report, scan};
use crate::front::args::ReviewScope;
use crate::model::OwnTool;

pub fn definition() -> Value {
    let mut schema = schema(
        &["summary", "focus"],
        &["scan", "judgment_notes", "project", "strict"],
    );
    schema["properties"]["candidates"] = json!({ "type": "array", "items": { "type": "object" } });
    json!({
        "name": OwnTool::ReviewReport.to_string(),
        "description": "Only for the review-sessions skill.",
        "inputSchema": schema,
    })
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct ScanFlags {
    /// These two change only what the scan printed.
    #[arg(long, visible_alias = "json")]
    brief: bool,
    #[command(flatten)]
    scope: ReviewScope,
}

/// It scans for itself: a scan in a sandbox stores nothing, so stored findings may be an older one's.
pub fn call(app: &App, mut arguments: Arguments) -> Result<String> {
    // A review is of no one session, so what the hook adds about the caller is set aside.
    arguments.caller()?;
    arguments.text("claimed_id")?;
    let focus = arguments.text("focus")?;
    let mut fields = arguments.rest();
    let scope = scope(fields.shift_remove("scan").unwrap_or_default()).context("scan")?;
    let judgment =
        files::parse_judgment(app, &Value::from(fields).to_string()).context("bad candidates")?;
    let findings = scan::scan(app, &scope.resolve(app, Vec::new())?)?.findings;
    let report = report::render(&findings, &judgment, focus.as_deref());
    let path = files::add_report(app, &report.html)?;
    let mut lines = vec![format!("Report: {}", path.display())];
    lines.extend(
        report
            .warnings()
            .map(|warning| format!("warning: {warning}")),
    );
    if !report.dropped.is_empty() {
        lines.push("To include what was dropped, correct it and send everything again.".into());
    }
    Ok(lines.join("\n"))
}

fn scope(flags: Value) -> Result<ReviewScope> {
    let flags: Option<Vec<String>> =
        serde_json::from_value(flags).context("give a list of strings")?;
    let parsed = ScanFlags::try_parse_from(flags.unwrap_or_default()).map_err(|error| {
        let message = error.to_string();
        anyhow!("{}", message.lines().next().unwrap_or_default())
    })?;
    // The server may run in the plugin's folder.
    ensure!(
        !parsed.scope.has_relative_project(),
        "give --project as a full path"
    );
    Ok(parsed.scope)
}
