//! The watch on exit codes, in real shells that are started as Claude Code starts them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::support::shell::Shell;
use crate::support::*;

/// Ends as its first argument says, and writes that down under its second.
const PROGRAM: &str = r#"PATH=$HOME/bin
echo "out $# $* ${CI-} $(env | grep -c sesslog_)"; echo "err $2" >&2
[ -e /dev/fd/9 ] && echo "9 is open"
case $1 in
  flood) echo "$2 141" >> "$HOME/truth"; exec yes;;
  term) echo "$2 143" >> "$HOME/truth"; kill -TERM $$;;
  kill) echo "$2 137" >> "$HOME/truth"; kill -KILL $$;;
  read) cat; set -- 0 "$2";;
esac
echo "$2 $1" >> "$HOME/truth"; exit "$1""#;

/// Bash and zsh, as far as they are installed.
fn shells() -> Vec<Shell> {
    let is_there = |name: &&str| {
        let found = which::which_in(name, Some("/usr/bin:/bin:/usr/local/bin"), "/").is_ok();
        if !found {
            // The test harness would swallow `eprintln!`.
            let note = format!("{name} is not installed: skipping its exit-code tests\n");
            std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
        }
        found
    };
    ["bash", "zsh"]
        .into_iter()
        .filter(is_there)
        .map(Shell::with_programs)
        .collect()
}

impl Shell {
    fn with_programs(name: &'static str) -> Self {
        let shell = Self::new(name);
        let sandbox = &shell.sandbox;
        let project = sandbox.project.to_str().unwrap();
        fs::create_dir_all(sandbox.project.join("api")).unwrap();
        for path in ["bin/pytest", "bin/mypy", &format!("{project}/test.sh")] {
            sandbox.script(path, PROGRAM);
        }
        sandbox.write(sandbox.project.join("check.sh"), "not executable");
        let stale = sandbox.write("bin/tox", "#!/gone/python\n");
        fs::set_permissions(stale, fs::Permissions::from_mode(0o755)).unwrap();
        shell
    }

    /// Runs a line unwatched and watched, which must look the same, and returns its exits.
    fn compare(&self, profile: &str, line: &str) -> Value {
        let plain = self.run(profile, line);
        let call = self.start(line);
        self.sandbox.write("truth", "");
        let watched = self.run(profile, line);
        // The two sides of a pipe write their errors in any order.
        let seen = |ran: &Ran| {
            let mut errors = Vec::from_iter(ran.stderr.lines().map(String::from));
            errors.sort();
            (ran.code, ran.stdout.clone(), errors)
        };
        assert_eq!(seen(&watched), seen(&plain), "{}: {line}", self.name);
        self.end(&call, &watched)
    }

    fn codes(&self, profile: &str, line: &str) -> Value {
        self.compare(profile, line)
            .as_array()
            .map_or(Value::Null, |exits| column(exits, "code"))
    }

    fn files_left(&self) -> Vec<String> {
        let entries = fs::read_dir(self.sandbox.data.join("state"))
            .unwrap()
            .flatten();
        let names = entries.map(|entry| entry.file_name().into_string().unwrap());
        names
            .filter(|name| name.starts_with(".tmp") || name.ends_with(".watches"))
            .collect()
    }
}

