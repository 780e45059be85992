//! One offline HTML page from the findings. It has no script, and the template escapes every field.

use std::cmp::Reverse;

use askama::Template;

use super::candidates::{Candidate, Judgment, Prose};
use super::findings::{Findings, Signal};
use crate::analysis::signals::Bucket;
use crate::analysis::stats::SkillStats;
use crate::model::Skill;
use crate::privacy::Shareable;
use crate::util::text::{self, count};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    findings: &'a Findings,
    judged: &'a Judgment,
    cards: Vec<Card<'a>>,
    folds: Vec<Fold<'a>>,
    skills: Vec<&'a SkillStats>,
}

struct Card<'a> {
    signal: &'a Signal,
    judged: Option<&'a Candidate>,
    focused: bool,
}

struct Fold<'a> {
    title: &'static str,
    about: &'static str,
    signals: Vec<&'a Signal>,
}

struct Bar {
    /// Percent of the tallest.
    height: usize,
    label: String,
}

pub struct Report {
    pub html: Shareable<String>,
    /// What was left off the page, and why.
    pub warnings: Vec<String>,
}

pub fn render(
    findings: &Shareable<Findings>,
    judged: &Shareable<Judgment>,
    focus: Option<&str>,
) -> Report {
    let mut warnings = Vec::new();
    let html = findings
        .as_ref()
        .map(|findings| lay_out(findings, judged, focus, &mut warnings).to_string());
    Report { html, warnings }
}

fn lay_out<'a>(
    findings: &'a Findings,
    judged: &'a Judgment,
    focus: Option<&str>,
    warnings: &mut Vec<String>,
) -> Page<'a> {
    let is_skill = |skill: &str| focus.is_some_and(|focus| Skill::same_name(skill, focus));
    let focused = |signal: &Signal| {
        focus == Some(&signal.signal) || signal.skills.iter().any(|skill| is_skill(skill))
    };
    let mut cards = Vec::new();
    for (index, candidate) in judged.candidates.iter().enumerate() {
        let why = match findings
            .signals
            .iter()
            .find(|signal| signal.signal == candidate.signal)
        {
            Some(signal) if signal.candidate => {
                cards.push(Card {
                    signal,
                    judged: Some(candidate),
                    focused: focused(signal),
                });
                continue;
            }
            Some(signal) if signal.bucket.can_be_candidate() => "it is below the threshold".into(),
            Some(signal) => format!("{} signals are never candidates", signal.bucket),
            None => {
                let names = findings
                    .signals
                    .iter()
                    .filter(|signal| signal.candidate)
                    .map(|signal| signal.signal.as_str());
                format!(
                    "the findings have no such signal; their candidates are: {}",
                    names.collect::<Vec<_>>().join(", ")
                )
            }
        };
        warnings.push(format!(
            "dropped candidates[{index}], for {:?}: {why}",
            text::line(&candidate.signal, 80)
        ));
    }
    let unjudged = findings.signals.iter().filter(|signal| {
        signal.candidate
            && !judged
                .candidates
                .iter()
                .any(|one| one.signal == signal.signal)
    });
    cards.extend(unjudged.map(|signal| Card {
        signal,
        judged: None,
        focused: focused(signal),
    }));
    cards.sort_by_key(|card| {
        Reverse((
            card.focused,
            card.signal.occurrences.cost,
            card.signal.occurrences.events,
        ))
    });

    let fold = |title, about, wanted: fn(Bucket) -> bool| {
        let mut signals: Vec<_> = findings
            .signals
            .iter()
            .filter(|signal| !signal.candidate && wanted(signal.bucket))
            .collect();
        signals.sort_by_key(|signal| !focused(signal));
        Fold {
            title,
            about,
            signals,
        }
    };
    let mut folds = vec![
        fold(
            "Below the threshold",
            "Not yet in five sessions, two repositories or one unattended session.",
            Bucket::can_be_candidate,
        ),
        fold(
            "Harness",
            "The host already blocks these, and the agent recovers.",
            |bucket| bucket == Bucket::Harness,
        ),
        fold(
            "Judgment",
            "A person's call, which no tool should take over.",
            |bucket| bucket == Bucket::Judgment,
        ),
    ];
    folds.retain(|fold| !fold.signals.is_empty());
    let mut skills: Vec<_> = findings.skills.iter().collect();
    skills.sort_by_key(|skill| !is_skill(&skill.skill));
    if let Some(focus) = focus.filter(|_| {
        !findings.signals.iter().any(focused) && !skills.iter().any(|skill| is_skill(&skill.skill))
    }) {
        warnings.push(format!("--focus {focus:?} matches no signal and no skill"));
    }
    Page {
        findings,
        judged,
        cards,
        folds,
        skills,
    }
}

impl Page<'_> {
    fn bars(&self, signal: &Signal) -> Vec<Bar> {
        let tallest = signal.trend.iter().copied().max().unwrap_or(0).max(1);
        let bins = self.findings.trend_bins.iter().zip(&signal.trend);
        bins.map(|(start, &n)| Bar {
            height: n.saturating_mul(100) / tallest,
            label: format!("{}: {}", start.utc("%b %-d"), count(n, "session")),
        })
        .collect()
    }

    fn trend_ends(&self) -> [String; 2] {
        let bins = &self.findings.trend_bins;
        [bins.first(), bins.last()]
            .map(|time| time.map(|time| time.utc("%b %-d")).unwrap_or_default())
    }

    fn share(&self, signal: &Signal) -> String {
        crate::util::rate::Rate::new(
            signal.occurrences.sessions,
            self.findings
                .sessions
                .scanned
                .max(signal.occurrences.sessions),
        )
        .to_string()
    }

    /// The template passes fields by reference and results by value.
    fn count(&self, n: impl std::borrow::Borrow<usize>, noun: &str) -> String {
        count(*n.borrow(), noun)
    }
}

impl Card<'_> {
    fn title(&self) -> &str {
        self.judged
            .map(|judged| judged.title.as_str())
            .filter(|title| !title.is_empty())
            .unwrap_or(&self.signal.title)
    }

    fn judgment(&self) -> Vec<(&'static str, &Prose)> {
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
