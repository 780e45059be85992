//! One offline HTML page from the findings. It has no script, and the template escapes every field.

use askama::Template;

use super::candidates::Judgment;
use super::card::{Card, Focus};
use super::findings::{Findings, ORDER, Signal};
use crate::analysis::signals::Bucket;
use crate::analysis::stats::SkillStats;
use crate::privacy::Shareable;
use crate::util::text::{self, count};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    findings: &'a Findings,
    judged: &'a Judgment,
    /// The causes, and the signals that were judged as a whole.
    cards: Vec<Card<'a>>,
    /// The other signals that reached the threshold.
    patterns: Vec<Card<'a>>,
    folds: Vec<Fold<'a>>,
    skills: Vec<&'a SkillStats>,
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
    /// Each of the model's candidates that was left off the page, and why.
    pub dropped: Vec<String>,
    unmatched_focus: Option<String>,
}

impl Report {
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.dropped.iter().chain(&self.unmatched_focus)
    }
}

pub fn render(
    findings: &Shareable<Findings>,
    judged: &Shareable<Judgment>,
    focus: Option<&str>,
) -> Report {
    let (mut dropped, mut unmatched_focus) = (Vec::new(), None);
    let html = findings.as_ref().map(|findings| {
        let page = lay_out(findings, judged, Focus(focus), &mut dropped);
        unmatched_focus = focus
            .filter(|_| !page.has(Focus(focus)))
            .map(|focus| format!("--focus {focus:?} matches no signal and no skill"));
        page.to_string()
    });
    Report {
        html,
        dropped,
        unmatched_focus,
    }
}

fn lay_out<'a>(
    findings: &'a Findings,
    judged: &'a Judgment,
    focus: Focus,
    dropped: &mut Vec<String>,
) -> Page<'a> {
    let mut cards = Vec::new();
    for (index, candidate) in judged.candidates.iter().enumerate() {
        match Card::judged(candidate, findings, focus) {
            Ok(card) => cards.push(card),
            Err(why) => dropped.push(format!(
                "dropped candidates[{index}], for {:?}: {why}",
                text::line(candidate.name(), 80)
            )),
        }
    }
    let is_unjudged = |card: &Card| !judged.candidates.iter().any(|one| one.name() == card.name);
    let causes = findings.causes.iter();
    cards.extend(
        causes
            .map(|cause| Card::of_cause(cause, focus))
            .filter(is_unjudged),
    );
    let signals = findings.signals.iter().filter(|signal| signal.candidate);
    let mut patterns: Vec<_> = signals
        .map(|signal| Card::of_signal(signal, focus))
        .filter(is_unjudged)
        .collect();
    // Otherwise they keep the model's order, and then that of the findings.
    for cards in [&mut cards, &mut patterns] {
        cards.sort_by_key(|card| !card.focused);
    }

    let fold = |title, about, wanted: fn(Bucket) -> bool| {
        let mut signals: Vec<_> = findings
            .signals
            .iter()
            .filter(|signal| !signal.candidate && wanted(signal.bucket))
            .collect();
        signals.sort_by_key(|signal| !focus.is_on(signal));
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
    skills.sort_by_key(|skill| !focus.is_skill(&skill.skill));
    Page {
        findings,
        judged,
        cards,
        patterns,
        folds,
        skills,
    }
}

impl Page<'_> {
    fn has(&self, focus: Focus) -> bool {
        self.cards.iter().any(|card| card.focused)
            || self
                .findings
                .signals
                .iter()
                .any(|signal| focus.is_on(signal))
            || self.skills.iter().any(|skill| focus.is_skill(&skill.skill))
    }

    fn order(&self) -> String {
        let focus = self.cards.iter().any(|card| card.focused);
        let focus = focus.then_some("What was asked for is at the top.");
        let judged = (!self.judged.candidates.is_empty())
            .then_some("Those that the model judged lead, in its order. The rest follow.");
        Vec::from_iter(focus.into_iter().chain(judged).chain([ORDER])).join(" ")
    }

    fn bars(&self, card: &Card) -> Vec<Bar> {
        let tallest = card.peak().max(1);
        let bins = self.findings.trend_bins.iter().zip(card.trend);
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

    fn share(&self, card: &Card) -> String {
        crate::analysis::rate::Rate::new(
            card.counts.sessions,
            self.findings.sessions.scanned.max(card.counts.sessions),
        )
        .to_string()
    }

    /// The template passes fields by reference and results by value.
    fn count(&self, n: impl std::borrow::Borrow<usize>, noun: &str) -> String {
        count(*n.borrow(), noun)
    }
}
