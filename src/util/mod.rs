//! Building blocks that know nothing about sessions or hosts.

pub mod digest;
pub mod files;
pub mod git;
pub mod git_contents;
pub mod git_history;
pub mod git_local;
pub mod json;
pub mod jsonl;
pub mod lock;
pub mod os;
pub mod pass_through;
pub mod phrases;
pub mod process;
pub mod process_id;
pub mod progress;
pub mod real_path;
pub mod size;
mod string_enum;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod time;

pub(crate) use string_enum::string_enum;
