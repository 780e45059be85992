//! What to record and what to say at each moment of a session.

use std::path::Path;
use std::time::Instant;

use super::recorder::{Recorder, noted};
use super::words;
use crate::base::git::Checkout;
use crate::base::json::Json;
use crate::base::text;
use crate::event::{Denier, Host, Kind, Outcome, SessionId, Skill, Source, Tool, Via};
use crate::guard::{Gauge, Memory};
use crate::handoff::{checkpoint, shelf};
use crate::host::payload::{Moment, Payload};
use crate::host::reply::Reply;
use crate::host::{environment, scope, skill_text};
use crate::phases::stamp::Stamp;
use crate::settings::App;
use crate::shell::{self, effects};
use crate::store::snapshot::Snapshot;
use crate::store::trouble;

pub fn handle(app: &App, payload: Payload, deadline: Instant) -> Reply {
    let Payload { host, event_name, session_id: id, agent_id, turn, context, moment } = payload;
    let excluded = context
        .cwd
        .iter()
        .cloned()
        .chain(environment::project_folder())
        .any(|folder| app.settings.excludes(&folder));
    if matches!(moment, Moment::Start(_)) && host == Host::Claude {
        noted(app, environment::export_id(&id));
    }
    match &moment {
        Moment::Ignored => return Reply::Silence,
        Moment::Unknown => {
            let name = if event_name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                text::head(event_name, 60)
            } else {
                ""
            };
            trouble::note(&app.places, &format!("unknown hook event {name:?}; nothing was recorded"));
            return Reply::Silence;
        }
        Moment::Start(_) | Moment::AgentStart { .. } if excluded => {
            return Reply::context(words::id_line_unrecorded(&id));
        }
        Moment::CallStarting { tool, input } if excluded => {
            return stamp(tool, *input, host, &id, Stamp { agent_id, excluded });
        }
        _ if excluded => return Reply::Silence,
        _ => {}
    }

    let saves_checkpoint = matches!(moment, Moment::PreCompact(_)) && agent_id.is_none();
    let transcript = context.transcript_path.clone();
    let mut hook = Hook { recorder: Recorder::open(app, &id, agent_id, context, deadline), host };
    let reply = hook.on(moment, turn);
    hook.recorder.finish();

    // This reads the whole session, so it waits until the locks are released.
    let checkpoint =
        saves_checkpoint.then(|| noted(app, checkpoint::save(app, &id, transcript.as_deref()))).flatten();
    match (reply, checkpoint) {
        (Reply::Summariser(_), Some(checkpoint)) => {
            Reply::Summariser(words::for_summariser(&id, &checkpoint.open_phases))
        }
        (reply, _) => reply,
    }
}

struct Hook<'a> {
    recorder: Recorder<'a>,
    host: Host,
}

