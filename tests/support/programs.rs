//! The programs that a sandbox can run, on each operating system.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Sandbox;

/// Wine has none.
pub fn has_git() -> bool {
    which::which("git").is_ok()
}

#[cfg(unix)]
impl Sandbox {
    pub(super) fn system_variables(&self) -> Vec<(&'static str, OsString)> {
        let path = self.home.join("bin");
        vec![("HOME", self.home.clone().into()), ("PATH", path.into())]
    }

    /// Puts system programs on the sandbox's PATH.
    pub fn provide(&self, programs: &[&str]) {
        for program in programs {
            let _ = std::os::unix::fs::symlink(
                which::which_in(program, Some("/usr/bin:/bin:/usr/local/bin"), "/").unwrap(),
                self.home.join("bin").join(program),
            );
        }
    }

    pub fn script(&self, path: &str, body: &str) {
        // Written by a child, since a file that any thread of ours holds open cannot be run.
        let source = self.write(format!("{path}.source"), format!("#!/bin/sh\n{body}\n"));
        assert!(
            std::process::Command::new("/usr/bin/install")
                .arg(source)
                .arg(self.home.join(path))
                .status()
                .unwrap()
                .success()
        );
    }

    /// A stand-in client that answers everything with its version.
    pub fn client_of_version(&self, name: &str, version: &str) -> PathBuf {
        self.script(&format!("bin/{name}"), &format!("echo {version}"));
        self.home.join("bin").join(name)
    }

    /// The line that sesslog prints for a command that is to run in the project.
    pub fn in_project(&self, command: &str) -> String {
        format!("cd '{}' && {command}", self.project.display())
    }
}

#[cfg(windows)]
impl Sandbox {
    /// A program cannot be linked into `bin` here, so PATH names the folders of git and PowerShell.
    pub(super) fn system_variables(&self) -> Vec<(&'static str, OsString)> {
        let programs = ["git", "pwsh"].into_iter().flat_map(which::which);
        let folders = programs.map(|program| program.parent().unwrap().to_owned());
        let path = std::iter::once(self.home.join("bin")).chain(folders);
        let mut variables = vec![("PATH", std::env::join_paths(path).unwrap())];
        for name in ["HOME", "USERPROFILE"] {
            variables.push((name, self.home.clone().into()));
        }
        variables.push(("TMP", self.home.parent().unwrap().into()));
        // The last three are Wine's.
        for name in [
            "SystemRoot",
            "ComSpec",
            "PATHEXT",
            "WINEPREFIX",
            "WINEDEBUG",
            "LANG",
        ] {
            variables.extend(std::env::var_os(name).map(|value| (name, value)));
        }
        variables
    }

    /// A stand-in client that answers everything with its version.
    pub fn client_of_version(&self, name: &str, version: &str) -> PathBuf {
        self.write(format!("bin/{name}.cmd"), format!("@echo {version}\r\n"))
    }

    pub fn in_project(&self, command: &str) -> String {
        let project = self.project.display();
        format!("cd -LiteralPath \"{project}\"; if ($?) {{ {command} }}")
    }
}
