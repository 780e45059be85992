use std::path::PathBuf;

use super::prelude::*;
use crate::features::demo;
use crate::shell;
use crate::util::files;

/// Play a made-up session into a scratch folder, and show the result
#[derive(clap::Args)]
pub struct Args {
    /// The folder to use [default: a new temporary one]
    #[arg(long)]
    dir: Option<PathBuf>,
}

/// What each step shows, and its arguments.
const TOUR: &[(&str, &[&str])] = &[
    (
        "The record: a token masked, an invented id corrected, and each pass held against the checks",
        &["show", "last"],
    ),
    ("Pass rates: a correct stop is no failure", &["stats"]),
    (
        "Failures by cause, in this session and in two weeks of earlier transcripts",
        &["errors"],
    ),
    (
        "A handoff: only a claim that a call supports stands plainly",
        &["handoff", "save", "last", "--prompt-only"],
    ),
    (
        "What keeps going wrong, with an HTML report",
        &["review", "--include-live"],
    ),
];

const NOTES: &str = r#"{"claims": [{"text": "The tests pass", "evidence": "toolu_demo11"}, {"text": "Refunds round the same way"}]}"#;

impl Args {
    pub fn run(self, out: &mut Out) -> Result<()> {
        let root = match self.dir {
            Some(folder) if !files::entries(&folder).is_empty() => {
                anyhow::bail!("{} is not empty; name a new folder", folder.display())
            }
            Some(folder) => std::path::absolute(folder)?,
            None => tempfile::Builder::new()
                .prefix("sesslog-demo-")
                .tempdir()?
                .keep(),
        };
        let paths = demo::play(&root)?;
        if out.json {
            return out.document(&serde_json::json!({ "dir": root, "session_id": demo::SESSION }));
        }
        files::replace(&root.join("notes.json"), NOTES)?;
        for (about, args) in TOUR {
            out.line(format_args!(
                "{}\n{}",
                paint(DIM, &format!("# {about}")),
                paint(ACCENT, &format!("$ sesslog {}", args.join(" ")))
            ))?;
            out.flush()?;
            let status = demo::sesslog(&paths)?
                .args(*args)
                .stdin(std::fs::File::open(root.join("notes.json"))?)
                .status()?;
            anyhow::ensure!(status.success(), "`sesslog {}` failed", args.join(" "));
            say!(out)?;
        }
        let variables = crate::hosts::variables(&paths)
            .into_iter()
            .map(|(name, path)| format!("{name}={}", shell::quote(&path.to_string_lossy())))
            .collect::<Vec<_>>();
        say!(
            out,
            "Nothing was written outside {}. To look around there:\n  {} sesslog diagnose last",
            root.display(),
            variables.join(" ")
        )?;
        say!(out, "To record your own sessions: sesslog install")
    }
}
