mod background;
mod draft;
mod find;
mod loose_ends;
mod resume;
mod save;

use std::path::PathBuf;

use super::prelude::*;
use crate::features::handoff::document::storage::{self, Scope};
use crate::features::handoff::validate;

const EXAMPLES: &str = "\
Examples:
  sesslog handoff draft
  echo '{}' | sesslog handoff save --purpose 'finish the migration'
  sesslog handoff resume
  sesslog handoff find refund webhook
  sesslog handoff loose-ends last";

/// Pass work to another session, with facts kept apart from claims
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    step: Subcommand,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    Draft(draft::Args),
    Save(save::Args),
    Resume(resume::Args),
    /// List this repository's handoffs, newest first
    List {
        /// Those of every repository
        #[arg(long)]
        all: bool,
    },
    Find(find::Args),
    /// Validate a handoff; exits 1 if it has a problem
    Check {
        /// The handoff [default: the one that `resume` would take]
        path: Option<PathBuf>,
    },
    LooseEnds(loose_ends::Args),
    Background(background::Args),
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        match self.step {
            Subcommand::Draft(args) => args.run(app, out),
            Subcommand::Save(args) => args.run(app, out),
            Subcommand::Resume(args) => args.run(app, out),
            Subcommand::Find(args) => args.run(app, out),
            Subcommand::LooseEnds(args) => args.run(app, out),
            Subcommand::Background(args) => args.run(app, out),
            Subcommand::List { all: true } => list(app, out, Scope::AllRepositories),
            Subcommand::List { all: false } => list(app, out, Scope::ThisRepository),
            Subcommand::Check { path } => check(app, out, path),
        }
    }
}

fn choose(app: &App, out: &mut Out, named: Option<PathBuf>) -> Result<PathBuf> {
    let choice = storage::choose(app, named)?;
    if let Some(notice) = choice.notice {
        out.notice(notice)?;
    }
    Ok(choice.path)
}

fn list(app: &App, out: &mut Out, scope: Scope) -> Result<()> {
    out.report(&storage::list(app, scope), |out, entries| {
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
            out.notice(if scope == Scope::AllRepositories {
                "there are no handoffs"
            } else {
                "this repository has no handoff; --all shows those of the others"
            })?;
        }
        Ok(())
    })
}

fn check(app: &App, out: &mut Out, path: Option<PathBuf>) -> Result<()> {
    let validation = validate::check(app, &choose(app, out, path)?)?;
    out.report(&validation, |out, validation| {
        for problem in &validation.problems {
            say!(out, "problem: {problem}")?;
        }
        for warning in &validation.warnings {
            say!(out, "warning: {warning}")?;
        }
        let verdict = if validation.valid {
            "valid"
        } else {
            "not valid"
        };
        say!(out, "{} is {verdict}", validation.path.display())
    })?;
    let problems = count(validation.problems.len(), "problem");
    anyhow::ensure!(validation.valid, "the handoff has {problems}");
    Ok(())
}
