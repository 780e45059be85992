//! Proving that recording works. Self-tests write to a scratch folder, never to the user's logs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::target::{self, Target};
use crate::config::{App, Paths};
use crate::features::fingerprint::FAILED_LOOK;
use crate::hosts::installer::{Installer, TIMEOUT};
use crate::hosts::{self, Host, hook_command};
use crate::model::{EventKind, HostId};
use crate::store::error_log::{self, HookError};
use crate::store::unknown_hosts;
use crate::timeline::{Session, catalog};
use crate::util::string_enum;
use crate::util::time::{DAY, Time};
use crate::util::{files, process, text};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const REINSTALL: &str = "run `sesslog install`";

string_enum! {
    pub enum Status { Ok, Warn, Fail }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub status: Status,
    pub detail: String,
    pub fix: Option<String>,
}

impl Check {
    fn ok(name: &str, detail: String) -> Self {
        Self {
            name: name.into(),
            status: Status::Ok,
            detail,
            fix: None,
        }
    }

    fn problem(status: Status, name: &str, detail: String, fix: &str) -> Self {
        Self {
            name: name.into(),
            status,
            detail,
            fix: Some(fix.into()),
        }
    }

    fn of(name: &str, result: Result<String>, fix: &str) -> Self {
        result.map_or_else(
            |error| Self::problem(Status::Fail, name, format!("{error:#}"), fix),
            |detail| Self::ok(name, detail),
        )
    }
}

pub fn examine(app: &App) -> Vec<Check> {
    let mut checks = vec![
        settings(app),
        Check::of(
            "data folder",
            writable(&app.paths),
            "free some space, make it writable, or set SESSLOG_DIR",
        ),
    ];
    let targets = Target::all(&app.paths);
    checks.extend(targets.iter().flat_map(|target| host(app, target)));
    if targets.is_empty() {
        checks.push(Check::problem(
            Status::Fail,
            "host",
            format!("none of these is on PATH: {}", target::program_names()),
            "to record, install one, then run `sesslog install`",
        ));
        // The plugin's folder can still be tested, as any one host would use it.
        if let Some((host, installer)) = hosts::with_plugin().next()
            && app.paths.plugin().exists()
        {
            checks.extend(plugin(app, host, installer, &app.paths.plugin()));
        }
    }
    checks.extend(unknown_hosts(&app.paths));
    let mut recent = error_log::all(&app.paths);
    recent.retain(|entry| entry.ts > Time::now().plus(-7 * DAY));
    let is_look = |entry: &mut HookError| entry.error.starts_with(FAILED_LOOK);
    checks.extend(failed_looks(&Vec::from_iter(
        recent.extract_if(.., is_look),
    )));
    checks.push(hook_errors(&app.paths, &recent));
    checks
}

fn settings(app: &App) -> Check {
    let path = app.paths.config.display();
    match &app.settings.broken {
        Some(why) => Check::problem(
            Status::Fail,
            "settings",
            why.clone(),
            if app.settings.policy.withholds_content() {
                "correct the file; until then only metadata is recorded or shown"
            } else {
                "correct the file; until then only metadata is recorded"
            },
        ),
        None if app.paths.config.exists() => Check::ok("settings", path.to_string()),
        None => Check::ok("settings", format!("defaults ({path} does not exist)")),
    }
}

fn writable(paths: &Paths) -> Result<String> {
    let logs = paths.logs();
    let nearest = logs
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(&logs);
    let probe = tempfile::tempfile_in(nearest)
        .and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 16 << 10]));
    probe.with_context(|| format!("cannot write in {}", nearest.display()))?;
    Ok(paths.data.display().to_string())
}

fn host(app: &App, target: &Target) -> Vec<Check> {
    let Target {
        host,
        installer,
        client,
    } = target;
    let name = format!("{} plugin", host.info.name);
    let installed = installer
        .installed(client)
        .and_then(|plugin| plugin.with_context(|| format!("not installed in {}", target.title())));
    let installed = match installed {
        Ok(installed) => installed,
        Err(error) => return vec![Check::of(&name, Err(error), REINSTALL)],
    };
    let enabled = if !installed.enabled {
        Check::problem(
            Status::Fail,
            &name,
            "installed, but disabled".into(),
            REINSTALL,
        )
    } else if let Some(fix) = installer.hooks_disabled(client) {
        Check::problem(
            Status::Fail,
            &name,
            "all hooks are switched off".into(),
            fix,
        )
    } else {
        Check::ok(&name, format!("enabled in {}", target.title()))
    };
    let mut checks = vec![enabled];
    for check in installer.extra_checks(client) {
        let name = format!("{} {}", host.info.name, check.name);
        checks.push(Check::of(&name, check.result, check.fix));
    }
    checks.extend(plugin(app, host, *installer, &installed.root));
    checks
}

fn plugin(app: &App, host: &Host, installer: &dyn Installer, root: &Path) -> [Check; 3] {
    let name = host.info.name;
    let manifest = root.join(installer.layout().manifest);
    [
        Check::of(
            &format!("{name} versions"),
            versions(root, &manifest),
            REINSTALL,
        ),
        Check::of(
            &format!("{name} test event"),
            test_event(installer, root),
            REINSTALL,
        ),
        last_session(app, host, installer, files::modified(&manifest)),
    ]
}

fn versions(root: &Path, manifest: &Path) -> Result<String> {
    let manifest: Value = files::read_json(manifest)?;
    let mut command = Command::new(root.join("bin/sesslog"));
    let output = process::run(command.arg("--version"), "", TIMEOUT)
        .context("the plugin's binary does not run")?;
    let plugin = manifest["version"].as_str().unwrap_or("unknown");
    let binary = output.trim().trim_start_matches("sesslog ");
    ensure!(
        plugin == VERSION && binary == VERSION,
        "this is {VERSION}, but the plugin is {plugin} and its binary {binary}"
    );
    Ok(format!(
        "the plugin, its binary and this one are all {VERSION}"
    ))
}

