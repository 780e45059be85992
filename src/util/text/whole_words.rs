//! Matching phrases by whole words.

/// Lower-case words between single spaces, with a space at each end, for use with [`has_phrase`].
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase().replace('’', "'");
    let words = lower
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .map(|word| word.trim_matches('\''));
    words
        .filter(|word| !word.is_empty())
        .fold(" ".into(), |all: String, word| all + word + " ")
}

/// Whether the output of [`words`] holds one of the phrases as whole words.
pub fn has_phrase(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| {
        words.match_indices(phrase).any(|(at, _)| {
            words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ')
        })
    })
}
