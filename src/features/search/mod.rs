//! Searching what was said and done in every session.

mod hits;
mod prefilter;
mod query;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use crate::config::App;
use crate::facts::Facts;
use crate::hosts::{Detail, Passages};
use crate::timeline::filter::Filter;
use crate::timeline::{Session, SessionFiles, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;
pub use hits::Match;
use prefilter::Prefilter;
pub use query::Query;

/// Which matches are kept.
#[derive(Clone, Copy)]
pub enum Keep {
    /// At most this many, the newest.
    Newest(usize),
    /// At most this many: the most telling few of each of the newest sessions.
    Best(usize),
}

/// A session that has every term.
pub struct Group {
    pub session_id: String,
    pub title: Option<String>,
    pub cwd: Option<String>,
    /// The time of its latest match.
    pub latest: Option<Time>,
    /// How many matches it has, kept or not.
    pub total: usize,
    pub matches: Vec<Match>,
}

#[derive(Default)]
pub struct Found {
    /// The newest first.
    pub groups: Vec<Group>,
    /// How many sessions and matches there are, kept or not.
    pub sessions: usize,
    pub matches: usize,
    /// The problems of unreadable sessions and of those that match.
    /// Whether another one was parsed depends on its
    /// unmasked text, so its problems would give that away.
    pub problems: ReadProblems,
}

pub fn search(app: &App, filter: &Filter, query: &Query, keep: Keep) -> Result<Found> {
    search_with(app, filter, query, keep, Prefilter::new(query))
}

fn search_with(
    app: &App,
    filter: &Filter,
    query: &Query,
    keep: Keep,
    prefilter: Option<Prefilter>,
) -> Result<Found> {
    let (Keep::Newest(limit) | Keep::Best(limit)) = keep;
    let filter = &Filter {
        detail: Detail::Evidence,
        passages: Passages::WordsAndDiffs,
        ..filter.clone()
    };
    let may_match = |files: &SessionFiles| {
        let scan = prefilter.as_ref().map(Prefilter::scan);
        scan.is_none_or(|mut scan| files.any_raw(&app.paths, &mut |raw| scan.feed(raw)))
    };
    let extract = |session: Session| {
        let group = Group::of(
            &session,
            hits::of(&Facts::of(&session, &app.settings), filter, query),
            keep,
        )?;
        Some((group, session.problems))
    };
    let mut found = Found::default();
    let unreadable = catalog::scan_some(app, filter, may_match, extract, |extract| {
        if let Some((group, problems)) = extract {
            found.problems.add(&problems);
            found.add(group, limit);
        }
        Ok(())
    })?;
    found.problems.add(&unreadable);
    found.keep_newest(limit);
    if let Keep::Best(limit) = keep {
        found.share_out(limit);
    }
    Ok(found)
}

impl Group {
    fn of(session: &Session, mut matches: Vec<Match>, keep: Keep) -> Option<Self> {
        matches.sort_by_key(|found| Reverse(found.ts));
        let (latest, total) = (matches.first()?.ts, matches.len());
        match keep {
            Keep::Newest(limit) => matches.truncate(limit),
            Keep::Best(limit) => matches = best(matches, limit),
        }
        matches.shrink_to_fit();
        Some(Self {
            session_id: session.id.clone(),
            title: session.title(),
            cwd: session.context.cwd.clone(),
            latest,
            total,
            matches,
        })
    }
}

/// The most telling first, with each term shown before any is shown twice.
fn best(mut matches: Vec<Match>, limit: usize) -> Vec<Match> {
    matches.sort_by_key(|found| {
        (
            found.is_inside_word,
            Reverse(found.terms.len()),
            found.field,
        )
    });
    let mut shown = BTreeSet::new();
    let (new, repeated): (Vec<_>, Vec<_>) = matches.into_iter().partition(|found| {
        let known = shown.len();
        shown.extend(found.terms.iter().copied());
        shown.len() > known
    });
    new.into_iter().chain(repeated).take(limit).collect()
}

impl Found {
    fn add(&mut self, group: Group, limit: usize) {
        self.sessions += 1;
        self.matches += group.total;
        self.groups.push(group);
        if self.groups.len() / 2 > limit {
            self.keep_newest(limit);
        }
    }

    fn keep_newest(&mut self, sessions: usize) {
        self.groups.sort_by_key(|group| Reverse(group.latest));
        self.groups.truncate(sessions);
    }

    /// Gives each session a few of the matches, or more where there are few sessions.
    fn share_out(&mut self, mut limit: usize) {
        const FEW: usize = 3;
        let each = FEW.max(limit / self.groups.len().max(1));
        self.groups.retain_mut(|group| {
            group.matches.truncate(each.min(limit));
            group.matches.sort_by_key(|found| (found.n, found.ts));
            limit -= group.matches.len();
            !group.matches.is_empty()
        });
    }

    /// The newest matches, whichever session they are in.
    pub fn newest(&self, limit: usize) -> Vec<&Match> {
        let mut all: Vec<_> = self
            .groups
            .iter()
            .flat_map(|group| &group.matches)
            .collect();
        all.sort_by_key(|found| Reverse(found.ts));
        all.truncate(limit);
        all
    }
}
