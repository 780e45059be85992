//! What a model's own words claim. Only English is understood.
//!
//! `markdown` finds the lines that the writer states, `tokens` cuts them into sentences, `subject`
//! and `clause` read one clause, `sentence` joins the clauses, and `claims` sums up a message.

pub mod claims;
mod clause;
mod markdown;
mod sentence;
mod subject;
#[cfg(test)]
mod tests;
mod tokens;
mod words;
