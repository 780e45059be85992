use crate::features::handoff::loose_ends::{LooseEnds, Repository, Verdict};
use crate::front::cli::commands::prelude::*;

/// How many items of one kind are printed. JSON has them all.
const MOST_SHOWN: usize = 20;

/// List what would be lost with this machine, in each repository that a session touched
#[derive(clap::Args)]
#[group(id = "loose-ends")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        out.report(&LooseEnds::of(app, &session), print)
    }
}

fn print(out: &mut Out, ends: &LooseEnds) -> Result<()> {
    for repository in &ends.repositories {
        print_repository(out, repository)?;
    }
    for (title, label, items) in [
        ("In no repository", "written", &ends.outside_git),
        ("Could not be examined", "not seen", &ends.not_seen),
    ] {
        if !items.is_empty() {
            out.line(paint(BOLD, title))?;
            print_items(out, label, items)?;
            say!(out)?;
        }
    }
    let found = count(ends.count(), "loose end");
    out.line(match ends.verdict {
        Verdict::Clean => paint(GOOD, "clean"),
        Verdict::Unknown => paint(WARN, "unknown: nothing was found, but not all was seen"),
        Verdict::LooseEnds if ends.not_seen.is_empty() => paint(WARN, &found),
        Verdict::LooseEnds => paint(WARN, &format!("{found}, and not all was seen")),
    })
}

fn print_repository(out: &mut Out, repository: &Repository) -> Result<()> {
    let branch = repository.branch.as_deref().unwrap_or("no branch");
    let no_remote = repository.complete && repository.remotes.is_empty();
    let remote = if no_remote { ", no remote" } else { "" };
    let title = format!("{} ({branch}{remote})", repository.path);
    out.line(paint(BOLD, &title))?;
    let commits = repository.unpushed.iter();
    let commits: Vec<_> = commits
        .map(|commit| format!("{} {} ({})", commit.id, commit.subject, commit.branch))
        .collect();
    print_items(out, "dirty", &repository.dirty)?;
    print_items(out, "stash", &repository.stashes)?;
    print_items(out, "unpushed", &commits)?;
    print_items(out, "ignored", &repository.ignored)?;
    if !repository.complete {
        say!(out, "  not fully examined")?;
    } else if repository.count() == 0 {
        say!(out, "  nothing")?;
    }
    say!(out)
}

fn print_items(out: &mut Out, label: &str, items: &[String]) -> Result<()> {
    for item in items.iter().take(MOST_SHOWN) {
        say!(out, "  {label:<8}  {}", text::line(item, 600))?;
    }
    if let more @ 1.. = items.len().saturating_sub(MOST_SHOWN) {
        say!(out, "  {label:<8}  and {more} more, which --json lists")?;
    }
    Ok(())
}
