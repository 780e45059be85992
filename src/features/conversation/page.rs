//! A conversation as one offline file, to be given to other people.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use askama::Template;

use super::layout::{self, Section};
use super::outcome::{self, Row};
use super::subagents::{self, Subagent};
use super::views::{self, Figure};
use super::{Step, What, reply};
use crate::config::App;
use crate::facts::Facts;
use crate::hosts;
use crate::privacy::{Exclusions, FieldMasker, Homes, Sensitive, Shareable};
use crate::timeline::Session;
use crate::timeline::summary::Summary;
use crate::util::text;

/// The rest of a longer message of the user is folded.
const OPENING: usize = 700;

/// It is displayed as HTML.
#[derive(Template)]
#[template(path = "conversation.html")]
pub struct Page {
    pub(super) session_id: String,
    title: Option<String>,
    /// The host, model, project, branch and date.
    pub(super) about: String,
    pub(super) figures: Vec<Figure>,
    /// Empty on a page of only some steps.
    pub(super) outcome: Vec<Row>,
    pub(super) steps: Vec<Step>,
    subagents: HashMap<String, Subagent>,
    /// The events that a link can lead to.
    anchors: HashSet<usize>,
    /// What the page leaves out.
    pub(super) data_rule: &'static str,
}

impl Page {
    /// `has_output` if the steps hold what calls printed and changed, and `is_whole` if none of
    /// them is left out.
    pub fn new(
        app: &App,
        session: &Session,
        summary: &Summary,
        steps: Vec<Step>,
        has_output: bool,
        is_whole: bool,
    ) -> Shareable<Self> {
        let policy = &app.settings.policy;
        let data_rule = match (policy.keeps_content(), has_output) {
            (false, _) => "Only metadata is shown: no prompt, reply, command or output.",
            (true, true) => "Secrets are masked. Long output is shown without its middle.",
            (true, false) => {
                "Secrets are masked. Of the calls' output, only errors and results are shown, and no diffs."
            }
        };
        let homes = Homes::new(&app.paths.home, session.context.cwd.as_deref());
        let mut page = Self {
            session_id: session.id.clone(),
            title: summary
                .title
                .as_deref()
                .map(|title| text::line(&homes.shorten(title), 90)),
            about: about(session, &homes),
            figures: views::figures(session, summary, &steps),
            outcome: if is_whole {
                outcome::of(&Facts::of(session, &app.settings), &steps)
            } else {
                Vec::new()
            },
            subagents: subagents::of(session),
            anchors: steps.iter().flat_map(|step| step.events.clone()).collect(),
            steps,
            data_rule,
        };
        for text in page.content() {
            *text = homes.shorten(text);
        }
        policy.share(page)
    }

    pub(super) fn title(&self) -> String {
        let first_request = || Some(self.requests().into_iter().next()?.1);
        (self.title.clone().or_else(first_request))
            .unwrap_or_else(|| format!("Session {}", text::short_id(&self.session_id)))
    }

    fn requests(&self) -> Vec<(&Step, String)> {
        let kept = self.steps.iter().filter(|step| !step.undone);
        kept.filter_map(|step| match &step.what {
            What::User { text } if step.agent_id.is_none() && !text.is_empty() => {
                Some((step, text::line(text::head(text, 1000), 90)))
            }
            _ => None,
        })
        .collect()
    }

    /// The texts that a person, model or tool wrote, or that quote them.
    fn content(&mut self) -> impl Iterator<Item = &mut String> {
        let steps = self.steps.iter_mut().flat_map(|step| match &mut step.what {
            What::User { text } | What::Model { text } | What::Note { text, .. } => vec![text],
            What::Call(call) => call.content().collect(),
            What::Verdict { reason, quote, .. } => [reason].into_iter().chain(quote).collect(),
        });
        let tasks = self.subagents.values_mut().flat_map(|it| &mut it.task);
        (steps.chain(tasks)).chain(self.outcome.iter_mut().flat_map(Row::content))
    }

    /// Those of the events that are on this page.
    pub(super) fn linked(&self, events: &[usize]) -> Vec<usize> {
        let events = events.iter().copied();
        events.filter(|n| self.anchors.contains(n)).collect()
    }

    /// The event's anchor, or for a step that has no event of its own, one by its place.
    fn anchor(&self, step: &Step) -> String {
        match step.events.first() {
            Some(n) => format!("n{n}"),
            None => format!("s{}", self.steps.element_offset(step).unwrap_or(0) + 1),
        }
    }

    pub(super) fn sections(&self) -> Vec<Section<'_>> {
        layout::sections(&self.steps, &self.subagents)
    }

    /// The start of a message, and the rest if that is worth a fold.
    fn split<'t>(&self, message: &'t str) -> (&'t str, &'t str) {
        if message.len() <= 2 * OPENING {
            return (message, "");
        }
        let opening = text::head(message, OPENING);
        let end = opening.rfind('\n').or(opening.rfind(' '));
        let (start, rest) = message.split_at(end.unwrap_or(opening.len()));
        (start.trim_end(), rest.trim_start_matches('\n'))
    }

    fn length(&self, rest: &str) -> String {
        text::count(rest.lines().count(), "more line")
    }

    fn plain(&self, text: &str) -> String {
        reply::plain(text).trim_matches([' ', '|']).into()
    }

    fn reply(&self, text: &str) -> String {
        reply::html(text)
    }
}

fn about(session: &Session, homes: &Homes) -> String {
    let context = &session.context;
    let folder = context.cwd.as_deref().map(|cwd| homes.shorten(cwd));
    let host = context.host.as_ref();
    let parts = [
        host.map(|id| hosts::by_id(id).map_or(id.as_str(), |host| host.info.title)),
        session.model(None),
        folder.as_deref().map(text::basename),
        context.branch.as_deref(),
    ];
    let mut about = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    if let Some(started) = session.started() {
        let _ = write!(about, " · {}", started.local("%Y-%m-%d %H:%M %Z"));
    }
    about
}

impl Step {
    pub(super) fn time(&self) -> String {
        let time = self.ts.map(|ts| ts.local("%b %-d, %H:%M"));
        time.unwrap_or_default()
    }
}

impl Sensitive for Page {
    /// Its parts were masked when they were loaded.
    fn mask(&mut self, _: &FieldMasker) {}

    fn drop_content(&mut self) {
        self.title = None;
        self.content().for_each(String::clear);
        self.outcome
            .retain(|row| row.items.iter().all(|item| !item.tag.is_empty()));
    }

    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}
