//! The plugin's files. The binary carries them, so the two cannot differ in version.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::util::files;

macro_rules! bundled {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

const MANIFEST: &str = ".claude-plugin/plugin.json";
const INTERRUPT_HOOKS: &str = "hooks/interrupt.json";

const FILES: &[(&str, &str)] = bundled![
    ".claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json",
    ".codex-plugin/plugin.json",
    ".codex-plugin/hooks.json",
    ".codex-plugin/mcp.json",
    "hooks/hooks.json",
    "hooks/interrupt.json",
    "bin/check-session-log",
    "skills/diagnose-session/SKILL.md",
    "skills/handoff/SKILL.md",
    "skills/next-step/SKILL.md",
    "skills/resume-handoff/SKILL.md",
    "skills/retro/SKILL.md",
    "skills/review-sessions/SKILL.md",
    "skills/session-gaps/SKILL.md",
    "skills/session-log/SKILL.md",
    "LICENSE",
];

/// Writes the plugin with this very program inside.
///
/// A client that does not know the Interrupt event refuses the file that names it, so that file is opt-in.
pub fn write(folder: &Path, with_interrupt: bool) -> Result<()> {
    for (name, content) in FILES
        .iter()
        .filter(|(name, _)| with_interrupt || *name != INTERRUPT_HOOKS)
    {
        let mut content = content.to_string();
        if *name == MANIFEST && with_interrupt {
            let mut manifest: serde_json::Value = serde_json::from_str(&content)?;
            manifest["hooks"] = format!("./{INTERRUPT_HOOKS}").into();
            content = format!("{manifest:#}\n");
        }
        files::replace(&folder.join(name), content)?;
    }
    let binary = folder.join(format!("bin/sesslog{}", std::env::consts::EXE_SUFFIX));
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
        for (name, content) in FILES
            .iter()
            .filter(|(name, _)| name.ends_with("plugin.json"))
        {
            assert_eq!(
                serde_json::from_str::<serde_json::Value>(content).unwrap()["version"],
                env!("CARGO_PKG_VERSION"),
                "{name}"
            );
        }
    }

    #[test]
    fn every_skill_is_bundled_short_and_well_formed() {
        for folder in files::entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("skills")) {
            let name = files::name(&folder);
            let (_, source) = FILES
                .iter()
                .find(|(path, _)| *path == format!("skills/{name}/SKILL.md"))
                .expect(name);
            let fields: Vec<_> = text::front_matter(source)
                .0
                .unwrap()
                .lines()
                .map(|line| line.split_once(": ").unwrap())
                .collect();
            let [("name", given), ("description", description)] = fields[..] else {
                panic!("{name}: {fields:?}")
            };
            assert_eq!(given, name);
            assert!(
                description.len() <= 1024 && !text::contains_any(description, &["<", ">", ": "]),
                "{name}"
            );
            // Codex expands no variables.
            assert!(
                source.len() < 4500 && !text::contains_any(source, &["${", "$ARGUMENTS"]),
                "{name}"
            );
        }
    }
}
