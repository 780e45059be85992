use anstyle::Style;

use super::prelude::*;
use crate::analysis::judge::State;
use crate::features::receipt::{self, Receipt};
use crate::features::tested::{Checks, KindCheck};
use crate::model::ClaimKind;

const AFTER_HELP: &str = "Examples:
  sesslog receipt
  sesslog receipt main..HEAD --format markdown
  sesslog receipt HEAD --require tests,lint";

/// The columns before a check's details.
const INDENT: usize = 18;

/// Show what ran on exactly the files of each commit
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A range such as main..HEAD, or one commit [default: those since the default branch]
    range: Option<String>,
    /// Exit 1 unless these passed on the last commit: tests, build or lint
    #[arg(long, value_name = "KIND[,KIND]", value_delimiter = ',')]
    require: Vec<ClaimKind>,
    /// `markdown` is a table for a pull request
    #[arg(long, value_enum, conflicts_with = "json")]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let (receipt, problems) = Receipt::of(app, self.range.as_deref())?;
        match self.format {
            Some(Format::Markdown) => say!(out, "{}", *receipt::markdown(app, &receipt)?)?,
            _ => out.report(&receipt, print)?,
        }
        if receipt.commits.is_empty() && self.require.is_empty() {
            out.notice(receipt.nothing_in_range())?;
        }
        out.new_losses(app, &problems)?;
        receipt.require(&self.require)
    }
}

fn print(out: &mut Out, receipt: &Receipt) -> Result<()> {
    // The way to settle a check matters most where the branch ends.
    let last = receipt.commits.len().saturating_sub(1);
    for (at, commit) in receipt.commits.iter().enumerate() {
        let heading = format!("{} {}", text::head(&commit.commit, 7), commit.subject);
        out.line(paint(BOLD, &fit(&text::line(&heading, 400), out.width)))?;
        print_checks(out, &commit.checks, at == last)?;
    }
    if let Some(checks) = &receipt.working_tree {
        out.line(paint(BOLD, "uncommitted"))?;
        print_checks(out, checks, true)?;
    }
    for warning in &receipt.warnings {
        let id = short_id(&warning.session_id);
        let see = format!("  see sesslog show {id} --around {}", warning.n);
        out.line(format_args!(
            "\n{}",
            paint(WARN, &format!("! {}", warning.text))
        ))?;
        out.line(paint(ACCENT, &see))?;
    }
    if receipt.sessions.is_empty() {
        return Ok(());
    }
    say!(out)?;
    let columns = [
        Column::left("SESSION"),
        Column::right("COMMITS"),
        Column::right("COST"),
        Column::left("TITLE"),
    ];
    let sessions = receipt.sessions.iter().map(|it| {
        let untitled = if it.host.is_some() {
            ""
        } else {
            "(sesslog run)"
        };
        [
            short_id(&it.session_id).into(),
            it.commits.len().to_string(),
            it.cost.amount(),
            it.title.clone().unwrap_or(untitled.into()),
        ]
    });
    let total = [
        "total".into(),
        String::new(),
        receipt.cost.amount(),
        String::new(),
    ];
    let has_total = receipt.sessions.len() > 1 && receipt.cost.usd.is_some();
    out.table(columns, sessions.chain(has_total.then_some(total)))
}

/// A line for each kind that has something to show, and one for the rest.
pub fn print_checks(out: &mut Out, checks: &Checks, advises: bool) -> Result<()> {
    let mut rest = Vec::new();
    for (kind, check) in checks.all() {
        let advises = advises && (kind == ClaimKind::Tests || check.is_notable());
        if !(check.is_notable() || advises && check.settle.is_some()) {
            rest.push(kind.to_string());
            continue;
        }
        let state = check.state.to_string().replace('_', " ");
        let mut label = format!(
            "  {kind:<6} {}",
            paint(style(check), &format!("{state:<8} "))
        );
        for detail in details(check, advises) {
            for line in wrap(&text::line(&detail, 1000), out.width - INDENT, 6) {
                out.line(format_args!("{label}{line}"))?;
                label = " ".repeat(INDENT);
            }
        }
    }
    if !rest.is_empty() {
        out.line(paint(DIM, &format!("  not run: {}", rest.join(", "))))?;
    }
    Ok(())
}

fn details(check: &KindCheck, advises: bool) -> impl Iterator<Item = String> {
    let run = [
        check.command.clone(),
        check.counts.map(|counts| counts.to_string()),
        check.ts.map(|ts| ts.local("%Y-%m-%d %H:%M")),
        check.session_id.as_deref().map(|id| short_id(id).into()),
    ];
    let run = Vec::from_iter(run.into_iter().flatten()).join(" · ");
    let why = if advises { &check.reason } else { &check.fact };
    let all = [Some(run), (!check.is_plain()).then(|| why.clone())];
    all.into_iter().flatten().filter(|it| !it.is_empty())
}

fn style(check: &KindCheck) -> Style {
    match check.state {
        State::Passed if !check.flaky => GOOD,
        State::Failed => BAD,
        _ => WARN,
    }
}
