//! Recognising a test, build or lint command by the rules of its runner.

use crate::shell::runners::{self, Lifecycle, Purpose, Rule, Runner, common};
use crate::shell::{Command, wrappers};
use crate::util::text;

/// A command's purpose, and its subcommand or task if it has one.
pub type Recognised<'a> = (Purpose, Option<&'a str>);

pub fn recognise<'a>(runner: &Runner, command: &'a Command) -> Option<Recognised<'a>> {
    let is_given = |idle: &&str| {
        let mut operands = command.operands();
        idle.split(' ').all(|word| operands.next() == Some(word))
    };
    if runner.info_commands.iter().any(is_given) {
        return None;
    }
    runner
        .rules
        .iter()
        .find_map(|rule| apply(rule, runner.build_only_flags, command))
}

/// Whether a runner was asked about itself, or only to list what it would do.
pub fn only_prints_info(runner: &Runner, command: &Command) -> bool {
    command.has_arg(common::INFO_FLAGS) || command.has_arg(runner.info_flags)
}

fn apply<'a>(rule: &Rule, build_only: &[&str], command: &'a Command) -> Option<Recognised<'a>> {
    let (first, rest) = command.subcommand();
    let mut rest = rest.iter().map(String::as_str);
    match *rule {
        Rule::Always(purpose) | Rule::Configured(purpose) => Some((purpose, None)),
        Rule::WithFile(endings, purpose) if names_file(command, endings) => Some((purpose, None)),
        Rule::WithFlag(flags, purpose) if command.has_arg(flags) => Some((purpose, None)),
        Rule::NoOperand(purpose) if first.is_empty() => Some((purpose, None)),
        Rule::Subcommand(names, purpose) if names.contains(&first) => {
            let only_builds = purpose == Purpose::Test && command.has_arg(build_only);
            let purpose = if only_builds { Purpose::Build } else { purpose };
            Some((purpose, Some(first)))
        }
        Rule::SubcommandWithFlag(names, flags, purpose)
            if names.contains(&first) && command.has_arg(flags) =>
        {
            Some((purpose, Some(first)))
        }
        Rule::Task { except } if !except.contains(&first) => named_task(first),
        Rule::TaskAfter(names) if names.contains(&first) => named_task(task_after(command)?),
        Rule::PackageTaskAfter(name) if name == first => rest.skip(1).find_map(named_task),
        Rule::Program if !first.is_empty() => {
            let inner = Command {
                words: command.words[command.words.len() - rest.len() - 1..].to_vec(),
                ..Command::default()
            };
            let runner = runners::find(first);
            let is_tool = !runner
                .rules
                .iter()
                .any(|rule| matches!(rule, Rule::Program));
            let (purpose, _) = is_tool.then(|| recognise(runner, &inner))??;
            Some((purpose, Some(first)))
        }
        Rule::Tasks(ref lifecycle) => main_task(lifecycle, command),
        Rule::TestsThrough(files) if files.contains(&text::basename(first)) => {
            (rest.next()? == "test").then_some((Purpose::Test, Some(first)))
        }
        // Code that is given on the line is no script, whatever files it names.
        Rule::ScriptOperand if !first.contains([' ', '\n', '(']) => {
            Some((script_purpose(first)?, Some(first)))
        }
        Rule::ScriptPath if is_path(command.words.first()?) => {
            Some((script_purpose(command.program())?, None))
        }
        _ => None,
    }
}

/// What a command runs of the project's own, whatever its name. Its output may show it is a check.
pub fn unnamed<'a>(runner: &Runner, command: &'a Command) -> Option<Recognised<'a>> {
    let (first, _) = command.subcommand();
    let task = |rule: &Rule| match *rule {
        Rule::TaskAfter(names) if names.contains(&first) => Some(task_after(command)),
        Rule::Task { except } if !except.contains(&first) => Some(Some(first)),
        Rule::Hooks(names) if names.contains(&first) => Some(Some(first)),
        Rule::Tasks(_) => Some(command.operands().find(|word| *word != "run")),
        Rule::ScriptOperand if is_script_file(first) => Some(Some(first)),
        Rule::ScriptPath if is_path(command.words.first()?) => Some(None),
        _ => None,
    };
    Some((Purpose::General, runner.rules.iter().find_map(task)?))
}

/// The file that a command runs as a script.
pub fn script<'a>(runner: &Runner, command: &'a Command) -> Option<&'a str> {
    let (first, _) = command.subcommand();
    let program = command.words.first()?;
    runner.rules.iter().find_map(|rule| match rule {
        Rule::ScriptOperand if is_script_file(first) => Some(first),
        Rule::ScriptPath if is_path(program) => Some(program.as_str()),
        _ => None,
    })
}

fn names_file(command: &Command, endings: &[&str]) -> bool {
    command
        .operands()
        .any(|word| endings.iter().any(|ending| word.ends_with(ending)))
}

fn is_path(word: &str) -> bool {
    word.contains(['/', '\\']) || word.ends_with(".ps1")
}

fn is_script_file(word: &str) -> bool {
    const EXTENSIONS: &[&str] = &["sh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "ps1"];
    let extension = word.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

/// The task that follows the subcommand, past any flags.
fn task_after(command: &Command) -> Option<&str> {
    let (_, rest) = command.subcommand();
    let rest = wrappers::skip_flags(rest, common::FLAGS_BEFORE_TASK);
    rest.first().map(String::as_str)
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
        "add", "remove", "watch", "deploy", "start", "stop", "serve", "prepare", "init", "create",
        "up", "down", "publish",
    ];
    let snake = text::snake_case(task);
    let words: Vec<_> = snake.split('_').filter(|word| !word.is_empty()).collect();
    if CHORES.contains(words.first()?) || CHORES.contains(words.last()?) {
        return None;
    }
    if task == "t" || task.contains("e2e") {
        return Some(Purpose::Test);
    }
    // `check-types` and `fmt:check` say what they check.
    let is_lint = |word: &&str| matches!(*word, "fmt" | "format" | "type" | "types" | "lint");
    if words.contains(&"check") && words.iter().any(is_lint) {
        return Some(Purpose::Lint);
    }
    // `test:types` and `test-lint` are no tests.
    let is_static = |word: &&str| common::STATIC_CHECK_WORDS.contains(word);
    if matches!(words[..], ["test" | "tests", _]) && words.iter().any(is_static) {
        return Some(Purpose::Lint);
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
        name if name.starts_with("test_") || name.ends_with("_test") => Some(Purpose::Test),
        name @ ("build" | "lint" | "check" | "ci" | "verify") => task_purpose(name),
        _ => None,
    }
}
