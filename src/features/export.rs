//! Flat, masked rows for a team's own database. An event's id is stable, so loading it twice counts once.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::check_history::{CheckHistory, Verdict};
use crate::analysis::runs;
use crate::config::Settings;
use crate::model::{Context, Event, EventKind, Expect, HostId, Outcome, Status};
use crate::shell::failure;
use crate::timeline::Session;
use crate::timeline::filter::Filter;
use crate::util::time::Time;
use crate::util::{digest, files, os, text};

/// The columns of `clickhouse/schema.sql`. What does not apply to an event is left out.
#[derive(Default, Serialize)]
struct Row<'a> {
    event_id: String,
    ts: Option<Time>,
    machine: &'a str,
    session_id: &'a str,
    agent_id: Option<&'a str>,
    host: Option<HostId>,
    host_version: Option<&'a str>,
    model: Option<&'a str>,
    repository: Option<&'a str>,
    unattended: bool,
    event: &'a str,
    tool: Option<&'a str>,
    tool_use_id: Option<&'a str>,
    outcome: Option<Outcome>,
    exit_code: Option<i32>,
    duration_ms: Option<u64>,
    command: Option<&'a str>,
    path: Option<&'a str>,
    error: Option<&'a str>,
    signature: Option<String>,
    cause: Option<String>,
    skill: Option<&'a str>,
    skill_hash: Option<&'a str>,
    phase: Option<&'a str>,
    status: Option<Status>,
    final_status: Option<Status>,
    expect: Option<Expect>,
    evidence: Option<Verdict>,
    task: Option<&'a str>,
    note: Option<&'a str>,
    text: Option<&'a str>,
}

pub struct Exporter<'a> {
    pub settings: &'a Settings,
    pub filter: &'a Filter,
    pub machine: String,
    pub include_prompts: bool,
}

impl Exporter<'_> {
    /// A session's rows as JSON lines, in order.
    pub fn rows(&self, mut session: Session) -> Vec<String> {
        if !self.settings.policy.keeps_content() {
            session.events.drop_content();
        }
        let runs = runs::of(&session, &CheckHistory::of(&session, self.settings));
        let run_of: HashMap<_, _> = runs
            .iter()
            .flat_map(|run| run.events.iter().map(move |index| (*index, run)))
            .collect();
        let evidence = runs::evidence_by_event(&runs);
        // By name, since one repository has a different path on each machine.
        let repository = session.repository();
        let (mut context, mut ordinals, mut rows) =
            (session.context.clone(), HashMap::new(), Vec::new());
        for (index, event) in session.events.iter().enumerate() {
            context.advance(
                event
                    .context
                    .as_deref()
                    .filter(|_| event.is_main())
                    .unwrap_or(&Context::default()),
            );
            let mut row = Row {
                event_id: event_id(&session.id, event, &mut ordinals),
                ts: event.ts,
                machine: &self.machine,
                session_id: &session.id,
                agent_id: event.agent_id.as_deref(),
                host: context.host.clone(),
                host_version: context.host_version.as_deref(),
                model: context.model.as_deref(),
                repository: repository.as_deref().map(text::basename),
                unattended: session.is_unattended(),
                event: event.name(),
                evidence: evidence.get(&index).map(|evidence| evidence.verdict),
                ..Row::default()
            };
            row.describe(&event.kind);
            if let Some(run) = run_of.get(&index) {
                (row.skill, row.skill_hash) = (
                    Some(run.skill.as_str()),
                    run.load.as_ref().and_then(|load| load.hash.as_deref()),
                );
            }
            if self.filter.period.holds(event.ts.or(session.modified))
                && (self.include_prompts || !matches!(event.kind, EventKind::Prompt { .. }))
            {
                let mut json = serde_json::json!(row);
                json.as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                rows.push(json.to_string());
            }
        }
        rows
    }
}

