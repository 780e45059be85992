//! The `--project` filter, as people type it.

use std::path::{Component, Path, PathBuf};

use super::session::Session;
use crate::util::git::Checkout;
use crate::util::{files, real_path};

#[derive(Debug, Clone)]
pub struct Project {
    /// What was typed, in lower case, unless it can only be a whole path.
    part_of_path: Option<String>,
    /// The folder that it names, as typed and with links resolved.
    folders: Vec<PathBuf>,
    /// The top of that folder's working tree.
    checkout: Option<PathBuf>,
}

impl Project {
    pub fn new(typed: &str, home: &Path) -> Self {
        let path = files::expand_home(typed, home);
        let is_name = matches!(path.components().next(), Some(Component::Normal(_)));
        let real = real_path::of(&path).ok();
        // A name such as "docs" is matched anywhere, so it must not select the whole checkout.
        let checkout = real
            .as_deref()
            .filter(|_| !is_name)
            .and_then(Checkout::find);
        Self {
            part_of_path: is_name.then(|| typed.trim_end_matches(['/', '\\']).to_lowercase()),
            folders: std::path::absolute(&path).into_iter().chain(real).collect(),
            checkout: checkout.map(|checkout| checkout.root),
        }
    }

    pub fn includes(&self, session: &Session) -> bool {
        let folders = [session.context.cwd.clone(), session.repository()];
        folders.iter().flatten().any(|folder| self.contains(folder))
            || session
                .context
                .cwd
                .iter()
                .any(|cwd| self.lies_within(Path::new(cwd)))
    }

    fn contains(&self, folder: &str) -> bool {
        let inside = |folder: &Path| self.folders.iter().any(|own| folder.starts_with(own));
        self.part_of_path
            .iter()
            .any(|part| folder.to_lowercase().contains(part))
            || inside(Path::new(folder))
            || real_path::of(Path::new(folder)).is_ok_and(|real| inside(&real))
    }

    /// A session at the top of a checkout works on its subfolders too.
    fn lies_within(&self, cwd: &Path) -> bool {
        self.checkout.iter().any(|root| cwd.starts_with(root))
            && self.folders.iter().any(|own| own.starts_with(cwd))
    }
}
