//! A conversation as one offline file, to be given to other people.

use std::collections::BTreeMap;
use std::fmt::Write;

use askama::Template;

use super::layout::{self, Section};
use super::{Call, Step, What, reply};
use crate::analysis::judge::Verdict;
use crate::config::App;
use crate::hosts;
use crate::privacy::{Exclusions, FieldMasker, Homes, Sensitive, Shareable};
use crate::timeline::Session;
use crate::timeline::summary::Summary;
use crate::util::text;

/// A call's line shows this many characters of its subject.
const SUBJECT: usize = 80;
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
    pub(super) figures: Vec<(String, &'static str)>,
    pub(super) steps: Vec<Step>,
    /// What the page leaves out.
    pub(super) data_rule: &'static str,
}

impl Page {
    /// `has_output` if the steps hold what calls printed.
    pub fn new(
        app: &App,
        session: &Session,
        summary: &Summary,
        steps: Vec<Step>,
        has_output: bool,
    ) -> Shareable<Self> {
        let policy = &app.settings.policy;
        let data_rule = match (policy.keeps_content(), has_output) {
            (false, _) => "Only metadata is shown: no prompt, reply, command or output.",
            (true, true) => "Secrets are masked. Long output is shown without its middle.",
            (true, false) => {
                "Secrets are masked. Of the calls' output, only errors and results are shown."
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
            figures: figures(summary),
            steps,
            data_rule,
        };
        let steps = page.steps.iter_mut();
        for text in steps.flat_map(|step| content(&mut step.what)) {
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

    /// How many claims got each verdict.
    pub(super) fn verdicts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        for step in &self.steps {
            if let What::Verdict { verdict, .. } = step.what {
                *counts.entry(verdict).or_default() += 1;
            }
        }
        counts
    }

    pub(super) fn sections(&self) -> Vec<Section<'_>> {
        layout::sections(&self.steps)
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

fn figures(summary: &Summary) -> Vec<(String, &'static str)> {
    let (own, delegated) = (&summary.counts, &summary.subagents.counts);
    let counted = |n: usize, one, many| (n.to_string(), if n == 1 { one } else { many });
    let mut figures = vec![
        counted(own.prompts, "prompt", "prompts"),
        counted(own.tool_calls + delegated.tool_calls, "call", "calls"),
        counted(own.tool_errors + delegated.tool_errors, "failed", "failed"),
    ];
    let unknown = own.tool_unknown + delegated.tool_unknown;
    if unknown > 0 {
        figures.push(counted(unknown, "result unknown", "results unknown"));
    }
    if summary.subagents.count > 0 {
        figures.push(counted(summary.subagents.count, "subagent", "subagents"));
    }
    let tokens = own.tokens.iter().chain(&delegated.tokens);
    let total = tokens
        .map(|tokens| tokens.total())
        .reduce(u64::saturating_add);
    figures.extend(total.map(|total| (text::amount(total), "tokens")));
    figures
}

impl Step {
    pub(super) fn time(&self) -> String {
        let time = self.ts.map(|ts| ts.local("%b %-d, %H:%M"));
        time.unwrap_or_default()
    }
}

impl Call {
    pub(super) fn line(&self) -> String {
        text::line(&self.subject, SUBJECT)
    }

    /// Whether its line leaves out some of the subject.
    pub(super) fn is_cut(&self) -> bool {
        self.line() != self.subject
    }
}

/// The texts that a person, model or tool wrote, or that quote them.
fn content(what: &mut What) -> Vec<&mut String> {
    match what {
        What::User { text } | What::Model { text } | What::Note { text, .. } => vec![text],
        What::Call(call) => vec![&mut call.subject, &mut call.output],
        What::Verdict { reason, .. } => vec![reason],
    }
}

impl Sensitive for Page {
    /// Its parts were masked when they were loaded.
    fn mask(&mut self, _: &FieldMasker) {}

    fn drop_content(&mut self) {
        self.title = None;
        for step in &mut self.steps {
            content(&mut step.what).into_iter().for_each(String::clear);
        }
    }

    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}
