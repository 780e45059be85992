//! Giving a handoff to a session that works on while nobody watches.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::document::Section;
use super::document::loaded::LoadedHandoff;
use super::document::storage;
use super::validate;
use super::working_tree;
use crate::config::App;
use crate::hosts::{self, Host, installer};
use crate::privacy::Policy;
use crate::shell;
use crate::store::handoffs;
use crate::timeline::{catalog, current};
use crate::util::git::Checkout;
use crate::util::{os, process, text};

/// A handoff that is fit to be worked on unattended.
pub struct Job {
    handoff: PathBuf,
    folder: PathBuf,
    prompt: String,
    host: Option<&'static Host>,
}

#[derive(Serialize)]
pub struct Launch {
    #[serde(serialize_with = "os::lossy_path")]
    pub path: PathBuf,
    pub folder: String,
    pub prompt: String,
    /// The shell line that starts the session, if the host has one.
    pub command: Option<String>,
    pub started: bool,
    /// What the client printed, which names the session.
    pub client_output: Option<String>,
    /// Why the prompt must be pasted.
    pub reason: Option<String>,
}

impl Job {
    /// A job for the handoff at `path`, or else for the current session's. The newest handoff may
    /// be someone else's work.
    pub fn prepare(app: &App, path: Option<PathBuf>, host: Option<&'static Host>) -> Result<Self> {
        let path = match path {
            Some(path) => storage::choose(app, Some(path))?.path,
            None => own_handoff(app).context(
                "no handoff of this session was found; save one, or give a path from \
                 `sesslog handoff list`",
            )?,
        };
        let handoff = LoadedHandoff::read(&app.settings.policy, &path)?;
        let problems = validate::validate(app, &path, &handoff).problems;
        ensure!(
            problems.is_empty(),
            "the handoff is not valid: {}; put that right, or save another",
            problems.join("; ")
        );
        ensure!(
            !handoff.document.items(Section::Criteria).is_empty(),
            "the handoff does not say when the work is done; save another with \
             `completion_criteria` that a command can check"
        );
        ensure!(
            !handoffs::was_resumed(&path),
            "a session has picked this handoff up already; save another to start one more"
        );
        let front = &handoff.document.front_matter;
        let checkout = (front.checkout.as_deref())
            .and_then(|root| Checkout::find(root).filter(|found| found.root == root))
            .context(
                "the handoff names no git working tree on this machine, so unattended changes \
                 could not be told from yours; resume it in a session that you watch",
            )?;
        require_clean(&checkout, &app.settings.policy)?;
        Ok(Self {
            prompt: prompt(&path, &checkout),
            host: host.or_else(|| host_in_use(app, front.session_id.as_deref())),
            folder: checkout.root,
            handoff: path,
        })
    }

    /// What [`Self::start`] would do.
    pub fn describe(&self, policy: &Policy) -> Launch {
        let folder = policy.mask(&self.folder.to_string_lossy());
        let words = self.command();
        let dialect = shell::Dialect::here();
        let line = |words: &Vec<String>| dialect.in_folder(&folder, &dialect.command(words));
        Launch {
            path: self.handoff.clone(),
            command: words.as_ref().ok().map(line),
            reason: words.err().map(|error| error.to_string()),
            folder,
            prompt: self.prompt.clone(),
            started: false,
            client_output: None,
        }
    }

    pub fn start(&self, app: &App) -> Launch {
        let policy = &app.settings.policy;
        let mut launch = self.describe(policy);
        match self.run_client() {
            Ok(output) => {
                // So that no other session is offered it. The one that resumes it marks it too.
                let _ = handoffs::mark_resumed(&app.paths, &self.handoff);
                launch.started = true;
                launch.client_output = Some(policy.mask(text::plain(&output).trim()));
            }
            Err(error) => launch.reason = Some(policy.mask(&format!("{error:#}"))),
        }
        launch
    }

    fn command(&self) -> Result<Vec<String>> {
        let host = (self.host).context("it is not known which host to use; --host names one")?;
        let flag = host
            .info
            .commands
            .background_flag
            .with_context(|| format!("{} has no background sessions", host.info.title))?;
        Ok([host.info.name, flag, &self.prompt]
            .map(String::from)
            .into())
    }

    fn run_client(&self) -> Result<String> {
        let words = self.command()?;
        let (name, arguments) = words.split_first().context("the command is empty")?;
        let program = which::which(name).ok();
        let mut client = Command::new(program.with_context(|| format!("`{name}` is not on PATH"))?);
        client.args(arguments).current_dir(&self.folder);
        // The new session must not be taken for the one that started it.
        for variable in hosts::session_variables() {
            client.env_remove(variable);
        }
        process::run(&mut client, "", installer::TIMEOUT)
            .with_context(|| format!("`{name}` failed"))
    }
}

fn own_handoff(app: &App) -> Option<PathBuf> {
    storage::latest_of(app, &catalog::resolve(app, None).ok()?)
}

/// The host of this shell, else that of the session which saved the handoff.
fn host_in_use(app: &App, author: Option<&str>) -> Option<&'static Host> {
    let id = match current::session(app) {
        Ok(Some(session)) => session.host,
        _ => catalog::by_id(app, author?, None)
            .ok()?
            .context
            .host
            .clone()?,
    };
    hosts::by_id(&id)
}

fn require_clean(checkout: &Checkout, policy: &Policy) -> Result<()> {
    let root = checkout.root.display();
    let dirty = working_tree::uncommitted(checkout, policy).with_context(|| {
        format!("git could not say whether {root} is clean; run `git status` there to see why")
    })?;
    let named: Vec<_> = dirty.keys().take(5).map(String::as_str).collect();
    ensure!(
        dirty.is_empty(),
        "{root} has {} ({}), which a background session could miss or overwrite; commit first",
        text::count(dirty.len(), "uncommitted file"),
        named.join(", ")
    );
    Ok(())
}

/// The job's prompt, which holds no recorded text. A host may move the session to a worktree of
/// another commit.
fn prompt(handoff: &Path, checkout: &Checkout) -> String {
    let path = shell::quote(&handoff.to_string_lossy());
    let base = checkout.head().commit.map(|commit| {
        let commit = text::head(&commit, 12);
        format!(" The work stands at commit {commit}, so start any worktree from there.")
    });
    format!(
        "Resume this work now: run `sesslog handoff resume {path}`, test its UNVERIFIED claims \
         first, then do the remaining actions.{} Nobody is watching. Keep to its constraints, and \
         push or publish nothing unless it says so. Stop when you have checked its completion \
         criteria, or when you need a person; then save a handoff and reply with its path.",
        base.unwrap_or_default()
    )
}
