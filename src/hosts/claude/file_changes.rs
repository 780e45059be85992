//! The client's reports that a file changed on disk, less those that echo the agent's own work.

use crate::hosts::builder::Builder;
use crate::model::{EventKind, ToolCall};
use crate::shell::effects::{self, Change};
use crate::shell::{self, Command, checks};
use crate::util::text;

/// The calls of the latest reply. The client looks for changed files when they have ended.
#[derive(Default)]
pub struct LatestCalls {
    reply_id: String,
    call_ids: Vec<String>,
}

impl LatestCalls {
    pub fn note_reply(&mut self, id: &str) {
        if self.reply_id != id || id.is_empty() {
            id.clone_into(&mut self.reply_id);
            self.call_ids.clear();
        }
    }

    pub fn note_call(&mut self, id: &str) {
        self.call_ids.push(id.to_owned());
    }

    pub fn report_change(&self, builder: &mut Builder, path: String) {
        let options = builder.options;
        let mut calls = Vec::new();
        for id in &self.call_ids {
            calls.extend(builder.call(id).map(|call| {
                let commands = shell::parse(call.command.as_deref().unwrap_or(""));
                (call.clone(), commands)
            }));
        }
        let added = &options.settings.checks;
        let has_check = calls
            .iter()
            .any(|(_, commands)| !checks::find(commands, added).is_empty());
        // The file may have changed once a check had read it, so a likely cause is not enough then.
        let is_echo = calls.iter().any(|(call, commands)| {
            rewrote(call, commands, &path) || !has_check && may_have_written(call, commands, &path)
        });
        if !is_echo && !options.settings.policy.exclusions().covers(&path) {
            builder.push(EventKind::FileChanged { path: Some(path) });
        }
    }
}

/// Whether a command line ran a formatter or a script that writes, or wrote a file of this name.
fn rewrote(call: &ToolCall, commands: &[Command], path: &str) -> bool {
    let names_it = |command: &Command| {
        let mut words = command.words.iter();
        words.any(|word| text::basename(word) == text::basename(path))
    };
    let writes_it = |(at, change): &(usize, Change)| {
        *change != Change::Possible && commands.get(*at).is_some_and(names_it)
    };
    call.script_writes
        || commands.iter().any(effects::may_reformat)
        || effects::changes(call, commands).iter().any(writes_it)
}

/// A subagent's edits are in its own record.
fn may_have_written(call: &ToolCall, commands: &[Command], path: &str) -> bool {
    let is_certain = |(_, change): &(_, Change)| *change != Change::Possible;
    call.starts_agent()
        || call.edits_files() && call.files().any(|file| file == path)
        || effects::changes(call, commands).iter().any(is_certain)
}
