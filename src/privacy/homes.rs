//! Shortening home folders to `~`, since their names say who someone is.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::util::text::{self, pattern};

/// How many folders may stand above that of the homes, as in `/System/Volumes/Data/Users`.
const MOST_ABOVE: usize = 3;

static AS_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let word = r#"[^/\\\s"'`:;,|&()<>\[\]{}]"#;
    let name = format!(r"{word}+(?:(?:\\? [A-Z]{word}*)+(?<slash>[/\\]))?");
    pattern(&format!(
        r"(?:\b[A-Za-z]:[/\\]+[Uu]sers|\\?/(?:home|Users)|\\home)[/\\]+{name}"
    ))
});

/// A host names a project's folder by its path with dashes for slashes, and an address escapes them.
static ENCODED: LazyLock<Regex> = LazyLock::new(|| {
    let dashed = r"(?:\b[A-Za-z]-|\B(?:-mnt-[a-z]|-var)?)-(?:home|Users)-[\w.]+";
    let escaped = r"%(?:2[Ff]|5[Cc])(?:home|Users)%(?:2[Ff]|5[Cc])[\w.-]+";
    pattern(&format!(r"{dashed}|{escaped}|\B~[a-z][\w.-]*(?<slash>/)"))
});

/// Finds anyone's home folder by its form, and some by name, wherever they are.
pub struct Homes {
    /// Each known home as a path, and as hosts encode it.
    spellings: Vec<String>,
}

impl Homes {
    /// `folder` is where a session worked, which may be in a home on another machine.
    pub fn new(own: &Path, folder: Option<&str>) -> Self {
        let other = folder.and_then(|folder| AS_PATH.find(folder).filter(|home| home.start() == 0));
        let homes = own
            .to_str()
            .into_iter()
            .chain(other.map(|home| home.as_str()));
        let homes = homes.map(|home| home.trim_end_matches(['/', '\\']));
        let spellings = homes.filter(|home| home.len() > 1).flat_map(|home| {
            [
                home.to_owned(),
                home.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
                home.replace(['/', '\\', ':'], "-"),
            ]
        });
        Self {
            spellings: spellings.collect(),
        }
    }

    pub fn shorten(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for home in &self.spellings {
            if text.contains(home) {
                text = without(&text, home);
            }
        }
        if text::contains_any(&text, &["home", "sers", "~"]) {
            text = replace(&text, &AS_PATH, starts_path);
            text = replace(&text, &ENCODED, |before, after| !is_flag(before, after));
        }
        text
    }
}

/// Replaces a known home, but not the start of a longer name.
fn without(text: &str, home: &str) -> String {
    let is_dashed = !home.contains(['/', '\\']);
    // `/root` is also a part of other paths, and `-root` of flags.
    let is_one_name = !home[1..].contains(['/', '\\', '-']);
    let mut shortened = String::new();
    let mut from = 0;
    for (at, _) in text.match_indices(home) {
        let (before, after) = (&text[..at], &text[at + home.len()..]);
        let rest = after.strip_prefix('.').unwrap_or(after);
        let goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            || !is_dashed && rest.starts_with('-');
        let is_part = before.ends_with(char::is_alphanumeric) || is_flag(before, after);
        if !(goes_on || is_one_name && is_part) {
            shortened.extend([&text[from..at], "~"]);
            from = at + home.len();
        }
    }
    shortened + &text[from..]
}

/// Replaces each match that the texts before and after it show to be a home.
fn replace(text: &str, form: &Regex, is_home: fn(&str, &str) -> bool) -> String {
    let shorten = |found: &Captures| {
        let whole = found.get(0).map_or(0..0, |whole| whole.range());
        let slash = found.name("slash").map_or("", |slash| slash.as_str());
        if is_home(&text[..whole.start], &text[whole.end - slash.len()..]) {
            format!("~{slash}")
        } else {
            text[whole].to_owned()
        }
    };
    form.replace_all(text, shorten).into_owned()
}

/// Whether a path starts here or a few folders earlier, unlike in `src/home/index.ts`.
fn starts_path(before: &str, after: &str) -> bool {
    let in_path = |c: &char| c.is_alphanumeric() || "/\\._-~".contains(*c);
    let start = before.chars().rev().take(200).take_while(in_path);
    let (earlier, above) = before.split_at(before.len() - start.map(char::len_utf8).sum::<usize>());
    let names = above
        .split(['/', '\\'])
        .filter(|name| !name.trim_matches('.').is_empty());
    let is_mounted = above.starts_with(['/', '\\'])
        && after.starts_with(['/', '\\'])
        && !earlier.ends_with("http:")
        && !earlier.ends_with("https:");
    match names.count() {
        0 => true,
        // A diff's sides, a flag such as `-I`, or an escaped line break.
        _ if matches!(above, "a" | "b") || above.len() == 2 && above.starts_with('-') => true,
        _ if above.ends_with("\\n") || above.ends_with("\\t") => true,
        names => is_mounted && names <= MOST_ABOVE,
    }
}

/// `--home-dir` is a flag, and `--home-ada-shop--` a folder.
fn is_flag(before: &str, after: &str) -> bool {
    let rest = text::head(after, 300).split([' ', '/', '\n']).next();
    let before = before.strip_suffix('-');
    before.is_some_and(|before| !before.ends_with(['/', '\\']))
        && !rest.is_some_and(|rest| rest.contains("--"))
}

#[test]
fn a_home_is_shortened_in_each_spelling_and_other_paths_stay() {
    let homes = Homes::new(Path::new("/srv/j.doe"), Some("/Users/ada.king/shop"));
    for (text, shortened) in [
        ("cd /srv/j.doe && ls /srv/j.doe/a", "cd ~ && ls ~/a"),
        ("projects/-srv-j-doe-shop/a", "projects/~-shop/a"),
        ("/tmp/x/-Users-ada-king-shop", "/tmp/x/~-shop"),
        ("sessions/--home-bob-shop--/a", "sessions/-~-shop--/a"),
        ("projects/C--Users-bob-shop", "projects/~-shop"),
        ("(`/home/bob`), -I/Users/eve/inc", "(`~`), -I~/inc"),
        (r"C:\Users\Bob Ray\a c:/users/bob/a", r"~\a ~/a"),
        (
            "file:///home/bob/a box:/var/home/bob/a",
            "file://~/a box:/var~/a",
        ),
        ("?dir=%2FUsers%2Fbob%2Fa ~bob/a", "?dir=~%2Fa ~/a"),
    ] {
        assert_eq!(homes.shorten(text), shortened);
    }
    for text in [
        "src/home/index.ts app/Users/List/a.php ~/shop/home/a/b",
        "https://example.com/home/about/us",
        "run --home-dir x, my-home-page, ~five minutes, /srv/j.doering",
    ] {
        assert_eq!(homes.shorten(text), text);
    }
    let root = Homes::new(Path::new("/root"), None);
    assert_eq!(
        root.shorten("/root/a src/root/a --root x"),
        "~/a src/root/a --root x"
    );
}
