//! Whether the files at a claim are those that a check ran on.
//!
//! Fingerprints decide as far as they reach. Recorded edits decide for the files that they do not
//! cover, and from the last of them on.

use super::Claim;
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, Edit, EditKind, Step};
use crate::model::Fingerprint;
use crate::shell::checks::CheckResult;
use crate::shell::{effects, path};
use crate::util::text;

/// How many looks are asked which files changed, and how many edits whether they were covered.
const MOST_LOOKS: usize = 8;
const MOST_EDITS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Freshness {
    /// The fingerprints agree.
    SameFiles,
    /// No edit is recorded. An edit from outside the session would not be seen.
    NoEditRecorded,
    /// The fingerprints differ. This is what changed: "`cart.py`", or "files".
    OtherFiles(String),
    /// An edit of this is recorded.
    Edited(String),
    InDoubt(Doubt),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Doubt {
    /// This event may have changed files.
    MayHaveChanged(usize),
    ChangedWhileItRan,
    LookTimedOut,
    /// Events were lost before this one.
    Gap(usize),
}

impl Freshness {
    pub fn is_fresh(&self) -> bool {
        matches!(self, Self::SameFiles | Self::NoEditRecorded)
    }

    pub fn has_changed(&self) -> bool {
        self.change().is_some()
    }

    pub fn change(&self) -> Option<&str> {
        match self {
            Self::OtherFiles(files) | Self::Edited(files) => Some(files),
            _ => None,
        }
    }

    /// This, unless `other` is worse news.
    fn or(self, other: impl FnOnce() -> Option<Self>) -> Self {
        match (self.has_changed(), self.is_fresh()) {
            (true, _) => self,
            (_, true) => other().unwrap_or(self),
            _ => other().filter(Self::has_changed).unwrap_or(self),
        }
    }
}

/// The latest look at a tree after the event at `after`, up to the claim's own.
pub fn latest_look<'a>(
    tree: &std::path::Path,
    after: usize,
    claim: &Claim<'a>,
    facts: &Facts<'a>,
) -> Option<(usize, &'a Fingerprint)> {
    let mut own = claim.files.into_iter().flatten();
    let own = own.find(|files| path::normalise(&files.root) == tree);
    let recorded = || facts.looks_at(tree, after, claim.at).next();
    own.map(|files| (claim.at, files)).or_else(recorded)
}

pub fn of(run: &CheckRun, claim: &Claim, facts: &Facts) -> Freshness {
    let case = Case { run, claim, facts };
    let gap = || facts.checks().hole_between(run.index, claim.at);
    let files = case.of_files();
    files.or(|| gap().map(|index| Freshness::InDoubt(Doubt::Gap(index))))
}

struct Case<'c> {
    run: &'c CheckRun,
    claim: &'c Claim<'c>,
    facts: &'c Facts<'c>,
}

