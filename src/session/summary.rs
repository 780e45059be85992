//! A session in one row.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::Session;
use crate::base::jsonl::Health;
use crate::base::text;
use crate::base::time::Time;
use crate::event::{Host, Kind, Via};
use crate::host::Tokens;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub session_id: String,
    pub host: Option<Host>,
    pub transcript: Option<PathBuf>,
    pub log: Option<PathBuf>,
    /// Set on the row of a Codex subagent, whose counts are also in that session's `subagents`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_session_id: Option<String>,
    pub cwd: Option<String>,
    pub model: Option<String>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub unattended: bool,
    pub first_prompt: Option<String>,
    /// The main thread's own.
    #[serde(flatten)]
    pub counts: Counts,
    pub subagents: Subagents,
    pub unread: Health,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Counts {
    pub prompts: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub interrupts: usize,
    pub compactions: usize,
    pub skills: BTreeSet<String>,
    pub tokens: Option<Tokens>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Subagents {
    pub count: usize,
    #[serde(flatten)]
    pub counts: Counts,
}

impl Counts {
    pub fn of(session: &Session, whose: impl Fn(Option<&str>) -> bool) -> Self {
        let mut counts = Self { tokens: session.tokens(&whose), ..Self::default() };
        for event in session.events.iter().filter(|event| whose(event.agent_id.as_deref())) {
            match &event.kind {
                Kind::Prompt { via: Via::Typed | Via::Queued, .. } => counts.prompts += 1,
                Kind::Tool(tool) => {
                    counts.tool_calls += usize::from(!tool.call_missing);
                    counts.tool_errors += usize::from(tool.failed());
                }
                Kind::Interrupt => counts.interrupts += 1,
                Kind::Compact { .. } => counts.compactions += 1,
                Kind::Skill(skill) => drop(counts.skills.insert(skill.skill.clone())),
                _ => {}
            }
        }
        counts
    }
}

impl Summary {
    pub fn of(session: &Session) -> Self {
        Self {
            session_id: session.id.clone(),
            host: session.context.host,
            transcript: session.transcript.clone(),
            log: session.log.clone(),
            parent_session_id: session.parent.clone(),
            cwd: session.context.cwd.clone(),
            model: session.context.model.clone(),
            started: session.started(),
            ended: session.ended(),
            unattended: session.is_unattended(),
            first_prompt: session.requests().next().map(|(_, said)| text::line(text::head(said, 1000), 120)),
            counts: Counts::of(session, |agent| agent.is_none()),
            subagents: Subagents {
                count: session.by_agent().len() - 1,
                counts: Counts::of(session, |agent| agent.is_some()),
            },
            unread: session.health.clone(),
        }
    }

    /// The session's row, then one for each subagent that its host keeps as a session.
    pub fn with_threads(session: &Session) -> Vec<Self> {
        let own = Self::of(session);
        let threads: std::collections::BTreeMap<_, _> = session.threads.iter().cloned().collect();
        let threads = threads.into_iter().map(|(id, path)| {
            let times = || {
                session
                    .events
                    .iter()
                    .filter(|event| event.agent_id.as_ref() == Some(&id))
                    .filter_map(|event| event.ts)
            };
            Self {
                transcript: Some(path),
                log: None,
                parent_session_id: Some(session.id.clone()),
                started: times().min(),
                ended: times().max(),
                first_prompt: None,
                counts: Counts::of(session, |agent| agent == Some(&id)),
                subagents: Subagents::default(),
                unread: Health::default(),
                session_id: id,
                ..own.clone()
            }
        });
        std::iter::once(own.clone()).chain(threads).collect()
    }
}
