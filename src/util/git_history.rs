//! What git knows of one commit.

use super::git::Checkout;
use super::time::{DAY, Time};

pub struct Revision {
    pub id: String,
    pub subject: String,
    /// Shorter than the subject if the message's first paragraph has several lines.
    pub first_line: String,
    /// An amendment, a rebase and a cherry-pick all keep this time.
    pub authored: Time,
    pub committed: Time,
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
        let commit = format!("{object}^{{commit}}");
        let shown = self.log(&["-1", "--format=%H%n%at%n%ct%n%s%n%B", &commit])?;
        let mut lines = shown.lines();
        Some(Revision {
            id: lines.next()?.into(),
            authored: time(lines.next()?)?,
            committed: time(lines.next()?)?,
            subject: lines.next().unwrap_or_default().into(),
            first_line: lines.next().unwrap_or_default().trim().into(),
        })
    }

    /// When other commits with the same subject were authored, from a year before this one on.
    pub fn namesakes(&self, of: &Revision) -> Vec<Time> {
        let since = format!("--since={}", of.authored.plus(-365 * DAY).utc("%F"));
        let grep = format!("--grep={}", of.first_line);
        let log = self.log(&["--all", "--format=%at %s", "--fixed-strings", &grep, &since]);
        let authored = |line: &str| {
            let (seconds, subject) = line.split_once(' ')?;
            time(seconds).filter(|time| subject == of.subject && *time != of.authored)
        };
        log.unwrap_or_default()
            .lines()
            .filter_map(authored)
            .collect()
    }

    fn log(&self, args: &[&str]) -> Option<String> {
        self.run(
            &[
                &["log", "--no-show-signature", "--encoding=UTF-8"],
                args,
                &["--"],
            ]
            .concat(),
        )
    }
}

fn time(seconds: &str) -> Option<Time> {
    Some(Time(seconds.parse::<i64>().ok()?.checked_mul(1000)?))
}
