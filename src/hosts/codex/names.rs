//! The names of threads, which Codex keeps in one index for all of them.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::util::jsonl;

/// The index is read once, when a name is first asked for.
pub struct Names {
    index: PathBuf,
    by_thread: OnceLock<HashMap<String, String>>,
}

impl Names {
    pub fn in_home(home: &Path) -> Arc<Self> {
        Arc::new(Self {
            index: home.join("session_index.jsonl"),
            by_thread: OnceLock::new(),
        })
    }

    pub fn of(&self, thread: &str) -> Option<&String> {
        self.by_thread.get_or_init(|| self.read()).get(thread)
    }

    /// A rename appends a line, so the last one counts.
    fn read(&self) -> HashMap<String, String> {
        let mut names = HashMap::new();
        jsonl::read(&self.index, |entry, _| {
            names.extend(
                entry
                    .get("id")
                    .string()
                    .zip(entry.get("thread_name").string()),
            );
            ControlFlow::Continue(())
        });
        names
    }
}
