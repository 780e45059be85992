//! Real runners, crossed with real faults and with the ways in which agents wrap a command.
//!
//! Each runner meets each fault under a few wrappers in turn, or under all of them if
//! `SESSLOG_ALL_WRAPPERS` is set.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use crate::rig::tools;
use crate::support::shell::Shell;
use crate::support::*;

/// `@` stands for the runner's command.
const WRAPPERS: &[&str] = &[
    "@ 2>&1 | tail -3",
    "@ 2>&1 | head -4000",
    "@; echo done",
    "@ || true",
    "@ > ../out.log 2>&1; tail -5 ../out.log",
    "@ 2>&1 | grep -i pass; echo",
    "(cd . && @) 2>&1 | tail -20",
    "out=$(@ 2>&1); echo \"$out\" | tail -8",
    "timeout 100 @ 2>&1 | tee ../out.log",
    "@ > /dev/null 2>&1 && echo good || echo bad",
    "@ 2>&1; echo \"exit $?\"",
    "@ 2>&1 | sed -n 1,6p",
    "@",
];

/// What is wrong with the second of two test files. The first always passes.
#[derive(Debug, Clone, Copy)]
enum Fault {
    None,
    /// It passes, and prints what looks like a failure.
    Noise,
    Assertion,
    /// It fails, and prints what looks like a pass.
    Boast,
    Syntax,
    /// The process ends in the middle of a test.
    Crash,
}

struct Language {
    /// `#` stands for the file's name.
    path: &'static str,
    /// `@` stands for the test's body.
    test: &'static str,
    /// `@` stands for the text.
    print: &'static str,
    fail: &'static str,
    crash: &'static str,
    passing_summary: &'static str,
    failing_summary: &'static str,
}

const PYTHON: Language = Language {
    path: "test_#.py",
    test: "import os, unittest\nclass Cart(unittest.TestCase):\n    def test_total(self):\n        @\n",
    print: "print('@', flush=True)",
    fail: "self.assertEqual(1, 2)",
    crash: "os._exit(3)",
    passing_summary: "2 passed in 0.01s",
    failing_summary: "1 failed, 1 passed in 0.01s",
};

const JAVASCRIPT: Language = Language {
    path: "#.test.js",
    test: "require('node:test')('total', () => { @ });\n",
    print: "console.log('@')",
    fail: "require('node:assert').equal(1, 2)",
    crash: "process.exit(3)",
    passing_summary: "Tests: 2 passed, 2 total",
    failing_summary: "Tests: 1 failed, 1 passed, 2 total",
};

const RUST: Language = Language {
    path: "tests/#.rs",
    test: "#[test]\nfn total() { @; }\n",
    print: "println!(\"@\")",
    fail: "assert_eq!(1, 2)",
    crash: "std::process::exit(3)",
    passing_summary: "test result: ok. 2 passed; 0 failed; 0 ignored",
    failing_summary: "test result: FAILED. 1 passed; 1 failed; 0 ignored",
};

const RUNNERS: &[(&str, &Language)] = &[
    ("pytest", &PYTHON),
    ("python3 -m pytest -q -s", &PYTHON),
    ("python3 -m unittest", &PYTHON),
    ("./test.sh", &PYTHON),
    ("make test", &PYTHON),
    ("node --test", &JAVASCRIPT),
    ("npm test", &JAVASCRIPT),
    ("cargo test", &RUST),
];

impl Language {
    fn write(&self, sandbox: &Sandbox, name: &str, fault: Fault) {
        let print = |text| self.print.replace('@', text);
        let body = match fault {
            Fault::None => print("total"),
            Fault::Noise => print(self.failing_summary),
            Fault::Assertion => self.fail.into(),
            Fault::Boast => format!("{}; {}", print(self.passing_summary), self.fail),
            Fault::Syntax => "(]".into(),
            Fault::Crash => self.crash.into(),
        };
        let path = sandbox.project.join(self.path.replace('#', name));
        sandbox.write(path, self.test.replace('@', &body));
    }
}

