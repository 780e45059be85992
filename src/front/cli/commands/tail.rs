use super::prelude::*;
use crate::features::tail::Tail;
use crate::front::cli::timeline::Printer;

const AFTER_HELP: &str = "Examples:
  sesslog tail last -f";

/// Print the end of a session's log, and follow it
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Keep printing events as they are logged
    #[arg(short, long)]
    follow: bool,
    /// Start with this many events
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let session = self.session.load(app)?;
        let mut printer = Printer {
            cwd: session.context.cwd.clone(),
            ..Default::default()
        };
        let mut tail = Tail::new(app, session, self.limit);
        if self.follow {
            tail.start_following()?;
        }
        loop {
            for entry in tail.entries() {
                if out.json {
                    out.line(serde_json::to_string(&entry)?)?;
                } else {
                    printer.print(out, &entry)?;
                }
            }
            if !self.follow {
                return out.losses(&tail.session.problems);
            }
            out.flush()?;
            tail.wait_for_more()?;
        }
    }
}