impl Case<'_> {
    fn of_files(&self) -> Freshness {
        let Self { run, claim, facts } = self;
        let by_edits = |after| self.by_edits(after, claim.at, |_| true);
        let recorded = || by_edits(run.step()).unwrap_or(Freshness::NoEditRecorded);
        let doubted = |doubt| Freshness::InDoubt(doubt).or(|| Some(recorded()));
        let then = run.fingerprint(facts.session);
        let now = latest_look(&run.tree, run.index, claim, facts);
        if then
            .into_iter()
            .chain(now.map(|(_, now)| now))
            .any(|look| look.timed_out)
        {
            // A failure is still worth telling where no look can be had.
            return match run.seen_before(claim.at).result {
                CheckResult::Failed => recorded(),
                _ => doubted(Doubt::LookTimedOut),
            };
        }
        let Some(then) = then else { return recorded() };
        if self.changed_while_it_ran(then) {
            return doubted(Doubt::ChangedWhileItRan);
        }
        let (seen_at, now) = now.unwrap_or((run.index, then));
        if !then.is_comparable_with(now) {
            return recorded();
        }
        if then.hash != now.hash {
            return Freshness::OtherFiles(self.changed_files(now));
        }
        // Its line may have changed the files before it, and put them back after it.
        let start = (run.index.saturating_sub(1), usize::MAX);
        let first_edit = facts.edits_in(&run.tree, start, run.index + 1).next();
        let saw_its_files =
            then.before.is_some() && first_edit.is_none_or(|it| it.step > run.step());
        let is_unseen = |edit: &Edit| {
            edit.step.0 == run.index && !saw_its_files || !self.is_covered(edit, [then, now])
        };
        let end = claim.at.min(seen_at + 1);
        let same = if seen_at == claim.at {
            Freshness::SameFiles
        } else {
            Freshness::NoEditRecorded
        };
        same.or(|| self.by_edits(run.step(), end, is_unseen))
            .or(|| by_edits((seen_at, usize::MAX)))
    }

    /// A change during the call is harmless only if its line made it, before the check began.
    fn changed_while_it_ran(&self, look: &Fingerprint) -> bool {
        if look
            .before
            .as_ref()
            .is_none_or(|before| *before == look.hash)
        {
            return false;
        }
        let Self { run, facts, .. } = self;
        let (index, position) = run.step();
        let (earlier, later) = facts.commands(index).split_at(position);
        let start = (index.saturating_sub(1), usize::MAX);
        let (own, late): (Vec<_>, Vec<_>) = facts
            .edits_in(&run.tree, start, index + 1)
            .partition(|edit| edit.step <= run.step());
        let is_named = |file: &String| {
            let mut named = own.iter().flat_map(|edit| &edit.files);
            named.any(|name| run.tree.join(file).starts_with(name))
        };
        let rewrites_any = own.iter().any(|edit| edit.files.is_empty())
            || earlier.iter().any(effects::may_reformat);
        let is_explained = rewrites_any && !self.another_agent_edited(&look.changed_during)
            || !look.changed_during.is_empty() && look.changed_during.iter().all(is_named);
        let went_on = !late.is_empty()
            || later[1..].iter().any(effects::may_reformat)
            || !facts
                .checks()
                .unknown_steps_between(run.step(), index + 1)
                .is_empty();
        !is_explained || went_on
    }

    /// Calls of two agents overlap, so their order in the timeline does not say which came first.
    fn another_agent_edited(&self, changed: &[String]) -> bool {
        let Self { run, claim, facts } = self;
        let agent = |index: usize| &facts.session.events[index].agent_id;
        let start = (run.index.saturating_sub(MOST_EDITS), 0);
        let mut near = facts.edits_in(&run.tree, start, claim.at.min(run.index + MOST_EDITS));
        near.any(|edit| {
            agent(edit.step.0) != agent(run.index)
                && changed
                    .iter()
                    .any(|file| edit.files.contains(&run.tree.join(file)))
        })
    }

    fn is_covered(&self, edit: &Edit, looks: [&Fingerprint; 2]) -> bool {
        let mut files = edit.files_that_matter(&self.run.tree, self.facts.settings);
        edit.kind != EditKind::Install && files.all(|file| looks.iter().all(|it| it.covers(file)))
    }

    /// What the edits that `counts` accepts say, if there are any.
    fn by_edits(
        &self,
        after: Step,
        end: usize,
        counts: impl Fn(&Edit) -> bool,
    ) -> Option<Freshness> {
        let mut doubt = None;
        let edits = self.facts.edits_in(&self.run.tree, after, end);
        for (nth, edit) in edits.enumerate() {
            let is_sure = edit.kind != EditKind::Possible && !edit.is_rewound;
            if counts(edit) && is_sure {
                let mut files = edit.files_that_matter(&self.run.tree, self.facts.settings);
                let file = files.next_back().filter(|name| !name.is_empty());
                return Some(Freshness::Edited(match edit.kind {
                    EditKind::Install => "the installed packages".into(),
                    _ => named(file.as_slice()),
                }));
            }
            if counts(edit) || nth == MOST_EDITS {
                doubt.get_or_insert(Doubt::MayHaveChanged(edit.step.0));
            }
            if nth == MOST_EDITS {
                break;
            }
        }
        doubt.map(Freshness::InDoubt)
    }

    /// Each fingerprint names the files that differ from the one before it.
    fn changed_files(&self, now: &Fingerprint) -> String {
        let looks = self
            .facts
            .looks_at(&self.run.tree, self.run.index, self.claim.at);
        let looks = [now]
            .into_iter()
            .chain(looks.take(MOST_LOOKS).map(|(_, look)| look));
        let files = looks.flat_map(|look| &look.changed);
        named(&files.map(String::as_str).collect::<Vec<_>>())
    }
}

fn named(files: &[&str]) -> String {
    match files.first() {
        None => "files".into(),
        Some(first) if files.iter().all(|file| file == first) => text::code(first, 80),
        Some(first) => format!("{} and other files", text::code(first, 80)),
    }
}
