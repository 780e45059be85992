//! Masking one field of a record, then cutting it to its limit.

use serde_json::{Map, Value};

use super::masker::{self, Masker};

/// The most bytes kept of a name or an id.
pub const NAME: usize = 200;
/// The most bytes kept of an error, a summary, or a string in free-form data.
pub const EXCERPT: usize = 1000;
const DATA: usize = 4000;
const DATA_DEPTH: usize = 8;

/// How much text a record may keep.
#[derive(Clone, Copy, PartialEq)]
pub enum SizeLimit {
    /// The limits of a log line. An event that is still too long is cut again, with its limits halved.
    Log { halvings: u32 },
    /// The limits of an event in memory, where a rule may stand deep inside a long prompt.
    Memory,
}

pub struct FieldMasker<'a> {
    masker: &'a Masker,
    pub(super) size: SizeLimit,
}

impl<'a> FieldMasker<'a> {
    pub(super) fn new(masker: &'a Masker, size: SizeLimit) -> Self {
        Self { masker, size }
    }

    /// Masks each text, and cuts it to `limit` bytes.
    pub fn within<'t>(&self, limit: usize, texts: impl IntoIterator<Item = &'t mut String>) {
        // No limit is halved below that of names, since events are matched by their names.
        let limit = self.halved(limit).max(NAME);
        for text in texts {
            *text = self.masker.clean(text, limit);
        }
    }

    /// Masks each text, whatever its length.
    pub fn whole<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        for text in texts {
            *text = self.masker.mask(text);
        }
    }

    /// Masks what a person said in reply, as far as the question gives it away.
    pub(super) fn answer(&self, question: Option<&str>, answer: &mut Option<String>) {
        if let Some(answer) = answer
            && let Some(sign) = question
                .into_iter()
                .flat_map(str::lines)
                .find_map(masker::asked_for)
        {
            *answer = self.masker.mask_answer(answer, sign);
        }
    }

    /// Masks only known kinds of secret. A user's pattern could make two ids look like one.
    pub(super) fn ids<'t>(&self, ids: impl IntoIterator<Item = &'t mut String>) {
        for id in ids {
            *id = Masker::default().clean(id, NAME);
        }
    }

    pub(super) fn halved(&self, limit: usize) -> usize {
        match self.size {
            SizeLimit::Log { halvings } => limit >> halvings,
            SizeLimit::Memory => limit,
        }
    }

    /// Masks a value that is only shortened afterwards, so its limit is never halved.
    pub(super) fn clean(&self, text: &str, limit: usize) -> String {
        self.masker.clean(text, limit)
    }

    /// Masks free-form JSON, and keeps as much of it as fits.
    pub(super) fn data(&self, data: &mut Map<String, Value>) {
        *data = self.object(std::mem::take(data), &mut self.halved(DATA), 0);
    }

    /// Keeps fields while `budget` bytes last, and says how many were left out.
    fn object(
        &self,
        fields: Map<String, Value>,
        budget: &mut usize,
        depth: usize,
    ) -> Map<String, Value> {
        let total = fields.len();
        let mut kept = Map::new();
        for (index, (name, mut value)) in fields.into_iter().enumerate() {
            if *budget == 0 {
                kept.insert("fields_left_out".into(), (total - index).into());
                break;
            }
            if masker::is_secret_field(&name) && !matches!(value, Value::Bool(_) | Value::Null) {
                value = masker::MASK.into();
            }
            let name = self.masker.clean(&name, NAME);
            *budget = budget.saturating_sub(name.len());
            kept.insert(name, self.value(value, budget, depth));
        }
        kept
    }

    fn value(&self, value: Value, budget: &mut usize, depth: usize) -> Value {
        *budget = budget.saturating_sub(8);
        match value {
            Value::Object(_) | Value::Array(_) if depth >= DATA_DEPTH => "…".into(),
            Value::Object(fields) => self.object(fields, budget, depth + 1).into(),
            Value::Array(items) => items
                .into_iter()
                .map_while(|item| (*budget > 0).then(|| self.value(item, budget, depth + 1)))
                .collect(),
            Value::String(text) => {
                let text = self.masker.clean(&text, self.halved(EXCERPT));
                *budget = budget.saturating_sub(text.len());
                text.into()
            }
            other => other,
        }
    }
}
