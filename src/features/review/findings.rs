//! What a scan writes. It holds no e-mail address or home path, nor a person's words unless asked.

use serde::{Deserialize, Serialize};

use super::errors::Group;
use crate::analysis::cost::{Dollars, Occurrences};
use crate::analysis::rate::Rate;
use crate::analysis::signals::Bucket;
use crate::analysis::stats::SkillStats;
use crate::privacy::{Exclusions, FieldMasker, Sensitive};
use crate::util::jsonl::ReadProblems;
use crate::util::string_enum;
use crate::util::time::{Period, Time};

/// How the candidates are ranked, for whoever reads them.
pub const ORDER: &str = "What still happens comes first and routine failures last; \
    then what hit unattended sessions, then what hit the most sessions.";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub period: Period,
    pub sessions: Sessions,
    /// The candidates: causes that recur, in the [`ORDER`].
    #[serde(default)]
    pub causes: Vec<Cause>,
    /// Candidates first, and among them those that hit unattended sessions.
    pub signals: Vec<Signal>,
    pub unclassified_errors: Vec<Unclassified>,
    pub skill_versions: Vec<SkillVersion>,
    pub strict: Vec<SampledSession>,
    #[serde(default)]
    pub skills: Vec<SkillStats>,
    /// The start of each bar of the signals' trends.
    #[serde(default)]
    pub trend_bins: Vec<Time>,
    #[serde(default)]
    pub split: Option<SplitCounts>,
    #[serde(default)]
    pub unread: ReadProblems,
}

impl Findings {
    /// What a reader must know about the dollars of the causes and signals.
    pub fn dollar_notes(&self) -> Vec<String> {
        let causes = self.causes.iter().map(|one| &one.occurrences);
        let signals = self.signals.iter().map(|one| &one.occurrences);
        Dollars::sum(causes.chain(signals).map(|counts| &counts.cost.dollars)).notes()
    }

    pub fn quotes_a_person(&self) -> bool {
        self.causes.iter().any(|cause| !cause.said.is_empty())
    }

