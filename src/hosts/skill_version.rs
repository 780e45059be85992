//! A skill's version: a hash of its text that arguments and substituted values do not change.
//!
//! A file holds placeholders and a transcript holds their values. Both are deleted before hashing,
//! so the two agree. A hook can see more, and adds the front matter and the bundled files.

use std::ops::Range;
use std::path::Path;

use crate::model::Skill;
use crate::util::{digest, files, text};

/// How many words of the arguments a skill may take one by one, as `$1`. More are pasted text.
const MOST_ARGUMENTS: usize = 64;
/// A hook waits for these. A longer file is known by its length.
const MOST_BUNDLED: usize = 200;
const LONGEST_BUNDLED: u64 = 256 << 10;

/// The version of a SKILL.md's text.
pub fn version(source: &str) -> String {
    let source = text::plain(source);
    let body = text::front_matter(&source).1;
    hash(&without(body, &placeholders(body)))
}

/// A skill as it is on disk now.
pub fn on_disk(name: &str, file: Option<&Path>) -> Skill {
    let Some((file, source)) = file.and_then(|it| Some((it, files::read_text(it).ok()?))) else {
        return Skill::new(name, None);
    };
    let text_hash = version(&source);
    let front_matter = hash(
        text::front_matter(&text::plain(&source))
            .0
            .unwrap_or_default(),
    );
    let whole = digest::hex([text_hash.clone(), front_matter, bundled_files(file)].concat());
    Skill {
        text_hash: Some(text_hash),
        ..Skill::new(name, Some(whole))
    }
}

/// The names and contents of the files beside a SKILL.md, less what running them leaves behind.
fn bundled_files(file: &Path) -> String {
    let folder = files::parent(file);
    let is_own = |entry: &walkdir::DirEntry| {
        let name = files::name(entry.path());
        let is_left_behind = name.starts_with('.')
            || name.ends_with(".log")
            || matches!(name, "node_modules" | "__pycache__" | "target" | "venv");
        entry.depth() == 0 || !is_left_behind
    };
    let depth = if file.ends_with("SKILL.md") { 8 } else { 0 };
    let entries = walkdir::WalkDir::new(folder)
        .max_depth(depth)
        .sort_by_file_name();
    let entries = entries.into_iter().filter_entry(is_own).flatten();
    let mut all = String::new();
    for entry in entries.take(MOST_BUNDLED) {
        let (path, length) = (entry.path(), entry.metadata().map_or(0, |it| it.len()));
        if entry.file_type().is_file() && path != file {
            let text = (length <= LONGEST_BUNDLED).then(|| files::read_text(path).ok());
            let content = text.flatten().map_or(length.to_string(), |it| hash(&it));
            let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            all += &format!("{} {content}\n", name.replace('\\', "/"));
        }
    }
    all
}

/// The versions that a text which Claude Code loaded could be, the likeliest first.
///
/// An argument such as "fix" may also be one of the skill's own words, so each way of telling them
/// apart gives a candidate.
pub fn candidates(loaded: &str, folder: &str, args: &str, project: Option<&str>) -> Vec<String> {
    let loaded = text::plain(loaded);
    let (body, appended) = loaded
        .rsplit_once("\nARGUMENTS: ")
        .map_or((&*loaded, false), |(body, _)| (body, true));
    if let Ok(source) = files::read_text(&Path::new(folder).join("SKILL.md"))
        && is_expansion(body, &source)
    {
        return vec![version(&source)];
    }
    let root = folder
        .rsplit_once("/skills/")
        .map(|(root, _)| root)
        .filter(|root| !root.ends_with("/.claude"));
    let data = body
        .split(|c: char| c.is_whitespace() || "\"'`=".contains(c))
        .find_map(|word| {
            let name = word.find("/plugins/data/")? + "/plugins/data/".len();
            Some(&word[..word[name..].find('/').map_or(word.len(), |end| name + end)])
        });
    let values = [Some(folder), data, root, project]
        .into_iter()
        .flatten()
        .filter(|value| value.len() > 1);
    let body = values.fold(body.to_owned(), |body, value| body.replace(value, ""));

    let mut candidates = Vec::new();
    let words: Vec<_> = args.split_whitespace().take(MOST_ARGUMENTS).collect();
    for values in [vec![args.trim()], words].iter().filter(|_| !appended) {
        let mut places: Vec<_> = values
            .iter()
            .filter(|value| !value.is_empty())
            .flat_map(|value| occurrences(&body, value))
            .collect();
        places.sort_by_key(|place| place.start);
        candidates.push(hash(&without(&body, &places)));
        let few = &places[..places.len().min(12)];
        for (index, first) in few.iter().enumerate() {
            candidates.extend(
                few[index..]
                    .iter()
                    .map(|second| hash(&without(&body, &[first.clone(), second.clone()]))),
            );
        }
    }
    candidates.push(hash(&body));
    let mut distinct = Vec::new();
    for candidate in candidates {
        if !distinct.contains(&candidate) {
            distinct.push(candidate);
        }
    }
    distinct
}

