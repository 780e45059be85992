//! Recording a check that `sesslog run` runs, in the current session or in a log of loose runs.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};

use super::caller::Caller;
use super::fingerprint::Fingerprinter;
use crate::config::App;
use crate::hosts::{self, ReadOptions};
use crate::model::{ClaimKind, Context, Cut, Event, EventKind, Outcome, SessionId, ToolCall};
use crate::shell::runners::common::is_selecting_variable;
use crate::shell::{self, Dialect, checks};
use crate::store::log;
use crate::util::digest;
use crate::util::git::Checkout;
use crate::util::pass_through::Ended;
use crate::util::time::Time;

const LOCK_WAIT: Duration = Duration::from_secs(2);

/// A check that is about to run.
pub struct Recording<'a> {
    app: &'a App,
    id: SessionId,
    agent_id: Option<String>,
    context: Option<Context>,
    cwd: String,
    call: ToolCall,
    started: Instant,
}

impl<'a> Recording<'a> {
    /// Looks at the files. `None` if the settings exclude the folder or the command.
    pub fn start(app: &'a App, argv: &[OsString], kind: Option<ClaimKind>) -> Result<Option<Self>> {
        let folder = std::env::current_dir().context("cannot tell the current folder")?;
        let cwd = folder.to_string_lossy().into_owned();
        let call = ToolCall {
            name: "run".into(),
            tool_use_id: Some(format!("run_{}_{}", Time::now().0, std::process::id())),
            command: Some(line(argv, kind)),
            workdir: Some(cwd.clone()),
            ..ToolCall::default()
        };
        let exclusions = app.settings.policy.exclusions();
        if exclusions.covers(&cwd) || exclusions.covers_call(&call, Some(&cwd)) {
            return Ok(None);
        }
        let caller = Caller::in_shell(app, None).unwrap_or_default();
        let (id, context) = match caller.host_id {
            Some(id) => (id, caller.context),
            None => loose_runs(&folder),
        };
        let mut recording = Self {
            app,
            id,
            agent_id: caller.agent_id,
            context,
            cwd,
            call,
            started: Instant::now(),
        };
        (recording.fingerprinter()).before_call(&recording.call, &recording.cwd);
        recording.started = Instant::now();
        Ok(Some(recording))
    }

    pub fn finish(mut self, ended: &Ended) -> Result<()> {
        let settings = &self.app.settings;
        let call = &mut self.call;
        call.duration_ms = self.started.elapsed().as_millis().try_into().ok();
        call.output_cut = ended.is_cut.then_some(Cut::Middle);
        let output = || ended.output.as_str().into();
        hosts::settle_call(call, ended.code(), ReadOptions::new(settings), output);
        if ended.was_signalled || ended.write_error.is_some() {
            call.outcome = Outcome::Interrupted;
        }
        let commands = shell::parse(call.command.as_deref().unwrap_or_default());
        ensure!(
            !checks::observe(call, &commands, &settings.checks).is_empty(),
            "it is not a known check; name its kind with --as tests, --as build or --as lint"
        );
        let taken = self.fingerprinter().after_call(&self.call, &self.cwd);
        let event = Event {
            agent_id: self.agent_id,
            context: self.context.map(Box::new),
            fingerprint: taken.and_then(|taken| taken.of_latest_check),
            ..Event::new(EventKind::Check(self.call.into()))
        };
        log::append(self.app, &self.id, vec![event], Instant::now() + LOCK_WAIT)?;
        ensure!(
            settings.policy.keeps_content(),
            "the settings keep only metadata, and a run without its command shows nothing"
        );
        Ok(())
    }

    fn fingerprinter(&self) -> Fingerprinter<'_> {
        Fingerprinter {
            app: self.app,
            id: &self.id,
            agent_id: self.agent_id.as_deref(),
        }
    }
}

/// The line that a person would type for it, with the variables that may pick out some tests.
fn line(argv: &[OsString], kind: Option<ClaimKind>) -> String {
    let words = Vec::from_iter(argv.iter().map(|word| word.to_string_lossy().into_owned()));
    let mut line = String::new();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if is_selecting_variable(&name, &value) {
            line += &format!("{name}={} ", Dialect::Posix.quote(&value));
        }
    }
    if let Some(kind) = kind {
        line += &format!("sesslog run --as {kind} -- ");
    }
    line + &Dialect::Posix.command(&words)
}

/// One log for each working tree and day, so that `prune` can take the old ones.
fn loose_runs(folder: &Path) -> (SessionId, Option<Context>) {
    let checkout = Checkout::find(folder);
    let top = checkout.as_ref().map_or(folder, |checkout| &checkout.root);
    let hex = digest::hex(format!("{} {}", top.display(), Time::now().utc("%F")));
    let context = Context {
        cwd: Some(top.to_string_lossy().into()),
        repository: (checkout.as_ref()).map(|it| it.repository().to_string_lossy().into()),
        branch: checkout.as_ref().and_then(Checkout::branch),
        ..Context::default()
    };
    (SessionId::of_loose_runs(&hex[..10]), Some(context))
}
