//! Having the shell itself note the exit code of each check on a line, however the line hides it.
//!
//! The line's text is never changed. [`SCRIPT`] runs before it, and puts a function in front of each
//! program that a [`Plan`] names. Those functions write notes, from which the plan gives the exits.

mod notes;
mod plan;
mod screen;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use plan::Plan;

use super::Dialect;

pub const SCRIPT: &str = include_str!("watch.sh");

/// The shell code that starts a session's watches, if it has any. Both files must be the user's.
pub fn loader(script: &Path, list: &Path) -> Option<String> {
    let quote = |path: &Path| Some(Dialect::Posix.quote(path.to_str()?));
    let (script, list) = (quote(script)?, quote(list)?);
    let line =
        format!("[ ! -O {list} ] || [ ! -O {script} ] || . {script} {list} 2>/dev/null || :");
    Some(line).filter(|line| !line.contains('\n'))
}

/// One watch, as the script reads it from the list. It is for a shell whose whole command string
/// has both `marks`, in that order.
pub fn list_entry(plan: &Plan, marks: &[String; 2], notes: &str) -> String {
    let each =
        |items: Vec<&str>, end: &str| String::from_iter(items.iter().flat_map(|it| [*it, end]));
    let fields = [
        notes,
        &marks[0],
        &marks[1],
        &each(plan.programs(), " "),
        &plan.others.join(" "),
        &each(plan.patterns(), "\n"),
    ];
    each(fields.into(), "\0")
}
