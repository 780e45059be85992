use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, anyhow};

use super::prelude::*;
use crate::features::run::Recording;
use crate::model::ClaimKind;
use crate::util::{os, pass_through};

const AFTER_HELP: &str = "Examples:
  sesslog run -- cargo test
  sesslog run --as tests -- ./scripts/acceptance";

/// Run a check as it would run alone, and record its result
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// What a command that is not recognised checks: tests, build or lint
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<ClaimKind>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Args {
    /// Nothing that goes wrong with the record may change what the command does, or how it ends.
    pub fn run(self, app: Option<&App>, out: &mut Out) -> ! {
        os::survive_file_size_limit();
        let recording = guarded(|| {
            let app = app.context("there is no data folder; set SESSLOG_DIR")?;
            Recording::start(app, &self.command, self.kind)
        });
        let program = &self.command[0];
        let ended = pass_through::run(program, &self.command[1..]).unwrap_or_else(|error| {
            let code = match error.kind() {
                ErrorKind::NotFound => 127,
                _ => 126,
            };
            out.error(&anyhow!("cannot run {}: {error}", program.display()));
            std::process::exit(code)
        });
        if let Some(error) = &ended.write_error {
            out.error(&anyhow!("cannot write the command's output: {error}"));
        }
        let recorded = guarded(|| recording?.map_or(Ok(()), |it| it.finish(&ended)));
        // A program that reads stderr gets only the command's own.
        if let Err(error) = recorded
            && std::io::stderr().is_terminal()
        {
            let _ = out.notice(format!("this run does not count: {error:#}"));
        }
        ended.exit_alike()
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("sesslog has a fault")))
}
