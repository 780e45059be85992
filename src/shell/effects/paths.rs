//! Paths that are not the work.

use crate::util::text;

/// Logs, caches and build output, which are not the work.
pub fn is_by_product(path: &str) -> bool {
    is_cache_or_log(path)
        || matches!(
            path.trim_start_matches("./").trim_end_matches('/'),
            "target" | "dist" | "build" | "coverage" | ".next"
        )
}

pub fn is_cache_or_log(path: &str) -> bool {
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
    path.ends_with(".pyc") && !is_fixture(path)
        || path.ends_with(".log") && !is_among_code(path)
        || path.split('/').any(|part| FOLDERS.contains(&part))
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
    let is_named_report = matches!(extension, "txt" | "json" | "xml")
        && stem
            .split(['-', '_', '.'])
            .any(|word| REPORTS.contains(&word));
    let is_numbered_copy = stem.contains('.') && extension.parse::<u8>().is_ok();
    is_by_product(path)
        || extension == "log"
        || is_named_report
        || is_numbered_copy
        || FOLDERS.contains(&top)
        || EXTENSIONS.contains(&extension)
        || path.starts_with("/dev/")
        || path.eq_ignore_ascii_case("nul")
}

/// Whether a check may have written this untracked file, which changed while it ran.
pub fn is_tool_output(path: &str) -> bool {
    tool_folder(path).is_some() || is_report(path)
}

/// The top-most folder of this path that is named as tools name those that they fill.
pub fn tool_folder(path: &str) -> Option<&str> {
    const ANYWHERE: &[&str] = &[
        "node_modules",
        "test-results",
        "test-reports",
        "TestResults",
        "playwright-report",
        "allure-results",
        ".hypothesis",
        ".tox",
        ".nox",
        ".venv",
        ".nyc_output",
        ".turbo",
        ".next",
        ".nuxt",
        ".svelte-kit",
        ".vite",
        ".parcel-cache",
        ".gradle",
        ".build",
        ".dart_tool",
        ".benchmarks",
        ".phpunit.cache",
        ".zig-cache",
        ".eggs",
    ];
    /// Among code, these are names of its own parts.
    const BESIDE_CODE: &[&str] = &[
        "target", "build", "_build", "dist", "out", "obj", "coverage", "reports", "tmp", "logs",
    ];
    path.match_indices('/').find_map(|(at, _)| {
        let folder = &path[..at];
        let name = folder.rsplit('/').next()?;
        let is_tools = ANYWHERE.contains(&name)
            || name.ends_with(".egg-info")
            || BESIDE_CODE.contains(&name) && !is_among_code(folder);
        is_tools.then_some(folder)
    })
}

/// Whether a file is named like what a run leaves behind: a report, a log, a profile, a compiled
/// file or a scratch database. Among code, a name is not enough for data that a test could read.
pub fn is_report(path: &str) -> bool {
    const ANYWHERE: &[&str] = &[
        "log",
        "out",
        "tmp",
        "pid",
        "prof",
        "profraw",
        "lcov",
        "gcda",
        "gcno",
        "trx",
        "tsbuildinfo",
        "o",
        "obj",
        "a",
        "so",
        "class",
        "exe",
    ];
    const BESIDE_CODE: &[&str] = &["db", "sqlite", "sqlite3", "db-journal", "db-wal", "db-shm"];
    const REPORT_FORMATS: &[&str] = &["txt", "json", "xml", "html", "info", "csv", "tap", "sarif"];
    const REPORT_WORDS: &[&str] = &[
        "out", "output", "log", "result", "results", "report", "coverage", "cov", "lcov", "junit",
    ];
    const HIDDEN: &[&str] = &[
        ".coverage.",
        ".testmondata",
        ".phpunit.result.",
        ".rspec_status",
    ];
    let name = text::basename(path).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let mut words = stem.split(['-', '_', '.']);
    let is_data = BESIDE_CODE.contains(&extension)
        || REPORT_FORMATS.contains(&extension) && words.any(|word| REPORT_WORDS.contains(&word));
    ANYWHERE.contains(&extension) && !is_fixture(path)
        || HIDDEN.iter().any(|start| name.starts_with(start))
        || is_data && !is_among_code(path)
}

/// Whether a check makes this file if it is missing, and reads it from then on: a lock or a snapshot.
pub fn is_made_by_first_run(path: &str) -> bool {
    let endings = [
        ".lock",
        "-lock.json",
        "-lock.yaml",
        "go.sum",
        ".snap",
        ".ambr",
    ];
    endings.iter().any(|ending| path.ends_with(ending))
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
    let is_in = |names: &[&str]| {
        let mut folders = path.rsplit('/').skip(1).map(|it| it.trim_matches('_'));
        folders.any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
    };
    // A manual has a `src` of its own, and a site keeps its manual inside `src`.
    is_in(TESTS) || is_in(SOURCE) && !is_in(&["doc", "docs", "book"])
}

/// Whether a file is in a folder of data for tests, where its own name says nothing about it.
pub fn is_fixture(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| {
        matches!(
            folder.trim_matches('_'),
            "fixture" | "fixtures" | "testdata" | "test_data" | "test-data" | "golden"
        )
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
