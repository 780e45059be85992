//! Reading a large history, beside ccusage and `wc -l`. An argument scales the 500 MB corpus: 10
//! gives 5 GB.
#![allow(clippy::print_stdout)]

mod support;

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{SESSLOG, corpus, medians, row, sealed};

fn main() {
    let scale: u64 = std::env::args()
        .find_map(|arg| arg.parse().ok())
        .unwrap_or(1);
    let tools = std::env::var_os("SESSLOG_TOOLS").map_or(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools"),
        PathBuf::from,
    );
    // The program itself, without the time and memory of its Node.js launcher.
    let packages =
        fs::read_dir(tools.join("ccusage/node_modules/@ccusage")).expect("run .ci/tools first");
    let ccusage = packages
        .map(|package| package.unwrap().path().join("bin/ccusage"))
        .next()
        .unwrap();
    let home = tempfile::tempdir().unwrap();
    let home = home.path();

    let path = |number| {
        home.join(format!(
            ".claude/projects/-home-dev-project{}/{}.jsonl",
            number % 20,
            corpus::id(number, 0)
        ))
    };
    let paths: Vec<_> = (0..400 * scale).map(path).collect();
    let mut expected: corpus::Totals = [0; 5];
    for (number, path) in (0..).zip(&paths) {
        let totals = corpus::session(path, number, 250, 1 + number as i64 % 300);
        expected = std::array::from_fn(|index| expected[index] + totals[index]);
    }
    println!(
        "{} files, {} MB",
        paths.len(),
        paths
            .iter()
            .map(|path| path.metadata().unwrap().len())
            .sum::<u64>()
            / 1_000_000
    );

    let peaks: [Cell<u64>; 6] = Default::default();
    let run = |index: usize, program: &Path, args: &[&str]| {
        measure(
            sealed("/usr/bin/time", home)
                .args(["-f%M", "-o", "peak"])
                .arg(program)
                .args(args),
            home,
            index,
            &peaks[index],
        )
    };
    let names: Vec<_> = ["-l"]
        .into_iter()
        .chain(paths.iter().map(|path| path.to_str().unwrap()))
        .collect();
    let times = medians(
        if scale > 1 { 3 } else { 9 },
        &mut [
            &mut || run(0, &ccusage, &["daily", "--json", "--offline"]),
            &mut || run(1, Path::new("wc"), &names),
            &mut || run(2, Path::new(SESSLOG), &["list", "--all", "--json"]),
            &mut || run(3, Path::new(SESSLOG), &["list", "--since", "1d", "--json"]),
            &mut || {
                run(
                    4,
                    Path::new(SESSLOG),
                    &["review", "scan", "--out", "findings.json", "--json"],
                )
            },
            &mut || run(5, Path::new(SESSLOG), &["claims", "--all", "--json"]),
        ],
    );

    let output = |index: usize| {
        serde_json::from_slice::<Value>(&fs::read(home.join(format!("out{index}"))).unwrap())
            .unwrap()
    };
    let rows = output(2).as_array().cloned().unwrap();
    let sum = |field: &str| {
        rows.iter()
            .map(|row| row.pointer(field).unwrap().as_u64().unwrap())
            .sum::<u64>()
    };
    assert_eq!(
        [
            rows.len() as u64,
            sum("/prompts"),
            sum("/tool_calls"),
            sum("/tool_errors"),
            sum("/tokens/output")
        ],
        expected
    );
    assert_eq!(
        output(0)["totals"]["outputTokens"],
        expected[4],
        "ccusage did not read the same corpus"
    );
    assert_eq!(output(4)["sessions"]["tool_calls"], expected[2]);
    assert!(output(5).as_array().unwrap().len() >= paths.len());
    println!("totals are exact");
    let goals = [
        ("ccusage", None),
        ("wc -l", None),
        ("list --all", Some(0.5)),
        ("list --since 1d", None),
        ("review scan", Some(0.75)),
        ("claims --all", Some(0.75)),
    ];
    for (index, (name, goal)) in goals.into_iter().enumerate() {
        row(
            &format!("{name}, {} MiB at peak", peaks[index].get() / 1024),
            times[index],
            ("ccusage", times[0]),
            goal,
        );
    }
}

fn measure(command: &mut Command, home: &Path, index: usize, peak: &Cell<u64>) -> Duration {
    command.stdout(File::create(home.join(format!("out{index}"))).unwrap());
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    let time = start.elapsed();
    peak.set(
        peak.get().max(
            fs::read_to_string(home.join("peak"))
                .unwrap()
                .trim()
                .parse()
                .unwrap(),
        ),
    );
    time
}
