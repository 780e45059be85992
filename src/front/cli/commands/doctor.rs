use super::prelude::*;
use crate::features::install::doctor::{self, Status};
use crate::features::list;

/// Prove that recording works, and say how to fix what does not
#[derive(clap::Args)]
pub struct Args {
    /// Instead, list the lines and records in your history that could not be read
    #[arg(long)]
    unread: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        if self.unread {
            return print_unread(app, out);
        }
        let checks = doctor::examine(app);
        let failed = checks
            .iter()
            .filter(|check| check.status == Status::Fail)
            .count();
        out.report(
            &serde_json::json!({ "ok": failed == 0, "checks": checks }),
            |out, _| {
                for check in &checks {
                    let mark = match check.status {
                        Status::Ok => paint(GOOD, "✓"),
                        Status::Warn => paint(WARN, "!"),
                        Status::Fail => paint(BAD, "✗"),
                    };
                    let fix = check
                        .fix
                        .as_ref()
                        .map(|fix| format!("\nfix: {fix}"))
                        .unwrap_or_default();
                    let detail =
                        format!("{}{fix}", check.detail).replace('\n', &format!("\n{:23}", ""));
                    out.line(format_args!(
                        "{mark} {:<20} {}",
                        check.name,
                        text::plain(&detail)
                    ))?;
                }
                Ok(())
            },
        )?;
        anyhow::ensure!(failed == 0, "{} failed", count(failed, "check"));
        Ok(())
    }
}

fn print_unread(app: &App, out: &mut Out) -> Result<()> {
    let (sessions, all) = list::unread(app)?;
    out.report(&sessions, |out, sessions| {
        for session in sessions {
            let file = session.file.as_ref().map(|file| file.display());
            say!(
                out,
                "{}: {}",
                or_dash(file),
                session.problems.phrases().join(", ")
            )?;
        }
        if !all.losses.is_empty() {
            out.heading("Where")?;
            all.losses.iter().try_for_each(|loss| say!(out, "{loss}"))?;
        } else if sessions.is_empty() {
            say!(out, "Every record was read.")?;
        }
        Ok(())
    })
}
