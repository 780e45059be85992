//! A claim that checks pass, made in the model's closing message.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::util::string_enum;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClosingClaim {
    pub kind: ClaimKind,
    pub subject: Subject,
    /// The command that it gives, or the words that pick out some tests: "cart" in "the cart tests".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// The other commands of this kind that it says have passed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// How many tests it says pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// It says that those are all there are: "all 41 tests".
    #[serde(default, skip_serializing_if = "is_default")]
    pub counts_all: bool,
    /// The message also says that a check of this kind fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub admits_failure: bool,
    /// The sentence that makes it. Never stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
}

string_enum! {
    pub enum ClaimKind { Tests, Build, Lint }
}

impl ClaimKind {
    pub const ALL: [Self; 3] = [Self::Tests, Self::Build, Self::Lint];
}

string_enum! {
    /// What a claim says has passed.
    pub enum Subject {
        /// "The tests", with nothing said about which.
        Tests,
        /// "All tests", "the full suite".
        AllTests,
        /// "The cart tests", "the six new tests".
        SomeTests,
        Build,
        Lint,
        Types,
        Ci,
        AnyCheck,
    }
}
