use super::prelude::*;
use crate::features::install::doctor::{self, Status};

/// Prove that recording works, and say how to fix what does not
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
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
