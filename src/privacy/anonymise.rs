//! Removing what identifies a person, for output that is meant to be shared.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Homes;
use crate::util::text::pattern;

/// The same value with every string in it masked and scrubbed, so that no field can be forgotten.
pub fn every_text<T: serde::Serialize + serde::de::DeserializeOwned>(
    value: &T,
    masker: &super::masker::Masker,
    homes: &Homes,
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
            scrub(&masker.mask(text), homes)
        }
    });
    Ok(serde_json::from_value(json)?)
}

/// Replaces e-mail addresses, and shortens anyone's home folder to `~`.
pub fn scrub(text: &str, homes: &Homes) -> String {
    static EMAIL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\w.+%-]+(@|%40)[\w-]+(\.[\w-]+)*\.([A-Za-z]{2,}|\(none\))"));
    let text = homes.shorten(text);
    if text.contains(['@', '%']) {
        return EMAIL.replace_all(&text, "[email]").into_owned();
    }
    text
}

#[test]
fn removes_addresses_and_homes() {
    let homes = Homes::new("/srv/me".as_ref(), None);
    let text =
        r"dev@example.com /srv/me/a /home/dev/b C:\Users\dev\c projects/-Users-dev-d pkg@1.2.3";
    assert_eq!(
        scrub(text, &homes),
        r"[email] ~/a ~/b ~\c projects/~-d pkg@1.2.3"
    );
    let text = "/mnt/c/Users/Dev Two/a ~dev/b dev@box.(none) HEAD~1";
    assert_eq!(scrub(text, &homes), "/mnt/c~/a ~/b [email] HEAD~1");
}
