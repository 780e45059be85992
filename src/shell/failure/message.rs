//! Telling an error message from the data that a command printed before it failed.

use super::error_line::{self, Weight};
use crate::model::ToolCall;
use crate::shell::{self, Command, Operator};
use crate::util::text::{self, contains_any, starts_with_any};

/// Programs whose output is the content of files or tables.
const PRINTERS: &str = "cat bat tac nl head tail less more sed awk cut sort uniq paste join comm \
    column strings xxd od zcat diff sdiff colordiff grep egrep fgrep zgrep rg ag ack jq yq csvlook \
    sqlite3 psql mysql duckdb Get-Content gc Select-String";
/// How an error opens its line, in lower case.
const OPENINGS: &[&str] = &[
    "error:",
    "error[",
    "fatal:",
    "fatal error",
    "panic:",
    "usage:",
    "parse error",
    "npm err",
    "make: ",
    "make[",
    "sh: ",
    "thread '",
    "caused by:",
    "conflict (",
    "! [rejected]",
];
/// The same, for openings that are ordinary words in another case.
const EXACT_OPENINGS: &[&str] = &["E  ", "× ", "ERROR ", "FAIL", "--- FAIL", "-bash: "];

/// How programs turn a request down without a word for failure, in lower case.
const REFUSALS: &[&str] = &[
    "not permitted",
    "there is no ",
    "refusing to",
    "nothing to ",
    "is deprecated",
    "being deprecated",
    "at most ",
    "at least ",
    "are ignored by",
    "\"error\":",
    "\"errors\":",
];

/// What is known of the commands that wrote some output.
pub struct Source {
    programs: Vec<String>,
    prints_files: bool,
    /// Whatever was printed explains the failure, if it is one line.
    is_one_speaker: bool,
}

impl Source {
    pub fn of(call: &ToolCall) -> Self {
        let commands = shell::parse(call.command.as_deref().unwrap_or(""));
        // A search that exits 1 has printed nothing.
        let found_nothing = call.exit_code == Some(1)
            && (commands.last()).is_some_and(|last| matches!(last.program(), "grep" | "rg"));
        let printing = &commands[..commands.len() - usize::from(found_nothing)];
        let programs = commands.iter().map(|command| command.program().into());
        // A filter prints what the command before it did.
        let mut sources = printing
            .iter()
            .filter(|command| command.after != Operator::Pipe);
        let prints_files = sources.any(prints_files);
        let working = commands
            .iter()
            .filter(|command| !matches!(command.program(), "cd" | "exit" | "false"));
        Self {
            // With no exit code, the host is saying why it did not run the command.
            is_one_speaker: call.exit_code.is_none() || working.count() <= 1 && !prints_files,
            programs: programs.collect(),
            prints_files,
        }
    }

    /// How much a line says about the cause. It is at most `Plain` unless it is a message.
    pub fn weigh(&self, line: &str) -> Weight {
        let weight = error_line::weigh(line);
        let line = text::head(line, 400);
        if weight == Weight::Noise {
            weight
        } else if self.is_signed(line) {
            weight.max(Weight::Notice)
        } else if weight == Weight::Plain && !self.prints_files && !is_row(line) && refuses(line) {
            Weight::Notice
        } else if weight == Weight::Plain
            || is_row(line)
            // A file may hold any word, so beside one only the form of a message counts.
            || self.prints_files && !has_form_of_message(line)
        {
            Weight::Plain
        } else {
            weight
        }
    }

    /// Whether these lines are a message, even though their words do not show it.
    pub fn is_sole_message(&self, lines: &[&str]) -> bool {
        let mut said = lines
            .iter()
            .filter(|line| error_line::weigh(line) > Weight::Noise);
        self.is_one_speaker
            && said.next().is_some_and(|line| !is_row(line))
            && said.next().is_none()
    }

    /// A program puts its name before its complaint.
    fn is_signed(&self, line: &str) -> bool {
        let name = line.split_once(": ").map(|(name, _)| text::basename(name));
        name.is_some_and(|name| self.programs.iter().any(|own| own == name))
    }
}

fn prints_files(command: &Command) -> bool {
    match command.program() {
        "cat" if command.has_heredoc || !command.redirects.is_empty() => false,
        "sed" if command.has_arg(&["-i"]) => false,
        "git" => matches!(command.subcommand().0, "diff" | "show" | "grep" | "blame"),
        program => PRINTERS.split_whitespace().any(|name| name == program),
    }
}

/// A row of a table, or a line of a diff.
pub fn is_row(line: &str) -> bool {
    if starts_with_any(line, EXACT_OPENINGS) || error_line::opens_with_cause(line) {
        return false;
    }
    // Prose has a space after each comma. A message may quote a list, after a label.
    let unlabelled = line.split(": ").next().unwrap_or(line);
    let separators = unlabelled.match_indices([',', ';', '\t', '|']);
    let mut separators = separators.filter(|(at, mark)| {
        let (before, after) = (&line[..*at], &line[at + 1..]);
        let is_in_brackets = before.rfind(['(', '[', '{']) > before.rfind([')', ']', '}']);
        !is_in_brackets && (matches!(*mark, "\t" | "|") || after.starts_with(|c| c != ' '))
    });
    let is_changed_line = starts_with_any(line, &["< ", "+", "-", "@@"]);
    let is_record = starts_with_any(line, &["{\"", "[{", "\"", "{'", "('"])
        && !contains_any(line, &["\"error", "\"Error", "\"message\""]);
    separators.next().is_some() && !line.starts_with("Error") || is_changed_line || is_record
}

fn refuses(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let status = lower
        .strip_prefix("http")
        .and_then(|it| it.split([' ', ':']).nth(1));
    let is_refused_request = status.is_some_and(|it| matches!(it.parse(), Ok(400..600_u16)));
    is_refused_request
        || contains_any(&lower, REFUSALS)
        || lower.starts_with("no ") && lower.contains(" found")
}

fn has_form_of_message(line: &str) -> bool {
    let is_code = line.ends_with([';', ',', '{', '(']);
    !is_code
        && (starts_with_any(&line.to_ascii_lowercase(), OPENINGS)
            || starts_with_any(line, EXACT_OPENINGS)
            || error_line::opens_with_cause(line)
            || ends_with_errno(line))
}

/// `program: file: No such file or directory`, from a program that a script ran.
fn ends_with_errno(line: &str) -> bool {
    line.split_once(": ")
        .is_some_and(|(program, _)| !program.contains([' ', ':']))
        && [
            ": No such file or directory",
            ": Permission denied",
            ": command not found",
        ]
        .iter()
        .any(|errno| line.ends_with(errno))
}
