//! A client may drop the comments of its settings when it changes them, so the person gets a copy.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::target::Target;
use crate::util::files;

/// A copy made before the client runs. It goes again if the client leaves the file alone.
pub struct Precaution {
    settings: PathBuf,
    copy: PathBuf,
}

impl Precaution {
    /// Copies settings that hold more than plain JSON. An earlier copy is never replaced.
    pub fn take(target: &Target) -> Result<Option<Self>> {
        let Some(settings) = rewritten(target) else {
            return Ok(None);
        };
        let content = files::read(&settings).unwrap_or_default();
        let is_plain = content.is_empty() || files::read_json::<Value>(&settings).is_ok();
        let earlier = copies(target);
        let is_same = |copy: &PathBuf| files::read(copy).is_ok_and(|copy| copy == content);
        if is_plain || earlier.iter().any(is_same) {
            return Ok(None);
        }
        let name = |number: usize| format!("{}{MARK}{number}", files::name(&settings));
        let mut names = (1..).map(|number| settings.with_file_name(name(number)));
        let copy = names
            .find(|copy| !earlier.contains(copy))
            .unwrap_or_default();
        files::write_new(&copy, content)
            .with_context(|| format!("cannot write {}", copy.display()))?;
        Ok(Some(Self { settings, copy }))
    }
}

impl Drop for Precaution {
    fn drop(&mut self) {
        if let (Ok(now), Ok(before)) = (files::read(&self.settings), files::read(&self.copy))
            && now == before
        {
            _ = fs::remove_file(&self.copy);
        }
    }
}

/// What stands between the settings' name and a copy's number.
const MARK: &str = ".before-sesslog-";

/// What to tell the person, for each copy that there is.
pub fn notes(target: &Target) -> impl Iterator<Item = String> + use<> {
    let title = target.host.info.title;
    copies(target).into_iter().map(move |copy| {
        format!(
            "{title} dropped the comments from its settings. The file as it was is {}",
            copy.display()
        )
    })
}

fn rewritten(target: &Target) -> Option<PathBuf> {
    let name = target.installer.drops_comments_of()?;
    Some(target.client.home.join(name))
}

fn copies(target: &Target) -> Vec<PathBuf> {
    let Some(settings) = rewritten(target) else {
        return Vec::new();
    };
    let start = format!("{}{MARK}", files::name(&settings));
    let mut found = files::entries(files::parent(&settings));
    found.retain(|path| files::name(path).starts_with(&start));
    found
}
