//! Small operations on text, in a file for each job.

mod markup;
mod names;
mod numbers;
mod search;
mod terminal;
mod whole_words;

pub use markup::{code, front_matter, markdown};
pub use names::{basename, folder_labels, is_uuid, short_id, snake_case};
pub use numbers::{amount, and_unknown, count};
pub use search::{between, contains, contains_any, pattern, starts_with_any};
pub use terminal::{ELLIPSIS, head, is_unwanted, line, plain};
pub use whole_words::words;
