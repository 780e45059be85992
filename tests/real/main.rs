//! Tests that drive real programs: the hosts against a scripted model, the MCP SDK, Chromium,
//! ClickHouse and cargo.
//!
//! They are ignored by plain `cargo test`. `.ci/tools` installs what they need, and `.ci/real` runs
//! them.
#![cfg(target_os = "linux")]

mod app_server;
mod claude;
mod codex;
mod consumers;
mod copilot;
mod exit_codes;
mod gemini;
mod handoffs;
mod installs;
mod model;
mod npm;
mod receipt;
mod rig;
mod runners;
mod shells;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod turn_end;