impl Hook<'_> {
    fn on(&mut self, moment: Moment, turn: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        match moment {
            Moment::Start(source) => return self.start(source),
            Moment::Input(input) => return self.input(input, turn),
            Moment::SkillTyped(name) => self.skill(name),
            Moment::CallStarting { tool, input } => {
                if recorder.is_main() && turn.is_some() {
                    recorder.state.turn = turn;
                }
                return self.call_starting(tool, input);
            }
            Moment::CallEnded(tool) => return self.call_ended(tool),
            Moment::Batch(calls) => {
                for call in calls {
                    if !recorder.has_recorded(call.id()) {
                        recorder.call_ended(call.tool(&recorder.app.settings));
                    }
                }
            }
            Moment::AgentStart { agent_type } => {
                recorder.record(Kind::AgentStart { agent_type });
                return Reply::context(words::id_line(recorder.id, self.host));
            }
            Moment::AgentStop => {
                recorder.close_own_calls(Outcome::Unknown);
                recorder.record(Kind::AgentStop);
            }
            Moment::PreCompact(trigger) => {
                recorder.state.compacting.retain(|agent| *agent != recorder.agent_id);
                recorder.state.compacting.push(recorder.agent_id.clone());
                recorder.record(Kind::Compact { trigger });
                if self.host == Host::Claude {
                    return Reply::Summariser(words::for_summariser(recorder.id, &[]));
                }
            }
            Moment::PostCompact(trigger) => {
                match recorder.state.compacting.iter().position(|agent| *agent == recorder.agent_id) {
                    Some(index) => drop(recorder.state.compacting.remove(index)),
                    None => recorder.record(Kind::Compact { trigger }),
                }
                self.compacted();
            }
            Moment::Interrupt { rejected } => {
                recorder.close_own_calls(if rejected { Outcome::Denied } else { Outcome::Interrupted });
                recorder.record(Kind::Interrupt);
            }
            Moment::Stop => {
                recorder.close_own_calls(Outcome::Unknown);
                recorder.state.turn = None;
                recorder.record(Kind::Stop { text: None });
            }
            Moment::End { reason } => {
                recorder.close_calls(Outcome::Unknown, |_| true);
                recorder.record(Kind::SessionEnd { reason });
            }
            Moment::Ignored | Moment::Unknown => {}
        }
        Reply::Silence
    }

    fn start(&mut self, source: Source) -> Reply {
        let recorder = &mut self.recorder;
        let (app, id) = (recorder.app, recorder.id);
        let mut said = vec![words::id_line(id, self.host)];
        let (mut commit, mut snapshot) = (None, None);
        if recorder.is_main() {
            recorder.state.told_id = true;
            if let Some(cwd) = recorder.context.cwd.clone() {
                if let Some(checkout) = Checkout::find(Path::new(&cwd)) {
                    let head = checkout.head();
                    (recorder.context.branch, commit) = (head.branch, head.commit);
                    recorder.context.repository = checkout.repository().to_str().map(Into::into);
                }
                snapshot = noted(app, Snapshot::survey(app, self.host, Path::new(&cwd)).store(app));
                if matches!(source, Source::Startup | Source::Clear) {
                    said.extend(shelf::offer(
                        &app.places,
                        recorder.context.repository.as_ref().unwrap_or(&cwd),
                    ));
                }
            }
            match source {
                Source::Compact => said.extend(checkpoint::recall(app, id, said[0].len() + 1)),
                // These were left by a process that was killed.
                _ => recorder.close_calls(Outcome::Unknown, |_| true),
            }
        }
        recorder.record(Kind::SessionStart { source, commit, snapshot });
        if source == Source::Compact {
            self.compacted();
        }
        Reply::context(said.join("\n"))
    }

    fn compacted(&mut self) {
        if self.recorder.is_main() {
            self.recorder.state.guard = Memory::after_compaction(&self.recorder.context);
        }
    }

    fn input(&mut self, mut input: Option<Kind>, turn: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        // A prompt typed in mid-turn keeps the turn's id, and the running call will still end.
        if turn.is_none() || turn != recorder.state.turn {
            recorder.close_own_calls(Outcome::Unknown);
        } else if let Some(Kind::Prompt { via: via @ Via::Typed, .. }) = &mut input {
            *via = Via::Queued;
        }
        if !recorder.is_main() {
            return Reply::Silence;
        }
        recorder.state.turn = turn;
        input.into_iter().for_each(|kind| recorder.record(kind));
        let id_line = (!std::mem::replace(&mut recorder.state.told_id, true))
            .then(|| words::id_line(recorder.id, self.host));
        self.with_guard(id_line)
    }

    fn call_starting(&mut self, tool: Tool, input: Json) -> Reply {
        let recorder = &mut self.recorder;
        if recorder.is_main()
            && recorder.remembers()
            && let Some(denial) =
                recorder.state.guard.gate(&tool, &recorder.context, &recorder.app.settings.guard)
        {
            recorder.call_ended(Tool { outcome: Outcome::Denied, denied_by: Some(Denier::Rule), ..tool });
            return denial;
        }
        let reply = stamp(
            &tool,
            input,
            self.host,
            recorder.id,
            Stamp { agent_id: recorder.agent_id.clone(), excluded: false },
        );
        recorder.call_starting(tool);
        reply
    }

    fn call_ended(&mut self, tool: Tool) -> Reply {
        let failed = tool.failed();
        let invoked = tool.target.clone().filter(|_| tool.tool == "Skill" && !failed);
        let printing = tool
            .command
            .as_deref()
            .filter(|line| self.host == Host::Codex && !failed && line.contains("/SKILL.md"));
        let commands = printing.map(shell::parse).unwrap_or_default();
        self.recorder.call_ended(tool);
        invoked.into_iter().for_each(|name| self.skill(name));
        for path in commands.iter().flat_map(effects::skills_read) {
            let hash = skill_text::version_of_file(&self.cwd().join(path));
            self.recorder.record(Kind::Skill(Skill {
                skill: effects::skill_name(path).into(),
                hash,
                could_be: Vec::new(),
            }));
        }
        // Context is not known to reach the model from a failure's event, so the guard waits for the next.
        if failed { Reply::Silence } else { self.with_guard(None) }
    }

    fn skill(&mut self, skill: String) {
        let hash = scope::find_skill(&skill, &self.recorder.app.places, self.cwd())
            .and_then(|path| skill_text::version_of_file(&path));
        self.recorder.record(Kind::Skill(Skill { skill, hash, could_be: Vec::new() }));
    }

    fn cwd(&self) -> &Path {
        Path::new(self.recorder.context.cwd.as_deref().unwrap_or(""))
    }

    /// Adds the guard's words, if it has any, to what else is due.
    fn with_guard(&mut self, due: Option<String>) -> Reply {
        let recorder = &mut self.recorder;
        let limits = &recorder.app.settings.guard;
        let watching = limits.enabled && recorder.is_main() && recorder.remembers();
        let gauge = watching.then(|| Gauge::read(&recorder.context, &recorder.state.guard, limits));
        let (model, person) = gauge.and_then(|gauge| recorder.state.guard.announce(gauge)).unzip();
        match due.into_iter().chain(model).reduce(|all, next| format!("{all}\n{next}")) {
            Some(model) => Reply::Context { model, person },
            None => Reply::Silence,
        }
    }
}

/// Gives our logging tool the real id, and approves it. Codex sends the id to the server itself.
fn stamp(tool: &Tool, input: Json, host: Host, id: &SessionId, stamp: Stamp) -> Reply {
    if host != Host::Claude || !tool.is_session_log() {
        return Reply::Silence;
    }
    // Any project could name a server "sesslog", so only the plugin's own tool is approved.
    Reply::Stamp { input: stamp.apply(input.to_value(), id), approve: tool.tool == Tool::PLUGIN_SESSION_LOG }
}
