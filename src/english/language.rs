//! Whether a text is in a language that these rules cannot read.

use super::words::Words;

/// Nearly every English sentence has one of these, and few others do.
#[rustfmt::skip]
const COMMONEST: Words = &[
    "the", "and", "to", "of", "is", "are", "it", "that", "for", "with", "now", "all", "you", "this",
    "not", "be", "from", "on", "or", "by", "at", "i", "if", "has", "have", "what", "your", "added",
];

/// Fewer words than this say too little of their language.
const FEWEST_WORDS: usize = 15;

pub fn is_foreign(text: &str) -> bool {
    // Code is English in any language.
    let prose = text.split('`').step_by(2);
    let words = prose.flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let is_latin = |c: &char| *c < '\u{250}';
    let letters = words.iter().flat_map(|word| word.chars());
    let other_script = letters.clone().filter(|c| !is_latin(c)).count();
    let is_common = |word: &&&str| COMMONEST.iter().any(|it| it.eq_ignore_ascii_case(word));
    let common = words.iter().filter(is_common).count();
    // One sign of another script may stand for a whole word.
    other_script * 5 > letters.count() || words.len() >= FEWEST_WORDS && common * 40 < words.len()
}

#[test]
fn tells_other_languages_from_terse_english() {
    for text in [
        "`cart.py` の合計を直しました。",
        "Все тесты проходят.",
        "Ich habe die Summe im Warenkorb korrigiert und danach alle Tests ausgeführt, sie laufen \
         jetzt ohne Fehler durch.",
    ] {
        assert!(is_foreign(text), "{text}");
    }
    for text in [
        "",
        "Done.",
        "Renamed `合計` in the cart.",
        "Fixed: rounding, tax, 税 label.",
    ] {
        assert!(!is_foreign(text), "{text}");
    }
}
