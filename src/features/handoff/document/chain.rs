//! Walking from a handoff back through the ones that it follows.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::FrontMatter;
use super::loaded::LoadedHandoff;
use crate::config::App;
use crate::store::handoffs;
use crate::util::{files, real_path};

#[derive(Debug, Default)]
pub struct Chain {
    /// The handoffs, newest first.
    pub links: Vec<(PathBuf, FrontMatter)>,
    /// Why the walk ended before the chain's start.
    pub broken: Option<String>,
}

impl Chain {
    pub fn ending_at(app: &App, path: &Path) -> Self {
        let mut chain = Self::default();
        let mut seen = HashSet::new();
        let mut next = Some(path.to_owned());
        while let Some(path) = next {
            let shown = path.display();
            let handoff = match LoadedHandoff::read(&app.settings.policy, &path) {
                Ok(handoff) => handoff,
                Err(error) if path.is_file() => {
                    return chain.broken_by(format!("the chain has a hole: {error}"));
                }
                Err(_) => {
                    return chain.broken_by(format!("the chain has a hole: {shown} is missing"));
                }
            };
            if !seen.insert(real_path::of(&path).unwrap_or(path.clone())) {
                return chain.broken_by(format!("the chain has a cycle: it comes back to {shown}"));
            }
            let front = handoff.document.front_matter.clone();
            next = front
                .previous_handoff
                .as_ref()
                .map(|previous| handoffs::locate(&app.paths, &files::parent(&path).join(previous)));
            chain.links.push((path, front));
        }
        chain
    }

    fn broken_by(mut self, reason: String) -> Self {
        self.broken = Some(reason);
        self
    }
}
