//! Types that say whether a value has been through the policy, and by which door.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{Policy, Sensitive};

macro_rules! cleared {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Debug, Default, Serialize)]
        #[serde(transparent)]
        pub struct $name<T>(pub(super) T);

        impl<T> Deref for $name<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T> $name<T> {
            /// Makes something else of it, such as its rendering. `derive` must add no text from
            /// outside the policy.
            pub fn map<U>(self, derive: impl FnOnce(T) -> U) -> $name<U> {
                $name(derive(self.0))
            }
        }
    };
}

cleared! {
    /// Masked, and free of excluded folders. It may be shown to the user.
    Masked
}
cleared! {
    /// A value that may be written to the data folder. What is read back is storable still.
    #[derive(Deserialize)]
    Storable
}
cleared! {
    /// A value that may be given to other people.
    Shareable
}

/// Bytes that may be written to a file.
pub trait Writable {
    fn bytes(&self) -> &[u8];
}

impl<T: AsRef<[u8]>> Writable for Storable<T> {
    fn bytes(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<T: AsRef<[u8]>> Writable for Shareable<T> {
    fn bytes(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<T> Storable<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Shareable<T> {
    pub fn as_ref(&self) -> Shareable<&T> {
        Shareable(&self.0)
    }
}

impl<T> Masked<T> {
    pub fn zip<U>(self, other: Masked<U>) -> Masked<(T, U)> {
        Masked((self.0, other.0))
    }
}

impl<T: Sensitive> Masked<T> {
    pub fn drop_content(&mut self) {
        self.0.drop_content();
    }
}

impl<T> Masked<Vec<T>> {
    pub fn push(&mut self, item: Masked<T>) {
        self.0.push(item.0);
    }

    pub fn append(&mut self, items: Self) {
        self.0.extend(items.0);
    }

    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }
}

impl<T> FromIterator<Masked<T>> for Masked<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = Masked<T>>>(items: I) -> Self {
        Self(items.into_iter().map(|item| item.0).collect())
    }
}

impl<'a, T> IntoIterator for &'a Masked<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// Long text that few commands need, so it is masked only when one asks for it.
#[derive(Clone)]
pub struct Unmasked(String);

impl Unmasked {
    pub fn masked(&self, policy: &Policy) -> String {
        if policy.withholds_content() {
            return String::new();
        }
        policy.mask(&self.0)
    }

    /// Answers a question about the text without giving it away.
    pub fn test(&self, question: impl FnOnce(&str) -> bool) -> bool {
        question(&self.0)
    }
}

impl From<&str> for Unmasked {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Unmasked {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl std::fmt::Debug for Unmasked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Unmasked({} bytes)", self.0.len())
    }
}
