//! What to record, and what to reply, for each hook event.

use std::path::Path;
use std::time::Instant;

use super::activity::Tracker;
use super::briefing::Briefing;
use super::recorder::Recorder;
use super::turn_end::{self, TurnEnd};
use super::watch::{self, Watcher};
use super::{catch_up, messages, own_call, unmarked, unrecorded};
use crate::config::App;
use crate::features::fingerprint;
use crate::features::guard::{self, ContextLevel};
use crate::features::handoff::checkpoint;
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts::{
    BatchCall, HistoryCut, HookEvent, HookInput, Host, IdDelivery, Plugin, ReadOptions, Reply,
    StartingCall,
};
use crate::model::{
    ClosingClaim, CompactTrigger, DeniedBy, EventKind, Outcome, PromptSource, SessionId,
    StartSource, ToolCall,
};
use crate::privacy::masker;
use crate::store::activity::Stage;
use crate::store::error_log::or_note;
use crate::store::snapshot::Snapshot;
use crate::util::git::Checkout;
use crate::util::time::Time;

pub fn handle(
    app: &App,
    host: &'static Host,
    plugin: &'static Plugin,
    input: HookInput,
    deadline: Instant,
) -> Reply {
    let id = &input.session_id;
    match input.event {
        HookEvent::Ignored => return Reply::Silence,
        HookEvent::Unknown => {
            unrecorded::note_unknown(app, input.event_name);
            return Reply::Silence;
        }
        HookEvent::Start(_) => {
            let loader = watch::loader(app, id);
            or_note(
                &app.paths,
                plugin.hooks.prepare_shells(id, loader.as_deref()),
            );
        }
        _ => {}
    }
    let mut folders = input.context.cwd.iter().chain(&input.project_folder);
    if folders.any(|folder| app.settings.policy.exclusions().covers(folder)) {
        return unrecorded::reply(app, plugin, input);
    }

    let saves_checkpoint =
        matches!(input.event, HookEvent::PreCompact(_)) && input.agent_id.is_none();
    let transcript = input.context.transcript_path.clone();
    let claims = turn_end::claims_in(app, &input);
    let is_turn_end = matches!(input.event, HookEvent::Stop { .. }) && input.agent_id.is_none();
    let turn_end = is_turn_end.then(|| TurnEnd {
        app,
        id,
        turn: input.turn.clone(),
        began: Time::now(),
    });
    // Git runs before any lock is taken, and uses none of the time for waiting on locks.
    let started = Instant::now();
    let fingerprints = fingerprint::for_hook(app, &input);
    let deadline = deadline + started.elapsed();
    let mut recorder = Recorder::open(app, id, input.agent_id, input.context, deadline);
    if !plugin.marks_subagents {
        unmarked::set_agent(&mut recorder, host, &input.event);
    }
    // A host may report one end several times.
    if matches!(input.event, HookEvent::End { .. }) && recorder.state.activity.stage == Stage::Ended
    {
        return Reply::Silence;
    }
    catch_up::before(&input.event, &mut recorder, plugin, app);
    recorder.fingerprints = fingerprints;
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
        plugin,
        id,
        recorder,
        watcher: Watcher { app, id },
        claims,
        briefing: None,
    };
    let ends = matches!(input.event, HookEvent::End { .. });
    let reply = handler.on(input.event, input.turn);
    handler.watcher.tidy(&mut handler.recorder.state, ends);
    let has_results = is_turn_end && std::mem::take(&mut handler.recorder.state.has_results);
    handler.recorder.finish();
    // A verdict and a checkpoint read the session, so they come after the locks are released.
    if let Some(turn_end) = turn_end {
        return turn_end.reply(has_results, transcript.as_deref());
    }
    if let Some(briefing) = handler.briefing {
        return briefing.ahead_of(reply);
    }
    if saves_checkpoint
        && let Some(saved) = or_note(&app.paths, checkpoint::save(app, id, transcript.as_deref()))
    {
        return Reply::ToSummariser(messages::for_summariser(id, &saved.open_phases));
    }
    reply
}

struct Handler<'a> {
    app: &'a App,
    host: &'static Host,
    plugin: &'static Plugin,
    id: &'a SessionId,
    recorder: Recorder<'a>,
    watcher: Watcher<'a>,
    /// What the closing message claims, if the event is a stop.
    claims: Vec<ClosingClaim>,
    /// What the main agent is owed, if the reply to this event can carry it.
    briefing: Option<Briefing<'a>>,
}

