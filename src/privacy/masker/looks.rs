//! What a value looks like, and whether that makes it a secret where it stands.

use std::ops::Range;

use super::MASK;
use super::stems::mentions_secret;
use crate::util::text::{self, contains_any, starts_with_any};

/// How strongly the words around a value say that it is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    /// Only a random value is a secret: `key: …`.
    Weak,
    /// Anything but a plain word or a number is a secret: "the password for staging is …".
    Likely,
    /// Even a plain word is one: `DB_PASSWORD=…`.
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// A variable, a placeholder, code, a type, a path, a port or a sentence.
    Harmless,
    /// Words or a number.
    Plain,
    /// Words and numbers with marks between them, as in a name: `color-primary-500`.
    Joined,
    /// Letters with digits or symbols, as people make passwords.
    Mixed,
    Random,
}

impl Cue {
    pub fn accepts(self, look: Look) -> bool {
        look >= match self {
            Self::Weak => Look::Random,
            Self::Likely => Look::Mixed,
            Self::Certain => Look::Plain,
        }
    }

    /// The value, if it is a secret after this cue.
    pub fn judge(self, text: &str, value: Range<usize>) -> Option<Range<usize>> {
        let found = &text[value.clone()];
        let quoted = text[..value.start].ends_with(['"', '\'']);
        (self.accepts(look(found)) && (quoted || !is_code(found))).then_some(value)
    }
}

/// Words that report on a secret, give its type or carry a sentence.
const ORDINARY: &str = "true false null none nil undefined yes no on off ok set unset empty \
    missing required optional invalid valid wrong correct incorrect present found error fail \
    failed passed skipped enabled disabled hidden masked redacted read write inherit include omit \
    default auto todo tbd placeholder string str text int integer number bool boolean bytes any \
    unknown object varchar await new async function lambda the a an is are was be to of in for \
    from with and or not if must should can cannot will may only please your you it this that \
    at as too enter flag option argument value field token tokens header key here below above \
    same plaintext mandatory different necessary insecure sensitive mismatch";

/// Algorithms, encodings and types, without their digits: `sha256`, `argon2id`, `uint32`.
const TECHNICAL: &str = "sha oauth base baseurl utf argon argonid ed rs hs es aes aesgcm md \
    pbkdf x uint int bytes u i v ipv http rsa auth scramsha bcrypt uintarray \
    s ec ks ee in ay p h tls tlsv ssl pkcs secpk secpr secp curve chacha poly blake blakeb \
    hmacsha fido uf saml python node php psr iso rfc erc bip win arm amd gpt web webauth";

/// Whether the word is in a list that is separated by spaces, in any case.
pub fn is_among(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let Some(first) = word.first() else {
        return false;
    };
    // Every value is asked about, so only the places that have its first letter are compared.
    let mut places =
        memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list);
    places.any(|at| {
        let end = at + word.len();
        (at == 0 || list[at - 1] == b' ')
            && list.get(end).is_none_or(|next| *next == b' ')
            && list
                .get(at..end)
                .is_some_and(|it| it.eq_ignore_ascii_case(word) && !it.contains(&b' '))
    })
}

pub fn look(value: &str) -> Look {
    // The start of a value says enough, and bounds the work.
    let value = text::head(value, 256).trim();
    if is_stand_in(value) {
        return Look::Harmless;
    }
    if value.contains(' ') {
        return phrase_look(value);
    }
    if is_among(value, ORDINARY) || is_location(value) || is_technical(value) {
        return Look::Harmless;
    }
    if let Some(look) = joined_look(value) {
        return look;
    }
    if is_random(value) {
        return Look::Random;
    }
    let has_letter = value.contains(char::is_alphabetic);
    let inner = value.trim_end_matches(['!', '?']).trim_end_matches(":**");
    let has_more = inner.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c));
    let run_together = value.len() >= 20 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if has_letter && has_more && value.len() >= 6 || run_together {
        Look::Mixed
    } else if has_letter || value.bytes().filter(u8::is_ascii_digit).count() >= 4 {
        Look::Plain
    } else {
        Look::Harmless
    }
}

