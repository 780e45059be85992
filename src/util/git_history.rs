//! What git knows of commits.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::git::Checkout;
use super::text;
use super::time::{DAY, Time};

/// The longest range that is read.
const MOST_COMMITS: usize = 500;
const DEFAULT_BRANCHES: [&str; 5] = [
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
];

#[derive(Clone)]
pub struct Revision {
    pub id: String,
    pub parents: Vec<String>,
    pub subject: String,
    /// The whole of it. Its first line is shorter than the subject if its first paragraph has several.
    pub message: String,
    /// An amendment, a rebase and a cherry-pick all keep this time.
    pub authored: Time,
    pub committed: Time,
}

impl Revision {
    fn parse(record: &str) -> Option<Self> {
        let mut fields = record.splitn(6, '\n');
        Some(Self {
            id: fields.next()?.into(),
            parents: fields.next()?.split_whitespace().map(Into::into).collect(),
            authored: time(fields.next()?)?,
            committed: time(fields.next()?)?,
            subject: fields.next()?.into(),
            message: fields.next()?.into(),
        })
    }

    pub fn first_line(&self) -> &str {
        self.message.lines().next().unwrap_or_default().trim()
    }
}

/// Whether the text could be a commit's id, or the start of one.
pub fn is_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Checkout {
    /// The commit that a name such as `HEAD~2` stands for.
    pub fn revision(&self, name: &str) -> Option<Revision> {
        let object = self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?;
        let object = Some(object.trim()).filter(|id| is_id(id))?;
        self.revisions(&["-1", &format!("{object}^{{commit}}")])?
            .pop()
    }

    /// The commits of `A..B`, oldest first, or the one that a name stands for.
    pub fn range(&self, range: &str) -> Result<Vec<Revision>> {
        let shown = text::line(range, 200);
        let most = format!("-{}", MOST_COMMITS + 1);
        let commits = match range.contains("..") {
            true => self.revisions(&[&most, "--topo-order", "--end-of-options", range]),
            false => self.revision(range).map(|only| vec![only]),
        };
        let mut commits = commits.with_context(|| {
            format!("git knows no commit or range {shown:?} here; give one such as main..HEAD")
        })?;
        ensure!(
            commits.len() <= MOST_COMMITS,
            "{shown} has over {MOST_COMMITS} commits; give a shorter range, such as HEAD~20..HEAD"
        );
        commits.reverse();
        Ok(commits)
    }

    /// The branch that work is merged into, as the remote has it if there is one.
    pub fn default_branch(&self) -> Option<String> {
        DEFAULT_BRANCHES.iter().find_map(|name| {
            let found = self.run(&["rev-parse", "--verify", "--quiet", "--abbrev-ref", name])?;
            Some(found.trim().to_owned())
        })
    }

    /// What these commits were before a rebase or an amendment, as far as the reflog goes.
    pub fn earlier_forms(&self, commits: &[Revision]) -> Vec<Revision> {
        let rewritten = commits.iter().map(|it| (it.authored, &it.subject));
        let rewritten: HashSet<_> = rewritten.collect();
        let Some((oldest, _)) = rewritten.iter().min() else {
            return Vec::new();
        };
        let most = format!("-{}", 4 * MOST_COMMITS);
        let all = self.revisions(&["--reflog", &most, &since(*oldest)]);
        let ids: HashSet<_> = commits.iter().map(|it| &it.id).collect();
        let mut all = all.unwrap_or_default();
        all.retain(|it| rewritten.contains(&(it.authored, &it.subject)) && !ids.contains(&it.id));
        all
    }

    /// When the commits with each of these subjects were authored, from a year before them on.
    pub fn namesakes(&self, of: &[Revision]) -> HashMap<String, Vec<Time>> {
        let mut times: HashMap<_, _> = of.iter().map(|it| (it.subject.clone(), vec![])).collect();
        let oldest = of.iter().map(|it| it.authored).min();
        let since = oldest.map(|oldest| since(oldest.plus(-365 * DAY)));
        let log = since.and_then(|since| self.log(&["--all", "--format=%at %s", &since], ""));
        let lines = log.iter().flat_map(|log| log.lines());
        for (seconds, subject) in lines.filter_map(|line| line.split_once(' ')) {
            if let Some(times) = times.get_mut(subject) {
                times.extend(time(seconds));
            }
        }
        times
    }

    /// The names that a file had, each with the time of the commit that renamed it. All start at
    /// the top of the tree.
    pub fn former_names(&self, path: &str) -> Vec<(String, Time)> {
        let args = [
            "--follow",
            "--diff-filter=RC",
            "--name-status",
            "-z",
            "--format=%ct",
        ];
        let log = self.log(&args, path).unwrap_or_default();
        let fields = Vec::from_iter(log.split('\0'));
        let renames = fields
            .as_chunks()
            .0
            .iter()
            .map_while(|[when, how, old, _]| {
                let is_rename = how.trim_start().starts_with('R');
                Some(((*old).to_owned(), time(when).filter(|_| is_rename)?))
            });
        renames.collect()
    }

    fn revisions(&self, args: &[&str]) -> Option<Vec<Revision>> {
        let format = ["-z", "--format=%H%n%P%n%at%n%ct%n%s%n%B"];
        let log = self.log(&[&format, args].concat(), "")?;
        log.split_terminator('\0').map(Revision::parse).collect()
    }

    /// Of one file, unless `path` is empty.
    fn log(&self, args: &[&str], path: &str) -> Option<String> {
        let mut all = vec![
            "--literal-pathspecs",
            "log",
            "--no-show-signature",
            "--encoding=UTF-8",
        ];
        all.extend(args.iter().chain(&["--"]));
        all.extend(Some(path).filter(|path| !path.is_empty()));
        self.run(&all)
    }
}

fn since(time: Time) -> String {
    format!("--since={}", time.plus(-DAY).utc("%F"))
}

fn time(seconds: &str) -> Option<Time> {
    Some(Time(seconds.parse::<i64>().ok()?.checked_mul(1000)?))
}
