//! `sesslog hook`, which runs on every tool call. It never fails, and must start fast.

pub mod input;

use std::ffi::OsString;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::config::{App, Paths};
use crate::features::record;
use crate::hosts::{self, ReadOptions, Sender};
use crate::store::{error_log, unknown_hosts};
use crate::util::json::Parser;
use crate::util::os;

/// A busy host sends its payload late. It gives a hook 10 s, and the slowest work takes 3 of them.
const TIME_FOR_INPUT: Duration = Duration::from_secs(7);
/// Waiting for locks ends this long after the input.
const TIME_FOR_LOCKS: Duration = Duration::from_millis(700);

pub fn run(args: &[OsString]) {
    os::survive_file_size_limit();
    let Ok(paths) = Paths::from_environment() else {
        return;
    };
    shield(&paths, || {
        let mut app = App::new(paths.clone());
        app.settings.policy = app.settings.policy.for_one_session();
        respond(&app, args)
    });
}

/// Runs `work`. An error or a panic goes to the error log, and nowhere else.
fn shield(paths: &Paths, work: impl FnOnce() -> Result<()>) {
    let log_paths = paths.clone();
    panic::set_hook(Box::new(move |panic| {
        // A panic's message may quote the payload, so only its place is kept.
        if let Some(place) = panic.location() {
            let version = env!("CARGO_PKG_VERSION");
            error_log::note(
                &log_paths,
                &format!("a bug in sesslog {version}: panic at {place}"),
            );
        }
    }));
    if let Ok(result) = panic::catch_unwind(AssertUnwindSafe(work)) {
        error_log::or_note(paths, result);
    }
}

fn respond(app: &App, args: &[OsString]) -> Result<()> {
    let mut parser = Parser::default();
    let mut bytes = Vec::new();
    let read = input::read(&mut parser, &mut bytes, Instant::now() + TIME_FOR_INPUT);
    let deadline = Instant::now() + TIME_FOR_LOCKS;
    if read.is_err() {
        error_log::or_note(
            &app.paths,
            record::note_lost(app, &bytes, host_flag(args), deadline),
        );
        return read;
    }
    let payload = parser.root(&bytes);
    let host = match hosts::sender_of(payload, host_flag(args), &app.paths) {
        Sender::Known(host) => host,
        Sender::Unknown(name) => return unknown_hosts::note(&app.paths, &name),
    };
    let plugin = host.plugin.with_context(|| {
        format!(
            "sesslog has no hooks for {}; nothing was recorded",
            host.info.title
        )
    })?;
    let options = ReadOptions::new(&app.settings);
    let input = plugin.hooks.read(payload, &app.paths, options)?;
    let event_name = input.event_name;
    let reply = record::handle(app, host, plugin, input, deadline);
    if let Some(reply) = plugin.hooks.render(event_name, reply) {
        writeln!(std::io::stdout(), "{reply}")?;
    }
    Ok(())
}

/// The value of `--host NAME` or `--host=NAME`. Other arguments are ignored.
fn host_flag(args: &[OsString]) -> Option<&str> {
    let words = args.iter().filter_map(|arg| arg.to_str());
    words
        .flat_map(|arg| arg.splitn(2, '='))
        .skip_while(|word| *word != "--host")
        .nth(1)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// A panic hook is global, so the test runs itself again in a process of its own.
    #[test]
    fn a_panic_is_silent_and_is_noted_without_its_message() {
        const FOLDER: &str = "PANIC_TEST_FOLDER";
        if let Some(folder) = std::env::var_os(FOLDER) {
            return shield(&Paths::scratch(folder.as_ref()), || {
                panic!("the payload's text")
            });
        }
        let folder = tempfile::tempdir().unwrap();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_is_silent", "--nocapture"])
            .env_clear()
            .env(FOLDER, folder.path())
            .output()
            .unwrap();
        assert!(child.status.success());
        assert_eq!(String::from_utf8_lossy(&child.stderr), "");
        let errors = error_log::all(&Paths::scratch(folder.path()));
        assert_eq!(errors.len(), 1);
        assert!(errors[0].error.contains("panic at src"), "{errors:?}");
        assert!(!errors[0].error.contains("payload"), "{errors:?}");
    }
}
