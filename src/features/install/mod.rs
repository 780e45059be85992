//! Installing the plugin in each host. All of it happens, or the hosts are left as they were.

mod bundle;
mod comments;
pub mod doctor;
mod folder;
mod target;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::config::Paths;
use crate::hosts::{self, Host};
use crate::shell;
use crate::util::{files, lock, os};
use comments::Precaution;
use folder::Spare;
use target::Target;

/// Where the plugin was written, and the hosts that it was registered with.
pub struct Installation {
    pub folder: PathBuf,
    pub targets: Vec<Target>,
}

/// Installs in one host, or in each that is on PATH.
pub fn install(paths: &Paths, only: Option<&'static Host>) -> Result<Installation> {
    let targets = match only {
        Some(host) if host.plugin.is_none() => bail!(
            "{} needs no install: `sesslog list --host {}` reads its history as it is",
            host.info.title,
            host.info.name
        ),
        Some(host) => Vec::from_iter(Target::find(host, paths)),
        None => Target::all(paths),
    };
    os::defer_interrupts();
    let _lock = lock_installs(paths)?;
    let folder = paths.plugin();
    replace_plugin(&folder, &targets)?;
    Ok(Installation { folder, targets })
}

/// Writes the plugin into a new folder, and registers it nowhere.
pub fn write_only(folder: PathBuf) -> Result<Installation> {
    ensure!(
        files::entries(&folder).is_empty(),
        "{} is not empty; name a new folder",
        folder.display()
    );
    let targets = Vec::new();
    bundle::write(&folder, None, &targets)?;
    Ok(Installation { folder, targets })
}

#[derive(Default)]
pub struct Removal {
    /// The hosts that had the plugin.
    pub hosts: Vec<&'static Host>,
    /// What the person should know of their settings.
    pub notes: Vec<String>,
}

pub fn uninstall(paths: &Paths) -> Result<Removal> {
    let mut removal = Removal::default();
    for target in Target::all(paths) {
        let copy = Precaution::take(&target)?;
        let had_plugin = target.installer.unregister(&target.client)?;
        drop(copy);
        if had_plugin {
            removal.hosts.push(target.host);
            removal.notes.extend(comments::notes(&target));
        }
    }
    if paths.plugin().exists() {
        let _lock = lock_installs(paths)?;
        folder::remove(&paths.plugin())?;
    }
    Ok(removal)
}

impl Installation {
    /// What is left for the user to do.
    pub fn next_steps(&self) -> Vec<String> {
        let installers = self.targets.iter().map(|target| target.installer);
        let mut steps: Vec<_> = installers.map(|installer| installer.next_step()).collect();
        steps.extend(self.targets.iter().flat_map(comments::notes));
        if self.targets.is_empty() {
            let commands: Vec<_> = hosts::with_plugin()
                .filter_map(|(_, installer)| installer.manual_command(&self.folder))
                .collect();
            steps.push(format!(
                "It is registered with no client. Put one of {} on PATH and run `sesslog install` \
                 again, or run:\n  {}",
                target::program_names(),
                commands.join("\n  ")
            ));
        }
        if !is_on_path() {
            let bin = self.folder.join("bin");
            let binary = bin.join("sesslog").to_string_lossy().into_owned();
            let program = format!("`{} ", shell::Dialect::here().command(&[binary]));
            for step in &mut steps {
                *step = step.replace("`sesslog ", &program);
            }
            steps.push(format!(
                "To run `sesslog` from a terminal, add {} to PATH.",
                bin.display()
            ));
        }
        steps
    }
}

/// Whether the user can type `sesslog`. `npx` puts its folders on PATH for one command only.
fn is_on_path() -> bool {
    let mut programs = which::which_all("sesslog").into_iter().flatten();
    programs.any(|program| !program.with_file_name("").ends_with("node_modules/.bin"))
}

/// Builds the plugin beside its folder, swaps it in and registers it. A failure undoes all of that.
fn replace_plugin(folder: &Path, targets: &[Target]) -> Result<()> {
    let settings = targets.iter().flat_map(Target::settings_files);
    let backups = settings.map(Backup::of).collect::<Result<Vec<_>>>()?;
    let copies = targets.iter().map(Precaution::take);
    let _copies = copies.collect::<Result<Vec<_>>>()?;
    let spare = Spare::beside(folder)?;
    bundle::write(&spare.path(), Some(folder), targets)?;
    spare.swap(folder)?;
    let registered = register(folder, targets);
    if registered.is_err() {
        backups.iter().try_for_each(Backup::restore)?;
        spare.swap(folder)?;
    }
    registered.context("nothing was changed (`--host` sets up one host alone)")
}

fn register(folder: &Path, targets: &[Target]) -> Result<()> {
    for Target {
        installer, client, ..
    } in targets
    {
        let folder = folder
            .to_str()
            .context("the plugin folder's path is not UTF-8")?;
        installer.register(client, folder)?;
    }
    Ok(())
}

/// The lock lasts until the file is dropped.
fn lock_installs(paths: &Paths) -> Result<fs::File> {
    let lock_path = paths.data.join("install.lock");
    let lock_file = files::create(&lock_path, files::options().write(true))
        .with_context(|| format!("cannot write in {}", paths.data.display()))?;
    ensure!(
        lock::acquire(&lock_file, Instant::now()),
        "another `sesslog install` is running"
    );
    Ok(lock_file)
}

/// A file as it was, or that it was not there.
struct Backup {
    path: PathBuf,
    content: Option<(Vec<u8>, fs::Permissions)>,
}

impl Backup {
    fn of(path: PathBuf) -> Result<Self> {
        let content = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some((
                read.with_context(|| format!("cannot read {}", path.display()))?,
                path.metadata()?.permissions(),
            )),
        };
        Ok(Self { path, content })
    }

    fn restore(&self) -> Result<()> {
        let before = self.content.as_ref().map(|(bytes, _)| bytes);
        if before == fs::read(&self.path).ok().as_ref() {
            return Ok(());
        }
        match &self.content {
            Some((bytes, permissions)) => {
                files::replace(&self.path, bytes)?;
                fs::set_permissions(&self.path, permissions.clone())?;
            }
            None => fs::remove_file(&self.path)?,
        }
        Ok(())
    }
}
