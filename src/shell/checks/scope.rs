//! How much a check takes in, so that a narrower run never stands in for a wider one that failed.

use std::collections::{BTreeMap, BTreeSet};

use super::runners;
use crate::shell::Command;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scope {
    /// Each way in which the run is narrowed, with the choices that it leaves in.
    selections: BTreeMap<String, BTreeSet<String>>,
    /// What it asks beyond a plain run.
    extras: BTreeSet<String>,
}

/// The selection that operands make, and the one that picks tests by name.
const PATHS: &str = "paths";
const NAMES: &str = "names";

impl Scope {
    pub fn covers(&self, other: &Scope) -> bool {
        let within = |narrow: &str, wide: &str| {
            narrow
                .strip_prefix(wide)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[']))
        };
        self.extras.is_superset(&other.extras)
            && self.selections.iter().all(|(way, ours)| {
                (other.selections.get(way)).is_some_and(|theirs| {
                    theirs
                        .iter()
                        .all(|narrow| ours.iter().any(|wide| within(narrow, wide)))
                })
            })
    }

    /// What had to compile: picking tests by name leaves nothing out of that.
    pub fn compiled(&self) -> Scope {
        let mut compiled = self.clone();
        compiled.selections.remove(NAMES);
        compiled
    }

    pub fn is_partial(&self) -> bool {
        let file = |path: &String| path.len() > 1 && path.contains(['.', ':']);
        self.selections.contains_key(NAMES)
            || self
                .selections
                .get(PATHS)
                .is_some_and(|paths| paths.iter().any(file))
    }

    fn select(&mut self, way: &str, choice: &str) {
        self.selections
            .entry(way.into())
            .or_default()
            .insert(choice.into());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Changes only how the run reports, or how fast it is.
    Cosmetic,
    /// Its value is one choice of this selection.
    Selects(&'static str),
    /// Leaves something out. An unknown flag is taken to.
    Narrows,
    Widens,
    /// Makes it another check altogether.
    Differs,
    Folder,
}

/// A flag's role, and whether the next word is its value.
fn flag(program: &str, name: &str) -> (Role, bool) {
    use Role::*;
    let is = |flags: &str| flags.split(' ').any(|flag| flag == name);
    match program {
        "cargo" if is("-p --package") => (Selects("packages"), true),
        "cargo" if is("--test --bin --example") => (Selects("targets"), true),
        "cargo" if is("--workspace") => (Widens, false),
        "cargo" if is("-F") => (Widens, true),
        "gradle" | "gradlew" if is("-x --exclude-task") => (Narrows, true),
        "npm" | "pnpm" | "turbo" if is("-w --workspace -F --filter") => (Differs, true),
        "tsc" | "vue-tsc" if is("-p") => (Differs, true),
        "pytest" if is("-n -p -r -W -o") => (Cosmetic, true),
        _ if is("-C --prefix --cwd --dir --directory") => (Folder, true),
        _ if is("-k -m -t -g -run --grep --filter --tests --testNamePattern -Dtest") => {
            (Selects(NAMES), true)
        }
        _ if is("--ignore --deselect --exclude --skip") => (Narrows, true),
        _ if is("-c -f --config --project --manifest-path --target") => (Differs, true),
        _ if is("--ignored --no-default-features") => (Differs, false),
        _ if is("--features -tags -D --deny --cov-fail-under --max-warnings") => (Widens, true),
        _ if is("--all --all-features --include-ignored --release -race --strict --workspaces") => {
            (Widens, false)
        }
        _ if is(
            "--tb --reporter --maxfail --durations --timeout -timeout -count --jobs --test-threads --maxWorkers \
            --numprocesses --cov-report --junitxml --message-format --output-format --format --log-level",
        ) =>
        {
            (Cosmetic, true)
        }
        _ if is(
            "-- -ra --quiet --verbose --silent --nocapture --no-capture --show-output --no-fail-fast --locked --offline \
            --all-targets --no-header --run --ci --runInBand --noEmit --no-color --color --pretty --cov --no-cov --coverage \
            -cover --disable-warnings --showlocals --exitfirst --bail --ff --watch --watchAll --no-cache --no-daemon \
            --console --info --stacktrace -B --forceExit",
        ) =>
        {
            (Cosmetic, false)
        }
        _ if name.starts_with("-j") || name[1..].chars().all(|letter| "qvsx".contains(letter)) => {
            (Cosmetic, false)
        }
        _ => (Narrows, false),
    }
}

/// What a check's arguments say.
pub struct Arguments<'a> {
    pub reach: Scope,
    pub folder: Option<&'a str>,
    /// The command without its cosmetic words.
    pub shown: Vec<&'a str>,
}

pub fn read<'a>(command: &'a Command, task: Option<&str>) -> Arguments<'a> {
    let program = command.program();
    let mut read = Arguments {
        reach: Scope::default(),
        folder: None,
        shown: vec![program],
    };
    let (mut args, mut before_task) = (
        command.args().iter().map(String::as_str).peekable(),
        task.is_some(),
    );
    while let Some(arg) = args.next() {
        if before_task && Some(arg) == task {
            before_task = false;
            read.shown.push(arg);
            continue;
        }
        let (role, value, next) = if arg.starts_with('-') {
            let (name, attached) = arg
                .split_once('=')
                .map_or((arg, None), |(name, value)| (name, Some(value)));
            let (role, takes_value) = flag(program, name);
            let counted =
                name == "-j" && args.peek().is_some_and(|next| next.parse::<u32>().is_ok());
            let next = args.next_if(|next| {
                attached.is_none() && (takes_value || counted) && !next.starts_with('-')
            });
            (role, attached.or(next).unwrap_or(""), next)
        } else {
            (operand(program, arg, before_task), arg, None)
        };
        let whole = next.map_or(arg.into(), |next| format!("{arg}={next}"));
        match role {
            Role::Cosmetic => continue,
            Role::Folder => read.folder = Some(value),
            Role::Selects(way) => read.reach.select(
                way,
                value
                    .trim_start_matches("./")
                    .trim_end_matches("...")
                    .trim_end_matches('/'),
            ),
            Role::Narrows => read.reach.select(&whole, ""),
            Role::Widens => drop(read.reach.extras.insert(whole)),
            Role::Differs => {
                read.reach.select(&whole, "");
                read.reach.extras.insert(whole);
            }
        }
        read.shown.extend([arg].into_iter().chain(next));
    }
    // Go's plain run is of one folder, not of the tree.
    if program == "go" && !command.has_arg(&["./..."]) {
        read.reach
            .selections
            .entry(PATHS.into())
            .or_insert_with(|| [".".into()].into());
    }
    read
}

fn operand(program: &str, word: &str, before_task: bool) -> Role {
    match word {
        "run" | "clean" | "." | "./" | "./..." => Role::Cosmetic,
        _ if runners::runs_tasks(program)
            && !word.contains(['=', '/'])
            && runners::task_purpose(word).is_some() =>
        {
            Role::Widens
        }
        _ if before_task => Role::Differs,
        _ => Role::Selects(if program == "cargo" { NAMES } else { PATHS }),
    }
}