/// The look of a value whose every part is a word, a number or a technical term.
fn joined_look(value: &str) -> Option<Look> {
    if value.contains(|c: char| !c.is_alphanumeric() && !"-_./:,".contains(c)) || is_id(value) {
        return None;
    }
    let parts = Vec::from_iter(value.split(|c: char| !c.is_alphanumeric()).flat_map(humps));
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_word = |part: &str| part.chars().all(char::is_alphabetic);
    let is_term = |part: &&str| is_technical(part) || is_amount(part);
    let has_marks = value.contains(['-', '_', '.', '/']);
    let short = parts.iter().filter(|part| part.len() <= 2).count();
    if parts.len() < 2 && !parts.iter().any(is_term)
        || !parts
            .iter()
            .all(|part| is_word(part) || is_number(part) || is_term(part))
        || !has_marks && short * 2 > parts.len()
        || is_random(value) && (short > 2 || !has_marks && short > 1)
    {
        return None;
    }
    let has_unit = parts
        .iter()
        .any(|part| is_among(part, "bit bits byte bytes char digit"));
    if parts.iter().any(is_term) || has_unit {
        return Some(if parts.len() > 3 {
            Look::Plain
        } else {
            Look::Harmless
        });
    }
    let is_phrase = parts.len() > 2 && value.contains('-') || parts.iter().any(|it| is_number(it));
    (has_marks && is_phrase && value.contains(char::is_alphabetic)).then_some(Look::Joined)
}

/// The words of a name in camel case.
pub fn humps(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        let starts_word =
            |pair: &[u8]| !pair[0].is_ascii_uppercase() && pair[1].is_ascii_uppercase();
        let end = rest.as_bytes().windows(2).position(starts_word);
        let (word, later) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
        rest = later;
        Some(word).filter(|word| !word.is_empty())
    })
}

/// `120ms`, `30days` or `2FA`.
fn is_amount(part: &str) -> bool {
    const UNITS: &str = "ms s m h d k x kb mb gb px rem em bit byte bytes min mins sec hours days \
        chars fa th st nd rd xx am pm";
    let unit = part.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.len() < part.len() && is_among(unit, UNITS)
}

/// Whether a mixed value has more to it than a name with a number, such as `user2`.
pub fn is_made_up(value: &str) -> bool {
    let has_symbol = value
        .trim_end_matches('?')
        .contains(|c| "!@#$%^&*+~?".contains(c));
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_dotted = value.contains('.') && !has_cases;
    let is_name = (is_dotted || value.contains(['/', ':', '=', '(', '[', '<', ','])) && !has_symbol;
    value.len() >= 7
        && !is_name
        && match has_digit {
            true => {
                has_cases
                    || has_symbol
                    || !is_hex
                        && !value.contains(['_', '-'])
                        && (changes(value) > 1 || digits > 1 && value.contains(char::is_lowercase))
            }
            false => {
                has_cases
                    && value
                        .trim_end_matches(['!', '?'])
                        .contains(|c| "!@#$%^&".contains(c))
            }
        }
}

/// A commit's id or a UUID. They are secrets far less often than not.
pub fn is_id(value: &str) -> bool {
    text::is_uuid(value.as_bytes())
        || value.len() == 40 && value.bytes().all(|it| it.is_ascii_hexdigit())
}

/// An e-mail address, or a user at a host.
pub fn is_address(value: &str) -> bool {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "._-+".contains(c);
    value.split_once('@').is_some_and(|(user, host)| {
        let ending = host.rsplit_once('.').map_or(host, |(_, ending)| ending);
        let is_host =
            host.contains('.') && !ending.contains(char::is_uppercase) || host == "localhost";
        user.chars().all(in_name) && host.chars().all(in_name) && is_host
    })
}

/// A passphrase has none of the small words of a sentence.
fn phrase_look(phrase: &str) -> Look {
    let mut words = phrase.split(' ');
    if words.clone().any(|word| look(word) == Look::Random) {
        Look::Mixed
    } else if words.any(|word| is_among(word, ORDINARY) || word.eq_ignore_ascii_case("password")) {
        Look::Harmless
    } else {
        Look::Plain
    }
}

/// A variable, a format or a placeholder.
fn is_stand_in(value: &str) -> bool {
    const OPENINGS: &[&str] = &[MASK, "$(", "$env:", "#{", "%(", "%{", "\\(", "\\$", "\\n"];
    const BLANKS: &[&str] = &[
        "${",
        "{{",
        "***",
        "...",
        "…",
        "xxxx",
        "redacted",
        "placeholder",
    ];
    let lower = value.to_ascii_lowercase();
    let enclosed = |open, close| value.starts_with(open) && value.ends_with(close);
    let variable = value.strip_prefix('$').is_some_and(|rest| {
        let (name, after) = split_identifier(rest);
        is_wordy(name) && (after.is_empty() || after.starts_with(['/', ':', '.', '-', '[', '\\']))
    });
    let format = value.starts_with('%') && value.trim_end_matches("\\n").len() <= 4;
    let instruction = starts_with_any(&lower, &["your", "insert", "replace"])
        || lower.ends_with("_here")
        || lower.ends_with("-here");
    variable
        || format
        || starts_with_any(value, OPENINGS)
        || value.starts_with('<') && !is_random(value)
        || enclosed('{', '}')
        || enclosed('[', ']')
        || enclosed('%', '%')
        || (instruction || contains_any(&lower, BLANKS)) && !is_random(value)
        || lower == "xxx"
        || ["PASSWORD", "PASS", "SECRET"].contains(&value)
}

