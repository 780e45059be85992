//! sesslog, a flight recorder for coding agents. `docs/contributing/architecture.md` is the map.

// The layers, lowest first. Each imports only those listed above it; `tests/layers.rs` checks that.

mod util;

mod model;

mod shell;

mod english;

mod privacy;

mod config;

mod hosts;

mod store;

mod timeline;

mod facts;

mod analysis;

mod features;

mod front;

use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook skips the argument parser, which is slow to start and exits 2 on a usage error.
    // A host reads exit code 2 as "block this call".
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let command = args
        .iter()
        .find(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    let is_hook = command.is_some_and(|command| command == "hook") && args != ["hook", "--help"];
    // An older client that shares a newer one's plugin drops the arguments of the exec form.
    if is_hook || args.is_empty() && hosts::started_by_host() {
        front::hook::run(&args);
        return ExitCode::SUCCESS;
    }
    front::cli::run()
}
