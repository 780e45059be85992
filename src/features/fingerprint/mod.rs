//! Taking a working tree's fingerprint: at the first prompt, around a check, at a stop and at a
//! logged pass.
//!
//! There is none outside git, or where the settings forbid it. The judge then goes by the recorded
//! edits.

mod during;
mod look;
mod versions;

use std::path::{Path, PathBuf};

use crate::config::App;
use crate::facts::Facts;
use crate::hosts::{HookEvent, HookInput};
use crate::model::{EventKind, Fingerprint, Outcome, SessionId, ToolCall};
use crate::shell::{self, checks, path};
use crate::store::checked_trees::{self, CheckedTree, remember};
use crate::store::error_log::{self, or_note};
use crate::store::starting_looks::{self, StartingLook};
use crate::timeline::Session;
use crate::util::digest;
use crate::util::git::Checkout;
use crate::util::git_contents::KnownIds;
use during::{Changes, Outputs};
use look::Look;
pub use versions::{Difference, Version, Versions};

/// How the error log's entry for a look that failed starts.
pub const FAILED_LOOK: &str = "no fingerprint of ";

/// The fingerprints of one agent of a session.
pub struct Fingerprinter<'a> {
    pub app: &'a App,
    pub id: &'a SessionId,
    pub agent_id: Option<&'a str>,
}

/// The fingerprints that go on one line of the log.
#[derive(Default)]
pub struct Taken {
    pub of_latest_check: Option<Box<Fingerprint>>,
    pub of_folder: Option<Box<Fingerprint>>,
}

/// A call that runs a check.
struct CheckCall {
    /// The tree of its last check.
    root: PathBuf,
    /// The files that take its checks' output.
    redirects: Vec<u64>,
    /// Tells it from the calls that run beside it.
    key: u64,
}

/// The looks that a hook's event calls for.
pub fn for_hook(app: &App, input: &HookInput) -> Option<Taken> {
    let fingerprinter = Fingerprinter {
        app,
        id: &input.session_id,
        agent_id: input.agent_id.as_deref(),
    };
    let cwd = input.context.cwd.as_deref();
    match &input.event {
        HookEvent::Input(Some(EventKind::Prompt { .. })) if input.agent_id.is_none() => {
            fingerprinter.at_prompt(cwd?)
        }
        HookEvent::CallStarting(starting) => {
            fingerprinter.before_call(&starting.call, cwd?);
            None
        }
        HookEvent::CallEnded(call) => fingerprinter.after_call(call, cwd?),
        HookEvent::Stop { .. } | HookEvent::AgentStop { .. } => Some(fingerprinter.for_log(cwd)),
        _ => None,
    }
}

