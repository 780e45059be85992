use std::path::PathBuf;

use super::prelude::*;
use crate::features::check::{self, Finding, RateGate, Rule};

const AFTER_HELP: &str = "Exits 1 if anything is found.

Examples:
  sesslog check skills
  sesslog check skills eval-logs --min-pass-rate 0.8
  sesslog check eval-logs --min-pass-rate 0.8 --require-evidence --latest-version";

/// Check SKILL.md files and logs; the gate for a skills repository's CI
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Files or folders [default: this folder, and your own logs]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail if a skill's pass rate in those logs is lower, such as 0.8 or 80%
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_pass_rate: Option<f64>,
    /// With --min-pass-rate, count only verified passes as passes
    #[arg(long, requires = "min_pass_rate")]
    require_evidence: bool,
    /// With --min-pass-rate, count only the runs of each skill's latest version
    #[arg(long, requires = "min_pass_rate")]
    latest_version: bool,
    /// Report open runs, but do not fail for them
    #[arg(long)]
    allow_open: bool,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let rate = number.map(|number| {
        if text.ends_with('%') || number > 1.0 {
            number / 100.0
        } else {
            number
        }
    });
    // 1.5 is more likely a slip than one and a half percent.
    let slip =
        !text.ends_with('%') && number.is_some_and(|number| number > 1.0 && number.fract() != 0.0);
    rate.filter(|rate| (0.0..=1.0).contains(rate) && !slip)
        .ok_or("expected a rate from 0 to 1, or a percentage such as 80%")
}

impl Args {
    pub fn run(mut self, app: &App, out: &mut Out) -> Result<()> {
        if self.paths.is_empty() {
            self.paths = [".".into(), app.paths.logs()]
                .into_iter()
                .filter(|path: &PathBuf| path.exists())
                .collect();
        }
        let gate = self.min_pass_rate.map(|minimum| RateGate {
            minimum,
            require_evidence: self.require_evidence,
            latest_version: self.latest_version,
        });
        let report = check::check(app, &self.paths, gate)?;
        out.report(&report, |out, report| {
            for finding in &report.findings {
                say!(
                    out,
                    "{}{}: {}",
                    place(finding),
                    finding.rule,
                    finding.message
                )?;
            }
            for note in &report.notes {
                say!(out, "note: {note}")?;
            }
            say!(
                out,
                "Checked {} and {}: {}.",
                count(report.skills, "skill"),
                count(report.logs, "log"),
                count(report.findings.len(), "finding")
            )
        })?;
        anyhow::ensure!(
            report
                .findings
                .iter()
                .all(|finding| self.allow_open && finding.rule == Rule::OpenRun),
            "the check failed"
        );
        Ok(())
    }
}

/// "file:line: ", or as much of it as is known.
fn place(finding: &Finding) -> String {
    match (&finding.file, finding.line) {
        (Some(file), Some(line)) => format!("{}:{line}: ", file.display()),
        (Some(file), None) => format!("{}: ", file.display()),
        (None, _) => String::new(),
    }
}
