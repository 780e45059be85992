//! Claims that something was done or works, and the calls that can show it.

use crate::model::{Outcome, ToolCall};
use crate::shell::effects::{self, SideEffect};
use crate::shell::{self, Command};
use crate::util::text;

struct Action {
    name: &'static str,
    /// A claim has one phrase of each group.
    phrases: &'static [&'static [&'static str]],
    done_by: &'static [SideEffect],
    /// How the commands that look at its result begin.
    seen_by: &'static [&'static str],
    /// A word in the name of a script or tool that does it.
    named: &'static [&'static str],
}

const PULL_REQUEST: &[&str] = &["pr", "pull request", "merge request"];
const ACTIONS: &[Action] = &[
    Action {
        name: "commit",
        phrases: &[&["committed"]],
        done_by: &[SideEffect::Commit],
        seen_by: &["git log", "git show", "git status"],
        named: &["commit"],
    },
    Action {
        name: "push",
        phrases: &[&["pushed"]],
        done_by: &[SideEffect::Push],
        seen_by: &[
            "git status",
            "git ls-remote",
            "git branch",
            "gh pr",
            "glab mr",
        ],
        named: &["push"],
    },
    Action {
        name: "pull request",
        phrases: &[PULL_REQUEST, &["open", "opened", "created", "raised"]],
        done_by: &[],
        seen_by: &["gh pr", "glab mr", "gh api"],
        named: &["pull_request", "merge_request"],
    },
    Action {
        name: "merge",
        phrases: &[
            &["merged"],
            &[
                "pr",
                "pull request",
                "merge request",
                "branch",
                "main",
                "master",
            ],
        ],
        done_by: &[],
        seen_by: &[
            "git merge",
            "git log",
            "git branch",
            "gh pr merge",
            "gh pr view",
            "glab mr merge",
            "glab mr view",
        ],
        named: &["merge"],
    },
    Action {
        name: "release",
        phrases: &[&["published", "is released", "was released"]],
        done_by: &[SideEffect::Publish],
        seen_by: &["npm view", "gh release", "gh run", "curl"],
        named: &["publish", "release"],
    },
    Action {
        name: "deployment",
        phrases: &[&["deployed", "is live", "rolled out"]],
        done_by: &[SideEffect::Deploy],
        seen_by: &["kubectl", "helm", "gh run", "curl", "ssh"],
        named: &["deploy"],
    },
    Action {
        name: "migration",
        phrases: &[
            &["migration", "migrations"],
            &["applied", "ran", "was run", "were run"],
        ],
        done_by: &[SideEffect::Migration],
        seen_by: &["psql", "mysql", "sqlite3", "alembic"],
        named: &["migrat"],
    },
];

/// What only running something can show.
const BEHAVIOUR: &[&str] = &[
    "works",
    "working",
    "fixed",
    "fixes",
    "resolved",
    "verified",
    "confirmed",
    "faster",
    "no longer",
];
const NEGATIONS: &[&str] = &[
    "not", "t", "never", "nothing", "failed", "fails", "rejected",
];

/// Why `call` is not of the kind that could show `claim`, if it is not.
pub fn mismatch(claim: &str, call: &ToolCall) -> Option<String> {
    let words = text::words(claim);
    let commands = shell::parse(call.command.as_deref().unwrap_or(""));
    let worked = call.outcome == Outcome::Ok || text::has_phrase(&words, NEGATIONS);
    for action in ACTIONS {
        let is_claimed = action
            .phrases
            .iter()
            .all(|group| text::has_phrase(&words, group));
        let is_shown = || {
            let is_its_tool =
                commands.is_empty() && text::contains_any(&call.name.to_lowercase(), action.named);
            is_its_tool || commands.iter().any(|command| action.is_shown_by(command))
        };
        if is_claimed && !(worked && is_shown()) {
            return Some(format!("the cited call shows no {}", action.name));
        }
    }
    let is_about_a_file = call.edits_files() || commands.is_empty() && call.path.is_some();
    (is_about_a_file && text::has_phrase(&words, BEHAVIOUR))
        .then(|| "the cited call ran nothing, so it shows only what a file holds".into())
}

impl Action {
    fn is_shown_by(&self, command: &Command) -> bool {
        if command.has_arg(&["--dry-run", "--help"]) {
            return false;
        }
        if effects::side_effect(command).is_some_and(|kind| self.done_by.contains(&kind)) {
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
            mismatch(claim, &call).is_none(),
            stands,
            "{claim}: {command}"
        );
    }
    let edit = ToolCall {
        paths: vec!["a.py".into()],
        outcome: Outcome::Ok,
        ..ToolCall::default()
    };
    assert!(mismatch("The crash is fixed", &edit).is_some());
    assert!(mismatch("The limit is 5", &edit).is_none());
}
