//! Paths that are not the work.

use crate::util::text;

/// Logs, caches and build output, which are not the work.
pub fn is_by_product(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        ".git",
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".cache",
        ".coverage",
        "htmlcov",
        ".DS_Store",
        ".idea",
        ".eslintcache",
    ];
    path.ends_with(".pyc")
        || path.ends_with(".log") && !is_among_code(path)
        || path.split('/').any(|part| FOLDERS.contains(&part))
        || matches!(
            path.trim_start_matches("./").trim_end_matches('/'),
            "target" | "dist" | "build" | "coverage" | ".next"
        )
}

/// Where a shell line leaves a report, a backup or build output. An editor that changes such a
/// file is still at work on it, so this is wider than [`is_by_product`].
pub fn is_command_output(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "target",
        "dist",
        "build",
        "out",
        "coverage",
        ".next",
        "node_modules",
        ".git",
        "tmp",
        "logs",
    ];
    const EXTENSIONS: &[&str] = &[
        "out",
        "output",
        "err",
        "diff",
        "patch",
        "bak",
        "backup",
        "orig",
        "rej",
        "tmp",
        "pid",
        "prof",
        "lcov",
        "tsbuildinfo",
    ];
    const REPORTS: &[&str] = &[
        "out", "output", "log", "results", "report", "coverage", "junit",
    ];
    let top = path
        .trim_start_matches("./")
        .split('/')
        .next()
        .unwrap_or("");
    let (stem, extension) = text::basename(path).rsplit_once('.').unwrap_or_default();
    let is_report = matches!(extension, "txt" | "json" | "xml")
        && stem
            .split(['-', '_', '.'])
            .any(|word| REPORTS.contains(&word));
    let is_numbered_copy = stem.contains('.') && extension.parse::<u8>().is_ok();
    is_by_product(path)
        || extension == "log"
        || is_report
        || is_numbered_copy
        || FOLDERS.contains(&top)
        || EXTENSIONS.contains(&extension)
        || path.starts_with("/dev/")
        || path.eq_ignore_ascii_case("nul")
}

/// Whether a file is in a folder of tests, fixtures or source. The path starts at the top of the
/// project, since a folder above that may have any name.
pub fn is_among_code(path: &str) -> bool {
    const TESTS: &[&str] = &[
        "test",
        "tests",
        "testing",
        "spec",
        "e2e",
        "testdata",
        "test_data",
        "test-data",
        "fixture",
        "fixtures",
        "snapshots",
        "golden",
        "mocks",
    ];
    const SOURCE: &[&str] = &["src", "source", "sources", "lib", "app"];
    if path.starts_with('/') {
        return false;
    }
    // A manual has a `src` or a `source` of its own.
    let mut in_manual = false;
    path.rsplit_once('/')
        .unwrap_or_default()
        .0
        .split('/')
        .any(|folder| {
            let is = |name: &&str| name.eq_ignore_ascii_case(folder.trim_matches('_'));
            in_manual |= ["doc", "docs", "book"].iter().any(is);
            TESTS.iter().any(is) || !in_manual && SOURCE.iter().any(is)
        })
}

/// Whether a file is a test or a test's data, by its name or its folder's.
pub fn is_test_file(path: &str) -> bool {
    const FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "testdata", "fixtures"];
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or("");
    let is_test = |word: &str| {
        matches!(word, "test" | "tests" | "spec")
            || word.ends_with("Test")
            || word.ends_with("Tests")
    };
    // A folder far above the file may hold the whole project.
    name.split(['_', '.', '-']).any(is_test) || parts.take(3).any(|part| FOLDERS.contains(&part))
}
