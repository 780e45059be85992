//! Where sesslog keeps its files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::BaseDirs;

use crate::model::SessionId;
use crate::util::os;

#[derive(Debug, Clone)]
pub struct Paths {
    pub home: PathBuf,
    pub data: PathBuf,
    /// The settings file.
    pub config: PathBuf,
    /// Whether variables may name the hosts' folders. From a scratch folder, none may lead back to
    /// the user's files.
    follows_variables: bool,
}

impl Paths {
    pub fn from_environment() -> Result<Self> {
        let base = BaseDirs::new();
        let base = base.as_ref();
        // Unlike `BaseDirs`, this follows USERPROFILE on Windows, as the hosts do.
        let home = std::env::home_dir().unwrap_or_default();
        let data = from_variable("SESSLOG_DIR", &home)
            .or_else(|| Some(base?.data_local_dir().join("sesslog")))
            .context("there is no home folder; set SESSLOG_DIR to where logs should go")?;
        let config = from_variable("SESSLOG_CONFIG", &home)
            .or_else(|| Some(base?.config_dir().join("sesslog").join("config.toml")));
        Ok(Self {
            home,
            data,
            config: config.unwrap_or_default(),
            follows_variables: true,
        })
    }

    /// Everything inside one folder, apart from the user's own files.
    pub fn scratch(root: &Path) -> Self {
        Self {
            home: root.to_owned(),
            data: root.join("data"),
            config: root.join("config.toml"),
            follows_variables: false,
        }
    }

    /// The variables that lead another sesslog process to the same data and settings.
    pub fn variables(&self) -> [(&'static str, PathBuf); 2] {
        [
            ("SESSLOG_DIR", self.data.clone()),
            ("SESSLOG_CONFIG", self.config.clone()),
        ]
    }

    /// Another program's folder: where its variable points, else `name` in the home folder.
    pub fn program_folder(&self, variable: &str, name: &str) -> PathBuf {
        self.named_folder(variable)
            .unwrap_or_else(|| self.home.join(name))
    }

    /// The folder that another program's variable names.
    pub fn named_folder(&self, variable: &str) -> Option<PathBuf> {
        from_variable(variable, &self.home).filter(|_| self.follows_variables)
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("sessions")
    }

    pub fn log(&self, id: &SessionId) -> PathBuf {
        self.logs().join(format!("{id}.jsonl"))
    }

    pub fn states(&self) -> PathBuf {
        self.data.join("state")
    }

    pub fn state(&self, id: &SessionId) -> PathBuf {
        self.states().join(format!("{id}.json"))
    }

    /// A file that marks events which could not be written. Its length counts them.
    pub fn lost_marker(&self, id: &SessionId) -> PathBuf {
        self.states().join(format!("{id}.lost"))
    }

    pub fn checked_trees(&self, id: &SessionId) -> PathBuf {
        self.states().join(format!("{id}.trees"))
    }

    pub fn secret_marks(&self, id: &SessionId) -> PathBuf {
        self.states().join(format!("{id}.marks"))
    }

    pub fn starting_looks(&self) -> PathBuf {
        self.data.join("looks")
    }

    /// The calls whose exit codes the session's shells are to watch.
    pub fn watch_list(&self, id: &SessionId) -> PathBuf {
        self.states().join(format!("{id}.watches"))
    }

    pub fn watch_script(&self) -> PathBuf {
        self.data.join("watch.sh")
    }

    pub fn checkpoint(&self, id: &SessionId) -> PathBuf {
        self.data.join("checkpoints").join(format!("{id}.json"))
    }

    pub fn snapshots(&self) -> PathBuf {
        self.data.join("snapshots")
    }

    pub fn texts(&self) -> PathBuf {
        self.data.join("texts")
    }

    pub fn handoffs(&self) -> PathBuf {
        self.data.join("handoffs")
    }

    pub fn reviews(&self) -> PathBuf {
        self.data.join("reviews")
    }

    pub fn plugin(&self) -> PathBuf {
        self.data.join("plugin")
    }

    pub fn unknown_hosts(&self) -> PathBuf {
        self.data.join("unknown-hosts")
    }

    pub fn told_losses(&self) -> PathBuf {
        self.data.join("told-losses")
    }

    pub fn hook_errors(&self) -> PathBuf {
        self.data.join("hook-errors.log")
    }
}

/// A `~` is expanded here, since a variable from a host's settings has passed through no shell.
fn from_variable(name: &str, home: &Path) -> Option<PathBuf> {
    let path = os::path_variable(name)?;
    match path.strip_prefix("~") {
        Ok(rest) => Some(home.join(rest)).filter(|path| path.is_absolute()),
        Err(_) => std::path::absolute(path).ok(),
    }
}
