//! The replies of subagents, as some clients repeat them in the main file's reports of progress.
//!
//! Where a subagent's own file is gone, these are all that is known of what it spent.

use foldhash::{HashMap, HashSet};

use super::usage::{self, ReplyKey};
use super::wire::{Progress, Record};
use crate::hosts::Transcript;
use crate::hosts::builder::{Builder, UsageIndex};

pub const RECORD: &str = "progress";

/// The relayed replies of one file.
pub struct Relayed<'a> {
    pub builder: Builder<'a>,
    counted: HashMap<ReplyKey, UsageIndex>,
}

impl<'a> Relayed<'a> {
    pub fn new(builder: Builder<'a>) -> Self {
        Self {
            builder,
            counted: HashMap::default(),
        }
    }

    pub fn add(&mut self, record: &Record, line: u32) {
        let progress: Progress = record.data.read();
        if progress.agent_id.is_empty() {
            return;
        }
        let message = progress.message.read::<Record>().message;
        let Some(usage) = usage::usage_of(&message) else {
            return;
        };
        let builder = &mut self.builder;
        builder.advance(line, record.timestamp);
        builder.agent_id = Some(progress.agent_id.into());
        let reply = self.counted.entry(ReplyKey::new(message.id, &usage));
        let reply =
            reply.or_insert_with(|| builder.add_usage(message.model.tag(), Default::default()));
        usage::raise(builder, *reply, &usage);
    }

    /// The usage of the replies that `in_session` lacks. It has them afterwards.
    pub fn finish(mut self, in_session: &mut HashSet<ReplyKey>) -> Transcript {
        for (key, reply) in self.counted {
            if !in_session.insert(key) {
                self.builder.drop_usage(reply);
            }
        }
        self.builder.finish()
    }
}