    /// Each cause and then each signal, with its share of the sessions on both sides of the split.
    pub fn comparisons(&self) -> Vec<(&str, &BeforeAndAfter)> {
        let causes = self.causes.iter().map(|one| (&one.cause, &one.split));
        let signals = self.signals.iter().map(|one| (&one.signal, &one.split));
        causes
            .chain(signals)
            .filter_map(|(name, split)| Some((name.as_str(), split.as_ref()?)))
            .collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sessions {
    pub scanned: usize,
    pub unattended: usize,
    pub repositories: usize,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub tool_unknown: usize,
    pub excluded: LeftOutCounts,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LeftOutCounts {
    pub scratch: usize,
    pub subagents: usize,
    pub live: usize,
    pub no_user_turn: usize,
}

impl LeftOutCounts {
    pub fn phrases(&self) -> Vec<String> {
        let reasons = [
            (
                self.scratch,
                "session",
                " in scratch or eval folders (--include-scratch)",
            ),
            (self.subagents, "subagent thread", " (--include-subagents)"),
            (
                self.live,
                "session",
                " changed in the last ten minutes (--include-live)",
            ),
            (self.no_user_turn, "session", " with no user turn"),
        ];
        reasons
            .into_iter()
            .filter(|(n, ..)| *n > 0)
            .map(|(n, noun, why)| crate::util::text::count(n, noun) + why)
            .collect()
    }
}

/// One thing that goes wrong again and again, and that one change would put right.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cause {
    /// An id that is the same in every scan.
    pub id: String,
    pub cause: String,
    pub signal: Option<String>,
    /// If no signal names it, a `[[signal]]` table that does.
    pub proposed_signal: Option<String>,
    /// It comes with any work, as a failing test or a slip in a one-off script does.
    pub routine: bool,
    /// It is something that the person keeps typing.
    #[serde(default)]
    pub typed: Option<Typed>,
    /// Its most typical wordings, with `--include-words`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub said: Vec<String>,
    #[serde(flatten)]
    pub recency: Recency,
    #[serde(flatten)]
    pub occurrences: Occurrences,
    /// Some of the repositories that it hit. If there is only one, that is where the fix belongs.
    pub projects: Vec<String>,
    /// The skills that were loaded in the sessions that it hit.
    pub skills: Vec<String>,
    pub cases: Vec<Example>,
    /// Sessions hit, for each bin.
    pub trend: Vec<usize>,
    pub split: Option<BeforeAndAfter>,
}

impl Cause {
    /// What kind of thing it is, in a word or two.
    pub fn kind(&self) -> String {
        match (self.typed, &self.signal) {
            (Some(typed), _) => format!("repeated {typed}"),
            (None, Some(signal)) => signal.clone(),
            (None, None) => "proposed signal".into(),
        }
    }
}

string_enum! {
    /// A correction mostly came after the person stopped the agent or refused its call.
    pub enum Typed { Request, Correction }
}

/// Whether a cause still happens.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recency {
    /// The start of the latest session that it hit.
    pub last_seen: Option<Time>,
    /// The later sessions in the repositories that it hit.
    pub sessions_since: usize,
    /// At its earlier rate, it would have hit several of those.
    pub stopped: bool,
}

impl Recency {
    /// "2026-03-01, 12 sessions ago; seems to have stopped".
    pub fn describe(&self) -> String {
        let Some(last_seen) = self.last_seen else {
            return "unknown".into();
        };
        let ago = match self.sessions_since {
            0 => "in the latest session".into(),
            n => crate::util::text::count(n, "session") + " ago",
        };
        let reading = if self.stopped {
            "; seems to have stopped"
        } else {
            ""
        };
        format!("{}, {ago}{reading}", last_seen.utc("%F"))
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Example {
    pub session_id: String,
    /// The event's number in `sesslog show`.
    pub event: usize,
    pub call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The first later call that did the same job and succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worked_next: Option<String>,
    /// If that was the same call again, what the agent did first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worked_after: Option<String>,
}

impl Example {
    /// What is known of it, in the order that it happened.
    pub fn rows(&self) -> Vec<(&'static str, &str)> {
        let rows = [
            ("Ran", &self.call),
            ("Error", &self.error),
            ("Then", &self.worked_after),
            ("Worked next", &self.worked_next),
        ];
        rows.into_iter()
            .filter_map(|(name, text)| Some((name, text.as_deref()?)))
            .collect()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Signal {
    pub signal: String,
    pub title: String,
    pub bucket: Bucket,
    pub candidate: bool,
    #[serde(flatten)]
    pub occurrences: Occurrences,
    /// What it was about, commonest first.
    pub subjects: Vec<Subject>,
    /// The skills that were loaded in the sessions that it hit.
    pub skills: Vec<String>,
    pub windows: Vec<Window>,
    /// Sessions hit, for each bin.
    pub trend: Vec<usize>,
    pub split: Option<BeforeAndAfter>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Subject {
    pub subject: String,
    pub events: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Window {
    pub session_id: String,
    pub events: Vec<WindowStep>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WindowStep {
    /// The event's number in `sesslog show`.
    pub event: usize,
    pub text: String,
    /// What replaces `text` with `metadata_only`, if that quotes a command or an error.
    #[serde(skip)]
    pub metadata_text: Option<String>,
    /// This is the event that the signal matched.
    pub hit: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SplitCounts {
    pub at: String,
    pub before: usize,
    pub after: usize,
    pub unclassified: usize,
}

/// The share of sessions that a signal hit on each side.
#[derive(Debug, Serialize, Deserialize)]
pub struct BeforeAndAfter {
    pub before: Rate,
    pub after: Rate,
    /// Sessions that it hit and that are on neither side.
    pub unclassified: usize,
}

impl BeforeAndAfter {
    pub fn reading(&self) -> &'static str {
        match (self.before.interval, self.after.interval) {
            (Some([low, _]), Some([_, high])) if high < low => "fell",
            (Some([_, high]), Some([low, _])) if low > high => "rose",
            (Some(_), Some(_)) => "no clear change",
            _ => "one side has no sessions",
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Unclassified {
    #[serde(flatten)]
    pub group: Group,
    /// A `[[signal]]` table, ready to paste into the settings.
    pub toml: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SkillVersion {
    pub skill: String,
    pub hash: String,
    pub loads: usize,
    pub sessions: usize,
    pub first_seen: Option<Time>,
    pub last_seen: Option<Time>,
}

/// A session to read in full, as a check on what the signals miss.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SampledSession {
    pub session_id: String,
    /// The slash command that opened it, without its arguments.
    pub opening_command: Option<String>,
    pub skills: Vec<String>,
    pub tool_calls: usize,
    /// "Read×3, Edit, Bash×2".
    pub tools: String,
    /// Event numbers in `sesslog show`.
    pub errors: Vec<usize>,
    /// The first and last event of each long stretch of calls with no word from the user.
    pub long_runs: Vec<[usize; 2]>,
}

impl Sensitive for Findings {
    fn mask(&mut self, masker: &FieldMasker) {
        for cause in &mut self.causes {
            masker.whole(cause.said.iter_mut().chain([&mut cause.cause]));
            masker.whole(cause.projects.iter_mut().chain(&mut cause.proposed_signal));
            for case in &mut cause.cases {
                masker.whole(case.call.iter_mut().chain(&mut case.error));
                masker.whole(case.worked_next.iter_mut().chain(&mut case.worked_after));
            }
        }
        for signal in &mut self.signals {
            masker.whole(signal.subjects.iter_mut().map(|top| &mut top.subject));
            masker.whole(signal.steps_mut().map(|step| &mut step.text));
        }
        for Unclassified { group, toml } in &mut self.unclassified_errors {
            masker.whole([&mut group.signature, toml]);
            masker.whole(&mut group.example_call);
        }
        for sample in &mut self.strict {
            masker.whole(&mut sample.opening_command);
        }
    }

    fn drop_content(&mut self) {
        self.causes.clear();
        self.unclassified_errors.clear();
        for signal in &mut self.signals {
            signal.subjects.clear();
            for step in signal.steps_mut() {
                if let Some(text) = step.metadata_text.take() {
                    step.text = text;
                }
            }
        }
    }

    /// Findings belong to no one folder. Excluded sessions are left out when they are loaded.
    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}

impl Signal {
    fn steps_mut(&mut self) -> impl Iterator<Item = &mut WindowStep> {
        self.windows
            .iter_mut()
            .flat_map(|window| &mut window.events)
    }
}
