//! The npm package, as a command and as a plugin, served by a registry on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::installs::assert_records;
use crate::rig::Rig;
use crate::support::transcript::Transcript;
use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NODE: [&str; 3] = ["node", "npm", "npx"];

/// The platform's folder in the package.
fn platform() -> String {
    format!("Linux-{}", std::env::consts::ARCH)
}

/// The package, with the binary under test beside a stand-in for each other kind of platform.
static TARBALL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let binaries = sandbox.home.join("binaries");
    for other in ["Darwin-arm64/sesslog", "MINGW64_NT-10.0-x86_64/sesslog.exe"] {
        sandbox.write(binaries.join(other), format!("#!/bin/sh\necho {other}\n"));
    }
    let binary = sandbox.write(binaries.join(platform()).join("sesslog"), "");
    let tool = |program: &str, args: &[&Path]| {
        let mut command = sandbox.command(program);
        command.env("PATH", "/usr/bin:/bin:/usr/local/bin");
        run(command.args(args), "").ok()
    };
    // Debug information would only slow the packing.
    tool("strip", &[SESSLOG.as_ref(), "-o".as_ref(), &binary]);
    let script = format!("{REPOSITORY}/scripts/npm-package");
    fs::read(tool(&script, &[&binaries, &sandbox.home]).trim()).unwrap()
});

/// Gives the sandbox npm, and a registry that has only our package.
fn provide_npm(sandbox: &Sandbox) {
    sandbox.provide(&NODE);
    sandbox.provide(&["sh"]);
    LazyLock::force(&TARBALL);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    sandbox.write(
        ".npmrc",
        format!("registry={url}\naudit=false\nupdate-notifier=false\nyes=true\n"),
    );
    let manifest = fs::read(format!("{REPOSITORY}/npm/package.json")).unwrap();
    let release = merged(
        serde_json::from_slice(&manifest).unwrap(),
        json!({ "version": VERSION, "dist": { "tarball": format!("{url}/sesslog.tgz") } }),
    );
    let index = json!({
        "name": "sesslog",
        "dist-tags": { "latest": VERSION },
        "versions": { VERSION: release },
    });
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let _ = serve(stream, &index);
        }
    });
}

fn serve(mut stream: TcpStream, index: &Value) -> std::io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let index = index.to_string();
    let (status, body): (_, &[u8]) = match head.first().and_then(|line| line.split(' ').nth(1)) {
        Some("/sesslog") => ("200 OK", index.as_bytes()),
        Some("/sesslog.tgz") => ("200 OK", &TARBALL),
        _ => ("404 Not Found", b""),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
    )?;
    stream.write_all(body)
}

/// Whatever works after this needs neither Node nor npx's cache.
fn remove_npm(sandbox: &Sandbox) {
    for program in NODE {
        fs::remove_file(sandbox.home.join("bin").join(program)).unwrap();
    }
    let cache = sandbox.home.join(".npm");
    if cache.exists() {
        fs::remove_dir_all(cache).unwrap();
    }
}

fn npx(sandbox: &Sandbox, args: &[&str]) -> Ran {
    run(sandbox.command("npx").arg("sesslog").args(args), "")
}

/// Puts `sesslog` on the sandbox's PATH, and returns the package's folder.
fn install_globally(sandbox: &Sandbox) -> PathBuf {
    provide_npm(sandbox);
    let mut npm = sandbox.command("npm");
    npm.args(["install", "--global", "sesslog", "--prefix"]);
    run(npm.arg(&sandbox.home), "").ok();
    sandbox.home.join("lib/node_modules/sesslog")
}

fn start_session(mut launcher: Command) -> Ran {
    let event =
        json!({ "hook_event_name": "SessionStart", "source": "startup", "session_id": "a" });
    run(launcher.arg("hook"), event.to_string())
}

#[test]
#[ignore = "needs .ci/real"]
fn npx_reads_a_newcomers_history_and_installs_a_plugin_that_outlives_it() {
    let rig = Rig::new("claude");
    let sandbox = &rig.sandbox;
    provide_npm(sandbox);
    Transcript::new("before", "/demo/shop", 1)
        .user("Fix the cart")
        .fails("pytest", "1 failed in 0.8s")
        .says("All tests pass.")
        .save(sandbox);
    assert_has(npx(sandbox, &["claims"]).ok(), &["1 contradicted"]);
    assert!(!sandbox.data.exists(), "reading wrote something");

    let advice = npx(sandbox, &["install"]).ok();
    remove_npm(sandbox);
    assert_records(&rig);
    assert_has(&advice, &["/bin to PATH"]);
    let doctor = advice.split('`').nth(1).unwrap();
    assert_has(
        run(sandbox.command("sh").args(["-c", doctor]), "").ok(),
        &["✓ claude last session"],
    );
}

