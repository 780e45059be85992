//! Running git so that it writes nothing and starts no other program.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::util::process;

/// The one filter whose output is worked out here.
pub const LFS: &str = "lfs";

pub struct Git<'a> {
    pub root: &'a Path,
    pub deadline: Instant,
    pub config: Config,
}

#[derive(Default)]
pub struct Config {
    /// The names of the filters that are set up. Git has no switch for all, so each is turned off.
    pub filters: BTreeSet<String>,
    pub ignores_executable_bit: bool,
    /// Links are checked out as plain files.
    pub lacks_links: bool,
    pub uses_sha256: bool,
}

impl Config {
    pub fn has_unknown_filter(&self) -> bool {
        self.filters.iter().any(|name| name != LFS)
    }
}

impl<'a> Git<'a> {
    /// For commands that read no file of the working tree, and so run no filter.
    pub fn unconfigured(root: &'a Path, deadline: Instant) -> Self {
        Self {
            root,
            deadline,
            config: Config::default(),
        }
    }

    pub fn open(root: &'a Path, deadline: Instant) -> Result<Self> {
        let mut git = Self::unconfigured(root, deadline);
        let settings = git.run(&["config", "--list", "-z"], "")?;
        let config = &mut git.config;
        for setting in settings.split_terminator('\0') {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let is_off = matches!(&*value.to_lowercase(), "false" | "no" | "off" | "0" | "");
            match key {
                "core.filemode" => config.ignores_executable_bit = is_off,
                "core.symlinks" => config.lacks_links = is_off,
                "extensions.objectformat" => config.uses_sha256 = value == "sha256",
                _ => {}
            }
            let filter = key.strip_prefix("filter.");
            if let Some((name, "clean" | "process")) = filter.and_then(|key| key.rsplit_once('.')) {
                ensure!(!name.contains('='), "a filter cannot be turned off");
                config.filters.insert(name.to_owned());
            }
        }
        Ok(git)
    }

    pub fn run(&self, args: &[&str], input: &str) -> Result<String> {
        self.check_time()?;
        let mut git = Command::new("git");
        git.args(["-c", "core.fsmonitor=", "-c", "core.safecrlf=false"]);
        for name in &self.config.filters {
            for key in ["clean", "process", "required"] {
                git.arg("-c").arg(format!("filter.{name}.{key}="));
            }
        }
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG"] {
            git.env_remove(variable);
        }
        git.args(args)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_LAZY_FETCH", "1")
            .current_dir(self.root);
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        process::run(&mut git, input, time_left)
    }

    pub fn check_time(&self) -> Result<()> {
        ensure!(Instant::now() < self.deadline, "timed out");
        Ok(())
    }
}
