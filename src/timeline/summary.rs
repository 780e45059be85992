//! A session in one row.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::Session;
use crate::model::Tokens;
use crate::model::{EventKind, HostId, PromptSource};
use crate::util::jsonl::ReadProblems;
use crate::util::text;
use crate::util::time::Time;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub session_id: String,
    pub host: Option<HostId>,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub transcript: Option<PathBuf>,
    #[serde(serialize_with = "crate::util::os::lossy_option")]
    pub log: Option<PathBuf>,
    /// Set on the row of a subagent, whose counts are also in that session's `subagents`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_session_id: Option<String>,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub unattended: bool,
    pub first_prompt: Option<String>,
    /// The main thread's own.
    #[serde(flatten)]
    pub counts: Counts,
    pub subagents: Subagents,
    pub unread: ReadProblems,
    #[serde(skip)]
    event_count: usize,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Counts {
    pub prompts: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub tool_unknown: usize,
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
    pub fn of(session: &Session, include: impl Fn(Option<&str>) -> bool) -> Self {
        let mut counts = Self {
            tokens: session.tokens(&include),
            ..Self::default()
        };
        for event in session
            .events
            .iter()
            .filter(|event| include(event.agent_id.as_deref()))
        {
            match &event.kind {
                EventKind::Prompt {
                    via: PromptSource::Typed | PromptSource::Queued,
                    ..
                } => counts.prompts += 1,
                EventKind::Tool(tool) => {
                    counts.tool_calls += usize::from(!tool.call_missing);
                    counts.tool_errors += usize::from(tool.failed());
                    counts.tool_unknown += usize::from(tool.is_unknown());
                }
                EventKind::Interrupt => counts.interrupts += 1,
                EventKind::Compact { .. } => counts.compactions += 1,
                EventKind::Skill(skill) => drop(counts.skills.insert(skill.skill.clone())),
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
            host: session.context.host.clone(),
            transcript: session.transcript.clone(),
            log: session.log.clone(),
            parent_session_id: session.parent.clone(),
            title: session.title(),
            branch: session.branch().map(Into::into),
            cwd: session.context.cwd.clone(),
            model: session.model(None).map(Into::into),
            started: session.started(),
            ended: session.ended(),
            unattended: session.is_unattended(),
            first_prompt: session
                .requests()
                .next()
                .map(|(_, prompt)| text::line(text::head(prompt, 1000), 120)),
            counts: Counts::of(session, |agent| agent.is_none()),
            subagents: Subagents {
                count: session.by_agent().len() - 1,
                counts: Counts::of(session, |agent| agent.is_some()),
            },
            unread: session.problems.clone(),
            event_count: session.events.len(),
        }
    }

    /// Whether nothing happened in it, as in a file that holds only a title.
    pub fn is_empty(&self) -> bool {
        self.event_count == 0 && self.counts.tokens.is_none()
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
                title: None,
                model: session.model(Some(&id)).map(Into::into),
                first_prompt: None,
                counts: Counts::of(session, |agent| agent == Some(&id)),
                subagents: Subagents::default(),
                unread: ReadProblems::default(),
                session_id: id,
                ..own.clone()
            }
        });
        std::iter::once(own.clone()).chain(threads).collect()
    }
}