impl<'a> Row<'a> {
    fn describe(&mut self, kind: &'a EventKind) {
        match kind {
            EventKind::Prompt { text, .. } => self.text = text.as_deref(),
            EventKind::Tool(tool) => {
                (self.tool, self.tool_use_id, self.outcome) = (
                    Some(tool.name.as_str()),
                    tool.tool_use_id.as_deref(),
                    Some(tool.outcome),
                );
                (self.exit_code, self.duration_ms) = (tool.exit_code, tool.duration_ms);
                (self.command, self.path, self.error) = (
                    tool.command.as_deref(),
                    tool.files().next(),
                    tool.error.as_deref(),
                );
                (self.signature, self.cause) = failure::cause(tool)
                    .map(|cause| (cause.signature, cause.key))
                    .unzip();
            }
            EventKind::Background {
                tool_use_id,
                outcome,
                exit_code,
            } => {
                (self.tool_use_id, self.outcome, self.exit_code) =
                    (Some(tool_use_id.as_str()), Some(*outcome), *exit_code)
            }
            EventKind::Skill(skill) => {
                (self.skill, self.skill_hash) = (Some(skill.skill.as_str()), skill.hash.as_deref())
            }
            EventKind::Phase(phase) => {
                (self.skill, self.phase, self.task, self.note) = (
                    phase.skill.as_deref(),
                    phase.phase.as_deref(),
                    phase.task.as_deref(),
                    phase.note.as_deref(),
                );
                (self.status, self.final_status, self.expect) =
                    (phase.status, phase.final_status, phase.expect);
            }
            _ => {}
        }
    }
}

/// A call is known by its own id. Any other event is known by its time, and its rank among those that share it.
fn event_id(session_id: &str, event: &Event, ordinals: &mut HashMap<String, usize>) -> String {
    let own = event.tool().and_then(|tool| tool.tool_use_id.clone());
    let key = own.unwrap_or_else(|| {
        format!(
            "{} {} {}",
            event.name(),
            event.agent_id.as_deref().unwrap_or(""),
            event.ts.unwrap_or_default()
        )
    });
    let ordinal = ordinals
        .entry(key.clone())
        .and_modify(|seen| *seen += 1)
        .or_default();
    format!(
        "{}{}",
        digest::hex(session_id),
        digest::hex(format!("{key} {ordinal}"))
    )
}

/// Tells machines apart without naming them.
pub fn anonymous_machine(data: &Path) -> String {
    let name = files::read_text(Path::new("/etc/hostname"))
        .ok()
        .or_else(|| os::variable("COMPUTERNAME"))
        .unwrap_or_default();
    digest::hex(format!("{} {}", name.trim(), data.display()))[..8].to_owned()
}

/// Where an export stopped: for each session, how many rows went out and their hash.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cursor(BTreeMap<String, (usize, String)>);

impl Cursor {
    /// The rows that have not gone out yet. If earlier ones have changed, all go again, and replace them by id.
    pub fn advance<'r>(&mut self, session_id: &str, rows: &'r [String]) -> &'r [String] {
        let earlier = self.0.insert(
            session_id.to_owned(),
            (rows.len(), digest::hex(rows.concat())),
        );
        let unchanged = earlier.filter(|(count, hash)| {
            rows.get(..*count)
                .is_some_and(|sent| digest::hex(sent.concat()) == *hash)
        });
        &rows[unchanged.map_or(0, |(count, _)| count)..]
    }
}

/// Opens a file to add rows to. Half a row, left by an export that was cut short, is dropped: it will be written again.
pub fn open_to_append(path: &Path) -> std::io::Result<std::fs::File> {
    use std::io::{Read, Seek, SeekFrom};
    let mut file = files::create(path, files::options().read(true).write(true))?;
    let length = file.seek(SeekFrom::End(0))?;
    let mut tail = vec![0; length.min(1 << 20) as usize];
    file.seek(SeekFrom::End(-(tail.len() as i64)))?;
    file.read_exact(&mut tail)?;
    let partial = tail
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    if !partial.is_empty() {
        file.set_len(length - partial.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
    }
    Ok(file)
}
