//! The user's settings, and where sesslog keeps its files.

pub mod judge;
mod paths;
pub mod prices;
pub mod settings;

pub use paths::Paths;
pub use settings::Settings;

/// The paths and settings that every command works with.
pub struct App {
    pub paths: Paths,
    pub settings: Settings,
}

impl App {
    pub fn new(paths: Paths) -> Self {
        Self {
            settings: Settings::load(&paths),
            paths,
        }
    }
}
