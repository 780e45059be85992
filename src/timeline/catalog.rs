//! Finding sessions, and reading many of them in parallel.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::filter::Filter;
use super::{Hidden, Session, SessionFiles, current};
use crate::config::App;
use crate::hosts::{self, ReadOptions};
use crate::model::{self, SessionId};
use crate::store::log;
use crate::util::git::Checkout;
use crate::util::jsonl::{self, ReadProblems};
use crate::util::progress::Progress;
use crate::util::time::Time;
use crate::util::{files, real_path, text};

/// Every session with a record that changed since then, by id.
fn list(app: &App, since: Option<Time>, problems: &mut ReadProblems) -> Vec<SessionFiles> {
    let mut by_id = BTreeMap::new();
    let transcripts = hosts::ALL.map(|host| host.transcripts.find(&app.paths, since, problems));
    for files in transcripts
        .into_iter()
        .flatten()
        .filter(|files| since.is_none() || files.modified() >= since)
    {
        let id = files.id().to_owned();
        by_id.insert(
            id.clone(),
            SessionFiles {
                log: log_of(app, &id),
                id,
                files: Some(files),
            },
        );
    }
    for path in files::entries(&app.paths.logs())
        .into_iter()
        .filter(|path| files::modified(path) >= since)
    {
        if let Some(id) = files::name(&path).strip_suffix(".jsonl").map(String::from) {
            by_id.entry(id.clone()).or_insert(SessionFiles {
                id,
                log: Some(path),
                files: None,
            });
        }
    }
    by_id.into_values().collect()
}

fn log_of(app: &App, id: &str) -> Option<std::path::PathBuf> {
    Some(app.paths.log(&SessionId::new(id)?)).filter(|path| path.is_file())
}

/// Whether a host has told us of this session, or kept a transcript of it.
pub fn is_known(app: &App, id: &SessionId) -> bool {
    app.paths.log(id).exists()
        || app.paths.state(id).exists()
        || list(app, None, &mut ReadProblems::default())
            .iter()
            .any(|found| found.id == id.as_str())
}

/// The session with exactly this id. `transcript` is where the host last said that it is.
pub fn by_id(app: &App, id: &str, transcript: Option<&str>) -> Result<Session> {
    load_by_id(app, id, transcript, ReadOptions::new(&app.settings))
}

/// Like [`by_id`], but of a long session only a part that holds its latest `events`. The time
/// that this takes does not grow with the session.
pub fn latest_part(
    app: &App,
    id: &SessionId,
    transcript: Option<&str>,
    events: usize,
) -> Result<Session> {
    let since = jsonl::time_before_last(&app.paths.log(id), events);
    load_by_id(
        app,
        id.as_str(),
        transcript,
        ReadOptions {
            since,
            ..ReadOptions::new(&app.settings)
        },
    )
}

/// The last `bytes` of a session's log, without its transcript. `now` stands in for the context
/// that the rest of the log has. `None` if the session is excluded.
pub fn end_of_log(app: &App, id: &SessionId, bytes: u64, now: &model::Context) -> Option<Session> {
    let path = app.paths.log(id);
    let from = path
        .metadata()
        .map_or(0, |log| log.len().saturating_sub(bytes));
    let log = log::read_after(&path, &app.settings.policy, from);
    let context = if from == 0 { log.context } else { now.clone() };
    Some(Session {
        id: id.to_string(),
        log: Some(path),
        context: app.settings.policy.load(context)?,
        events: log.events,
        is_partial: from > 0,
        ..Session::default()
    })
}

/// The ends of the newest logs, other than `own`, that hold this text. A hook can wait for that.
pub fn recent_logs_with(app: &App, text: &str, own: &str) -> Vec<Session> {
    const NEWEST: usize = 20;
    const BYTES: u64 = 1 << 20;
    let mut logs = files::entries(&app.paths.logs());
    logs.sort_by_cached_key(|path| std::cmp::Reverse(files::modified(path)));
    let holding = (logs.iter().take(NEWEST)).filter(|path| log::end_holds(path, BYTES, text));
    let ids = holding.filter_map(|path| SessionId::new(files::name(path).strip_suffix(".jsonl")?));
    let others = ids.filter(|id| id.as_str() != own);
    let read = |id| end_of_log(app, &id, BYTES, &model::Context::default());
    others.filter_map(read).collect()
}

/// What a command about one session goes on to write, such as a handoff, must not hold its secrets.
fn open(app: &App, found: &SessionFiles, options: ReadOptions) -> Result<Session> {
    let session = found.load_with(options, &app.paths)?;
    app.settings.policy.recall(session.secret_marks.clone());
    Ok(session)
}

