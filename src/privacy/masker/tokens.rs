//! Secrets that are recognised by their own shape.

use std::ops::Range;

use super::looks::{Look, look};
use crate::util::phrases::PrefixFilter;
use crate::util::text;

/// A provider's prefix, and the least number of characters that follow it in a real token.
/// Sorted, so that the entries for one first byte lie together.
pub(super) const PREFIXES: &[(&str, usize)] = &[
    ("AGE-SECRET-KEY-", 20),
    ("AIza", 30),
    ("AKIA", 16),
    ("ASIA", 16),
    ("ATATT", 30),
    ("GOCSPX-", 20),
    ("PMAK-", 24),
    ("SG.", 30),
    ("dapi", 32),
    ("dckr_pat_", 16),
    ("discord.com/api/webhooks/", 20),
    ("doo_v1_", 30),
    ("dop_v1_", 30),
    ("dp.pt.", 30),
    ("dp.st.", 30),
    ("eyJ", 24),
    ("figd_", 24),
    ("gho_", 16),
    ("ghp_", 16),
    ("ghr_", 16),
    ("ghs_", 16),
    ("ghu_", 16),
    ("github_pat_", 20),
    ("gldt-", 16),
    ("glpat-", 16),
    ("glrt-", 16),
    ("glsa_", 24),
    ("gsk_", 24),
    ("hf_", 28),
    ("hooks.slack.com/services/", 20),
    ("hvb.", 20),
    ("hvs.", 20),
    ("lin_api_", 24),
    ("lsv2_", 24),
    ("nfp_", 30),
    ("npm_", 30),
    ("ntn_", 30),
    ("nvapi-", 30),
    ("pplx-", 30),
    ("pscale_", 30),
    ("pypi-", 40),
    ("r8_", 30),
    ("rk_live_", 10),
    ("rk_test_", 10),
    ("rubygems_", 40),
    ("sb_secret_", 20),
    ("sbp_", 30),
    ("shpat_", 24),
    ("shpss_", 24),
    ("sk-ant-", 8),
    ("sk-proj-", 8),
    ("sk-", 20),
    ("sk_live_", 10),
    ("sk_test_", 10),
    ("sntrys_", 30),
    ("sq0atp-", 20),
    ("sq0csp-", 20),
    ("tskey-", 20),
    ("tvly-", 20),
    ("whsec_", 20),
    ("xai-", 30),
    ("xapp-", 16),
    ("xoxa-", 10),
    ("xoxb-", 10),
    ("xoxe-", 10),
    ("xoxp-", 10),
    ("xoxr-", 10),
    ("xoxs-", 10),
    ("ya29.", 20),
];

pub const FILTER: PrefixFilter = {
    let mut filter = PrefixFilter::NONE;
    let mut index = 0;
    while index < PREFIXES.len() {
        filter.add(&[PREFIXES[index].0]);
        index += 1;
    }
    filter
};

/// The provider token or JWT that starts here.
pub fn secret_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let first = text[at];
    let rest = &text[at..];
    let from = PREFIXES.partition_point(|(prefix, _)| prefix.as_bytes()[0] < first);
    let mut family = PREFIXES[from..]
        .iter()
        .take_while(|(prefix, _)| prefix.as_bytes()[0] == first);
    let &(prefix, min_length) = family.find(|(prefix, _)| rest.starts_with(prefix.as_bytes()))?;

    // Short prefixes also end ordinary words ("task-", "disk_"), so those must start one.
    let distinctive = prefix.len() > 6
        || prefix.starts_with("gh")
        || prefix.starts_with("xox")
        || prefix == "AKIA";
    if !distinctive && !starts_word(&text[..at]) {
        return None;
    }
    let punctuation: &[u8] = match prefix {
        _ if prefix.ends_with('/') => b"_-/",
        "AKIA" | "ASIA" | "dapi" | "hf_" | "npm_" => b"",
        "eyJ" | "ATATT" => b"_-.=",
        _ if prefix.ends_with('.') => b"_-.",
        _ => b"_-",
    };
    let body = &rest[prefix.len()..];
    let body = &body[..body
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(byte))
        .count()];
    let body = body.strip_suffix(b".").unwrap_or(body);
    // "sk-learn-pipeline-with-examples" is a name: no token is made of short lower-case words.
    let is_made_of_words = || {
        let mut words = body.split(|byte| b"-_".contains(byte)).peekable();
        // A branch may open with a ticket's number.
        words.next_if(|word| word.len() < 7 && word.iter().all(u8::is_ascii_digit));
        words.all(|word| word.len() < 16 && word.iter().all(u8::is_ascii_lowercase))
    };
    let start = if prefix.ends_with('/') {
        at + prefix.len()
    } else {
        at
    };
    (body.len() >= min_length && (distinctive || !is_made_of_words()))
        .then_some(start..at + prefix.len() + body.len())
}

/// The 40 characters of an AWS secret key, shortly after its id.
pub fn beside_key_id(text: &str, token: &Range<usize>) -> Option<Range<usize>> {
    if !text::starts_with_any(&text[token.clone()], &["AKIA", "ASIA"]) {
        return None;
    }
    let ahead = text::head(&text[token.end..], 200);
    let mut runs = ahead.split(|c: char| !c.is_ascii_alphanumeric() && c != '/' && c != '+');
    let key = runs.find(|run| {
        run.len() >= 30 && run.contains(char::is_uppercase) && look(run) >= Look::Mixed
    })?;
    let start = token.end + ahead.find(key)?;
    Some(start..start + key.len())
}

fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// PEM and PGP private keys, also where the text holds only the start or only the end of one.
pub fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    const LABEL: &str = "PRIVATE KEY";
    // To ask is much quicker than to set up the search.
    let places = text::contains(text, LABEL).then(|| text.match_indices(LABEL));
    let mut markers = (places.into_iter().flatten())
        .filter_map(move |(at, label)| {
            let near = text.ceil_char_boundary(at.saturating_sub(40));
            let start = near + text[near..at].rfind("-----")?;
            let rest = text[at + label.len()..]
                .trim_start_matches(" BLOCK")
                .trim_start_matches('-');
            Some((
                text[start..].starts_with("-----BEGIN"),
                start..text.len() - rest.len(),
            ))
        })
        .peekable();
    std::iter::from_fn(move || {
        let (begins, marker) = markers.next()?;
        if begins {
            // In `grep '-----BEGIN PRIVATE KEY-----' file` no key follows.
            let rest = &text[marker.end..];
            let no_key_follows = || {
                rest.starts_with(['"', '\''])
                    && rest
                        .split(|c: char| !c.is_ascii_alphanumeric())
                        .all(|run| run.len() < 20)
            };
            let end = match markers.next_if(|(begins, _)| !begins) {
                Some((_, end)) => end.end,
                None if no_key_follows() => marker.end,
                None => text.len(),
            };
            return Some(marker.start..end);
        }
        let before = text[..marker.start]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+/=\n\\".contains(c));
        Some(before.len()..marker.end)
    })
}
