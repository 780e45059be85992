//! Timing whole processes, each in a cleared environment, interleaved so that all meet the same
//! noise.

pub mod corpus;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

pub const SESSLOG: &str = env!("CARGO_BIN_EXE_sesslog");

pub fn sealed(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("HOME", home)
        .env("PATH", "/usr/bin:/bin")
        .env("SESSLOG_DIR", home.join("data"));
    command.current_dir(home).stdout(Stdio::null());
    command
}

/// Runs each contender once a round, in a new order each time, and returns each one's median.
pub fn medians(rounds: usize, contenders: &mut [&mut dyn FnMut() -> Duration]) -> Vec<Duration> {
    let mut times = vec![Vec::new(); contenders.len()];
    let mut order = Vec::from_iter(0..contenders.len());
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..=rounds {
        random.shuffle(&mut order);
        for &index in &order {
            let time = contenders[index]();
            // The first round warms the caches.
            times[index].extend((round > 0).then_some(time));
        }
    }
    let median = |mut times: Vec<Duration>| *times.select_nth_unstable(rounds / 2).1;
    times.into_iter().map(median).collect()
}

/// Prints one row: a time, and its ratio to a peer's beside the goal for it.
pub fn row(name: &str, time: Duration, peer: (&str, Duration), goal: Option<f64>) {
    let ratio = time.as_secs_f64() / peer.1.as_secs_f64();
    let verdict = goal.map(|goal| {
        format!(
            "goal {goal}x: {}",
            if ratio <= goal { "met" } else { "MISSED" }
        )
    });
    println!(
        "{name:<46} {:>9.2} ms {ratio:>7.2}x {:<12} {}",
        time.as_secs_f64() * 1e3,
        peer.0,
        verdict.unwrap_or_default()
    );
}
