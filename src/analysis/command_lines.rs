//! The command lines that a session ran, each with the folder that it ran in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::judge::{folder_after, normalise};
use crate::model::{Outcome, ToolCall};
use crate::shell::{self, Command};
use crate::timeline::Session;
use crate::util::time::Time;

pub struct CommandLine<'a> {
    /// Its event's place in the timeline.
    pub index: usize,
    pub ts: Option<Time>,
    pub call: &'a ToolCall,
    pub commands: Vec<Command>,
    cwd: PathBuf,
}

/// Every line that ran, in order. Those that were refused or rewound did not.
pub fn of(session: &Session) -> Vec<CommandLine<'_>> {
    let first = session.context.cwd.as_deref().unwrap_or("");
    let mut cwds = HashMap::new();
    let mut lines = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        let agent_id = event.agent_id.as_deref();
        cwds.extend(event.cwd().map(|cwd| (agent_id, cwd)));
        let Some(call) = event
            .tool()
            .filter(|call| call.outcome != Outcome::Denied && !event.undone)
        else {
            continue;
        };
        let Some(line) = &call.command else { continue };
        let cwd = cwds.get(&agent_id).or(cwds.get(&None)).unwrap_or(&first);
        lines.push(CommandLine {
            index,
            ts: event.ts,
            call,
            commands: shell::parse(line),
            cwd: folder_after(&normalise(cwd), call.workdir.as_deref()),
        });
    }
    lines
}

impl CommandLine<'_> {
    /// The folder that a command works in. It starts with `$` if a variable names it.
    pub fn folder(&self, position: usize) -> PathBuf {
        let command = &self.commands[position];
        let folder = enter(&self.cwd, command.folder.as_deref());
        match command.args() {
            [flag, target, ..] if command.program() == "git" && flag == "-C" => {
                enter(&folder, Some(target))
            }
            _ => folder,
        }
    }

    /// How one command ended. When a line of several fails, it is unknown which took effect.
    pub fn outcome(&self, position: usize) -> Outcome {
        let deciding = self
            .commands
            .iter()
            .filter(|command| command.decides && !command.is_glue());
        if self.commands[position].decides && (!self.call.failed() || deciding.count() == 1) {
            self.call.outcome
        } else {
            Outcome::Unknown
        }
    }

    /// One command as it can be run again from the folder `from`: with its wrappers, the
    /// environment that the line set up for it, and a `cd` if it ran elsewhere.
    pub fn runnable(&self, position: usize, from: &Path) -> String {
        let command = &self.commands[position];
        let folder = enter(&self.cwd, command.shell_folder.as_deref());
        let path = folder
            .strip_prefix(from)
            .unwrap_or(&folder)
            .to_string_lossy();
        let cd = match &*path {
            "" => None,
            path if path.starts_with('$') => Some(format!("cd \"{path}\"")),
            path => Some(format!("cd {}", shell::Dialect::Posix.quote(path))),
        };
        let earlier = &self.commands[..position];
        let setup = earlier.iter().filter(|earlier| {
            matches!(
                (earlier.program(), earlier.subcommand().0),
                ("source" | "." | "export" | "unset", _) | ("nvm", "use") | ("conda", "activate")
            )
        });
        let pipe_start = self.commands[..=position]
            .iter()
            .rposition(|command| !command.piped_into);
        let pipe = self.commands[pipe_start.unwrap_or(position)..=position].iter();
        let pipe: Vec<_> = pipe.map(|command| command.written.as_str()).collect();
        let setup = setup.map(|command| command.written.clone());
        let steps: Vec<_> = cd
            .into_iter()
            .chain(setup)
            .chain([pipe.join(" | ")])
            .collect();
        steps.join(" && ")
    }
}

/// Where `cd target` leads. A variable of unknown value stays as it is written.
pub fn enter(folder: &Path, target: Option<&str>) -> PathBuf {
    match target {
        Some(target) if target.starts_with(['$', '`']) && !target.contains("HOME") => target.into(),
        _ => folder_after(folder, target),
    }
}

#[test]
fn a_command_is_spelt_so_that_it_runs_again() {
    for (line, program, expected) in [
        ("npm run lint 2>&1 | tail -3", "npm", "npm run lint"),
        (
            "CI=1 uv run pytest -k 'a or b' > o.txt",
            "pytest",
            "CI=1 uv run pytest -k 'a or b'",
        ),
        (
            "cd /project/web && . env/bin/activate && tox",
            "tox",
            "cd web && . env/bin/activate && tox",
        ),
        (
            "(cd web && ls); if true; then make t*; fi",
            "make",
            "make t*",
        ),
        (
            "D=/srv/app; cd $D && go test $D/x $FLAGS",
            "go",
            "cd /srv/app && go test /srv/app/x $FLAGS",
        ),
        (
            "uv run --directory api pytest",
            "pytest",
            "uv run --directory api pytest",
        ),
        ("ls t | xargs pytest", "pytest", "ls t | xargs pytest"),
        ("psql app < 2.sql", "psql", "psql app < 2.sql"),
    ] {
        let session = super::testing::Timeline::new().shell(line, 0, "").build();
        let found = &of(&session)[0];
        let position = found
            .commands
            .iter()
            .position(|command| command.program() == program);
        assert_eq!(
            found.runnable(position.unwrap(), Path::new("/project")),
            expected
        );
    }
}
