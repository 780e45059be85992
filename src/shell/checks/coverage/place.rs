//! Where one run was, seen from another.

use crate::shell::checks::Check;
use crate::shell::path;
use crate::util::text::basename;

#[derive(Clone, Copy, PartialEq)]
pub enum Nesting {
    Same,
    /// In a parent folder, or at the top of the other's workspace.
    Above,
    Below,
}

impl Nesting {
    /// Where `later` ran. `None` if neither place holds the other.
    pub fn of(later: &Check, earlier: &Check) -> Option<Self> {
        if names_folder_of(later, earlier) || names_folder_of(earlier, later) {
            return Some(Self::Same);
        }
        let later_packages = later.scope.workspaces();
        let earlier_packages = earlier.scope.workspaces();
        let is_above = path::holds(folder(later), folder(earlier));
        let is_below = path::holds(folder(earlier), folder(later));
        let same_folder = is_above && is_below;
        let same_packages = later_packages.is_superset(earlier_packages)
            && later_packages.is_empty() == earlier_packages.is_empty();
        if same_folder && same_packages {
            Some(Self::Same)
        } else if is_above && later_packages.is_empty() {
            Some(Self::Above)
        } else if is_below && earlier_packages.is_empty() {
            Some(Self::Below)
        } else {
            None
        }
    }

    /// The folders that the later and the earlier run's paths start from.
    pub fn folders<'a>(self, later: &'a Check, earlier: &'a Check) -> (&'a str, &'a str) {
        if self != Self::Same {
            return (folder(later), folder(earlier));
        }
        let package = std::cmp::max_by_key(folder(later), folder(earlier), |path| path.len());
        (package, package)
    }
}

fn folder(check: &Check) -> &str {
    check.folder.as_deref().unwrap_or("")
}

/// Whether `outer` picks the one package that `inner` ran in: `-w api` and `cd packages/api`.
fn names_folder_of(outer: &Check, inner: &Check) -> bool {
    let packages = outer.scope.workspaces();
    packages.len() == 1
        && packages.contains(basename(folder(inner)))
        && inner.scope.workspaces().is_empty()
        && folder(outer) != folder(inner)
        && path::holds(folder(outer), folder(inner))
}
