//! Which lines a `grep` lets through.

use regex_lite::RegexBuilder;

use crate::shell::Command;

const LARGEST_PROGRAM: usize = 64 << 10;

#[derive(Debug, Clone)]
pub struct Search {
    /// In the syntax of `grep -E`.
    pattern: String,
    ignores_case: bool,
    inverts: bool,
}

impl Search {
    /// `None` unless the command prints whole lines by a pattern, with flags that are all known.
    pub fn of(command: &Command) -> Option<Self> {
        let mut letters = String::from(match command.program() {
            "grep" => "",
            "egrep" | "rg" => "E",
            "Select-String" | "sls" => "Ei",
            _ => return None,
        });
        let (mut patterns, mut operand) = (Vec::new(), None);
        let mut args = command.args().iter().map(String::as_str);
        while let Some(arg) = args.next() {
            match arg {
                "-e" | "-Pattern" => patterns.push(args.next()?),
                "-A" | "-B" | "-C" => _ = args.next(),
                "--" => operand = operand.or(args.next()),
                "--line-buffered" | "--color=never" | "--no-filename" => {}
                _ if arg.starts_with('-') => letters.push_str(&arg[1..]),
                _ => operand = operand.or(Some(arg)),
            }
        }
        if !letters
            .chars()
            .all(|it| "ABCEFPahiv".contains(it) || it.is_ascii_digit())
        {
            return None;
        }
        if patterns.is_empty() {
            patterns.push(operand?);
        }
        let extended = |pattern: &str| match pattern {
            _ if letters.contains('F') => regex_lite::escape(pattern),
            _ if letters.contains(['E', 'P']) => pattern.to_owned(),
            _ => from_basic(pattern),
        };
        Some(Self {
            pattern: Vec::from_iter(patterns.into_iter().map(extended)).join("|"),
            ignores_case: letters.contains('i'),
            inverts: letters.contains('v'),
        })
    }

    /// Keeps the lines that it would surely print.
    pub fn filter(&self, lines: &mut Vec<&str>) {
        let regex = RegexBuilder::new(&self.pattern)
            .case_insensitive(self.ignores_case)
            .size_limit(LARGEST_PROGRAM)
            .build();
        lines.retain(|line| {
            regex
                .as_ref()
                .is_ok_and(|it| it.is_match(line) != self.inverts)
        });
    }
}

/// In a basic pattern, a backslash makes these characters special, and not plain.
fn from_basic(pattern: &str) -> String {
    let is_swapped = |c: &char| "|(){}+?".contains(*c);
    let mut extended = String::new();
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.peek().is_some_and(is_swapped) => extended.extend(chars.next()),
            '\\' => extended.extend([c].into_iter().chain(chars.next())),
            _ if is_swapped(&c) => extended.extend(['\\', c]),
            _ => extended.push(c),
        }
    }
    extended
}
