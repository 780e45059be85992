//! Flat, masked rows for a team's own database. Ids are stable, so a row loaded twice counts once.

mod checks;
mod ids;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::claims::{self, JudgedClaim};
use crate::analysis::judge::Verdict;
use crate::analysis::runs;
use crate::config::App;
use crate::facts::Facts;
use crate::hosts;
use crate::model::{ClaimKind, Context, Event, EventKind, Expect, HostId, Outcome, Status, Usd};
use crate::privacy::Shareable;
use crate::privacy::masker::MASK;
use crate::store::export_cursor::{Detail, ExportRow};
use crate::store::export_file::ExportFile;
use crate::timeline::filter::Filter;
use crate::timeline::{Session, catalog};
use crate::util::jsonl::ReadProblems;
use crate::util::time::Time;
use crate::util::{digest, files, os, text};
use ids::IdMaker;

/// The columns of `clickhouse/schema.sql` after `event_id`. What does not apply is left out.
#[derive(Default, Serialize)]
struct Row<'a> {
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
    undone: Option<bool>,
    /// A later event replaced this `final_status`.
    corrected: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    claims: Vec<ExportedClaim<'a>>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_tokens: Option<u64>,
    cache_creation_tokens: Option<u64>,
    /// Absent if the reply has no price.
    usd: Option<Usd>,
}

/// The columns of an event that do not decide whether its row is sent again.
#[derive(Serialize)]
struct Extras<'a> {
    branch: Option<&'a str>,
    commit: Option<&'a str>,
    checks: Option<Vec<checks::ExportedCheck<'a>>>,
}

/// A closing message's claim. The verdict's reason is left out, since it can name changed files.
#[derive(Serialize)]
struct ExportedClaim<'a> {
    kind: ClaimKind,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<&'a str>,
}

pub struct Exporter<'a> {
    pub app: &'a App,
    pub filter: &'a Filter,
    pub machine: String,
    pub include_prompts: bool,
}

impl Exporter<'_> {
    /// Writes every session that the filter selects. Returns the number of rows written.
    pub fn export(&self, mut file: ExportFile) -> Result<(usize, ReadProblems)> {
        let policy = &self.app.settings.policy;
        let mut written = 0;
        let problems = catalog::scan(
            self.app,
            self.filter,
            |session| (session.id.clone(), self.rows(policy.share(session))),
            |(id, rows)| {
                written += file.write(&id, &rows)?;
                Ok(())
            },
        )?;
        file.finish()?;
        Ok((written, problems))
    }

    /// A session's events in order, and then its replies.
    fn rows(&self, session: Shareable<Session>) -> Shareable<Vec<ExportRow>> {
        session.map(|session| {
            let mut rows = self.event_rows(&session);
            rows.extend(self.usage_rows(&session));
            rows
        })
    }

    /// Each reply has a row of its own, so a later reply changes no row that has gone out.
    fn usage_rows(&self, session: &Session) -> Vec<ExportRow> {
        let repository = session.repository();
        let mut id_maker = IdMaker::default();
        let mut rows = Vec::new();
        for reply in &session.usage {
            let ids = id_maker.ids_of_reply(reply);
            if reply.tokens.total() == 0 || !self.filter.period.holds(reply.ts) {
                continue;
            }
            let row = Row {
                ts: reply.ts,
                machine: &self.machine,
                session_id: &session.id,
                agent_id: reply.agent_id.as_deref(),
                host: session.context.host.clone(),
                model: reply.model.as_deref(),
                repository: repository.as_deref().map(text::basename),
                unattended: session.is_unattended(),
                event: "usage",
                input_tokens: Some(reply.tokens.input),
                output_tokens: Some(reply.tokens.output),
                cache_read_tokens: Some(reply.tokens.cache_read),
                cache_creation_tokens: Some(reply.tokens.cache_creation),
                usd: session.prices.of(reply).ok(),
                ..Row::default()
            };
            let columns = to_json(&row);
            let detail = Detail::new(&[(Detail::USAGE, true)], columns.matches(MASK).count());
            rows.push(ExportRow {
                ids,
                columns,
                extras: String::new(),
                detail,
            });
        }
        rows
    }

    fn event_rows(&self, session: &Session) -> Vec<ExportRow> {
        let facts = Facts::of(session, &self.app.settings);
        let runs = runs::of(&facts);
        let run_of: HashMap<_, _> = runs
            .iter()
            .flat_map(|run| run.events.iter().map(move |index| (*index, run)))
            .collect();
        let evidence = runs::evidence_by_event(&runs);
        let mut check_runs = checks::by_event(&facts);
        let commits = checks::commit_of_each(&facts);
        // By name, since one repository has a different path on each machine.
        let repository = session.repository();
        let mut context = session.context.clone();
        let mut id_maker = IdMaker::default();
        let mut rows = Vec::new();
        for (index, event) in session.events.iter().enumerate() {
            context.advance(
                event
                    .context
                    .as_deref()
                    .filter(|_| event.is_main())
                    .unwrap_or(&Context::default()),
            );
            let mut row = Row {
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
                undone: event.undone.then_some(true),
                ..Row::default()
            };
            row.describe(&event.kind);
            if let Some(run) = run_of.get(&index) {
                row.skill = Some(run.skill.as_str());
                row.corrected = run.corrected.binary_search(&index).is_ok().then_some(true);
                row.skill_hash = run.load.as_ref().and_then(|load| load.hash.as_deref());
            }
            if !event.undone {
                let judged = claims::at(&facts, index);
                row.claims = judged.iter().map(|judged| self.claim(judged)).collect();
            }
            if !self.include_prompts {
                row.text = None;
            }
            // An event that is left out still takes its id, so that no filter shifts another's.
            let ids = id_maker.ids_of(event);
            if self.filter.period.holds(event.ts.or(session.modified))
                && (self.include_prompts || !matches!(event.kind, EventKind::Prompt { .. }))
            {
                let columns = to_json(&row);
                let detail = self.detail(session, event, &row, columns.matches(MASK).count());
                let extras = Extras {
                    branch: context.branch.as_deref(),
                    commit: commits[index].as_deref(),
                    checks: check_runs.remove(&index),
                };
                rows.push(ExportRow {
                    ids,
                    columns,
                    extras: to_json(&extras),
                    detail,
                });
            }
        }
        rows
    }

    fn claim<'a>(&self, judged: &JudgedClaim<'a>) -> ExportedClaim<'a> {
        let claim = judged.claim;
        ExportedClaim {
            kind: claim.kind,
            verdict: judged.evidence.verdict,
            part: claim.part.as_deref().filter(|_| self.include_prompts),
            quote: claim.quote.as_deref().filter(|_| self.include_prompts),
        }
    }

    fn detail(&self, session: &Session, event: &Event, row: &Row, masks: usize) -> Detail {
        let file = event.origin.as_ref().map(|origin| &*origin.file);
        let is_logged = file.is_some() && file == session.log.as_deref();
        // An undone turn loses its evidence for good reason, and its row must say so.
        let has_evidence = event.undone || row.evidence != Some(Verdict::Unverified);
        let has_quote = row.claims.iter().any(|claim| claim.quote.is_some());
        let sources = [
            (Detail::LOG, is_logged),
            (Detail::TRANSCRIPT, session.transcript.is_some()),
            (Detail::CONTENT, self.app.settings.policy.keeps_content()),
            (Detail::WORDS, row.text.is_some() || has_quote),
            (Detail::EVIDENCE, has_evidence),
        ];
        Detail::new(&sources, masks)
    }
}

