//! Putting facts, notes and the previous handoff together.

use std::collections::HashSet;
use std::path::Path;

use super::claims::{self, Line};
use super::document::{Document, FORMAT, Front, Section};
use super::facts::{Facts, Tree};
use super::notes::{Claim, Notes};
use crate::analysis::check_history::CheckHistory;
use crate::privacy::Policy;
use crate::shell;
use crate::timeline::Session;
use crate::util::files;
use crate::util::text::{self, code, markdown};
use crate::util::time::Time;

const LONGEST_ITEM: usize = 2000;
const CANDIDATES: usize = 25;
const LISTED: usize = 50;
const MORE: &str = "… and ";

pub struct Parts<'a> {
    pub session: &'a Session,
    pub history: &'a CheckHistory<'a>,
    pub facts: &'a Facts,
    pub tree: &'a Tree,
    pub policy: &'a Policy,
}

impl Parts<'_> {
    pub fn compose(&self, notes: &Notes, purpose: Option<&str>) -> Document {
        let (facts, tree) = (self.facts, self.tree);
        let said = |lines: &[String]| {
            lines
                .iter()
                .map(|line| self.prose(line))
                .collect::<Vec<_>>()
        };
        let retired: HashSet<_> = said(&notes.retire.0)
            .iter()
            .map(|line| identity(line))
            .collect();
        let carried = |section| {
            let items = facts
                .previous
                .as_ref()
                .map_or(&[][..], |previous| previous.items(section));
            said(items)
                .into_iter()
                .filter(|item| !retired.contains(&identity(item)) && !item.starts_with(MORE))
                .collect::<Vec<_>>()
        };
        let kept = |section, lines: &[String]| [carried(section), said(lines)].concat();
        let restated = said(&notes.goal.0)
            .into_iter()
            .map(|goal| format!("In the model's words: {goal}"));
        let quotes = facts.constraint_candidates.iter().map(|found| {
            format!(
                "\"{}\" (turn {}, {})",
                self.prose(&found.quote),
                found.turn,
                code(text::basename(&found.place), 200)
            )
        });
        let effects = facts.side_effects.iter().map(|effect| {
            format!(
                "{}: {} → {}",
                effect.kind,
                code(&effect.command, 200),
                effect.outcome
            )
        });
        let checks = facts.checks.iter().map(|check| {
            format!(
                "{} → {}{}",
                code(&check.command, 160),
                check.result,
                if check.stale {
                    ", stale: files were edited afterwards"
                } else {
                    ""
                }
            )
        });
        let sections = [
            (
                Section::Goal,
                said(&facts.goal).into_iter().chain(restated).collect(),
            ),
            (
                Section::Focus,
                purpose
                    .map(|purpose| self.prose(purpose))
                    .into_iter()
                    .collect(),
            ),
            (
                Section::Criteria,
                kept(Section::Criteria, &notes.completion_criteria.0),
            ),
            (
                Section::Constraints,
                kept(Section::Constraints, &notes.constraints.0),
            ),
            (
                Section::Candidates,
                [carried(Section::Candidates), at_most(CANDIDATES, quotes)].concat(),
            ),
            (
                Section::Decisions,
                kept(Section::Decisions, &notes.decisions.0),
            ),
            (Section::Claims, self.claims(notes, &retired)),
            (
                Section::Abandoned,
                kept(Section::Abandoned, &notes.abandoned_approaches.0),
            ),
            (Section::Remaining, said(&notes.remaining_actions.0)),
            (Section::Questions, said(&notes.open_questions.0)),
            (Section::Blockers, said(&notes.blockers.0)),
            (
                Section::SideEffects,
                carried(Section::SideEffects)
                    .into_iter()
                    .chain(effects)
                    .collect(),
            ),
            (Section::Checks, at_most(LISTED, checks.rev())),
            (Section::OpenPhases, said(&facts.open_phases)),
            (
                Section::Files,
                at_most(
                    LISTED,
                    facts.files_changed.iter().map(|file| code(file, 200)),
                ),
            ),
            (Section::Tree, self.tree_lines()),
            (Section::Record, said(&facts.record)),
        ];
        let front = Front {
            format: Some(FORMAT),
            session_id: Some(facts.session_id.clone()),
            previous_handoff: facts.previous_handoff.clone(),
            created: Some(Time::now()),
            repository: Some(tree.repository.clone()),
            checkout: tree.checkout.clone(),
            branch: tree.branch.as_ref().map(|branch| self.policy.mask(branch)),
            commit: tree.commit.clone(),
            dirty: tree.dirty.as_ref().map(|dirty| {
                dirty
                    .iter()
                    .map(|(file, hash)| (self.policy.mask(file), hash.clone()))
                    .collect()
            }),
            origin: None,
        };
        Document {
            front,
            sections: sections
                .into_iter()
                .map(|(section, items)| (section, distinct(items)))
                .collect(),
        }
    }

    fn prose(&self, line: &str) -> String {
        markdown(&self.policy.mask_within(line, LONGEST_ITEM))
    }

    /// The lines that the notes retire and that the previous handoff does not hold.
    pub fn not_retired<'n>(&self, notes: &'n Notes) -> Vec<&'n String> {
        let earlier = self
            .facts
            .previous
            .iter()
            .flat_map(|previous| previous.sections.values().flatten());
        let held: HashSet<_> = earlier.map(|item| identity(item)).collect();
        notes
            .retire
            .0
            .iter()
            .filter(|line| !held.contains(&identity(&self.prose(line))))
            .collect()
    }

    /// Of two lines for one claim, the one with evidence stays. Without any, the one that says where it came from.
    fn claims(&self, notes: &Notes, retired: &HashSet<String>) -> Vec<String> {
        let clean = |text: &str| self.policy.mask_within(text, LONGEST_ITEM);
        let own = notes.all_claims().map(|claim| {
            let claim = Claim {
                text: clean(&claim.text),
                source: claim.source.as_deref().map(clean),
                evidence: claim.evidence,
            };
            claims::line(&claim, self.session, self.history)
        });
        let (verified, unverified): (Vec<_>, Vec<_>) =
            own.partition(|line| matches!(Line::parse(line), Line::Verified { .. }));
        let handoff = self
            .facts
            .previous_handoff
            .as_deref()
            .map_or("", files::name);
        let earlier = self
            .facts
            .previous
            .iter()
            .flat_map(|previous| previous.items(Section::Claims));
        let carried = earlier
            .map(|line| Line::parse(&clean(line)).carried(handoff))
            .filter(|line| !retired.contains(&identity(line)));
        verified
            .into_iter()
            .chain(carried)
            .chain(unverified)
            .collect()
    }

    fn tree_lines(&self) -> Vec<String> {
        let Tree {
            checkout: Some(checkout),
            branch,
            commit,
            dirty,
            ..
        } = self.tree
        else {
            return vec![
                "No git checkout was found, so branch, commit and uncommitted files are unknown."
                    .into(),
            ];
        };
        let named = |name: &str| code(&self.policy.mask(name), 200);
        let branch = branch.as_deref().map_or("a detached HEAD".into(), named);
        let commit = commit.as_ref().map_or("no commit".into(), |commit| {
            code(text::head(commit, 12), 12)
        });
        let dirty = match dirty {
            None => "Uncommitted files are unknown: git could not be run.".into(),
            Some(dirty) if dirty.is_empty() => "Nothing is uncommitted.".into(),
            Some(dirty) => {
                format!(
                    "Uncommitted: {}",
                    at_most(LISTED, dirty.keys().map(|file| named(file))).join(", ")
                )
            }
        };
        vec![
            format!(
                "{branch} at {commit}, in {}",
                named(&checkout.to_string_lossy())
            ),
            dirty,
        ]
    }
}

