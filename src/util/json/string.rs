//! Decoding the inside of a JSON string. What is not Unicode becomes U+FFFD.

use std::borrow::Cow;

/// Whether a backslash escapes the byte at `at`.
pub fn is_escaped(raw: &[u8], at: usize) -> bool {
    let backslashes = raw[..at].iter().rev().take_while(|&&byte| byte == b'\\');
    backslashes.count() % 2 == 1
}

pub fn decode(mut raw: &[u8]) -> Cow<'_, str> {
    if memchr::memchr(b'\\', raw).is_none() {
        return str::from_utf8(raw).map_or_else(|_| String::from_utf8_lossy(raw), Cow::Borrowed);
    }
    let mut bytes = Vec::with_capacity(raw.len());
    while let Some(at) = memchr::memchr(b'\\', raw) {
        bytes.extend_from_slice(&raw[..at]);
        let escape = &raw[at..];
        let mut length = escape.len().min(2);
        match escape.get(1) {
            Some(b'n') => bytes.push(b'\n'),
            Some(b't') => bytes.push(b'\t'),
            Some(b'r') => bytes.push(b'\r'),
            Some(b'b') => bytes.push(0x08),
            Some(b'f') => bytes.push(0x0c),
            Some(b'u') => {
                let units = utf16_unit(escape)
                    .into_iter()
                    .flat_map(|first| [Some(first), utf16_unit(&escape[6..])])
                    .flatten();
                let decoded = char::decode_utf16(units).next();
                length = decoded
                    .as_ref()
                    .map_or(2, |c| 6 * c.as_ref().map_or(1, |c| c.len_utf16()));
                let c = decoded
                    .and_then(Result::ok)
                    .unwrap_or(char::REPLACEMENT_CHARACTER);
                bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
            other => bytes.extend(other),
        }
        raw = &escape[length..];
    }
    bytes.extend_from_slice(raw);
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
        .into()
}

/// Whole lines only: the second half of a line could be the second half of a secret.
pub fn decode_ends(raw: &[u8], bytes: usize) -> Cow<'_, str> {
    if raw.len() <= 2 * bytes {
        return decode(raw);
    }
    let head = decode(&raw[..bytes]);
    let tail = decode(&raw[raw.len() - bytes..]);
    let head = head.rsplit_once('\n').map_or(&*head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map_or("", |(_, lines)| lines);
    format!("{head}\n{tail}").into()
}

fn utf16_unit(escape: &[u8]) -> Option<u16> {
    u16::from_str_radix(
        str::from_utf8(escape.strip_prefix(b"\\u")?.get(..4)?).ok()?,
        16,
    )
    .ok()
}
