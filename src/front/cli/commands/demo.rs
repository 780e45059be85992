use std::path::PathBuf;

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
            out.line(paint(DIM, &format!("# {about}")))?;
            out.line(paint(ACCENT, &format!("$ sesslog {}", args.join(" "))))?;
            out.flush()?;
            // The command shares our terminal, so that it has its colours and width.
            let status = demo.tour_command(args)?.status()?;
            anyhow::ensure!(status.success(), "`sesslog {}` failed", args.join(" "));
            say!(out)?;
        }
        let root = demo.root.display();
        say!(
            out,
            "Nothing was written outside {root}. To look around there:"
        )?;
        say!(out, "  {}", demo.shell_line("sesslog diagnose last"))?;
        say!(out, "To record your own sessions: sesslog install")
    }
}
