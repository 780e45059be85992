//! Exit codes that a line prints or passes on: `; echo $?`, `&& echo OK`, `rc=$?; …; exit $rc`.

use super::Check;
use crate::shell::{Command, Operator, Status};

/// The most `echo` commands that are followed on one line, and the most lines kept of them.
const MOST_ECHOES: usize = 12;
const LONGEST_LINE: usize = 60;

/// An `echo` that shows how some commands ended.
struct Echo {
    shows: Shows,
    /// The positions of the commands that must all succeed for the status to be 0.
    of: Vec<usize>,
}

enum Shows {
    /// The code, between these texts.
    Code(String, String),
    /// This text, which is printed only after that code.
    Word(String, i32),
}

impl Echo {
    fn read(&self, line: &str) -> Option<i32> {
        match &self.shows {
            Shows::Word(word, code) => (line == word).then_some(*code),
            Shows::Code(before, after) => {
                let code = line.strip_prefix(before)?.strip_suffix(after)?;
                code.parse::<u8>().ok().map(i32::from)
            }
        }
    }
}

/// The lines of an output that show how a check ended.
pub fn lines<'a>(commands: &[Command], checks: &[Check], output: &'a str) -> Vec<&'a str> {
    let echoes = echoes(commands);
    if !echoes
        .iter()
        .any(|echo| checks.iter().any(|check| echo.of.contains(&check.position)))
    {
        return Vec::new();
    }
    let is_status = |line: &&str| {
        line.len() <= LONGEST_LINE && echoes.iter().any(|echo| echo.read(line).is_some())
    };
    let lines = output.lines().map(str::trim);
    lines.filter(is_status).take(MOST_ECHOES).collect()
}

/// The printed status that the command at `position` has a part in, and all that have.
pub fn of(position: usize, commands: &[Command], printed: &[&str]) -> Option<(i32, Vec<usize>)> {
    if printed.is_empty() {
        return None;
    }
    let echoes = echoes(commands);
    let mut own = echoes
        .iter()
        .enumerate()
        .filter(|(_, echo)| echo.of.contains(&position));
    own.find_map(|(index, echo)| {
        let (line, _) = printed
            .iter()
            .find_map(|line| Some((line, echo.read(line)?)))?;
        // Echoes that print alike are told apart by their order, if each printed once.
        let is_alike = |other: &&Echo| other.read(line).is_some();
        let codes: Vec<_> = printed.iter().filter_map(|line| echo.read(line)).collect();
        let turn = echoes[..index].iter().filter(is_alike).count();
        let each_printed = codes.len() == echoes.iter().filter(is_alike).count();
        each_printed.then(|| (codes[turn], echo.of.clone()))
    })
}

/// The commands whose status the line exits with, by way of a variable or `wait $!`.
pub fn passed_on(commands: &[Command]) -> Vec<usize> {
    let last = commands.last();
    let last = last.filter(|last| last.decides && last.program() != "echo");
    let status = last.and_then(|last| last.status.as_ref());
    status.map(|status| status.of.clone()).unwrap_or_default()
}

fn echoes(commands: &[Command]) -> Vec<Echo> {
    commands.iter().filter_map(echo).take(MOST_ECHOES).collect()
}

fn echo(command: &Command) -> Option<Echo> {
    let Status { of, variable } = command.status.clone()?;
    if command.program() != "echo" || command.in_loop || !command.redirects.is_empty() {
        return None;
    }
    let text = command.args().join(" ").trim().to_owned();
    let shows = match variable {
        Some(variable) => {
            let (before, after) = text.split_once(&variable)?;
            Shows::Code(before.into(), after.into())
        }
        None => {
            let failed = matches!(command.after, Operator::Or | Operator::Else);
            Shows::Word(text, i32::from(failed))
        }
    };
    Some(Echo { shows, of })
}
