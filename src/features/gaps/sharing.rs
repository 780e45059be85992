//! Writing a gap report to a file, which other people may read.

use std::path::Path;

use anyhow::Result;

use super::{Field, Fields, Report};
use crate::config::App;
use crate::privacy::{Exclusions, FieldMasker, Homes, Sensitive};
use crate::store;

const LEFT_OUT: &str = "(left out: metadata only)";

impl Report {
    pub fn write_markdown(&self, path: &Path, app: &App) -> Result<()> {
        let homes = Homes::new(&app.paths.home, None);
        let report = app.settings.policy.share(self.clone());
        store::write(
            path,
            &report.map(|report| homes.shorten(&report.to_markdown())),
        )
    }
}

impl Fields {
    fn each_mut(&mut self) -> [&mut Field; 4] {
        [
            &mut self.goal,
            &mut self.tools,
            &mut self.outcome,
            &mut self.turning_points,
        ]
    }
}

impl Sensitive for Report {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.whole([&mut self.subject]);
        masker.whole(self.reasons.iter_mut().chain(&mut self.unknowns));
        for field in self.fields.each_mut() {
            masker.whole([&mut field.detail]);
            masker.whole(field.evidence.as_mut().map(|shown| &mut shown.quote));
        }
    }

    /// Details and unknowns go too, since they can name commands and files.
    fn drop_content(&mut self) {
        for field in self.fields.each_mut() {
            field.detail = LEFT_OUT.into();
            field.evidence = None;
        }
        self.reasons
            .retain(|reason| !self.unknowns.contains(reason));
        self.unknowns.fill(LEFT_OUT.into());
    }

    /// Excluded folders were left out when the session was loaded.
    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}
