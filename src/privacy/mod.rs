//! The user's privacy settings, applied at three doors.
//!
//! | Door | Method | Result | Excluded folders | Secrets | With `metadata_only` |
//! |---|---|---|---|---|---|
//! | Reading a record | [`Policy::load`] | [`Masked`] | Left out | Masked | Content stays |
//! | Writing our data | [`Policy::store`] | [`Storable`] | Left out | Masked | Content goes |
//! | Sharing | [`Policy::share`] | [`Shareable`] | Left out on load | Masked | Content goes |
//!
//! With [`Content::Withheld`], content goes at the first door too.
//!
//! Only this module can make those three types. A timeline is made of `Masked` values, and the
//! store writes only `Storable` and `Shareable` ones, so a feature cannot skip the policy.

mod anonymise;
mod cleared;
mod events;
mod exclude;
mod fields;
mod homes;
pub mod masker;
mod secret_files;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Event, Passage};
pub use cleared::{Masked, Shareable, Storable, Unmasked, Writable};
pub use exclude::Exclusions;
pub use fields::FieldMasker;
use fields::SizeLimit;
pub use homes::Homes;
use masker::{Mark, Masker, Sign};

/// Stands in place of such a line.
pub const EXCLUDED_LINE: &str = "(a line that names an excluded folder)";

/// Something that holds recorded text.
pub trait Sensitive {
    /// Masks each text in it.
    fn mask(&mut self, masker: &FieldMasker);

    /// Removes what `metadata_only` does not keep: all that a person, model or tool wrote.
    fn drop_content(&mut self);

    /// Whether the value comes from an excluded folder, or names one.
    fn is_excluded(&self, exclusions: &Exclusions) -> bool;
}

/// What becomes of the text that a person, model or tool wrote.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Content {
    #[default]
    Kept,
    /// Content is shown, but neither stored nor shared: `metadata_only`.
    ShownOnly,
    /// Content is not even shown, because the user's masks or exclusions could not be read.
    Withheld,
}

#[derive(Debug, Default)]
pub struct Policy {
    masker: Masker,
    exclusions: Arc<Exclusions>,
    content: Content,
}

impl Policy {
    pub fn new(masker: Masker, mut exclusions: Exclusions, content: Content) -> Self {
        exclusions.add_masked(&masker);
        Self {
            masker,
            exclusions: exclusions.into(),
            content,
        }
    }

    /// A copy that remembers each secret that it masks, and masks it again wherever it stands.
    pub fn for_one_session(&self) -> Self {
        Self {
            masker: self.masker.for_one_session(),
            exclusions: self.exclusions.clone(),
            content: self.content,
        }
    }

    pub fn known_secrets(&self) -> Vec<Mark> {
        self.masker.known()
    }

    /// From now on it masks these too.
    pub fn recall(&self, marks: impl IntoIterator<Item = Mark>) {
        self.masker.recall(marks);
    }

    /// Masks a loaded value again, since a secret may have been recognised only later.
    pub fn mask_again<T: Sensitive>(&self, value: &mut Masked<T>) {
        value.0.mask(&self.fields(SizeLimit::Memory));
    }

    /// Masks the answer to a question that asked for a credential.
    pub fn mask_answer(&self, answer: &str, sign: Sign) -> String {
        self.masker.mask_answer(answer, sign)
    }

    /// Clears a value to be shown to the user. `None` if it is excluded.
    ///
    /// Stored values are masked again, since the user may have added a pattern. Content stays
    /// even with `metadata_only`, so that a transcript can still supply evidence.
    pub fn load<T: Sensitive>(&self, mut value: T) -> Option<Masked<T>> {
        if value.is_excluded(&self.exclusions) {
            return None;
        }
        if self.withholds_content() {
            value.drop_content();
        }
        value.mask(&self.fields(SizeLimit::Memory));
        Some(Masked(value))
    }

    /// Like [`Self::load`], for an event that happened in `folder`. Relative paths start there.
    pub fn load_from(&self, event: Event, folder: Option<&str>) -> Option<Masked<Event>> {
        self.load(self.without_excluded(event, folder)?)
    }

    /// Like [`Self::load`], for a passage that was written in `folder`. It is nothing but content,
    /// so `metadata_only` leaves it out too.
    pub fn load_passage(&self, passage: Passage, folder: Option<&str>) -> Option<Masked<Passage>> {
        if !self.keeps_content() || folder.is_some_and(|folder| self.exclusions.covers(folder)) {
            return None;
        }
        let mut passage = self.load(passage)?;
        passage.0.text = self.without_excluded_lines(std::mem::take(&mut passage.0.text), folder);
        Some(passage)
    }

