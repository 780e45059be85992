//! Telling from unparsed lines whether a session may have made one of some commits.

use memchr::memmem::Finder;

use crate::features::trace::{LONGEST_BRANCH, WantedCommit};
use crate::privacy::masker::MASK;
use crate::util::text;
use crate::util::time::Time;

/// How many bytes from a deed's word its subject, id or number can be.
const REACH: usize = 400;

pub struct Signs {
    /// A line that makes a commit or opens a pull request has one of these.
    deeds: [Finder<'static>; 5],
    /// The commits' ids, pull requests and subjects.
    names: Vec<Finder<'static>>,
    earliest: Option<Time>,
}

impl Signs {
    pub fn of(commits: &[WantedCommit]) -> Self {
        let mut names = Vec::new();
        let known = commits.iter().filter_map(|commit| commit.known.as_ref());
        for known in known.clone() {
            let own = known.revision.first_line().split(" (#").next();
            let subjects = own.into_iter().chain(known.listed_subjects());
            names.extend(subjects.map(plain_part));
            names.push(text::head(&known.revision.id, 7).to_owned());
            names.extend(known.pull_request().map(|number| format!("/{number}")));
        }
        let oldest = known.map(|known| known.revision.authored).min();
        let deeds = [
            "commit",
            "\"receipts\"",
            " changed, ",
            "/pull/",
            "/merge_requests/",
        ];
        Self {
            deeds: deeds.map(Finder::new),
            names: (names.iter().map(|name| Finder::new(name).into_owned())).collect(),
            earliest: oldest.map(|time| time.plus(-LONGEST_BRANCH)),
        }
    }

    pub fn may_be_from(&self, modified: Option<Time>) -> bool {
        self.earliest.is_some() && modified.is_none_or(|time| Some(time) >= self.earliest)
    }

    pub fn are_on(&self, line: &[u8]) -> bool {
        let mut places = self.deeds.iter().flat_map(|deed| deed.find_iter(line));
        places.any(|at| {
            let around = &line[at.saturating_sub(REACH)..line.len().min(at + REACH)];
            self.names.iter().any(|name| name.find(around).is_some())
        })
    }
}

/// The longest stretch of a subject that no shell, JSON writer or mask spells otherwise.
fn plain_part(subject: &str) -> String {
    let parts = subject.split(|c: char| !c.is_ascii_alphanumeric() && !" :,.-_".contains(c));
    let parts = parts.filter(|part| !MASK.contains(part));
    parts.max_by_key(|part| part.len()).unwrap_or("").into()
}
