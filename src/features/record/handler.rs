//! What to record, and what to reply, for each hook event.

use std::path::Path;
use std::time::Instant;

use super::activity::Tracker;
use super::recorder::Recorder;
use super::turn_end::{self, TurnEnd};
use super::{messages, own_call};
use crate::config::App;
use crate::features::fingerprint::Fingerprinter;
use crate::features::guard::{self, ContextLevel};
use crate::features::handoff::{checkpoint, storage};
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts::{BatchCall, HookEvent, HookInput, Host, ReadOptions, Reply, StartingCall};
use crate::model::{
    ClosingClaim, CompactTrigger, DeniedBy, EventKind, Fingerprint, Outcome, PromptSource,
    SessionId, StartSource, ToolCall,
};
use crate::store::error_log::{self, or_note};
use crate::store::snapshot::Snapshot;
use crate::util::git::Checkout;
use crate::util::text;
use crate::util::time::Time;

pub fn handle(app: &App, host: &'static dyn Host, input: HookInput, deadline: Instant) -> Reply {
    let id = &input.session_id;
    match input.event {
        HookEvent::Ignored => return Reply::Silence,
        HookEvent::Unknown => {
            note_unknown_event(app, input.event_name);
            return Reply::Silence;
        }
        HookEvent::Start(_) => {
            or_note(&app.paths, host.export_id(id));
        }
        _ => {}
    }
    let mut folders = input.context.cwd.iter().chain(&input.project_folder);
    if folders.any(|folder| app.settings.policy.exclusions().covers(folder)) {
        return reply_unrecorded(app, input);
    }

    let saves_checkpoint =
        matches!(input.event, HookEvent::PreCompact(_)) && input.agent_id.is_none();
    let transcript = input.context.transcript_path.clone();
    let claims = turn_end::claims_in(app, &input);
    let turn_end = (!claims.is_empty()).then(|| TurnEnd {
        app,
        id,
        turn: input.turn.clone(),
        began: Time::now(),
    });
    // Git runs before any lock is taken, and uses none of the time for waiting on locks.
    let started = Instant::now();
    let fingerprint = take_fingerprint(app, &input, &claims);
    let deadline = deadline + started.elapsed();
    let mut recorder = Recorder::open(app, id, input.agent_id, input.context, deadline);
    recorder.fingerprint = fingerprint;
    let mut tracker = Tracker {
        state: &mut recorder.state,
        agent_id: recorder.agent_id.as_deref(),
        policy: &app.settings.policy,
        host,
    };
    tracker.follow(&input.event, input.turn.as_deref());
    let mut handler = Handler {
        app,
        host,
        id,
        recorder,
        claims,
    };
    let reply = handler.on(input.event, input.turn);
    handler.recorder.finish();
    // A verdict and a checkpoint read the session, so they come after the locks are released.
    if let Some(turn_end) = turn_end {
        return turn_end.reply(transcript.as_deref());
    }
    if saves_checkpoint
        && let Some(saved) = or_note(&app.paths, checkpoint::save(app, id, transcript.as_deref()))
    {
        return Reply::ToSummariser(messages::for_summariser(id, &saved.open_phases));
    }
    reply
}

fn take_fingerprint(app: &App, input: &HookInput, claims: &[ClosingClaim]) -> Option<Fingerprint> {
    let fingerprinter = Fingerprinter {
        app,
        id: &input.session_id,
        agent_id: input.agent_id.as_deref(),
    };
    match &input.event {
        HookEvent::CallEnded(call) => fingerprinter.after_call(call, input.context.cwd.as_deref()?),
        _ if !claims.is_empty() => fingerprinter.for_logged_claim(),
        _ => None,
    }
}

fn note_unknown_event(app: &App, name: &str) {
    // Anything but a word could be content.
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let name = if is_word { text::head(name, 60) } else { "" };
    error_log::note(
        &app.paths,
        &format!("unknown hook event {name:?}; nothing was recorded"),
    );
}

/// In an excluded folder the model still gets its id, and our tools learn to store nothing.
fn reply_unrecorded(app: &App, input: HookInput) -> Reply {
    match input.event {
        HookEvent::Start(_) | HookEvent::AgentStart { .. } => {
            Reply::to_model(messages::id_line_unrecorded(&input.session_id))
        }
        HookEvent::CallStarting(starting) => {
            let tag = CallerTag {
                agent_id: input.agent_id,
                excluded: true,
            };
            own_call::reply(app, &starting, &input.session_id, tag)
        }
        _ => Reply::Silence,
    }
}

