//! Where sesslog and the hosts keep their files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::{HostId, SessionId};
use crate::util::os;

#[derive(Debug, Clone)]
pub struct Paths {
    pub home: PathBuf,
    pub data: PathBuf,
    pub config: PathBuf,
    claude: PathBuf,
    codex: PathBuf,
}

impl Paths {
    pub fn from_environment() -> Result<Self> {
        let base = directories::BaseDirs::new();
        let place = |variable: &str, default: fn(&directories::BaseDirs) -> PathBuf| {
            let path = os::variable(variable)
                .map(PathBuf::from)
                .or_else(|| base.as_ref().map(default))?;
            std::path::absolute(path).ok()
        };
        Ok(Self {
            home: base
                .as_ref()
                .map(|base| base.home_dir().to_owned())
                .unwrap_or_default(),
            data: place("SESSLOG_DIR", |base| base.data_local_dir().join("sesslog"))
                .context("there is no home folder; set SESSLOG_DIR to where logs should go")?,
            config: place("SESSLOG_CONFIG", |base| {
                base.config_dir().join("sesslog/config.toml")
            })
            .unwrap_or_default(),
            claude: place("CLAUDE_CONFIG_DIR", |base| base.home_dir().join(".claude"))
                .unwrap_or_default(),
            codex: place("CODEX_HOME", |base| base.home_dir().join(".codex")).unwrap_or_default(),
        })
    }

    /// Everything inside one folder, apart from the user's own files.
    pub fn scratch(root: &Path) -> Self {
        Self {
            home: root.to_owned(),
            data: root.join("data"),
            config: root.join("config.toml"),
            claude: root.join("claude"),
            codex: root.join("codex"),
        }
    }

    /// The variables that lead another sesslog process to these places.
    pub fn variables(&self) -> [(&'static str, &Path); 4] {
        [
            ("SESSLOG_DIR", &self.data),
            ("SESSLOG_CONFIG", &self.config),
            ("CLAUDE_CONFIG_DIR", &self.claude),
            ("CODEX_HOME", &self.codex),
        ]
    }

    pub fn host(&self, host: HostId) -> &Path {
        match host {
            HostId::Claude => &self.claude,
            HostId::Codex => &self.codex,
        }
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

    pub fn checkpoint(&self, id: &SessionId) -> PathBuf {
        self.data.join(format!("checkpoints/{id}.json"))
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

    pub fn hook_errors(&self) -> PathBuf {
        self.data.join("hook-errors.log")
    }
}
