//! How much a check takes in, so that a narrow run never makes up for a wider one that failed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Extent, recognise};
use crate::shell::runners::{Effect, Flag, MANIFESTS, RERUN_FLAGS, Runner, Selector, common};
use crate::shell::{Command, path};
use crate::util::text;

type Words = &'static [&'static str];

const TEST_FOLDERS: Words = &["test", "tests", "spec", "__tests__", "src"];

/// Words that show that a flag leaves something out. No word can show that it does not.
const NARROWING_WORDS: Words = &[
    "only",
    "skip",
    "exclude",
    "ignore",
    "filter",
    "changed",
    "related",
    "since",
    "affected",
    "shard",
    "short",
    "lib",
    "doc",
    "bins",
    "tag",
    "tags",
    "group",
    "pattern",
    "match",
    "name",
    "testsuite",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scope {
    /// The paths, test names and so on that the run is limited to.
    selections: BTreeMap<Selector, BTreeSet<String>>,
    /// The other arguments that leave something out.
    limits: BTreeSet<String>,
    /// The arguments that ask for more than a plain run does.
    extras: BTreeSet<String>,
    /// The flags that may or may not leave something out.
    unknown: BTreeSet<String>,
    /// The packages of a workspace that it runs in, without their scope or folder.
    workspaces: BTreeSet<String>,
    every_package: bool,
}

impl Scope {
    pub fn covers(&self, other: &Scope) -> bool {
        self.extras.is_superset(&other.extras)
            && self.limits.is_subset(&other.limits)
            && self.selections.iter().all(|(selector, wide)| {
                let narrow = other.selections.get(selector);
                narrow.is_some_and(|narrow| narrow.iter().all(|item| includes(wide, item)))
            })
    }

    /// Whether it is free of differences from `other` whose effect only the project knows.
    pub fn is_surely_as_wide_as(&self, other: &Scope) -> bool {
        self.unknown.is_subset(&other.unknown) && (self.every_package || !other.every_package)
    }

    /// Whether it is known to take in the packages below its folder.
    pub fn reaches_into_packages(&self, runner: &Runner) -> bool {
        self.every_package
            || runner.whole_tree.is_some()
            || self.selections.contains_key(&Selector::Paths)
    }

    /// How much of the folder that it ran in its arguments and variables take in.
    pub fn extent(&self, folder: &str) -> Extent {
        let rooted = self.rooted(folder);
        let is_whole = rooted.is_plain() && self.unknown.is_empty();
        // The usual folder of tests, or the top package alone, may be all that there is. So may
        // what another configuration takes in.
        let mut sure = rooted.without_test_folder(folder);
        let top = BTreeSet::from([path::join(folder, "*")]);
        sure.selections.retain(|_, items| *items != top);
        sure.limits.retain(|limit| !self.extras.contains(limit));
        match (is_whole, sure.is_plain()) {
            (true, _) => Extent::Whole,
            (false, true) => Extent::Unknown,
            (false, false) => Extent::Part,
        }
    }

    pub fn has_unknown_flag(&self) -> bool {
        self.unknown.iter().any(|word| word.starts_with('-'))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let paths = self.selections.get(&Selector::Paths);
        paths.into_iter().flatten().map(String::as_str)
    }

    pub fn is_plain(&self) -> bool {
        self.selections.is_empty() && self.limits.is_empty() && self.workspaces.is_empty()
    }

    pub fn workspaces(&self) -> &BTreeSet<String> {
        &self.workspaces
    }

    pub fn names_a_package(&self) -> bool {
        !self.workspaces.is_empty()
    }

    /// Whether it runs this task beside its main one: `make lint test`.
    pub fn has_task(&self, task: &str) -> bool {
        self.extras.contains(task)
    }

    /// With its paths spelt from the root. To name the folder itself is to name nothing.
    pub fn rooted(&self, folder: &str) -> Scope {
        let mut rooted = self.clone();
        if let Some(paths) = rooted.selections.remove(&Selector::Paths) {
            let paths: BTreeSet<_> = paths.iter().map(|item| path::join(folder, item)).collect();
            if !paths.contains(folder) {
                rooted.selections.insert(Selector::Paths, paths);
            }
        }
        rooted
    }

    /// Limited to the folder that it ran in, unless it names its own paths.
    pub fn within(mut self, folder: &str) -> Scope {
        self.selections
            .entry(Selector::Paths)
            .or_insert_with(|| [folder.to_owned()].into());
        self
    }

    /// Without a selection of the folder that usually holds all the tests.
    pub fn without_test_folder(mut self, folder: &str) -> Scope {
        let is_selected = |name: &&str| {
            let paths = self.selections.get(&Selector::Paths);
            paths.is_some_and(|paths| paths.contains(&path::join(folder, name)))
        };
        if TEST_FOLDERS.iter().any(is_selected) {
            self.selections.remove(&Selector::Paths);
        }
        self
    }

    /// Whether it is `other` again, limited to what failed last time: `pytest --lf`.
    pub fn is_rerun_of_failures(&self, other: &Scope) -> bool {
        let mut whole = self.clone();
        whole
            .limits
            .retain(|flag| !RERUN_FLAGS.contains(&flag.as_str()));
        whole.limits.len() < self.limits.len() && whole.covers(other)
    }

    /// Whether it ran a test that failed in `other`, which ran in `folder`. With `by_substring`, an
    /// operand picks each file whose path contains it.
    pub fn takes_in(&self, failure: &str, other: &Scope, folder: &str, by_substring: bool) -> bool {
        let (file, name) = split_failure(failure);
        let names = self.selections.get(&Selector::TestNames);
        // A run that found the very test by its name was looking in the right place.
        let is_named = file.is_empty()
            && names.is_some_and(|names| alternatives(names).any(|picked| picked == name));
        let selects = |(selector, items): (&Selector, &BTreeSet<String>)| match selector {
            Selector::TestNames => alternatives(items).any(|picked| name.contains(picked)),
            Selector::Paths if !file.is_empty() => {
                let is_part = |item: &String| {
                    let part = item
                        .strip_prefix(folder)
                        .unwrap_or(item)
                        .trim_start_matches('/');
                    !part.is_empty() && file.contains(part)
                };
                includes(items, &path::join(folder, failure))
                    || by_substring && items.iter().any(is_part)
            }
            Selector::Paths => is_named || items.contains(folder),
            _ => is_named,
        };
        let is_unchanged = |(selector, items): (&Selector, &BTreeSet<String>)| {
            other.selections.get(selector) == Some(items)
        };
        self.extras.is_superset(&other.extras)
            && self.limits.is_subset(&other.limits)
            && self
                .selections
                .iter()
                .all(|selection| is_unchanged(selection) || selects(selection))
    }

    /// What had to compile: picking tests by name leaves nothing out of that.
    pub fn compiled(&self) -> Scope {
        let mut compiled = self.clone();
        compiled.selections.remove(&Selector::TestNames);
        compiled
    }

    pub fn is_partial(&self) -> bool {
        let is_file = |path: &String| path.len() > 1 && path.contains(['.', ':']);
        let paths = self.selections.get(&Selector::Paths);
        self.selections.contains_key(&Selector::TestNames)
            || paths.is_some_and(|paths| paths.iter().any(is_file))
    }

    fn select(&mut self, selector: Selector, value: &str) {
        let item = if selector == Selector::Paths {
            path::join("", value.trim_end_matches("..."))
        } else {
            value.into()
        };
        self.selections.entry(selector).or_default().insert(item);
    }

    fn select_workspace(&mut self, package: &str) {
        self.workspaces.insert(text::basename(package).into());
    }
}

/// The file and the test's name in `tests/a.py::test_x`. Either may be empty.
fn split_failure(failure: &str) -> (&str, &str) {
    let (start, name) = failure.split_once([':', ' ']).unwrap_or((failure, ""));
    let is_extension =
        |end: &str| end.len() <= 4 && end.bytes().all(|byte| byte.is_ascii_lowercase());
    if start
        .rsplit_once('.')
        .is_some_and(|(_, end)| is_extension(end))
    {
        (start, name)
    } else {
        ("", failure)
    }
}

/// The names that patterns such as `a or b` and `^(A|B)$` pick. A negation picks none for sure.
fn alternatives(patterns: &BTreeSet<String>) -> impl Iterator<Item = &str> {
    patterns
        .iter()
        .filter(|pattern| !pattern.contains("not ") && !pattern.contains('!'))
        .flat_map(|pattern| pattern.split('|'))
        .flat_map(|pattern| pattern.split(" or "))
        .map(|name| name.trim_matches(['^', '$', '(', ')']))
        .filter(|name| !name.is_empty())
}

/// Whether a selection holds the item, or a folder, file or module that the item is in.
fn includes(selection: &BTreeSet<String>, item: &str) -> bool {
    selection
        .iter()
        .filter_map(|parent| item.strip_prefix(parent))
        .any(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[']))
}

/// What a check's arguments say.
pub struct Arguments<'a> {
    pub scope: Scope,
    pub folder: Option<&'a str>,
    /// The command without its cosmetic words.
    pub significant: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Applies a flag or an operand. `next` is the word after a flag, if that is its value.
    fn apply(&mut self, effect: Effect, arg: &'a str, value: &'a str, next: Option<&'a str>) {
        let whole = next.map_or(arg.into(), |next| format!("{arg}={next}"));
        let manifest = MANIFESTS.iter().find_map(|name| value.strip_suffix(name));
        match effect {
            _ if manifest.is_some() => self.folder = manifest.filter(|folder| !folder.is_empty()),
            Effect::Cosmetic => return,
            Effect::Neutral => {}
            Effect::Unknown => {
                self.scope.unknown.insert(whole);
            }
            Effect::Folder => self.folder = Some(value),
            Effect::Selects(selector) => self.scope.select(selector, value),
            Effect::Narrows => {
                self.scope.limits.insert(whole);
            }
            Effect::Widens => {
                self.scope.extras.insert(whole);
            }
            Effect::Differs => {
                self.scope.limits.insert(whole.clone());
                self.scope.extras.insert(whole);
            }
        }
        self.significant.push(arg);
        self.significant.extend(next);
    }
}

pub fn read<'a>(runner: &Runner, command: &'a Command, task: Option<&str>) -> Arguments<'a> {
    let mut arguments = Arguments {
        scope: Scope::default(),
        folder: None,
        significant: vec![command.program()],
    };
    if let Some(package) = &command.package {
        arguments.scope.select_workspace(package);
    }
    let settings = command.environment.iter();
    let unknown = settings.filter(|setting| !common::is_neutral_variable(setting));
    arguments.scope.unknown.extend(unknown.cloned());
    if command.has_unseen_arguments {
        arguments.scope.unknown.insert(text::ELLIPSIS.into());
    }
    let mut args = command.args().iter().map(String::as_str).peekable();
    let mut before_task = task.is_some();
    let mut is_for_runner = true;
    let mut has_operand = false;
    while let Some(arg) = args.next() {
        // What follows `--` is for the script.
        is_for_runner &= arg != "--";
        let (name, attached) = arg
            .split_once('=')
            .map_or((arg, None), |(name, value)| (name, Some(value)));
        if before_task && Some(arg) == task {
            before_task = false;
            arguments.significant.push(arg);
        } else if is_for_runner && runner.package_flags.contains(&name) {
            let next =
                args.next_if(|next| attached.is_none() && Some(*next) != task && *next != "run");
            if let Some(package) = attached.or(next) {
                arguments.scope.select_workspace(package);
            }
            arguments.significant.push(arg);
            arguments.significant.extend(next);
        } else if is_for_runner && runner.every_package_flags.contains(&arg) {
            arguments.scope.every_package = true;
            arguments.significant.push(arg);
        } else if !arg.starts_with('-') {
            let is_first = !std::mem::replace(&mut has_operand, !before_task);
            let effect = if is_first && runner.verbs.contains(&arg) {
                Effect::Neutral
            } else {
                operand_effect(runner, arg, before_task)
            };
            arguments.apply(effect, arg, arg, None);
        } else {
            let (effect, takes_value) = flag_effect(runner, name);
            let next = args.next_if(|next| {
                let is_optional = matches!(effect, Effect::Cosmetic | Effect::Unknown)
                    && is_optional_value(name, next);
                attached.is_none() && (is_optional || takes_value && !next.starts_with('-'))
            });
            arguments.apply(effect, arg, attached.or(next).unwrap_or(""), next);
        }
    }
    if let Some(whole_tree) = runner.whole_tree {
        select_single_folders(&mut arguments.scope, command, whole_tree);
    }
    arguments
}

