//! Collects one thread's events as a reader walks its file.

mod passages;

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::Detail;
use super::hook::id_line;
use super::line_set::LineSet;
use super::passages::{Edits, Outputs};
use super::shared_name::SharedName;
use super::{LoadedFile, Transcript};
use crate::english::claims;
use crate::hosts::ReadOptions;
use crate::model::{Billing, ClosingClaim, Passage, Tokens, Usage};
use crate::model::{
    Context, Event, EventKind, FileRole, HostId, Origin, StartSource, Title, TitleSource, ToolCall,
};
use crate::privacy::masker;
use crate::util::json::Json;
use crate::util::text;
use crate::util::time::Time;

/// Bytes kept of the model's last message in a turn.
pub const LONGEST_REPLY: usize = 16 << 10;

/// An event's place, by which a reader can amend or drop it later.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EventIndex(usize);

/// The place of a reply's usage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UsageIndex(usize);

struct Call {
    event: EventIndex,
    started: Option<Time>,
    ended: bool,
}

pub struct Builder<'a> {
    pub options: ReadOptions<'a>,
    pub agent_id: Option<String>,
    /// Everything up to this line was copied from another session.
    pub copied_through: u32,
    /// The transcript so far. A reader fills some of its fields itself.
    pub transcript: Transcript,
    file: Arc<Path>,
    line: u32,
    ts: Option<Time>,
    context: Context,
    /// `context` as the events hold it, until it next changes.
    shared_context: Option<Rc<Context>>,
    /// The events, with `None` where one was dropped or moved.
    events: Vec<Option<(Event, Rc<Context>)>>,
    /// The latest call with each id.
    calls: HashMap<String, Call>,
    /// Each reply's usage with its line, which is `None` if the reply was dropped.
    usage: Vec<(Option<u32>, Usage)>,
    /// The latest reply's model and branch.
    model: SharedName,
    branch: SharedName,
    undone: Vec<Range<u32>>,
    /// Each passage with the folder that the agent worked in.
    passages: Vec<(Passage, Option<String>)>,
    outputs: Outputs,
    edits: Edits,
}

impl<'a> Builder<'a> {
    pub fn new(
        host: HostId,
        file: Arc<Path>,
        agent_id: Option<String>,
        options: ReadOptions<'a>,
    ) -> Self {
        Self {
            options,
            agent_id,
            copied_through: 0,
            transcript: Transcript::default(),
            file,
            line: 0,
            ts: None,
            context: Context {
                host: Some(host),
                ..Default::default()
            },
            shared_context: None,
            events: Vec::new(),
            calls: HashMap::default(),
            usage: Vec::new(),
            model: SharedName::default(),
            branch: SharedName::default(),
            undone: Vec::new(),
            passages: Vec::new(),
            outputs: Outputs::default(),
            edits: Edits::default(),
        }
    }

