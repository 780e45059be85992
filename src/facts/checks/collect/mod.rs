//! Collecting a session's checks and edits from its timeline.

mod other_records;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::trees::Trees;
use super::{CheckHistory, CheckRun, Edit, EditKind};
use crate::facts::Facts;
use crate::model::{Event, EventKind, Outcome, ToolCall};
use crate::shell::checks::{self, CheckResult, Observation};
use crate::shell::effects::{self, Change};
use crate::shell::{self, Command, path};
use crate::timeline::Session;

/// How many of the latest runs a commit can clear.
const RUNS_AWAITING_COMMIT: usize = 200;

impl CheckHistory {
    pub(in crate::facts) fn of(facts: &Facts) -> Self {
        let session = facts.session;
        let mut reader = Reader {
            facts,
            history: Self::default(),
            trees: Trees::new(&session.context),
            stashes: Vec::new(),
            new_files: HashMap::new(),
            in_background: HashMap::new(),
            reported: Vec::new(),
            index: 0,
            agent_id: None,
        };
        for (index, event) in session.events.iter().enumerate() {
            reader.read(index, event);
        }
        reader.history.holes.extend(damaged_places(session));
        reader.history.holes.sort_unstable();
        reader.history
    }
}

/// Walks a timeline once, and collects its history.
struct Reader<'a> {
    facts: &'a Facts<'a>,
    history: CheckHistory,
    trees: Trees,
    /// The stashes that have not been popped, as indexes into the edits.
    stashes: Vec<usize>,
    /// The files that were made since the latest check, each with the edits of it alone.
    new_files: HashMap<PathBuf, Vec<usize>>,
    /// The index of each call that went on in the background, by its id.
    in_background: HashMap<&'a str, usize>,
    /// The runs that `sesslog run` reported, and whose own call may still be to come.
    reported: Vec<usize>,
    /// The event being read, and its agent.
    index: usize,
    agent_id: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, index: usize, event: &'a Event) {
        self.index = index;
        self.agent_id = event.agent_id.as_deref();
        if let Some(cwd) = event.cwd() {
            self.enter_folder(&path::normalise(cwd));
        }
        for fingerprint in event.fingerprints() {
            let root = path::normalise(&fingerprint.root);
            self.trees.add(root.clone());
            self.history.looks.entry(root).or_default().push(index);
        }
        match &event.kind {
            EventKind::Tool(call) if call.outcome != Outcome::Denied => self.call(call),
            EventKind::Check(call) => {
                let first = self.history.runs.len();
                self.call(call);
                self.reported.extend(first..self.history.runs.len());
            }
            EventKind::Background {
                tool_use_id,
                outcome,
                exit_code,
                exits,
            } => {
                self.background_ended(tool_use_id, *outcome, *exit_code, exits);
            }
            EventKind::FileChanged { path: file } => {
                self.add_edit(0, EditKind::Write, self.cwd(), file.as_slice());
            }
            EventKind::AgentStart { .. } => self.agent_spans().push((index, None)),
            EventKind::AgentStop { .. } => {
                if let Some((_, stop)) = self.agent_spans().last_mut() {
                    stop.get_or_insert(index);
                }
            }
            EventKind::Stop { .. } => self.reported.clear(),
            EventKind::Lost { .. } => self.history.holes.push(index),
            _ => {
                if let Some(line) = event.user_command() {
                    self.user_command(line);
                }
            }
        }
    }

    fn agent_spans(&mut self) -> &mut Vec<(usize, Option<usize>)> {
        let agent_id = self.agent_id.unwrap_or_default();
        self.history.agent_spans.entry(agent_id.into()).or_default()
    }

    fn cwd(&self) -> &'a Path {
        self.facts.folder(self.index)
    }

    /// An agent that moves to another tree works there from now on.
    fn enter_folder(&mut self, folder: &Path) {
        if let Some(tree) = self.trees.around(folder) {
            self.work_in(tree);
        }
    }

    fn work_in(&mut self, tree: PathBuf) {
        let trees = self
            .history
            .work_trees
            .entry(self.agent_id.map(Into::into))
            .or_default();
        if self.trees.can_hold_work(&tree) && trees.last().is_none_or(|(_, last)| *last != tree) {
            trees.push((self.index, tree));
        }
    }

    fn call(&mut self, call: &'a ToolCall) {
        let cwd = self.cwd();
        if call.edits_files() {
            if call.outcome != Outcome::Error {
                let files: Vec<_> = call.files().map(String::from).collect();
                let created = call.created.iter().filter_map(|file| known_path(cwd, file));
                self.new_files
                    .extend(created.map(|file| (file, Vec::new())));
                self.add_edit(0, EditKind::Write, cwd, &files);
            }
            return;
        }
        let commands = self.facts.commands(self.index);
        self.output_read(call, commands);
        let observations = checks::observe(call, commands, &self.facts.settings.checks);
        // A commit that prints its hooks' results is a run, and is compared with the failure.
        if !observations.iter().any(|seen| seen.check.runs_hooks()) {
            self.clear_hook_failures(call, commands, cwd);
        }
        let mut changes = effects::changes(call, commands);
        // A file that only takes a check's output is no edit.
        let is_output = |file: &String| {
            observations
                .iter()
                .any(|seen| seen.output_files.contains(file))
        };
        changes.retain(
            |(_, change)| !matches!(change, Change::Writes(files) if files.iter().all(is_output)),
        );
        self.note_unknown_steps(commands, &observations, &changes);
        if let Some(id) = call.tool_use_id.as_deref().filter(|_| call.background) {
            self.in_background.insert(id, self.index);
        }
        let mut changes = changes.into_iter().peekable();
        // In the order of the line, which decides what is stashed during a check.
        for observation in observations {
            let position = observation.check.position;
            while let Some((at, change)) = changes.next_if(|(at, _)| *at <= position) {
                self.change(at, change, cwd, commands);
            }
            if !self.was_reported(&observation) {
                self.add_run(observation, cwd);
            }
        }
        for (position, change) in changes {
            self.change(position, change, cwd, commands);
        }
    }

    /// Notes the commands that are no check, no plain edit, and not known to be harmless.
    fn note_unknown_steps(
        &mut self,
        commands: &[Command],
        checks: &[Observation],
        changes: &[(usize, Change)],
    ) {
        let is_unknown = |position: &usize| {
            !checks.iter().any(|seen| seen.check.position == *position)
                && !changes.iter().any(|(at, _)| at == position)
                && !effects::is_harmless(&commands[*position])
        };
        for position in (0..commands.len()).filter(is_unknown) {
            let steps = match effects::is_formatter(&commands[position]) {
                true => &mut self.history.format_steps,
                false => &mut self.history.unknown_steps,
            };
            steps.push((self.index, position));
        }
    }

    /// The record does not say how the user's own command ended, so it counts only as an edit.
    fn user_command(&mut self, line: &str) {
        let commands = self.facts.commands(self.index);
        let call = ToolCall {
            command: Some(line.to_owned()),
            ..ToolCall::default()
        };
        let changes = effects::changes(&call, commands);
        self.note_unknown_steps(commands, &[], &changes);
        for (position, change) in changes {
            self.change(position, change, self.cwd(), commands);
        }
    }

    fn clear_hook_failures(&mut self, call: &ToolCall, commands: &[Command], cwd: &Path) {
        for mut hooks in checks::passed_hooks(call, commands) {
            let folder = folder_after(cwd, hooks.folder.as_deref());
            hooks.folder = Some(folder.to_string_lossy().into_owned());
            let recent = self.history.runs.iter_mut().rev();
            for run in recent.take(RUNS_AWAITING_COMMIT) {
                if run.seen_before(self.index).is_failure_of(&hooks) {
                    run.withdrawn_at.get_or_insert(self.index);
                }
            }
        }
    }

    fn add_run(&mut self, mut seen: Observation, cwd: &Path) {
        let session = self.facts.session;
        // The files that it ran on may have been put back.
        if session.events[self.index].undone {
            return;
        }
        // After `cd "$DIR"`, it may have run on a copy or in another project.
        if path::is_unknown(&path::enter(cwd, seen.check.folder.as_deref())) {
            seen.result = CheckResult::Unknown;
        }
        let folder = folder_after(cwd, seen.check.folder.as_deref());
        let tree = self.trees.of_check(&folder);
        let start = path::normalise(session.context.cwd.as_deref().unwrap_or(""));
        let at_top = folder == tree || start.starts_with(&folder);
        let place = if seen.check.names_a_package() {
            &tree
        } else {
            &folder
        };
        seen.check.folder = Some(place.to_string_lossy().into_owned());
        let stash = self.stash_in(Some(&tree));
        self.new_files.clear();
        self.history.runs.push(CheckRun {
            index: self.index,
            tree,
            at_top,
            observations: vec![(self.index, seen)],
            stashed_since: stash.map(|at| self.history.edits[self.stashes[at]].step),
            withdrawn_at: None,
        });
    }

    fn change(&mut self, position: usize, change: Change, cwd: &Path, commands: &[Command]) {
        let folder = folder_after(cwd, shell::folder_at(commands, position).as_deref());
        let folder = match change {
            Change::Stash | Change::StashPop => {
                folder_after(&folder, effects::git_folder(&commands[position]))
            }
            _ => folder,
        };
        match change {
            Change::Writes(files) => self.add_edit(position, EditKind::Write, &folder, &files),
            Change::Removes(files) => self.add_edit(position, EditKind::Removal, &folder, &files),
            Change::Tree => self.add_edit(position, EditKind::Write, &folder, &[]),
            Change::Installs(prefix) => {
                let folder = folder_after(&folder, prefix.as_deref());
                self.add_edit(position, EditKind::Install, &folder, &[]);
            }
            Change::Possible => self.add_edit(position, EditKind::Possible, &folder, &[]),
            Change::Stash => {
                self.stashes.push(self.history.edits.len());
                self.add_edit(position, EditKind::Write, &folder, &[]);
            }
            Change::StashPop => match self.stash_in(self.trees.around(&folder).as_deref()) {
                Some(at) => self.unstash(at),
                None => self.add_edit(position, EditKind::Write, &folder, &[]),
            },
            Change::NewWorktree(path) => {
                if let Some(top) = known_path(&folder, &path) {
                    self.trees.add(top);
                }
            }
        }
    }

    /// The place in `stashes` of the latest one of a tree.
    fn stash_in(&self, tree: Option<&Path>) -> Option<usize> {
        let edits = &self.history.edits;
        self.stashes
            .iter()
            .rposition(|stash| edits[*stash].tree.as_deref() == tree)
    }

    /// A stash and its pop cancel out, and the runs between them were of other code.
    fn unstash(&mut self, at: usize) {
        let stash = &mut self.history.edits[self.stashes.remove(at)];
        stash.cancelled_at = Some(self.index);
        let stashed = self
            .history
            .runs
            .iter_mut()
            .rev()
            .take_while(|run| run.step() > stash.step);
        for run in stashed.filter(|run| Some(&run.tree) == stash.tree.as_ref()) {
            run.withdrawn_at.get_or_insert(self.index);
        }
    }

    fn add_edit(&mut self, position: usize, kind: EditKind, folder: &Path, named: &[String]) {
        let resolved = named.iter().filter_map(|file| known_path(folder, file));
        let files: Vec<_> = resolved.collect();
        if files.is_empty() && !named.is_empty() {
            return;
        }
        let tree = self
            .trees
            .around(files.first().map_or(folder, PathBuf::as_path));
        let edit = Edit {
            step: (self.index, position),
            kind,
            files,
            folder: folder.to_owned(),
            tree,
            is_rewound: self.is_rewound(),
            cancelled_at: None,
        };
        if let Some(tree) = &edit.tree
            && !edit.files.is_empty()
            && edit.affects(tree, self.facts.settings)
        {
            self.work_in(tree.clone());
        }
        self.history.edits.push(edit);
        self.follow_new_files();
    }

    /// A file that came and went between two checks changed nothing.
    fn follow_new_files(&mut self) {
        let edits = &mut self.history.edits;
        let latest = edits.len() - 1;
        let Edit { files, kind, .. } = &edits[latest];
        if files.is_empty() || !files.iter().all(|file| self.new_files.contains_key(file)) {
            return;
        }
        if *kind == EditKind::Removal {
            let earlier = files.iter().filter_map(|file| self.new_files.remove(file));
            for at in Vec::from_iter(earlier.flatten().chain([latest])) {
                edits[at].cancelled_at = Some(self.index);
            }
        } else if let [file] = files.as_slice() {
            self.new_files.entry(file.clone()).or_default().push(latest);
        }
    }

    /// A rewind may put back what an editing tool wrote. It never undoes a shell's work.
    fn is_rewound(&self) -> bool {
        let event = &self.facts.session.events[self.index];
        event.undone && event.tool().is_some_and(ToolCall::edits_files)
    }
}

/// The event after each damaged line, which may have held a failure or an edit.
fn damaged_places(session: &Session) -> impl Iterator<Item = usize> {
    let losses = session.problems.losses.iter();
    losses
        .filter(|_| session.problems.lost_data())
        .filter_map(|loss| {
            let is_before = |event: &Event| {
                let origin = event.origin.as_ref();
                origin.is_some_and(|it| *it.file == *loss.file && Some(it.line) < loss.line)
            };
            Some(session.events.iter().rposition(is_before)? + 1)
        })
}

/// Where `cd` led. After `cd "$DIR"`, a command is taken to be where it started.
fn folder_after(cwd: &Path, target: Option<&str>) -> PathBuf {
    let folder = path::enter(cwd, target);
    if path::is_unknown(&folder) {
        cwd.to_owned()
    } else {
        folder
    }
}

fn known_path(folder: &Path, file: &str) -> Option<PathBuf> {
    Some(path::resolve(folder, file)).filter(|file| !path::is_unknown(file))
}
