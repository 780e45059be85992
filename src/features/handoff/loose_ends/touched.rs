//! Where a session's record shows that it worked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::config::App;
use crate::facts::Facts;
use crate::features::handoff::working_tree::unmask;
use crate::model::Outcome;
use crate::shell::{Command, effects, path};
use crate::timeline::Session;

#[derive(Default)]
pub struct Touched {
    /// The folders that the session and its subagents were working in.
    pub homes: BTreeSet<PathBuf>,
    /// The folders that single commands ran in.
    pub visited: BTreeSet<PathBuf>,
    pub written: BTreeSet<PathBuf>,
    /// Places where it changed something, which the record spells with a variable or a mask.
    pub unresolved: BTreeSet<String>,
}

impl Touched {
    /// Rewound turns count, since a rewind need not undo what they did on the disk.
    pub fn by(app: &App, session: &Session) -> Self {
        let mut touched = Self::default();
        let facts = Facts::of(session, &app.settings);
        let mut homes = BTreeSet::from_iter(session.context.cwd.as_deref());
        for (index, event) in facts.whole_history() {
            homes.extend(event.cwd());
            let cwd = facts.folder(index).to_string_lossy();
            match event.tool() {
                Some(call) if call.outcome == Outcome::Denied => {}
                Some(call) if call.edits_files() => {
                    for file in call.files() {
                        touched.add_file(app, &cwd, file);
                    }
                }
                _ => touched.add_line(app, facts.commands(index), &cwd),
            }
        }
        for home in homes.into_iter().filter(|home| !home.is_empty()) {
            let found = touched.locate(app, home.into(), true);
            touched.homes.extend(found);
        }
        touched
    }

    fn add_line(&mut self, app: &App, commands: &[Command], cwd: &str) {
        for command in commands {
            let target = command.folder.as_deref().unwrap_or("");
            // A host may report its folder from after the call's own `cd`.
            let mut folder = path::join(cwd, target);
            if Path::new(cwd).ends_with(target) && !Path::new(&folder).is_dir() {
                folder = cwd.into();
            }
            let files = effects::written_files(command);
            for file in files.iter().filter(|file| *file != effects::UNNAMED_FILES) {
                self.add_file(app, &folder, file);
            }
            let commits = command.program() == "git" && command.subcommand().0 == "commit";
            let folder = path::join(&folder, effects::git_folder(command).unwrap_or(""));
            let found = self.locate(app, folder, commits);
            self.visited.extend(found);
        }
    }

    fn add_file(&mut self, app: &App, folder: &str, file: &str) {
        let file = path::join(folder, file);
        if !effects::is_by_product(&file) {
            let found = self.locate(app, file, true);
            self.written.extend(found);
        }
    }

    /// The real path behind a recorded one. If there is none and it `matters`, that is noted.
    fn locate(&mut self, app: &App, recorded: String, matters: bool) -> Option<PathBuf> {
        let policy = &app.settings.policy;
        let path = path::with_home(&recorded, &app.paths.home);
        if policy.exclusions().covers(&path) {
            return None;
        }
        let has_variable = path.contains(['$', '`']);
        let found = unmask(&path, policy)
            .filter(|path| path.is_absolute() && (!has_variable || path.exists()));
        if found.is_none() && matters && !path::is_scratch(&recorded) {
            self.unresolved.insert(recorded);
        }
        found
    }
}
