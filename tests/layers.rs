//! The rules of `docs/contributing/architecture.md` that can be read off the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// Lowest first. Each may import only those before it.
const LAYERS: [&str; 13] = [
    "util", "model", "shell", "english", "privacy", "config", "hosts", "store", "timeline",
    "facts", "analysis", "features", "front",
];

/// `["hosts", "claude", "hook"]` for `src/hosts/claude/hook.rs`.
type ModulePath = Vec<String>;

/// The paths that each module names.
type Paths<'a> = BTreeMap<&'a ModulePath, Vec<ModulePath>>;

/// Each module's source, without its tests.
struct Crate(BTreeMap<ModulePath, String>);

impl Crate {
    fn read() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let tests = Regex::new(r"(?m)^(#\[cfg\(test\)\]\nmod \w+ \{|#\[test\])").unwrap();
        let mut modules = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&root) {
            let file = entry.unwrap().into_path();
            let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
            let Some(name) = name.strip_suffix(".rs") else {
                continue;
            };
            let path = name.split(['/', '\\']).filter(|part| *part != "mod");
            let path: ModulePath = path.map(Into::into).collect();
            if name != "main" && !path.iter().any(|part| part.starts_with("test")) {
                let source = fs::read_to_string(&file).unwrap();
                modules.insert(path, tests.split(&source).next().unwrap().to_owned());
            }
        }
        Self(modules)
    }

    fn of(modules: &[(&str, &str)]) -> Self {
        let modules = modules.iter();
        Self(
            modules
                .map(|(path, source)| (segments(path), source.to_string()))
                .collect(),
        )
    }

    /// Each pair of an importing module and a module that it imports from.
    fn imports(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut imports = BTreeSet::new();
        let sources = self.0.iter();
        let paths: Paths = sources
            .map(|(module, source)| (module, paths_in(source)))
            .collect();
        for (&module, named) in &paths {
            for path in named {
                if let Some(target) = self.resolve(module, path, &paths) {
                    imports.insert((module.clone(), target));
                }
            }
        }
        imports
    }

    /// The module that defines what a path names. A `pub use` of a child's item is followed.
    fn resolve(&self, from: &[String], path: &[String], paths: &Paths) -> Option<ModulePath> {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let (mut module, rest) = match path[0].as_str() {
            "crate" => (Vec::new(), &path[1..]),
            "super" => (from[..from.len() - ups].to_vec(), &path[ups..]),
            _ => return None,
        };
        for name in rest {
            let child = [module.as_slice(), std::slice::from_ref(name)].concat();
            if self.0.contains_key(&child) {
                module = child;
                continue;
            }
            let used = paths.get(&module)?;
            let export = used
                .iter()
                .find(|used| used.len() > 1 && used.last() == Some(name));
            let owner = export.map(|used| [module.as_slice(), &used[..1]].concat());
            return Some(
                owner
                    .filter(|owner| self.0.contains_key(owner))
                    .unwrap_or(module),
            );
        }
        Some(module)
    }

    fn upward_imports(&self) -> Vec<String> {
        let rank = |module: &ModulePath| LAYERS.iter().position(|layer| *layer == module[0]);
        let upward = self
            .imports()
            .into_iter()
            .filter(|(from, to)| rank(to) > rank(from));
        upward
            .map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::")))
            .collect()
    }

    /// The modules that import themselves by way of their siblings.
    fn modules_in_cycles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (from, to) in self.imports() {
            // A module and its own children are one unit, so only siblings are compared.
            if let Some(at) = from.iter().zip(&to).position(|(a, b)| a != b) {
                edges.insert((from[..=at].join("::"), to[..=at].join("::")));
            }
        }
        // Only the edges of a cycle have another edge at both ends for ever.
        loop {
            let before = edges.clone();
            edges.retain(|(from, to)| {
                before.iter().any(|(next, _)| next == to)
                    && before.iter().any(|(_, previous)| previous == from)
            });
            if edges == before {
                return edges
                    .iter()
                    .map(|(from, to)| format!("{from} -> {to}"))
                    .collect();
            }
        }
    }

    /// Each match of a pattern in the modules that are not under one of the `allowed` paths.
    fn matches_outside(&self, allowed: &[&str], pattern: &str) -> Vec<String> {
        let pattern = Regex::new(pattern).unwrap();
        let mut found = Vec::new();
        for (module, source) in &self.0 {
            if !allowed
                .iter()
                .any(|path| module.starts_with(&segments(path)))
            {
                let place = module.join("::");
                let hits = pattern.find_iter(source);
                found.extend(hits.map(|hit| format!("{place}: {}", hit.as_str())));
            }
        }
        found
    }
}

