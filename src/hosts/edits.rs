//! What a call changed in files, from any of the shapes that hosts record it in.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::model::{DiffLine, ToolCall};
use crate::privacy::Policy;
use crate::util::json::Json;

const PATCH: &str = "*** Begin Patch";
/// After this long, a diff is still true but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(1);

/// One part of a file, before and after. It is not masked.
#[derive(Default)]
pub struct Hunk {
    /// `None` for the one file that the call names.
    path: Option<String>,
    /// What follows the `@@` above it.
    heading: String,
    old: String,
    new: String,
}

impl Hunk {
    fn headed(heading: &str) -> Self {
        Self {
            heading: heading.into(),
            ..Self::default()
        }
    }

    /// All of a file's text, where the record does not say what it replaced.
    pub fn written(text: String) -> Self {
        Self {
            new: text,
            ..Self::headed(" written whole")
        }
    }

    pub fn deleted(text: String) -> Self {
        Self {
            old: text,
            ..Self::headed(" deleted")
        }
    }

    pub fn moved(to: &str) -> Self {
        Self::headed(&format!(" moved to {to}"))
    }

    pub fn of_lines<T: AsRef<str>>(heading: &str, lines: impl Iterator<Item = T>) -> Self {
        let mut hunk = Self::headed(heading);
        lines.for_each(|line| hunk.add(line.as_ref()));
        hunk
    }

    pub fn in_file(self, path: Option<String>) -> Self {
        Self { path, ..self }
    }

    /// Adds a line of a patch.
    fn add(&mut self, line: &str) {
        let sides = match DiffLine::of(line) {
            DiffLine::Added => [None, Some(&mut self.new)],
            DiffLine::Removed => [Some(&mut self.old), None],
            DiffLine::Kept => [Some(&mut self.old), Some(&mut self.new)],
            DiffLine::Heading => return,
        };
        for side in sides.into_iter().flatten() {
            side.extend([line.get(1..).unwrap_or(""), "\n"]);
        }
    }

    /// Each side is masked as the file has it, since a diff's marks would disguise a secret.
    fn diff(&self, path: &str, policy: &Policy) -> String {
        let masked = [&self.old, &self.new].map(|side| policy.mask_file(path, side));
        let shown = masked.each_ref().map(|side| Vec::from_iter(side.lines()));
        let raw = [&self.old, &self.new].map(|side| Vec::from_iter(side.lines()));
        // A line in which only a secret changed has still changed.
        let is_aligned = raw.iter().zip(&shown).all(|(a, b)| a.len() == b.len());
        let [old, new] = if is_aligned { &raw } else { &shown };
        let (all_old, all_new) = (0..old.len(), 0..new.len());
        let deadline = Some(Instant::now() + PATIENCE);
        let steps =
            similar::capture_diff_deadline(Algorithm::Myers, old, all_old, new, all_new, deadline);
        let mut diff = format!("@@{}\n", self.heading);
        let mut write = |mark: &str, lines: &[&str]| {
            diff.extend(lines.iter().flat_map(|&line| [mark, line, "\n"]));
        };
        for step in steps {
            let (tag, old, new) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                write(" ", &shown[1][new]);
            } else {
                write("-", &shown[0][old]);
                write("+", &shown[1][new]);
            }
        }
        diff
    }
}

/// The path and the masked diff of each file that a call changed.
pub fn diffs(call: &ToolCall, hunks: &[Hunk], policy: &Policy) -> Vec<(String, String)> {
    let files = hunks.chunk_by(|a, b| a.path == b.path);
    let diff = |hunks: &[Hunk]| {
        let path = hunks[0].path.as_ref().or(call.path.as_ref())?;
        let parts = hunks.iter().map(|hunk| hunk.diff(path, policy));
        Some((path.clone(), parts.collect()))
    };
    files.filter_map(diff).collect()
}

