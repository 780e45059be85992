//! Enums that are stored and printed as words.

/// Declares an enum that is read, parsed and printed as its variants' names in snake case.
macro_rules! string_enum {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($body:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::EnumString)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$meta])*
        $visibility enum $name { $($body)* }
    };
}
pub(crate) use string_enum;
