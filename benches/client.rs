//! What a person pays: a shell call in the real Claude Code client, with the plugin and without.
//!
//! It drives the client as the real tests do, so run it with `.ci/real --bench`.
#![allow(clippy::print_stdout)]
#![allow(dead_code, reason = "it uses a part of the tests' rig")]

#[path = "../tests/real/model.rs"]
mod model;
#[path = "../tests/real/rig.rs"]
mod rig;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "support/mod.rs"]
mod timing;

use std::time::Instant;

use rig::Rig;

const CALLS: u32 = 60;

fn main() {
    if !std::env::args().any(|arg| arg == "in-namespace") {
        return println!("The real client is timed only by `.ci/real --bench`.");
    }
    let (plain, ours) = (Rig::new("claude"), Rig::installed("claude"));
    let per_call = |rig: &Rig| {
        let mut claude = rig.claude(&[]);
        claude.turn("Start up.", [model::bash("echo")]);
        let calls = (0..CALLS).map(|n| model::bash(&format!("echo {n}")));
        let start = Instant::now();
        claude.turn("Go.", Vec::from_iter(calls));
        start.elapsed() / CALLS
    };
    let times = timing::medians(7, &mut [&mut || per_call(&plain), &mut || per_call(&ours)]);
    let peer = ("no plugin", times[0]);
    timing::row("A shell call, with no plugin", times[0], peer, None);
    timing::row("A shell call", times[1], peer, Some(1.3));
    let logged = ours.sandbox.stored().matches(r#""event":"tool""#).count();
    assert_eq!(logged as u32, 8 * (CALLS + 1));
}
