//! Which sessions are live, and which of them need the person.

mod now;

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::fingerprint;
use super::guard::ContextLevel;
use crate::analysis::check_state::{CheckState, Checks};
use crate::config::App;
use crate::facts::Facts;
use crate::facts::checks::LOOKBACK;
use crate::hosts::StatusLineInput;
use crate::model::{Context, HostId, Outcome, SessionId};
use crate::store::activity::Stage;
use crate::store::state::State;
use crate::timeline::{Session, catalog};
use crate::util::git::Checkout;
use crate::util::time::{DAY, Time};
use crate::util::{files, text};
pub use now::{Now, SessionState};

/// A session is left out after this long a silence, unless its process is known to be running.
const LONGEST_SILENCE: i64 = DAY;

/// The bytes at a log's end that a status line is made from.
const STATUS_LINE_TAIL: u64 = 64 << 10;
/// How much of a log is read for the list, where a session has no transcript.
const LOG_TAIL: u64 = 2 << 20;

#[derive(Serialize)]
pub struct SessionStatus {
    pub session_id: String,
    /// `None` in a status line, which does not read enough to know it.
    pub title: Option<String>,
    #[serde(flatten)]
    pub now: Now,
    pub host: Option<HostId>,
    /// The host's process. Without one, a killed session cannot be told from a live one.
    pub pid: Option<u32>,
    pub cwd: Option<String>,
    /// The end of `repository`, long enough to tell it from the others in the list.
    pub project: Option<String>,
    #[serde(skip)]
    repository: Option<String>,
    pub branch: Option<String>,
    pub context: ContextLevel,
    pub checks: Checks,
}

/// The live sessions, and with `all` those that ended or were lost lately. The one that has needed
/// the person longest is first.
pub fn sessions(app: &App, all: bool) -> Vec<SessionStatus> {
    let mut rows: Vec<_> = Vec::from_iter(State::ids(&app.paths))
        .par_iter()
        .filter_map(|id| session(app, id, files::modified(&app.paths.state(id))?, all))
        .collect();
    rows.sort_by_key(|row| {
        let Now { state, since, .. } = row.now;
        (state, if state.is_live() { since.0 } else { -since.0 })
    });
    let folders: Vec<_> = rows.iter().map(|row| row.repository.clone()).collect();
    let labels = text::folder_labels(folders.iter().flatten().map(String::as_str));
    for row in &mut rows {
        row.project = row.repository.as_deref().map(|it| labels[it].into());
    }
    rows
}

fn session(app: &App, id: &SessionId, heard: Time, all: bool) -> Option<SessionStatus> {
    let is_recent = heard >= Time::ago(LONGEST_SILENCE);
    let mut state = State::peek(&app.paths, id);
    let has_ended = state.activity.stage == Stage::Ended;
    let process = state.activity.process.take().filter(|_| !has_ended);
    let is_running = process.as_ref().and_then(|process| process.is_running());
    let is_lost = is_running == Some(false);
    let is_live = is_running.unwrap_or(!has_ended && is_recent);
    let is_listed = is_live || all && is_recent;
    if !is_listed {
        return None;
    }

    let context = Context::clone(&*app.settings.policy.load(state.context.clone())?);
    let transcript = context.transcript_path.as_deref();
    let session = match transcript.filter(|path| Path::new(path).is_file()) {
        Some(path) => {
            now::catch_up(&mut state, Path::new(path));
            catalog::latest_part(app, id, transcript, LOOKBACK).ok()?
        }
        // A new session has no transcript yet, and a search for one would visit all the others.
        None => catalog::end_of_log(app, id, LOG_TAIL, &context)?,
    };
    drop_settled_requests(&mut state, &session);
    let now = if is_lost {
        Now::new(SessionState::Lost, heard)
    } else {
        Now::of(&state, &app.settings.policy)?
    };
    let checks_in = |session: &Session| match now.state.is_live() {
        true => Checks::at_end(&fingerprint::facts_now(app, session)),
        false => Checks::at_end(&Facts::of(session, &app.settings)),
    };
    let mut checks = checks_in(&session);
    let mut title = session.title();
    // The part that was not read has the first request, and may hold a failure that was never run
    // again.
    let is_green = checks.state == CheckState::TestsGreen;
    if session.is_partial && (is_green || session.host_title.text.is_empty()) {
        let whole = catalog::by_id(app, id.as_str(), None).ok()?;
        checks = checks_in(&whole);
        title = whole.title();
    }
    let level = ContextLevel::read(&context, &state.guard, &app.settings.guard);
    Some(SessionStatus {
        title,
        pid: process.filter(|_| is_running.is_some()).map(|own| own.pid),
        ..SessionStatus::new(app, id, now, context, level, checks)
    })
}

/// A call that fails may fire no closing hook, but the transcript has its result.
fn drop_settled_requests(state: &mut State, session: &Session) {
    state.activity.requests.retain(|request| {
        !session.tools().any(|(index, call)| {
            call.outcome != Outcome::Unknown
                && request.call_id().is_some()
                && request.call_id() == call.tool_use_id.as_deref()
                && session.events[index].ts >= Some(request.at)
        })
    });
}

/// One session, for its own host to show. The time that this takes does not grow with the session,
/// and it never runs the fingerprint. `None` if the session is not recorded.
pub fn for_status_line(app: &App, input: StatusLineInput) -> Option<SessionStatus> {
    let id = &input.session_id;
    let mut state = State::peek(&app.paths, id);
    let mut context = input.context;
    context.fill(&state.context);
    if let Some(transcript) = &context.transcript_path {
        now::catch_up(&mut state, Path::new(transcript));
    }
    let policy = &app.settings.policy;
    let now = Now::of(&state, policy)?;
    let session = catalog::end_of_log(app, id, STATUS_LINE_TAIL, &context)?;
    let checks = Checks::at_end(&Facts::of(&session, &app.settings));
    let level = ContextLevel::of(&input.usage, &context, &app.settings.guard);
    let context = Context::clone(&*policy.load(context)?);
    Some(SessionStatus::new(app, id, now, context, level, checks))
}

impl SessionStatus {
    fn new(
        app: &App,
        id: &SessionId,
        now: Now,
        context: Context,
        level: ContextLevel,
        checks: Checks,
    ) -> Self {
        // The log has the branch that the session started on, which it may have left.
        let cwd = context.cwd.as_deref().filter(|_| now.state.is_live());
        let branch = match cwd.and_then(|cwd| Checkout::find(Path::new(cwd))) {
            Some(checkout) => checkout
                .branch()
                .map(|name| app.settings.policy.mask(&name)),
            None => context.branch,
        };
        let repository = context.repository.or(context.cwd.clone());
        Self {
            session_id: id.to_string(),
            title: None,
            now,
            host: context.host,
            pid: None,
            project: repository.as_deref().map(|it| text::basename(it).into()),
            repository,
            cwd: context.cwd,
            branch,
            context: level,
            checks,
        }
    }
}
