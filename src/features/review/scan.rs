//! Adding up the scans of many sessions. The same input gives the same findings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::errors::{Group, Groups};
use super::findings::*;
use super::options::Options;
use super::session_scan::{LeftOut, SessionScan};
use crate::analysis::cost::{Cost, Occurrences, SessionInfo};
use crate::analysis::signals::{Builtin, SignalId};
use crate::analysis::stats::{self, PlacedRun};
use crate::config::App;
use crate::config::settings::UserSignal;
use crate::privacy::Shareable;
use crate::timeline::catalog;
use crate::timeline::split::{Side, SplitKey};
use crate::timeline::versions::Versions;
use crate::util::rate::Rate;
use crate::util::time::{DAY, Time};
use crate::util::{digest, text};

const MAX_SAMPLES: usize = 5;
const TREND_BINS: i64 = 30;

#[derive(Default)]
struct SignalTotals {
    occurrences: Occurrences,
    subjects: HashMap<String, usize>,
    windows: Vec<Window>,
    /// Indexes into `Totals::sessions`.
    sessions: Vec<usize>,
}

#[derive(Default)]
struct Totals {
    counts: Sessions,
    sessions: Vec<(SessionInfo, SplitKey)>,
    signals: BTreeMap<SignalId, SignalTotals>,
    /// A script counts only once it is known to have been written twice.
    scripts: Vec<(usize, String, Cost, Option<Window>)>,
    unclassified: Groups,
    runs: Vec<PlacedRun>,
    samples: Vec<SampledSession>,
}

pub fn scan(app: &App, options: &Options) -> Result<Shareable<Findings>> {
    let mut totals = Totals::default();
    let scan_one = |session| SessionScan::of(session, options, &app.settings);
    let unread = catalog::scan(app, &options.filter, scan_one, |scan| {
        totals.add(scan, options);
        Ok(())
    })?;
    let findings = Findings {
        unread,
        ..totals.finish(options)
    };
    app.settings
        .policy
        .share_anonymously(findings, &app.paths.home)
}

impl Totals {
    fn add(&mut self, scan: Result<SessionScan, LeftOut>, options: &Options) {
        let excluded = &mut self.counts.excluded;
        let scan = match scan {
            Ok(scan) => scan,
            Err(LeftOut::Scratch) => return excluded.scratch += 1,
            Err(LeftOut::Subagent) => return excluded.subagents += 1,
            Err(LeftOut::Live) => return excluded.live += 1,
            Err(LeftOut::NoUserTurn) => return excluded.no_user_turn += 1,
        };
        excluded.subagents += scan.subagents_left_out;
        self.counts.tool_calls += scan.tool_calls;
        self.counts.tool_errors += scan.tool_errors;
        self.unclassified
            .add(&scan.info, scan.unclassified, &options.signals);
        self.runs.extend(scan.runs);
        self.sessions.push((scan.info, scan.split_key));
        let session = self.sessions.len() - 1;
        for (hit, window) in scan.hits {
            match hit.signal {
                SignalId::Builtin(Builtin::HelperScript) => {
                    self.scripts.push((session, hit.subject, hit.cost, window))
                }
                signal => self.count(signal, session, hit.subject, hit.cost, window),
            }
        }
        // The period is the seed, so a rerun samples the same sessions and next week's others.
        let period = options.filter.period;
        let seed = [period.since, period.until]
            .map(|end| end.map(|time| time.utc("%F")).unwrap_or_default())
            .join("/");
        self.samples.extend(scan.sample);
        self.samples.sort_by_cached_key(|sample| {
            (
                sample.tool_calls < 3,
                digest::number(format!("{seed} {}", sample.session_id)),
            )
        });
        self.samples.truncate(MAX_SAMPLES);
    }

    fn count(
        &mut self,
        signal: SignalId,
        session: usize,
        subject: String,
        cost: Cost,
        window: Option<Window>,
    ) {
        let count = self.signals.entry(signal).or_default();
        if count.occurrences.add(&self.sessions[session].0, cost) {
            count.sessions.push(session);
        }
        *count.subjects.entry(subject).or_default() += 1;
        count
            .windows
            .extend(window.filter(|_| count.windows.len() < 3));
    }

