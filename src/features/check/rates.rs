//! The gate on pass rates.

use super::{Finding, Report, Rule};
use crate::analysis::stats::{self, PlacedRun, SkillStats};

#[derive(Clone, Copy)]
pub struct RateGate {
    pub minimum: f64,
    /// Only verified passes count as passes.
    pub require_evidence: bool,
    /// Only the runs of each skill's latest version count.
    pub latest_version: bool,
}

impl Report {
    pub(super) fn check_rates(&mut self, runs: Vec<PlacedRun>, gate: Option<RateGate>) {
        let skills = if gate.is_some_and(|gate| gate.latest_version) {
            let skills = stats::count_latest_versions(runs);
            self.notes.extend(skills.iter().filter_map(version_note));
            skills
        } else {
            stats::count(runs, None)
        };
        if !gate.is_some_and(|gate| gate.require_evidence) {
            self.notes
                .extend(skills.iter().filter_map(contradiction_note));
        }
        let Some(gate) = gate else {
            return;
        };
        if skills.iter().all(|skill| skill.tally.n == 0) {
            let message =
                "no run passed or failed, so there is no pass rate to hold to the minimum";
            self.findings.push(finding(message.into()));
        }
        let shortfalls = skills.iter().filter_map(|skill| gate.shortfall(skill));
        self.findings.extend(shortfalls.map(finding));
    }
}

impl RateGate {
    /// How a skill falls short of the minimum, if it does.
    fn shortfall(self, skill: &SkillStats) -> Option<String> {
        let tally = &skill.tally;
        let (verb, rate) = if self.require_evidence {
            ("has a verified pass in", tally.rate_verified())
        } else {
            ("passed", tally.rate())
        };
        if rate.rate? >= self.minimum {
            return None;
        }
        let name = skill.label();
        let minimum = self.minimum * 100.0;
        let mut message = format!("{name} {verb} {rate}, below the minimum of {minimum:.0}%");
        if self.require_evidence && tally.pass > tally.verified {
            message += &format!("; its passes: {}", tally.evidence());
        }
        Some(message)
    }
}

fn finding(message: String) -> Finding {
    Finding {
        rule: Rule::PassRate,
        file: None,
        line: None,
        message,
    }
}

fn version_note(skill: &SkillStats) -> Option<String> {
    let name = skill.label();
    if skill.group.is_none() {
        return Some(format!(
            "{name} has no recorded version, so all its runs count"
        ));
    }
    (skill.tally.n == 0)
        .then(|| format!("{name} has no run that passed or failed, so it has no rate"))
}

fn contradiction_note(skill: &SkillStats) -> Option<String> {
    let tally = &skill.tally;
    (tally.contradicted > 0).then(|| {
        format!(
            "{} has contradicted passes ({} of {}); \
             --min-pass-rate counts them as passes unless you add --require-evidence",
            skill.label(),
            tally.contradicted,
            tally.pass
        )
    })
}