impl<'a> Handler<'a> {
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
                return Reply::to_model(messages::id_line(self.id, self.plugin));
            }
            HookEvent::SkillTyped(name) => {
                let skill = self.plugin.scope.skill(&name, &self.app.paths, self.cwd());
                self.recorder.record(EventKind::Skill(skill));
            }
            HookEvent::Batch(calls) => self.batch(&calls),
            HookEvent::PostCompact(trigger) => self.after_compaction(trigger),
            HookEvent::AgentStop { .. } => self.agent_stop(),
            HookEvent::Interrupt { rejected } => {
                self.recorder.close_own_calls(if rejected {
                    Outcome::Denied
                } else {
                    Outcome::Interrupted
                });
                self.recorder.record(EventKind::Interrupt);
            }
            HookEvent::Stop { message, .. } => {
                self.recorder.state.asked_for = message.as_deref().and_then(masker::asked_for);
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
            HookEvent::PermissionAsked(_)
            | HookEvent::Idle
            | HookEvent::Ignored
            | HookEvent::Unknown => {}
        }
        Reply::Silence
    }

    fn start(&mut self, source: StartSource) -> Reply {
        let mut commit = None;
        let mut snapshot = None;
        let reply = if self.recorder.is_main() {
            let waits = self.plugin.id_delivery == IdDelivery::WithPrompt;
            self.recorder.state.told_id = !waits;
            self.recorder.state.owed_briefing = waits.then_some(source);
            if let Some(cwd) = self.recorder.context.cwd.clone() {
                commit = self.note_checkout(Path::new(&cwd));
                let in_scope = Snapshot::take(self.app, self.host, Path::new(&cwd));
                snapshot = or_note(&self.app.paths, in_scope.store(self.app));
            }
            if source == StartSource::Compact {
                self.reset_guard();
            } else {
                // Calls that are still open were left by a process that was killed.
                self.recorder.close_all_calls();
            }
            self.briefing_after(source).at_start()
        } else {
            Reply::to_model(messages::id_line(self.id, self.plugin))
        };
        self.recorder.record(EventKind::SessionStart {
            source,
            commit,
            snapshot,
        });
        reply
    }

    fn briefing_after(&self, cause: StartSource) -> Briefing<'a> {
        Briefing {
            app: self.app,
            plugin: self.plugin,
            id: self.id,
            context: self.recorder.context.clone(),
            seat: self.recorder.state.activity.seat(),
            cause,
        }
    }

    /// Takes up what the main agent is owed, after a start or a loss of history that no event
    /// could answer.
    fn brief_if_owed(&mut self) {
        if !self.recorder.is_main() {
            return;
        }
        let state = &mut self.recorder.state;
        let was_watched = state.watched_to > 0;
        let transcript = self.recorder.context.transcript_path.as_deref();
        let cut = transcript.and_then(|path| {
            self.plugin
                .hooks
                .history_cut(Path::new(path), &mut state.watched_to)
        });
        let owed = state.owed_briefing.take();
        let cause = match cut {
            Some(HistoryCut::Compacted) => Some(StartSource::Compact),
            Some(HistoryCut::Shortened) => owed.or(Some(StartSource::Unknown)),
            None => owed,
        };
        if cause == Some(StartSource::Compact) && (was_watched || owed == cause) {
            self.after_compaction(CompactTrigger::Auto);
        }
        self.recorder.state.told_id |= cause.is_some();
        self.briefing = cause.map(|cause| self.briefing_after(cause));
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
        let state = &mut self.recorder.state;
        state.turn = turn;
        if !state.told_id {
            state.owed_briefing.get_or_insert(StartSource::Unknown);
        }
        self.brief_if_owed();
        if let Some(mut kind) = input {
            self.watcher
                .background_ended(&mut self.recorder.state, &mut kind);
            if !in_mid_turn {
                self.recorder.state.sent_back_in = None;
            }
            if let EventKind::Prompt {
                text: Some(text), ..
            } = &mut kind
                && let Some(sign) = self.recorder.state.asked_for.take()
            {
                *text = self.app.settings.policy.mask_answer(text, sign);
            }
            self.recorder.record(kind);
        }
        self.guard_warning()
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
        let mut reply = own_call::reply(self.app, &starting, self.id, tag);
        if let Some(shell) = self.plugin.hooks.shell_access() {
            if starting.call.name == shell.tool && own_call::only_reads_own_session(&starting) {
                reply = Reply::Approve;
            }
            self.watcher.start(recorder, &starting, &shell);
        }
        recorder.call_starting(starting.call);
        reply
    }

    fn call_ended(&mut self, mut call: ToolCall) -> Reply {
        self.watcher.call_ended(&mut self.recorder.state, &mut call);
        if call.failed() {
            self.recorder.call_ended(call);
            // A reply to a failure's event may not reach the model, so the guard waits.
            return Reply::Silence;
        }
        let skills = self
            .plugin
            .scope
            .skills_loaded_by(&call, &self.app.paths, self.cwd());
        self.recorder.call_ended(call);
        for skill in skills {
            self.recorder.record(EventKind::Skill(skill));
        }
        self.brief_if_owed();
        self.guard_warning()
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
        let claims = std::mem::take(&mut self.claims);
        recorder.record(EventKind::AgentStop { claims });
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
        if self.recorder.is_main() && self.plugin.id_delivery != IdDelivery::AtEachStart {
            self.recorder.state.owed_briefing = Some(StartSource::Compact);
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

    fn guard_warning(&mut self) -> Reply {
        let recorder = &mut self.recorder;
        let limits = &self.app.settings.guard;
        let mut warning = None;
        if limits.enabled && recorder.is_main() && recorder.keeps_state() {
            let level = ContextLevel::read(&recorder.context, &recorder.state.guard, limits);
            warning = guard::warn(&mut recorder.state.guard, level);
        }
        warning.map_or(Reply::Silence, |warning| Reply::Context {
            model: warning.to_model,
            person: Some(warning.to_person),
        })
    }
}
