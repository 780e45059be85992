//! What a model's own words claim. Only English is understood.

pub mod claims;