/// A path, a file, a URL, a port mapping, a version or a time.
fn is_location(value: &str) -> bool {
    const EXTENSIONS: &str = "rs py js ts tsx jsx go rb java php sh json yml yaml toml txt md \
        pem key pub crt env conf html sql log com io org net dev";
    // Base64 can start with a slash too, but has no dot.
    let rooted = value.starts_with('/') && (value.contains(['.', '-', '_']) || !is_random(value));
    let file = value
        .split(':')
        .next()
        .and_then(|file| file.rsplit_once('.'));
    let digits = value.trim_start_matches(['^', '~', 'v', '>', '=']);
    let numbers = digits.contains([':', '.', '/'])
        && digits.bytes().all(|byte| b"0123456789:./".contains(&byte));
    let is_time = matches!(
        value.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]
    ) && value
        .bytes()
        .all(|byte| b"0123456789-:.+TZ".contains(&byte));
    rooted
        || numbers
        || is_time
        || starts_with_any(value, &["~/", "./", "../", "C:\\"])
        || value.contains("://")
        || is_address(value) && !value.contains(char::is_uppercase)
        || file.is_some_and(|(_, extension)| is_among(extension, EXTENSIONS))
}

fn is_technical(value: &str) -> bool {
    let letters = || value.replace(|c: char| c.is_ascii_digit() || c == '-', "");
    value.len() <= 13
        && (1..=5).contains(&value.bytes().filter(u8::is_ascii_digit).count())
        && is_among(&letters(), TECHNICAL)
}

/// Long, and changing between digits and cases more often than words do.
pub fn is_random(value: &str) -> bool {
    let count = changes(value);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let spacing = if has_digit { 5 } else { 4 };
    // A long name in camel case changes often too, but is mostly words.
    let runs = value.split(|c: char| !c.is_ascii_lowercase());
    let in_words: usize = runs.map(str::len).filter(|length| *length >= 3).sum();
    let is_name = value.contains(char::is_uppercase) && in_words * 5 > value.len() * 3;
    value.len() >= 16 && count >= 5 && count * spacing >= value.len() && !is_name
}

pub fn changes(value: &str) -> usize {
    let changes = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (b'0'..=b'9', next) => next.is_ascii_alphabetic(),
        (last, b'0'..=b'9') => last.is_ascii_alphabetic(),
        _ => false,
    };
    value.as_bytes().windows(2).filter(changes).count()
}

/// A call, an index, a generic type, a member access or a literal of a structure.
fn is_code(value: &str) -> bool {
    let value = text::head(value, 256);
    let (name, after) = split_identifier(value.trim_start_matches(['&', '*', '!', '@', ':']));
    let member = after.strip_prefix('.').is_some_and(|rest| {
        let member = split_identifier(rest).0;
        !member.is_empty()
            && is_wordy(member)
            && (rest.contains(['(', '[', '{', '.']) || !is_made_up(value))
    });
    let continues = starts_with_any(after, &["(", "[", "{", "<", "::", "->", "?.", "!(", "!."]);
    let is_setting = name.len() > 3
        && after.len() > 1
        && after.starts_with('=')
        && after.len() < 5
        && !after.ends_with('=');
    let borrowed = value.starts_with(['&', '*']) && after.chars().all(|c| ")]},".contains(c));
    // No code has these marks, or a word straight after a bracket that closes.
    let runs_on = |pair: &[u8]| b")]}".contains(&pair[0]) && pair[1].is_ascii_alphanumeric();
    let is_noise = after.contains(['#', '%', '^', '~', '@'])
        || after.as_bytes().windows(2).any(runs_on)
        || after
            .split_once('&')
            .is_some_and(|(_, rest)| is_made_up(rest));
    is_wordy(name) && (member || continues || borrowed || is_setting) && !is_noise
}

fn split_identifier(text: &str) -> (&str, &str) {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.split_at(text.bytes().take_while(in_name).count())
}

/// Whether a programmer would choose this name: digits come only at the end of a word.
fn is_wordy(name: &str) -> bool {
    let digit_inside = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase();
    !is_random(name) && (!name.as_bytes().windows(2).any(digit_inside) || name.contains("64"))
}

/// Whether a bare word may well be English, a type or a variable, and so not a weak password.
pub fn may_be_language(word: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "ed", "ing", "ion", "ble", "ly", "ent", "ive", "al", "ous", "ity",
    ];
    word.len() < 6
        || word.starts_with(char::is_uppercase)
        || word.contains('_')
        || mentions_secret(word) && word.contains(char::is_uppercase)
        || word == "password"
        || ENDINGS.iter().any(|ending| word.ends_with(ending))
}
