//! One session, and the questions that every feature asks of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::config::prices::Prices;
use crate::english::plan;
use crate::hosts::{self, LoadedFile};
use crate::model::{
    Context, Event, EventKind, Passage, PassageKind, Skill, Title, Tokens, ToolCall, Usage,
};
use crate::privacy::masker::Mark;
use crate::privacy::{Exclusions, FieldMasker, Masked, Sensitive};
use crate::util::git::Checkout;
use crate::util::jsonl::ReadProblems;
use crate::util::text;
use crate::util::time::{MINUTE, Time};

#[derive(Debug, Default)]
pub struct Session {
    pub id: String,
    pub log: Option<PathBuf>,
    /// Only if the file is there.
    pub transcript: Option<PathBuf>,
    /// For a subagent that is read alone, the session that started it.
    pub parent: Option<String>,
    /// The subagents that have files and ids like a session's.
    pub threads: Vec<(String, PathBuf)>,
    pub modified: Option<Time>,
    /// The first value that each field had.
    pub context: Masked<Context>,
    /// What the host calls it. [`Self::title`] is the one to show.
    pub host_title: Masked<Title>,
    pub events: Masked<Vec<Event>>,
    /// History that a fork was given. It is counted for the session that did the work.
    pub inherited: Masked<Vec<Event>>,
    /// The model's messages, and the calls' diffs and output. Empty unless asked for.
    pub passages: Masked<Vec<Passage>>,
    /// In order of time.
    pub usage: Vec<Usage>,
    pub prices: Prices,
    pub loaded: Vec<LoadedFile>,
    pub listed_skills: Option<BTreeSet<String>>,
    /// Whether the transcript shows that the model was given its session id.
    pub told_id: bool,
    pub problems: ReadProblems,
    /// They stand for the secrets that it has shown.
    pub secret_marks: Vec<Mark>,
    /// Only its latest part was read, so its events are not numbered as `show` numbers them.
    pub is_partial: bool,
}

impl Sensitive for Session {
    /// Its parts were masked when they were loaded.
    fn mask(&mut self, _: &FieldMasker) {}

    fn drop_content(&mut self) {
        self.host_title.drop_content();
        self.events.drop_content();
        self.inherited.drop_content();
        self.passages = Masked::default();
        self.loaded.clear();
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        self.context.is_excluded(exclusions)
    }
}

/// The repository that a folder belongs to, else the folder itself.
///
/// A worktree that is gone is still recognised if it was in one of the usual places.
pub fn repository_of(folder: &str) -> String {
    if let Some(checkout) = Checkout::find(Path::new(folder)) {
        return checkout.repository().to_string_lossy().into_owned();
    }
    let folder = folder
        .split_once("/.worktrees/")
        .map_or(folder, |(repository, _)| repository);
    hosts::repository_of_worktree(folder).unwrap_or_else(|| folder.to_owned())
}

/// Windows programs spell a drive's letter in either case.
fn with_capital_drive(mut path: String) -> String {
    if let [b'a'..=b'z', b':', b'\\' | b'/', ..] = path.as_bytes() {
        path[..1].make_ascii_uppercase();
    }
    path
}

/// The time that these events span. A pause counts for ten minutes at most: after that, the user
/// was away.
pub fn active_ms<'a>(events: impl IntoIterator<Item = &'a Event>) -> u64 {
    let mut times: Vec<_> = events.into_iter().filter_map(|event| event.ts).collect();
    times.sort_unstable();
    times
        .windows(2)
        .map(|pair| pair[1].since(pair[0]).min(10 * MINUTE) as u64)
        .sum()
}

impl Session {
    /// A session of these events alone.
    #[cfg(test)]
    pub fn of(context: Context, events: Vec<Event>) -> Self {
        let policy = crate::privacy::Policy::default();
        Self {
            context: policy.load(context).unwrap(),
            events: policy.load(events).unwrap(),
            ..Self::default()
        }
    }

    /// One line that names the session: the host's title for it, or else its first request. A
    /// request that hands over a plan goes by the plan's heading.
    pub fn title(&self) -> Option<String> {
        let line = |words: &str| text::line(text::head(words, 1000), 120);
        let given = line(&self.host_title.text);
        let mut requests = self.requests().map(|(_, request)| request);
        let request = requests.find(|request| !line(request).is_empty());
        // Some hosts make a title of the request's first words.
        let opening = text::head(given.trim_end_matches(['.', text::ELLIPSIS]), 60);
        let plan = request
            .filter(|request| line(request).starts_with(opening))
            .and_then(plan::subject);
        let titles = [plan, Some(&given), request].into_iter().flatten();
        titles.map(line).find(|title| !title.is_empty())
    }

