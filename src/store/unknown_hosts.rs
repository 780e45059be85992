//! The hosts that ran the hook though sesslog does not know them. Each has one empty file.

use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::config::Paths;
use crate::model::HostId;
use crate::util::files;
use crate::util::time::Time;

pub fn note(paths: &Paths, host: &HostId) -> Result<()> {
    let path = paths.unknown_hosts().join(host.as_str());
    files::create(&path, files::options().write(true))
        .and_then(|file| file.set_modified(SystemTime::now()))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn seen_since(paths: &Paths, since: Time) -> Vec<HostId> {
    let mut found = files::entries(&paths.unknown_hosts());
    found.retain(|path| files::modified(path) > Some(since));
    let names = found.iter().map(|path| files::name(path).to_owned());
    names.map(HostId::from).collect()
}
