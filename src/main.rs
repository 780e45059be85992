//! sesslog, a flight recorder for coding agents. `docs/architecture.md` is the map.

mod base;
mod cli;
mod demo;
mod diagnose;
mod event;
mod evidence;
mod export;
mod failure;
mod gaps;
mod gate;
mod guard;
mod handoff;
mod hook;
mod host;
mod install;
mod mcp;
mod phases;
mod places;
mod redact;
mod review;
mod session;
mod settings;
mod shell;
mod store;
mod wording;

use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook never meets the argument parser: that would cost time, and its exit code 2 means "block" to a host.
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let command = args.iter().find(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    if command.is_some_and(|command| command == "hook") && args != ["hook", "--help"] {
        hook::run();
        return ExitCode::SUCCESS;
    }
    cli::run()
}
