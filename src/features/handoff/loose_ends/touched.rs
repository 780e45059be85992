//! Where a session's record shows that it worked.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::config::App;
use crate::features::handoff::working_tree::unmask;
use crate::model::Outcome;
use crate::shell::{self, Command, effects};
use crate::timeline::Session;
use crate::util::text;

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
        let first = session.context.cwd.as_deref().unwrap_or("");
        let mut cwds = HashMap::from([(None, first)]);
        let mut homes = BTreeSet::from([first]);
        for event in session.inherited.iter().chain(&session.events) {
            let agent = event.agent_id.as_deref();
            let before = *cwds.get(&agent).unwrap_or(&cwds[&None]);
            let cwd = event.cwd().unwrap_or(before);
            cwds.insert(agent, cwd);
            homes.insert(cwd);
            if let Some(line) = event.user_command() {
                touched.add_line(app, line, cwd);
            }
            let Some(call) = event.tool().filter(|call| call.outcome != Outcome::Denied) else {
                continue;
            };
            let cwd = shell::path::join(cwd, call.workdir.as_deref().unwrap_or(""));
            if call.edits_files() {
                for file in call.files() {
                    touched.add_file(app, &cwd, file);
                }
            } else if let Some(line) = &call.command {
                touched.add_line(app, line, &cwd);
            }
        }
        for home in homes.into_iter().filter(|home| !home.is_empty()) {
            let found = touched.locate(app, home.into(), true);
            touched.homes.extend(found);
        }
        touched
    }

    fn add_line(&mut self, app: &App, line: &str, cwd: &str) {
        for command in shell::parse(line) {
            let target = command.folder.as_deref().unwrap_or("");
            // A host may report its folder from after the call's own `cd`.
            let mut folder = shell::path::join(cwd, target);
            if Path::new(cwd).ends_with(target) && !Path::new(&folder).is_dir() {
                folder = cwd.into();
            }
            let files = effects::written_files(&command);
            for file in files.iter().filter(|file| *file != effects::UNNAMED_FILES) {
                self.add_file(app, &folder, file);
            }
            let commits = command.program() == "git" && command.subcommand().0 == "commit";
            let folder = shell::path::join(&folder, git_folder(&command).unwrap_or(""));
            let found = self.locate(app, folder, commits);
            self.visited.extend(found);
        }
    }

    fn add_file(&mut self, app: &App, folder: &str, file: &str) {
        let file = shell::path::join(folder, file);
        if !effects::is_by_product(&file) {
            let found = self.locate(app, file, true);
            self.written.extend(found);
        }
    }

    /// The real path behind a recorded one. If there is none and it `matters`, that is noted.
    fn locate(&mut self, app: &App, recorded: String, matters: bool) -> Option<PathBuf> {
        let policy = &app.settings.policy;
        let in_home = ["~", "$HOME", "${HOME}"]
            .iter()
            .find_map(|home| Path::new(&recorded).strip_prefix(home).ok());
        let path = match in_home {
            Some(rest) => app.paths.home.join(rest).to_string_lossy().into_owned(),
            None => recorded.clone(),
        };
        if policy.exclusions().covers(&path) {
            return None;
        }
        let has_variable = path.contains(['$', '`']);
        let found = unmask(&path, policy)
            .filter(|path| path.is_absolute() && (!has_variable || path.exists()));
        if found.is_none() && matters && !is_scratch(&recorded) {
            self.unresolved.insert(recorded);
        }
        found
    }
}

/// The folder in `git -C FOLDER`.
fn git_folder(command: &Command) -> Option<&str> {
    match command.args() {
        [flag, folder, ..] if command.program() == "git" && flag == "-C" => Some(folder),
        _ => None,
    }
}

/// In a temporary folder, or in one that a variable such as `$tmp_dir` calls so.
fn is_scratch(path: &str) -> bool {
    let variable = path
        .strip_prefix('$')
        .and_then(|rest| rest.split('/').next());
    let name = text::snake_case(variable.unwrap_or(""));
    let says_so = |word: &str| word.starts_with("tmp") || matches!(word, "temp" | "tempdir");
    effects::is_temporary(path) || name.split('_').any(says_so)
}
