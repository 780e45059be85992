use std::io::IsTerminal;
use std::time::Duration;

use super::prelude::*;
use crate::analysis::check_state::{CheckState, Checks};
use crate::features::status::{self, Now, SessionState, SessionStatus};
use crate::front::cli::table;
use crate::model::Pause;
use crate::util::time::{DAY, HOUR, MINUTE, Time};

const AFTER_HELP: &str = "Examples:
  sesslog status
  sesslog status --watch";

const REDRAW_EVERY: Duration = Duration::from_secs(2);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
/// The most columns that all but the project and the title can take.
const OTHER_COLUMNS: usize = 57;

/// List the live sessions, those that need you first
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Add the sessions that ended or were lost in the last day
    #[arg(long)]
    all: bool,
    /// Redraw every two seconds; with --json, print one array on each line
    #[arg(short, long)]
    watch: bool,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        loop {
            let rows = status::sessions(app, self.all);
            if !self.watch {
                return out.report(&rows, |out, rows| self.print(out, rows));
            }
            if out.json {
                out.line(serde_json::to_string(&rows)?)?;
            } else {
                // `out` would drop this along with the colours, under NO_COLOR.
                if std::io::stdout().is_terminal() {
                    std::io::Write::write_all(&mut std::io::stdout(), CLEAR_SCREEN.as_bytes())?;
                }
                self.print(out, &rows)?;
            }
            out.flush()?;
            std::thread::sleep(REDRAW_EVERY);
        }
    }

    fn print(&self, out: &mut Out, rows: &[SessionStatus]) -> Result<()> {
        if rows.is_empty() {
            let wider = if self.all { "`sesslog list`" } else { "--all" };
            return say!(out, "No live sessions. {wider} shows earlier ones.");
        }
        let room = out.width.saturating_sub(OTHER_COLUMNS).max(12);
        let cells = |row: &SessionStatus| {
            [
                short_id(&row.session_id).into(),
                place(row, room),
                state(&row.now).into(),
                age(row.now.since),
                or_dash(row.context.percent().map(|share| format!("{share}%"))),
                checks(&row.checks),
                row.title.clone().unwrap_or_default(),
            ]
        };
        let columns = [
            Column::left("SESSION"),
            Column::left("PROJECT"),
            Column::left("STATE"),
            Column::right("FOR"),
            Column::right("CTX"),
            Column::left("CHECKS"),
            Column::left("TITLE"),
        ];
        let lines = table::lay_out(&columns, rows.iter().map(cells).map(Vec::from), out.width);
        out.line(paint(DIM, &lines[0]))?;
        for (row, line) in rows.iter().zip(&lines[1..]) {
            out.line(paint(PLAIN, line))?;
            if let Some(detail) = detail(&row.now) {
                let is_urgent = row.now.state == SessionState::NeedsPermission;
                let detail = fit(&format!("{}{detail}", table::INDENT), out.width);
                out.line(paint(if is_urgent { WARN } else { DIM }, &detail))?;
            }
        }
        let awaits_approval = |row: &SessionStatus| {
            row.now.state == SessionState::NeedsPermission && row.now.question.is_none()
        };
        if rows.iter().any(awaits_approval) {
            let note =
                "Hosts do not report an approval, so a call that you approved may be running.";
            out.line(format_args!("\n{}", paint(DIM, note)))?;
        }
        Ok(())
    }
}

/// "shop (main)". A long name is cut so that some of the branch still shows.
pub fn place(row: &SessionStatus, room: usize) -> String {
    let project = text::line(&or_dash(row.project.as_ref()), room);
    let Some(branch) = &row.branch else {
        return fit(&project, room);
    };
    let for_branch = (branch.chars().count() + 3).min(room / 2);
    let project = fit(&project, room - for_branch);
    let left = room.saturating_sub(project.chars().count() + 3);
    format!("{project} ({})", fit(branch, left))
}

pub fn state(now: &Now) -> &'static str {
    match now.state {
        SessionState::NeedsPermission if now.question.is_some() => "needs an answer",
        SessionState::NeedsPermission => "needs permission",
        SessionState::Waiting => "waiting",
        SessionState::Working => "working",
        SessionState::Lost => "lost",
        SessionState::Ended => "ended",
    }
}

/// At most three characters, up to 99 days.
pub fn age(since: Time) -> String {
    match Time::now().since(since).max(0) {
        millis @ ..MINUTE => format!("{}s", millis / 1000),
        millis @ MINUTE..HOUR => format!("{}m", millis / MINUTE),
        millis @ HOUR..DAY => format!("{}h", millis / HOUR),
        millis => format!("{}d", millis / DAY),
    }
}

pub fn checks(checks: &Checks) -> String {
    let words = match (checks.state, checks.since) {
        (CheckState::Red, Some(at)) if at < Time::ago(DAY) => &format!("red for {}", age(at)),
        (CheckState::Red, Some(at)) => &format!("red since {}", at.local("%H:%M")),
        (CheckState::Red, None) => "red",
        (CheckState::TestsGreen, _) if checks.is_partial() => "some tests green",
        (CheckState::TestsGreen, _) => "tests green",
        (CheckState::ChecksGreen, _) => "checks green",
        (CheckState::EditedSince, _) => "edited since",
        (CheckState::Unclear, _) => "result unclear",
        (CheckState::NotRun, _) if checks.has_edits => "not checked",
        (CheckState::NotRun, _) => "no checks",
        (CheckState::Unknown, _) => "checks unknown",
    };
    words.to_owned()
}

/// The current call or question, the work in the background, or why a turn was cut short.
pub fn detail(now: &Now) -> Option<String> {
    let subject = now.question.as_ref().or(now.call.as_ref());
    if now.state == SessionState::NeedsPermission {
        let asked = format!("asked at {}", now.since.local("%H:%M"));
        return Some(subject.map_or(asked.clone(), |subject| format!("{asked}: {subject}")));
    }
    let background = || format!("in the background: {}", now.background.join(", "));
    match now.cause {
        Some(Pause::Interrupted) => Some("you interrupted the turn".into()),
        Some(Pause::ApiError) => Some("an API error ended the turn".into()),
        _ if now.background.is_empty() => subject.cloned(),
        Some(_) => Some(format!("asked you a question; {}", background())),
        None => Some(background()),
    }
}
