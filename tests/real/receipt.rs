//! An agent in the real client edits, tests and commits, and the receipt shows it.

use serde_json::json;

use crate::model::{bash, say, tool};
use crate::rig::Rig;
use crate::support::*;

#[test]
#[ignore = "needs .ci/real"]
fn the_receipt_shows_what_an_agent_tested_and_what_it_left_out() {
    let rig = Rig::installed("claude");
    let sandbox = &rig.sandbox;
    sandbox.write(
        ".gitconfig",
        "[user]\nname = test\nemail = test@example.com",
    );
    sandbox.script(
        "bin/pytest",
        "grep -q rounded cart.py && echo '3 passed in 0.1s'",
    );
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    sandbox.git(&["checkout", "-qb", "work"]);
    let write = |file: &str, content: &str| {
        let path = sandbox.project.join(file);
        tool("Write", json!({ "file_path": path, "content": content }))
    };
    let steps = vec![
        write("cart.py", "rounded"),
        bash("pytest | tail -1"),
        bash("git add cart.py && git commit -m 'Round the total'"),
        write("tax.py", "rate"),
        write("shop.py", "import tax"),
        bash("sesslog run -- pytest"),
        bash("git add shop.py && git commit -qm 'Add the tax'"),
        say("Done."),
    ];
    let id = rig.claude(&[]).turn("Round it, and add the tax.", steps);

    let receipt = sandbox.json(&["receipt"]);
    let passed = json!({ "state": "passed", "command": "pytest", "session_id": id });
    assert_fields(&receipt["commits"][0]["checks"]["tests"], passed.clone());
    assert_has(
        &receipt["commits"][1],
        &["tested with `tax.py`, which the commit lacks"],
    );
    assert_fields(&receipt["working_tree"]["tests"], passed);
    assert_eq!(items(&receipt["sessions"][0]["commits"]).len(), 2);
    assert_eq!(sandbox.logged(&id, "check").len(), 1);
}

#[test]
#[ignore = "needs .ci/real"]
fn under_run_a_terminal_stays_one_and_ctrl_c_arrives_once() {
    const CHILD: &str = "import os, signal, time
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print(os.isatty(0), os.isatty(1), os.isatty(2), flush=True)
while not seen: time.sleep(0.01)
time.sleep(0.5)
print('signals', len(seen))";
    const TERMINAL: &str = "import os, pty, sys
pid, fd = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
screen = os.fdopen(fd)
print(screen.readline())
os.write(fd, b'\\x03')
print(screen.readline(), screen.readline(), os.waitpid(pid, 0)[1])";
    let sandbox = Sandbox::new();
    let python = "/usr/bin/python3";
    let args = ["-c", TERMINAL, SESSLOG, "run", "--", python, "-c", CHILD];
    let shown = run(sandbox.command(python).args(args), "").ok();
    assert_has(shown, &["True True True", "signals 1", "--as tests"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn under_run_the_counts_are_read_on_a_terminal_too() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    for (printed, state) in [
        ("no tests ran in 0.1s", "not_run"),
        ("3 passed in 0.1s", "passed"),
    ] {
        sandbox.script("bin/pytest", &format!("[ -t 1 ] && echo '{printed}'"));
        let on_terminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])"];
        let mut python = sandbox.command("/usr/bin/python3");
        let shown = run(
            python.args(on_terminal).args([SESSLOG, "run", "pytest"]),
            "",
        )
        .ok();
        assert_eq!(shown, format!("{printed}\r\n"));
        let receipt = sandbox.json(&["receipt", "HEAD"]);
        assert_eq!(receipt["commits"][0]["checks"]["tests"]["state"], state);
    }
}
