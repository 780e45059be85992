use crate::features::handoff::document::notes::SLOTS;
use crate::features::handoff::draft::Draft;
use crate::front::cli::commands::prelude::*;

/// Gather what needs no judgment, and show the slots that the model must fill
#[derive(clap::Args)]
#[group(id = "draft")]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        out.report(&Draft::of(app, &session), print)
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
        "What follows is saved for you. Do not repeat it in the notes."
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

    print_messages(out, draft)?;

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

fn print_messages(out: &mut Out, draft: &Draft) -> Result<()> {
    if draft.messages.is_empty() {
        return Ok(());
    }
    say!(
        out,
        "# The user's messages, which are not saved: put any rule that still holds in `constraints`\n"
    )?;
    for message in &draft.messages {
        let call = message.in_reply_to.as_ref();
        let call = call.map_or(String::new(), |call| {
            format!(", on {}", text::code(call, 80))
        });
        let words = text::markdown(&message.text);
        say!(out, "- turn {}{call}: {words}", message.turn)?;
    }
    if draft.messages_left_out > 0 {
        let left_out = text::count(draft.messages_left_out, "message");
        say!(
            out,
            "- Left out from the middle: {left_out}. `sesslog show` has them."
        )?;
    }
    say!(out, "")?;
    Ok(())
}