fn load_by_id(
    app: &App,
    id: &str,
    transcript: Option<&str>,
    options: ReadOptions,
) -> Result<Session> {
    let load = |found: &SessionFiles| open(app, found, options);
    let files = transcript
        .map(Path::new)
        .filter(|path| super::load::is_transcript_of(path, id))
        .and_then(|path| hosts::transcript_at(path, &app.paths));
    let direct = SessionFiles {
        id: id.to_owned(),
        log: log_of(app, id),
        files,
    };
    // The log usually names the transcript, which saves a search of every project.
    let session = load(&direct);
    let is_settled = match &session {
        Ok(session) => session.transcript.is_some(),
        Err(error) => error.downcast_ref() != Some(&Hidden::UnknownFolder),
    };
    if is_settled {
        return session;
    }
    match list(app, None, &mut ReadProblems::default())
        .into_iter()
        .find(|found| found.id == id)
    {
        Some(found) if found.files.is_some() => load(&found),
        _ if direct.log.is_some() || direct.files.is_some() => session,
        _ => bail!(
            "there is no log or transcript of session {}; \
             `sesslog list` shows those that there are",
            text::line(id, 80)
        ),
    }
}

/// The session that a command line names by id, unique prefix, `last` or path.
/// The session with a name, or with no name the current one.
pub fn resolve(app: &App, name: Option<&str>) -> Result<Session> {
    resolve_with(app, name, ReadOptions::new(&app.settings))
}

