mod cohort;

use std::path::PathBuf;

use super::prelude::*;
use crate::analysis::leads::{Boundary, Pointer};
use crate::features::diagnose::changes::Change;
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
    /// Of the timeline, print only the user's turns, the marked changes and contradicted claims
    #[arg(long)]
    brief: bool,
    /// Trace the sessions that the filters pick, instead of one
    #[arg(long, conflicts_with_all = ["session", "save", "brief"])]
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
            return out.losses(&problems);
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
            let mut printer = Printer {
                cwd: session.context.cwd.clone(),
                ..Default::default()
            };
            for entry in &report.timeline {
                printer.print(out, entry)?;
            }
            print(out, &report.diagnosis)?;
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

fn print(out: &mut Out, diagnosis: &Diagnosis) -> Result<()> {
    out.heading("Boundaries: leads on the first wrong step, not findings")?;
    for (number, boundary) in (1..).zip(&diagnosis.boundaries) {
        print_boundary(out, number, boundary)?;
    }
    if diagnosis.boundaries.is_empty() {
        say!(
            out,
            "No loop, error streak, correction, interrupt or contradicted pass or claim was found."
        )?;
    }
    out.heading("Changes: then against now")?;
    for change in &diagnosis.changes {
        print_change(out, change)?;
    }
    say!(out, "{} unchanged.", count(diagnosis.unchanged, "file"))?;
    out.heading("Unknowns")?;
    for unknown in &diagnosis.unknowns {
        say!(out, "- {unknown}")?;
    }
    if diagnosis.unknowns.is_empty() {
        say!(out, "None.")?;
    }
    if let Some(command) = &diagnosis.fork_command {
        out.heading("To try one change in a copy of the session")?;
        say!(out, "{command}")?;
    }
    Ok(())
}

fn print_boundary(out: &mut Out, number: usize, boundary: &Boundary) -> Result<()> {
    const SYMPTOMS_SHOWN: usize = 5;
    let step = |pointer: &Pointer| format!("event {}: {}", pointer.event, pointer.text);
    let lead = boundary.lead.to_string().replace('_', " ");
    let last_sound = boundary
        .last_sound_step
        .as_ref()
        .map_or("none".into(), step);
    say!(out, "{number}. {lead}, {}", step(&boundary.at))?;
    if let Some(reason) = &boundary.reason {
        say!(out, "   but {}", text::line(reason, 400))?;
    }
    say!(out, "   at {}", or_dash(boundary.at.origin.as_ref()))?;
    say!(out, "   last sound step: {last_sound}")?;
    for symptom in boundary.symptoms.iter().take(SYMPTOMS_SHOWN) {
        say!(out, "   then {}", fit(&step(&symptom.at), 140))?;
    }
    let more = boundary.symptoms.len().saturating_sub(SYMPTOMS_SHOWN);
    if more > 0 {
        say!(out, "   and {more} more")?;
    }
    Ok(())
}

fn print_change(out: &mut Out, change: &Change) -> Result<()> {
    let reach = match (change.reached_model, change.kind) {
        (_, None) => "the checkout",
        (Some(true), _) => "reached the model",
        (Some(false), _) if change.status == diagnose::changes::Status::Added => "not there then",
        (Some(false), _) => "only on disk",
        (None, _) => "on disk; not known to have reached the model",
    };
    say!(
        out,
        "{} {} ({reach}; from the {})",
        change.status,
        change.path,
        change.then_from
    )?;
    for line in change.diff.iter().flat_map(|diff| diff.lines()) {
        let style = [('+', GOOD), ('-', BAD)]
            .into_iter()
            .find(|(sign, _)| line.starts_with(*sign))
            .map_or(DIM, |(_, style)| style);
        out.line(format_args!("  {}", paint(style, line)))?;
    }
    Ok(())
}
