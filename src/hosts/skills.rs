//! A skill's text as it reached the model.

use super::builder::Builder;
use super::{LoadedFile, skill_version};
use crate::model::{EventKind, FileRole, Skill};

/// Notes that a skill was loaded. `source` is its file's text, if the record has all of that.
pub fn load(builder: &mut Builder, name: &str, path: Option<&str>, source: Option<&str>) {
    let hash = source.map(skill_version::version);
    if let Some((path, source)) = path.zip(source) {
        builder.load(LoadedFile {
            role: FileRole::Skill,
            path: path.into(),
            text: source.into(),
            versions: hash.iter().cloned().collect(),
        });
    }
    builder.push(EventKind::Skill(Skill::new(name, hash)));
}