/// From the input of a call that edits files: replacements, a file's whole text, or a patch.
pub fn in_input(input: Json) -> Vec<Hunk> {
    let edits = [input].into_iter().chain(input.get("edits").items());
    let replacements: Vec<_> = edits.filter_map(replacement).collect();
    if !replacements.is_empty() {
        return replacements;
    }
    if let Some(text) = input.first_of(&["content", "file_text"]).string() {
        return vec![Hunk::written(text)];
    }
    let given = input.first_of(&["command", "cmd", "input", "patch"]);
    let mut texts = given.items().chain([given, input]).filter_map(Json::text);
    let patch = texts.find_map(|text| Some(in_patch(text.split_once(PATCH)?.1)));
    patch.unwrap_or_default()
}

fn replacement(edit: Json) -> Option<Hunk> {
    let old = edit.first_of(&["old_string", "old_str", "oldText"]);
    let new = edit.first_of(&["new_string", "new_str", "newText", "new_source"]);
    let is_everywhere = edit.first_of(&["replace_all", "allow_multiple"]).is_true();
    old.or(new).exists().then(|| Hunk {
        old: old.string().unwrap_or_default(),
        new: new.string().unwrap_or_default(),
        ..Hunk::headed(if is_everywhere { " everywhere" } else { "" })
    })
}

/// From a unified diff of one file, or from the patches that `apply_patch` takes.
pub fn in_patch(patch: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut path = None;
    // Lines outside a file's part are headers, or the rest of a command line.
    let mut is_inside = false;
    for line in patch.lines() {
        let order = line.strip_prefix("*** ");
        let hunk = match order.map(|order| order.split_once(": ").unwrap_or((order, ""))) {
            Some(("End Patch", _)) => {
                is_inside = false;
                continue;
            }
            Some(("Move to", to)) => Hunk::moved(to),
            Some((verb @ ("Add File" | "Update File" | "Delete File"), file)) => {
                path = Some(file.trim().to_owned());
                match verb {
                    "Add File" => Hunk::written(String::new()),
                    "Delete File" => Hunk::deleted(String::new()),
                    _ => Hunk::default(),
                }
            }
            _ if line.starts_with("@@") => Hunk::headed(&line[2..]),
            _ => {
                if let Some(hunk) = hunks.last_mut().filter(|_| is_inside) {
                    hunk.add(line);
                }
                continue;
            }
        };
        hunks.pop_if(|last| [&last.heading, &last.old, &last.new] == [""; 3]);
        hunks.push(hunk.in_file(path.clone()));
        is_inside = true;
    }
    hunks
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::util::json::Parser;

    fn shown(path: &str, input: Value) -> String {
        let call = ToolCall {
            path: Some(path.into()),
            ..ToolCall::default()
        };
        let input = input.to_string();
        let hunks = in_input(Parser::default().parse(input.as_bytes()).unwrap());
        let diffs = diffs(&call, &hunks, &Policy::default()).into_iter();
        Vec::from_iter(diffs.map(|(path, diff)| format!("{path}\n{diff}"))).concat()
    }

    #[test]
    fn a_patch_gives_each_file_its_parts_and_no_line_of_the_command_around_it() {
        let patch = "apply_patch <<EOF\n*** Begin Patch\n*** Update File: a\n@@ def f\n x\n-1\n+2\n\
            @@\n--- 3\n*** Add File: b\n+new\n*** Delete File: c\n*** Update File: d\n\
            *** Move to: e\n*** End Patch\nEOF\n ls";
        assert_eq!(
            shown("", json!({ "command": ["bash", "-lc", patch] })),
            "a\n@@ def f\n x\n-1\n+2\n@@\n--- 3\nb\n@@ written whole\n+new\nc\n@@ deleted\n\
             d\n@@ moved to e\n"
        );
    }

    #[test]
    fn a_changed_secret_shows_as_a_change_and_not_as_itself() {
        let edit = json!({ "old_string": "A=one\nB=two\nthree", "new_string": "A=one\nB=2\n3" });
        assert_eq!(
            shown("/p/.env.local", edit),
            "/p/.env.local\n@@\n A=[REDACTED]\n-B=[REDACTED]\n-[REDACTED]\n\
             +B=[REDACTED]\n+[REDACTED]\n"
        );
    }
}
