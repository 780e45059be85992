//! Putting facts, notes and the previous handoff together.

use std::collections::HashSet;

use super::citations::Citation;
use crate::facts::Facts;
use crate::features::handoff::document::claims::{self, Line};
use crate::features::handoff::document::notes::{Claim, Lines, Notes};
use crate::features::handoff::document::{Document, FORMAT, FrontMatter, Section};
use crate::features::handoff::observed::Observed;
use crate::features::handoff::observed::constraints;
use crate::features::handoff::observed::goal::{self, Label};
use crate::features::handoff::observed::retractions::{self, Retractions};
use crate::features::handoff::working_tree::WorkingTree;
use crate::privacy::Policy;
use crate::util::files;
use crate::util::text::{self, code, markdown};
use crate::util::time::Time;

const MAX_ITEM_BYTES: usize = 2000;
const MAX_QUOTES: usize = 25;
pub const OVERFLOW_PREFIX: &str = "… and ";

pub struct Composer<'a> {
    pub facts: &'a Facts<'a>,
    pub observed: &'a Observed,
    pub tree: &'a WorkingTree,
    pub policy: &'a Policy,
}

impl Composer<'_> {
    pub fn compose(&self, notes: &Notes, purpose: Option<&str>) -> Document {
        let observed = self.observed;
        let retired = self.items(&notes.retire.0);
        let retired: HashSet<_> = retired.iter().map(|line| comparison_key(line)).collect();
        let after_carried = |section, new| [self.carried(section, &retired), new].concat();
        let from_notes = |lines: &Lines| self.items(&lines.0);
        let holding = |mut lines: Vec<String>| {
            lines.retain(|line| !retired.contains(&comparison_key(line)));
            lines
        };

        let goal = goal::restated(self.items(&observed.goal), self.stated_goal(notes));
        // A model that cites the messages has read them, and needs no guesses beside its rules.
        let mut judged = notes.goal.0.iter().chain(&notes.constraints.0);
        let guesses = if judged.any(|line| self.citation(line).is_some()) {
            Vec::new()
        } else {
            holding(self.quote_lines())
        };
        let focus = purpose.map(|purpose| self.prose(purpose));
        let rewritten = [
            (Section::Goal, holding(goal)),
            (Section::Focus, focus.into_iter().collect()),
            (Section::Constraints, self.rules(notes, &retired)),
            (Section::Claims, self.claims(notes, &retired)),
            (Section::Remaining, from_notes(&notes.remaining_actions)),
            (Section::Questions, from_notes(&notes.open_questions)),
            (Section::Blockers, from_notes(&notes.blockers)),
            (Section::Checks, self.check_lines()),
            (Section::OpenPhases, self.items(&observed.open_phases)),
            (Section::Files, self.file_lines()),
            (Section::WorkingTree, self.tree_lines()),
            (Section::Record, self.items(&observed.record)),
        ];
        // These sections keep the previous handoff's items, ahead of the new ones.
        let cumulative = [
            (Section::Criteria, from_notes(&notes.completion_criteria)),
            (Section::Candidates, guesses),
            (Section::Decisions, from_notes(&notes.decisions)),
            (Section::Added, Vec::new()),
            (Section::Abandoned, from_notes(&notes.abandoned_approaches)),
            (Section::SideEffects, self.side_effect_lines()),
        ]
        .map(|(section, new)| (section, after_carried(section, new)));
        Document {
            front_matter: self.front_matter(),
            sections: rewritten
                .into_iter()
                .chain(cumulative)
                .map(|(section, items)| (section, distinct(items)))
                .collect(),
        }
    }

    fn citation<'l>(&'l self, line: &'l str) -> Option<Citation<'l>> {
        Citation::parse(line, self.facts.session)
    }

    /// The model's statements of the goal, and then the messages that they cite.
    fn stated_goal(&self, notes: &Notes) -> Vec<String> {
        let (mut statements, mut requests) = (Vec::new(), Vec::new());
        for line in &notes.goal.0 {
            let cited = self.citation(line);
            let statement = cited.as_ref().map_or(line.as_str(), |cited| cited.text);
            if !statement.is_empty() {
                statements.push(format!("{}{}", Label::Restated, self.prose(statement)));
            }
            requests.extend(cited.and_then(|cited| Some(goal::cited(cited.message?, cited.turn))));
        }
        [statements, self.items(&requests)].concat()
    }

    /// The carried rules, and then the new ones. Notes that cite rules again replace those that
    /// this session misquoted before.
    fn rules(&self, notes: &Notes, retired: &HashSet<String>) -> Vec<String> {
        let stated = &notes.constraints.0;
        let mut rules = self.carried(Section::Constraints, retired);
        let previous = self.observed.previous.as_ref();
        let author = previous.and_then(|previous| previous.front_matter.session_id.as_ref());
        if author == Some(&self.observed.session_id)
            && stated.iter().any(|line| self.citation(line).is_some())
        {
            rules.retain(|rule| !matches!(Line::parse(rule), Line::Unverified { .. }));
        }
        rules.extend(stated.iter().map(|line| match self.citation(line) {
            Some(cited) => self.prose(&cited.rule()),
            None => self.prose(line),
        }));
        rules
    }

    /// The goals that cite no message of the user's, and the rules that misquote one.
    pub fn miscitations(&self, notes: &Notes) -> Vec<String> {
        let goals = notes.goal.0.iter();
        let goals = goals.filter(|line| self.citation(line).is_some_and(|it| it.message.is_none()));
        let rules = notes.constraints.0.iter();
        let rules = rules.filter(|line| self.citation(line).is_some_and(|it| !it.is_quoted()));
        let lines = goals.chain(rules);
        lines
            .map(|line| text::line(&self.policy.mask(line), 200))
            .collect()
    }

    fn front_matter(&self) -> FrontMatter {
        FrontMatter {
            format: Some(FORMAT),
            session_id: Some(self.observed.session_id.clone()),
            previous_handoff: self.observed.previous_handoff.clone(),
            created: Some(Time::now()),
            repository: Some(self.tree.repository.clone()),
            checkout: self.tree.checkout.clone(),
            branch: self.tree.branch.clone(),
            commit: self.tree.commit.clone(),
            dirty: self.tree.dirty.clone(),
            dirty_rest: self.tree.dirty_rest.clone(),
            origin: None,
        }
    }

    /// The previous handoff's items that still hold.
    fn carried(&self, section: Section, retired: &HashSet<String>) -> Vec<String> {
        let Some(previous) = &self.observed.previous else {
            return Vec::new();
        };
        let mut items = self.items(previous.items(section));
        items.retain(|item| {
            !retired.contains(&comparison_key(item)) && !item.starts_with(OVERFLOW_PREFIX)
        });
        if matches!(section, Section::Constraints | Section::Candidates) {
            let retractions = Retractions::of(self.facts.session, Some(previous));
            for rule in items.iter_mut().take(constraints::MAX_SHOWN) {
                *rule = self.prose(&retractions.annotate(rule));
            }
        }
        items
    }

    fn quote_lines(&self) -> Vec<String> {
        let quotes = self.observed.constraint_candidates.iter().map(|found| {
            let quote = self.prose(&found.quote);
            let place = code(text::basename(&found.place), 200);
            let retraction = markdown(&found.retraction_note());
            let line = format!("\"{quote}\" (turn {}, {place}) {retraction}", found.turn);
            line.trim_end().to_owned()
        });
        let mut quotes: Vec<_> = quotes.collect();
        if let Some(previous) = &self.observed.previous {
            self.drop_retired(&mut quotes, previous);
        }
        at_most(MAX_QUOTES, quotes.into_iter())
    }

    /// A rule that this session's earlier handoff saw and had room for, but lacks, was retired.
    fn drop_retired(&self, quotes: &mut Vec<String>, previous: &Document) {
        let said = self.facts.session.user_words();
        let seen = said
            .take_while(|(event, _)| goal::is_covered(event, self.facts.session, Some(previous)))
            .count();
        let listed = previous.items(Section::Candidates).iter();
        let listed: HashSet<_> = listed.map(|line| comparison_key(line)).collect();
        let mut ranked = self.observed.constraint_candidates.iter().enumerate();
        quotes.retain(|line| {
            let is_new = ranked
                .next()
                .is_some_and(|(rank, found)| found.turn > seen || rank >= MAX_QUOTES);
            is_new || listed.contains(&comparison_key(line))
        });
    }

    fn items(&self, lines: &[String]) -> Vec<String> {
        lines.iter().map(|line| self.prose(line)).collect()
    }

    /// Masks before it escapes, since an escaped secret may no longer match its pattern.
    fn prose(&self, line: &str) -> String {
        markdown(&self.policy.mask_within(line, MAX_ITEM_BYTES))
    }

    /// The lines that the notes retire and that the draft does not hold.
    pub fn unmatched_retirements(&self, notes: &Notes) -> Vec<String> {
        let earlier = self
            .observed
            .previous
            .iter()
            .flat_map(|previous| previous.sections.values().flatten());
        let own = [self.items(&self.observed.goal), self.quote_lines()].concat();
        let held: HashSet<_> = earlier
            .chain(&own)
            .map(|item| comparison_key(item))
            .collect();
        notes
            .retire
            .0
            .iter()
            .filter(|line| !held.contains(&comparison_key(&self.prose(line))))
            .map(|line| text::line(&self.policy.mask(line), 200))
            .collect()
    }

    /// Only the first line for each claim is kept, so the order matters: claims with evidence,
    /// then carried ones, which name their handoff, then the rest.
    fn claims(&self, notes: &Notes, retired: &HashSet<String>) -> Vec<String> {
        let clean = |text: &str| self.policy.mask_within(text, MAX_ITEM_BYTES);
        let own = notes.all_claims().map(|claim| {
            let claim = Claim {
                text: clean(&claim.text),
                source: claim.source.as_deref().map(clean),
                evidence: claim.evidence,
            };
            claims::line(&claim, self.facts)
        });
        let (verified, unverified): (Vec<_>, Vec<_>) =
            own.partition(|line| matches!(Line::parse(line), Line::Verified { .. }));
        let handoff = self
            .observed
            .previous_handoff
            .as_deref()
            .map_or("", files::name);
        let earlier = self
            .observed
            .previous
            .iter()
            .flat_map(|previous| previous.items(Section::Claims));
        let carried = earlier
            .map(|line| Line::parse(&clean(line)).carried(handoff))
            .filter(|line| !retired.contains(&comparison_key(line)));
        verified
            .into_iter()
            .chain(carried)
            .chain(unverified)
            .collect()
    }
}

