//! A text as its words, so that a phrase can be matched whole.

/// Lower-case words between single spaces, with a space at each end.
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase().replace('’', "'");
    let words = lower
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .map(|word| word.trim_matches('\''));
    words
        .filter(|word| !word.is_empty())
        .fold(" ".into(), |all: String, word| all + word + " ")
}
