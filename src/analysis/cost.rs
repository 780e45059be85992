//! What replies and mistakes cost, and how widely a mistake occurs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::config::prices::{Missing, Prices};
use crate::model::{Event, EventKind, Outcome, ToolCall, Usage, Usd, is_default};
use crate::shell::failure;
use crate::timeline::{Session, active_ms};
use crate::util::{text, time};

/// An agent that has not recovered within this many events has moved on.
const LONGEST_RECOVERY: usize = 12;

/// What some replies cost at list price.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Dollars {
    /// `None` if no reply had a price.
    pub usd: Option<Usd>,
    /// The models whose replies are left out, each with the rate that it lacks if it has others.
    pub unpriced: BTreeSet<String>,
}

impl Dollars {
    pub fn of<'a>(replies: impl IntoIterator<Item = &'a Usage>, prices: &Prices) -> Self {
        let mut sum = Self::default();
        for reply in replies {
            sum.count(reply, prices);
        }
        sum
    }

    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum.add(part);
        }
        sum
    }

    pub fn count(&mut self, reply: &Usage, prices: &Prices) {
        let model = reply.model.as_deref().unwrap_or("an unnamed model");
        match prices.of(reply) {
            Ok(usd) => self.usd = Some(usd.plus(self.usd.unwrap_or_default())),
            Err(_) if reply.tokens.total() == 0 => {}
            Err(Missing::Model) => drop(self.unpriced.insert(model.into())),
            Err(Missing::Rate(key)) => drop(self.unpriced.insert(format!("{model} ({key})"))),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.usd = self.usd.into_iter().chain(other.usd).reduce(Usd::plus);
        self.unpriced.extend(other.unpriced.iter().cloned());
    }

    /// The amount, for a table. A `+` says that replies with no price are left out.
    pub fn amount(&self) -> String {
        match (self.usd, self.unpriced.is_empty()) {
            (Some(usd), true) => usd.to_string(),
            (Some(usd), false) => format!("{usd}+"),
            (None, true) => "-".into(),
            (None, false) => "no price".into(),
        }
    }

    /// The sentences that go with any amounts that add up to this one.
    pub fn notes(&self) -> Vec<String> {
        let basis = self.usd.map(|_| {
            let date = Prices::as_of();
            format!("Dollars are API list prices of {date}. Subscribers do not pay them.")
        });
        let left_out = (!self.unpriced.is_empty())
            .then(|| format!("Left out for lack of a price: {}.", self.unpriced_names()));
        basis.into_iter().chain(left_out).collect()
    }

    fn unpriced_names(&self) -> String {
        Vec::from_iter(self.unpriced.iter().map(String::as_str)).join(", ")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cost {
    pub ms: u64,
    /// The tokens, without cache reads.
    pub tokens: u64,
    /// The tokens, with cache reads.
    #[serde(flatten)]
    pub dollars: Dollars,
}

impl std::ops::AddAssign<&Cost> for Cost {
    fn add_assign(&mut self, other: &Self) {
        self.ms = self.ms.saturating_add(other.ms);
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.dollars.add(&other.dollars);
    }
}

impl Cost {
    /// From the first of one agent's events to the last.
    pub fn across(session: &Session, thread: &[usize]) -> Self {
        let (Some(&first), Some(&last)) = (thread.first(), thread.last()) else {
            return Self::default();
        };
        let first = &session.events[first];
        let last = &session.events[last];
        let from = session.usage.partition_point(|usage| usage.ts <= first.ts);
        let spent = session.usage[from..]
            .iter()
            .take_while(|usage| usage.ts <= last.ts)
            .filter(|usage| usage.agent_id == first.agent_id);
        Self {
            ms: active_ms(thread.iter().map(|&index| &session.events[index])),
            dollars: Dollars::of(spent.clone(), &session.prices),
            tokens: spent
                .map(|usage| usage.tokens.fresh())
                .fold(0, u64::saturating_add),
        }
    }

    /// From the failure that opens `thread` until the agent recovered. The next failure ends it
    /// too, so no time counts twice.
    pub fn of_recovery(session: &Session, thread: &[usize]) -> Self {
        let Some(failed) = session.events[thread[0]].tool() else {
            return Self::default();
        };
        let missing = failed.error.as_deref().is_some_and(|error| {
            error
                .lines()
                .any(|line| failure::missing_name(line).is_some())
        });
        let actor = failure::actor(failed);
        let recovers = |tool: &ToolCall| {
            tool.outcome == Outcome::Ok
                && tool.name == failed.name
                && (missing || failure::actor(tool) == actor)
        };
        let ends = |event: &Event| {
            matches!(
                event.kind,
                EventKind::Stop { .. } | EventKind::AgentStop { .. } | EventKind::Interrupt
            ) || event
                .tool()
                .is_some_and(|tool| failure::is_failure(tool) || recovers(tool))
        };
        let turn = thread[1..]
            .iter()
            .map(|&index| &session.events[index])
            .take(LONGEST_RECOVERY);
        let turn: Vec<_> = turn
            .take_while(|event| {
                !matches!(
                    event.kind,
                    EventKind::Prompt { .. }
                        | EventKind::SessionEnd { .. }
                        | EventKind::SessionStart { .. }
                )
            })
            .collect();
        let length = turn
            .iter()
            .position(|event| ends(event))
            .map_or(turn.len(), |at| at + 1);
        Self::across(session, &thread[..=length])
    }

    pub fn time(&self) -> String {
        if self.ms == 0 {
            "-".into()
        } else {
            time::duration(self.ms)
        }
    }

    pub fn token_amount(&self) -> String {
        if self.tokens == 0 {
            "-".into()
        } else {
            text::amount(self.tokens)
        }
    }
}

/// The session that something was found in.
#[derive(Debug, Clone, Default)]
pub struct SessionInfo {
    pub session_id: String,
    pub repository: Option<String>,
    pub unattended: bool,
}

impl SessionInfo {
    pub fn of(session: &Session) -> Self {
        Self {
            session_id: session.id.clone(),
            repository: session.repository(),
            unattended: session.is_unattended(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Occurrences {
    pub events: usize,
    pub sessions: usize,
    pub repositories: usize,
    pub unattended: usize,
    pub cost: Cost,
    /// Session ids.
    pub examples: Vec<String>,
    #[serde(skip)]
    seen_repositories: BTreeSet<String>,
    #[serde(skip)]
    last_session: Option<String>,
}

impl Occurrences {
    /// "9 events in 4 sessions (1 unattended) and 2 repositories; 3m 5s, 12.0k tokens, $0.42".
    pub fn describe(&self) -> String {
        let dollars = Some(&self.cost.dollars).filter(|dollars| !is_default(*dollars));
        let spread = format!(
            "{} in {} ({} unattended) and {}",
            text::count(self.events, "event"),
            text::count(self.sessions, "session"),
            self.unattended,
            text::count(self.repositories, "repository"),
        );
        if is_default(&self.cost) {
            return spread;
        }
        format!(
            "{spread}; {}, {} tokens{}",
            time::duration(self.cost.ms),
            text::amount(self.cost.tokens),
            dollars.map_or(String::new(), |dollars| format!(", {}", dollars.amount()))
        )
    }

    /// Expects one session's events together. Returns whether this is that session's first.
    pub fn add(&mut self, session: &SessionInfo, cost: &Cost) -> bool {
        self.events += 1;
        self.cost += cost;
        let first = self.last_session.as_ref() != Some(&session.session_id);
        if first {
            self.last_session = Some(session.session_id.clone());
            self.sessions += 1;
            self.unattended += usize::from(session.unattended);
            self.seen_repositories.extend(session.repository.clone());
            self.repositories = self.seen_repositories.len();
            if self.examples.len() < 5 {
                self.examples.push(session.session_id.clone());
            }
        }
        first
    }
}
