//! One card of the report: a cause or a signal, with the model's judgment if it gave one.

use super::candidates::{Candidate, Prose};
use super::findings::{Cause, Example, Findings, Recency, Signal, Subject, Window};
use crate::analysis::cost::Occurrences;
use crate::model::Skill;
use crate::util::text;

/// The skill, signal or cause that the reader asked to see first.
#[derive(Clone, Copy)]
pub struct Focus<'a>(pub Option<&'a str>);

impl Focus<'_> {
    pub fn is_skill(self, skill: &str) -> bool {
        self.0.is_some_and(|focus| Skill::same_name(skill, focus))
    }

    pub fn is_on(self, signal: &Signal) -> bool {
        self.matches(&[&signal.signal], &signal.skills)
    }

    fn matches(self, names: &[&str], skills: &[String]) -> bool {
        self.0.is_some_and(|focus| names.contains(&focus))
            || skills.iter().any(|skill| self.is_skill(skill))
    }
}

pub struct Card<'a> {
    /// A cause's id, or a signal's name.
    pub name: &'a str,
    /// What sesslog calls it.
    pub wording: &'a str,
    pub tags: Vec<String>,
    pub counts: &'a Occurrences,
    pub recency: Option<&'a Recency>,
    pub said: &'a [String],
    pub trend: &'a [usize],
    pub projects: &'a [String],
    pub subjects: &'a [Subject],
    pub cases: &'a [Example],
    pub windows: &'a [Window],
    pub proposed_signal: Option<&'a str>,
    pub focused: bool,
    judged: Option<&'a Candidate>,
}

impl<'a> Card<'a> {
    pub fn of_cause(cause: &'a Cause, focus: Focus) -> Self {
        let kind = cause.kind();
        let routine = cause.routine.then(|| "routine".into());
        Self {
            name: &cause.id,
            wording: &cause.cause,
            tags: [kind.clone()].into_iter().chain(routine).collect(),
            counts: &cause.occurrences,
            recency: Some(&cause.recency),
            said: &cause.said,
            trend: &cause.trend,
            projects: &cause.projects,
            subjects: &[],
            cases: &cause.cases,
            windows: &[],
            proposed_signal: cause.proposed_signal.as_deref(),
            focused: focus.matches(&[&cause.id, &kind], &cause.skills),
            judged: None,
        }
    }

    pub fn of_signal(signal: &'a Signal, focus: Focus) -> Self {
        Self {
            name: &signal.signal,
            wording: &signal.title,
            tags: vec![signal.bucket.to_string()],
            counts: &signal.occurrences,
            recency: None,
            said: &[],
            trend: &signal.trend,
            projects: &[],
            subjects: &signal.subjects,
            cases: &[],
            windows: &signal.windows,
            proposed_signal: None,
            focused: focus.is_on(signal),
            judged: None,
        }
    }

    /// The card for one of the model's candidates, or why there can be none.
    pub fn judged(
        judged: &'a Candidate,
        findings: &'a Findings,
        focus: Focus,
    ) -> Result<Self, String> {
        let name = judged.name();
        let cause = findings.causes.iter().find(|cause| cause.id == name);
        let signal = findings.signals.iter().find(|signal| signal.signal == name);
        let card = match (cause, signal) {
            (Some(cause), _) => Self::of_cause(cause, focus),
            (_, Some(signal)) if signal.candidate => Self::of_signal(signal, focus),
            (_, Some(signal)) if signal.bucket.can_be_candidate() => {
                return Err("it is below the threshold".into());
            }
            (_, Some(signal)) => {
                return Err(format!("{} signals are never candidates", signal.bucket));
            }
            (None, None) => {
                let causes = findings.causes.iter().map(|cause| cause.id.as_str());
                let signals = findings.signals.iter().filter(|signal| signal.candidate);
                let names: Vec<_> = causes
                    .chain(signals.map(|one| one.signal.as_str()))
                    .collect();
                return Err(format!(
                    "the findings have no such signal or cause; their candidates are: {}",
                    names.join(", ")
                ));
            }
        };
        Ok(Self {
            judged: Some(judged),
            ..card
        })
    }

    pub fn title(&self) -> &str {
        self.judged
            .map(|judged| judged.title.as_str())
            .filter(|title| !title.is_empty())
            .unwrap_or(self.wording)
    }

    pub fn last_seen(&self) -> String {
        self.recency.map_or("-".into(), Recency::describe)
    }

    /// The start of the model's verdict.
    pub fn verdict(&self) -> String {
        let first = self.judged.and_then(|judged| judged.verdict.0.first());
        first.map_or("-".into(), |verdict| text::line(verdict, 60))
    }

    pub fn peak(&self) -> usize {
        self.trend.iter().copied().max().unwrap_or(0)
    }

    pub fn judgment(&self) -> Vec<(&'static str, &Prose)> {
        let Some(judged) = self.judged else {
            return Vec::new();
        };
        let rows = [
            ("Verdict", &judged.verdict),
            ("Owner", &judged.owner),
            ("Form", &judged.form),
            ("Change", &judged.form_detail),
            ("Evidence", &judged.evidence),
            ("Stays with the agent", &judged.judgment),
            ("Re-measure", &judged.remeasure),
        ];
        rows.into_iter()
            .filter(|(_, prose)| !prose.0.is_empty())
            .collect()
    }
}
