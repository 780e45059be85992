use std::path::PathBuf;

use super::prelude::*;
use crate::features::export::{self, Exporter};
use crate::store::export_file::ExportFile;
use crate::timeline::filter::Filter;

const AFTER_HELP: &str = "Examples:
  sesslog export --format jsonl --since 7d
  sesslog export --out events.jsonl --cursor events.cursor";

/// Write flat, masked rows for a team's database
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The format of the rows
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
    /// Write to this file instead of stdout; with --cursor, add to it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Go on from where the last export with this file stopped
    #[arg(long, value_name = "FILE")]
    cursor: Option<PathBuf>,
    /// Export words too: the user's prompts, refusals and answers, and each claim's quote
    #[arg(long)]
    include_prompts: bool,
    /// This machine's name in the rows [default: an anonymous hash]
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jsonl,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let Format::Jsonl = self.format;
        let filter = Filter {
            with_loose_runs: true,
            ..self.filters.resolve(None)?
        };
        let machine = self
            .machine
            .unwrap_or_else(|| export::anonymous_machine(&app.paths.data));
        let exporter = Exporter {
            app,
            filter: &filter,
            machine,
            include_prompts: self.include_prompts,
        };
        let file = match &self.out {
            Some(path) => ExportFile::open(path, self.cursor)?,
            None => ExportFile::stream(std::io::stdout(), self.cursor)?,
        };
        let (written, problems) = exporter.export(file)?;
        out.notice(format!("exported {}", count(written, "row")))?;
        out.losses(&problems)
    }
}
