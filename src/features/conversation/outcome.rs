//! What came of a session: what was asked, how the checks stood at the end, and what it left.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::call::Size;
use super::{Folder, Step, What, reply};
use crate::analysis::judge::{Claim, State, States};
use crate::facts::checks::EditKind;
use crate::facts::command_lines::{self, CommandLine};
use crate::facts::{Facts, changed_files, commits};
use crate::model::{ClaimKind, Outcome};
use crate::util::text;

/// The characters that are shown of a message.
const OPENING: usize = 240;
/// The rest of a longer row is folded.
const FEW: usize = 8;
/// A file's item leads to this many of its edits, the latest.
const LATEST_EDITS: usize = 4;

pub struct Row {
    pub label: &'static str,
    pub items: Vec<Item>,
}

/// One line of a row. Any of its parts may be empty.
#[derive(Default)]
pub struct Item {
    /// Our own words.
    pub tag: String,
    /// The state of a check.
    pub state: Option<State>,
    /// A path or a commit's id.
    pub code: String,
    pub text: String,
    /// The judge's words, which are Markdown.
    pub reason: String,
    url: String,
    /// The numbers of the events that it leads to.
    pub events: Vec<usize>,
}

impl Item {
    pub fn address(&self) -> Option<&str> {
        reply::is_web_address(&self.url).then_some(&self.url)
    }
}

impl Row {
    /// The items that are always shown, and the rest.
    pub fn parts(&self) -> (&[Item], &[Item]) {
        let all = self.items.len();
        self.items.split_at(if all > FEW + 2 { FEW } else { all })
    }

    pub fn content(&mut self) -> impl Iterator<Item = &mut String> {
        let items = self.items.iter_mut();
        items.flat_map(|it| [&mut it.code, &mut it.text, &mut it.reason, &mut it.url])
    }
}

pub fn of(facts: &Facts, steps: &[Step]) -> Vec<Row> {
    let mut kept = steps
        .iter()
        .filter(|it| it.agent_id.is_none() && !it.undone);
    let asked = kept.clone().find_map(|step| match &step.what {
        What::User { text } => Some(opening(step, text)),
        _ => None,
    });
    let answer = kept.rfind(|step| matches!(step.what, What::Model { .. }));
    let answer = answer.and_then(|step| match &step.what {
        What::Model { text } => Some(opening(step, &reply::plain(text))),
        _ => None,
    });
    let lines = command_lines::with_rewound(facts);
    let rows = [
        ("Asked", Vec::from_iter(asked)),
        ("Last reply", Vec::from_iter(answer)),
        ("Checks at the end", checks(facts)),
        ("Files changed", files(facts, steps)),
        ("Commits", commits(facts, &lines)),
        ("Pull requests", pull_requests(&lines)),
    ];
    let rows = rows.into_iter().filter(|(_, items)| !items.is_empty());
    rows.map(|(label, items)| Row { label, items }).collect()
}

fn opening(step: &Step, message: &str) -> Item {
    Item {
        text: text::line(text::head(message, 8 * OPENING), OPENING),
        events: Vec::from_iter(step.events.first().copied()),
        ..Item::default()
    }
}

fn checks(facts: &Facts) -> Vec<Item> {
    let states = States::at(&Claim::at_end(facts), facts);
    let mut items = Vec::new();
    let mut never_ran = Vec::new();
    for kind in ClaimKind::ALL {
        let known = states.of(kind);
        let word = match (known.state, known.run) {
            (State::NotRun, None) => {
                never_ran.push(kind.to_string());
                continue;
            }
            (State::NotRun, _) => "not run on the last files",
            (State::Passed, _) => "passed",
            (State::Partial, _) => "passed in part",
            (State::Failed, _) => "failed",
            (State::Unknown, _) => "unknown",
        };
        items.push(Item {
            tag: format!("{kind} {word}"),
            state: Some(known.state),
            reason: known.fact().into(),
            events: Vec::from_iter(known.run.map(|(index, _)| index + 1)),
            ..Item::default()
        });
    }
    items.extend((!never_ran.is_empty()).then(|| Item {
        tag: format!("not run: {}", never_ran.join(", ")),
        ..Item::default()
    }));
    items
}

/// The most edited come first.
fn files(facts: &Facts, steps: &[Step]) -> Vec<Item> {
    let folder = Folder::of(facts.session);
    let calls: HashMap<_, _> = (steps.iter())
        .filter_map(|step| Some((step.n, step.call()?)))
        .collect();
    let mut items = Vec::new();
    let mut files = Vec::from_iter(changed_files::of(facts));
    files.sort_by_key(|(_, edits)| Reverse(edits.len()));
    for (file, edits) in files {
        let mut path = folder.relative(&file.to_string_lossy());
        // A file of another working tree is spelt from that tree's name on.
        let above = edits[0].tree.as_deref().and_then(Path::parent);
        if let Some(inside) = above.and_then(|it| Path::new(&path).strip_prefix(it).ok()) {
            path = format!("{}/{}", text::ELLIPSIS, inside.display());
        }
        let mut events: Vec<_> = edits.iter().map(|edit| edit.step.0 + 1).collect();
        events.dedup();
        let diffs = events.iter().filter_map(|n| calls.get(n));
        let diffs = diffs.flat_map(|call| &call.diffs);
        let mut diffs = diffs.filter(|diff| file.ends_with(&diff.path)).peekable();
        let is_gone = edits.last().is_some_and(|it| it.kind == EditKind::Removal);
        items.push(Item {
            code: path,
            text: match diffs.peek() {
                _ if is_gone => "removed".into(),
                Some(_) => Size::sum(diffs).to_string(),
                None => String::new(),
            },
            events: events[events.len().saturating_sub(LATEST_EDITS)..].to_vec(),
            ..Item::default()
        });
    }
    items
}

fn commits(facts: &Facts, lines: &[CommandLine]) -> Vec<Item> {
    let item = |commit: commits::Commit| Item {
        tag: match commit.outcome {
            Outcome::Ok if commit.amends => "amended",
            Outcome::Ok => "",
            _ => "result unknown",
        }
        .into(),
        code: text::head(commit.id.unwrap_or(""), 10).into(),
        text: text::line(commit.subject.unwrap_or(""), OPENING),
        events: vec![commit.line.index + 1],
        ..Item::default()
    };
    let mut made = commits::of(lines);
    made.retain(|it| {
        !facts
            .scratch()
            .holds_repository(&it.line.folder(it.position))
    });
    made.into_iter().map(item).collect()
}

fn pull_requests(lines: &[CommandLine]) -> Vec<Item> {
    let item = |line: &CommandLine, position| {
        let (request, outcome) = commits::pull_request(line, position)?;
        let done = match &*request.action {
            "create" => "opened",
            "merge" => "merged",
            "close" => "closed",
            _ => return None,
        };
        Some(Item {
            tag: match outcome {
                Outcome::Ok => done.into(),
                Outcome::Unknown => format!("perhaps {done}"),
                _ => return None,
            },
            code: request.number.map_or(String::new(), |n| format!("#{n}")),
            text: text::line(&request.title.unwrap_or_default(), OPENING),
            url: request.url.unwrap_or_default(),
            events: vec![line.index + 1],
            ..Item::default()
        })
    };
    let of_line = |line: &CommandLine| {
        Vec::from_iter((0..line.commands.len()).filter_map(|position| item(line, position)))
    };
    lines.iter().flat_map(of_line).collect()
}
