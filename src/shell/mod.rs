//! What a shell command line really runs.
//!
//! Text in quotes or a heredoc is data; `bash -c '…'` is code.

pub mod checks;
pub mod effects;
pub mod failure;
pub mod heredoc;
mod parser;
pub mod path;
pub mod quoted;
pub mod runners;
pub mod script;
mod state;
mod status;
mod typed;
pub mod watch;
mod wrappers;

use std::ops::Range;

pub use parser::parse;
pub use status::Status;
pub use typed::Dialect;

/// What joins a command to the one before it.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Operator {
    /// `;`, a new line, or nothing before it.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    /// The `&` that sent the one before it to the background.
    Background,
    Then,
    Else,
}

/// One program that a command line runs.
#[derive(Debug, Default, Clone)]
pub struct Command {
    /// The words, without quotes, variable prefixes, or wrappers such as `timeout` and `uv run`.
    pub words: Vec<String>,
    /// The variable prefixes and wrappers that came before those words.
    pub before_words: Vec<String>,
    /// It is in the script of `bash -c '…'`.
    pub in_new_shell: bool,
    /// The command as spelt, with its wrappers and input file, and known variables filled in.
    pub written: String,
    /// The files that its output is redirected to.
    pub redirects: Vec<String>,
    /// The line's exit code is 0 only if this command ran and succeeded.
    pub decides: bool,
    pub in_loop: bool,
    pub has_heredoc: bool,
    /// Where the command is in the line. In `bash -c '…'`, those of the whole of that command.
    pub span: Range<usize>,
    pub after: Operator,
    /// The status of earlier commands that it shows, as `echo $?` and `&& echo OK` do.
    pub status: Option<Status>,
    /// The folder that it runs in, if the line has changed it. For `cd`, the new folder.
    pub folder: Option<String>,
    /// Like `folder`, but before a wrapper's flag changes it.
    pub shell_folder: Option<String>,
    /// The workspace package that a wrapper runs it in: `pnpm --filter web exec`.
    pub package: Option<String>,
    /// The variables that the line puts in its environment, each as `NAME=value`.
    pub environment: Vec<String>,
    /// It has arguments that the record does not show: the line was cut, or `xargs` adds them.
    pub has_unseen_arguments: bool,
    /// The positions of the commands that must have succeeded for `&&` to start it.
    pub needs: Vec<usize>,
    /// The position of the command that a group around it is piped into: `(a; b) | tail`.
    pub group_pipe: Option<usize>,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words
            .first()
            .map_or("", |word| wrappers::program_name(word))
    }

    /// The word that the shell itself looks up, which may be a wrapper, and its arguments.
    pub fn invocation(&self) -> Option<(&str, Vec<&str>)> {
        let words = self
            .before_words
            .iter()
            .chain(&self.words)
            .map(String::as_str);
        let mut words = words.skip_while(|word| wrappers::is_assignment(word));
        Some((words.next()?, words.collect()))
    }

    /// Whether it reads the previous command's output.
    pub fn is_piped_into(&self) -> bool {
        self.after == Operator::Pipe
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not flags.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args()
            .iter()
            .map(String::as_str)
            .filter(|arg| !arg.starts_with(['-', '+']))
    }

    /// The first operand, and what follows it, past the global flags that take a value.
    pub fn subcommand(&self) -> (&str, &[String]) {
        const WITH_VALUE: &[&str] = &[
            "-C",
            "-c",
            "-f",
            "-F",
            "--prefix",
            "--filter",
            "--cwd",
            "--dir",
            "--workspace",
            "-w",
        ];
        let rest = wrappers::skip_flags(self.args(), WITH_VALUE);
        rest.split_first()
            .map_or(("", rest), |(first, rest)| (first, rest))
    }

    pub fn has_arg(&self, any_of: &[&str]) -> bool {
        self.args().iter().any(|arg| any_of.contains(&arg.as_str()))
    }

    pub fn line(&self) -> String {
        self.words.join(" ")
    }

    /// Whether it only sets up or reports on the real work, as `cd` and `echo` do.
    pub fn is_glue(&self) -> bool {
        matches!(
            self.program(),
            "" | "cd"
                | "pushd"
                | "popd"
                | "Set-Location"
                | "Push-Location"
                | "Pop-Location"
                | "Write-Host"
                | "Write-Output"
                | "export"
                | "set"
                | "echo"
                | "printf"
                | "true"
                | ":"
                | "source"
                | "."
        )
    }
}

/// The folder that the command at `position` runs in, if the line has changed it.
pub fn folder_at(commands: &[Command], position: usize) -> Option<String> {
    commands.get(position).or(commands.last())?.folder.clone()
}

/// The first program that does real work.
pub fn main_program(commands: &[Command]) -> &str {
    commands
        .iter()
        .find(|command| !command.is_glue())
        .or(commands.first())
        .map_or("", Command::program)
}

/// Quotes a word for the user's shell, if it needs it.
pub fn quote(word: &str) -> String {
    Dialect::here().quote(word)
}

/// The command line that an argument vector stands for.
pub fn from_argv(argv: &[String]) -> String {
    match wrappers::inline_script(argv) {
        Some(script) => script.to_owned(),
        None => Dialect::Posix.command(argv),
    }
}

#[cfg(test)]
mod tests;
