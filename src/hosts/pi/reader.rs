//! Turning one session file's entries into events.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use super::tree::Tree;
use super::wire::{Entry, Header, Message};
use super::{messages, tools, usage};
use crate::hosts::builder::Builder;
use crate::hosts::{ReadOptions, Transcript};
use crate::model::{CompactTrigger, EventKind, HostId, StartSource, TitleSource};
use crate::util::json::Json;
use crate::util::jsonl;
use crate::util::time::Time;

/// How far a chain of forks is followed. Damaged headers could name each other.
const MOST_FORKS: usize = 64;

struct Reader<'a> {
    builder: Builder<'a>,
    tree: Tree,
    /// `Some` while the entries are those that a fork copied.
    fork: Option<Fork>,
    /// When the model last replied, or one of its calls ended.
    last_worked: Option<Time>,
    /// The calls that have ended, each with the line of its result.
    ended_calls: Vec<(u32, String)>,
    /// The files that were written on a branch which the user has just left.
    left_changed: BTreeSet<Option<String>>,
}

struct Fork {
    made: Option<Time>,
    cwd: Option<String>,
}

pub fn read(path: &Path, options: ReadOptions) -> Transcript {
    let mut reader = Reader {
        builder: Builder::new(HostId::new(super::NAME), path.into(), None, options),
        tree: Tree::new(options.since.is_some()),
        fork: None,
        last_worked: None,
        ended_calls: Vec::new(),
        left_changed: BTreeSet::new(),
    };
    let problems = jsonl::read_since(path, options.since, |json, line| {
        reader.entry(json, line);
        ControlFlow::Continue(())
    });
    let Reader {
        mut builder, tree, ..
    } = reader;
    builder.transcript.problems.add(&problems);
    tree.abandoned().for_each(|lines| builder.undo(lines));
    builder.finish()
}

impl Reader<'_> {
    fn entry(&mut self, json: Json, line: u32) {
        let entry: Entry = json.read();
        let time = Time::from_rfc3339(entry.timestamp);
        self.builder.advance(line, entry.timestamp);
        if entry.kind == "session" {
            return self.header(json.read(), time);
        }
        self.follow_fork(line, time);
        if let Some(parent_line) = self.tree.add(entry.id, entry.parent_id, line) {
            self.leave_branch(parent_line);
        }
        let builder = &mut self.builder;
        let summariser = if entry.from_hook {
            usage::UNKNOWN_MODEL
        } else {
            ""
        };
        match entry.kind {
            "message" => self.message(&entry.message, line, time),
            "model_change" => builder.set_context(|context| &mut context.model, entry.model_id),
            "compaction" => {
                usage::add(builder, summariser, &entry.usage);
                let trigger = CompactTrigger::Unknown;
                builder.push(EventKind::Compact { trigger });
            }
            "branch_summary" => usage::add(builder, summariser, &entry.usage),
            "usage" => usage::add(builder, entry.model, &entry.usage),
            "session_info" => builder.add_title(entry.name, TitleSource::Given),
            "context_edit" | "custom" | "custom_message" | "label" | "thinking_level_change" => {}
            other => builder.transcript.problems.unknown(other),
        }
    }

    fn header(&mut self, header: Header, made: Option<Time>) {
        let Header {
            cwd,
            parent_session,
            ..
        } = header;
        self.set_cwd(cwd.clone());
        let source = match parent_session {
            Some(_) => StartSource::Fork,
            None => StartSource::Startup,
        };
        self.builder.push(EventKind::SessionStart {
            source,
            commit: None,
            snapshot: None,
        });
        if let Some(parent) = parent_session {
            self.fork = Some(Fork { made, cwd });
            if let Some(excluded) = self.excluded_source(&parent) {
                self.set_cwd(Some(excluded));
            }
        }
    }

    /// A fork can be made in another folder, and must not reveal an excluded one's history.
    fn excluded_source(&self, parent: &str) -> Option<String> {
        let exclusions = self.builder.options.settings.policy.exclusions();
        if exclusions.is_empty() {
            return None;
        }
        let read = |path: &str| Header::read(Path::new(path));
        std::iter::successors(read(parent), |header| read(header.parent_session.as_ref()?))
            .take(MOST_FORKS)
            .filter_map(|header| header.cwd)
            .find(|cwd| exclusions.covers(cwd))
    }

    fn set_cwd(&mut self, cwd: Option<String>) {
        self.builder.change_context(|context| context.cwd = cwd);
    }

    /// Copied entries keep their times, which are before the fork's own.
    fn follow_fork(&mut self, line: u32, time: Option<Time>) {
        match self.fork.take_if(|fork| time >= fork.made) {
            Some(fork) => self.set_cwd(fork.cwd),
            None if self.fork.is_some() => self.builder.copied_through = line,
            None => {}
        }
    }

    /// Pi undoes the conversation, and leaves the files as they are.
    fn leave_branch(&mut self, parent_line: u32) {
        let calls = self.ended_calls.iter().rev();
        for (_, id) in calls.take_while(|(line, _)| *line > parent_line) {
            let written = self.builder.call(id).map(|call| tools::files_written(call));
            self.left_changed.extend(written.into_iter().flatten());
        }
    }

    fn message(&mut self, message: &Message, line: u32, time: Option<Time>) {
        let builder = &mut self.builder;
        match message.role {
            "user" => {
                let typed = message.timestamp.map(|ms| Time(ms as i64));
                let is_queued = typed.is_some() && typed < self.last_worked;
                messages::user(builder, message, is_queued);
                // After the prompt, or they would be undone with the turn before it.
                for path in std::mem::take(&mut self.left_changed) {
                    builder.push(EventKind::FileChanged { path });
                }
            }
            "assistant" => {
                messages::assistant(builder, message);
                self.last_worked = time;
            }
            "toolResult" => {
                let ids = tools::result(builder, message);
                self.ended_calls
                    .extend(ids.into_iter().map(|id| (line, id)));
                usage::add(builder, usage::UNKNOWN_MODEL, &message.usage);
                self.last_worked = time;
            }
            "bashExecution" => messages::user_command(builder, message),
            "system" => messages::system(builder, message),
            "custom" | "hookMessage" | "branchSummary" | "compactionSummary" => {}
            other => builder
                .transcript
                .problems
                .unknown(&format!("message:{other}")),
        }
    }
}
