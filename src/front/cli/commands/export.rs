use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;

use super::prelude::*;
use crate::features::export::{self, Cursor, Exporter};
use crate::timeline::catalog;
use crate::util::files;

/// Write flat, masked rows for a team's database
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sesslog export --format jsonl --since 7d\n  sesslog export --out events.jsonl --cursor events.cursor"
)]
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
    /// Export the user's prompts too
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
        let (Format::Jsonl, filter) = (self.format, self.filters.resolve(None)?);
        let machine = self
            .machine
            .unwrap_or_else(|| export::anonymous_machine(&app.paths.data));
        let exporter = Exporter {
            settings: &app.settings,
            filter: &filter,
            machine,
            include_prompts: self.include_prompts,
        };
        let stored = self
            .cursor
            .as_deref()
            .filter(|path| path.exists())
            .map(files::read_json::<Cursor>)
            .transpose();
        let mut cursor = stored
            .context("the cursor is damaged; delete it to export everything again")?
            .unwrap_or_default();
        let open = |path: &PathBuf| match self.cursor {
            Some(_) => export::open_to_append(path),
            None => files::create(path, files::options().write(true).truncate(true)),
        };
        let file = self
            .out
            .as_ref()
            .map(|path| open(path).with_context(|| format!("cannot write {}", path.display())))
            .transpose()?;

        let mut sink: BufWriter<Box<dyn Write>> = BufWriter::new(
            file.as_ref()
                .map_or(Box::new(std::io::stdout()) as Box<dyn Write>, |file| {
                    Box::new(file)
                }),
        );
        let mut written = 0;
        let problems = catalog::scan(
            app,
            &filter,
            |session| (session.id.clone(), exporter.rows(session)),
            |(id, rows)| {
                let rows = cursor.advance(&id, &rows);
                written += rows.len();
                Ok(rows.iter().try_for_each(|row| writeln!(sink, "{row}"))?)
            },
        )?;
        sink.flush()?;
        // The cursor moves only once every row is safely out, so an export that is cut short loses nothing.
        if let Some(path) = &self.cursor {
            file.iter().try_for_each(|file| file.sync_all())?;
            files::replace(path, serde_json::to_vec(&cursor)?)?;
        }
        out.notice(format!("exported {}", count(written, "row")))?;
        out.losses(&problems)
    }
}
