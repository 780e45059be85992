use super::prelude::*;
use crate::features::caller::Caller;
use crate::features::phases::write;
use crate::model::{Expect, Phase, Status};

const AFTER_HELP: &str = "Examples:
  sesslog log --skill debug --phase verify --status pass
  sesslog log --skill debug --final-status stopped --note 'nothing to reproduce'";

/// Log a skill's phase from a shell, as the session_log tool does
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The skill's name
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// The phase's name
    #[arg(long, value_name = "NAME")]
    phase: Option<String>,
    /// The phase's status: started, pass, fail, stopped, blocked, skipped or unobserved
    #[arg(long)]
    status: Option<Status>,
    /// Close the skill's run with this status
    #[arg(long, value_name = "STATUS")]
    final_status: Option<Status>,
    /// `fail` for a test-first phase that passes by seeing a failure
    #[arg(long, value_name = "RESULT")]
    expect: Option<Expect>,
    /// One line on what happened
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// A label to group runs by
    #[arg(long, value_name = "LABEL")]
    task: Option<String>,
    /// A known session, for a shell in which the host has named none
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let Self {
            skill,
            phase,
            status,
            final_status,
            expect,
            note,
            task,
            session,
        } = self;
        let phase = Phase {
            skill,
            phase,
            status,
            final_status,
            expect,
            note,
            task,
            ..Default::default()
        };
        let receipt = write::write(app, Caller::in_shell(app, session)?, phase)?;
        out.report(&receipt, |out, receipt| say!(out, "{}", receipt.message))
    }
}
