//! What an entry in the table of runners can say.

use crate::model::ClaimKind;
use crate::util::string_enum;

type Words = &'static [&'static str];

/// All that sesslog knows about one runner. Write only what differs from [`Runner::DEFAULT`].
#[derive(Clone, Copy)]
pub struct Runner {
    /// Its names, without a folder. They are interchangeable, and no two entries share one.
    pub programs: Words,
    /// The program whose work it does, and the subcommand if that is always the same one.
    pub same_as: Words,
    /// Subcommands on the left do the work of the one on the right.
    pub task_aliases: &'static [(&'static str, &'static str)],
    /// The language that it works on, if that is known. Each file sets it in its `DEFAULT`.
    pub ecosystem: Option<Ecosystem>,
    /// To run a script through it is the same check as to run the script itself.
    pub is_shell: bool,
    pub is_type_checker: bool,
    /// It runs end-to-end tests, which a project's main test task tends to leave out.
    pub is_end_to_end: bool,
    /// It can find the same tests as the others of its ecosystem that say so.
    pub shares_tests: bool,
    /// The names of package scripts that almost always run it.
    pub usual_scripts: Words,
    /// Which of its commands are checks. The first rule that fits decides.
    pub rules: &'static [Rule],
    /// Flags that make it print information and run nothing, beside the common ones.
    pub info_flags: Words,
    /// Subcommands that run nothing, each with spaces between its words.
    pub info_commands: Words,
    /// Flags that make its test subcommand build the tests without running them.
    pub build_only_flags: Words,
    /// Words that select nothing when they are its first operand: `vitest run`.
    pub verbs: Words,
    /// Its own flags, which override the common ones.
    pub flags: &'static [Flag],
    /// Flags that limit a run to what failed last time. They also count when a task passes them on.
    pub rerun_flags: Words,
    /// Flags or words whose value is the package of a workspace to run in.
    pub package_flags: Words,
    /// Flags that make it run in every package of a workspace.
    pub every_package_flags: Words,
    /// Text anywhere on a line that turns its hooks off.
    pub skips_hooks: Words,
    /// The short flag that turns its hooks off, alone or run together with others.
    pub skip_hooks_letter: Option<char>,
    /// Project files. An argument that names one picks the folder to run in.
    pub manifests: Words,
    /// What its operands select.
    pub operands: Selector,
    /// An operand picks each file whose path contains it.
    pub matches_substrings: bool,
    /// The operand that selects the whole tree, if a plain run takes in only the current folder.
    pub whole_tree: Option<&'static str>,
    /// Each task on the left compiles all that the task on the right would.
    pub also_compiles: &'static [(Words, &'static str)],
    /// Result lines that no other runner prints, so they are credited to this one.
    pub own_lines: &'static [ResultLine],
    /// Result lines that others may print too, so they are credited to a check by its purpose.
    pub shared_lines: &'static [ResultLine],
    /// Subcommands that hand over to another program, and so do not print `own_lines`.
    pub plugins: Words,
    /// It prints a result for each package, and no total.
    pub reports_per_package: bool,
    /// Where it reports a failure, seen from the line that gives its passes.
    pub failures: Failures,
    /// Samples of the lines that do so. A search must let one through for a pass to count.
    pub failure_lines: Words,
    /// Lower-case phrases with which it says that something failed, but not why.
    pub failure_notices: Words,
    /// Words that stand for it in the name of a task, as in `npm run jest:unit`.
    pub task_words: &'static [(&'static str, Purpose)],
    /// How a sentence names it.
    pub mentions: &'static [Mention],
    #[cfg_attr(not(test), allow(dead_code))]
    pub samples: &'static [Sample],
}

impl Runner {
    pub const DEFAULT: Self = Self {
        programs: &[],
        same_as: &[],
        task_aliases: &[],
        ecosystem: None,
        is_shell: false,
        is_type_checker: false,
        is_end_to_end: false,
        shares_tests: false,
        usual_scripts: &[],
        rules: &[],
        info_flags: &["-V"],
        info_commands: &[],
        build_only_flags: &[],
        verbs: &[],
        flags: &[],
        rerun_flags: &[],
        package_flags: &[],
        every_package_flags: &[],
        skips_hooks: &[],
        skip_hooks_letter: None,
        manifests: &[],
        operands: Selector::Paths,
        matches_substrings: false,
        whole_tree: None,
        also_compiles: &[],
        own_lines: &[],
        shared_lines: &[],
        plugins: &[],
        reports_per_package: false,
        failures: Failures::WithPasses,
        failure_lines: &[],
        failure_notices: &[],
        task_words: &[],
        mentions: &[],
        samples: &[],
    };