/// In each template, `@` stands for a check.
fn generate(random: &mut fastrand::Rng) -> String {
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "", "", "", "", "set -e; ", "set -u; ", "set -euo pipefail\n", "set -a; ", "set -x; ",
        "IFS=:; ", "cd . && ", "sleep 0 & ", "cat <<'EOF'\nit's $(this)\nEOF\n",
    ];
    #[rustfmt::skip]
    const FORMS: &[&str] = &[
        "@", "@ | tail -1", "@ 2>&1 | grep -c out", "@ || true", "@ && @", "@ || @", "! @",
        "(@ | cat)", "{ @; @; } 2>&1 | cat", "x=$(@ 2>&1); echo \"$x\"", "@ > log 2>&1; cat log",
        "if @; then echo yes; else @; fi", "for i in 1 2; do @; done", "(cd api && @)",
        "false && @", "@ > gone/log", "echo in | pytest read #", "pytest flood # | head -1",
        "{ @ & wait $!; echo $?; }", "@ 9> log | cat", "jest # | cat", "./check.sh #", "tox # 2>&1 | cat", "PATH=/gone @",
        "@ | cat; exit 4", "type mypy; @", "CI=1 env | grep -c CI; @ 2>/dev/null",
    ];
    #[rustfmt::skip]
    const PROGRAMS: &[&str] = &["pytest", "pytest", "mypy", "./test.sh", "CI=1 pytest", "timeout 60 pytest", "\\mypy"];
    const ARGUMENTS: &[&str] = &["", "", " 'a b' ''", " \"$HOME\" ap*", " -k \"it's\""];
    const REPORT: &str = r#"echo "$? $_ ${PIPESTATUS[*]-} ${pipestatus[*]-}""#;
    fn pick(random: &mut fastrand::Rng, from: &[&'static str]) -> &'static str {
        from[random.usize(..from.len())]
    }
    let mut template = pick(random, OPENINGS).to_owned();
    for _ in 0..random.usize(..3) {
        template += pick(random, FORMS);
        template += pick(random, &["; ", "\n", " && ", " || ", "; %; "]);
    }
    template += pick(random, FORMS);
    template += pick(random, &["", "; %"]);
    // A trace of the two sides of a pipe is not in lines.
    if template.starts_with("set -x") {
        template = "set -x; @; %".into();
    }
    let expand = |(at, part): (usize, char)| match part {
        '@' => {
            let (program, code) = (pick(random, PROGRAMS), pick(random, &["0", "0", "1", "3"]));
            format!("{program} {code} run{at}{}", pick(random, ARGUMENTS))
        }
        '#' => format!("run{at}"),
        '%' => REPORT.into(),
        other => other.into(),
    };
    template.char_indices().map(expand).collect()
}

#[test]
fn generated_lines_do_the_same_when_watched_and_every_noted_code_is_true() {
    let lines = std::env::var("SESSLOG_WATCH_LINES").map_or(80, |count| count.parse().unwrap());
    let tag = Regex::new(r"run\d+").unwrap();
    for shell in shells() {
        let mut random = fastrand::Rng::with_seed(22);
        let (mut codes, mut skipped) = (0, 0);
        for _ in 0..lines {
            let line = generate(&mut random);
            let exits = shell.compare("", &line);
            let truth = fs::read_to_string(shell.sandbox.home.join("truth")).unwrap();
            for exit in exits.as_array().into_iter().flatten() {
                let name = tag
                    .find(exit["command"].as_str().unwrap())
                    .unwrap()
                    .as_str();
                let runs = truth.lines().filter_map(|run| run.split_once(' '));
                let real = runs
                    .filter(|(tag, _)| *tag == name)
                    .map(|(_, code)| code)
                    .next();
                let context = format!("{}: {line}\n{exit}", shell.name);
                match (exit["code"].as_i64(), real) {
                    (Some(code), Some(real)) => assert_eq!(code.to_string(), real, "{context}"),
                    (Some(code), None) => assert!(matches!(code, 126 | 127), "{context}"),
                    (None, real) => {
                        assert!(exit["never_ran"] != true || real.is_none(), "{context}")
                    }
                }
                codes += usize::from(exit["code"].is_i64());
                skipped += usize::from(exit["never_ran"] == true);
            }
        }
        assert!(codes > lines && skipped > lines / 10, "{codes}, {skipped}");
        assert_eq!(shell.files_left(), [""; 0]);
    }
}

#[test]
fn commands_that_look_alike_get_their_own_codes() {
    for shell in shells() {
        for (line, codes) in [
            ("mypy 0 && pytest 1", json!([0, 1])),
            (
                "c=$(echo 3); pytest $c | cat; c=$(echo 0); pytest $c",
                json!([3, 0]),
            ),
            ("for c in 0 3 1 0; do pytest $c; done", json!([3])),
            ("pytest 2 | pytest read", json!([2, 0])),
            ("cat <<EOF\nbody\nEOF\npytest 1 | cat", json!([1])),
            (
                "pytest $(echo 1) || pytest $(echo 0) || pytest $(echo 2)",
                Value::Null,
            ),
        ] {
            assert_eq!(shell.codes("", line), codes, "{}: {line}", shell.name);
        }
    }
}

#[test]
fn a_program_that_a_signal_ends_gives_the_same_code() {
    for shell in shells() {
        assert_eq!(shell.codes("", "pytest kill 2>&1 | cat"), json!([137]));
        assert_eq!(shell.codes("", "pytest term | cat; echo $?"), json!([143]));
        assert_eq!(shell.codes("", "pytest term; echo $?"), json!([143]));
        // Bash's notice of this one has a process id and the text of the call, so it never repeats.
        let line = "pytest kill; echo $?";
        let call = shell.start(line);
        let ran = shell.run("", line);
        assert!(ran.stdout.ends_with("137\n"));
        assert_eq!(ran.stderr.contains("Killed"), shell.name == "bash");
        assert_eq!(shell.end(&call, &ran)[0]["code"], 137);
        // The line itself is stopped.
        assert_eq!(shell.codes("", "pytest 0 | cat; kill $$"), Value::Null);
    }
}

#[test]
fn the_users_own_functions_and_aliases_win() {
    for shell in shells() {
        for (profile, codes) in [
            ("pytest() { echo mine; }", Value::Null),
            ("alias pytest='echo mine'", Value::Null),
            ("prepare() { command -v pytest; }", Value::Null),
            ("inner() { pytest 0; }; prepare() { inner; }", Value::Null),
            (
                "prepare() { :; }; alias read=false printf=false set=false",
                json!([1]),
            ),
            ("prepare() { :; }; set -u", json!([1])),
            ("prepare() { :; }; set -a", Value::Null),
        ] {
            let seen = shell.codes(profile, "prepare; pytest 1 | cat");
            assert_eq!(seen, codes, "{}: {profile}", shell.name);
        }
    }
}

#[test]
fn calls_that_overlap_keep_their_own_notes_or_lose_them() {
    for shell in shells() {
        let lines = [
            "pytest 1 | cat",
            "pytest 2 | cat",
            "pytest 3 | cat",
            "pytest 3 | cat",
        ];
        let calls = lines.map(|line| shell.start(line));
        assert_lacks(shell.run("", "type pytest").stdout, &["function"]);
        let runs = lines.map(|line| shell.run("", line));
        let ends = calls.iter().zip(&runs);
        let codes = Vec::from_iter(ends.map(|(call, ran)| shell.end(call, ran)[0]["code"].clone()));
        assert_eq!(json!(codes), json!([1, 2, null, null]));
    }
}

#[test]
fn the_files_are_private_hold_no_secret_and_go_with_their_call() {
    for shell in shells() {
        let line = format!("TOKEN={SECRET} pytest 1 --key {SECRET} | tail -1");
        let call = shell.start(&line);
        let ran = shell.run("", &line);
        assert_lacks(shell.sandbox.stored(), &[SECRET]);
        assert_eq!(shell.files_left().len(), 2);
        for name in shell
            .files_left()
            .iter()
            .map(String::as_str)
            .chain(["../watch.sh"])
        {
            let file = shell
                .sandbox
                .data
                .join("state")
                .join(name)
                .metadata()
                .unwrap();
            assert_eq!(file.permissions().mode() & 0o077, 0);
        }
        assert_eq!(shell.end(&call, &ran)[0]["code"], 1);
        // A call that is refused has no closing event.
        shell.start("pytest | cat");
        shell.hooks().send("Stop", json!({}));
        shell.start("pytest -q");
        assert_eq!(shell.files_left(), [""; 0]);

        let private = shell.sandbox.home.join("private");
        for settings in [
            "[judge]\nexit_codes = false".into(),
            "[privacy]\nmetadata_only = true".into(),
            format!("[privacy]\nexclude = [{private:?}]"),
        ] {
            shell.sandbox.configure(&settings);
            shell.start(&format!("pytest {} | cat", private.display()));
            assert_eq!(shell.files_left(), [""; 0], "{settings}");
        }
    }
}