    /// The branch that the main agent was last on.
    pub fn branch(&self) -> Option<&str> {
        self.contexts()
            .rev()
            .find_map(|context| context.branch.as_deref())
    }

    /// The first context, then each change to the main agent's.
    pub fn contexts(&self) -> impl DoubleEndedIterator<Item = &Context> {
        let own = self.events.iter().filter(|event| event.is_main());
        std::iter::once(&*self.context).chain(own.filter_map(|event| event.context.as_deref()))
    }

    pub fn started(&self) -> Option<Time> {
        self.times().min()
    }

    pub fn ended(&self) -> Option<Time> {
        self.times().max()
    }

    fn times(&self) -> impl Iterator<Item = Time> {
        let own = self
            .usage
            .iter()
            .filter(|usage| usage.agent_id.is_none())
            .filter_map(|usage| usage.ts);
        self.events.iter().filter_map(|event| event.ts).chain(own)
    }

    /// The context at the end of the record.
    pub fn latest_context(&self) -> Context {
        let mut context = Context::default();
        for known in self.contexts() {
            context.advance(known);
        }
        context
    }

    /// The same for all worktrees of a repository. Outside git, the folder.
    pub fn repository(&self) -> Option<String> {
        let found = || self.context.cwd.as_deref().map(repository_of);
        let repository = self.context.repository.clone().or_else(found)?;
        Some(with_capital_drive(repository))
    }

    /// The model that wrote most of an agent's replies, which may not be the one first selected.
    pub fn model(&self, agent: Option<&str>) -> Option<&str> {
        let mut written = BTreeMap::<&str, u64>::new();
        for reply in &self.usage {
            if let Some(model) = &reply.model
                && reply.agent_id.as_deref() == agent
            {
                let sum = written.entry(model).or_default();
                *sum = sum.saturating_add(reply.tokens.output);
            }
        }
        let most = written.into_iter().max_by_key(|(_, tokens)| *tokens);
        most.map(|(model, _)| model)
            .or_else(|| self.last_model_at_work(agent))
            .or(self.context.model.as_deref())
    }

    /// The model that was in use at an agent's last call or reply.
    fn last_model_at_work(&self, agent: Option<&str>) -> Option<&str> {
        let is_work =
            |event: &&Event| matches!(event.kind, EventKind::Tool(_) | EventKind::Stop { .. });
        let own = self
            .events
            .iter()
            .filter(|event| event.agent_id.as_deref() == agent);
        own.rev()
            .skip_while(|event| !is_work(event))
            .find_map(|event| event.context.as_ref()?.model.as_deref())
    }

    pub fn is_unattended(&self) -> bool {
        self.context.unattended == Some(true)
    }

    /// Each call with its index in the timeline.
    pub fn tools(&self) -> impl DoubleEndedIterator<Item = (usize, &ToolCall)> {
        self.events
            .iter()
            .enumerate()
            .filter_map(|(index, event)| Some((index, event.tool()?)))
    }

    /// The model's messages among the passages.
    pub fn messages(&self) -> impl Iterator<Item = &Passage> {
        let passages = self.passages.iter();
        passages.filter(|passage| passage.kind == PassageKind::Words)
    }

    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.events.iter().filter_map(Event::skill)
    }

    pub fn compactions(&self) -> usize {
        self.events
            .iter()
            .filter(|event| event.is_main() && matches!(event.kind, EventKind::Compact { .. }))
            .count()
    }

    /// The user's requests, those from before a fork included.
    pub fn requests(&self) -> impl Iterator<Item = (&Event, &str)> {
        self.inherited
            .iter()
            .chain(&self.events)
            .filter_map(|event| Some((event, event.request()?)))
    }

    /// All that the user typed for the model: requests, and the words of refusals and answers.
    pub fn user_words(&self) -> impl Iterator<Item = (&Event, &str)> {
        let events = self.inherited.iter().chain(&self.events);
        events.filter_map(|event| Some((event, event.user_words()?)))
    }

    /// `None` if no usage was recorded for the agents that `include` accepts.
    pub fn tokens(&self, include: impl Fn(Option<&str>) -> bool) -> Option<Tokens> {
        self.usage
            .iter()
            .filter(|usage| include(usage.agent_id.as_deref()))
            .map(|usage| usage.tokens)
            .reduce(Tokens::plus)
    }

    /// The indexes of each agent's events, the main agent's first.
    pub fn by_agent(&self) -> Vec<Vec<usize>> {
        let mut order = HashMap::from([(None, 0)]);
        let mut threads = vec![Vec::new()];
        for (index, event) in self.events.iter().enumerate() {
            let thread = *order.entry(event.agent_id.as_deref()).or_insert_with(|| {
                threads.push(Vec::new());
                threads.len() - 1
            });
            threads[thread].push(index);
        }
        threads
    }
}
