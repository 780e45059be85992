//! The plugin's files. The binary carries them, so the two cannot differ in version.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::target::Target;
use crate::hosts;
use crate::hosts::installer::{BINARY, Destination, PluginFile, bundled};
use crate::util::files;

/// The files that all hosts use.
fn common_files() -> Vec<PluginFile> {
    vec![
        bundled!("bin/check-session-log"),
        bundled!("skills/clean-stop/SKILL.md"),
        bundled!("skills/continue-in-background/SKILL.md"),
        bundled!("skills/diagnose-session/SKILL.md"),
        bundled!("skills/handoff/SKILL.md"),
        bundled!("skills/next-step/SKILL.md"),
        bundled!("skills/recall/SKILL.md"),
        bundled!("skills/resume-handoff/SKILL.md"),
        bundled!("skills/retro/SKILL.md"),
        bundled!("skills/review-sessions/SKILL.md"),
        bundled!("skills/session-gaps/SKILL.md"),
        bundled!("skills/session-log/SKILL.md"),
        bundled!("LICENSE"),
    ]
}

/// Writes the plugin for every host, with this very program inside. `final_folder` is where
/// it will run, if that is known.
pub fn write(folder: &Path, final_folder: Option<&Path>, targets: &[Target]) -> Result<()> {
    let mut plugin = common_files();
    for (host, installer) in hosts::with_plugin() {
        let target = targets.iter().find(|target| target.host.id() == host.id());
        let destination = Destination {
            version: target.and_then(|target| target.client.version.as_deref()),
            folder: final_folder,
        };
        plugin.extend(installer.plugin_files(destination)?);
        if let Some(own) = installer.own_folder() {
            for file in common_files() {
                if file.path.starts_with("skills/") {
                    // A skill says where the binary is from its own place.
                    let text = file
                        .content
                        .replace("two folders above", "three folders above");
                    files::replace(&folder.join(own).join(file.path), text)?;
                }
            }
        }
    }
    for file in plugin {
        files::replace(&folder.join(file.path), file.content)?;
    }
    let binary = folder.join(BINARY);
    std::env::current_exe()
        .and_then(|this| fs::copy(this, &binary))
        .with_context(|| format!("cannot write {}", binary.display()))?;
    #[cfg(unix)]
    for program in files::entries(&folder.join("bin")) {
        fs::set_permissions(program, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::text;

    #[test]
    fn the_manifests_have_the_binarys_version() {
        for (_, installer) in hosts::with_plugin() {
            let files = installer.plugin_files(Destination::default()).unwrap();
            let path = installer.layout().manifest;
            let manifest = files.iter().find(|file| file.path == path).expect(path);
            let fields: serde_json::Value = serde_json::from_str(&manifest.content).unwrap();
            assert_eq!(fields["version"], env!("CARGO_PKG_VERSION"), "{path}");
        }
    }

    #[test]
    fn every_skill_is_bundled_short_and_well_formed() {
        for folder in files::entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("skills")) {
            let name = files::name(&folder);
            let path = format!("skills/{name}/SKILL.md");
            let file = common_files().into_iter().find(|file| file.path == path);
            let source = &file.expect(name).content;
            let fields: Vec<_> = text::front_matter(source)
                .0
                .unwrap()
                .lines()
                .map(|line| line.split_once(": ").unwrap())
                .collect();
            let [("name", given), ("description", description), ref rest @ ..] = fields[..] else {
                panic!("{name}: {fields:?}")
            };
            assert_eq!(given, name);
            assert!(matches!(rest, [] | [("disable-model-invocation", "true")]));
            assert!(
                description.len() <= 1024 && !text::contains_any(description, &["<", ">", ": "]),
                "{name}"
            );
            // Not every host expands variables.
            assert!(
                source.len() < 4500 && !text::contains_any(source, &["${", "$ARGUMENTS"]),
                "{name}"
            );
        }
    }
}
