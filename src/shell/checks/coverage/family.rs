//! Which programs are interchangeable, and which only run a project's own tasks.

use crate::shell::checks::{Check, Purpose};
use crate::shell::runners::Rule;
use crate::util::text;

type Words = &'static [&'static str];

#[derive(Clone, Copy, PartialEq)]
pub enum Ecosystem {
    JavaScript,
    Python,
    Rust,
    Go,
    Jvm,
    Ruby,
    Php,
    /// That of any other tool.
    Other,
}

/// Each ecosystem's file extensions, and its programs.
#[rustfmt::skip]
const ECOSYSTEMS: &[(Ecosystem, Words, Words)] = &[
    (Ecosystem::JavaScript, &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue"], &[
        "npm", "turbo", "nx", "lerna", "node", "deno", "tsx", "jest", "vitest", "mocha", "ava",
        "jasmine", "karma", "tap", "playwright", "cypress", "tsc", "tsgo", "vue-tsc", "webpack",
        "vite", "next", "ng", "eslint", "oxlint", "stylelint", "biome", "prettier",
    ]),
    (Ecosystem::Python, &["py"], &[
        "pytest", "unittest", "python", "tox", "nox", "poe", "hatch", "pdm", "ruff", "mypy",
        "pyright", "basedpyright", "ty", "flake8", "pylint", "black", "isort",
    ]),
    (Ecosystem::Rust, &["rs"], &["cargo", "rustfmt"]),
    (Ecosystem::Go, &["go"], &["go", "gofmt", "golangci-lint", "staticcheck"]),
    (Ecosystem::Jvm, &["java", "kt", "scala"], &["mvn", "gradle", "sbt"]),
    (Ecosystem::Ruby, &["rb"], &["ruby", "rake", "rails", "rspec", "rubocop"]),
    (Ecosystem::Php, &["php"], &["php", "composer", "phpunit", "pest", "phpstan"]),
];

const PACKAGE_MANAGERS: Words = &["npm", "pnpm", "yarn", "bun"];

/// Programs that do the same work. The first name stands for all.
const ALIASES: &[Words] = &[
    PACKAGE_MANAGERS,
    &["pytest", "py.test"],
    &["go", "gotestsum"],
    &["mvn", "mvnw"],
    &["gradle", "gradlew"],
    &["make", "gmake"],
];

/// Programs whose checks are whatever the project says that they are.
const TASK_RUNNERS: Words = &[
    "npm", "turbo", "nx", "lerna", "make", "just", "task", "mise", "moon", "tox", "nox", "poe",
    "hatch", "pdm", "rake", "composer",
];

/// Test runners that can find each other's tests.
const SHARED_TESTS: &[Words] = &[
    &["pytest", "unittest", "python"],
    &["phpunit", "pest", "php"],
];

const TYPE_CHECKERS: Words = &["tsc", "tsgo", "vue-tsc", "mypy", "pyright", "ty"];

/// What a package's script of this name almost always runs.
const USUAL_TOOLS: &[(Words, Words)] = &[
    (&["lint"], &["eslint"]),
    (&["typecheck", "type-check"], &["tsc", "vue-tsc"]),
    (&["build"], &["vite", "next", "webpack"]),
];

/// Words for tests that a project's main test task tends to leave out.
const SEPARATE_SUITES: Words = &["e2e", "integration", "smoke", "playwright", "cypress"];

pub fn is_package_manager(program: &str) -> bool {
    PACKAGE_MANAGERS.contains(&program)
}

/// The ecosystem of a failing test, if its name starts with a file.
pub fn of_file(failure: &str) -> Option<Ecosystem> {
    let (_, extension) = failure.split([':', ' ']).next()?.rsplit_once('.')?;
    let (ecosystem, ..) = ECOSYSTEMS
        .iter()
        .find(|(_, extensions, _)| extensions.contains(&extension))?;
    Some(*ecosystem)
}

impl Check {
    /// The program, under one name for all its spellings.
    pub(super) fn tool(&self) -> &str {
        if let Some(script) = self.shell_script() {
            return script;
        }
        let program = self.program.as_str();
        let aliases = ALIASES.iter().find(|names| names.contains(&program));
        aliases.map_or(program, |names| names[0])
    }

    /// The script of `bash test.sh`, which is the same check as `./test.sh`.
    fn shell_script(&self) -> Option<&str> {
        let script = self.task.as_deref().map(text::basename);
        script.filter(|_| matches!(self.program.as_str(), "bash" | "sh" | "zsh"))
    }

    pub(super) fn task_name(&self) -> Option<&str> {
        match (self.program.as_str(), self.task.as_deref()) {
            ("cargo", Some("nextest")) | ("gotestsum", _) => Some("test"),
            _ if self.shell_script().is_some() => None,
            (_, task) => task.map(|task| task.trim_start_matches("./")),
        }
    }

    /// `None` for a task that may run anything.
    pub(super) fn ecosystem(&self) -> Option<Ecosystem> {
        let tool = self.tool();
        match ECOSYSTEMS.iter().find(|(.., tools)| tools.contains(&tool)) {
            Some((ecosystem, ..)) => Some(*ecosystem),
            None => (!self.is_task()).then_some(Ecosystem::Other),
        }
    }

    pub(super) fn is_task(&self) -> bool {
        let is_script = self.shell_script().is_some() || self.runner().programs.is_empty();
        is_script || TASK_RUNNERS.contains(&self.tool())
    }

    /// Whether its name claims all checks of its kind, as `test` does and `test:unit` does not.
    pub(super) fn is_main_task(&self) -> bool {
        const WORDS: Words = &["test", "tests", "lint", "build", "run", "all", "ci", "sh"];
        let name = self.task_name().unwrap_or(self.tool());
        name.split([':', '-', '_', '.'])
            .all(|word| WORDS.contains(&word))
    }

    pub(super) fn is_separate_suite(&self) -> bool {
        SEPARATE_SUITES.iter().any(|word| self.name.contains(word))
    }

    pub(super) fn is_type_check(&self) -> bool {
        let names_types = |task: &str| task.contains("type") || task.contains("tsc");
        TYPE_CHECKERS.contains(&self.tool()) || self.task_name().is_some_and(names_types)
    }

    /// Whether it is a step of a build tool that comes after the tests: `mvn verify`.
    pub(super) fn tests_on_the_way(&self) -> bool {
        let task = self.task_name().unwrap_or("");
        let has_step = |rule: &Rule| matches!(rule, Rule::Tasks(all) if all.tasks.contains(&task));
        self.purpose == Purpose::General && self.runner().rules.iter().any(has_step)
    }

    pub(super) fn finds_same_tests_as(&self, other: &Check) -> bool {
        let has_both =
            |tools: &Words| tools.contains(&self.tool()) && tools.contains(&other.tool());
        self.purpose == Purpose::Test
            && other.purpose == Purpose::Test
            && self.script().is_none()
            && SHARED_TESTS.iter().any(has_both)
    }

    pub(super) fn usually_runs(&self, other: &Check) -> bool {
        let task = self.task_name().unwrap_or("");
        let is_usual = |(tasks, tools): &(Words, Words)| {
            tasks.contains(&task) && tools.contains(&other.tool())
        };
        is_package_manager(&self.program) && USUAL_TOOLS.iter().any(is_usual)
    }
}
