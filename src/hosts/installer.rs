//! Putting the plugin into a host.

pub trait Installer: Sync {}