pub fn resolve_with(app: &App, name: Option<&str>, options: ReadOptions) -> Result<Session> {
    let load = |found: &SessionFiles| open(app, found, options);
    let Some(name) = name else {
        let current = current::session(app)?
            .context("not inside a session; name one by its id, or use `last`")?;
        return load_by_id(app, current.id.as_str(), None, options);
    };
    if log_of(app, name).is_some() {
        return load_by_id(app, name, None, options);
    }
    let path = Path::new(name);
    if path.is_file() && SessionId::new(name).is_none() {
        let Some(found) = at_path(app, &std::path::absolute(path)?) else {
            bail!(
                "{} is not recognised: it is neither a sesslog log nor a transcript of a known \
                 host ({}); `sesslog list --all` shows the sessions that can be read",
                text::line(name, 200),
                hosts::ALL.map(|host| host.info.title).join(", ")
            );
        };
        return load(&found);
    }
    if name == "last" {
        return latest_here(app, options)
            .or_else(|| latest_among(app, usize::MAX, options, |_| true))
            .inspect(|session| app.settings.policy.recall(session.secret_marks.clone()))
            .with_context(|| format!("there are no sessions yet; {}", looked_in(app)));
    }
    let is_named = |id: &str| {
        id.get(..name.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    let mut all = list(app, None, &mut ReadProblems::default());
    let threads = all
        .iter()
        .filter_map(|found| found.files.as_ref())
        .flat_map(|files| files.threads());
    let threads: Vec<_> = threads
        .filter(|(id, _)| is_named(id))
        .filter_map(|(_, path)| at_path(app, path))
        .collect();
    all.retain(|found| is_named(&found.id));
    // A subagent's id can begin like its parent's, and the parent is what a prefix means.
    if all.is_empty() {
        all = threads;
    }
    if all.iter().any(|found| found.id.len() == name.len()) {
        all.retain(|found| found.id.len() == name.len());
    }
    if all.len() > 1 {
        all.retain(|found| app.settings.policy.exclusions().is_empty() || found.load(app).is_ok());
    }
    match all.as_slice() {
        [only] => load(only),
        [] => bail!(
            "no session or file matches {:?}; `sesslog list --all` shows the sessions",
            text::line(name, 200)
        ),
        many => {
            let ids: Vec<_> = many
                .iter()
                .take(20)
                .map(|found| found.id.as_str())
                .collect();
            bail!(
                "{name:?} matches {} sessions; give more of the id:\n  {}",
                many.len(),
                ids.join("\n  ")
            )
        }
    }
}

fn at_path(app: &App, path: &Path) -> Option<SessionFiles> {
    if log::is_log(path) {
        let id = files::name(path).trim_end_matches(".jsonl").to_owned();
        return Some(SessionFiles {
            id,
            log: Some(path.to_owned()),
            files: None,
        });
    }
    let files = hosts::transcript_at(path, &app.paths)?;
    Some(SessionFiles {
        id: files.id().to_owned(),
        log: log_of(app, files.id()),
        files: Some(files),
    })
}

/// The session with the latest event. File times only say which need not be read.
pub fn latest(app: &App, wanted: impl Fn(&Session) -> bool) -> Option<Session> {
    latest_among(app, usize::MAX, ReadOptions::new(&app.settings), wanted)
}

/// The latest session of the current worktree. Only recent ones are searched, since each is read.
fn latest_here(app: &App, options: ReadOptions) -> Option<Session> {
    const RECENT: usize = 30;
    let top = |folder: &Path| Some(Checkout::find(&real_path::of(folder).ok()?)?.root);
    let here = top(&std::env::current_dir().ok()?)?;
    latest_among(app, RECENT, options, |session| {
        let folders = [session.latest_context().cwd, session.context.cwd.clone()];
        let own = folders
            .iter()
            .flatten()
            .find_map(|folder| top(Path::new(folder)));
        own.as_ref() == Some(&here)
    })
}

fn latest_among(
    app: &App,
    newest: usize,
    options: ReadOptions,
    wanted: impl Fn(&Session) -> bool,
) -> Option<Session> {
    let mut all = list(app, None, &mut ReadProblems::default());
    all.retain(|found| !SessionId::is_of_loose_runs(&found.id));
    all.sort_by_cached_key(|found| std::cmp::Reverse(found.modified()));
    let mut latest: Option<Session> = None;
    for found in all.into_iter().take(newest) {
        if latest
            .as_ref()
            .is_some_and(|latest| latest.ended() > found.modified())
        {
            break;
        }
        if let Some(session) = found.load_with(options, &app.paths).ok().filter(|session| {
            wanted(session)
                && latest
                    .as_ref()
                    .is_none_or(|latest| session.ended() > latest.ended())
        }) {
            latest = Some(session);
        }
    }
    latest
}

pub fn looked_in(app: &App) -> String {
    let folders = [app.paths.logs()]
        .into_iter()
        .chain(hosts::ALL.map(|host| host.info.folders.transcripts(&app.paths)));
    let folders = folders.map(|folder| {
        format!(
            "{}{}",
            folder.display(),
            if folder.is_dir() { "" } else { " (missing)" }
        )
    });
    format!("looked in {}", folders.collect::<Vec<_>>().join(", "))
}

/// Reads the sessions that pass the filter, and gives `consume` an extract of each, in order of id.
///
/// Only a few sessions are in memory at once. Returns what could not be read.
pub fn scan<T: Send>(
    app: &App,
    filter: &Filter,
    extract: impl Fn(Session) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<()>,
) -> Result<ReadProblems> {
    let mut losses = ReadProblems::default();
    let with_losses = |session: Session| (session.problems.clone(), extract(session));
    let mut problems = scan_some(
        app,
        filter,
        |_| true,
        with_losses,
        |(own, extract)| {
            losses.add(&own);
            consume(extract)
        },
    )?;
    problems.add(&losses);
    Ok(problems)
}

/// [`scan`], for only the sessions whose files are `worth_reading`.
///
/// Returns only the problems that left no session to extract from.
pub fn scan_some<T: Send>(
    app: &App,
    filter: &Filter,
    worth_reading: impl Fn(&SessionFiles) -> bool + Sync,
    extract: impl Fn(Session) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<()>,
) -> Result<ReadProblems> {
    let mut problems = ReadProblems::default();
    let mut all = list(app, filter.period.since, &mut problems);
    all.retain(|found| found.log.is_some() || !filter.logged_only);
    all.retain(|found| filter.with_loose_runs || !SessionId::is_of_loose_runs(&found.id));
    all.retain(|found| {
        filter
            .host
            .as_ref()
            .zip(found.files.as_ref())
            .is_none_or(|(host, files)| files.host() == *host)
    });

    if filter.newest_first {
        all.sort_by_cached_key(|found| std::cmp::Reverse(found.modified()));
    }

    let options = ReadOptions {
        detail: filter.detail,
        passages: filter.passages,
        ..ReadOptions::new(&app.settings)
    };
    let mut progress = Progress::new(all.len());
    for batch in all.chunks(64) {
        let extracts: Vec<_> = batch
            .par_iter()
            .with_max_len(1)
            .filter(|found| worth_reading(found))
            .map(|found| {
                let mut session = match found.load_with(options, &app.paths) {
                    Err(Hidden::UnknownFolder) => {
                        let hidden = ReadProblems {
                            hidden_sessions: 1,
                            ..Default::default()
                        };
                        return (Some(hidden), None);
                    }
                    loaded => loaded.ok(),
                };
                // An unreadable file has no events to pass a filter, and must still be reported.
                let lost = session.take_if(|session| {
                    session.events.is_empty() && session.problems.unreadable_files > 0
                });
                let session = session.filter(|session| filter.passes(session));
                (lost.map(|lost| lost.problems), session.map(&extract))
            })
            .collect();
        progress.advance(batch.len());
        for (losses, extract) in extracts {
            problems.add(&losses.unwrap_or_default());
            extract.map_or(Ok(()), &mut consume)?;
        }
    }
    Ok(problems)
}

/// [`scan`], for extracts that are small enough to keep.
pub fn collect<T: Send>(
    app: &App,
    filter: &Filter,
    extract: impl Fn(Session) -> T + Sync,
) -> Result<(Vec<T>, ReadProblems)> {
    let mut all = Vec::new();
    let problems = scan(app, filter, extract, |one| {
        all.push(one);
        Ok(())
    })?;
    Ok((all, problems))
}
