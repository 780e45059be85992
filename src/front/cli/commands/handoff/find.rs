use crate::features::handoff::find::unsaved::Form;
use crate::features::handoff::find::{self, Found};
use crate::front::cli::commands::prelude::*;

/// Find a handoff by its words, in every repository and in transcripts
#[derive(clap::Args)]
#[group(id = "find")]
pub struct Args {
    /// All must occur in the handoff or in its repository's path, in any case
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// Print each handoff whole
    #[arg(long)]
    full: bool,
    /// The most handoffs to show
    #[arg(long, value_name = "N", default_value = "10")]
    limit: std::num::NonZeroUsize,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let (mut found, problems) = find::find(app, &self.words)?;
        let total = found.len();
        found.truncate(self.limit.get());
        out.report(&found, |out, found| {
            found.iter().try_for_each(|one| print(out, one, self.full))
        })?;
        if total == 0 {
            out.notice("no handoff holds all of these words; try fewer, or `sesslog search`")?;
        } else if total > found.len() {
            let shown = found.len();
            out.notice(format!("{shown} of {total}; add a word, or raise --limit"))?;
        }
        out.new_losses(app, &problems)
    }
}

fn print(out: &mut Out, found: &Found, full: bool) -> Result<()> {
    let state = match found.form {
        Form::Saved => or_dash(found.status),
        Form::PromptOnly => "prompt-only".into(),
        Form::Reply => "reply".into(),
    };
    let heading = format!(
        "{}  {state}  {}  session {}",
        or_dash(found.created.map(|time| time.local("%Y-%m-%d %H:%M"))),
        or_dash(found.repository.as_ref()),
        or_dash(found.session_id.as_deref().map(short_id))
    );
    out.line(paint(BOLD, &heading))?;
    let line = found.line.map(|line| format!(":{line}"));
    let place = format!("  {}{}", found.path.display(), line.unwrap_or_default());
    out.line(paint(DIM, &place))?;
    if full {
        say!(out, "\n{}\n", found.text.trim_end())
    } else {
        say!(out, "  {}", found.excerpt)
    }
}
