//! The client's reports that a file changed on disk, less those that echo the agent's own work.

use crate::hosts::ReadOptions;
use crate::hosts::builder::Builder;
use crate::model::{EventKind, ToolCall};
use crate::shell::{self, checks, effects};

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
        let is_echo = self.call_ids.iter().any(|id| {
            builder
                .call(id)
                .is_some_and(|call| accounts_for(call, &path, options))
        });
        if !is_echo && !options.settings.policy.exclusions().covers(&path) {
            builder.push(EventKind::FileChanged { path: Some(path) });
        }
    }
}

/// A subagent's edits are in its own record. A line with a check may have changed the file before
/// the check ran, so the report must not count as an edit after it.
fn accounts_for(call: &ToolCall, path: &str, options: ReadOptions) -> bool {
    if call.starts_agent() || call.edits_files() && call.files().any(|file| file == path) {
        return true;
    }
    let commands = shell::parse(call.command.as_deref().unwrap_or(""));
    let changes = effects::changes(call, &commands);
    commands.iter().any(effects::may_reformat)
        || changes
            .iter()
            .any(|(_, change)| *change != effects::Change::Possible)
        || !checks::find(&commands, &options.settings.checks).is_empty()
}