/// Whether a word belongs to the switch before it: `-j 4`, `--color never`, `--cov src`.
fn is_optional_value(flag: &str, word: &str) -> bool {
    const SETTINGS: Words = &["true", "false", "yes", "no", "always", "never", "auto"];
    let is_setting = word.parse::<u32>().is_ok() || SETTINGS.contains(&word);
    flag != "--" && is_setting
        || common::OPTIONAL_PATH_FLAGS.contains(&flag) && !word.starts_with('-')
}

/// Marks the paths that do not take in the folders below them, as `./pkg` beside `./pkg/...`.
fn select_single_folders(scope: &mut Scope, command: &Command, whole_tree: &str) {
    let paths = scope.selections.remove(&Selector::Paths);
    if command.has_arg(&[whole_tree]) {
        return;
    }
    let trees: Vec<_> = command
        .operands()
        .filter_map(|operand| operand.strip_suffix("..."))
        .map(|tree| path::join("", tree))
        .collect();
    let mark = |folder: String| {
        if trees.contains(&folder) {
            folder
        } else {
            path::join(&folder, "*")
        }
    };
    let paths = paths.unwrap_or_else(|| [String::new()].into());
    scope
        .selections
        .insert(Selector::Paths, paths.into_iter().map(mark).collect());
}

