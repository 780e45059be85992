//! Watching the exit codes on a call's line, from its start to its end.

use super::recorder::Recorder;
use crate::config::App;
use crate::hosts::{ShellAccess, StartingCall};
use crate::model::{EventKind, Exit, Outcome, SessionId, ToolCall};
use crate::shell::watch::{self, Plan};
use crate::store::error_log::or_note;
use crate::store::state::State;
use crate::store::watches::{self, Watch};

const MOST_WATCHES: usize = 32;
const LONGEST_LINE: usize = 4000;

fn is_on(app: &App) -> bool {
    cfg!(unix) && app.settings.judge.exit_codes && app.settings.policy.keeps_content()
}

/// The code that a host's shell is to run before each call.
pub fn loader(app: &App, id: &SessionId) -> Option<String> {
    watch::loader(&app.paths.watch_script(), &app.paths.watch_list(id)).filter(|_| is_on(app))
}

pub struct Watcher<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
}

impl Watcher<'_> {
    pub fn start(&self, recorder: &mut Recorder, starting: &StartingCall, shell: &ShellAccess) {
        if !is_on(self.app) || !recorder.keeps_state() {
            return;
        }
        let Some(watch) = self.watch_for(starting, shell, recorder.context.cwd.as_deref()) else {
            return;
        };
        let watches = &mut recorder.state.watches;
        let same_id = watches.extract_if(.., |old| old.tool_use_id == watch.tool_use_id);
        same_id.for_each(Watch::discard);
        watches.push(watch);
        let excess = watches.len().saturating_sub(MOST_WATCHES);
        watches.drain(..excess).for_each(Watch::discard);
        self.publish(&recorder.state);
    }

    fn watch_for(
        &self,
        starting: &StartingCall,
        shell: &ShellAccess,
        cwd: Option<&str>,
    ) -> Option<Watch> {
        let settings = &self.app.settings;
        let call = &starting.call;
        let line = call
            .command
            .as_deref()
            .filter(|line| line.len() <= LONGEST_LINE)?;
        if call.name != shell.tool || settings.policy.exclusions().covers_call(call, cwd) {
            return None;
        }
        // The line itself says whether to watch. What is kept comes from its masked form.
        Plan::of(line, &settings.checks)?;
        let stored = settings.policy.store(call.clone())?.into_inner().command?;
        let typed = starting.input.get("command").text()?;
        Some(Watch {
            tool_use_id: call.tool_use_id.clone()?,
            in_background: false,
            plan: Plan::of(&stored, &settings.checks)?,
            marks: (shell.marks)(common_ends(&typed, &stored)),
            notes: or_note(
                &self.app.paths,
                watches::new_notes(&self.app.paths, shell.scratch),
            )?,
        })
    }

    pub fn call_ended(&self, state: &mut State, call: &mut ToolCall) {
        let Some(id) = &call.tool_use_id else { return };
        if !call.background {
            call.exits = self.finish(state, id, call.outcome, call.exit_code);
        } else if let Some(watch) = state.watches.iter_mut().find(|it| it.tool_use_id == *id) {
            watch.in_background = true;
        }
    }

    pub fn background_ended(&self, state: &mut State, event: &mut EventKind) {
        if let EventKind::Background {
            tool_use_id,
            outcome,
            exit_code,
            exits,
        } = event
        {
            *exits = self.finish(state, tool_use_id, *outcome, *exit_code);
        }
    }

    fn finish(
        &self,
        state: &mut State,
        id: &str,
        outcome: Outcome,
        code: Option<i32>,
    ) -> Vec<Exit> {
        let Some(at) = state.watches.iter().position(|it| it.tool_use_id == id) else {
            return Vec::new();
        };
        let watch = state.watches.remove(at);
        // On a line that was stopped, a program's code may only be its answer to the signal.
        let ran_to_its_end = match code {
            // A shell's codes for SIGHUP, SIGINT, SIGKILL and SIGTERM.
            Some(code) => outcome != Outcome::Interrupted && !matches!(code, 129 | 130 | 137 | 143),
            None => outcome == Outcome::Ok,
        };
        let exits = ran_to_its_end.then(|| watch.exits());
        watch.discard();
        self.publish(state);
        exits.unwrap_or_default()
    }

    /// Drops the watches on calls that were closed with no result, and all at the session's end.
    pub fn tidy(&self, state: &mut State, session_ended: bool) {
        let is_over = |watch: &mut Watch| {
            let mut open = state.open_calls.iter().map(|open| &open.call.tool_use_id);
            let is_open = open.any(|id| id.as_ref() == Some(&watch.tool_use_id));
            session_ended || !is_open && !watch.in_background
        };
        let over = state.watches.extract_if(.., is_over);
        if over.map(Watch::discard).count() > 0 {
            self.publish(state);
        }
    }

    fn publish(&self, state: &State) {
        let paths = &self.app.paths;
        or_note(paths, watches::publish(paths, self.id, &state.watches));
    }
}

/// How a line begins and ends, short of anything that was masked or left out of its stored form.
/// A line that is stored whole has no end apart from its beginning.
fn common_ends<'a>(typed: &'a str, stored: &str) -> (&'a str, Option<&'a str>) {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b)
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    }
    let (start, rest) = typed.split_at(shared(typed.chars(), stored.chars()));
    let end = shared(rest.chars().rev(), stored[start.len()..].chars().rev());
    (start, (typed != stored).then(|| &rest[rest.len() - end..]))
}
