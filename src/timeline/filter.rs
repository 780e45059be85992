//! The one set of filters that commands over many sessions share.

use super::Session;
use super::project::Project;
use crate::hosts::{self, Detail, Passages};
use crate::model::{Event, HostId, Skill, ToolCall};
use crate::util::time::Period;

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub period: Period,
    pub project: Option<Project>,
    pub host: Option<HostId>,
    pub model: Option<String>,
    pub skill: Option<String>,
    pub tool: Option<String>,
    /// Text that a failure's error must hold. If it is empty, any failure fits.
    pub error: Option<String>,
    /// Phases are only in logs, so counting them need not read sessions that have none.
    pub logged_only: bool,
    /// Also read the logs of the checks that were run outside any session.
    pub with_loose_runs: bool,
    /// Read the sessions whose files changed last first, instead of in order of id.
    pub newest_first: bool,
    /// How much of each transcript the command needs.
    pub detail: Detail,
    pub passages: Passages,
}

impl Filter {
    /// Reads no more than this, or than the filter itself looks at.
    pub fn needing(self, detail: Detail) -> Self {
        Self {
            detail: if self.error.is_some() {
                self.detail
            } else {
                detail
            },
            ..self
        }
    }

    pub fn passes(&self, session: &Session) -> bool {
        let started = session.started().or(session.modified);
        let ended = session.ended().or(session.modified);
        let contexts = || {
            session
                .events
                .iter()
                .filter_map(|event| event.context.as_deref())
                .chain([&*session.context])
        };
        self.period.overlaps(started, ended)
            && self
                .host
                .as_ref()
                .is_none_or(|host| session.context.host.as_ref() == Some(host))
            && self
                .project
                .as_ref()
                .is_none_or(|project| project.includes(session))
            && (self.model.is_none()
                || contexts()
                    .map(|context| context.model.as_deref())
                    .chain(session.usage.iter().map(|usage| usage.model.as_deref()))
                    .any(|model| self.passes_model(model)))
            && (self.skill.is_none()
                || session
                    .events
                    .iter()
                    .filter_map(skill_of)
                    .any(|name| self.passes_skill(name)))
            && (self.tool.is_none() && self.error.is_none()
                || session.tools().any(|(_, tool)| self.passes_call(tool)))
    }

    pub fn passes_model(&self, model: Option<&str>) -> bool {
        self.model
            .as_ref()
            .is_none_or(|wanted| model.is_some_and(|model| contains_any_case(model, wanted)))
    }

    pub fn passes_skill(&self, name: &str) -> bool {
        self.skill
            .as_ref()
            .is_none_or(|wanted| Skill::same_name(name, wanted))
    }

    pub fn passes_call(&self, tool: &ToolCall) -> bool {
        let named = |typed: &String| hosts::is_tool_named(&tool.name, tool.kind, typed);
        let has_error = |wanted: &String| {
            let signature = || {
                hosts::cause_of(tool)
                    .is_some_and(|cause| contains_any_case(&cause.signature, wanted))
            };
            tool.failed()
                && (contains_any_case(tool.error.as_deref().unwrap_or(""), wanted) || signature())
        };
        self.tool.as_ref().is_none_or(named) && self.error.as_ref().is_none_or(has_error)
    }
}

fn skill_of(event: &Event) -> Option<&str> {
    event
        .skill()
        .map(|skill| skill.skill.as_str())
        .or_else(|| event.phase()?.skill.as_deref())
}

fn contains_any_case(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}
