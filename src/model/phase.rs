//! A skill's own report of its progress.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use strum::VariantNames;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Phase {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The id that the caller gave, where the host named another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed_id: Option<String>,
    /// Fields that we do not know.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub data: Map<String, Value>,
}

impl Phase {
    /// "debug/verify".
    pub fn label(&self) -> String {
        [&self.skill, &self.phase]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("/")
    }

    /// "debug/verify pass, run pass".
    pub fn describe(&self) -> String {
        let statuses = self
            .status
            .map(|status| status.to_string())
            .into_iter()
            .chain(self.final_status.map(|status| format!("run {status}")));
        let expected = if self.expect == Some(Expect::Fail) {
            " (expecting a failure)"
        } else {
            ""
        };
        format!(
            "{} {}{expected}",
            self.label(),
            statuses.collect::<Vec<_>>().join(", ")
        )
        .trim()
        .to_owned()
    }

    pub fn claims_pass(&self) -> bool {
        [self.status, self.final_status].contains(&Some(Status::Pass))
    }

    /// The status with which this event closes its run.
    pub fn closes_run(&self) -> Option<Status> {
        self.final_status
            .filter(|status| *status != Status::Started)
    }

    pub fn ends_phase(&self) -> Option<Status> {
        self.status.filter(|status| *status != Status::Started)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Started,
    Pass,
    Fail,
    /// Rightly refused, as at intake.
    Stopped,
    Blocked,
    Skipped,
    Unobserved,
}

impl FromStr for Status {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(
            match text.trim().to_lowercase().replace(['-', ' '], "_").as_str() {
                "started" | "start" | "starting" | "begin" | "running" | "in_progress" => {
                    Self::Started
                }
                "pass" | "passed" | "passing" | "success" | "successful" | "succeeded" | "ok"
                | "done" | "complete" | "completed" => Self::Pass,
                "fail" | "failed" | "failing" | "failure" | "error" | "errored" => Self::Fail,
                "stopped" | "stop" | "refused" | "declined" => Self::Stopped,
                "blocked" | "block" => Self::Blocked,
                "skipped" | "skip" => Self::Skipped,
                "unobserved" | "not_observed" => Self::Unobserved,
                _ => {
                    return Err(format!(
                        "unknown status; use one of: {}",
                        Self::VARIANTS.join(", ")
                    ));
                }
            },
        )
    }
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

/// What a phase's checks should show. A test-first red phase passes by seeing a failure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expect {
    #[default]
    Pass,
    Fail,
}

impl FromStr for Expect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(Status::Pass) => Ok(Self::Pass),
            Ok(Status::Fail) => Ok(Self::Fail),
            _ => Err("use pass or fail".into()),
        }
    }
}
