//! The table of runners: the programs that run tests, builds and lints.
//!
//! To add one, add a [`Runner`] to the file of its ecosystem. Nothing else needs to change, and a
//! test checks the entry against its own samples.
//!
//! The table is constant data, because a hook is a new process on each call.

pub mod common;
mod entry;
mod go;
mod javascript;
mod javascript_tasks;
mod jvm;
mod native;
mod other;
mod php;
mod python;
mod ruby;
mod rust;
mod task_runners;

pub use entry::*;

const ECOSYSTEMS: &[&[Runner]] = &[
    rust::RUNNERS,
    go::RUNNERS,
    python::RUNNERS,
    javascript_tasks::RUNNERS,
    javascript::RUNNERS,
    jvm::RUNNERS,
    native::RUNNERS,
    ruby::RUNNERS,
    php::RUNNERS,
    task_runners::RUNNERS,
    other::RUNNERS,
    &[common::UNLISTED],
];

/// Joins one list from each item of a constant slice into an array, at compile time.
macro_rules! concat_lists {
    ($items:expr, |$item:ident| $list:expr, $filler:expr) => {{
        const LENGTH: usize = {
            let mut length = 0;
            let mut items: &[_] = $items;
            while let [$item, rest @ ..] = items {
                length += $list.len();
                items = rest;
            }
            length
        };
        let mut joined = [$filler; LENGTH];
        let mut free: &mut [_] = &mut joined;
        let mut items: &[_] = $items;
        while let [$item, rest @ ..] = items {
            let (slots, after) = free.split_at_mut($list.len());
            slots.copy_from_slice($list);
            free = after;
            items = rest;
        }
        joined
    }};
}

/// Every entry.
pub static ALL: &[Runner] = &concat_lists!(ECOSYSTEMS, |runners| runners, Runner::DEFAULT);

/// Every entry's [`Runner::failure_notices`].
pub static FAILURE_NOTICES: &[&str] = &concat_lists!(ALL, |runner| runner.failure_notices, "");

/// Every entry's [`Runner::rerun_flags`].
pub static RERUN_FLAGS: &[&str] = &concat_lists!(ALL, |runner| runner.rerun_flags, "");

/// Every entry's [`Runner::manifests`].
pub static MANIFESTS: &[&str] = &concat_lists!(ALL, |runner| runner.manifests, "");

/// The entry for a program, or the one for programs that are not listed.
pub fn find(program: &str) -> &'static Runner {
    ALL.iter()
        .find(|runner| runner.programs.contains(&program))
        .unwrap_or(&common::UNLISTED)
}

/// Every way in which a sentence can name a runner.
pub fn mentions() -> impl Iterator<Item = Mention> {
    ALL.iter().flat_map(|runner| runner.mentions).copied()
}
