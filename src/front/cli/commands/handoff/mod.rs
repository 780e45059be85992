mod draft;
mod resume;
mod save;

use std::path::PathBuf;

use super::prelude::*;
use crate::features::handoff::{document, storage, validate};
use crate::util::files;

/// Pass work to another session, with facts kept apart from claims
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sesslog handoff draft\n  echo '{}' | sesslog handoff save --purpose 'finish the migration'\n  sesslog handoff resume"
)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Draft(draft::Args),
    Save(save::Args),
    Resume(resume::Args),
    /// List this repository's handoffs, newest first
    List {
        /// Those of every repository
        #[arg(long)]
        all: bool,
    },
    /// Validate a handoff; exits 1 if it has a problem
    Check {
        /// The handoff [default: the one that `resume` would take]
        path: Option<PathBuf>,
    },
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        match self.step {
            Step::Draft(args) => args.run(app, out),
            Step::Save(args) => args.run(app, out),
            Step::Resume(args) => args.run(app, out),
            Step::List { all } => list(app, out, all),
            Step::Check { path } => check(app, out, path),
        }
    }
}

fn stored(app: &App, all: bool) -> Vec<storage::Entry> {
    let folders = if all {
        files::entries(&app.paths.handoffs())
    } else {
        vec![storage::folder(&app.paths, &storage::repository_here())]
    };
    let mut entries: Vec<_> = folders
        .iter()
        .flat_map(|folder| storage::list(folder, None))
        .collect();
    entries.retain(|entry| {
        !entry
            .repository
            .as_ref()
            .is_some_and(|repository| app.settings.policy.exclusions().covers(repository))
    });
    entries.iter_mut().for_each(|entry| {
        entry.about = entry
            .about
            .as_ref()
            .map(|about| app.settings.policy.mask(about))
    });
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.created));
    entries
}

/// The handoff that was named, else the newest that waits in this repository, else its newest.
fn chosen(app: &App, out: &mut Out, named: Option<PathBuf>) -> Result<PathBuf> {
    if let Some(path) = named {
        let by_name = || {
            stored(app, true)
                .into_iter()
                .map(|entry| entry.path)
                .find(|stored| stored.ends_with(&path))
        };
        return Ok(std::path::absolute(
            path.exists()
                .then(|| path.clone())
                .or_else(by_name)
                .unwrap_or(path),
        )?);
    }
    let entries = stored(app, false);
    let waiting: Vec<_> = entries
        .iter()
        .filter(|entry| entry.status == storage::HandoffStatus::Waiting)
        .collect();
    let Some(entry) = waiting.first().copied().or(entries.first()) else {
        anyhow::bail!(
            "this repository has no handoff; `sesslog handoff list --all` shows those of the others"
        );
    };
    if waiting.len() != 1 {
        out.notice(format!(
            "{} waiting here, so this is the newest; `sesslog handoff list` shows them all",
            count(waiting.len(), "handoff")
        ))?;
    }
    Ok(entry.path.clone())
}

fn list(app: &App, out: &mut Out, all: bool) -> Result<()> {
    out.report(&stored(app, all), |out, entries| {
        for entry in entries {
            let created = or_dash(entry.created.map(|created| created.local("%Y-%m-%d %H:%M")));
            say!(
                out,
                "{created}  {:<10}  {}  {}",
                entry.status,
                or_dash(entry.branch.as_ref()),
                entry.about.as_deref().unwrap_or("")
            )?;
            out.line(paint(DIM, &format!("  {}", entry.path.display())))?;
        }
        if entries.is_empty() {
            out.notice(if all {
                "there are no handoffs"
            } else {
                "this repository has no handoff; --all shows those of the others"
            })?;
        }
        Ok(())
    })
}

fn check(app: &App, out: &mut Out, path: Option<PathBuf>) -> Result<()> {
    let path = chosen(app, out, path)?;
    let validity = validate::validate(app, &path, &document::read_source(&path)?);
    let valid = validity.problems.is_empty();
    out.report(&serde_json::json!({ "path": path, "valid": valid, "problems": validity.problems, "warnings": validity.warnings }), |out, _| {
        validity.problems.iter().try_for_each(|problem| say!(out, "problem: {problem}"))?;
        validity.warnings.iter().try_for_each(|warning| say!(out, "warning: {warning}"))?;
        say!(out, "{} is {}", path.display(), if valid { "valid" } else { "not valid" })
    })?;
    anyhow::ensure!(
        valid,
        "the handoff has {}",
        count(validity.problems.len(), "problem")
    );
    Ok(())
}