#[test]
#[ignore = "needs .ci/real"]
fn a_marketplace_entry_of_source_npm_records_and_can_be_replaced_or_removed() {
    let rig = Rig::new("claude");
    let sandbox = &rig.sandbox;
    provide_npm(sandbox);
    let entry = json!({ "name": "sesslog", "source": { "source": "npm", "package": "sesslog" } });
    sandbox.write(
        "team/.claude-plugin/marketplace.json",
        json!({ "name": "team", "owner": { "name": "team" }, "plugins": [entry] }).to_string(),
    );
    let marketplace = sandbox.home.join("team");
    rig.plugin(&["marketplace", "add", marketplace.to_str().unwrap()]);
    let listed = || rig.plugin(&["list", "--json"]);

    rig.plugin(&["install", "sesslog@team"]);
    assert_has(sandbox.run(&["uninstall"]).ok(), &["Removed from Claude"]);
    assert_lacks(listed(), &["sesslog@"]);

    rig.plugin(&["install", "sesslog@team"]);
    remove_npm(sandbox);
    assert_records(&rig);
    sandbox.run(&["doctor"]).ok();

    sandbox.run(&["install"]).ok();
    let plugins = listed();
    assert_has(&plugins, &["sesslog@sesslog"]);
    assert_lacks(&plugins, &["sesslog@team"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn the_command_passes_on_arguments_streams_exit_codes_and_signals() {
    let sandbox = Sandbox::new();
    let package = install_globally(&sandbox);
    assert_has(
        start_session(sandbox.command("sesslog")).ok(),
        &["session_id: a"],
    );
    assert_lacks(
        run(sandbox.command("sesslog").arg("install"), "").ok(),
        &["/bin to PATH"],
    );

    let binary = package.join("native").join(platform()).join("sesslog");
    let pretend = |body: &str| sandbox.script(binary.to_str().unwrap(), body);
    pretend(r#"/bin/cat; printf '[%s]' "$@" >&2; exit 7"#);
    let ran = run(sandbox.command("sesslog").args(["a b", "", "$x"]), "é\0\n");
    assert_eq!(
        (ran.code, &*ran.stdout, &*ran.stderr),
        (Some(7), "é\0\n", "[a b][][$x]")
    );

    pretend("echo $$; exec /bin/sleep 600");
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let mut command = sandbox.command("sesslog");
        let mut launcher = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(launcher.stdout.take().unwrap()).lines();
        let child = Path::new("/proc").join(lines.next().unwrap().unwrap());
        let kill = format!("kill -{signal} {}", launcher.id());
        run(sandbox.command("sh").args(["-c", &kill]), "").ok();
        assert_eq!(Watchdog::new(launcher).wait().signal(), Some(signal));
        assert!(!child.exists(), "the binary still runs");
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn a_plugin_from_git_uses_the_global_package_without_node() {
    let sandbox = Sandbox::new();
    install_globally(&sandbox);
    remove_npm(&sandbox);
    let launcher = sandbox.command(format!("{REPOSITORY}/bin/sesslog"));
    assert_has(start_session(launcher).ok(), &["session_id: a"]);
}

#[test]
#[ignore = "needs .ci/real"]
fn a_platform_with_no_binary_is_named_and_its_hooks_still_succeed() {
    let sandbox = Sandbox::new();
    let package = install_globally(&sandbox);
    sandbox.provide(&["dd"]);
    for other in ["native/Darwin-arm64/sesslog", "bin/sesslog.exe"] {
        run(&mut sandbox.command(package.join(other)), "").ok();
    }
    fs::remove_dir_all(package.join("native").join(platform())).unwrap();
    let missing = format!("binary for {}", platform());
    let message = [&*missing, "cargo install"];
    assert_has(run(&mut sandbox.command("sesslog"), "").fails(1), &message);
    let launcher = sandbox.command(package.join("bin/sesslog"));
    assert_has(&start_session(launcher).json()["systemMessage"], &message);
}
