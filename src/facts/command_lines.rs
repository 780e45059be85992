//! The command lines that a session ran, each with the folder that it ran in.

use std::path::{Path, PathBuf};

use super::Facts;
use crate::model::{Outcome, ToolCall};
use crate::shell::path::enter;
use crate::shell::{self, Command};
use crate::util::time::Time;

pub struct CommandLine<'a> {
    /// The call's place in the timeline.
    pub index: usize,
    pub ts: Option<Time>,
    pub call: &'a ToolCall,
    pub commands: &'a [Command],
    cwd: &'a Path,
}

/// Every line that ran, in order, but for those of rewound turns.
pub fn of<'a>(facts: &'a Facts) -> Vec<CommandLine<'a>> {
    let mut lines = with_rewound(facts);
    lines.retain(|line| !facts.session.events[line.index].undone);
    lines
}

/// Also the lines of rewound turns, since a rewind takes back no commit.
pub fn with_rewound<'a>(facts: &'a Facts) -> Vec<CommandLine<'a>> {
    let line = |(index, call): (usize, &'a ToolCall)| {
        let event = &facts.session.events[index];
        let ran = call.command.is_some() && call.outcome != Outcome::Denied;
        ran.then(|| CommandLine {
            index,
            ts: event.ts,
            call,
            commands: facts.commands(index),
            cwd: facts.folder(index),
        })
    };
    facts.session.tools().filter_map(line).collect()
}

impl CommandLine<'_> {
    /// The folder that a command works in. It starts with `$` if a variable names it.
    pub fn folder(&self, position: usize) -> PathBuf {
        let command = &self.commands[position];
        let folder = enter(self.cwd, command.folder.as_deref());
        enter(&folder, shell::effects::git_folder(command))
    }

    /// How one command ended. When a line of several fails, it is unknown which took effect.
    pub fn outcome(&self, position: usize) -> Outcome {
        let deciding = self
            .commands
            .iter()
            .filter(|command| command.decides && !command.is_glue());
        let has_failed = self.call.failed() && !self.call.check_failed;
        if self.commands[position].decides && (!has_failed || deciding.count() == 1) {
            self.call.outcome
        } else {
            Outcome::Unknown
        }
    }

    /// One command as it can be run again from the folder `from`: with its wrappers, the
    /// environment that the line set up for it, and a `cd` if it ran elsewhere.
    pub fn runnable(&self, position: usize, from: &Path) -> String {
        let command = &self.commands[position];
        let folder = enter(self.cwd, command.shell_folder.as_deref());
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
            .rposition(|command| !command.is_piped_into());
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
        let facts = super::testing::facts(&session);
        let found = &of(&facts)[0];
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
