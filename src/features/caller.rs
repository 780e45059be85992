//! Which session a command or a call of one of our tools comes from.

use anyhow::{Context, Result, bail};

use crate::config::App;
use crate::hosts;
use crate::model::{self, SessionId};
use crate::timeline::{catalog, current};

const HOW_TO_GET_AN_ID: &str = "The real id is on the `session_id:` line that sesslog adds to the \
    context, and `sesslog id` prints it. If there is none, the hooks are not running: see \
    `sesslog doctor`.";

#[derive(Default)]
pub struct Caller {
    /// The session that the host named. It overrides an id that the model gives.
    pub host_id: Option<SessionId>,
    pub given_id: Option<String>,
    pub agent_id: Option<String>,
    /// Whether the call comes from an excluded folder, where that is known.
    pub excluded: Option<bool>,
    /// What the log would not otherwise learn about the session.
    pub context: Option<model::Context>,
}

impl Caller {
    /// Whoever runs this process from a shell. `given_id` is the session that they named.
    pub fn in_shell(app: &App, given_id: Option<String>) -> Result<Self> {
        let given_id = given_id.filter(|id| !id.is_empty());
        let session = match current::session(app) {
            // Where it is unclear which host is the inner one, a named session settles it.
            Err(_) if given_id.is_some() => None,
            found => found?,
        };
        let exclusions = app.settings.policy.exclusions();
        let cwd = std::env::current_dir().ok();
        let host = session
            .as_ref()
            .and_then(|session| hosts::by_id(&session.host));
        Ok(Self {
            context: host.and_then(|host| host.shell?.context()),
            host_id: session.as_ref().map(|session| session.id.clone()),
            given_id,
            agent_id: session.and_then(|session| session.agent_id),
            excluded: cwd.map(|cwd| exclusions.covers(&cwd.to_string_lossy())),
        })
    }

    /// The host's word, or else the given id if a host has announced it.
    pub fn session(&self, app: &App) -> Result<SessionId> {
        if let Some(id) = &self.host_id {
            return Ok(id.clone());
        }
        let Some(given) = &self.given_id else {
            bail!("the host named no session, and none was given. {HOW_TO_GET_AN_ID}");
        };
        let known = SessionId::new(given).filter(|id| catalog::is_known(app, id));
        known.with_context(|| {
            let given = app.settings.policy.mask_within(given, 80);
            format!("no host has announced a session {given:?}. {HOW_TO_GET_AN_ID}")
        })
    }

    /// The given id, if the host named another.
    pub fn wrong_id(&self) -> Option<String> {
        let real = self.host_id.as_ref()?;
        self.given_id.clone().filter(|given| given != real.as_str())
    }
}
