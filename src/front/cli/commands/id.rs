use anyhow::Context;

use super::prelude::*;
use crate::timeline::current;

/// Print the current session's real id
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = current::session(app)?.context(
            "not inside a session: no host has set an id in this shell; \
             `sesslog list` shows past ones",
        )?;
        let json = serde_json::json!({
            "session_id": session.id.as_str(),
            "host": session.host,
            "agent_id": session.agent_id,
            "from": session.variable,
        });
        out.report(&json, |out, _| say!(out, "{}", session.id))
    }
}
