mod cohort;
mod print;

use std::path::PathBuf;

use super::prelude::*;
use crate::features::diagnose::{self, Diagnosis, lifecycle, preserve};
use crate::features::entries::Entry;
use crate::front::cli::timeline::{self, Printer};
use crate::timeline::summary::Summary;

/// Find where a session went wrong, and what has changed since
#[derive(clap::Args)]
#[command(group = cohort_group())]
#[command(mut_group("of_cohort", |group| group.args(COHORT_FLAGS)))]
#[command(after_help = "A cohort's default period is the last 30 days.\n\n\
                        Examples:\n  \
                        sesslog diagnose last --save evidence\n  \
                        sesslog diagnose --cohort --skill debug --split 2026-03-01")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// First preserve a masked copy of the evidence in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Add a short timeline: the user's turns, the marked changes and contradicted claims
    #[arg(long)]
    brief: bool,
    /// Print every lead, every diff and the whole timeline
    #[arg(long, conflicts_with = "brief")]
    full: bool,
    /// Trace the sessions that the filters pick, instead of one
    #[arg(long, conflicts_with_all = ["session", "save", "brief", "full"])]
    cohort: bool,
    /// The most sessions in a cohort [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    filters: Filters,
}

/// The flags that need `--cohort`.
const COHORT_FLAGS: [&str; 12] = [
    "since",
    "until",
    "all",
    "project",
    "host",
    "model",
    "skill",
    "tool",
    "error",
    "split",
    "split_hash",
    "limit",
];

fn cohort_group() -> clap::ArgGroup {
    clap::ArgGroup::new("of_cohort")
        .multiple(true)
        .requires("cohort")
        .conflicts_with("session")
}

#[derive(serde::Serialize)]
struct Report<'a> {
    timeline: Vec<Entry<'a>>,
    #[serde(flatten)]
    diagnosis: Diagnosis,
    #[serde(serialize_with = "crate::util::os::lossy_paths")]
    saved: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        if self.cohort {
            let filter = self.filters.resolve(Some(30))?;
            let (cohort, problems) = diagnose::cohort::trace(
                app,
                &filter,
                self.split.resolve().as_ref(),
                self.limit.unwrap_or(20),
            )?;
            out.report(&cohort, |out, found| cohort::print(out, found, &filter))?;
            return out.new_losses(app, &problems);
        }
        let session = self.session.load(app)?;
        let saved = match &self.save {
            Some(folder) => {
                let shareable = preserve::shareable(&session, &app.settings.policy);
                preserve::save(app, &shareable, folder)?
            }
            None => Vec::new(),
        };
        let marked = Entry::all(app, &session)
            .into_iter()
            .zip(lifecycle::marks(&session))
            .map(|(entry, marks)| entry.marked(marks));
        let timeline = marked
            .filter(|entry| !self.brief || is_in_brief(entry))
            .collect();
        let report = Report {
            timeline,
            diagnosis: diagnose::diagnose(app, &session),
            saved,
        };
        out.report(&report, |out, report| {
            timeline::header(out, &session, &Summary::of(&session))?;
            print::leads(out, &report.diagnosis.boundaries, self.full)?;
            if self.full || self.brief {
                out.heading("Timeline")?;
                let mut printer = Printer {
                    cwd: session.context.cwd.clone(),
                    ..Default::default()
                };
                for entry in &report.timeline {
                    printer.print(out, entry)?;
                }
            } else {
                print::user_words(out, &diagnose::exchanges::of(&session))?;
            }
            print::circumstances(out, &report.diagnosis, self.full)?;
            if let Some(folder) = &self.save {
                let files = count(report.saved.len(), "masked file");
                say!(out, "\nSaved {files} in {}", folder.display())?;
            }
            Ok(())
        })
    }
}

fn is_in_brief(entry: &Entry) -> bool {
    entry.event.is_request() || !entry.marks.is_empty() || entry.has_contradicted_claim()
}
