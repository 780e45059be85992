//! The spelling of names and ids.

/// `apiKey` and `API-KEY` are `api_key`. Anything but a letter separates words.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let mut previous = '_';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            snake.push('_');
        }
        snake.push(if c.is_ascii_alphabetic() {
            c.to_ascii_lowercase()
        } else {
            '_'
        });
        previous = c;
    }
    snake
}

/// The last part of a path from any platform.
pub fn basename(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    let separator = path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    &path[separator.map_or(0, |at| at + 1)..]
}

pub fn is_uuid(text: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| match at {
        8 | 13 | 18 | 23 => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.iter().enumerate().all(fits)
}

/// Enough of an id to name it. A version 7 UUID begins with a time, so it needs more.
pub fn short_id(id: &str) -> &str {
    if !is_uuid(id.as_bytes()) {
        return id;
    }
    let version = id.as_bytes()[14];
    &id[..if version == b'7' { 13 } else { 8 }]
}
