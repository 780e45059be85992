//! Adding up the scans of many sessions. The same input gives the same findings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::causes::Causes;
use super::errors::{Group, Groups};
use super::findings::*;
use super::options::Options;
use super::population::Population;
use super::proposal;
use super::repeats::Repeats;
use super::session_scan::{Found, LeftOut, SessionScan};
use crate::analysis::cost::{Occurrences, SessionInfo};
use crate::analysis::signals::SignalId;
use crate::analysis::stats::{self, PlacedRun};
use crate::config::App;
use crate::privacy::Shareable;
use crate::timeline::catalog;
use crate::timeline::split::SplitKey;
use crate::util::digest;

const MAX_SAMPLES: usize = 5;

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
    scripts: Vec<(usize, Found)>,
    causes: Causes,
    repeats: Repeats,
    unclassified: Groups,
    runs: Vec<PlacedRun>,
    samples: Vec<SampledSession>,
}

pub struct Review {
    pub findings: Shareable<Findings>,
    /// What the person keeps typing, by the id of its cause. It is for them and their model alone.
    words: HashMap<String, Vec<String>>,
}

impl Review {
    pub fn said(&self, cause: &Cause) -> &[String] {
        self.words.get(&cause.id).map_or(&[], Vec::as_slice)
    }
}

pub fn scan(app: &App, options: &Options) -> Result<Review> {
    let mut totals = Totals::default();
    let scan_one = |session| SessionScan::of(session, options, &app.settings);
    let unread = catalog::scan(app, &options.filter, scan_one, |scan| {
        totals.add(scan, options);
        Ok(())
    })?;
    let mut findings = Findings {
        unread,
        ..totals.finish(options)
    };
    let mut words = HashMap::new();
    for cause in &mut findings.causes {
        words.insert(cause.id.clone(), cause.said.clone());
        if !options.include_words {
            cause.said.clear();
        }
    }
    let policy = &app.settings.policy;
    let findings = policy.share_anonymously(findings, &app.paths.home)?;
    Ok(Review { findings, words })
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
        self.counts.tool_unknown += scan.tool_unknown;
        self.unclassified
            .add(&scan.info, scan.unclassified, &options.signals);
        self.runs.extend(scan.runs);
        self.sessions.push((scan.info, scan.split_key));
        let session = self.sessions.len() - 1;
        self.causes
            .add(session, &self.sessions[session].0, scan.occurrences);
        self.repeats.add(session, scan.sentences);
        for found in scan.hits {
            match found.script {
                Some(_) => self.scripts.push((session, found)),
                None => self.count(session, found),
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

    fn count(&mut self, session: usize, Found { hit, window, .. }: Found) {
        let count = self.signals.entry(hit.signal).or_default();
        if count.occurrences.add(&self.sessions[session].0, &hit.cost) {
            count.sessions.push(session);
        }
        *count.subjects.entry(hit.subject).or_default() += 1;
        count
            .windows
            .extend(window.filter(|_| count.windows.len() < 3));
    }

    fn finish(mut self, options: &Options) -> Findings {
        let mut written: HashMap<_, usize> = HashMap::new();
        for (_, found) in &self.scripts {
            *written.entry(found.script.clone()).or_default() += 1;
        }
        for (session, found) in std::mem::take(&mut self.scripts) {
            if written[&found.script] > 1 {
                self.count(session, found);
            }
        }
        let infos: Vec<_> = self.sessions.iter().map(|(info, _)| info).collect();
        for (session, occurrence) in self.repeats.finish(&infos) {
            self.causes.add(session, infos[session], vec![occurrence]);
        }
        let population = Population::of(&self.sessions, options);

        let signal = |(id, count): (SignalId, SignalTotals)| {
            let (name, title, bucket) = options.signals.describe(id);
            let SignalTotals {
                occurrences,
                subjects,
                windows,
                sessions,
            } = count;
            let mut subjects: Vec<_> = subjects
                .into_iter()
                .filter(|(subject, _)| !subject.is_empty())
                .collect();
            subjects.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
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
                skills: population.skills(&sessions),
                split: population.split(&sessions),
                signal: name,
                title,
                bucket,
                occurrences,
                windows,
                trend: population.trend(&sessions),
            }
        };
        let mut signals: Vec<_> = self.signals.into_iter().map(signal).collect();
        signals.sort_by_key(|signal| {
            Reverse((
                signal.candidate,
                signal.occurrences.unattended > 0,
                signal.occurrences.cost.clone(),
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
            causes: self.causes.finish(&population, &options.signals),
            signals,
            unclassified_errors: repeated
                .map(|group| Unclassified {
                    toml: proposal::table(&group.signature),
                    group: Group {
                        example_call: None,
                        ..group
                    },
                })
                .collect(),
            skill_versions: population.skill_versions(),
            strict: self.samples,
            skills: stats::count(self.runs, None),
            split: population.split_counts(),
            trend_bins: population.bins,
            unread: Default::default(),
        }
    }
}
