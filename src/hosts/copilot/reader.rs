//! Turning a session's records into events. Each agent's go to a thread of its own.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::thread::Thread;
use super::totals::Totals;
use super::wire::Record;
use crate::hosts::builder::Builder;
use crate::hosts::{ReadOptions, Transcript};
use crate::model::HostId;
use crate::util::jsonl;

pub fn read(path: &Path, session_id: &str, options: ReadOptions) -> Transcript {
    let file: Arc<Path> = path.into();
    let new_thread = |agent_id: Option<String>| {
        let builder = Builder::new(HostId::new(super::NAME), file.clone(), agent_id, options);
        Thread::new(builder, session_id)
    };
    let mut main = new_thread(None);
    let mut subagents = BTreeMap::new();
    let mut totals = Totals::default();
    let problems = jsonl::read_since(path, options.since, |json, line| {
        let record: Record = json.read();
        totals.record(&record, line, main.builder.context().model.as_deref());
        if record.ends_copied_history() {
            main.forked(line);
            subagents.clear();
            totals.forked();
        } else if record.is_main() {
            main.record(&record, line);
        } else {
            let thread = subagents.entry(record.agent_id.to_owned());
            let thread = thread.or_insert_with_key(|id| {
                let mut thread = new_thread(Some(id.clone()));
                let cwd = main.builder.context().cwd.clone();
                thread.builder.change_context(|context| context.cwd = cwd);
                thread
            });
            thread.record(&record, line);
        }
        ControlFlow::Continue(())
    });
    for reply in totals.finish() {
        let thread = subagents.get_mut(&reply.agent_id);
        thread.unwrap_or(&mut main).book(&reply);
    }
    main.builder.transcript.problems.add(&problems);
    let threads = [main].into_iter().chain(subagents.into_values());
    Transcript::join(threads.map(|thread| thread.builder.finish()))
}
