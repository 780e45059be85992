//! The calls of a running script. A rollout with legacy history has them only in its source.

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::script::{self, Printed, Progress};
use super::wire::{Record, ResponseItem, block_texts};
use super::{results, skills, tools};
use crate::hosts::builder::Builder;
use crate::hosts::call;
use crate::model::{Outcome, ToolKind};
use crate::util::json::{Json, Parser};

/// If a line of a rollout holds a script, the input of each of its calls, as JSON. A script can
/// put together a word that the line does not have.
pub fn inputs_on(line: &[u8]) -> Vec<String> {
    static TOOL: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"exec\""));
    let mut parser = Parser::default();
    let Some(json) = TOOL.find(line).and_then(|_| parser.parse(line)) else {
        return Vec::new();
    };
    let item: ResponseItem = Record::new(json).body();
    let source = item.arguments.or(item.input).text().unwrap_or_default();
    let calls = script::calls(&source);
    calls.iter().map(|call| call.input.to_string()).collect()
}

pub struct Script {
    id: String,
    source: String,
    calls: Vec<script::Call>,
    /// The indices of the commands and patches that are on the timeline from the source alone.
    commands: Vec<usize>,
    patches: VecDeque<usize>,
    /// The calls before this one came before a patch that has its own record.
    first_after_patch: usize,
    has_recorded_call: bool,
    /// What the script has printed so far.
    blocks: Vec<String>,
    error: String,
}

impl Script {
    pub fn new(id: String, source: &str) -> Self {
        Self {
            id,
            source: source.to_owned(),
            calls: Vec::new(),
            commands: Vec::new(),
            patches: VecDeque::new(),
            first_after_patch: 0,
            has_recorded_call: false,
            blocks: Vec::new(),
            error: String::new(),
        }
    }

    fn call_id(&self, index: usize) -> String {
        format!("exec-{}-{}", self.id, index + 1)
    }

    /// Opens each command and patch in the source.
    pub fn open_calls(&mut self, builder: &mut Builder) {
        self.calls = script::calls(&self.source);
        let names_excluded = builder
            .call(&self.id)
            .is_some_and(|tool| tool.names_excluded);
        let mut parser = Parser::default();
        for (index, call) in self.calls.iter().enumerate() {
            match tools::kind(&call.tool) {
                _ if call.input["command"].is_null() => continue,
                ToolKind::Shell => self.commands.push(index),
                ToolKind::Edit => self.patches.push_back(index),
                _ => continue,
            }
            let input = call.input.to_string();
            let input = parser.parse(input.as_bytes()).unwrap_or_default();
            let id = Some(self.call_id(index));
            let cwd = builder.context().cwd.as_deref();
            let mut tool = tools::describe(&call.tool, id, input, cwd, builder.options);
            tool.names_excluded |= names_excluded;
            builder.open_call_with(tool, input);
        }
    }

    /// The rollout has its own record of a call, which replaces what the source says.
    pub fn note_recorded(&mut self, builder: &mut Builder, kind: ToolKind) {
        self.has_recorded_call = true;
        if kind == ToolKind::Shell {
            for index in std::mem::take(&mut self.commands) {
                builder.drop_call(&self.call_id(index));
            }
        } else if kind == ToolKind::Edit
            && let Some(index) = self.patches.pop_front()
        {
            builder.drop_call(&self.call_id(index));
            self.first_after_patch = index;
        }
    }

    /// Adds the output of the script or of a `wait`. Gives the handle if it is still running.
    pub fn add_output(&mut self, output: Json) -> Option<String> {
        let mut texts = block_texts(output).chain([output]).filter_map(Json::text);
        let first = texts.next()?;
        let (header, body) = first.split_once("Output:\n").unwrap_or((&first, ""));
        let body = Some(body.to_owned()).filter(|body| !body.is_empty());
        self.blocks
            .extend(body.into_iter().chain(texts.map(Into::into)));
        if let Some(handle) = header.strip_prefix("Script running with cell ID ") {
            return handle.lines().next().map(Into::into);
        }
        if !header.starts_with("Script completed") {
            let error = self.blocks.pop_if(|last| last.starts_with("Script error:"));
            self.error = error.unwrap_or_else(|| header.to_owned());
        }
        None
    }

