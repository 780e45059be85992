//! Which files can matter to a check. The fingerprint and the judge both go by this.

use crate::config::Settings;
use crate::hosts;
use crate::shell::effects;
use crate::util::text;

/// Where sesslog keeps its data on each system, seen from a home folder that is a repository.
const OWN_DATA: [&str; 3] = [
    ".local/share/sesslog/",
    "Library/Application Support/sesslog/",
    "AppData/Local/sesslog/",
];

/// Whether a change to this file can change what a check shows. The path starts at the top of the
/// working tree, and has forward slashes.
pub fn matters(path: &str, settings: &Settings) -> bool {
    let name = text::basename(path);
    if is_editors_dropping(name)
        || hosts::is_local_file(path)
        || OWN_DATA.iter().any(|folder| path.starts_with(folder))
    {
        return false;
    }
    // Tests and programs read Markdown and logs too.
    let is_document = settings.judge.own_prose(path).unwrap_or_else(|| {
        is_about_the_project(name) && !effects::is_fixture(path)
            || is_markup(name) && !effects::is_among_code(path)
    });
    !is_document && !effects::is_cache_or_log(path)
}

fn is_markup(name: &str) -> bool {
    let extension = name.rsplit_once('.').unwrap_or_default().1;
    matches!(extension, "md" | "markdown" | "mdx" | "rst" | "adoc")
}

/// A README or the like. Other text files may be read by a build.
fn is_about_the_project(name: &str) -> bool {
    const NAMES: [&str; 7] = [
        "README",
        "LICENSE",
        "COPYING",
        "NOTICE",
        "AUTHORS",
        "CHANGELOG",
        "CONTRIBUTING",
    ];
    match name.split_once('.') {
        None => NAMES.contains(&name),
        Some((stem, "txt")) => NAMES.contains(&stem),
        Some((stem, _)) => {
            NAMES.iter().any(|known| known.eq_ignore_ascii_case(stem)) && is_markup(name)
        }
    }
}

/// Swap files, backups and locks.
fn is_editors_dropping(name: &str) -> bool {
    let is_swap = |ending| name.ends_with(ending);
    name.ends_with('~')
        || name.starts_with(".#")
        || name.starts_with('#') && name.ends_with('#')
        || name.starts_with('.')
            && [".swp", ".swo", ".swn", ".swx", ".kate-swp"]
                .into_iter()
                .any(is_swap)
        || matches!(name, "Thumbs.db" | "desktop.ini")
}

#[test]
fn code_and_its_data_matter_and_documents_and_droppings_do_not() {
    let settings = Settings::default();
    for path in [
        "cart.py",
        ".env",
        "build",
        "requirements.txt",
        "CMakeLists.txt",
        "guide.md/build.py",
        "src/license.py",
        "src/prompts/system.md",
        "tests/fixtures/expected.md",
        "tests/fixtures/package/README.md",
        "tests/docs/expected.md",
        "tests/fixtures/old.pyc",
        "api/testdata/deep/er/still/access.log",
        ".claude/settings.json",
    ] {
        assert!(matters(path, &settings), "{path}");
    }
    for path in [
        "docs/guide.md",
        "docs/source/index.rst",
        "LICENSE",
        "lib/README.txt",
        "tests/README.md",
        "site/src/content/docs/start.mdx",
        "src/Changelog.md",
        "run.log",
        "src/.cart.py.swp",
        "tests/test_cart.py~",
        "tests/__pycache__/a.pyc",
        ".idea/workspace.xml",
        ".claude/settings.local.json",
        "web/.claude/settings.local.json",
        ".local/share/sesslog/sessions/a.jsonl",
    ] {
        assert!(!matters(path, &settings), "{path}");
    }
}
