//! Which fields of an event hold text, how long each may be, and which are content.

use serde_json::{Map, Value};

use crate::model::{Context, Event, EventKind, Phase, ToolCall};
use crate::privacy::masker::{self, Masker};

/// How much text an event may keep.
#[derive(Clone, Copy)]
pub enum SizeLimit {
    /// For a log line. Each step halves the limits, for the rare event that is still too long.
    Log { squeeze: u32 },
    /// For an event read from a transcript, where a rule may stand deep inside a long prompt.
    Memory,
}

const NAME: usize = 200;
const PATH: usize = 1000;
const COMMAND: usize = 4000;
const NOTE: usize = 2000;
const EXCERPT: usize = 1000;
const PATHS: usize = 100;
const DATA: usize = 4000;

struct Cleaner<'a> {
    masker: &'a Masker,
    squeeze: u32,
}

impl Cleaner<'_> {
    fn text<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>, limit: usize) {
        // Ids and names are never squeezed: events are matched by them.
        let limit = (limit >> self.squeeze).max(NAME);
        for text in texts {
            *text = self.masker.clean(text, limit);
        }
    }

    /// A user's pattern is kept off ids, where masking a part would make two calls look like one.
    fn id<'t>(&self, ids: impl IntoIterator<Item = &'t mut String>) {
        Cleaner {
            masker: &Masker::default(),
            squeeze: 0,
        }
        .text(ids, NAME);
    }

    fn tool(&self, tool: &mut ToolCall) {
        self.text([&mut tool.name], NAME);
        self.id(tool.tool_use_id.iter_mut().chain(&mut tool.script));
        if let Some(command) = tool
            .command
            .as_mut()
            .filter(|command| command.len() > COMMAND)
        {
            *command = crate::shell::quoted::abridge(&self.masker.clean(command, 8 * COMMAND));
        }
        self.text(&mut tool.command, COMMAND);
        tool.paths.truncate((PATHS >> self.squeeze).max(1));
        self.text(
            tool.path
                .iter_mut()
                .chain(&mut tool.paths)
                .chain(&mut tool.target),
            PATH,
        );
        self.text(tool.error.iter_mut().chain(&mut tool.summary), EXCERPT);
    }

    fn phase(&self, phase: &mut Phase) {
        self.text(
            [
                &mut phase.skill,
                &mut phase.phase,
                &mut phase.task,
                &mut phase.claimed_id,
            ]
            .into_iter()
            .flatten(),
            NAME,
        );
        self.text(&mut phase.note, NOTE);
        phase.data = self.fields(
            std::mem::take(&mut phase.data),
            &mut (DATA >> self.squeeze),
            0,
        );
    }

    /// Keeps fields while `budget` bytes last, and says how many were left out.
    fn fields(
        &self,
        fields: Map<String, Value>,
        budget: &mut usize,
        depth: usize,
    ) -> Map<String, Value> {
        let (total, mut kept) = (fields.len(), Map::new());
        for (index, (name, value)) in fields.into_iter().enumerate() {
            if *budget == 0 {
                kept.insert("fields_left_out".into(), (total - index).into());
                break;
            }
            let secret =
                masker::is_secret_field(&name) && !matches!(value, Value::Bool(_) | Value::Null);
            let name = self.masker.clean(&name, NAME);
            *budget = budget.saturating_sub(name.len());
            kept.insert(
                name,
                self.value(
                    if secret { masker::MASK.into() } else { value },
                    budget,
                    depth,
                ),
            );
        }
        kept
    }

    fn value(&self, value: Value, budget: &mut usize, depth: usize) -> Value {
        *budget = budget.saturating_sub(8);
        match value {
            Value::Object(_) | Value::Array(_) if depth >= 8 => "…".into(),
            Value::Object(fields) => self.fields(fields, budget, depth + 1).into(),
            Value::Array(items) => items
                .into_iter()
                .map_while(|item| (*budget > 0).then(|| self.value(item, budget, depth + 1)))
                .collect(),
            Value::String(text) => {
                let text = self.masker.clean(&text, EXCERPT >> self.squeeze);
                *budget = budget.saturating_sub(text.len());
                text.into()
            }
            other => other,
        }
    }

    fn context(&self, context: &mut Context) {
        let Context {
            host_version,
            model,
            mode,
            cwd,
            repository,
            branch,
            transcript_path,
            host: _,
            context_window: _,
            unattended: _,
        } = context;
        self.text(
            [host_version, model, mode, branch].into_iter().flatten(),
            NAME,
        );
        self.text(
            [cwd, repository, transcript_path].into_iter().flatten(),
            PATH,
        );
    }
}

impl Context {
    pub fn clean(&mut self, masker: &Masker) {
        Cleaner { masker, squeeze: 0 }.context(self);
    }
}

impl ToolCall {
    pub fn clean(&mut self, masker: &Masker) {
        Cleaner { masker, squeeze: 0 }.tool(self);
    }

    pub fn drop_content(&mut self) {
        (
            self.command,
            self.path,
            self.target,
            self.error,
            self.summary,
            self.script,
        ) = Default::default();
        self.paths.clear();
    }
}

impl Event {
    /// Masks every text, then cuts it.
    pub fn clean(&mut self, masker: &Masker, room: SizeLimit) {
        let (squeeze, prompt) = match room {
            SizeLimit::Log { squeeze } => (squeeze, 8 << 10),
            SizeLimit::Memory => (0, 256 << 10),
        };
        let cleaner = Cleaner { masker, squeeze };
        cleaner.id(&mut self.agent_id);
        if let Some(context) = &mut self.context {
            cleaner.context(context);
        }
        match &mut self.kind {
            EventKind::SessionStart {
                commit,
                snapshot,
                source: _,
            } => cleaner.id(commit.iter_mut().chain(snapshot)),
            EventKind::Prompt { text, via: _ } => cleaner.text(text, prompt),
            EventKind::Tool(tool) => cleaner.tool(tool),
            EventKind::Background { tool_use_id, .. } => cleaner.id([tool_use_id]),
            EventKind::Skill(skill) => {
                cleaner.text([&mut skill.skill], NAME);
                cleaner.id(&mut skill.hash);
            }
            EventKind::Phase(phase) => cleaner.phase(phase),
            EventKind::AgentStart { agent_type: name } | EventKind::SessionEnd { reason: name } => {
                cleaner.text(name, NAME)
            }
            EventKind::Stop { text } | EventKind::ApiError { error: text } => {
                cleaner.text(text, EXCERPT)
            }
            EventKind::Handoff { path, action: _ } => cleaner.text([path], PATH),
            EventKind::Compact { trigger: _ } | EventKind::AgentStop | EventKind::Interrupt => {}
        }
    }

    /// Leaves only metadata: what ran, when and how it ended, but nothing that anyone wrote.
    pub fn drop_content(&mut self) {
        match &mut self.kind {
            EventKind::Prompt { text, .. }
            | EventKind::Stop { text }
            | EventKind::ApiError { error: text } => *text = None,
            EventKind::Tool(tool) => tool.drop_content(),
            EventKind::Phase(phase) => (phase.note, phase.task, phase.data) = Default::default(),
            _ => {}
        }
    }
}
