//! A forgiving, lazy JSON reader for what hosts write.
//!
//! It notes where each value lies in one pass and decodes on demand, which on real transcripts
//! takes 40% of the time of serde_json with borrowed structs and raw values. It also keeps the
//! records that serde_json rejects for an invalid byte, a lone surrogate or a field whose type
//! has changed.
//!
//! A value that is absent or of the wrong type reads as nothing.

mod parser;
mod string;
mod wire;

use std::borrow::Cow;

use parser::Node;
pub use parser::{Parser, Progress};
pub use string::{decode, is_escaped};
pub(crate) use wire::wire;
pub use wire::{FromJson, List};

/// A view of one value, or of nothing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    bytes: &'a [u8],
    /// This value, then its descendants in document order.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    /// The value as it was written.
    pub fn raw(self) -> &'a [u8] {
        self.nodes.first().map_or(&[], |node| {
            &self.bytes[node.start as usize..node.end as usize]
        })
    }

    /// Whether there is a value other than `null`.
    pub fn exists(self) -> bool {
        !matches!(self.raw(), b"" | b"null")
    }

    pub fn is_object(self) -> bool {
        self.raw().first() == Some(&b'{')
    }

    pub fn is_true(self) -> bool {
        self.raw() == b"true"
    }

    pub fn get(self, key: &str) -> Json<'a> {
        let field = self.fields().find(|(name, _)| name.is(key));
        field.map(|(_, value)| value).unwrap_or_default()
    }

    /// This value if it exists, or else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// The first of these fields that has a value.
    pub fn first_of(self, keys: &[&str]) -> Json<'a> {
        keys.iter()
            .map(|key| self.get(key))
            .find(|value| value.exists())
            .unwrap_or_default()
    }

    pub fn fields(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.children(b'[')
    }

    fn children(self, opener: u8) -> impl Iterator<Item = Json<'a>> {
        let mut rest = if self.raw().first() == Some(&opener) {
            &self.nodes[1..]
        } else {
            &[]
        };
        std::iter::from_fn(move || {
            let (nodes, after) = rest.split_at(rest.first()?.size as usize);
            rest = after;
            Some(Json {
                bytes: self.bytes,
                nodes,
            })
        })
    }

    /// Whether this is that string. For names and tags, which hosts never escape.
    pub fn is(self, text: &str) -> bool {
        self.nodes
            .first()
            .is_some_and(|node| (node.end - node.start) as usize == text.len() + 2)
            && self.quoted() == Some(text.as_bytes())
    }

    /// A name or tag to match on, undecoded. "" if this is no string.
    pub fn tag(self) -> &'a str {
        self.quoted()
            .and_then(|bytes| str::from_utf8(bytes).ok())
            .unwrap_or("")
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.quoted().map(string::decode)
    }

    /// The text, unless it is empty.
    pub fn string(self) -> Option<String> {
        self.text()
            .filter(|text| !text.is_empty())
            .map(Cow::into_owned)
    }

    /// About the first `bytes` of a string, without decoding the rest.
    pub fn start(self, bytes: usize) -> Option<Cow<'a, str>> {
        self.quoted()
            .map(|quoted| string::decode(&quoted[..quoted.len().min(bytes)]))
    }

    /// A string without its middle: whole lines, about `bytes` from each end.
    pub fn ends(self, bytes: usize) -> Option<Cow<'a, str>> {
        self.quoted()
            .map(|quoted| string::decode_ends(quoted, bytes))
    }

    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        // Hosts sometimes write whole quantities, such as milliseconds, with a fraction.
        str::from_utf8(self.raw())
            .ok()?
            .split('.')
            .next()?
            .parse()
            .ok()
    }

    /// An owned copy, with anything nested absurdly deep replaced by `null`.
    pub fn to_value(self) -> serde_json::Value {
        match self.raw().first() {
            Some(b'{') => self
                .fields()
                .map(|(key, value)| (key.text().unwrap_or_default(), value.to_value()))
                .collect(),
            Some(b'[') => self.items().map(Json::to_value).collect(),
            Some(b'"') => self.text().into(),
            _ => serde_json::from_slice(self.raw()).unwrap_or_default(),
        }
    }

    fn quoted(self) -> Option<&'a [u8]> {
        self.raw().strip_prefix(b"\"")?.strip_suffix(b"\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::{seeded, spliced};
    use proptest::prelude::*;

    const FRAGMENTS: &[&str] = &[
        "{", "}", "[", "]", ",", ":", "\"", "\"a\":", "\"b\\n\"", "\\", "\\u00e9", "\\ud83d", "1",
        "-2.5", "null", " ",
    ];

    fn text_of(source: &[u8]) -> String {
        Parser::default()
            .parse(source)
            .unwrap()
            .get("a")
            .string()
            .unwrap()
    }

    #[test]
    fn repairs_lone_surrogates_and_invalid_bytes() {
        assert_eq!(text_of(br#"{"a":"x\ud83d"}"#), "x\u{fffd}");
        assert_eq!(
            text_of(br#"{"a":"\ud83d\ude00\ud83d\u0041"}"#),
            "😀\u{fffd}A"
        );
        assert_eq!(text_of(br#"{"a":"\\ud83d"}"#), r"\ud83d");
        assert_eq!(text_of(b"{\"a\":\"\xff\"}"), "\u{fffd}");
    }

    #[test]
    fn reads_past_values_too_deep_or_too_many_to_index() {
        let deep = format!(
            r#"{{"x":{}{},"a":"ok"}}"#,
            "[".repeat(200_000),
            "]".repeat(200_000)
        );
        let wide = format!(
            r#"{{"x":[{}0],"y":{{"a":"ok"}},"a":"ok"}}"#,
            "1,".repeat(300_000)
        );
        assert_eq!(text_of(deep.as_bytes()), "ok");
        assert!(
            Parser::default()
                .parse(wide.as_bytes())
                .unwrap()
                .get("y")
                .get("a")
                .is("ok")
        );
    }

    #[test]
    fn the_ends_of_a_string_are_whole_lines() {
        let source = format!(r#"{{"a":"first\n{}\nlast"}}"#, "x".repeat(100));
        let mut parser = Parser::default();
        assert_eq!(
            parser
                .parse(source.as_bytes())
                .unwrap()
                .get("a")
                .ends(20)
                .unwrap(),
            "first\nlast"
        );
    }

    fn values() -> impl Strategy<Value = serde_json::Value> {
        let leaf = prop_oneof![
            any::<i64>().prop_map(Into::into),
            any::<bool>().prop_map(Into::into),
            "(?s).*".prop_map(Into::into),
            r#"(a{0,70}["\\]{1,2}){0,6}"#.prop_map(Into::into)
        ];
        leaf.prop_recursive(4, 30, 5, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Into::into),
                prop::collection::vec((".*", inner), 0..5).prop_map(serde_json::Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn agrees_with_serde_however_the_input_arrives(value in values(), step in 1..9usize) {
            let value = serde_json::json!({ "a": value });
            let bytes = serde_json::to_vec(&value).unwrap();
            let mut parser = Parser::default();
            for end in (0..bytes.len()).step_by(step) {
                prop_assert_eq!(parser.feed(&bytes[..end]), Progress::More);
            }
            prop_assert_eq!(parser.feed(&bytes), Progress::Done(bytes.len()));
            prop_assert_eq!(parser.root(&bytes).to_value(), value);
        }

        #[test]
        fn accepts_whatever_container_serde_accepts(bytes in spliced(FRAGMENTS)) {
            let bytes = [b"[", bytes.as_slice(), b"]"].concat();
            let read = Parser::default().parse(&bytes).map(Json::to_value);
            if let Ok(expected) = serde_json::from_slice::<serde_json::Value>(&bytes) {
                prop_assert_eq!(read, Some(expected));
            }
        }
    }
}
