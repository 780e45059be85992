//! Skills' own reports: writing each under the right session.

pub mod caller_tag;
pub mod write;
