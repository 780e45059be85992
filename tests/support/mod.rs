//! A sealed place to run sesslog in: a cleared environment, a scratch HOME and its own PATH.
#![allow(dead_code, reason = "each test program uses its own part")]

mod programs;
#[cfg(unix)]
pub mod shell;
pub mod transcript;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};
use wait_timeout::ChildExt;

pub const SESSLOG: &str = env!("CARGO_BIN_EXE_sesslog");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const SESSION_LOG: &str = "mcp__plugin_sesslog_sesslog__session_log";
/// A folder's name with characters that some shell gives a meaning.
pub const AWKWARD_NAME: &str = if cfg!(windows) {
    "O'Brien & Co (x86) é"
} else {
    "O'Brien & \"Co\" (x86) [1] $HOME `id` é"
};
pub const SECRET: &str = concat!("ghp_", "Zq7Xk2Lm9Pw4Rt6Vy8Bn3Cd5Ef1Gh0Ij2Kl4");

pub struct Sandbox {
    pub home: PathBuf,
    pub project: PathBuf,
    pub data: PathBuf,
    _root: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Checks the exit code, and returns all that was printed.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self.stdout + &self.stderr
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    // What any pipe can hold is there before the start. The hook waits only so long for its input,
    // and on a busy machine a writing thread can be later than that.
    let input = input.as_ref();
    let (first, rest) = input.split_at(input.len().min(4096));
    let (source, mut stdin) = std::io::pipe().unwrap();
    stdin.write_all(first).unwrap();
    let child = command
        .stdin(source)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The command's copy of the pipe would block the writer if the child stopped reading.
    command.stdin(Stdio::null());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(rest));
        child.wait_with_output().unwrap()
    });
    Ran {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Waits for a child on another thread, and kills it if it is stuck, so that a test fails instead
/// of hanging. The limit is far too long to be a test of speed.
pub struct Watchdog(JoinHandle<Option<ExitStatus>>);

impl Watchdog {
    const LIMIT: Duration = Duration::from_secs(120);

    pub fn new(mut child: Child) -> Self {
        Self(std::thread::spawn(move || {
            let status = child.wait_timeout(Self::LIMIT).unwrap();
            if status.is_none() {
                child.kill().unwrap();
                child.wait().unwrap();
            }
            status
        }))
    }

    pub fn is_running(&self) -> bool {
        !self.0.is_finished()
    }

    #[track_caller]
    pub fn wait(self) -> ExitStatus {
        self.0.join().unwrap().expect("the child never exited")
    }
}

impl Sandbox {
    pub fn new() -> Self {
        // Not in the system's temporary folder, where Codex will not set up its helpers.
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let home = std::path::absolute(root.path().join("First Last")).unwrap();
        let sandbox = Self {
            project: home.join("project"),
            data: home.join(".local").join("share").join("sesslog"),
            home,
            _root: root,
        };
        // It also keeps git from finding this project's own repository above.
        fs::create_dir_all(sandbox.home.join("bin")).unwrap();
        fs::create_dir_all(&sandbox.project).unwrap();
        if programs::has_git() {
            sandbox.git(&["init", "-q", "-b", "main"]);
        } else {
            sandbox.write("project/.git/HEAD", "ref: refs/heads/main\n");
        }
        sandbox
    }

    /// PATH is the sandbox's own, so no client on this machine can be found.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.system_variables())
            .env("TZ", "UTC")
            .current_dir(&self.project);
        command
            .env("SESSLOG_DIR", &self.data)
            .env("SESSLOG_CONFIG", self.home.join("config.toml"));
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        #[cfg(unix)]
        self.provide(&["git"]);
        run(
            self.command("git")
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(args),
            "",
        )
        .ok()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        run(self.command(SESSLOG).args(args), "")
    }

    pub fn json(&self, args: &[&str]) -> Value {
        run(self.command(SESSLOG).args(args).arg("--json"), "").json()
    }

    /// Writes a file below HOME.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        // Spelt with this platform's separator, as sesslog prints it.
        let path: PathBuf = self.home.join(path).components().collect();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The MCP server's replies. Its own environment is stale after /clear, and must not be believed.
    pub fn mcp(&self, requests: &[String]) -> Vec<Value> {
        let mut server = self.command(SESSLOG);
        server.arg("mcp").current_dir(&self.home);
        server.env("CLAUDE_CODE_SESSION_ID", "stale");
        let replies = run(&mut server, requests.join("\n")).ok();
        let replies = replies.lines();
        replies
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn configure(&self, toml: &str) {
        self.write("config.toml", toml);
    }

    pub fn log_path(&self, id: &str) -> PathBuf {
        self.data.join("sessions").join(format!("{id}.jsonl"))
    }

    pub fn installed_binary(&self) -> PathBuf {
        let name = format!("sesslog{}", std::env::consts::EXE_SUFFIX);
        self.data.join("plugin").join("bin").join(name)
    }

    /// How many folders an install has left beside the plugin.
    pub fn spare_plugins(&self) -> usize {
        let entries = fs::read_dir(&self.data).unwrap().flatten();
        let names = entries.map(|entry| entry.file_name().into_string().unwrap());
        names.filter(|name| name.starts_with("plugin.")).count()
    }

    /// The lines of a session's log that are of one kind, or all for "".
    pub fn logged(&self, id: &str, event: &str) -> Vec<Value> {
        let log = fs::read_to_string(self.log_path(id)).unwrap_or_default();
        log.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| event.is_empty() || line["event"] == event)
            .collect()
    }

    /// Everything in the data folder, as one text.
    pub fn stored(&self) -> String {
        walkdir::WalkDir::new(&self.data)
            .into_iter()
            .flatten()
            .filter_map(|entry| fs::read_to_string(entry.path()).ok())
            .collect()
    }

    /// A session that has started, driven through the hook.
    pub fn session(&self, id: &'static str) -> Hooks<'_> {
        let hooks = Hooks {
            sandbox: self,
            id,
            common: json!({ "session_id": id, "cwd": self.project }),
        };
        hooks.send("SessionStart", json!({ "source": "startup" }));
        hooks
    }
}

pub struct Hooks<'a> {
    pub sandbox: &'a Sandbox,
    pub id: &'static str,
    /// The fields of every payload.
    pub common: Value,
}

pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().cloned().unwrap());
    base
}

impl<'a> Hooks<'a> {
    pub fn with(&self, fields: Value) -> Hooks<'a> {
        Hooks {
            common: merged(self.common.clone(), fields),
            ..*self
        }
    }

    pub fn payload(&self, event: &str, fields: Value) -> String {
        merged(
            merged(self.common.clone(), json!({ "hook_event_name": event })),
            fields,
        )
        .to_string()
    }

    /// Returns the hook's reply: JSON, a string if it was plain text, or null.
    pub fn send(&self, event: &str, fields: Value) -> Value {
        let ran = run(
            self.sandbox.command(SESSLOG).arg("hook"),
            self.payload(event, fields),
        );
        assert_eq!(ran.stderr, "");
        let reply = ran.ok();
        serde_json::from_str(&reply).unwrap_or(if reply.is_empty() {
            Value::Null
        } else {
            reply.into()
        })
    }

    pub fn prompt(&self, text: &str) -> Value {
        self.send("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// Returns the call's id.
    pub fn bash(&self, command: &str, exit_code: i32, output: &str) -> String {
        let call = call("Bash", json!({ "command": command }));
        self.bash_ended(&call, exit_code, output);
        call["tool_use_id"].as_str().unwrap().into()
    }

    pub fn bash_ended(&self, call: &Value, exit_code: i32, output: &str) {
        match exit_code {
            0 => self.send(
                "PostToolUse",
                merged(
                    call.clone(),
                    json!({ "tool_response": { "stdout": output } }),
                ),
            ),
            _ => self.send(
                "PostToolUseFailure",
                merged(
                    call.clone(),
                    json!({ "error": format!("Exit code {exit_code}\n{output}") }),
                ),
            ),
        };
    }

    pub fn edit(&self) -> Value {
        self.send(
            "PostToolUse",
            call(
                "Edit",
                json!({ "file_path": self.sandbox.project.join("app.py") }),
            ),
        )
    }

    /// Runs sesslog as the session's own shell would.
    pub fn run(&self, args: &[&str], input: &str) -> Ran {
        let cwd = self.common["cwd"]
            .as_str()
            .map(Path::new)
            .filter(|cwd| cwd.is_dir())
            .unwrap_or(&self.sandbox.project);
        run(
            self.sandbox
                .command(SESSLOG)
                .args(args)
                .env("CLAUDE_CODE_SESSION_ID", self.id)
                .current_dir(cwd),
            input,
        )
    }

    /// `sesslog log` with these flags. Returns the verdict on a pass.
    pub fn log(&self, flags: &str) -> Value {
        self.run(
            &["log", "--json"]
                .into_iter()
                .chain(flags.split(' '))
                .collect::<Vec<_>>(),
            "",
        )
        .json()["evidence"]
            .take()
    }
}

/// The fields of a call with an id of its own.
pub fn mcp_request(tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string()
}

pub fn call(tool: &str, input: Value) -> Value {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    json!({
        "tool_name": tool,
        "tool_input": input,
        "tool_use_id": format!("toolu_{:05}", NEXT.fetch_add(1, Ordering::Relaxed)),
    })
}

/// One field of each item.
pub fn column<'a>(items: impl IntoIterator<Item = &'a Value>, field: &str) -> Value {
    items.into_iter().map(|item| item[field].clone()).collect()
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// Checks the fields that `expected` names, and no others.
#[track_caller]
pub fn assert_fields(actual: &Value, expected: Value) {
    let picked: Value = expected
        .as_object()
        .unwrap()
        .keys()
        .map(|name| (name.clone(), actual[name].clone()))
        .collect();
    assert_eq!(picked, expected, "in {actual:#}");
}

#[track_caller]
pub fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts
        .iter()
        .for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts
        .iter()
        .for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}