struct Handler<'a> {
    app: &'a App,
    host: &'static dyn Host,
    id: &'a SessionId,
    recorder: Recorder<'a>,
    /// What the closing message claims, if the event is a stop.
    claims: Vec<ClosingClaim>,
}

impl Handler<'_> {
    fn on(&mut self, event: HookEvent, turn: Option<String>) -> Reply {
        match event {
            HookEvent::Start(source) => return self.start(source),
            HookEvent::Input(input) => return self.input(input, turn),
            HookEvent::CallStarting(starting) => return self.call_starting(starting, turn),
            HookEvent::CallEnded(call) => return self.call_ended(call),
            HookEvent::PreCompact(trigger) => return self.before_compaction(trigger),
            HookEvent::AgentStart { agent_type } => {
                let running = &mut self.recorder.state.running_agents;
                running.extend(self.recorder.agent_id.clone());
                self.recorder.record(EventKind::AgentStart { agent_type });
                return Reply::to_model(messages::id_line(self.id, self.host));
            }
            HookEvent::SkillTyped(name) => {
                let skill = self.host.skill_named(&name, &self.app.paths, self.cwd());
                self.recorder.record(EventKind::Skill(skill));
            }
            HookEvent::Batch(calls) => self.batch(&calls),
            HookEvent::PostCompact(trigger) => self.after_compaction(trigger),
            HookEvent::AgentStop => self.agent_stop(),
            HookEvent::Interrupt { rejected } => {
                self.recorder.close_own_calls(if rejected {
                    Outcome::Denied
                } else {
                    Outcome::Interrupted
                });
                self.recorder.record(EventKind::Interrupt);
            }
            HookEvent::Stop { .. } => {
                self.recorder.close_own_calls(Outcome::Unknown);
                self.recorder.state.turn = None;
                self.recorder.record(EventKind::Stop {
                    text: None,
                    claims: std::mem::take(&mut self.claims),
                });
            }
            // The transcript has the error, and a `stop` line would say that the turn was finished.
            HookEvent::TurnFailed => {
                self.recorder.close_own_calls(Outcome::Unknown);
                self.recorder
                    .state
                    .turn
                    .take_if(|_| self.recorder.agent_id.is_none());
            }
            HookEvent::End { reason } => {
                self.recorder.close_all_calls();
                self.recorder.record(EventKind::SessionEnd { reason });
            }
            HookEvent::PermissionAsked(_) | HookEvent::Idle => {}
            HookEvent::Ignored | HookEvent::Unknown => {}
        }
        Reply::Silence
    }

    fn start(&mut self, source: StartSource) -> Reply {
        let mut lines = vec![messages::id_line(self.id, self.host)];
        let mut commit = None;
        let mut snapshot = None;
        let mut person = None;
        if self.recorder.is_main() {
            self.recorder.state.told_id = true;
            if let Some(cwd) = self.recorder.context.cwd.clone() {
                commit = self.note_checkout(Path::new(&cwd));
                let in_scope = Snapshot::take(self.app, self.host, Path::new(&cwd));
                snapshot = or_note(&self.app.paths, in_scope.store(self.app));
                if matches!(source, StartSource::Startup | StartSource::Clear) {
                    let repository = self.recorder.context.repository.as_ref().unwrap_or(&cwd);
                    if let Some(offer) = storage::offer(self.app, repository, Path::new(&cwd)) {
                        lines.push(offer.to_model);
                        person = Some(offer.to_person);
                    }
                }
            }
            if source == StartSource::Compact {
                lines.extend(checkpoint::recall(self.app, self.id, lines[0].len() + 1));
                self.reset_guard();
            } else {
                // Calls that are still open were left by a process that was killed.
                self.recorder.close_all_calls();
            }
        }
        self.recorder.record(EventKind::SessionStart {
            source,
            commit,
            snapshot,
        });
        Reply::Context {
            model: lines.join("\n"),
            person,
        }
    }

    /// Adds the repository and branch to the context, and returns the commit.
    fn note_checkout(&mut self, cwd: &Path) -> Option<String> {
        let checkout = Checkout::find(cwd)?;
        let head = checkout.head();
        self.recorder.context.branch = head.branch;
        self.recorder.context.repository = checkout.repository().to_str().map(Into::into);
        head.commit
    }

    fn input(&mut self, mut input: Option<EventKind>, turn: Option<String>) -> Reply {
        // A prompt typed in mid-turn keeps the turn's id, and the running call will still end.
        let in_mid_turn = turn.is_some() && turn == self.recorder.state.turn;
        if !in_mid_turn {
            self.recorder.close_own_calls(Outcome::Unknown);
        } else if let Some(EventKind::Prompt {
            via: via @ PromptSource::Typed,
            ..
        }) = &mut input
        {
            *via = PromptSource::Queued;
        }
        if !self.recorder.is_main() {
            return Reply::Silence;
        }
        self.recorder.state.turn = turn;
        if let Some(kind) = input {
            if !in_mid_turn {
                self.recorder.state.sent_back_in = None;
            }
            self.recorder.record(kind);
        }
        let has_id = std::mem::replace(&mut self.recorder.state.told_id, true);
        self.with_guard_warning((!has_id).then(|| messages::id_line(self.id, self.host)))
    }

    fn call_starting(&mut self, starting: StartingCall, turn: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        if recorder.is_main() && turn.is_some() {
            recorder.state.turn = turn;
        }
        if recorder.is_main() && recorder.keeps_state() {
            let limits = &self.app.settings.guard;
            let refusal = guard::refusal(
                &mut recorder.state.guard,
                &starting.call,
                &recorder.context,
                limits,
            );
            if let Some(reason) = refusal {
                recorder.call_ended(ToolCall {
                    outcome: Outcome::Denied,
                    denied_by: Some(DeniedBy::Rule),
                    ..starting.call
                });
                return Reply::Deny(reason);
            }
        }
        let tag = CallerTag {
            agent_id: recorder.agent_id.clone(),
            excluded: false,
        };
        let reply = own_call::reply(self.app, &starting, self.id, tag);
        recorder.call_starting(starting.call);
        reply
    }

    fn call_ended(&mut self, call: ToolCall) -> Reply {
        if call.failed() {
            self.recorder.call_ended(call);
            // A reply to a failure's event may not reach the model, so the guard waits.
            return Reply::Silence;
        }
        let skills = self
            .host
            .skills_loaded_by(&call, &self.app.paths, self.cwd());
        self.recorder.call_ended(call);
        for skill in skills {
            self.recorder.record(EventKind::Skill(skill));
        }
        self.with_guard_warning(None)
    }

    fn agent_stop(&mut self) {
        let recorder = &mut self.recorder;
        let state = &mut recorder.state;
        let is_this = |agent: &String| Some(agent) == recorder.agent_id.as_ref();
        // A compaction ends with the stop of an agent that never started.
        if !state.running_agents.iter().any(is_this) && !state.compacting.is_empty() {
            return;
        }
        state.running_agents.retain(|agent| !is_this(agent));
        recorder.close_own_calls(Outcome::Unknown);
        recorder.record(EventKind::AgentStop);
    }

    fn batch(&mut self, calls: &[BatchCall]) {
        let options = ReadOptions::new(&self.app.settings);
        for call in calls {
            if !self.recorder.has_recorded(call.id) {
                self.recorder.call_ended(call.read(options));
            }
        }
    }

    fn before_compaction(&mut self, trigger: CompactTrigger) -> Reply {
        let agent_id = self.recorder.agent_id.clone();
        let compacting = &mut self.recorder.state.compacting;
        if !compacting.contains(&agent_id) {
            compacting.push(agent_id);
        }
        self.recorder.record(EventKind::Compact { trigger });
        Reply::ToSummariser(messages::for_summariser(self.id, &[]))
    }

    /// Records the compaction, unless the event before it has.
    fn after_compaction(&mut self, trigger: CompactTrigger) {
        let recorder = &mut self.recorder;
        if recorder.state.compacting.contains(&recorder.agent_id) {
            recorder
                .state
                .compacting
                .retain(|agent| *agent != recorder.agent_id);
        } else {
            recorder.record(EventKind::Compact { trigger });
        }
        if recorder.is_main() {
            self.reset_guard();
        }
    }

    fn reset_guard(&mut self) {
        self.recorder.state.guard = guard::after_compaction(&self.recorder.context);
    }

    fn cwd(&self) -> &Path {
        Path::new(self.recorder.context.cwd.as_deref().unwrap_or(""))
    }

    /// Adds the guard's warning, if it has one, to other text for the model.
    fn with_guard_warning(&mut self, other: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        let limits = &self.app.settings.guard;
        let mut warning = None;
        if limits.enabled && recorder.is_main() && recorder.keeps_state() {
            let level = ContextLevel::read(&recorder.context, &recorder.state.guard, limits);
            warning = guard::warn(&mut recorder.state.guard, level);
        }
        let Some(warning) = warning else {
            return other.map_or(Reply::Silence, Reply::to_model);
        };
        let lines: Vec<_> = other.into_iter().chain([warning.to_model]).collect();
        Reply::Context {
            model: lines.join("\n"),
            person: Some(warning.to_person),
        }
    }
}
