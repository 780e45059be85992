//! The receipt as a table for a pull request. It has no prompt, output or home path.

use std::fmt::Write;

use anyhow::Result;

use super::Receipt;
use crate::analysis::judge::State;
use crate::config::App;
use crate::features::tested::{Checks, KindCheck};
use crate::model::SessionId;
use crate::privacy::Shareable;
use crate::util::text::{self, count, short_id};

pub fn markdown(app: &App, receipt: &Receipt) -> Result<Shareable<String>> {
    let page = Page {
        shows_content: app.settings.policy.keeps_content(),
    };
    let text = page.write(receipt)?;
    Ok(app.settings.policy.share_text(&text, &app.paths.home))
}

struct Page {
    /// Without it, commands and the names of files are left out.
    shows_content: bool,
}

impl Page {
    fn write(&self, receipt: &Receipt) -> Result<String> {
        let commits = receipt.commits.iter().map(|it| {
            let id = text::head(&it.commit, 7);
            (
                id,
                format!("{id} {}", text::code(&it.subject, 400)),
                &it.checks,
            )
        });
        let uncommitted = receipt.working_tree.iter();
        let uncommitted = uncommitted.map(|it| ("Uncommitted", "Uncommitted work".into(), it));
        let mut page = "| Commit | Tests | Build | Lint |\n|---|---|---|---|\n".to_owned();
        let mut notes = Vec::new();
        for (id, label, checks) in commits.chain(uncommitted) {
            let [tests, build, lint] = checks.all().map(|(_, check)| self.cell(check));
            let cells = [label, tests, build, lint].map(|cell| in_table(&cell));
            writeln!(page, "| {} |", cells.join(" | "))?;
            notes.extend(notes_on(id, checks));
        }
        notes.extend(receipt.warnings.iter().map(|it| format!("{}.", it.text)));
        if self.shows_content && !notes.is_empty() {
            writeln!(page, "\n- {}", notes.join("\n- "))?;
        }
        let sessions = receipt.sessions.iter();
        let sessions = sessions.filter(|it| !SessionId::is_of_loose_runs(&it.session_id));
        let ids = Vec::from_iter(sessions.map(|it| text::code(short_id(&it.session_id), 40)));
        page += "\n";
        if !ids.is_empty() {
            write!(
                page,
                "{} ({})",
                count(ids.len(), "agent session"),
                ids.join(", ")
            )?;
            if receipt.cost.usd.is_some() {
                write!(page, ", {} in all", receipt.cost.amount())?;
            }
            page += ". ";
        }
        Ok(
            page + "sesslog recorded these runs on the author's machine, each on that row's files, documentation aside."
        )
    }

    fn cell(&self, check: &KindCheck) -> String {
        let mut cell = match check.state {
            State::Passed => "✅ passed",
            State::Partial => "🟡 partial",
            State::Failed => "❌ failed",
            State::Unknown => "❔ unknown",
            State::NotRun => "not run",
        }
        .to_owned();
        if check.flaky {
            cell += ", flaky";
        }
        let command = check.command.as_ref().filter(|_| self.shows_content);
        let details = [
            command.map(|command| text::code(command, 60)),
            check.counts.map(|counts| counts.to_string()),
            check.ts.map(|ts| ts.utc("%F %H:%M UTC")),
        ];
        let details = Vec::from_iter(details.into_iter().flatten());
        if !details.is_empty() {
            cell += &format!("<br>{}", details.join(" · "));
        }
        cell
    }
}

fn notes_on(id: &str, checks: &Checks) -> impl Iterator<Item = String> {
    let needs_words = |it: &KindCheck| it.is_notable() && !it.is_plain();
    let all = checks.all().into_iter().filter(move |it| needs_words(it.1));
    all.map(move |(kind, check)| format!("{id}, {kind}: {}.", check.fact))
}

/// A bar ends a cell even inside a code span, unless an odd number of backslashes is before it.
fn in_table(cell: &str) -> String {
    cell.replace("\\|", "\\ |").replace('|', "\\|")
}
