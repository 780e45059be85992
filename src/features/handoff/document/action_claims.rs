//! The calls that can show that something was done or works.

use crate::english::claims::actions::{self, Action};
use crate::model::{Outcome, ToolCall};
use crate::shell::Command;
use crate::shell::effects::{self, SideEffect};
use crate::util::text;

/// The commands that can show an action.
struct Proof {
    done_by: Option<SideEffect>,
    /// How the commands that look at the action's result begin.
    seen_by: &'static [&'static str],
    /// A word in the name of a script or tool that does the action.
    named: &'static [&'static str],
}

#[rustfmt::skip]
fn proof_of(action: Action) -> Proof {
    let proof = |done_by, named: &'static [_], seen_by: &'static [_]|
        Proof { done_by, seen_by, named };
    match action {
        Action::Commit => proof(Some(SideEffect::Commit), &["commit"],
            &["git log", "git show", "git status"]),
        Action::Push => proof(Some(SideEffect::Push), &["push"],
            &["git status", "git ls-remote", "git branch", "gh pr", "glab mr"]),
        Action::PullRequest => proof(None, &["pull_request", "merge_request"],
            &["gh pr", "glab mr", "gh api"]),
        Action::Merge => proof(None, &["merge"],
            &["git merge", "git log", "git branch", "gh pr merge", "gh pr view", "glab mr merge",
              "glab mr view"]),
        Action::Release => proof(Some(SideEffect::Publish), &["publish", "release"],
            &["npm view", "gh release", "gh run", "curl"]),
        Action::Deployment => proof(Some(SideEffect::Deploy), &["deploy"],
            &["kubectl", "helm", "gh run", "curl", "ssh"]),
        Action::Migration => proof(Some(SideEffect::Migration), &["migrat"],
            &["psql", "mysql", "sqlite3", "alembic"]),
    }
}

/// Why `call` is not of the kind that could show `claim`, if it is not.
pub fn mismatch(claim: &str, call: &ToolCall, commands: &[Command]) -> Option<String> {
    let claim = actions::read(claim);
    let worked = call.outcome == Outcome::Ok || claim.is_negative;
    for action in claim.actions {
        let proof = proof_of(action);
        let is_shown = || {
            let is_its_tool =
                commands.is_empty() && text::contains_any(&call.name.to_lowercase(), proof.named);
            is_its_tool || commands.iter().any(|command| proof.is_shown_by(command))
        };
        if !(worked && is_shown()) {
            return Some(format!("the cited call shows no {action}"));
        }
    }
    let is_about_a_file = call.edits_files() || commands.is_empty() && call.path.is_some();
    (is_about_a_file && claim.is_about_behaviour)
        .then(|| "the cited call ran nothing, so it shows only what a file holds".into())
}

impl Proof {
    fn is_shown_by(&self, command: &Command) -> bool {
        if command.has_arg(&["--dry-run", "--help"]) {
            return false;
        }
        if effects::side_effect(command).is_some_and(|kind| self.done_by == Some(kind)) {
            // A failure that a pipe hides would look like a success.
            return command.decides;
        }
        let (subcommand, rest) = command.subcommand();
        let action = rest.first().map_or("", String::as_str);
        let start = format!("{} {subcommand} {action} ", command.program());
        let task = match (command.program(), subcommand) {
            ("make" | "just" | "bash" | "sh" | "python" | "node", task) => task,
            (_, "run") => action,
            (program, _) => program,
        };
        self.seen_by
            .iter()
            .any(|seen| start.starts_with(&format!("{seen} ")))
            || command.decides && text::contains_any(task, self.named)
    }
}

#[test]
fn a_claim_needs_a_call_of_its_own_kind() {
    for (claim, command, outcome, stands) in [
        (
            "The fix is deployed",
            "./scripts/deploy.sh prod",
            Outcome::Ok,
            true,
        ),
        ("The fix is deployed", "cat deploy.sh", Outcome::Ok, false),
        ("The fix is deployed", "git push", Outcome::Ok, false),
        (
            "Committed and pushed",
            "git commit -m x",
            Outcome::Ok,
            false,
        ),
        (
            "Committed and pushed",
            "git commit -m x && git push",
            Outcome::Ok,
            true,
        ),
        ("The branch is pushed", "git push", Outcome::Error, false),
        (
            "The branch is pushed",
            "git push | tail -1",
            Outcome::Ok,
            false,
        ),
        ("The branch is not pushed", "git push", Outcome::Error, true),
        ("It wasn't pushed", "git push", Outcome::Error, true),
        ("PR 7 is merged", "gh pr create", Outcome::Ok, false),
        ("PR 7 is merged", "gh pr merge 7", Outcome::Ok, true),
        (
            "The two helpers are merged",
            "grep -c helper a.py",
            Outcome::Ok,
            true,
        ),
    ] {
        let call = ToolCall {
            command: Some(command.into()),
            outcome,
            ..ToolCall::default()
        };
        assert_eq!(
            mismatch(claim, &call, &crate::shell::parse(command)).is_none(),
            stands,
            "{claim}: {command}"
        );
    }
    let edit = ToolCall {
        paths: vec!["a.py".into()],
        outcome: Outcome::Ok,
        ..ToolCall::default()
    };
    assert!(mismatch("The crash is fixed", &edit, &[]).is_some());
    assert!(mismatch("The limit is 5", &edit, &[]).is_none());
}
