//! Installing the plugin in each host. All of it happens, or the hosts are left as they were.

pub mod bundle;
pub mod client;
pub mod doctor;
pub mod known;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::config::Paths;
use crate::util::{files, lock, os};
use client::Client;

pub const TRUST_ADVICE: &str = "start `codex` and trust the sesslog hooks when it asks; until then it skips them silently, and it asks again after each upgrade";

pub fn install(paths: &Paths, clients: &[Client]) -> Result<()> {
    os::defer_interrupts();
    let guard = paths.data.join("install.lock");
    let guard = files::create(&guard, files::options().write(true))
        .with_context(|| format!("cannot write in {}", paths.data.display()))?;
    ensure!(
        lock::acquire(&guard, Instant::now()),
        "another `sesslog install` is running"
    );

    let (folder, spare) = (paths.plugin(), paths.plugin().with_extension("spare"));
    let settings = clients
        .iter()
        .flat_map(Client::settings_files)
        .map(Backup::of)
        .collect::<Result<Vec<_>>>()?;
    remove_folder(&spare)?;
    let had_previous = folder.exists();
    let swap_in = || {
        if had_previous {
            os::exchange(&spare, &folder)
        } else {
            fs::rename(&spare, &folder)
        }
    };
    let result = bundle::write(&spare, clients.iter().any(Client::knows_interrupt))
        .and_then(|()| Ok(swap_in()?))
        .and_then(|()| {
            let registered = clients
                .iter()
                .try_for_each(|client| client.register(&folder));
            if registered.is_err() {
                settings.iter().try_for_each(Backup::restore)?;
                if had_previous {
                    os::exchange(&spare, &folder)
                } else {
                    fs::rename(&folder, &spare)
                }?;
            }
            registered.context("nothing was changed (`--host` sets up one host alone)")
        });
    remove_folder(&spare).and(result)
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
    }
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
        match &self.content {
            before
                if before.as_ref().map(|(bytes, _)| bytes)
                    == fs::read(&self.path).ok().as_ref() => {}
            Some((bytes, permissions)) => {
                files::replace(&self.path, bytes)?;
                fs::set_permissions(&self.path, permissions.clone())?;
            }
            None => fs::remove_file(&self.path)?,
        }
        Ok(())
    }
}