    /// Whether its checks are whatever the project says that they are.
    pub fn is_task_runner(&self) -> bool {
        self.rules.iter().any(|rule| match rule {
            Rule::Task { .. } | Rule::Configured(_) => true,
            Rule::Tasks(lifecycle) => lifecycle.tasks.is_empty(),
            _ => false,
        })
    }

    /// Whether its first operand names one of a package's scripts.
    pub fn runs_package_scripts(&self) -> bool {
        self.rules
            .iter()
            .any(|rule| matches!(rule, Rule::Task { .. }))
    }

    /// Whether its operands are tasks, of which one command can run several.
    pub fn runs_tasks(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Tasks(_)))
    }

    /// Whether its checks are the project's hooks, which it runs on the way to other work.
    pub fn runs_hooks(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Hooks(_)))
    }

    /// Whether the table can read its results.
    pub fn has_result_lines(&self) -> bool {
        !self.own_lines.is_empty() || !self.shared_lines.is_empty()
    }

    /// Whether its tests can be counted only one by one.
    pub fn gives_no_counts(&self) -> bool {
        let mut lines = self.own_lines.iter();
        lines.any(|line| matches!(line, ResultLine::PassedTest(_)))
    }

    /// Whether running `task` compiles all that `other` would.
    pub fn compiles(&self, task: &str, other: &str) -> bool {
        self.also_compiles
            .iter()
            .any(|(tasks, compiled)| tasks.contains(&task) && *compiled == other)
    }
}

/// Where a runner reports a failure, seen from the line that gives its passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Failures {
    /// On that line, or in its place.
    WithPasses,
    /// Higher up in the same closing summary.
    JustBefore,
    After,
    Anywhere,
}

/// A language and its tools. A runner of one never stands in for a runner of another.
#[derive(Clone, Copy, PartialEq)]
pub struct Ecosystem {
    /// The extensions of its source files.
    pub extensions: Words,
}

impl Ecosystem {
    /// That of any tool whose entry names none.
    pub const OTHER: Self = Self { extensions: &[] };
}

string_enum! {
    pub enum Purpose {
        Test,
        Build,
        Lint,
        /// Could be any of them: `make check`, or one that the user added.
        General,
    }
}

impl Purpose {
    pub fn of(kind: ClaimKind) -> Self {
        match kind {
            ClaimKind::Tests => Self::Test,
            ClaimKind::Build => Self::Build,
            ClaimKind::Lint => Self::Lint,
        }
    }
}

/// A shape of command that is a check.
pub enum Rule {
    /// Any command: `pytest`.
    Always(Purpose),
    /// Any command, which runs what the project has set up: `tox`.
    Configured(Purpose),
    /// One that names a file with any of these endings: `gcc main.c`.
    WithFile(Words, Purpose),
    /// One with any of these flags: `node --test`.
    WithFlag(Words, Purpose),
    /// One with no operand: `make`.
    NoOperand(Purpose),
    /// One with any of these subcommands: `cargo test`.
    Subcommand(Words, Purpose),
    /// One with any of these subcommands and any of these flags: `cargo fmt --check`.
    SubcommandWithFlag(Words, Words, Purpose),
    /// The first operand is a task, judged by its name: `yarn lint`.
    Task { except: Words },
    /// A task follows one of these subcommands: `npm run lint`.
    TaskAfter(Words),
    /// A package and a task follow this subcommand: `yarn workspace web lint`.
    PackageTaskAfter(&'static str),
    /// The first operand is another runner: `yarn mocha`.
    Program,
    /// These subcommands run hooks, and are checks only if a result is printed: `git commit`.
    Hooks(Words),
    /// Every operand is a task: `make lint test`.
    Tasks(Lifecycle),
    /// The first operand is one of these files, and the next word is `test`: `php artisan test`.
    TestsThrough(Words),
    /// The first operand is a script, judged by its name: `bash run_tests.sh`.
    ScriptOperand,
    /// The program itself is a script, given by its path: `./run_tests.sh`.
    ScriptPath,
}

/// The tasks of a build tool that run the tests on the way, and how to tell them not to.
pub struct Lifecycle {
    pub tasks: Words,
    /// The starts of flags that turn off every test.
    pub skip_tests: Words,
    /// Flags that leave out one task.
    pub exclude_task: Words,
}

impl Lifecycle {
    pub const NONE: Self = Self {
        tasks: &[],
        skip_tests: &[],
        exclude_task: &[],
    };
}

/// Flags that have the same effect on a run.
pub enum Flag {
    Switch(Words, Effect),
    /// The next word is the flag's value, unless one is attached with `=`.
    Valued(Words, Effect),
}

/// What an argument does to the scope of a run.
#[derive(Clone, Copy)]
pub enum Effect {
    /// Changes only how the run reports, or how fast it is.
    Cosmetic,
    /// Selects nothing, but belongs in the check's name: `--check`.
    Neutral,
    /// May leave something out, as any flag that is not listed may.
    Unknown,
    /// Limits the run to its value.
    Selects(Selector),
    /// Leaves something out.
    Narrows,
    /// Asks for more than a plain run does.
    Widens,
    /// Makes it another check altogether.
    Differs,
    /// Names the folder to run in.
    Folder,
}

/// What a run can be limited by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    Paths,
    TestNames,
    Packages,
    Targets,
}