/// Whether `loaded` is this source with its placeholders filled in.
fn is_expansion(loaded: &str, source: &str) -> bool {
    let source = text::plain(source);
    let source = text::front_matter(&source).1.trim();
    let mut rest = loaded.trim();
    let mut from = 0;
    for placeholder in placeholders(source) {
        let literal = source[from..placeholder.start].trim();
        match rest.find(literal) {
            Some(at) if from > 0 || at == 0 => rest = &rest[at + literal.len()..],
            _ => return false,
        }
        from = placeholder.end;
    }
    // A placeholder at the very end would match any text that an earlier version had there.
    match source[from..].trim() {
        last if from == 0 => rest == last,
        "" => !rest.trim().contains('\n') || source.ends_with('`'),
        last => rest.ends_with(last),
    }
}

/// `$ARGUMENTS`, `$ARGUMENTS[0]`, `$1`, `${CLAUDE_…}`, and commands that their output replaces.
fn placeholders(body: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, _) in body.match_indices(['$', '!']) {
        let rest = &body[at..];
        let through =
            |end: char, from: usize| rest[from..].find(end).map(|length| from + length + 1);
        let length = match rest.as_bytes() {
            _ if rest.starts_with("$ARGUMENTS[") => through(']', 0),
            _ if rest.starts_with("$ARGUMENTS") => Some("$ARGUMENTS".len()),
            _ if rest.starts_with("${CLAUDE_") => through('}', 0),
            [b'$', b'0'..=b'9', ..] => Some(2),
            [b'!', b'`', ..] if !body[..at].ends_with(|c: char| !c.is_whitespace()) => {
                through('`', 2)
            }
            _ => None,
        };
        if let Some(length) = length.filter(|_| found.last().is_none_or(|last| last.end <= at)) {
            found.push(at..at + length);
        }
    }
    found
}

fn occurrences(body: &str, value: &str) -> Vec<Range<usize>> {
    let places = body
        .match_indices(value)
        .map(|(at, _)| at..at + value.len());
    places
        .filter(|place| {
            !body[..place.start].ends_with(char::is_alphanumeric)
                && !body[place.end..].starts_with(char::is_alphanumeric)
        })
        .collect()
}

fn without(body: &str, places: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for place in places {
        kept.push_str(&body[from..place.start.max(from)]);
        from = from.max(place.end);
    }
    kept + &body[from..]
}

/// Leaves out layout, and UUIDs, which are what a session id is substituted with.
fn hash(body: &str) -> String {
    let mut kept = Vec::with_capacity(body.len());
    let mut rest = body.as_bytes();
    while let Some((byte, after)) = rest.split_first() {
        if rest.get(8) == Some(&b'-') && rest.get(..36).is_some_and(text::is_uuid) {
            rest = &rest[36..];
            continue;
        }
        kept.extend(Some(byte).filter(|byte| !byte.is_ascii_whitespace()));
        rest = after;
    }
    digest::hex(kept)
}

#[test]
fn a_loaded_text_reads_as_the_version_of_its_file() {
    let file = version(
        "\u{feff}---\r\nname: a\r\n---\r\nFirst fix it: $ARGUMENTS.\r\n\
         Run ${CLAUDE_SKILL_DIR}/x for ${CLAUDE_SESSION_ID}\r\n",
    );
    let loaded = |args: &str| {
        format!(
            "First fix it: {args}.\nRun /p/skills/a/x for 1fc5f591-d1a4-4453-b59c-711ca6d81671\n"
        )
    };
    for args in ["", "the login bug"] {
        assert_eq!(
            candidates(&loaded(args), "/p/skills/a", args, None)[0],
            file
        );
    }
    assert!(candidates(&loaded("fix"), "/p/skills/a", "fix", None).contains(&file));
    let pasted: String = (0..500).map(|n| format!("line {n} done\n")).collect();
    assert_eq!(
        candidates(&loaded(pasted.trim()), "/p/skills/a", &pasted, None)[0],
        file
    );
    assert_eq!(
        candidates("Body\n\nARGUMENTS: Body", "/p", "Body", None),
        [version("Body")]
    );
    assert!(
        !candidates(
            &loaded("x").replace("First", "Then"),
            "/p/skills/a",
            "x",
            None
        )
        .contains(&file)
    );
}
