//! The three ways into sesslog. Each parses its input, calls a feature and prints the result.

mod args;
pub mod cli;
pub mod hook;
pub mod mcp;
