//! The counts at the top of a page. Each leads to a view that shows only the steps that it counts.

use super::{Step, What};
use crate::analysis::cost::Dollars;
use crate::analysis::judge::Verdict;
use crate::model::Outcome;
use crate::timeline::Session;
use crate::timeline::summary::Summary;
use crate::util::text;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    Prompts,
    Calls,
    Edits,
    Failed,
    Unknown,
    Subagents,
    #[strum(to_string = "{0}")]
    Claims(Verdict),
}

pub struct Figure {
    pub amount: String,
    pub noun: String,
    /// `None` if no step on the page is in it.
    pub view: Option<View>,
}

impl Step {
    pub(super) fn views(&self) -> Vec<View> {
        let mut views = Vec::from_iter(self.failed.then_some(View::Failed));
        match &self.what {
            What::User { .. } => views = vec![View::Prompts],
            What::Verdict { verdict, .. } => views.push(View::Claims(*verdict)),
            What::Call(call) => {
                views.push(View::Calls);
                views.extend((call.outcome == Outcome::Unknown).then_some(View::Unknown));
                views.extend((!call.edited.is_empty()).then_some(View::Edits));
            }
            What::Model { .. } | What::Note { .. } => {}
        }
        views.extend(self.agent_id.as_ref().map(|_| View::Subagents));
        views
    }
}

pub fn figures(session: &Session, summary: &Summary, steps: &[Step]) -> Vec<Figure> {
    let (own, delegated) = (&summary.counts, &summary.subagents.counts);
    let views: Vec<_> = steps.iter().flat_map(Step::views).collect();
    let shown = |view| views.iter().filter(|it| **it == view).count();
    let counted = |n: usize, view, one: &str, many: &str| Figure {
        amount: n.to_string(),
        noun: if n == 1 { one } else { many }.into(),
        view: views.contains(&view).then_some(view),
    };
    let calls = own.tool_calls + delegated.tool_calls;
    let failures = own.tool_errors + delegated.tool_errors;
    let mut figures = vec![
        counted(own.prompts, View::Prompts, "prompt", "prompts"),
        counted(calls, View::Calls, "call", "calls"),
        counted(failures, View::Failed, "failed", "failed"),
    ];
    let of_steps = |view, one: &str, many: &str| counted(shown(view), view, one, many);
    let subagents = summary.subagents.count;
    let others = [
        of_steps(View::Unknown, "result unknown", "results unknown"),
        of_steps(View::Edits, "edit", "edits"),
        counted(subagents, View::Subagents, "subagent", "subagents"),
    ];
    let claims = [
        Verdict::Verified,
        Verdict::Contradicted,
        Verdict::Stale,
        Verdict::Unverified,
    ];
    let claims = claims.map(|it| {
        let one = format!("{it} claim");
        of_steps(View::Claims(it), &one, &format!("{one}s"))
    });
    figures.extend(
        others
            .into_iter()
            .chain(claims)
            .filter(|it| it.amount != "0"),
    );
    let plain = |amount, noun: &str| Figure {
        amount,
        noun: noun.into(),
        view: None,
    };
    let tokens = session.tokens(|_| true);
    figures.extend(tokens.map(|tokens| plain(text::amount(tokens.total()), "tokens")));
    let dollars = Dollars::of(&session.usage, &session.prices);
    figures.extend(
        dollars
            .usd
            .map(|_| plain(dollars.amount(), "at list prices")),
    );
    figures
}