    fn finish(mut self, options: &Options) -> Findings {
        let mut written: HashMap<String, usize> = HashMap::new();
        for (_, script, ..) in &self.scripts {
            *written.entry(script.clone()).or_default() += 1;
        }
        for (session, script, cost, window) in std::mem::take(&mut self.scripts)
            .into_iter()
            .filter(|(_, script, ..)| written[script] > 1)
        {
            self.count(
                SignalId::Builtin(Builtin::HelperScript),
                session,
                format!("script {}", text::head(&script, 8)),
                cost,
                window,
            );
        }

        let split_keys: Vec<_> = self
            .sessions
            .iter()
            .map(|(_, split_key)| split_key)
            .collect();
        let versions = Versions::of(split_keys.iter().flat_map(|split_key| &split_key.loads));
        let sides: Vec<_> = split_keys
            .iter()
            .map(|split_key| options.split.as_ref()?.side(split_key, &versions))
            .collect();
        let on = |side, sessions: &mut dyn Iterator<Item = usize>| {
            sessions.filter(|session| sides[*session] == side).count()
        };
        let all = |side| on(side, &mut (0..sides.len()));
        let bins = trend_bins(&split_keys, options.filter.period.since);

        let signal = |(id, count): (SignalId, SignalTotals)| {
            let (name, title, bucket) = options.signals.describe(id);
            let SignalTotals {
                occurrences,
                subjects,
                windows,
                sessions,
            } = count;
            let hit = |side| on(side, &mut sessions.iter().copied());
            let rate = |side| Rate::new(hit(Some(side)), all(Some(side)));
            let mut trend = vec![0; bins.len()];
            for started in sessions
                .iter()
                .filter_map(|&session| split_keys[session].started)
            {
                trend[bins
                    .partition_point(|start| *start <= started)
                    .saturating_sub(1)] += 1;
            }
            let mut subjects: Vec<_> = subjects
                .into_iter()
                .filter(|(subject, _)| !subject.is_empty())
                .collect();
            subjects.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
            let skills: BTreeSet<_> = sessions
                .iter()
                .flat_map(|&session| &split_keys[session].loads)
                .map(|load| load.skill.clone())
                .collect();
            Signal {
                candidate: bucket.can_be_candidate()
                    && (occurrences.sessions >= 5
                        || occurrences.repositories >= 2
                        || occurrences.unattended >= 1),
                subjects: subjects
                    .into_iter()
                    .take(8)
                    .map(|(subject, events)| Subject { subject, events })
                    .collect(),
                skills: skills.into_iter().collect(),
                split: options.split.as_ref().map(|_| BeforeAndAfter {
                    before: rate(Side::Before),
                    after: rate(Side::After),
                    unclassified: hit(None),
                }),
                signal: name,
                title,
                bucket,
                occurrences,
                windows,
                trend,
            }
        };
        let mut signals: Vec<_> = self.signals.into_iter().map(signal).collect();
        signals.sort_by_key(|signal| {
            Reverse((
                signal.candidate,
                signal.occurrences.unattended > 0,
                signal.occurrences.cost,
                signal.occurrences.events,
            ))
        });

        let repositories: BTreeSet<_> = self
            .sessions
            .iter()
            .filter_map(|(info, _)| info.repository.as_ref())
            .collect();
        let repeated = self
            .unclassified
            .finish()
            .into_iter()
            .filter(|group| group.occurrences.events > 1)
            .take(20);
        Findings {
            period: options.filter.period,
            sessions: Sessions {
                scanned: self.sessions.len(),
                unattended: self
                    .sessions
                    .iter()
                    .filter(|(info, _)| info.unattended)
                    .count(),
                repositories: repositories.len(),
                ..self.counts
            },
            signals,
            unclassified_errors: repeated
                .map(|group| Unclassified {
                    toml: signal_table(&group),
                    group: Group {
                        example_call: None,
                        ..group
                    },
                })
                .collect(),
            skill_versions: skill_versions(&split_keys, &versions),
            strict: self.samples,
            skills: stats::count(self.runs, None),
            split: options.split.as_ref().map(|split| SplitCounts {
                at: split.to_string(),
                before: all(Some(Side::Before)),
                after: all(Some(Side::After)),
                unclassified: all(None),
            }),
            trend_bins: bins,
            unread: Default::default(),
        }
    }
}

/// Whole days, from the first session to the last.
fn trend_bins(sessions: &[&SplitKey], since: Option<Time>) -> Vec<Time> {
    let days = || {
        sessions
            .iter()
            .filter_map(|session| session.started)
            .map(|started| started.max(since.unwrap_or(started)).0.div_euclid(DAY))
    };
    let Some((first, last)) = days().min().zip(days().max()) else {
        return Vec::new();
    };
    (first..=last)
        .step_by(((last - first) / TREND_BINS + 1) as usize)
        .map(|day| Time(day * DAY))
        .collect()
}

fn skill_versions(sessions: &[&SplitKey], versions: &Versions) -> Vec<SkillVersion> {
    let mut found: BTreeMap<(&str, &str), (usize, BTreeSet<usize>)> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        for (load, hash) in session
            .loads
            .iter()
            .filter_map(|load| Some((load, versions.settle(load)?)))
        {
            let (loads, loaded_in) = found.entry((&load.skill, hash)).or_default();
            *loads += 1;
            loaded_in.insert(index);
        }
    }
    let version =
        |((skill, hash), (loads, loaded_in)): ((&str, &str), (usize, BTreeSet<usize>))| {
            let times = || {
                loaded_in
                    .iter()
                    .filter_map(|&index| sessions[index].started)
            };
            SkillVersion {
                skill: skill.into(),
                hash: hash.into(),
                loads,
                sessions: loaded_in.len(),
                first_seen: times().min(),
                last_seen: times().max(),
            }
        };
    let mut all: Vec<_> = found.into_iter().map(version).collect();
    all.sort_by(|a, b| (&a.skill, a.first_seen).cmp(&(&b.skill, b.first_seen)));
    all
}

/// A `[[signal]]` table for a group. Patterns are also tried on signatures, so its own will match.
fn signal_table(group: &Group) -> String {
    let signature = group.signature.trim_end_matches(text::ELLIPSIS);
    let pattern = match crate::shell::failure::diagnostic_code(signature) {
        Some(code) => code.to_owned(),
        None => signature
            .split_whitespace()
            .map(|word| {
                if word.contains(['<', '@']) {
                    ".*".into()
                } else {
                    regex_lite::escape(word)
                }
            })
            .collect::<Vec<_>>()
            .join(" "),
    };
    let words = text::words(signature);
    let name: Vec<_> = words
        .split_whitespace()
        .filter(|word| word.is_ascii() && !matches!(*word, "name" | "path" | "n" | "id" | "url"))
        .take(4)
        .collect();
    let name = format!(
        "{}-{}",
        name.join("-").replace('\'', ""),
        &digest::hex(signature)[..4]
    );
    format!(
        "[[signal]]\n{}",
        toml::to_string(&UserSignal {
            name,
            error: Some(pattern),
            ..Default::default()
        })
        .unwrap_or_default()
    )
}
