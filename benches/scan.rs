//! Reading a large history, beside ccusage and ripgrep.
//!
//! With no argument the history is generated, and is 500 MB. A number scales it: 10 gives 5 GB.
//! `FOLDER WORD` reads the history in that home folder instead, and searches it for the word.
#![allow(clippy::print_stdout)]

mod support;

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{SESSLOG, corpus, medians, row, sealed};

const HOST_FOLDERS: [&str; 2] = [".claude", ".codex"];
const CCUSAGE: &str = "ccusage";
const RIPGREP: &str = "ripgrep";

struct Job {
    name: &'static str,
    program: PathBuf,
    args: Vec<String>,
    /// The name of the job that it is compared with.
    peer: &'static str,
    goal: Option<f64>,
    peak_kib: u64,
}

fn main() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let args = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    if let [folder, word] = args.as_slice() {
        for name in HOST_FOLDERS {
            let history = std::path::absolute(folder).unwrap().join(name);
            symlink(history, home.join(name)).unwrap();
        }
        return compare(home, jobs(home, word), 9);
    }
    let scale = args.first().map_or(1, |scale| scale.parse().unwrap());
    let expected = generate(home, 400 * scale);
    let rounds = if scale > 1 { 3 } else { 9 };
    compare(home, jobs(home, corpus::RARE_WORD), rounds);
    check_totals(home, expected);
}

fn generate(home: &Path, sessions: u64) -> corpus::Totals {
    let mut expected: corpus::Totals = [0; 5];
    let mut bytes = 0;
    for number in 0..sessions {
        let path = home.join(format!(
            ".claude/projects/-home-dev-project{}/{}.jsonl",
            number % 20,
            corpus::id(number, 0)
        ));
        let totals = corpus::session(&path, number, 250, 1 + number as i64 % 300);
        expected = std::array::from_fn(|index| expected[index] + totals[index]);
        bytes += path.metadata().unwrap().len();
    }
    println!("{sessions} files, {} MB", bytes / 1_000_000);
    expected
}

fn jobs(home: &Path, word: &str) -> Vec<Job> {
    let job = |name, program: &Path, args: &str, peer, goal| Job {
        name,
        program: program.into(),
        args: args.split(' ').map(Into::into).collect(),
        peer,
        goal,
        peak_kib: 0,
    };
    let ours = |name, args: &str, peer, goal| {
        let args = format!("{args} --json");
        job(name, Path::new(SESSLOG), &args, peer, goal)
    };
    let folders = HOST_FOLDERS.iter().filter(|name| home.join(name).exists());
    let folders = Vec::from_iter(folders.copied()).join(" ");
    let grep = format!("--ignore-case --no-ignore {word} {folders}");
    let review = "review scan --since 1000d --out findings.json";
    vec![
        job(CCUSAGE, &ccusage(), "daily --json --offline", CCUSAGE, None),
        ours("cost", "cost --all", CCUSAGE, Some(0.3)),
        ours("list --all", "list --all", CCUSAGE, Some(0.45)),
        ours("list --since 1d", "list --since 1d", CCUSAGE, None),
        ours("review scan", review, CCUSAGE, Some(0.55)),
        ours("claims --all", "claims --all", CCUSAGE, None),
        job(RIPGREP, Path::new("rg"), &grep, RIPGREP, None),
        ours("search", &format!("search {word}"), RIPGREP, Some(2.0)),
    ]
}

/// The program itself, without the time and memory of its Node.js launcher.
fn ccusage() -> PathBuf {
    let tools = std::env::var_os("SESSLOG_TOOLS").map_or(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools"),
        PathBuf::from,
    );
    let mut packages =
        fs::read_dir(tools.join("ccusage/node_modules/@ccusage")).expect("run .ci/tools first");
    packages.next().unwrap().unwrap().path().join("bin/ccusage")
}

fn compare(home: &Path, mut jobs: Vec<Job>, rounds: usize) {
    let mut runs = Vec::from_iter(jobs.iter_mut().map(|job| || job.run(home)));
    let contenders = runs.iter_mut().map(|run| run as &mut dyn FnMut() -> _);
    let times = medians(rounds, &mut Vec::from_iter(contenders));
    for (job, time) in jobs.iter().zip(&times) {
        let peer = jobs.iter().position(|peer| peer.name == job.peer).unwrap();
        let name = format!("{}, {} MiB at peak", job.name, job.peak_kib / 1024);
        row(&name, *time, (job.peer, times[peer]), job.goal);
    }
}

impl Job {
    /// Leaves its output in a file of its name.
    fn run(&mut self, home: &Path) -> Duration {
        let mut command = sealed("/usr/bin/time", home);
        command.args(["-f%M", "-o", "peak"]);
        command.arg(&self.program).args(&self.args);
        command.stdout(File::create(home.join(self.name)).unwrap());
        let start = Instant::now();
        let output = command.output().unwrap();
        let time = start.elapsed();
        assert!(output.status.success(), "{}: {output:?}", self.name);
        let peak = fs::read_to_string(home.join("peak")).unwrap();
        self.peak_kib = self.peak_kib.max(peak.trim().parse().unwrap());
        time
    }
}

/// A fast answer counts only if it is right.
fn check_totals(home: &Path, expected: corpus::Totals) {
    let text = |job: &str| fs::read_to_string(home.join(job)).unwrap();
    let output = |job: &str| serde_json::from_str::<Value>(&text(job)).unwrap();
    let length = |job: &str| output(job).as_array().unwrap().len();
    let rows = output("list --all").as_array().cloned().unwrap();
    let sum = |field: &str| {
        let values = rows.iter().map(|row| row.pointer(field).unwrap());
        values.map(|value| value.as_u64().unwrap()).sum::<u64>()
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
    let totals = &output(CCUSAGE)["totals"];
    assert_eq!(totals["outputTokens"], expected[4]);
    let usd = output("cost")["total"]["usd"].as_f64().unwrap();
    assert!((usd - totals["totalCost"].as_f64().unwrap()).abs() < 0.01);
    assert_eq!(output("review scan")["sessions"]["tool_calls"], expected[2]);
    assert!(length("claims --all") >= rows.len());
    assert_eq!(length("search"), text(RIPGREP).lines().count());
    println!("totals are exact");
}
