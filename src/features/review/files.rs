//! The files of a review: the findings, the model's judgment and the report.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::candidates::Judgment;
use super::findings::Findings;
use crate::config::App;
use crate::privacy::Shareable;
use crate::store;
use crate::util::files;
use crate::util::time::Time;

/// Writes to `file`, or else to the temporary findings file. Returns where it wrote.
pub fn write_findings(
    app: &App,
    findings: &Shareable<Findings>,
    file: Option<PathBuf>,
) -> Result<PathBuf> {
    let path = file.unwrap_or_else(|| temporary_findings(app));
    let json = findings
        .as_ref()
        .map(|findings| format!("{:#}\n", serde_json::json!(findings)));
    store::write(&path, &json)?;
    Ok(path)
}

/// The file may have been edited, or the settings changed, so the policy is applied again.
pub fn read_findings(app: &App, file: Option<&Path>) -> Result<Shareable<Findings>> {
    let findings = files::read_json(file.unwrap_or(&temporary_findings(app)))
        .context("bad findings; `sesslog review scan` writes them")?;
    app.settings
        .policy
        .share_anonymously(findings, &app.paths.home)
}

/// Removes the findings that were read from `file`, unless that is the user's own file.
pub fn remove_temporary_findings(app: &App, file: Option<&Path>) -> Result<()> {
    let temporary = temporary_findings(app);
    if file.is_none_or(|file| file == temporary) {
        std::fs::remove_file(&temporary)?;
    }
    Ok(())
}

pub fn parse_judgment(app: &App, json: &str) -> Result<Shareable<Judgment>> {
    app.settings
        .policy
        .share_anonymously(files::parse_json(json)?, &app.paths.home)
}

/// Writes to `file`, or else to today's folder of reviews. Returns where it wrote.
pub fn write_report(app: &App, html: &Shareable<String>, file: Option<PathBuf>) -> Result<PathBuf> {
    let path = file.unwrap_or_else(|| today(app).join("report.html"));
    store::write(&path, html)?;
    Ok(path)
}

/// Writes to today's folder of reviews, beside any report that is there. Returns where it wrote.
pub fn add_report(app: &App, html: &Shareable<String>) -> Result<PathBuf> {
    let names = (2..).map(|n| format!("report-{n}.html"));
    let mut paths = std::iter::once("report.html".into())
        .chain(names)
        .map(|name| today(app).join(name));
    write_report(app, html, paths.find(|path| !path.exists()))
}

fn today(app: &App) -> PathBuf {
    app.paths.reviews().join(Time::now().local("%Y-%m-%d"))
}

fn temporary_findings(app: &App) -> PathBuf {
    app.paths.reviews().join("findings.json")
}
