//! Exit codes that a line prints or passes on: `; echo $?`, `&& echo OK`, `rc=$?; …; exit $rc`.
//!
//! Each is the status of the line up to some point. Parsing the line that far tells whose it is.

use super::Check;
use crate::shell::{self, Command};

/// The most `echo` commands that are followed on one line, and the most lines kept of them.
const MOST_ECHOES: usize = 12;
const LONGEST_LINE: usize = 60;
const LAST_STATUS: &[&str] = &["$?", "${?}", "$LASTEXITCODE"];
const FIRST_IN_PIPE: &[&str] = &["${PIPESTATUS[0]}", "$PIPESTATUS", "${pipestatus[1]}"];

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
pub fn lines<'a>(
    line: &str,
    commands: &[Command],
    checks: &[Check],
    output: &'a str,
) -> Vec<&'a str> {
    let echoes = echoes(line, commands);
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
pub fn of(
    position: usize,
    line: &str,
    commands: &[Command],
    printed: &[&str],
) -> Option<(i32, Vec<usize>)> {
    if printed.is_empty() {
        return None;
    }
    let echoes = echoes(line, commands);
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
pub fn passed_on(line: &str, commands: &[Command]) -> Vec<usize> {
    let Some(last) = commands.last().filter(|last| last.decides) else {
        return Vec::new();
    };
    let found = match (last.program(), last.args()) {
        ("exit", [variable]) => saved_in(variable, line),
        ("wait", [job]) if job == "$!" => line.rsplit_once("& wait").map(|(job, _)| deciding(job)),
        _ => None,
    };
    found.unwrap_or_default()
}

fn echoes(line: &str, commands: &[Command]) -> Vec<Echo> {
    let starts = line.match_indices("echo ").take(MOST_ECHOES);
    starts
        .filter_map(|(at, _)| echo_at(&line[..at], line, commands))
        .collect()
}

fn echo_at(before: &str, line: &str, commands: &[Command]) -> Option<Echo> {
    let position = shell::parse(before).len();
    let echo = commands.get(position)?;
    if echo.program() != "echo" || echo.in_loop || !echo.redirects.is_empty() {
        return None;
    }
    let text = echo.args().join(" ").trim().to_owned();
    let before = before.trim_end();
    let Some(dollar) = text.find('$') else {
        let (code, of) = condition(before)?;
        let shows = Shows::Word(text, code);
        return Some(Echo { shows, of });
    };
    let rest = &text[dollar..];
    let status = before.trim_end_matches([';', '|']);
    let status = status.strip_suffix("&&").unwrap_or(status);
    let (length, of) = status_at(rest, status).or_else(|| {
        let is_name = |c: char| c.is_ascii_alphanumeric() || "${}_".contains(c);
        let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
        Some((length, saved_in(&rest[..length], line)?))
    })?;
    let shows = Shows::Code(text[..dollar].into(), rest[length..].into());
    Some(Echo { shows, of })
}

/// The status that the command after `before` runs only with, and whose it is.
fn condition(before: &str) -> Option<(i32, Vec<usize>)> {
    if let Some(chain) = before.strip_suffix("&&") {
        return Some((0, deciding(chain)));
    }
    if let Some(chain) = before.strip_suffix("||") {
        return Some((1, deciding(chain)));
    }
    let code = match before.rsplit([' ', ';', '\n']).next()? {
        "then" => 0,
        "else" => 1,
        _ => return None,
    };
    let (earlier, branch) = before.rsplit_once("if ")?;
    let (test, _) = branch.split_once("then")?;
    let first = shell::parse(earlier).len();
    Some((code, deciding(test).iter().map(|at| first + at).collect()))
}

/// If `text` starts with a status variable, its length, and whose status it holds after `before`.
fn status_at(text: &str, before: &str) -> Option<(usize, Vec<usize>)> {
    let length = |names: &[&str]| Some(names.iter().find(|name| text.starts_with(**name))?.len());
    if let Some(length) = length(LAST_STATUS) {
        return Some((length, deciding(before)));
    }
    let length = length(FIRST_IN_PIPE)?;
    let first = shell::parse(before)
        .iter()
        .rposition(|command| !command.piped_into)?;
    Some((length, vec![first]))
}

/// Whose status a variable holds, if it is set once.
fn saved_in(variable: &str, line: &str) -> Option<Vec<usize>> {
    let name = variable.strip_prefix('$')?.trim_matches(['{', '}']);
    let assignment = format!("{name}=$");
    let (before, after) = line.split_once(&assignment)?;
    let (_, of) = status_at(&format!("${after}"), before)?;
    (!after.contains(&assignment)).then_some(of)
}

fn deciding(line: &str) -> Vec<usize> {
    let commands = shell::parse(line);
    (0..commands.len())
        .filter(|at| commands[*at].decides)
        .collect()
}