fn at_most(limit: usize, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items
        .len()
        .checked_sub(limit)
        .filter(|more| *more > 0)
        .map(|more| format!("{MORE}{more} more"));
    items.take(limit).chain(more).collect()
}

/// What makes two items the same: their words, whatever marks or places them.
pub fn identity(item: &str) -> String {
    let text = Line::parse(item).text();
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
    items.retain(|item| seen.insert(identity(item)));
    items
}

/// Opens with an order: given only a description, a model summarises it and waits.
pub fn resume_prompt(path: &Path, document: &Document) -> String {
    let focus = document
        .items(Section::Focus)
        .first()
        .map(|focus| format!(" Focus: {focus}"))
        .unwrap_or_default();
    let path = shell::quote(&path.to_string_lossy());
    format!(
        "Resume this work now: run `sesslog handoff resume {path}`, test its UNVERIFIED claims first, then do the remaining actions.{focus}"
    )
}

pub fn short_form(document: &Document) -> String {
    format!(
        "Continue this work now. Test each unverified claim before you rely on it.\n{}\nThis handoff was not saved, so it leaves a gap in the chain.\n",
        document.body(|section| !matches!(section, Section::Files | Section::Checks))
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::App;
    use crate::config::Paths;
    use crate::features::handoff::notes::Lines;
    use crate::util::testing::{seeded, spliced_text};
    use proptest::prelude::*;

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

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_text_forges_a_section_or_a_verified_claim_or_keeps_a_secret(said in spliced_text(FRAGMENTS), earlier in spliced_text(FRAGMENTS)) {
            let (app, session) = (App::new(Paths::scratch(Path::new("/nonexistent"))), Session::default());
            let (history, said) = (CheckHistory::of(&session, &app.settings), format!("{said} ghp_Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5"));
            let previous = Document::parse(&format!("## Claims\n{said}\n## Decisions\n{earlier}"));
            let facts = Facts { previous: Some(previous), ..Facts::gather(&app, &session, &history, None) };
            let claim = Claim { text: said.clone(), evidence: Some(said.clone()), source: Some(said.clone()) };
            let notes = Notes { claims: vec![claim], blockers: Lines(vec![said.clone()]), ..Notes::default() };
            let parts = Parts { session: &session, history: &history, facts: &facts, tree: &Tree::default(), policy: &app.settings.policy };
            let mut document = parts.compose(&notes, Some(&said));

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
