use std::time::{Duration, Instant};

use super::prelude::*;
use super::status::{age, checks, detail, place, state};
use crate::features::status::{self, SessionStatus};
use crate::front::hook::input;
use crate::hosts;
use crate::util::json::Parser;
use crate::util::os;

const AFTER_HELP: &str = r#"In the host's settings.json, with the path that `command -v sesslog` prints:
  "statusLine": { "type": "command", "command": "/path/to/sesslog statusline" }"#;

const TIME_FOR_INPUT: Duration = Duration::from_millis(500);

/// Print one line for the host's status line, from its JSON on stdin
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {}

impl Args {
    /// The host shows only stdout, so that is where a problem is told.
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let mut parser = Parser::default();
        let mut bytes = Vec::new();
        let read = input::read(&mut parser, &mut bytes, Instant::now() + TIME_FOR_INPUT);
        let input = read
            .ok()
            .and_then(|()| hosts::read_status_line(parser.root(&bytes)));
        let row = input
            .ok_or("expected the host's status-line JSON on stdin")
            .and_then(|input| {
                status::for_status_line(app, input).ok_or("this session is not recorded")
            });
        match row {
            row if out.json => out.line(serde_json::to_string(&row.ok())?),
            Ok(row) => {
                let columns = os::variable("COLUMNS").and_then(|columns| columns.parse().ok());
                say!(out, "{}", fit(&line(&row), columns.unwrap_or(out.width)))
            }
            Err(problem) => say!(out, "sesslog: {problem}"),
        }
    }
}

fn line(row: &SessionStatus) -> String {
    let parts = [
        Some(place(row, 30)),
        Some(format!("{} {}", state(&row.now), age(row.now.since))),
        row.context
            .percent()
            .map(|share| format!("context {share}%")),
        Some(checks(&row.checks)),
        detail(&row.now),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    text::line(&parts.join(" · "), 400)
}
