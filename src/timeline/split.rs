//! Dividing sessions into before and after a change: a date, or a version of a skill.

use std::str::FromStr;

use super::Session;
use super::versions::Versions;
use crate::model::Skill;
use crate::util::string_enum;
use crate::util::time::Time;

#[derive(Debug, Clone)]
pub enum Split {
    Date(Time),
    Version(SkillVersion),
}

#[derive(Debug, Clone)]
pub struct SkillVersion {
    skill: String,
    prefix: String,
}

string_enum! {
    pub enum Side { Before, After }
}

/// What is kept of a session to decide its side, once all sessions have been read.
#[derive(Debug, Clone)]
pub struct SplitKey {
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub loads: Vec<Skill>,
}

impl SplitKey {
    pub fn of(session: &Session) -> Self {
        Self {
            started: session.started(),
            ended: session.ended(),
            loads: session.skills().cloned().collect(),
        }
    }
}

impl Split {
    /// A session's side, unless it spans the date or its version of the skill is mixed or unknown.
    pub fn side(&self, session: &SplitKey, versions: &Versions) -> Option<Side> {
        let side = |after| if after { Side::After } else { Side::Before };
        let sides: Vec<_> = match self {
            Self::Date(date) => [session.started, session.ended]
                .iter()
                .map(|time| time.map(|time| side(time >= *date)))
                .collect(),
            Self::Version(SkillVersion { skill, prefix }) => {
                let loads = session
                    .loads
                    .iter()
                    .filter(|load| Skill::same_name(&load.skill, skill));
                loads
                    .map(|load| {
                        versions
                            .settle(load)
                            .map(|version| side(version.starts_with(prefix)))
                    })
                    .collect()
            }
        };
        sides
            .first()
            .copied()
            .flatten()
            .filter(|first| sides.iter().all(|side| *side == Some(*first)))
    }
}

impl std::fmt::Display for Split {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Date(date) => {
                f.write_str(date.local("%Y-%m-%d %H:%M").trim_end_matches(" 00:00"))
            }
            Self::Version(SkillVersion { skill, prefix }) => {
                write!(f, "version {prefix} of {skill}")
            }
        }
    }
}

impl FromStr for SkillVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.rsplit_once('=') {
            Some((skill, prefix))
                if !skill.is_empty()
                    && !prefix.is_empty()
                    && prefix.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
            {
                Ok(Self {
                    skill: skill.into(),
                    prefix: prefix.to_ascii_lowercase(),
                })
            }
            _ => Err(
                "expected SKILL=PREFIX, with the start of a hash from `sesslog stats --by version`",
            ),
        }
    }
}