fn segments(path: &str) -> ModulePath {
    path.split("::")
        .map(|part| part.trim().to_owned())
        .collect()
}

/// The paths that a module names: those of its `use` trees, and those written out in its code.
fn paths_in(source: &str) -> Vec<ModulePath> {
    let code = Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(source, "");
    let pattern = Regex::new(r"\buse ([^;]+);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let trees = pattern
        .captures_iter(&code)
        .map(|found| found.get(1).or(found.get(2)));
    let paths = trees.flat_map(|tree| expand(tree.unwrap().as_str()));
    paths.map(|path| segments(&path)).collect()
}

/// `a::{b, c::{d, e}}` is `a::b`, `a::c::d` and `a::c::e`.
fn expand(tree: &str) -> Vec<String> {
    let innermost = Regex::new(r"([\w:]*)\{([^{}]*)\}").unwrap();
    let mut tree = tree.to_owned();
    while let Some(group) = innermost.captures(&tree) {
        let items = group[2]
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty());
        let paths: Vec<_> = items.map(|item| format!("{}{item}", &group[1])).collect();
        tree = tree.replacen(&group[0], &paths.join(","), 1);
    }
    tree.split(',').map(Into::into).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn every_module_is_in_a_layer_and_imports_only_lower_ones() {
    let source = Crate::read();
    let top: BTreeSet<_> = source.0.keys().map(|module| module[0].as_str()).collect();
    assert_eq!(top, LAYERS.into());
    assert_eq!(source.upward_imports(), NONE);
}

#[test]
fn no_modules_import_each_other() {
    assert_eq!(Crate::read().modules_in_cycles(), NONE);
}

#[test]
fn an_upward_import_and_a_cycle_are_seen_however_they_are_written() {
    let source = Crate::of(&[
        ("util", "fn f() { crate::store::a::run() }"),
        ("store", "pub use b::{Item, Other};"),
        ("store::a", "use super::{c::{self, C}, Item};"),
        ("store::b", "use crate::store::a;"),
        ("store::c", "// use super::a;"),
    ]);
    assert_eq!(source.upward_imports(), ["util imports store::a"]);
    assert_eq!(
        source.modules_in_cycles(),
        ["store::a -> store::b", "store::b -> store::a"]
    );
}

#[test]
fn only_the_hosts_and_the_demo_name_a_host_or_its_tools() {
    let hosts = r"(?i:claude|codex|copilot|gemini)|\bPi\b|\bPI_";
    let tools = r#""(Bash|Edit|Write|Read|Task|Agent|Skill|TodoWrite|exec_command)"|mcp__"#;
    let pattern = format!("{hosts}|{tools}");
    let found = Crate::read().matches_outside(&["hosts", "features::demo"], &pattern);
    assert_eq!(found, NONE);
}

#[test]
fn no_analysis_or_feature_parses_a_record_file_itself() {
    let allowed = ["util", "hosts", "store", "timeline"];
    let reads = r"jsonl::(read\w*|first|find_last|any_line)\(";
    assert_eq!(Crate::read().matches_outside(&allowed, reads), NONE);
}

/// Above `facts`, a recorded line is never read again. The hook parses the one call that it has.
#[test]
fn facts_are_worked_out_in_one_place() {
    let facts = LAYERS.iter().position(|layer| *layer == "facts").unwrap();
    // These have a call that is in no session yet.
    let recording = ["features::fingerprint", "features::run"];
    let allowed = [&LAYERS[..=facts], &recording].concat();
    let again = r"shell::parse|CheckHistory::of|Turns::of|checks::observe|prompt::read";
    assert_eq!(Crate::read().matches_outside(&allowed, again), NONE);
}

/// The store takes only what has been through the privacy policy.
#[test]
fn recorded_text_reaches_a_file_only_through_the_store() {
    let allowed = [
        "util",
        "store",
        "hosts",
        "features::install",
        "features::demo",
    ];
    let writes = r"files::(replace|write_new|create)\(|fs::write\(|File::create\(";
    assert_eq!(Crate::read().matches_outside(&allowed, writes), NONE);
}
