//! What is known of a script's values without running it.

use std::rc::Rc;

use super::tokens::Token;

/// Stands for a part of a command that only running the script would show.
const UNKNOWN_TEXT: &str = "…";

#[derive(Clone, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Unknown,
    /// A string, or a number as it would print.
    Text(Rc<str>),
    /// Texts joined together, of which some are not known.
    Joined(Rc<[Value<'a>]>),
    List(Rc<[Value<'a>]>),
    Object(Rc<[(&'a str, Value<'a>)]>),
    /// A function's parameters and body.
    Function(&'a [Token<'a>], &'a [Token<'a>]),
    /// What the call with this index returned, and one field of that.
    Result(usize),
    Field(usize, Field),
    /// `JSON.stringify` of a value.
    Json(Rc<Value<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Output,
    ExitCode,
    Process,
}

impl Field {
    pub const NAMES: [(&str, Field); 3] = [
        ("output", Field::Output),
        ("exit_code", Field::ExitCode),
        ("session_id", Field::Process),
    ];
}

impl<'a> Value<'a> {
    pub fn number(number: usize) -> Self {
        Self::Text(number.to_string().into())
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Self {
        let found = match self {
            Self::List(items) if key == "length" => Some(Self::number(items.len())),
            Self::List(items) => key
                .parse()
                .ok()
                .and_then(|at: usize| items.get(at).cloned()),
            Self::Object(fields) => {
                let field = fields.iter().rfind(|(name, _)| *name == key);
                field.map(|(_, value)| value.clone())
            }
            Self::Result(call) => {
                let field = Field::NAMES.iter().find(|(name, _)| *name == key);
                field.map(|(_, field)| Self::Field(*call, *field))
            }
            _ => None,
        };
        found.unwrap_or_default()
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Joined(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn join(values: &[Self]) -> Self {
        let parts: Vec<_> = values.iter().flat_map(Self::parts).collect();
        let runs = parts.chunk_by(|a, b| a.known().is_some() && b.known().is_some());
        let merge = |run: &[&Self]| {
            let text: Option<String> = run.iter().map(|part| part.known()).collect();
            text.map_or_else(|| run[0].clone(), |text| Self::Text(text.into()))
        };
        let mut parts: Vec<_> = runs.map(merge).collect();
        parts.retain(|part| part.known() != Some(""));
        match parts.len() {
            0 => Self::Text("".into()),
            1 => parts.remove(0),
            _ => Self::Joined(parts.into()),
        }
    }

    /// The text, if any of it is known.
    pub fn text(&self) -> Option<String> {
        let parts = || self.parts().iter().map(Self::known);
        let is_known = parts().any(|part| part.is_some());
        is_known.then(|| parts().map(|part| part.unwrap_or(UNKNOWN_TEXT)).collect())
    }

    /// Takes the work of walking this value from `budget`. False if it does not fit, or if it
    /// nests deeper than `depth`.
    pub fn fits(&self, budget: &mut usize, depth: usize) -> bool {
        let cost = 1 + self.known().map_or(0, |text| text.len() / 16);
        *budget = budget.saturating_sub(cost);
        if *budget == 0 || depth == 0 {
            return false;
        }
        let mut fits = |value: &Self| value.fits(budget, depth - 1);
        match self {
            Self::Joined(items) | Self::List(items) => items.iter().all(fits),
            Self::Object(fields) => fields.iter().all(|(_, value)| fits(value)),
            Self::Json(value) => fits(value),
            _ => true,
        }
    }
}
