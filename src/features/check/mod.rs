//! `sesslog check`: the gate for a skills repository. It reads files only, and needs no host.

mod rates;
mod skill_file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::analysis::stats::{self, PlacedRun};
use crate::config::App;
use crate::facts::Facts;
use crate::model::EventKind;
use crate::store::log;
use crate::timeline::SessionFiles;
use crate::timeline::filter::Filter;
use crate::util::string_enum;
use crate::util::{files, real_path};
pub use rates::RateGate;

string_enum! {
    pub enum Rule {
        InventedId, UnknownStatus, NoStop, DamagedLine, UnannouncedId, OpenRun, PassRate
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub skills: usize,
    pub logs: usize,
    pub findings: Vec<Finding>,
    /// What a reader of the result should know. A note does not fail the gate.
    pub notes: Vec<String>,
}

pub fn check(app: &App, paths: &[PathBuf], gate: Option<RateGate>) -> Result<Report> {
    let mut report = Report::default();
    let mut runs = Vec::new();
    for file in gather(paths)? {
        if files::name(&file).ends_with(".jsonl") {
            runs.extend(report.check_log(app, &file));
        } else {
            let text = files::read_text(&file)
                .with_context(|| format!("cannot read {}", file.display()))?;
            report.skills += 1;
            for (rule, line, message) in skill_file::check(&text) {
                report.add(rule, &file, Some(line), app.settings.policy.mask(&message));
            }
        }
    }
    ensure!(
        report.skills + report.logs > 0,
        "found no SKILL.md file and no log; name the folder that holds them"
    );
    report.check_rates(runs, gate);
    Ok(report)
}

/// A file that is named is always checked. In a folder, only SKILL.md files and our own logs are.
fn gather(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        ensure!(path.exists(), "{} does not exist", path.display());
        let is_log = |file: &Path| {
            files::name(file).ends_with(".jsonl")
                && (files::parent(file).ends_with("sessions") || log::is_log(file))
        };
        let built = |file: &Path| {
            file.ancestors()
                .take_while(|folder| folder != path)
                .any(|folder| folder.join("CACHEDIR.TAG").exists())
        };
        let wanted = |file: &PathBuf| {
            file == path
                || (files::name(file).eq_ignore_ascii_case("SKILL.md") || is_log(file))
                    && !built(file)
        };
        found.extend(files::walk(path).flatten().filter(wanted));
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|file| seen.insert(real_path::of(file).unwrap_or(file.clone())));
    Ok(found)
}

impl Report {
    fn add(&mut self, rule: Rule, file: &Path, line: Option<u32>, message: String) {
        self.findings.push(Finding {
            rule,
            file: Some(file.to_owned()),
            line,
            message,
        });
    }

    fn check_log(&mut self, app: &App, file: &Path) -> Vec<PlacedRun> {
        let id = files::name(file).trim_end_matches(".jsonl").to_owned();
        let Ok(session) = (SessionFiles {
            id,
            log: Some(file.to_owned()),
            files: None,
        })
        .load(app) else {
            return Vec::new();
        };
        self.logs += 1;
        for loss in session
            .problems
            .losses
            .iter()
            .filter(|loss| loss.file == file)
        {
            self.add(Rule::DamagedLine, file, loss.line, loss.cause.clone());
        }
        let line = |index: usize| {
            session.events[index]
                .origin
                .as_ref()
                .map(|origin| origin.line)
        };
        let announced = session
            .events
            .iter()
            .any(|event| !matches!(event.kind, EventKind::Phase(_) | EventKind::Handoff { .. }));
        if let Some(first) = session
            .events
            .iter()
            .position(|event| event.phase().is_some())
            .filter(|_| !announced)
        {
            let message = format!(
                "phases under the id {}, which no host announced: \
                 it was made up, or the hooks were off",
                session.id
            );
            self.add(Rule::UnannouncedId, file, line(first), message);
        }
        let runs = stats::runs_in(&Facts::of(&session, &app.settings), &Filter::default());
        for (run, _) in runs.iter().filter(|(run, _)| run.final_status.is_none()) {
            self.add(
                Rule::OpenRun,
                file,
                line(run.events[0]),
                format!("a run of {} is open: no final_status closed it", run.skill),
            );
        }
        runs
    }
}