    /// Puts a note in place of each line that names an excluded folder.
    pub fn without_excluded_lines(&self, text: String, folder: Option<&str>) -> String {
        if self.exclusions.is_empty() {
            return text;
        }
        let lines = text.lines().map(|line| {
            if self.exclusions.named_in(line, folder) {
                EXCLUDED_LINE
            } else {
                line
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// An event that happened in `folder`, less the model's lines that name an excluded folder.
    /// `None` if it happened in one, or is a call that names one.
    pub fn without_excluded(&self, mut event: Event, folder: Option<&str>) -> Option<Event> {
        let names_one = |call| self.exclusions.covers_call(call, folder);
        if folder.is_some_and(|folder| self.exclusions.covers(folder))
            || event.call().is_some_and(names_one)
        {
            return None;
        }
        for text in events::words_of_model(&mut event.kind) {
            *text = self.without_excluded_lines(std::mem::take(text), folder);
        }
        Some(event)
    }

    /// Clears a value to be written to the data folder. `None` if it is excluded.
    pub fn store<T: Sensitive>(&self, value: T) -> Option<Storable<T>> {
        if value.is_excluded(&self.exclusions) {
            return None;
        }
        Some(Storable(self.reduce(value, SizeLimit::Log { halvings: 0 })))
    }

    /// Clears what was made from loaded sessions to be given to other people.
    pub fn share<T: Sensitive>(&self, value: T) -> Shareable<T> {
        Shareable(self.reduce(value, SizeLimit::Memory))
    }

    /// Like [`Self::share`], and also removes e-mail addresses and home folders from every text.
    pub fn share_anonymously<T>(&self, value: T, home: &Path) -> Result<Shareable<T>>
    where
        T: Sensitive + Serialize + DeserializeOwned,
    {
        let value = self.reduce(value, SizeLimit::Memory);
        anonymise::every_text(&value, &self.masker, &Homes::new(home, None)).map(Shareable)
    }

    /// Like [`Self::share_anonymously`], for a text that already leaves out what is not kept.
    pub fn share_text(&self, text: &str, home: &Path) -> Shareable<String> {
        Shareable(anonymise::scrub(&self.mask(text), &Homes::new(home, None)))
    }

    /// Cuts the texts of an event that is too long for a log line to a fraction of their limits.
    pub fn shorten(&self, event: &mut Storable<Event>, halvings: u32) {
        event.0.mask(&self.fields(SizeLimit::Log { halvings }));
    }

    /// Masks text that is not part of a record, such as an error message or a file's lines.
    pub fn mask(&self, text: &str) -> String {
        self.masker.mask(text)
    }

    /// Masks a part of the file at `path`.
    pub fn mask_file(&self, path: &str, content: &str) -> String {
        let masked = self.mask(content);
        if secret_files::is_one(path) {
            secret_files::without_values(&masked)
        } else {
            masked
        }
    }

    /// Like [`Self::mask`], and cuts the text to `limit` bytes and an ellipsis.
    pub fn mask_within(&self, text: &str, limit: usize) -> String {
        self.masker.clean(text, limit)
    }

    pub fn exclusions(&self) -> &Exclusions {
        &self.exclusions
    }

    /// Whether the settings ask for more than masking, which is all that a raw copy can be given.
    pub fn forbids_raw_copies(&self) -> bool {
        !self.keeps_content() || !self.exclusions.is_empty()
    }

    /// Whether content is stored, which `metadata_only` turns off. Asking only saves gathering
    /// content that the policy would drop.
    pub fn keeps_content(&self) -> bool {
        self.content == Content::Kept
    }

    pub fn withholds_content(&self) -> bool {
        self.content == Content::Withheld
    }

    /// Fails if content is withheld. It guards what is nothing without its content.
    pub fn require_content(&self) -> Result<()> {
        anyhow::ensure!(
            !self.withholds_content(),
            "this needs the masks and exclusions in the settings; correct the file first"
        );
        Ok(())
    }

    fn reduce<T: Sensitive>(&self, mut value: T, limit: SizeLimit) -> T {
        if !self.keeps_content() {
            value.drop_content();
        }
        let known = self.known_secrets();
        value.mask(&self.fields(limit));
        // One field may give away a secret that an earlier one holds too.
        if self.known_secrets() != known {
            value.mask(&self.fields(limit));
        }
        value
    }

    fn fields(&self, limit: SizeLimit) -> FieldMasker<'_> {
        FieldMasker::new(&self.masker, limit)
    }
}