impl Fingerprinter<'_> {
    /// The files that a session starts from tell a new failure from an old one. Those that a turn
    /// starts from matter only where a change requires a pass.
    fn at_prompt(&self, cwd: &str) -> Option<Taken> {
        let is_first = || !self.app.paths.checked_trees(self.id).exists();
        if !self.follows_every_turn() && !is_first() {
            return None;
        }
        let root = Checkout::find(Path::new(cwd))?.root;
        let (look, known) = self.may_look_at(&root).then(|| self.look_at(&root))?;
        let fingerprint = self.update(&root, |trees, at| {
            trees[at].known_ids = known;
            Some(advance(&mut look?, &mut trees[at]))
        });
        Some(Taken {
            of_latest_check: fingerprint.map(Into::into),
            of_folder: None,
        })
    }

    fn follows_every_turn(&self) -> bool {
        !self.app.settings.claims.require.is_empty()
    }

    /// Keeps a look at the files for the call's end, if the call runs a check.
    pub fn before_call(&self, call: &ToolCall, cwd: &str) {
        let Some(check) = self.check_in(call, cwd) else {
            return;
        };
        let (look, known) = self.look_at(&check.root);
        let starting = self.update(&check.root, |trees, at| {
            let tree = &mut trees[at];
            tree.known_ids = known;
            look.map_or(StartingLook::TimedOut, |look| {
                // A check that runs beside this one must know them too.
                let redirects = &check.redirects;
                if !redirects.is_empty() {
                    during::note_redirects(&look, redirects, tree);
                }
                StartingLook::Files(during::seen(&look, tree))
            })
        });
        let paths = &self.app.paths;
        or_note(paths, starting_looks::save(paths, check.key, &starting));
    }

    /// For a call that has just ended. Nothing is taken if it ran no check.
    pub fn after_call(&self, call: &ToolCall, cwd: &str) -> Option<Taken> {
        let check = self.check_in(call, cwd)?;
        let starting = starting_looks::take(&self.app.paths, check.key);
        if call.outcome == Outcome::Denied {
            return None;
        }
        let (look, known) = match starting {
            Some(StartingLook::TimedOut) => (None, self.known_ids(&check.root)),
            _ => self.look_at(&check.root),
        };
        let fingerprint = self.update(&check.root, |trees, at| {
            let mut tree = trees.remove(at);
            for other in trees.iter_mut() {
                other.agents.retain(|agent| *agent != self.agent());
            }
            remember(&mut tree.agents, self.agent());
            tree.known_ids = known;
            let fingerprint = match look {
                Some(look) => of_check(look, starting, &check.redirects, &mut tree),
                None => look::timed_out(self.app, &check.root),
            };
            self.keep_as_last(&fingerprint, &mut tree);
            trees.push(tree);
            fingerprint
        });
        Some(Taken {
            of_latest_check: Some(fingerprint.into()),
            of_folder: None,
        })
    }

    /// For a stop or a claim that goes into the log, made in the folder `cwd`.
    pub fn for_log(&self, cwd: Option<&str>) -> Taken {
        let take = |root: PathBuf| {
            let (look, known) = self.look_at(&root);
            Box::new(self.update(&root, |trees, at| {
                let tree = &mut trees[at];
                tree.known_ids = known;
                let fingerprint = self.of_later_look(&root, look, tree);
                self.keep_as_last(&fingerprint, tree);
                fingerprint
            }))
        };
        let [latest, of_folder] = self.checked_roots(cwd);
        Taken {
            of_latest_check: latest.map(take),
            of_folder: of_folder.map(take),
        }
    }

    /// For a claim that is judged at once. Nothing is stored.
    fn now(&self) -> Option<Fingerprint> {
        let [root, _] = self.checked_roots(None);
        let root = root?;
        let mut tree = self.stored_tree(&root)?;
        let look = Look::at_working_tree(self.app, &root, &mut tree.known_ids).ok();
        let fingerprint = self.of_later_look(&root, look, &mut tree);
        let masked = self.app.settings.policy.load(fingerprint)?;
        Some(Fingerprint::clone(&masked))
    }

    fn check_in(&self, call: &ToolCall, cwd: &str) -> Option<CheckCall> {
        let settings = &self.app.settings;
        let line = call
            .command
            .as_deref()
            .filter(|_| settings.judge.fingerprint)?;
        let commands = shell::parse(line);
        let observations = checks::observe(call, &commands, &settings.checks);
        let check = &observations.last()?.check;
        if settings.policy.exclusions().covers_call(call, Some(cwd)) {
            return None;
        }
        let start = self.enter(Path::new(cwd), call.workdir.as_deref());
        let root = Checkout::find(&self.enter(&start, check.folder.as_deref()))?.root;
        let mut redirects = Vec::new();
        for seen in &observations {
            let folder = shell::folder_at(&commands, seen.check.position);
            let folder = self.enter(&start, folder.as_deref());
            for file in &seen.output_files {
                redirects.extend(path::resolve(&folder, file).strip_prefix(&root).map(key));
            }
        }
        let call_id = call.tool_use_id.as_deref().unwrap_or(line);
        let (id, agent) = (self.id, self.agent());
        self.may_look_at(&root).then(|| CheckCall {
            key: digest::number(format!("{id} {agent} {} {call_id}", key(&root))),
            root,
            redirects,
        })
    }

    /// The tree of the agent's latest check, and the tree of its folder if that is another in which
    /// a check ran. An agent that ran no check relies on those of other agents.
    fn checked_roots(&self, cwd: Option<&str>) -> [Option<PathBuf>; 2] {
        let mut trees = checked_trees::load(&self.app.paths, self.id);
        trees.retain(|tree| tree.has_had_check() || self.follows_every_turn());
        let own = trees
            .iter()
            .find(|tree| tree.agents.contains(&self.agent()));
        let Some(latest) = own.or(trees.last()) else {
            return [None, None];
        };
        let folder = cwd.map_or_else(|| std::env::current_dir().unwrap_or_default(), Into::into);
        // A masked path leads nowhere, but the claim is usually made from inside the tree.
        let mut places = folder.ancestors().chain([Path::new(&latest.last.root)]);
        let place = places.find(|place| key(place) == latest.key);
        let root_of = |folder: &Path| Some(Checkout::find(folder)?.root);
        let of_latest = place
            .and_then(root_of)
            .filter(|root| key(root) == latest.key);
        let of_folder = root_of(&folder).filter(|root| {
            key(root) != latest.key && trees.iter().any(|tree| tree.key == key(root))
        });
        [of_latest, of_folder].map(|root| root.filter(|root| self.may_look_at(root)))
    }

    fn may_look_at(&self, root: &Path) -> bool {
        let settings = &self.app.settings;
        let is_allowed = |top| !settings.policy.exclusions().covers(top);
        settings.judge.fingerprint && root.to_str().is_some_and(is_allowed)
    }

    /// Runs git, with no lock held. Even a look that fails has learnt some ids for the next one.
    fn look_at<'a>(&'a self, root: &'a Path) -> (Option<Look<'a>>, KnownIds) {
        let mut known = self.known_ids(root);
        let look = Look::at_working_tree(self.app, root, &mut known).inspect_err(|error| {
            // Git's own words may name files.
            let is_late = error.to_string() == "timed out";
            let why = if is_late { "timed out" } else { "git failed" };
            let note = format!("{FAILED_LOOK}{}: {why}", root.display());
            error_log::note(&self.app.paths, &note);
        });
        (look.ok(), known)
    }

    fn of_later_look(
        &self,
        root: &Path,
        look: Option<Look>,
        tree: &mut CheckedTree,
    ) -> Fingerprint {
        match look {
            Some(mut look) => advance(&mut look, tree),
            None => look::timed_out(self.app, root),
        }
    }

    fn stored_tree(&self, root: &Path) -> Option<CheckedTree> {
        let trees = checked_trees::load(&self.app.paths, self.id);
        trees.into_iter().find(|tree| tree.key == key(root))
    }

    fn known_ids(&self, root: &Path) -> KnownIds {
        self.stored_tree(root).unwrap_or_default().known_ids
    }

    /// Changes the session's trees, given the place among them of the one at `root`.
    fn update<T>(&self, root: &Path, change: impl FnOnce(&mut Vec<CheckedTree>, usize) -> T) -> T {
        checked_trees::update(&self.app.paths, self.id, |trees| {
            let known = trees.iter().position(|tree| tree.key == key(root));
            if known.is_none() {
                trees.push(CheckedTree {
                    key: key(root),
                    ..CheckedTree::default()
                });
            }
            change(trees, known.unwrap_or(trees.len() - 1))
        })
    }

    fn keep_as_last(&self, fingerprint: &Fingerprint, tree: &mut CheckedTree) {
        let last = Fingerprint {
            root: fingerprint.root.clone(),
            hash: fingerprint.hash.clone(),
            rules: fingerprint.rules,
            ..Fingerprint::default()
        };
        tree.last = self.app.settings.policy.store(last).unwrap_or_default();
    }

    /// Where `cd` led. A host may report the folder from after the call, where it leads nowhere.
    fn enter(&self, from: &Path, target: Option<&str>) -> PathBuf {
        let target = path::with_home(target.unwrap_or("."), &self.app.paths.home);
        let folder = path::resolve(from, &target);
        if folder.is_dir() { folder } else { from.into() }
    }

    fn agent(&self) -> u64 {
        digest::number(self.agent_id.unwrap_or_default())
    }
}

