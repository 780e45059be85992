//! Walking a Claude Code session's files, and giving each record to its thread once.

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::RandomState;

use super::main_file::{MessageKey, is_marked_copy, message_key};
use super::recorded_cost::{self, RecordedCost};
use super::relayed::{self, Relayed};
use super::thread::Thread;
use super::titles::Titles;
use super::turns::Turns;
use super::usage::ReplyKey;
use super::wire::Record;
use super::{known, queue};
use crate::hosts::builder::Builder;
use crate::hosts::{ReadOptions, Transcript};
use crate::model::HostId;
use crate::util::jsonl;

/// Reads the files of one session, the main transcript first.
pub struct Reader<'a> {
    session_id: &'a str,
    options: ReadOptions<'a>,
    /// Hashes of the record ids met so far. A subagent or a copy of the file may repeat them.
    seen: HashSet<u64>,
    hasher: RandomState,
    replies: HashSet<ReplyKey>,
    relayed: Vec<Relayed<'a>>,
    cost: RecordedCost,
}

impl<'a> Reader<'a> {
    pub fn new(session_id: &'a str, options: ReadOptions<'a>) -> Self {
        Self {
            session_id,
            options,
            seen: HashSet::default(),
            hasher: RandomState::default(),
            replies: HashSet::default(),
            relayed: Vec::new(),
            cost: RecordedCost::default(),
        }
    }

    /// One transcript for each thread in the file.
    ///
    /// `file_agent` is the subagent whose own file this is.
    pub fn read(
        &mut self,
        path: &Path,
        file_agent: Option<&str>,
        inherited: &HashSet<MessageKey>,
    ) -> Vec<Transcript> {
        let file: Arc<Path> = path.into();
        let options = self.options;
        let new_builder = |agent: Option<&str>| {
            let host = HostId::new(super::NAME);
            Builder::new(host, file.clone(), agent.map(Into::into), options)
        };
        let new_thread = |agent: Option<&str>| Thread::new(new_builder(agent));
        let mut relayed = Relayed::new(new_builder(None));
        let mut threads = vec![new_thread(file_agent)];
        let mut turns = Turns::default();
        let mut titles = Titles::default();
        let problems = jsonl::read_since(path, self.options.since, |json, line| {
            let record: Record = json.read();
            if record.kind == relayed::RECORD && !is_marked_copy(&record, self.session_id) {
                relayed.add(&record, line);
            }
            if record.kind == recorded_cost::RECORD {
                self.cost.add(json);
            }
            if known::RECORDS.contains(&record.kind) {
                titles.add(&mut threads[0].builder, record.kind, json);
                turns.add(&record, line, false);
                return ControlFlow::Continue(());
            }
            if record.kind == queue::RECORD {
                // It has no id, but a copy of the file repeats it byte for byte.
                let is_new = self.seen.insert(self.hasher.hash_one(json.raw()));
                threads[0].builder.advance(line, record.timestamp);
                threads[0].queue_operation(json, is_new);
                return ControlFlow::Continue(());
            }
            let agent = file_agent.or_else(|| inline_agent(&record));
            let index = threads
                .iter()
                .position(|thread| thread.builder.agent_id.as_deref() == agent)
                .unwrap_or_else(|| {
                    threads.push(new_thread(agent));
                    threads.len() - 1
                });
            let thread = &mut threads[index];
            thread.builder.advance(line, record.timestamp);
            let copied = !inherited.is_empty()
                && message_key(&record).is_some_and(|key| inherited.contains(&key));
            if copied || is_marked_copy(&record, self.session_id) {
                thread.builder.copied_through = line;
            }
            let is_new =
                record.uuid.is_empty() || self.seen.insert(self.hasher.hash_one(record.uuid));
            let is_request = is_new && thread.record(&record, json, self.session_id);
            // After the record, which names the branch that the reply was written on.
            if record.kind == "assistant" {
                thread
                    .replies
                    .count(&mut thread.builder, &record, is_new, &mut self.replies);
            }
            if agent.is_none() {
                turns.add(&record, line, is_request);
            }
            ControlFlow::Continue(())
        });
        let builder = &mut threads[0].builder;
        relayed.builder.copied_through = builder.copied_through;
        self.relayed.push(relayed);
        builder.transcript.problems.add(&problems);
        titles.finish(builder, |uuid| {
            self.seen.contains(&self.hasher.hash_one(uuid))
        });
        for lines in turns.undone() {
            builder.undo(lines);
        }
        threads
            .into_iter()
            .map(|thread| thread.builder.finish())
            .collect()
    }

    /// Joins the threads, and the usage of the subagents' replies that no file of their own had.
    pub fn finish(mut self, threads: Vec<Transcript>) -> Transcript {
        let relayed = self.relayed.into_iter();
        let relayed = relayed.map(|file| file.finish(&mut self.replies));
        let mut whole = Transcript::join(threads.into_iter().chain(relayed));
        self.cost.share_among(&mut whole.usage);
        whole
    }
}

/// Version 1.0 wrote subagents into the main file, without ids.
fn inline_agent<'a>(record: &Record<'a>) -> Option<&'a str> {
    let id = if record.agent_id.is_empty() {
        "sidechain"
    } else {
        record.agent_id
    };
    record.is_sidechain.then_some(id)
}
