//! What a transcript's attachments show to have reached the model.

use super::wire::{Attachment, InstructionFile};
use crate::hosts::builder::Builder;

pub fn load_instructions(builder: &mut Builder, file: InstructionFile) {
    if let (Some(path), Some(text)) = (file.path, file.content) {
        builder.load_instructions(path, &text);
    }
}

pub fn list_skills(builder: &mut Builder, attachment: &Attachment) {
    let listing = attachment.content.text().unwrap_or_default();
    let described = listing
        .lines()
        .filter_map(|line| line.strip_prefix("- ")?.split(": ").next());
    let listed = builder.transcript.listed_skills.get_or_insert_default();
    listed.extend(described.map(str::to_owned));
    listed.extend(attachment.names.iter().flatten());
}
