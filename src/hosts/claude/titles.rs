//! The records that name a session.

use crate::hosts::builder::Builder;
use crate::model::TitleSource;
use crate::util::json::Json;

/// The summaries of one file, each with the id of the last message that it covers.
///
/// Older clients also wrote other sessions' summaries here, so they wait for the file's end.
#[derive(Default)]
pub struct Titles(Vec<(String, Option<String>)>);

impl Titles {
    pub fn add(&mut self, builder: &mut Builder, kind: &str, record: Json) {
        let text = |field| record.get(field).string();
        match kind {
            "custom-title" => builder.add_title(text("customTitle"), TitleSource::Given),
            "ai-title" => builder.add_title(text("aiTitle"), TitleSource::Generated),
            "summary" => self
                .0
                .extend(text("leafUuid").map(|leaf| (leaf, text("summary")))),
            _ => {}
        }
    }

    pub fn finish(self, builder: &mut Builder, has_message: impl Fn(&str) -> bool) {
        for (_, summary) in self.0.into_iter().filter(|(leaf, _)| has_message(leaf)) {
            builder.add_title(summary, TitleSource::Summary);
        }
    }
}
