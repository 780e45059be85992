//! sesslog as its users and hosts meet it: the built binary, in a sealed sandbox. No client is needed.
#![cfg_attr(
    not(target_os = "linux"),
    allow(
        dead_code,
        unused_imports,
        reason = "some tests are for Linux or Unix alone"
    )
)]

mod carry_on;
mod claims;
mod claude;
mod codex;
mod conversation;
mod copilot;
mod cost;
mod diagnose;
#[cfg(target_os = "linux")]
mod exit_codes;
mod export;
mod finding;
#[cfg(unix)]
mod fingerprint;
mod formats;
mod gemini;
mod guard;
mod handoff;
mod handoff_facts;
mod handoff_words;
mod hook;
mod hostile;
mod install;
mod list;
mod observed;
mod phases;
mod pi;
mod platform;
mod privacy;
mod prune;
mod rates;
#[cfg(unix)]
mod receipt;
mod record;
mod review;
mod review_causes;
#[cfg(unix)]
mod run;
mod search;
mod skills;
mod snapshots;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod tail;
mod tools;
mod trace;
mod transcripts;
mod turn_end;
mod unknown_hosts;