/// A flag's effect, and whether it takes a value.
fn flag_effect(runner: &Runner, name: &str) -> (Effect, bool) {
    if RERUN_FLAGS.contains(&name) {
        return (Effect::Narrows, false);
    }
    for flag in runner.flags.iter().chain(common::FLAGS) {
        match *flag {
            Flag::Switch(names, effect) if names.contains(&name) => return (effect, false),
            Flag::Valued(names, effect) if names.contains(&name) => return (effect, true),
            _ => {}
        }
    }
    let words = text::snake_case(name);
    // `-j4`, or short flags run together, such as `-xvs`.
    let is_jobs = |count: &str| count.chars().all(|digit| digit.is_ascii_digit());
    let is_short = name.strip_prefix("-j").is_some_and(is_jobs)
        || name[1..].chars().all(|letter| "qvsx".contains(letter));
    if is_short {
        (Effect::Cosmetic, false)
    } else if words.split('_').any(|word| NARROWING_WORDS.contains(&word)) {
        (Effect::Narrows, false)
    } else {
        (Effect::Unknown, false)
    }
}

fn operand_effect(runner: &Runner, word: &str, before_task: bool) -> Effect {
    let is_verb = (before_task || runner.is_task_runner() || runner.runs_tasks())
        && common::TASK_VERBS.contains(&word);
    if is_verb || common::WHOLE_FOLDER.contains(&word) {
        Effect::Cosmetic
    } else if runner.runs_tasks()
        && !word.contains(['=', '/'])
        && recognise::task_purpose(word).is_some()
    {
        Effect::Widens
    } else if before_task {
        Effect::Differs
    } else {
        Effect::Selects(runner.operands)
    }
}
