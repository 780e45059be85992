pub mod anonymise;
mod fields;
pub mod masker;

pub use fields::SizeLimit;
