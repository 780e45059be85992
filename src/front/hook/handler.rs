//! What to record and what to say at each moment of a session.

use std::path::Path;
use std::time::Instant;

use super::messages;
use super::recorder::{Recorder, noted};
use crate::config::App;
use crate::features::guard::{ContextLevel, GuardState};
use crate::features::handoff::{checkpoint, storage};
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts::payload::{HookEvent, Payload};
use crate::hosts::reply::Reply;
use crate::hosts::{environment, scope, skill_version};
use crate::model::{
    DeniedBy, EventKind, HostId, Outcome, PromptSource, SessionId, Skill, StartSource, ToolCall,
};
use crate::shell::{self, effects};
use crate::store::error_log;
use crate::store::snapshot::Snapshot;
use crate::util::git::Checkout;
use crate::util::json::Json;
use crate::util::text;

pub fn handle(app: &App, payload: Payload, deadline: Instant) -> Reply {
    let Payload {
        host,
        event_name,
        session_id: id,
        agent_id,
        turn,
        context,
        moment,
    } = payload;
    let excluded = context
        .cwd
        .iter()
        .cloned()
        .chain(environment::project_folder())
        .any(|folder| app.settings.excludes(&folder));
    if matches!(moment, HookEvent::Start(_)) && host == HostId::Claude {
        noted(app, environment::export_id(&id));
    }
    match &moment {
        HookEvent::Ignored => return Reply::Silence,
        HookEvent::Unknown => {
            let name = if event_name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                text::head(event_name, 60)
            } else {
                ""
            };
            error_log::note(
                &app.paths,
                &format!("unknown hook event {name:?}; nothing was recorded"),
            );
            return Reply::Silence;
        }
        HookEvent::Start(_) | HookEvent::AgentStart { .. } if excluded => {
            return Reply::context(messages::id_line_unrecorded(&id));
        }
        HookEvent::CallStarting { tool, input } if excluded => {
            return stamp(tool, *input, host, &id, CallerTag { agent_id, excluded });
        }
        _ if excluded => return Reply::Silence,
        _ => {}
    }

    let saves_checkpoint = matches!(moment, HookEvent::PreCompact(_)) && agent_id.is_none();
    let transcript = context.transcript_path.clone();
    let mut hook = Hook {
        recorder: Recorder::open(app, &id, agent_id, context, deadline),
        host,
    };
    let reply = hook.on(moment, turn);
    hook.recorder.finish();

    // This reads the whole session, so it waits until the locks are released.
    let checkpoint = saves_checkpoint
        .then(|| noted(app, checkpoint::save(app, &id, transcript.as_deref())))
        .flatten();
    match (reply, checkpoint) {
        (Reply::Summariser(_), Some(checkpoint)) => {
            Reply::Summariser(messages::for_summariser(&id, &checkpoint.open_phases))
        }
        (reply, _) => reply,
    }
}

struct Hook<'a> {
    recorder: Recorder<'a>,
    host: HostId,
}

