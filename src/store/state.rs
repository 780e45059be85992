//! What one hook leaves for the next in a session. Losing it loses no line of the log.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::watches::Watch;
use crate::config::Paths;
use crate::hosts::Since;
use crate::model::{Context, SessionId, StartSource, ToolCall, Zone, is_default};
use crate::privacy::Storable;
use crate::privacy::masker::Sign;
use crate::util::{files, lock};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// Whether the model has been given the session's id.
    pub told_id: bool,
    /// Why the model is to be given the id with the next prompt or result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owed_briefing: Option<StartSource>,
    /// How many bytes of the transcript have been searched for a loss of history.
    #[serde(skip_serializing_if = "is_default")]
    pub watched_to: u64,
    /// How far the transcript has been searched for failures that no hook reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caught_up: Option<Since>,
    pub turn: Option<String>,
    /// The id of the turn in which the model was sent back. Empty if the host gives turns no id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_back_in: Option<String>,
    /// Since the last turn ended, something was recorded that may be a check's result.
    #[serde(skip_serializing_if = "is_default")]
    pub has_results: bool,
    /// The keys of the failures and reports that the person has been told of, and that still stand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub told: Vec<u64>,
    /// The credential that the model's last message asked for, which the next prompt may give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_for: Option<Sign>,
    /// The context as the log has it so far.
    pub context: Storable<Context>,
    pub open_calls: Vec<OpenCall>,
    /// The latest calls that were closed without a result, in case one still comes.
    pub abandoned: Vec<String>,
    /// The agents whose compaction has been recorded and has not ended.
    pub compacting: Vec<Option<String>>,
    /// The subagents that have started and not stopped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub running_agents: Vec<String>,
    /// The calls whose exit codes are being watched, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub watches: Vec<Watch>,
    pub guard: GuardState,
    pub activity: Activity,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OpenCall {
    pub agent_id: Option<String>,
    #[serde(rename = "tool")]
    pub call: Storable<ToolCall>,
    /// The call's command runs sesslog, which may need to learn from here which agent called it.
    pub runs_sesslog: bool,
    /// The length of the log when it started. Some providers use an id again for a later call.
    #[serde(default)]
    pub log_length: u64,
}

/// What the context guard remembers between hooks.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardState {
    /// The zone at the last reading.
    pub zone: Zone,
    pub grace_used: u32,
    /// The transcript's length at the last compaction. Token counts before that are out of date.
    pub floor: u64,
}

impl State {
    /// The sessions that have one.
    pub fn ids(paths: &Paths) -> impl Iterator<Item = SessionId> {
        let found = files::entries(&paths.states()).into_iter();
        found.filter_map(|path| SessionId::new(files::name(&path).strip_suffix(".json")?))
    }

    /// A copy to read.
    pub fn peek(paths: &Paths, id: &SessionId) -> Self {
        let read = || {
            let (mut file, _) = files::open(&paths.state(id)).ok()?;
            let mut bytes = Vec::new();
            lock::acquire(
                &file,
                Instant::now() + std::time::Duration::from_millis(200),
            );
            file.read_to_end(&mut bytes).ok()?;
            serde_json::from_slice(&bytes).ok()
        };
        read().unwrap_or_default()
    }
}

/// The state file, locked until this is dropped, so that parallel hooks take turns.
pub struct StateFile {
    file: File,
    stored: Vec<u8>,
    pub locked: bool,
}

impl StateFile {
    pub fn open(paths: &Paths, id: &SessionId, deadline: Instant) -> Result<(Self, State)> {
        let path = paths.state(id);
        let open = || -> std::io::Result<Self> {
            let file = files::create(&path, files::options().read(true).write(true))?;
            let locked = lock::acquire(&file, deadline);
            let mut stored = Vec::with_capacity(2048);
            (&file).take(16 << 20).read_to_end(&mut stored)?;
            Ok(Self {
                file,
                stored,
                locked,
            })
        };
        let opened = open().with_context(|| format!("cannot open {}", path.display()))?;
        let state = serde_json::from_slice(&opened.stored).unwrap_or_default();
        Ok((opened, state))
    }

    /// Writes in place, because the lock is on this file. Padding makes one write replace it all.
    pub fn save(mut self, state: &State) -> Result<()> {
        let mut bytes = serde_json::to_vec(state)?;
        if bytes != self.stored.trim_ascii_end() {
            bytes.resize(bytes.len().max(self.stored.len()), b' ');
            self.file
                .rewind()
                .and_then(|()| self.file.write_all(&bytes))
                .context("cannot write the session's state")?;
        }
        Ok(())
    }
}