    /// Settles the calls. `processes` has the command behind each process handle.
    pub fn end(&mut self, builder: &mut Builder, processes: &mut HashMap<String, String>) {
        let progress = if self.error.is_empty() {
            Progress::Completed
        } else {
            Progress::Partial
        };
        self.settle(builder, processes, progress);
        let moved = self.commands.iter().chain(&self.patches);
        let mut moved: Vec<_> = moved
            .filter(|index| **index >= self.first_after_patch)
            .collect();
        moved.sort();
        for index in moved {
            builder.close_call(&self.call_id(*index));
        }
    }

    /// As [`Self::end`], but the calls stay at the time when the script began.
    pub fn settle(
        &mut self,
        builder: &mut Builder,
        processes: &mut HashMap<String, String>,
        progress: Progress,
    ) {
        let mut results = HashMap::new();
        if !self.calls.is_empty() {
            results = script::results(&self.source, &self.blocks, progress);
        }
        let reached = self.calls_reached();
        let ran = |index: &usize| {
            results.contains_key(index) || self.calls[*index].is_certain && *index < reached
        };
        for index in self
            .commands
            .iter()
            .chain(&self.patches)
            .filter(|index| !ran(index))
        {
            builder.drop_call(&self.call_id(*index));
        }
        self.commands.retain(ran);
        self.patches.retain(ran);
        for (index, call) in self.calls.iter().enumerate() {
            let command = if self.commands.binary_search(&index).is_ok() {
                Some(self.call_id(index))
            } else {
                let handle = call.input["session_id"].as_str();
                handle.and_then(|handle| processes.get(handle)).cloned()
            };
            if let (Some(command), Some(printed)) = (command, results.get(&index)) {
                settle_command(builder, &command, printed);
                processes.extend(printed.process.clone().map(|handle| (handle, command)));
            }
        }
        // The script's output is theirs, even where it cannot be shared out among them.
        if self.error.is_empty() && !self.blocks.is_empty() {
            for index in self.commands.iter().chain(&self.patches) {
                if let Some(call) = builder.call(&self.call_id(*index)) {
                    call.has_output = true;
                }
            }
        }
        self.pass_on_refusal(builder);
        self.drop_if_replaced(builder);
    }

    /// How many calls came before the error, where the error shows that.
    fn calls_reached(&self) -> usize {
        if self.error.contains("SyntaxError") && !self.error.contains("JSON") {
            return 0;
        }
        let failed_patch = self
            .patches
            .front()
            .filter(|_| self.error.contains("patch"));
        failed_patch.copied().unwrap_or(usize::MAX)
    }

    /// A refusal ends the script. If it has one command, that is the one refused.
    fn pass_on_refusal(&self, builder: &mut Builder) {
        let script = builder.call(&self.id);
        if let Some(script) = script
            .filter(|script| script.outcome == Outcome::Denied)
            .cloned()
            && self.calls.len() == 1
            && let Some(command) = builder.call(&self.call_id(0))
        {
            command.outcome = script.outcome;
            command.denied_by = script.denied_by;
            command.user_words = script.user_words;
            builder.drop_call(&self.id);
        }
    }

    /// A script counts as a call only if it threw, or if none of its calls is known.
    pub fn drop_if_replaced(&self, builder: &mut Builder) {
        let has_calls = self.has_recorded_call || self.commands.len() + self.patches.len() > 0;
        if has_calls
            && builder
                .call(&self.id)
                .is_some_and(|script| !script.failed())
        {
            builder.drop_call(&self.id);
        }
    }
}

fn settle_command(builder: &mut Builder, id: &str, printed: &Printed) {
    let options = builder.options;
    let Some(tool) = builder
        .call(id)
        .filter(|tool| tool.outcome == Outcome::Unknown)
    else {
        return;
    };
    let earlier_summary = tool.summary.take();
    let output = || printed.output.as_str().into();
    if let Some(code) = printed.exit_code {
        results::exit(tool, code, options, output);
    } else {
        tool.background |= printed.process.is_some();
        call::summarise(tool, options, output);
        if !tool.background {
            call::note_reported_error(tool, &printed.output, options);
        }
    }
    tool.summary = tool.summary.take().or(earlier_summary);
    builder.printed(id, output);
    skills::note_printed(builder, id, || printed.output.as_str().into());
}