pub fn at_most(limit: usize, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items
        .len()
        .checked_sub(limit)
        .filter(|more| *more > 0)
        .map(|more| format!("{OVERFLOW_PREFIX}{more} more"));
    items.take(limit).chain(more).collect()
}

/// Two items are the same if their words are, whatever their markers, quotes and turn numbers.
pub fn comparison_key(item: &str) -> String {
    let text = Line::parse(retractions::without_note(goal::parse(item).1)).text();
    let text = text
        .rsplit_once("\" (turn ")
        .map_or(text, |(quote, _)| quote);
    let kept = text
        .chars()
        .filter(|c| !"\\\"'`*".contains(*c))
        .collect::<String>()
        .to_lowercase();
    kept.trim_end_matches(['.', '!', ' ']).to_owned()
}

fn distinct(mut items: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::from([String::new()]);
    items.retain(|item| seen.insert(comparison_key(item)));
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{App, Paths};
    use crate::util::testing::{seeded, spliced_text};
    use proptest::prelude::*;
    use std::path::Path;

    const FRAGMENTS: &[&str] = &[
        "\n",
        "## Claims",
        "## Goal",
        "- ",
        "---",
        "UNVERIFIED (",
        ")",
        " — evidence: ",
        "`",
        "format: ",
        "dirty: {",
        "\\",
        "x",
        "\r",
    ];

    /// A handoff with `text` in every slot that takes free text, following one with `earlier`.
    fn handoff_with(text: &str, earlier: &str) -> Document {
        let app = App::new(Paths::scratch(Path::new("/nonexistent")));
        let session = crate::timeline::Session::default();
        let facts = Facts::of(&session, &app.settings);
        let previous = Document::parse(&format!("## Claims\n{text}\n## Decisions\n{earlier}"));
        let observed = Observed {
            previous: Some(previous),
            ..Observed::gather(&app, &facts, None)
        };
        let claim = Claim {
            text: text.into(),
            evidence: Some(text.into()),
            source: Some(text.into()),
        };
        let notes = Notes {
            claims: vec![claim],
            blockers: Lines(vec![text.into()]),
            ..Notes::default()
        };
        let composer = Composer {
            facts: &facts,
            observed: &observed,
            tree: &WorkingTree::default(),
            policy: &app.settings.policy,
        };
        composer.compose(&notes, Some(text))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_text_forges_a_section_or_a_verified_claim_or_keeps_a_secret(
            text in spliced_text(FRAGMENTS),
            earlier in spliced_text(FRAGMENTS),
        ) {
            let text = format!("{text} ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5");
            let mut document = handoff_with(&text, &earlier);

            let written = document.render();
            let read = Document::parse(&written);
            document.sections.retain(|_, items| !items.is_empty());
            prop_assert!(!written.contains("Zq7Xk2"));
            prop_assert_eq!(&read.sections, &document.sections);
            let marked = |line: &String| matches!(Line::parse(line), Line::Unverified { .. });
            prop_assert!(read.items(Section::Claims).iter().all(marked));
        }
    }
}
