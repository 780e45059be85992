//! Recognising a test, build or lint command by the rules of its runner.

use crate::shell::Command;
use crate::shell::runners::{self, Lifecycle, Purpose, Rule, Runner, common};
use crate::util::text;

/// A command's purpose, and its subcommand or task if it has one.
pub type Recognised<'a> = (Purpose, Option<&'a str>);

pub fn recognise<'a>(runner: &Runner, command: &'a Command) -> Option<Recognised<'a>> {
    runner.rules.iter().find_map(|rule| apply(rule, command))
}

/// Whether a runner was asked about itself, or only to list what it would do.
pub fn only_prints_info(runner: &Runner, command: &Command) -> bool {
    command.has_arg(common::INFO_FLAGS) || command.has_arg(runner.info_flags)
}

fn apply<'a>(rule: &Rule, command: &'a Command) -> Option<Recognised<'a>> {
    let (first, rest) = command.subcommand();
    let mut rest = rest.iter().map(String::as_str);
    match *rule {
        Rule::Always(purpose) => Some((purpose, None)),
        Rule::WithFlag(flags, purpose) if command.has_arg(flags) => Some((purpose, None)),
        Rule::NoOperand(purpose) if first.is_empty() => Some((purpose, None)),
        Rule::Subcommand(names, purpose) if names.contains(&first) => {
            let only_builds = purpose == Purpose::Test && command.has_arg(common::BUILD_ONLY_FLAGS);
            let purpose = if only_builds { Purpose::Build } else { purpose };
            Some((purpose, Some(first)))
        }
        Rule::SubcommandWithFlag(names, flags, purpose)
            if names.contains(&first) && command.has_arg(flags) =>
        {
            Some((purpose, Some(first)))
        }
        Rule::Task { except } if !except.contains(&first) => named_task(first),
        Rule::TaskAfter(names) if names.contains(&first) => {
            named_task(rest.find(|word| !word.starts_with('-'))?)
        }
        Rule::PackageTaskAfter(name) if name == first => rest.skip(1).find_map(named_task),
        Rule::Tasks(ref lifecycle) => main_task(lifecycle, command),
        Rule::TestsThrough(files) if files.contains(&text::basename(first)) => {
            (rest.next()? == "test").then_some((Purpose::Test, Some(first)))
        }
        Rule::ScriptOperand => Some((script_purpose(first)?, Some(first))),
        Rule::ScriptPath if command.words.first()?.contains('/') => {
            Some((script_purpose(command.program())?, None))
        }
        _ => None,
    }
}

fn named_task(task: &str) -> Option<Recognised<'_>> {
    Some((task_purpose(task)?, Some(task)))
}

/// Of a command's tasks, the one that proves most.
fn main_task<'a>(lifecycle: &Lifecycle, command: &'a Command) -> Option<Recognised<'a>> {
    let skips_tests = command
        .args()
        .iter()
        .any(|arg| text::starts_with_any(arg, lifecycle.skip_tests));
    let purpose = |task: &str| {
        if !lifecycle.tasks.contains(&task) {
            task_purpose(task).map(|purpose| if skips_tests { Purpose::Build } else { purpose })
        } else if skips_tests || command.has_arg(lifecycle.exclude_task) {
            Some(Purpose::Build)
        } else {
            Some(Purpose::General)
        }
    };
    command
        .words
        .windows(2)
        .filter(|pair| !common::NON_TASK_FLAGS.contains(&pair[0].as_str()))
        .map(|pair| pair[1].as_str())
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .filter_map(|task| Some((purpose(task)?, Some(task))))
        .min_by_key(|(purpose, _)| *purpose)
}

/// Judges a task by its name: `test:unit`, `lint-fix` and `:app:assembleDebug` are checks, but
/// `seed-test-db` and `test:setup` are not.
pub fn task_purpose(task: &str) -> Option<Purpose> {
    const CHORES: &[&str] = &[
        "clean", "seed", "setup", "install", "gen", "generate", "update", "reset", "migrate",
        "deploy", "start", "stop", "serve", "prepare", "init", "create", "up", "down", "publish",
    ];
    let snake = text::snake_case(task);
    let words: Vec<_> = snake.split('_').filter(|word| !word.is_empty()).collect();
    if CHORES.contains(words.first()?) || CHORES.contains(words.last()?) {
        return None;
    }
    if task == "t" || task.contains("e2e") {
        return Some(Purpose::Test);
    }
    if words == ["all"] {
        return Some(Purpose::Build);
    }
    words.into_iter().find_map(word_purpose)
}

fn word_purpose(word: &str) -> Option<Purpose> {
    match word {
        "test" | "tests" | "spec" => Some(Purpose::Test),
        "build" | "compile" | "assemble" | "package" => Some(Purpose::Build),
        "lint" | "typecheck" | "type" => Some(Purpose::Lint),
        "check" | "verify" | "ci" | "validate" => Some(Purpose::General),
        _ => runners::ALL
            .iter()
            .flat_map(|runner| runner.task_words)
            .find_map(|(name, purpose)| (*name == word).then_some(*purpose)),
    }
}

/// Judges a script by its name: `run_tests.sh`, `test_api.py`, `lint.sh`.
fn script_purpose(path: &str) -> Option<Purpose> {
    let stem = text::basename(path).split('.').next()?.replace('-', "_");
    match stem.trim_start_matches("run_") {
        "test" | "tests" | "runtests" => Some(Purpose::Test),
        name if name.starts_with("test_") => Some(Purpose::Test),
        name @ ("build" | "lint" | "check" | "ci") => task_purpose(name),
        _ => None,
    }
}
