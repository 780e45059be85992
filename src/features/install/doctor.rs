//! Proving that recording works. Self-tests write to a scratch folder, never among the user's logs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::TRUST_ADVICE;
use super::client::{self, Client};
use super::known::HostId;
use crate::config::App;
use crate::config::Paths;
use crate::model::EventKind;
use crate::store::error_log;
use crate::timeline::catalog;
use crate::util::string_enum;
use crate::util::time::{DAY, Time};
use crate::util::{files, text};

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

    fn not(status: Status, name: &str, detail: String, fix: &str) -> Self {
        Self {
            name: name.into(),
            status,
            detail,
            fix: Some(fix.into()),
        }
    }

    fn of(name: &str, result: Result<String>, fix: &str) -> Self {
        result.map_or_else(
            |error| Self::not(Status::Fail, name, format!("{error:#}"), fix),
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
    let clients: Vec<_> = HostId::ALL
        .into_iter()
        .filter_map(|host| Client::find(host, &app.paths))
        .collect();
    checks.extend(clients.iter().flat_map(|client| host(app, client)));
    if clients.is_empty() {
        checks.push(Check::not(
            Status::Fail,
            "host",
            "neither `claude` nor `codex` is on PATH".into(),
            "install one, then run `sesslog install`",
        ));
        if app.paths.plugin().exists() {
            checks.extend(plugin(app, HostId::Claude, &app.paths.plugin()));
        }
    }
    checks.push(hook_errors(&app.paths));
    checks
}

fn settings(app: &App) -> Check {
    let path = app.paths.config.display();
    match &app.settings.broken {
        Some(why) => Check::not(
            Status::Fail,
            "settings",
            why.clone(),
            "correct the file; until then only metadata is recorded",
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

fn host(app: &App, client: &Client) -> Vec<Check> {
    let name = format!("{} plugin", client.host);
    let installed = match client
        .installed()
        .and_then(|plugin| plugin.with_context(|| format!("not installed in {}", client.title())))
    {
        Ok(installed) => installed,
        Err(error) => return vec![Check::of(&name, Err(error), REINSTALL)],
    };
    let mut checks = vec![match () {
        _ if !installed.enabled => Check::not(
            Status::Fail,
            &name,
            "installed, but disabled".into(),
            REINSTALL,
        ),
        _ if client.disables_all_hooks() => Check::not(
            Status::Fail,
            &name,
            "all hooks are switched off".into(),
            "remove disableAllHooks from settings.json",
        ),
        _ => Check::ok(&name, format!("enabled in {}", client.title())),
    }];
    if client.host == HostId::Codex {
        let trusted = client
            .trusts_hooks()
            .then(|| "the hooks have been trusted".into())
            .context("the hooks are not trusted yet");
        checks.push(Check::of("codex trust", trusted, TRUST_ADVICE));
    }
    checks.extend(plugin(app, client.host, &installed.root));
    checks
}

fn plugin(app: &App, host: HostId, root: &Path) -> [Check; 3] {
    [
        Check::of(&format!("{host} versions"), versions(root), REINSTALL),
        Check::of(
            &format!("{host} test event"),
            test_event(host, root),
            REINSTALL,
        ),
        last_session(
            app,
            host,
            files::modified(&root.join(".claude-plugin/plugin.json")),
        ),
    ]
}

fn versions(root: &Path) -> Result<String> {
    let manifest: Value = files::read_json(&root.join(".claude-plugin/plugin.json"))?;
    let binary = client::run(Command::new(root.join("bin/sesslog")).arg("--version"), "")
        .context("the plugin's binary does not run")?;
    let (plugin, binary) = (
        manifest["version"].as_str().unwrap_or("unknown"),
        binary.trim().trim_start_matches("sesslog "),
    );
    ensure!(
        plugin == VERSION && binary == VERSION,
        "this is {VERSION}, but the plugin is {plugin} and its binary {binary}"
    );
    Ok(format!(
        "the plugin, its binary and this one are all {VERSION}"
    ))
}

/// Runs the hook commands exactly as the installed hooks file spells them.
fn test_event(host: HostId, root: &Path) -> Result<String> {
    let (file, variable) = if host == HostId::Claude {
        ("hooks/hooks.json", "CLAUDE_PLUGIN_ROOT")
    } else {
        (".codex-plugin/hooks.json", "PLUGIN_ROOT")
    };
    let (hooks, scratch): (Value, _) = (files::read_json(&root.join(file))?, tempfile::tempdir()?);
    let paths = Paths::scratch(scratch.path());
    let send = |event: &str| {
        let line = hooks["hooks"][event][0]["hooks"][0]["command"]
            .as_str()
            .with_context(|| format!("{file} has no {event} hook"))?;
        let payload = json!({ "hook_event_name": event, "session_id": "self-test", "source": "startup", "tool_name": "Read", "tool_use_id": "probe" });
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .env(variable, root)
            .envs(crate::hosts::variables(&paths))
            .env_remove("CLAUDE_ENV_FILE")
            .env_remove("CLAUDE_PROJECT_DIR");
        client::run(&mut shell, &payload.to_string()).context("the hook command failed")
    };
    ensure!(
        send("SessionStart")?.contains("session_id: self-test"),
        "the hook did not answer with the id line"
    );
    send("PostToolUse")?;
    let log = files::read_text(&paths.logs().join("self-test.jsonl")).unwrap_or_default();
    ensure!(
        log.contains("\"probe\""),
        "the hook did not record the test call"
    );
    Ok("the installed hook command gave the id line and recorded a call".into())
}

fn last_session(app: &App, host: HostId, installed: Option<Time>) -> Check {
    let name = format!("{host} last session");
    let restart = format!(
        "start a new {} session, send a prompt, and run `sesslog doctor` again",
        host.title()
    );
    let wanted = |session: &crate::timeline::Session| {
        session.context.host == Some(host.host().id())
            && session.events.iter().any(|event| event.is_request())
    };
    let Some(session) = catalog::latest(app, wanted)
        .filter(|session| session.log.is_some() || session.modified >= installed)
    else {
        return Check::not(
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
    let fix = if host == HostId::Codex {
        TRUST_ADVICE.into()
    } else {
        format!("a session loads plugins when it starts: {restart}")
    };
    match &session.transcript {
        _ if !hooked => Check::not(
            Status::Fail,
            &name,
            format!("{about}, was not recorded"),
            &fix,
        ),
        None => Check::not(
            Status::Warn,
            &name,
            format!("{about}, was recorded, but has no transcript to show that it got its id"),
            &restart,
        ),
        Some(path) if !session.told_id => Check::not(
            Status::Fail,
            &name,
            format!(
                "{about}, was recorded, but the id line is not in {}",
                path.display()
            ),
            &fix,
        ),
        Some(_) => Check::ok(&name, format!("{about}, got its id")),
    }
}

fn hook_errors(paths: &Paths) -> Check {
    let mut recent = error_log::all(paths);
    recent.retain(|trouble| trouble.ts > Time::now().plus(-7 * DAY));
    if recent.is_empty() {
        return Check::ok("hook errors", "none in the last 7 days".into());
    }
    let latest = recent
        .iter()
        .rev()
        .take(5)
        .map(|trouble| format!("\n{} {}", trouble.ts.local("%m-%d %H:%M"), trouble.error));
    let detail = format!(
        "{} in the last 7 days, the latest first:{}",
        text::count(recent.len(), "error"),
        latest.collect::<String>()
    );
    let fix = format!(
        "each cost at most one event; if they go on, remove the cause that they name, then delete {}",
        paths.hook_errors().display()
    );
    Check::not(Status::Warn, "hook errors", detail, &fix)
}
