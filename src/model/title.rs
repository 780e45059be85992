//! What a host calls a session.

#[derive(Debug, Clone, Default)]
pub struct Title {
    /// The title, which is empty if the host has none.
    pub text: String,
    pub source: TitleSource,
}

/// In rising order of preference.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum TitleSource {
    /// A model's summary of the conversation up to some message.
    #[default]
    Summary,
    Generated,
    /// The person chose it.
    Given,
}

impl Title {
    /// Takes a later title, unless it is blank or from a lesser source.
    pub fn update(&mut self, later: Self) {
        if !later.text.trim().is_empty() && later.source >= self.source {
            *self = later;
        }
    }
}