/// Runs the hook commands exactly as the installed hooks file spells them.
fn test_event(installer: &dyn Installer, root: &Path) -> Result<String> {
    let layout = installer.layout();
    let loaded = installer
        .own_folder()
        .map_or(root.into(), |own| root.join(own));
    let file = layout.hooks_file;
    let hooks: Value = files::read_json(&root.join(file))?;
    let scratch = tempfile::tempdir()?;
    let paths = Paths::scratch(scratch.path());
    let send = |event: &str| {
        let handler = &hooks["hooks"][event][0]["hooks"][0];
        let mut hook = hook_command::process(handler, layout.root_variable, &loaded)
            .with_context(|| format!("cannot start the {event} hook of {file}"))?;
        let payload = json!({
            "hook_event_name": event,
            "session_id": "self-test",
            "source": "startup",
            "tool_name": "probe",
            "tool_use_id": "probe",
        });
        hook.envs(hosts::variables(&paths));
        // Every host's, since `doctor` may be run inside a session of any of them.
        for name in hosts::session_variables() {
            hook.env_remove(name);
        }
        process::run(&mut hook, &payload.to_string(), TIMEOUT).context("the hook command failed")
    };
    let [start, call_end] = installer.test_events();
    ensure!(
        send(start)?.contains(&hosts::id_line("self-test")),
        "the hook did not answer with the id line"
    );
    send(call_end)?;
    let log = files::read_text(&paths.logs().join("self-test.jsonl")).unwrap_or_default();
    ensure!(
        log.contains("\"probe\""),
        "the hook did not record the test call"
    );
    Ok("the installed hook command gave the id line and recorded a call".into())
}

fn last_session(
    app: &App,
    host: &Host,
    installer: &dyn Installer,
    installed: Option<Time>,
) -> Check {
    let name = format!("{} last session", host.info.name);
    let restart = format!(
        "start a new {} session, send a prompt, and run `sesslog doctor` again",
        host.info.title
    );
    let wanted = |session: &Session| {
        session.context.host == Some(host.id())
            && session.events.iter().any(|event| event.is_request())
    };
    let Some(session) = catalog::latest(app, wanted)
        .filter(|session| session.log.is_some() || session.modified >= installed)
    else {
        return Check::problem(
            Status::Warn,
            &name,
            "there has been none since the install".into(),
            &restart,
        );
    };
    let about = format!(
        "{}, last active {}",
        session.id,
        session.ended().unwrap_or_default().local("%Y-%m-%d %H:%M")
    );
    let hooked = session.events.iter().any(|event| {
        !matches!(event.kind, EventKind::Phase(_))
            && event.origin.as_ref().map(|origin| &*origin.file) == session.log.as_deref()
    });
    let fix = match installer.fix_for_unrecorded() {
        Some(fix) => fix.into(),
        None => format!("a session loads plugins when it starts: {restart}"),
    };
    if !hooked {
        let detail = format!("{about}, was not recorded");
        return Check::problem(Status::Fail, &name, detail, &fix);
    }
    let Some(transcript) = &session.transcript else {
        let detail =
            format!("{about}, was recorded, but has no transcript to show that it got its id");
        return Check::problem(Status::Warn, &name, detail, &restart);
    };
    if !session.told_id {
        let path = transcript.display();
        let detail = format!("{about}, was recorded, but the id line is not in {path}");
        return Check::problem(Status::Fail, &name, detail, &fix);
    }
    Check::ok(&name, format!("{about}, got its id"))
}

fn unknown_hosts(paths: &Paths) -> Option<Check> {
    let hosts = unknown_hosts::seen_since(paths, Time::now().plus(-7 * DAY));
    let names: Vec<_> = hosts.iter().map(HostId::as_str).collect();
    let detail = format!(
        "the hook was run in the last 7 days by a host that sesslog does not record: {}",
        names.join(", ")
    );
    let fix = "none is needed; to save the calls, turn the plugin off in that program";
    (!names.is_empty()).then(|| Check::problem(Status::Warn, "other hosts", detail, fix))
}

fn failed_looks(recent: &[HookError]) -> Option<Check> {
    let latest = recent.last()?;
    let detail = format!(
        "{} at the files timed out or failed in the last 7 days, and no pass is verified without \
         one; the latest:\n{} {}",
        text::count(recent.len(), "look"),
        latest.ts.local("%m-%d %H:%M"),
        latest.error
    );
    let fix = "run `git status` there, and have git ignore what makes it slow; or set \
               `judge.fingerprint = false` to go by recorded edits alone";
    Some(Check::problem(Status::Warn, "fingerprints", detail, fix))
}

fn hook_errors(paths: &Paths, recent: &[HookError]) -> Check {
    if recent.is_empty() {
        return Check::ok("hook errors", "none in the last 7 days".into());
    }
    let latest = recent
        .iter()
        .rev()
        .take(5)
        .map(|entry| format!("\n{} {}", entry.ts.local("%m-%d %H:%M"), entry.error));
    let detail = format!(
        "{} in the last 7 days, the latest first:{}",
        text::count(recent.len(), "error"),
        latest.collect::<String>()
    );
    let fix = format!(
        "each cost at most one event; if they go on, remove the cause that they name, \
         then delete {}",
        paths.hook_errors().display()
    );
    Check::problem(Status::Warn, "hook errors", detail, &fix)
}