    /// Moves to the next record. One without a time takes that of the record before it.
    pub fn advance(&mut self, line: u32, timestamp: &str) {
        self.line = line;
        self.ts = Time::from_rfc3339(timestamp).or(self.ts);
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Sets a field of the context, if the record gives it a new value.
    pub fn set_context(&mut self, field: fn(&mut Context) -> &mut Option<String>, value: Json) {
        let value = value.text().unwrap_or_default();
        if !value.is_empty() && field(&mut self.context).as_deref() != Some(&value) {
            self.change_context(|context| *field(context) = Some(value.into_owned()));
        }
    }

    pub fn change_context(&mut self, change: impl FnOnce(&mut Context)) {
        change(&mut self.context);
        self.shared_context = None;
        self.transcript.context.fill(&self.context);
    }

    /// The end of a turn, with its closing message.
    pub fn stop_with(&self, message: Json) -> EventKind {
        let text: Option<String> = message.start(LONGEST_REPLY).map(Into::into);
        let claims = self.claims_in(text.as_deref());
        EventKind::Stop { text, claims }
    }

    /// The end of a subagent's work, with its report.
    pub fn agent_stop_with(&self, report: Option<&str>) -> EventKind {
        let claims = self.claims_in(report);
        EventKind::AgentStop { claims }
    }

    fn claims_in(&self, message: Option<&str>) -> Vec<ClosingClaim> {
        let judged = message.filter(|_| self.options.detail >= Detail::Evidence);
        judged.map_or(Vec::new(), |it| claims::find(text::head(it, LONGEST_REPLY)))
    }

    fn origin(&self) -> Origin {
        Origin {
            file: self.file.clone(),
            line: self.line,
        }
    }

    pub fn push(&mut self, kind: EventKind) -> EventIndex {
        self.place(Event {
            agent_id: self.agent_id.clone(),
            origin: Some(self.origin()),
            ..Event::new(kind)
        })
    }

    fn place(&mut self, event: Event) -> EventIndex {
        let context = self
            .shared_context
            .get_or_insert_with(|| Rc::new(self.context.clone()))
            .clone();
        self.events.push(Some((
            Event {
                ts: self.ts,
                ..event
            },
            context,
        )));
        EventIndex(self.events.len() - 1)
    }

    pub fn event(&mut self, index: EventIndex) -> Option<&mut EventKind> {
        self.events[index.0]
            .as_mut()
            .map(|(event, _)| &mut event.kind)
    }

    pub fn remove(&mut self, index: EventIndex) {
        self.events[index.0] = None;
    }

    /// Marks the events from these lines of the file as undone. The timeline extends that from a
    /// prompt to its whole turn.
    pub fn undo(&mut self, lines: Range<u32>) {
        self.undone.push(lines);
    }

    /// Notes a call, once. Without a result its outcome stays unknown.
    ///
    /// Some providers repeat ids, so an id stands for the latest call that had it.
    pub fn open_call(&mut self, tool: ToolCall) {
        let Some(id) = tool.tool_use_id.clone() else {
            self.push(EventKind::Tool(tool.into()));
            return;
        };
        if let Some(known) = self.call(&id).filter(|known| known.call_missing) {
            let result = std::mem::take(known);
            *known = ToolCall {
                outcome: result.outcome,
                exit_code: result.exit_code,
                error: result.error.filter(|_| !tool.is_editor()),
                denied_by: result.denied_by,
                user_words: result.user_words,
                ..tool
            };
        } else if !self.is_written_twice(&id, &tool) {
            let call = Call {
                event: self.push(EventKind::Tool(tool.into())),
                started: self.ts,
                ended: false,
            };
            self.calls.insert(id, call);
        }
    }

    /// Whether this very call is still running, or was already noted at this very time.
    fn is_written_twice(&mut self, id: &str, tool: &ToolCall) -> bool {
        let overlaps = |call: &Call| !call.ended || self.ts.is_some() && call.started == self.ts;
        self.calls.get(id).is_some_and(overlaps)
            && self
                .call(id)
                .is_none_or(|known| known.label() == tool.label())
    }

    pub fn call(&mut self, id: &str) -> Option<&mut ToolCall> {
        match self.event(self.calls.get(id)?.event)? {
            EventKind::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// Moves a call to now, when it ended, as in the log. Its origin stays the line of the call.
    pub fn close_call(&mut self, id: &str) -> Option<&mut ToolCall> {
        let index = match self.calls.get(id) {
            Some(call) => {
                let (event, _) = self.events[call.event.0].take()?;
                self.place(event)
            }
            None => self.push(EventKind::Tool(Box::new(ToolCall {
                name: "unknown".into(),
                tool_use_id: Some(id.into()),
                call_missing: true,
                ..Default::default()
            }))),
        };
        let call = Call {
            event: index,
            started: self.calls.get(id).map_or(self.ts, |call| call.started),
            ended: true,
        };
        self.calls.insert(id.into(), call);
        self.call(id)
    }

    pub fn drop_call(&mut self, id: &str) {
        if let Some(call) = self.calls.get(id) {
            self.remove(call.event);
        }
    }

    /// Adds a reply's usage. If `model` is empty, it is the context's.
    pub fn add_usage(&mut self, model: &str, tokens: Tokens) -> UsageIndex {
        let model = match model {
            "" => self.context.model.as_deref().unwrap_or(""),
            named => named,
        };
        let branch = self.context.branch.as_deref().unwrap_or("");
        let policy = &self.options.settings.policy;
        let usage = Usage {
            ts: self.ts,
            agent_id: self.agent_id.clone(),
            model: self.model.share(model, policy),
            branch: self.branch.share(branch, policy),
            tokens,
            billing: Billing::default(),
        };
        self.usage.push((Some(self.line), usage));
        UsageIndex(self.usage.len() - 1)
    }

    /// What a reply's price depends on, besides its model and tokens.
    pub fn billing(&mut self, reply: UsageIndex) -> &mut Billing {
        &mut self.usage[reply.0].1.billing
    }

    pub fn drop_usage(&mut self, reply: UsageIndex) {
        self.usage[reply.0].0 = None;
    }

    /// Keeps the higher of each count.
    pub fn raise_usage(&mut self, reply: UsageIndex, tokens: Tokens) {
        let known = &mut self.usage[reply.0].1.tokens;
        *known = known.zip(tokens, u64::max);
    }

    /// Notes a title of the main thread, unless it was written during work in an excluded folder.
    pub fn add_title(&mut self, text: Option<String>, source: TitleSource) {
        let exclusions = self.options.settings.policy.exclusions();
        let is_excluded = self.context.cwd.iter().any(|cwd| exclusions.covers(cwd));
        if self.agent_id.is_none() && !is_excluded {
            let text = text.unwrap_or_default();
            self.transcript.title.update(Title { text, source });
        }
    }

    /// Notes whether a text that a hook added to the model's context gives the session's id.
    pub fn look_for_id_line(&mut self, added: &str, session_id: &str) {
        let id_line = id_line(session_id);
        self.transcript.told_id |= added.lines().any(|line| line == id_line);
    }

    /// Notes a file that reached the model, once, unless it is excluded.
    pub fn load(&mut self, file: LoadedFile) {
        let exclusions = self.options.settings.policy.exclusions();
        let loaded = &mut self.transcript.loaded;
        if loaded.iter().all(|known| known.path != file.path) && !exclusions.covers(&file.path) {
            loaded.push(file);
        }
    }

    pub fn load_instructions(&mut self, path: String, text: &str) {
        self.load(LoadedFile {
            role: FileRole::Instructions,
            path,
            text: text.into(),
            versions: Vec::new(),
        });
    }

    /// Puts each event through the privacy policy, and notes on it how the context has changed.
    pub fn finish(mut self) -> Transcript {
        let mut transcript = self.transcript;
        let policy = self.options.policy;
        let undone = LineSet::of(self.undone);
        let mut reported = Context::default();
        let mut previous: Option<Rc<Context>> = None;
        let mut masked_context = None;
        let mut asked_for = None;
        for (mut event, context) in self.events.into_iter().flatten() {
            let line = event.origin.as_ref().map_or(0, |origin| origin.line);
            event.undone = undone.contains(line);
            match &mut event.kind {
                EventKind::Stop { text, .. } => {
                    asked_for = text.as_deref().and_then(masker::asked_for)
                }
                EventKind::Prompt {
                    text: Some(text), ..
                } => {
                    if let Some(sign) = asked_for.take() {
                        *text = policy.mask_answer(text, sign);
                    }
                }
                _ => {}
            }
            let event = policy.load_from(event, context.cwd.as_deref());
            if !previous
                .as_ref()
                .is_some_and(|previous| Rc::ptr_eq(previous, &context))
            {
                masked_context = policy.load(Context::clone(&context));
                previous = Some(context);
            }
            let (Some(context), Some(event)) = (&masked_context, event) else {
                continue;
            };
            if is_copied(&event, self.copied_through) {
                transcript.inherited.push(event);
            } else {
                let output = self.outputs.take(&event);
                self.passages.extend(output.map(|output| (output, None)));
                let diffs = self.edits.take(&event, policy).into_iter();
                self.passages.extend(diffs.map(|diff| (diff, None)));
                let context = reported.advance(context);
                transcript
                    .events
                    .push(event.map(|event| Event { context, ..event }));
            }
        }
        transcript.passages = (self.passages.into_iter())
            .filter(|(passage, _)| passage.origin.line > self.copied_through)
            .filter_map(|(passage, folder)| policy.load_passage(passage, folder.as_deref()))
            .collect();
        let own_usage = self
            .usage
            .into_iter()
            .filter(|(line, _)| *line > Some(self.copied_through));
        transcript.usage = own_usage.map(|(_, usage)| usage).collect();
        transcript
    }
}

fn is_copied(event: &Event, copied_through: u32) -> bool {
    // A thread's own start stands before the history that it was given.
    let starts_thread = matches!(
        event.kind,
        EventKind::AgentStart { .. }
            | EventKind::SessionStart {
                source: StartSource::Fork,
                ..
            }
    );
    !starts_thread
        && event
            .origin
            .as_ref()
            .is_some_and(|origin| origin.line <= copied_through)
}
