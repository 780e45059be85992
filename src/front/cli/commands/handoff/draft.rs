use crate::features::handoff::document::notes::SLOTS;
use crate::features::handoff::draft::Draft;
use crate::features::handoff::messages::{Page, Selection};
use crate::front::cli::commands::prelude::*;

/// Gather what needs no judgment, and show the slots that the model must fill
#[derive(clap::Args)]
#[group(id = "draft")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Show this page of the user's messages; page 1 has the latest
    #[arg(long, value_name = "N", default_value_t = 1)]
    page: usize,
    /// Show one of the user's messages, uncut
    #[arg(long, value_name = "N", conflicts_with = "page")]
    message: Option<usize>,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let selection = self
            .message
            .map_or(Selection::Page(self.page), Selection::Turn);
        out.report(
            &Draft::of(app, &session, selection)?,
            |out, draft| match selection {
                Selection::Page(1) => print(out, draft),
                _ => print_messages(out, &draft.page, selection),
            },
        )
    }
}

fn print(out: &mut Out, draft: &Draft) -> Result<()> {
    say!(
        out,
        "# Handoff draft for session {}\n",
        draft.facts.session_id
    )?;
    say!(
        out,
        "What follows is saved for you. Do not repeat it in the notes. The goal and the possible \
         constraints are guesses, which a `goal` that cites a message replaces."
    )?;
    match &draft.facts.previous_handoff {
        Some(path) => say!(out, "Previous handoff: {}", path.display())?,
        None => say!(out, "Previous handoff: none")?,
    }
    say!(out, "{}", draft.preview)?;
    if let Some(body) = draft.not_carried_over() {
        say!(
            out,
            "# From the previous handoff, and not carried over: restate what still holds\n{body}"
        )?;
    }

    print_messages(out, &draft.page, Selection::Page(1))?;

    say!(out, "# Calls that a claim can cite, newest first\n")?;
    let fresh: Vec<_> = draft.calls.iter().filter(|call| !call.stale).collect();
    for call in &fresh {
        let command = text::code(&call.command, 120);
        say!(out, "- {}: {command} → {}", call.tool_use_id, call.outcome)?;
    }
    let lead = if fresh.is_empty() { "None. " } else { "\n" };
    say!(
        out,
        "{lead}Calls from before the last edit are stale. Run a check again to cite it."
    )?;

    say!(out, "\n# Slots to fill\n")?;
    say!(
        out,
        "Pipe one JSON object to `sesslog handoff save`. Each slot is a list; leave out those \
         with nothing to say.\n"
    )?;
    for (name, about) in SLOTS {
        say!(out, "- {name}: {about}")?;
    }
    Ok(())
}

fn print_messages(out: &mut Out, page: &Page, selection: Selection) -> Result<()> {
    if page.messages.is_empty() {
        return Ok(());
    }
    say!(
        out,
        "# The user's messages, each with what it led to. Only what you cite is saved\n"
    )?;
    for message in &page.messages {
        let call = message.in_reply_to.as_ref();
        let call = call.map_or(String::new(), |call| {
            format!(" (on {})", text::code(call, 80))
        });
        let cut = if message.cut { " (cut)" } else { "" };
        say!(
            out,
            "[{}]{call}{cut} {}",
            message.turn,
            text::markdown(&message.text)
        )?;
        let reply = message.reply.as_ref();
        let reply = reply.map_or(String::new(), |reply| format!("; agent: {reply}"));
        say!(
            out,
            "  → {}",
            text::markdown(&format!("{}{reply}", message.led_to))
        )?;
    }
    say!(out, "")?;
    if page.messages.iter().any(|message| message.cut) {
        say!(
            out,
            "To read a cut message whole, run this again with `--message N`.\n"
        )?;
    }
    if let Selection::Page(number) = selection
        && number < page.pages
    {
        let (pages, next) = (page.pages, number + 1);
        say!(
            out,
            "Page {number} of {pages}. For the earlier messages, run this again with `--page {next}`.\n"
        )?;
    }
    Ok(())
}
