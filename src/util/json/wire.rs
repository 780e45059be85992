//! Typed views of the JSON that hosts write.
//!
//! Unlike a derived `Deserialize`, these never fail. A field that is absent or has another type
//! reads as its default, so a host that changes one field does not cost us the whole record.

use std::marker::PhantomData;

use super::Json;

/// A type that can be read from any JSON value.
pub trait FromJson<'a>: Default {
    fn from_json(json: Json<'a>) -> Self;
}

impl<'a> Json<'a> {
    pub fn read<T: FromJson<'a>>(self) -> T {
        T::from_json(self)
    }
}

/// Declares a struct that is read from a JSON object in one pass over its fields.
///
/// `field as "key": Type` reads a key that is spelt differently from the field.
macro_rules! wire {
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident $(<$lifetime:lifetime>)? {
            $($(#[$field_meta:meta])* $field:ident $(as $key:literal)?: $type:ty,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Default)]
        $visibility struct $name $(<$lifetime>)? {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl<'a> $crate::util::json::FromJson<'a> for $name $(<$lifetime>)? {
            fn from_json(json: $crate::util::json::Json<'a>) -> Self {
                let mut read = Self::default();
                for (key, value) in json.fields() {
                    let key = key.raw();
                    $(if key == $crate::util::json::wire!(@key $field $($key)?).as_bytes() {
                        read.$field = value.read();
                        continue;
                    })*
                }
                read
            }
        }
    )*};
    (@key $field:ident) => { concat!('"', stringify!($field), '"') };
    (@key $field:ident $key:literal) => { concat!('"', $key, '"') };
}
pub(crate) use wire;

/// Left undecoded, for a value that is large or has several shapes.
impl<'a> FromJson<'a> for Json<'a> {
    fn from_json(json: Json<'a>) -> Self {
        json
    }
}

/// A name, tag or id. Hosts never escape these, so they are borrowed as they are.
impl<'a> FromJson<'a> for &'a str {
    fn from_json(json: Json<'a>) -> Self {
        json.tag()
    }
}

/// Decoded text. An empty string is `None`.
impl FromJson<'_> for Option<String> {
    fn from_json(json: Json) -> Self {
        json.string()
    }
}

impl FromJson<'_> for bool {
    fn from_json(json: Json) -> Self {
        json.is_true()
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl FromJson<'_> for Option<$type> {
            fn from_json(json: Json) -> Self {
                json.number()
            }
        }
    )*};
}
numbers!(u64, u32, i32);

impl FromJson<'_> for Option<f64> {
    fn from_json(json: Json) -> Self {
        str::from_utf8(json.raw()).ok()?.parse().ok()
    }
}

/// An array whose items are read one at a time, when they are asked for.
#[derive(Default)]
pub struct List<'a, T>(Json<'a>, PhantomData<T>);

impl<'a, T: FromJson<'a>> List<'a, T> {
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        self.0.items().map(Json::read)
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for List<'a, T> {
    fn from_json(json: Json<'a>) -> Self {
        Self(json, PhantomData)
    }
}