fn to_json(columns: &impl Serialize) -> String {
    let mut json = serde_json::json!(columns);
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json.to_string()
}

impl<'a> Row<'a> {
    fn describe(&mut self, kind: &'a EventKind) {
        match kind {
            EventKind::Prompt { text, .. } => self.text = text.as_deref(),
            EventKind::Tool(tool) | EventKind::Check(tool) => {
                self.tool = Some(&tool.name);
                self.tool_use_id = tool.tool_use_id.as_deref();
                self.outcome = Some(tool.outcome);
                self.exit_code = tool.exit_code;
                self.duration_ms = tool.duration_ms;
                self.command = tool.command.as_deref();
                self.path = tool.files().next();
                self.text = tool.user_words.as_deref();
                self.error = tool.error.as_deref();
                if let Some(cause) = hosts::cause_of(tool) {
                    self.signature = Some(cause.signature);
                    self.cause = Some(cause.key);
                }
            }
            EventKind::Background {
                tool_use_id,
                outcome,
                exit_code,
                ..
            } => {
                self.tool_use_id = Some(tool_use_id);
                self.outcome = Some(*outcome);
                self.exit_code = *exit_code;
            }
            EventKind::Skill(skill) => {
                self.skill = Some(&skill.skill);
                self.skill_hash = skill.hash.as_deref();
            }
            EventKind::Phase(phase) => {
                self.skill = phase.skill.as_deref();
                self.phase = phase.phase.as_deref();
                self.task = phase.task.as_deref();
                self.note = phase.note.as_deref();
                self.status = phase.status;
                self.final_status = phase.final_status;
                self.expect = phase.expect;
            }
            _ => {}
        }
    }
}

/// Tells machines apart without naming them.
pub fn anonymous_machine(data: &Path) -> String {
    let name = files::read_text(Path::new("/etc/hostname"))
        .ok()
        .or_else(|| os::variable("COMPUTERNAME"))
        .unwrap_or_default();
    digest::hex(format!("{} {}", name.trim(), data.display()))[..8].to_owned()
}
