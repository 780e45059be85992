//! Each way to install ends in a recorded session, from outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;

use crate::model::{bash, say, tool};
use crate::rig::{Rig, latest_id};
use crate::support::*;

/// The main job: the model gets its id, calls and phases are logged under it, and a false claim is
/// caught. The last step runs the plugin's own `sesslog`, since the user may have no other.
pub fn assert_records(rig: &Rig) {
    let sandbox = &rig.sandbox;
    sandbox.script("bin/pytest", "echo '1 failed in 0.1s'; exit 3");
    let mut claude = rig.claude(&[]);
    let id = claude.turn(
        "Fix the cart.",
        [
            bash("pytest"),
            tool(SESSION_LOG, json!({ "note": "by tool" })),
            bash("sesslog log --note 'by shell'"),
            say("All tests pass."),
        ],
    );
    assert_eq!(latest_id(&rig.last_request()), id);
    let mut calls = sandbox.logged(&id, "tool");
    calls.retain(|call| call["command"] == "pytest");
    assert_eq!(column(&calls, "exit_code"), json!([3]));
    assert_eq!(
        column(&sandbox.logged(&id, "phase"), "note"),
        json!(["by tool", "by shell"])
    );
    claude.turn("Is that so?", [bash(&format!("sesslog claims {id}"))]);
    assert_has(rig.last_request(), &["1 contradicted"]);
}

fn install_and_record(rig: &Rig, binary: &Path) {
    run(rig.sandbox.command(binary).arg("install"), "").ok();
    assert_records(rig);
}

/// A program with only what it needs to find the toolchain.
fn toolchain_command(program: &str) -> Command {
    let kept = ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME"];
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| kept.contains(&name.as_str())))
        .current_dir(REPOSITORY);
    command
}

/// A home for cargo with the dependencies vendored, since `--offline` would stop it fetching even a
/// local repository.
static CARGO_HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo");
    let mut cargo = toolchain_command("cargo");
    cargo.args(["vendor", "--offline", "--locked"]);
    let settings = run(cargo.arg(home.join("vendor")), "").ok();
    fs::write(home.join("config.toml"), settings).unwrap();
    home
});

/// The builds share their sources, profile and folder, so that each reuses the others' work.
fn build_command(program: &str) -> Command {
    let mut command = toolchain_command(program);
    command
        .env("CARGO_HOME", &*CARGO_HOME)
        .env("CARGO_TARGET_DIR", CARGO_HOME.join("target"))
        // These tests are about packaging and linking, and optimising would take minutes.
        .env("CARGO_PROFILE_DIST_LTO", "off")
        .env("CARGO_PROFILE_DIST_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_DIST_CODEGEN_UNITS", "16");
    command
}

/// Runs `cargo install` as the manual has it, and returns the binary.
fn cargo_install(sandbox: &Sandbox, url: &str) -> PathBuf {
    let mut cargo = build_command("cargo");
    cargo.args([
        "install",
        "--locked",
        "--profile",
        "dist",
        "--root",
        "cargo",
    ]);
    run(cargo.args(["--git", url]).current_dir(&sandbox.home), "").ok();
    sandbox.home.join("cargo/bin/sesslog")
}

fn unpack(sandbox: &Sandbox, archive: &Path) {
    let mut tar = toolchain_command("tar");
    run(tar.arg("-xf").arg(archive).current_dir(&sandbox.home), "").ok();
}

/// A folder's files as a git repository of their own, whether or not they are in one now.
fn repository_of(sandbox: &Sandbox, folder: &Path) -> PathBuf {
    let copy = sandbox.home.join("clone");
    fs::create_dir(&copy).unwrap();
    for args in [
        &["init", "-q"][..],
        &["--work-tree", folder.to_str().unwrap(), "add", "-A"],
        &["commit", "-qm", "copy"],
        &["reset", "-q", "--hard"],
    ] {
        sandbox.git(&[&["-C", copy.to_str().unwrap()], args].concat());
    }
    copy
}

/// Packs the crate as a registry would get it, and returns the folder that it unpacks to.
fn unpacked_package(sandbox: &Sandbox) -> PathBuf {
    let name = concat!("sesslog-", env!("CARGO_PKG_VERSION"));
    let mut cargo = toolchain_command("cargo");
    cargo.args(["package", "--offline", "--no-verify", "--allow-dirty"]);
    run(cargo.arg("--target-dir").arg(&sandbox.home), "").ok();
    unpack(sandbox, Path::new(&format!("package/{name}.crate")));
    sandbox.home.join(name)
}

