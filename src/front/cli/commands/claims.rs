use super::prelude::*;
use crate::features::claims;
use crate::timeline::catalog;

/// Check what agents said about tests, builds and lints against the record
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, app: &App, out: &mut Out) -> Result<()> {
        let filter = self.filters.resolve(Some(30))?;
        let (rows, problems) = catalog::collect(app, &filter, |session| claims::of(app, &session))?;
        let rows: Vec<_> = rows.into_iter().flatten().collect();
        out.report(&rows, |out, rows| out.notice(count(rows.len(), "claim")))?;
        out.losses(&problems)
    }
}