/// A line of output that gives a run's result. The first one that fits decides.
pub enum ResultLine {
    /// The closing line of a run that passed.
    Pass(Purpose, Pattern),
    /// One step passed, and the run may yet fail.
    Step(Purpose, Pattern),
    /// No task was run, of any kind.
    NothingDone(Pattern),
    Fail(Purpose, Pattern),
    NoTests(Pattern),
    /// The command never reached the code: no such script, a wrong folder, a bad flag.
    FalseStart(Pattern),
    /// One test or file failed. The line starts and ends with these, and its name is between them.
    FailedTest(&'static str, &'static str),
    /// One test passed, for a runner that gives no counts.
    PassedTest(Pattern),
    /// One test was skipped, for a runner that gives no counts.
    SkippedTest(Pattern),
    /// Counts of tests that are no result by themselves: "# pass 3".
    MoreCounts(Pattern),
    /// Counts of files after one of these labels: "Test Suites: 1 failed".
    SuiteCounts(Words),
    /// A count of errors after one of these labels: "Found 2 errors".
    ErrorCount(Words),
    /// A count of issues alone: "2 issues:".
    IssueCount,
    /// Counts of tests after one of these labels: "Tests: 1 failed, 3 passed".
    TestCounts(Words),
    /// Counts of tests and a time, with no label: "3 passed in 0.2s".
    TimedTestCounts,
    /// One count on each line, of any of these nouns: "3 passing".
    LoneCounts(Words),
    /// Counts of tests alone: "3 examples, 1 failure".
    BareTestCounts,
}

/// Each text is case-sensitive, and at least three bytes long.
pub enum Pattern {
    Is(Words),
    /// Starts with any of these, past a rule such as `=====`.
    Starts(Words),
    Contains(Words),
    ContainsBoth(&'static str, &'static str),
    /// Contains the first and not the second, which may be of any length.
    ContainsWithout(&'static str, &'static str),
    /// A file with this ending, a line, a column, and a rule's number after one of these letters.
    Diagnostic(&'static str, Words),
    /// Two lines in a row start with these. They are stored as one, joined by a colon.
    TwoLines(&'static str, &'static str),
}

/// How a sentence names a runner.
#[derive(Clone, Copy)]
pub enum Mention {
    /// A claim that this passes is about tests.
    Tests(&'static str),
    /// A claim that this passes is about lint.
    Lint(&'static str),
    /// A claim that this passes is about types.
    Types(&'static str),
    /// A claim that this passes is about any check.
    AnyCheck(&'static str),
    /// A regular expression for words that are plainly a command, even without backticks.
    Command(&'static str),
}

/// A command line, and what sesslog must make of it.
#[cfg_attr(not(test), allow(dead_code))]
pub enum Sample {
    Check(&'static str, Purpose),
    NotCheck(&'static str),
    /// A command and output that shows a pass without the exit code.
    Passes(&'static str, &'static str),
    /// A command and output that shows a failure without the exit code.
    Fails(&'static str, &'static str),
    /// A command and output that proves nothing, even with exit code 0.
    RunsNothing(&'static str, &'static str),
    /// A command and the output with which it fails before it reaches the code.
    NeverStarts(&'static str, &'static str),
}