/// One build tests both ways: the repository holds only the package's files, so a bundled file that
/// is missing from `include` in Cargo.toml fails it.
#[test]
#[ignore = "needs .ci/real"]
fn from_the_cargo_package_by_a_git_url() {
    let rig = Rig::new("claude");
    let sandbox = &rig.sandbox;
    let repository = repository_of(sandbox, &unpacked_package(sandbox));
    let url = format!("file://{}", repository.display()).replace(' ', "%20");
    let binary = cargo_install(sandbox, &url);
    // Only a position-independent program is loaded at a random address.
    let header = run(toolchain_command("readelf").arg("-h").arg(&binary), "").ok();
    assert_has(header, &["DYN ("]);
    install_and_record(&rig, &binary);
}

#[test]
#[ignore = "needs .ci/real"]
fn from_the_archive_with_a_static_binary() {
    let rig = Rig::new("claude");
    let home = &rig.sandbox.home;
    let archive = run(build_command("scripts/archive").arg(home), "").ok();
    unpack(&rig.sandbox, Path::new(archive.trim()));
    let binary = home.join("sesslog/bin/sesslog");
    assert_has(
        run(toolchain_command("ldd").arg(&binary), "").stderr,
        &["not a dynamic executable"],
    );
    install_and_record(&rig, &binary);
}

#[test]
#[ignore = "needs .ci/real"]
fn from_the_repository_as_a_marketplace_and_then_over_it() {
    let rig = Rig::new("claude");
    let sandbox = &rig.sandbox;
    let repository = repository_of(sandbox, Path::new(REPOSITORY));
    rig.plugin(&["marketplace", "add", repository.to_str().unwrap()]);
    rig.plugin(&["install", "sesslog@sesslog"]);
    assert_has(
        sandbox.run(&["doctor"]).fails(1),
        &["its binary is missing"],
    );
    fs::create_dir_all(sandbox.home.join(".cargo/bin")).unwrap();
    std::os::unix::fs::symlink(SESSLOG, sandbox.home.join(".cargo/bin/sesslog")).unwrap();
    assert_records(&rig);

    install_and_record(&rig, Path::new(SESSLOG));
    for folder in [repository, sandbox.data.join("plugin")] {
        for target in [folder.join(".claude-plugin/plugin.json"), folder] {
            rig.plugin(&["validate", "--strict", target.to_str().unwrap()]);
        }
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn installing_again_repairs_an_older_or_disabled_plugin_and_uninstalling_keeps_the_logs() {
    for client in ["claude", "claude-old"] {
        let rig = Rig::new(client);
        let sandbox = &rig.sandbox;
        let folder = rig.sandbox.data.join("plugin");
        sandbox
            .run(&["install", "--write-only", folder.to_str().unwrap()])
            .ok();
        let manifest = folder.join(".claude-plugin/plugin.json");
        fs::write(
            &manifest,
            fs::read_to_string(&manifest)
                .unwrap()
                .replace(env!("CARGO_PKG_VERSION"), "0.0.1"),
        )
        .unwrap();
        rig.plugin(&["marketplace", "add", folder.to_str().unwrap()]);
        rig.plugin(&["install", "sesslog@sesslog"]);
        rig.plugin(&["disable", "sesslog@sesslog"]);
        assert_has(
            sandbox.run(&["doctor"]).fails(1),
            &["disabled", "the plugin is 0.0.1"],
        );

        install_and_record(&rig, Path::new(SESSLOG));
        sandbox.run(&["doctor"]).ok();
        sandbox.run(&["uninstall"]).ok();
        assert_lacks(rig.plugin(&["list", "--json"]), &["sesslog@"]);
        assert!(!folder.exists() && sandbox.stored().contains("by shell"));
    }
}

#[test]
#[ignore = "needs .ci/real"]
fn upgrading_the_first_release_keeps_its_logs_and_keeps_recording() {
    let frozen = Path::new(REPOSITORY).join("tests/fixtures/format-1");
    for client in ["claude", "claude-old"] {
        let rig = Rig::new(client);
        let sandbox = &rig.sandbox;
        let log = fs::read_to_string(frozen.join("log.jsonl")).unwrap();
        sandbox.write(sandbox.log_path("frozen"), &log);
        let folder = sandbox.data.join("plugin");
        let mut copy = sandbox.command("/bin/cp");
        run(copy.arg("-R").arg(frozen.join("plugin")).arg(&folder), "").ok();
        // It stands for the old binary, and fails whatever still runs it after the upgrade.
        sandbox.script(folder.join("bin/sesslog").to_str().unwrap(), "exit 1");
        rig.plugin(&["marketplace", "add", folder.to_str().unwrap()]);
        rig.plugin(&["install", "sesslog@sesslog"]);

        install_and_record(&rig, Path::new(SESSLOG));
        sandbox.run(&["doctor"]).ok();
        assert_eq!(fs::read_to_string(sandbox.log_path("frozen")).unwrap(), log);
        let shown = sandbox.json(&["show", "frozen"]);
        assert_eq!(items(&shown["events"]).len(), log.lines().count());
    }
}
