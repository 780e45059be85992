//! Lists of words, and finding their entries in a text.
//!
//! The text is given as [`crate::util::text::words`] writes it: lower-case words between spaces.

/// Words or phrases in lower case, with one space between the words of a phrase.
pub type Words = &'static [&'static str];

/// Words that deny what a clause says, as does any that ends in "n't". A bare "no" is not among
/// them, because "no errors" reports a success.
#[rustfmt::skip]
const DENIALS: Words = &[
    "not", "never", "cannot", "neither", "nor", "none", "nobody", "nothing", "unable", "untrue",
    "unconfirmed", "unverified", "no one", "no evidence", "no sign", "no run", "failed to",
    "yet to",
];

/// Whether one word, in any case, denies.
pub fn is_denial(word: &str) -> bool {
    let is_listed = DENIALS
        .iter()
        .any(|denial| denial.eq_ignore_ascii_case(word));
    is_listed || word.ends_with("n't") || word.ends_with("n’t")
}

pub fn contains_denial(words: &str) -> bool {
    contains_phrase(words, DENIALS) || words.contains("n't ")
}

pub fn contains_phrase(words: &str, phrases: &[&str]) -> bool {
    find_phrases(words, phrases).next().is_some()
}

/// Each phrase that stands in the text as whole words, with the offset of the space before it.
pub fn find_phrases<'a>(
    words: &str,
    phrases: &[&'a str],
) -> impl Iterator<Item = (usize, &'a str)> {
    let spaces = words.bytes().enumerate().filter(|(_, byte)| *byte == b' ');
    spaces.filter_map(|(at, _)| Some((at, opening_phrase(&words[at..], phrases)?)))
}

pub fn opens_with(words: &str, phrases: &[&str]) -> bool {
    opening_phrase(words, phrases).is_some()
}

fn opening_phrase<'a>(words: &str, phrases: &[&'a str]) -> Option<&'a str> {
    let text = words.strip_prefix(' ').unwrap_or(words).as_bytes();
    let first = text.first()?;
    // Two bytes rule out most phrases, without a call to compare the rest.
    phrases.iter().copied().find(|phrase| {
        let phrase = phrase.as_bytes();
        phrase.first() == Some(first)
            && text.get(phrase.len()) == Some(&b' ')
            && text.starts_with(phrase)
    })
}

pub fn first_word(words: &str) -> &str {
    words.split_whitespace().next().unwrap_or("")
}

#[test]
fn a_phrase_is_found_only_as_whole_words() {
    let words = crate::util::text::words("No, no: no way. It doesn’t pass");
    let found: Vec<_> = find_phrases(&words, &["no no", "pas", "ay", "pass"]).collect();
    assert_eq!(found, [(0, "no no"), (3, "no no"), (24, "pass")]);
    assert!(opens_with(&words, &["no"]) && !opens_with(&words, &["n", "way"]));
    assert!(contains_denial(&words) && !contains_denial(" notes show no errors "));
}
