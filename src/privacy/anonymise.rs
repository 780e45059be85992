//! Removing what identifies a person, for output that is meant to be shared.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::util::text::pattern;

/// The same value with every string in it masked and scrubbed, so that no field can be forgotten.
pub fn every_text<T: serde::Serialize + serde::de::DeserializeOwned>(
    value: &T,
    masker: &super::masker::Masker,
    home: &Path,
) -> anyhow::Result<T> {
    let mut json = serde_json::to_value(value)?;
    // sesslog makes these ids, hashes and times, and a user's pattern must not break them.
    let is_generated = |field: &str| {
        matches!(
            field,
            "session_id"
                | "examples"
                | "hash"
                | "bucket"
                | "since"
                | "until"
                | "trend_bins"
                | "first_seen"
                | "last_seen"
        )
    };
    super::masker::rewrite_strings(&mut json, "", &|field, text| {
        if is_generated(field) {
            text.into()
        } else {
            scrub(&masker.mask(text), home)
        }
    });
    Ok(serde_json::from_value(json)?)
}

/// Replaces e-mail addresses, and shortens anyone's home folder to `~`.
pub fn scrub(text: &str, home: &Path) -> String {
    static EMAIL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\w.+%-]+(@|%40)[\w-]+(\.[\w-]+)*\.([A-Za-z]{2,}|\(none\))"));
    // A host may name a project's folder by its path, with dashes for slashes.
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"[^/\\\s"':]+(?:(?:\\? [A-Z][^/\\\s"':]*)+(?<slash>[/\\]))?"#;
        let other_forms = r"/root\b|\B-(home|Users)-[^-/\s]+|\B~[a-z][\w.-]*";
        pattern(&format!(
            r"(/home|/Users|[A-Za-z]:\\+Users)[/\\]+{name}|{other_forms}"
        ))
    });
    let mut text = match home.to_str() {
        Some(home) if home.len() > 1 => text.replace(&format!("{home}/"), "~/"),
        _ => text.to_owned(),
    };
    if let Some(before) = home
        .to_str()
        .filter(|home| home.len() > 1)
        .and_then(|home| text.strip_suffix(home))
    {
        text = format!("{before}~");
    }
    if text.contains(['@', '%']) {
        text = EMAIL.replace_all(&text, "[email]").into_owned();
    }
    if crate::util::text::contains_any(&text, &["home", "Users", "/root", "~"]) {
        text = HOME.replace_all(&text, "~$slash").into_owned();
    }
    text
}

#[test]
fn removes_addresses_and_homes() {
    let text =
        r"dev@example.com /srv/me/a /home/dev/b C:\Users\dev\c projects/-Users-dev-d pkg@1.2.3";
    assert_eq!(
        scrub(text, Path::new("/srv/me")),
        r"[email] ~/a ~/b ~\c projects/~-d pkg@1.2.3"
    );
    let text = "/mnt/c/Users/Dev Two/a ~dev/b dev@box.(none) HEAD~1";
    assert_eq!(
        scrub(text, Path::new("/srv/me")),
        "/mnt/c~/a ~/b [email] HEAD~1"
    );
}