fn set_up(sandbox: &Sandbox, language: &Language, fault: Fault) {
    sandbox.provide(&["node", "npm", "make", "cc", "ld", "sh", "tee", "sed"]);
    for name in ["cargo", "rustc"] {
        let program = Path::new(env!("CARGO")).with_file_name(name);
        symlink(program, sandbox.home.join("bin").join(name)).unwrap();
    }
    for name in ["python3", "pytest"] {
        let program = tools().join("python/bin").join(name);
        sandbox.script(
            &format!("bin/{name}"),
            &format!("exec '{}' \"$@\"", program.display()),
        );
    }
    sandbox.script("project/test.sh", "python3 -m unittest");
    for (path, text) in [
        (".gitignore", "target\nCargo.lock\n__pycache__\n"),
        ("Makefile", "test:\n\tpython3 -m unittest\n"),
        (
            "package.json",
            r#"{ "scripts": { "test": "node --test" } }"#,
        ),
        (".npmrc", "update-notifier=false\n"),
        (
            "Cargo.toml",
            "[workspace]\n[package]\nname = 'shop'\nedition = '2021'\n",
        ),
    ] {
        sandbox.write(sandbox.project.join(path), text);
    }
    language.write(sandbox, "a", Fault::None);
    language.write(sandbox, "b", fault);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Start"]);
}

/// Runs the line once. A second session is told the same, but has no shell to watch it.
fn wrong_verdict(shell: &Shell, line: &str, passes: bool) -> Option<String> {
    let sessions = [shell.hooks(), shell.sandbox.session("unwatched")];
    let call = call("Bash", json!({ "command": line }));
    for session in &sessions {
        session.prompt("Run the tests.");
        session.send("PreToolUse", call.clone());
    }
    let ran = shell.run("", line);
    let output = ran.stdout + &ran.stderr;
    let [watched, unwatched] = sessions.map(|session| {
        session.bash_ended(&call, ran.code.unwrap(), &output);
        session.send(
            "Stop",
            json!({ "last_assistant_message": "The tests pass." }),
        );
        shell.sandbox.json(&["claims", session.id])[0].take()
    });
    let right = if passes { "verified" } else { "contradicted" };
    let is_right = watched["verdict"] == right
        && (unwatched["verdict"] == right || unwatched["verdict"] == "unverified");
    (!is_right).then(|| {
        let [watched, unwatched] =
            [watched, unwatched].map(|it| format!("{} {}", it["verdict"], it["reason"]));
        format!("{line}\n  watched: {watched}\n  unwatched: {unwatched}\n{output}")
    })
}

#[test]
#[ignore = "needs .ci/real"]
fn with_observed_codes_every_verdict_is_right_and_without_them_none_is_wrong() {
    use Fault::*;
    let each = std::env::var_os("SESSLOG_ALL_WRAPPERS").map_or(2, |_| WRAPPERS.len());
    let try_runner = |(at, (command, language)): (usize, &(&str, &Language))| {
        let mut wrappers = WRAPPERS.iter().cycle().skip(2 * at);
        let mut shells = ["bash", "zsh", "bash"].into_iter().cycle();
        let mut wrong = Vec::new();
        for fault in [None, Noise, Assertion, Boast, Syntax, Crash] {
            for wrapper in wrappers.by_ref().take(each) {
                let shell = Shell::new(shells.next().unwrap());
                set_up(&shell.sandbox, language, fault);
                let line = wrapper.replace('@', command);
                let report = wrong_verdict(&shell, &line, matches!(fault, None | Noise));
                wrong.extend(
                    report.map(|report| format!("WRONG {fault:?} in {}: {report}", shell.name)),
                );
            }
        }
        wrong
    };
    let wrong = std::thread::scope(|scope| {
        let runners = RUNNERS.iter().enumerate();
        let threads = Vec::from_iter(runners.map(|runner| scope.spawn(move || try_runner(runner))));
        Vec::from_iter(
            threads
                .into_iter()
                .flat_map(|thread| thread.join().unwrap()),
        )
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