/// The fingerprint of the look after a check's call.
fn of_check(
    mut look: Look,
    starting: Option<StartingLook>,
    redirects: &[u64],
    tree: &mut CheckedTree,
) -> Fingerprint {
    during::note_redirects(&look, redirects, tree);
    let changes = match starting {
        Some(StartingLook::Files(before)) => Some(Changes::between(&before, &look, tree)),
        _ => None,
    };
    let mut fingerprint = advance(&mut look, tree);
    look.relate_to_head(&mut fingerprint);
    if let Some(changes) = changes {
        changes.add_to(&mut fingerprint, look.sketch(), &look);
    }
    fingerprint
}

/// The fingerprint of a look, less what checks wrote. The tree's next one is compared with it.
fn advance(look: &mut Look, tree: &mut CheckedTree) -> Fingerprint {
    let outputs = Outputs::of(tree);
    look.leave_out(|counted| outputs.part(counted));
    let sketch = look.sketch();
    let mut fingerprint = look.fingerprint(&sketch);
    if let Some(previous) = &tree.sketch {
        let changed = look
            .files
            .iter()
            .filter(|it| sketch.differs_at(it.name, previous));
        let named = changed
            .map(|it| it.file.path.clone())
            .filter(|path| look.may_name(path));
        fingerprint.changed = named.take(Fingerprint::MOST_NAMED).collect();
    }
    tree.sketch = Some(sketch);
    fingerprint
}

/// A session's facts, to be judged against the files as they are now.
pub fn facts_now<'a>(app: &'a App, session: &'a Session) -> Facts<'a> {
    let mut facts = Facts::of(session, &app.settings);
    if let Some(id) = &SessionId::new(&session.id) {
        let main_agent = Fingerprinter {
            app,
            id,
            agent_id: None,
        };
        facts.files_now = main_agent.now();
    }
    facts
}

fn key(path: &Path) -> u64 {
    digest::number(path.to_string_lossy().replace('\\', "/"))
}
