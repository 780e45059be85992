//! Telling a wait for something to change from going round in circles.

use crate::shell::{self, Command};

/// If a line sleeps in order to wait for something, the program that it checks with.
pub fn polled_by_sleep(commands: &[Command]) -> Option<String> {
    let sleep = commands.iter().position(|command| {
        command.program() == "sleep"
            && (command.in_loop || !command.operands().all(|length| length.starts_with('0')))
    })?;
    let before = &commands[..sleep];
    // A pause after a kill gives the process time to end; it watches nothing.
    let after_kill = before
        .iter()
        .any(|command| command.program().contains("kill"));
    if after_kill && !commands[sleep].in_loop {
        return None;
    }
    let others: Vec<_> = commands[sleep + 1..]
        .iter()
        .chain(before)
        .filter(|command| command.program() != "sleep" && !command.is_glue())
        .cloned()
        .collect();
    Some(shell::main_program(&others).to_owned())
}

/// Whether a command asks after something that changes by itself: a process, a server, a job.
pub fn watches(command: &Command) -> bool {
    const PROGRAMS: &[&str] = &[
        "curl", "lsof", "nc", "pgrep", "ping", "ps", "sleep", "tail", "wait", "wget",
    ];
    const VERBS: &[&str] = &[
        "capture",
        "capture-pane",
        "checks",
        "describe",
        "get",
        "list",
        "logs",
        "ps",
        "show",
        "status",
        "view",
        "wait",
        "watch",
    ];
    match command.program() {
        _ if command.is_piped_into() || command.is_glue() => false,
        "git" => matches!(command.subcommand().0, "fetch" | "ls-remote"),
        program => {
            PROGRAMS.contains(&program)
                || command.operands().take(2).any(|verb| VERBS.contains(&verb))
        }
    }
}
