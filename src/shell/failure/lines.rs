//! Splitting output into the lines that its programs wrote, without what a runner put around them.

use std::collections::HashSet;

use crate::util::text::starts_with_any;

pub fn lines_of(output: &str) -> Vec<&str> {
    let tasks: HashSet<_> = output.lines().filter_map(task_named).collect();
    let unlabelled = output.lines().map(|line| without_task(line.trim(), &tasks));
    // Terraform draws a frame around its errors.
    let unframed = unlabelled.map(|line| {
        line.strip_prefix("│ ")
            .filter(|rest| rest.starts_with("Error"))
            .unwrap_or(line)
    });
    // Jest repeats what any test logged, from `console.error` to the place of that call.
    let mut in_console_log = false;
    let mut lines = Vec::new();
    for line in unframed {
        if matches!(line, "console.error" | "console.warn" | "console.log") {
            in_console_log = true;
        } else if starts_with_any(line, &["at ", "FAIL", "●"]) {
            in_console_log = false;
        }
        if !in_console_log && !line.is_empty() {
            lines.push(line);
        }
    }
    lines
}

/// The label of a task, from the line with which its runner starts or ends it.
fn task_named(line: &str) -> Option<&str> {
    let label = line.strip_prefix('[')?.split_once("] ")?;
    starts_with_any(label.1, &["$ ", "ERROR task failed"]).then_some(label.0)
}

/// Drops `[lint] `, `web:lint: ` or `@shop/web lint: ` from the start of a line.
fn without_task<'a>(line: &'a str, tasks: &HashSet<&str>) -> &'a str {
    if let Some((task, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
        return if tasks.contains(task) {
            rest.trim_start()
        } else {
            line
        };
    }
    let is_task = |label: &str| {
        let Some((package, task)) = label.split_once([' ', ':']) else {
            return false;
        };
        let scoped = package.starts_with('@') && !task.contains(' ');
        scoped
            || !label.contains([' ', '.'])
                && matches!(task, "build" | "lint" | "test" | "typecheck")
    };
    let mut colons = memchr::memchr_iter(b':', line.as_bytes());
    match colons.find(|at| line[*at..].starts_with(": ")) {
        Some(at) if is_task(&line[..at]) => line[at + 1..].trim_start(),
        _ => line,
    }
}