impl Hook<'_> {
    fn on(&mut self, moment: HookEvent, turn: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        match moment {
            HookEvent::Start(source) => return self.start(source),
            HookEvent::Input(input) => return self.input(input, turn),
            HookEvent::SkillTyped(name) => self.skill(name),
            HookEvent::CallStarting { tool, input } => {
                if recorder.is_main() && turn.is_some() {
                    recorder.state.turn = turn;
                }
                return self.call_starting(tool, input);
            }
            HookEvent::CallEnded(tool) => return self.call_ended(tool),
            HookEvent::Batch(calls) => {
                for call in calls {
                    if !recorder.has_recorded(call.id()) {
                        recorder.call_ended(call.tool(&recorder.app.settings));
                    }
                }
            }
            HookEvent::AgentStart { agent_type } => {
                recorder.record(EventKind::AgentStart { agent_type });
                return Reply::context(messages::id_line(recorder.id, self.host));
            }
            HookEvent::AgentStop => {
                recorder.close_own_calls(Outcome::Unknown);
                recorder.record(EventKind::AgentStop);
            }
            HookEvent::PreCompact(trigger) => {
                recorder
                    .state
                    .compacting
                    .retain(|agent| *agent != recorder.agent_id);
                recorder.state.compacting.push(recorder.agent_id.clone());
                recorder.record(EventKind::Compact { trigger });
                if self.host == HostId::Claude {
                    return Reply::Summariser(messages::for_summariser(recorder.id, &[]));
                }
            }
            HookEvent::PostCompact(trigger) => {
                match recorder
                    .state
                    .compacting
                    .iter()
                    .position(|agent| *agent == recorder.agent_id)
                {
                    Some(index) => drop(recorder.state.compacting.remove(index)),
                    None => recorder.record(EventKind::Compact { trigger }),
                }
                self.compacted();
            }
            HookEvent::Interrupt { rejected } => {
                recorder.close_own_calls(if rejected {
                    Outcome::Denied
                } else {
                    Outcome::Interrupted
                });
                recorder.record(EventKind::Interrupt);
            }
            HookEvent::Stop => {
                recorder.close_own_calls(Outcome::Unknown);
                recorder.state.turn = None;
                recorder.record(EventKind::Stop { text: None });
            }
            HookEvent::End { reason } => {
                recorder.close_calls(Outcome::Unknown, |_| true);
                recorder.record(EventKind::SessionEnd { reason });
            }
            HookEvent::Ignored | HookEvent::Unknown => {}
        }
        Reply::Silence
    }

    fn start(&mut self, source: StartSource) -> Reply {
        let recorder = &mut self.recorder;
        let (app, id) = (recorder.app, recorder.id);
        let mut said = vec![messages::id_line(id, self.host)];
        let (mut commit, mut snapshot) = (None, None);
        if recorder.is_main() {
            recorder.state.told_id = true;
            if let Some(cwd) = recorder.context.cwd.clone() {
                if let Some(checkout) = Checkout::find(Path::new(&cwd)) {
                    let head = checkout.head();
                    (recorder.context.branch, commit) = (head.branch, head.commit);
                    recorder.context.repository = checkout.repository().to_str().map(Into::into);
                }
                snapshot = noted(
                    app,
                    Snapshot::survey(app, self.host, Path::new(&cwd)).store(app),
                );
                if matches!(source, StartSource::Startup | StartSource::Clear) {
                    said.extend(storage::offer(
                        &app.paths,
                        recorder.context.repository.as_ref().unwrap_or(&cwd),
                    ));
                }
            }
            match source {
                StartSource::Compact => said.extend(checkpoint::recall(app, id, said[0].len() + 1)),
                // These were left by a process that was killed.
                _ => recorder.close_calls(Outcome::Unknown, |_| true),
            }
        }
        recorder.record(EventKind::SessionStart {
            source,
            commit,
            snapshot,
        });
        if source == StartSource::Compact {
            self.compacted();
        }
        Reply::context(said.join("\n"))
    }

    fn compacted(&mut self) {
        if self.recorder.is_main() {
            self.recorder.state.guard = GuardState::after_compaction(&self.recorder.context);
        }
    }

    fn input(&mut self, mut input: Option<EventKind>, turn: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        // A prompt typed in mid-turn keeps the turn's id, and the running call will still end.
        if turn.is_none() || turn != recorder.state.turn {
            recorder.close_own_calls(Outcome::Unknown);
        } else if let Some(EventKind::Prompt {
            via: via @ PromptSource::Typed,
            ..
        }) = &mut input
        {
            *via = PromptSource::Queued;
        }
        if !recorder.is_main() {
            return Reply::Silence;
        }
        recorder.state.turn = turn;
        input.into_iter().for_each(|kind| recorder.record(kind));
        let id_line = (!std::mem::replace(&mut recorder.state.told_id, true))
            .then(|| messages::id_line(recorder.id, self.host));
        self.with_guard(id_line)
    }

    fn call_starting(&mut self, tool: ToolCall, input: Json) -> Reply {
        let recorder = &mut self.recorder;
        if recorder.is_main()
            && recorder.remembers()
            && let Some(denial) =
                recorder
                    .state
                    .guard
                    .gate(&tool, &recorder.context, &recorder.app.settings.guard)
        {
            recorder.call_ended(ToolCall {
                outcome: Outcome::Denied,
                denied_by: Some(DeniedBy::Rule),
                ..tool
            });
            return denial;
        }
        let reply = stamp(
            &tool,
            input,
            self.host,
            recorder.id,
            CallerTag {
                agent_id: recorder.agent_id.clone(),
                excluded: false,
            },
        );
        recorder.call_starting(tool);
        reply
    }

    fn call_ended(&mut self, tool: ToolCall) -> Reply {
        let failed = tool.failed();
        let invoked = tool
            .target
            .clone()
            .filter(|_| tool.name == "Skill" && !failed);
        let printing = tool
            .command
            .as_deref()
            .filter(|line| self.host == HostId::Codex && !failed && line.contains("/SKILL.md"));
        let commands = printing.map(shell::parse).unwrap_or_default();
        self.recorder.call_ended(tool);
        invoked.into_iter().for_each(|name| self.skill(name));
        for path in commands.iter().flat_map(effects::skills_read) {
            let hash = skill_version::version_of_file(&self.cwd().join(path));
            self.recorder.record(EventKind::Skill(Skill {
                skill: effects::skill_name(path).into(),
                hash,
                possible_hashes: Vec::new(),
            }));
        }
        // Context is not known to reach the model from a failure's event, so the guard waits for the next.
        if failed {
            Reply::Silence
        } else {
            self.with_guard(None)
        }
    }

    fn skill(&mut self, skill: String) {
        let hash = scope::find_skill(&skill, &self.recorder.app.paths, self.cwd())
            .and_then(|path| skill_version::version_of_file(&path));
        self.recorder.record(EventKind::Skill(Skill {
            skill,
            hash,
            possible_hashes: Vec::new(),
        }));
    }

    fn cwd(&self) -> &Path {
        Path::new(self.recorder.context.cwd.as_deref().unwrap_or(""))
    }

    /// Adds the guard's words, if it has any, to what else is due.
    fn with_guard(&mut self, due: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        let limits = &recorder.app.settings.guard;
        let watching = limits.enabled && recorder.is_main() && recorder.remembers();
        let level =
            watching.then(|| ContextLevel::read(&recorder.context, &recorder.state.guard, limits));
        let (model, person) = level
            .and_then(|level| recorder.state.guard.announce(level))
            .unzip();
        match due
            .into_iter()
            .chain(model)
            .reduce(|all, next| format!("{all}\n{next}"))
        {
            Some(model) => Reply::Context { model, person },
            None => Reply::Silence,
        }
    }
}

/// Gives our logging tool the real id, and approves it. Codex sends the id to the server itself.
fn stamp(tool: &ToolCall, input: Json, host: HostId, id: &SessionId, stamp: CallerTag) -> Reply {
    if host != HostId::Claude || !tool.is_session_log() {
        return Reply::Silence;
    }
    // Any project could name a server "sesslog", so only the plugin's own tool is approved.
    Reply::CallerTag {
        input: stamp.apply(input.to_value(), id),
        approve: tool.name == crate::hosts::PLUGIN_SESSION_LOG,
    }
}
