//! A call as a conversation shows it.

use serde::Serialize;

use super::Folder;
use crate::model::{DiffLine, Outcome, Passage, PassageKind, ToolCall, ToolKind};
use crate::shell::checks::summary;
use crate::shell::{failure, heredoc};
use crate::util::text;

/// A call's line shows this many characters of its subject.
const SUBJECT: usize = 80;
/// The most that is shown of one file's diff, and of one of its lines.
const DIFF_LINES: usize = 1000;
const LINE_BYTES: usize = 2000;

#[derive(Serialize)]
pub struct Call {
    pub tool: String,
    pub subject: String,
    pub outcome: Outcome,
    /// How it ended, unless that was well, and how long it took.
    pub aside: String,
    /// What it printed if that was read, else the lines that a log keeps.
    pub output: String,
    pub diffs: Vec<Diff>,
    /// The names of the files that it edited.
    #[serde(skip)]
    pub(super) edited: Vec<String>,
    #[serde(skip)]
    has_command: bool,
}

#[derive(Serialize)]
pub struct Diff {
    pub path: String,
    #[serde(flatten)]
    pub size: Size,
    pub text: String,
}

/// In lines.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Size {
    added: usize,
    removed: usize,
}

impl Call {
    /// `None` for a call that only carries or awaits others, and has nothing of its own to show.
    pub(super) fn new(call: &ToolCall, passages: &[&Passage], folder: &Folder) -> Option<Self> {
        let mut output = None;
        let mut diffs = Vec::new();
        for Passage { kind, text, .. } in passages {
            match kind {
                PassageKind::Diff { path } => diffs.push(Diff::new(folder.relative(path), text)),
                _ => output = Some(text.clone()),
            }
        }
        let output = output.unwrap_or_else(|| kept_lines(call));
        let edited = call
            .files()
            .filter(|_| call.edits_files() && !call.failed());
        let shown = Self {
            tool: call.name.clone(),
            subject: folder.relative(&heredoc::without_notes(&call.subject())),
            outcome: call.result(),
            aside: call.aside(),
            output: output.trim_matches('\n').trim_end().into(),
            diffs,
            has_command: call.command.is_some(),
            edited: edited.map(|path| text::basename(path).into()).collect(),
        };
        let is_empty = shown.subject.is_empty() && shown.output.is_empty() && !call.failed();
        (!is_empty || !matches!(call.kind, ToolKind::Script | ToolKind::Wait)).then_some(shown)
    }

    pub(super) fn line(&self) -> String {
        // The end of a long path says the most.
        if self.is_only_files() && self.subject.len() > SUBJECT {
            return text::line(&self.edited.join(", "), SUBJECT);
        }
        text::line(&self.subject, SUBJECT)
    }

    fn is_only_files(&self) -> bool {
        !self.edited.is_empty() && !self.has_command
    }

    /// Whether its line and its diffs leave out some of the subject.
    pub(super) fn is_cut(&self) -> bool {
        self.line() != self.subject && (self.diffs.is_empty() || !self.is_only_files())
    }

    /// What its fold hides. Empty if it needs none.
    pub(super) fn hidden(&self) -> String {
        match self.output.lines().count() {
            _ if !self.diffs.is_empty() => Size::sum(self.diffs.iter()).to_string(),
            0 if self.is_cut() => "in full".into(),
            0 => String::new(),
            _ => "output".into(),
        }
    }

    pub(super) fn content(&mut self) -> impl Iterator<Item = &mut String> {
        let diffs = self.diffs.iter_mut();
        ([&mut self.subject, &mut self.output].into_iter())
            .chain(&mut self.edited)
            .chain(diffs.flat_map(|diff| [&mut diff.path, &mut diff.text]))
    }
}

/// What a log keeps of an output, without our own notes on it.
fn kept_lines(call: &ToolCall) -> String {
    match call.error.as_deref() {
        Some(error) if error != failure::NO_MESSAGE => error.into(),
        _ => Vec::from_iter(
            call.summary
                .iter()
                .flat_map(|it| summary::printed_lines(it)),
        )
        .join("\n"),
    }
}

impl Diff {
    fn new(path: String, whole: &str) -> Self {
        let count = |kind| whole.lines().filter(|it| DiffLine::of(it) == kind).count();
        let size = Size {
            added: count(DiffLine::Added),
            removed: count(DiffLine::Removed),
        };
        // The first part needs no line to set it apart.
        let mut lines = whole.strip_prefix("@@\n").unwrap_or(whole).lines();
        let cut = |line| match text::head(line, LINE_BYTES) {
            start if start == line => start.to_owned(),
            start => format!("{start}[…]"),
        };
        let mut shown: Vec<_> = lines.by_ref().take(DIFF_LINES).map(cut).collect();
        let more = Some(lines.count()).filter(|more| *more > 0);
        shown.extend(more.map(|more| format!("[…] {}", text::count(more, "more line"))));
        let text = shown.join("\n");
        Self { path, size, text }
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = (DiffLine, &str)> {
        self.text.lines().map(|line| (DiffLine::of(line), line))
    }
}

impl Size {
    pub(super) fn sum<'a>(diffs: impl Iterator<Item = &'a Diff>) -> Self {
        diffs.fold(Self::default(), |sum, diff| Self {
            added: sum.added + diff.size.added,
            removed: sum.removed + diff.size.removed,
        })
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "+{} −{}", self.added, self.removed)
    }
}
