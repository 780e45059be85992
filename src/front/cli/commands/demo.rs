use std::path::PathBuf;
use std::process::Command;

use super::prelude::*;
use crate::features::demo::{self, Demo};

/// Play a made-up session into a scratch folder, and show the result
#[derive(clap::Args)]
pub struct Args {
    /// The folder to use [default: a new temporary one]
    #[arg(long)]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, out: &mut Out) -> Result<()> {
        let demo = Demo::play(self.dir)?;
        if out.json {
            let root = demo.root.to_string_lossy();
            let json = serde_json::json!({ "dir": root, "session_id": demo::SESSION });
            return out.document(&json);
        }
        for (about, args) in demo::TOUR {
            show(out, about, &args.join(" "), demo.tour_command(args)?)?;
        }
        if which::which("git").is_ok() {
            let about = "A branch: what ran on exactly the files of each commit";
            show(out, about, "receipt", demo.branch()?)?;
        }
        let root = demo.root.display();
        say!(
            out,
            "Nothing was written outside {root}. To look around there:"
        )?;
        let diagnose = format!("sesslog diagnose {}", short_id(demo::SESSION));
        say!(out, "  {}", demo.shell_line(&diagnose))?;
        say!(out, "To record your own sessions: sesslog install")
    }
}

fn show(out: &mut Out, about: &str, args: &str, mut command: Command) -> Result<()> {
    out.line(paint(DIM, &format!("# {about}")))?;
    out.line(paint(ACCENT, &format!("$ sesslog {args}")))?;
    out.flush()?;
    // The command shares our terminal, so that it has its colours and width.
    anyhow::ensure!(command.status()?.success(), "`sesslog {args}` failed");
    say!(out)
}
