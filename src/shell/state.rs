//! What earlier commands of a line leave behind for the later ones.

use std::collections::BTreeMap;

use super::{Command, path, wrappers};
use crate::util::text;

/// These keep the state small, since each subshell copies it.
const LONGEST_VALUE: usize = 1024;
const MOST_ENTRIES: usize = 32;

#[derive(Default, Clone, Copy)]
pub struct Options {
    pub errexit: bool,
    pub pipefail: bool,
}

impl Options {
    /// Applies the arguments of `set`, or of a shell.
    pub fn set(&mut self, args: &[String]) {
        let mut turns_on = true;
        for arg in args {
            if arg.starts_with(['-', '+']) && !arg.starts_with("--") {
                turns_on = arg.starts_with('-');
                if arg.contains('e') && arg.len() <= "-euxvo".len() {
                    self.errexit = turns_on;
                }
            } else if arg == "errexit" {
                self.errexit = turns_on;
            } else if arg == "pipefail" {
                self.pipefail = turns_on;
            }
        }
    }
}

#[derive(Default, Clone)]
pub struct State {
    pub options: Options,
    /// The current folder, which is empty until the line changes it.
    pub folder: String,
    previous_folder: String,
    pushed_folders: Vec<String>,
    /// The variables whose value is one plain word.
    variables: BTreeMap<String, String>,
    /// The variables that hold an exit status, with the positions of the commands that it is of.
    statuses: BTreeMap<String, Vec<usize>>,
    /// The exported variables, each as `NAME=value`.
    exported: Vec<String>,
}

impl State {
    /// The state in which a new shell starts.
    pub fn of_new_shell(folder: &str, shell: &Command) -> Self {
        let mut state = Self {
            folder: folder.into(),
            exported: shell.environment.clone(),
            ..Self::default()
        };
        state.options.set(shell.args());
        state
    }

    /// What is exported, and what these words before a program assign.
    pub fn environment_with(&self, words: &[String]) -> Vec<String> {
        let own = words.iter().filter(|word| wrappers::is_assignment(word));
        let all = own.chain(self.exported.iter().rev()).take(MOST_ENTRIES);
        all.map(|word| text::head(word, LONGEST_VALUE).into())
            .collect()
    }

    fn export(&mut self, word: &str) {
        if self.exported.len() == MOST_ENTRIES {
            self.exported.remove(0);
        }
        self.exported.push(text::head(word, LONGEST_VALUE).into());
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn forget(&mut self, name: &str) {
        self.variables.remove(name);
        self.statuses.remove(name);
    }

    pub fn saved_status(&self, name: &str) -> Option<&[usize]> {
        self.statuses.get(name).map(Vec::as_slice)
    }

    pub fn save_status(&mut self, name: &str, of: Vec<usize>) {
        if self.statuses.len() < MOST_ENTRIES && of.len() <= MOST_ENTRIES {
            self.statuses.insert(name.into(), of);
        }
    }

    /// Notes the variables that a command of assignments alone sets.
    pub fn assign(&mut self, words: &[String], is_conditional: bool) {
        let is_export = words.first().is_some_and(|word| word == "export");
        let words = &words[usize::from(is_export)..];
        if is_export {
            words.iter().for_each(|word| self.export(word));
        } else if let Some(variable) = words.first().and_then(|word| word.strip_prefix("$env:")) {
            self.export(variable);
        }
        if !words.iter().all(|word| wrappers::is_assignment(word)) {
            return;
        }
        for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
            self.forget(name);
            let is_plain = (1..=LONGEST_VALUE).contains(&value.len())
                && !value.contains([' ', '\n', '$', '`']);
            if is_plain && !is_conditional && self.variables.len() < MOST_ENTRIES {
                self.variables.insert(name.into(), value.into());
            }
        }
    }

    pub fn apply(&mut self, command: &Command) {
        // `/d` is a flag of cmd's `cd`.
        let target = command.operands().find(|operand| *operand != "/d");
        match command.program().to_ascii_lowercase().as_str() {
            "set" => self.options.set(command.args()),
            "cd" if command.has_arg(&["-"]) => self.enter(self.previous_folder.clone()),
            "cd" | "chdir" | "set-location" => {
                self.enter(path::join(&self.folder, target.unwrap_or("~")));
            }
            "pushd" | "push-location" if self.pushed_folders.len() < MOST_ENTRIES => {
                self.pushed_folders.push(self.folder.clone());
                self.enter(path::join(&self.folder, target.unwrap_or(".")));
            }
            "popd" | "pop-location" => {
                if let Some(folder) = self.pushed_folders.pop() {
                    self.enter(folder);
                }
            }
            _ => {}
        }
    }

    fn enter(&mut self, folder: String) {
        if folder.len() <= LONGEST_VALUE {
            self.previous_folder = std::mem::replace(&mut self.folder, folder);
        }
    }
}
