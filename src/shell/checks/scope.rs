//! How much a check takes in, so that a narrow run never makes up for a wider one that failed.

use std::collections::{BTreeMap, BTreeSet};

use super::recognise;
use crate::shell::Command;
use crate::shell::runners::{Effect, Flag, Runner, Selector, common};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scope {
    /// The paths, test names and so on that the run is limited to.
    selections: BTreeMap<Selector, BTreeSet<String>>,
    /// The other arguments that leave something out.
    limits: BTreeSet<String>,
    /// The arguments that ask for more than a plain run does.
    extras: BTreeSet<String>,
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
        let item = value
            .trim_start_matches("./")
            .trim_end_matches("...")
            .trim_end_matches('/');
        let selection = self.selections.entry(selector).or_default();
        selection.insert(item.into());
    }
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
        match effect {
            Effect::Cosmetic => return,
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
    let mut args = command.args().iter().map(String::as_str).peekable();
    let mut before_task = task.is_some();
    while let Some(arg) = args.next() {
        if before_task && Some(arg) == task {
            before_task = false;
            arguments.significant.push(arg);
        } else if !arg.starts_with('-') {
            arguments.apply(operand_effect(runner, arg, before_task), arg, arg, None);
        } else if let Some((name, value)) = arg.split_once('=') {
            arguments.apply(flag_effect(runner, name).0, arg, value, None);
        } else {
            let (effect, takes_value) = flag_effect(runner, arg);
            let next = args.next_if(|next| {
                let is_job_count = arg == "-j" && next.parse::<u32>().is_ok();
                is_job_count || takes_value && !next.starts_with('-')
            });
            arguments.apply(effect, arg, next.unwrap_or(""), next);
        }
    }
    let only_this_folder = runner
        .whole_tree
        .is_some_and(|operand| !command.has_arg(&[operand]));
    if only_this_folder && !arguments.scope.selections.contains_key(&Selector::Paths) {
        arguments.scope.select(Selector::Paths, ".");
    }
    arguments
}

/// A flag's effect, and whether it takes a value.
fn flag_effect(runner: &Runner, name: &str) -> (Effect, bool) {
    for flag in runner.flags.iter().chain(common::FLAGS) {
        match *flag {
            Flag::Switch(names, effect) if names.contains(&name) => return (effect, false),
            Flag::Valued(names, effect) if names.contains(&name) => return (effect, true),
            _ => {}
        }
    }
    // `-j4`, or short flags run together, such as `-xvs`.
    if name.starts_with("-j") || name[1..].chars().all(|letter| "qvsx".contains(letter)) {
        (Effect::Cosmetic, false)
    } else {
        (Effect::Narrows, false)
    }
}

fn operand_effect(runner: &Runner, word: &str, before_task: bool) -> Effect {
    if common::COSMETIC_OPERANDS.contains(&word) {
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
