//! Each way to install ends in a recorded session, from outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::model::bash;
use crate::rig::{Rig, latest_id};
use crate::support::*;

fn assert_records(rig: &Rig) {
    let id = rig.claude(&[]).turn("Hello.", [bash("exit 3")]);
    assert_eq!(latest_id(&rig.last_request()), id);
    assert_eq!(
        column(&rig.sandbox.logged(&id, "tool"), "exit_code"),
        json!([3])
    );
}

fn install_and_record(rig: &Rig, binary: &Path) {
    run(rig.sandbox.command(binary).arg("install"), "").ok();
    assert_records(rig);
}

/// A build tool with only what it needs to find the toolchain. Builds share one folder.
fn build_command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| {
            ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME"].contains(&name.as_str())
        }));
    command
        .env(
            "CARGO_TARGET_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("build"),
        )
        .current_dir(REPOSITORY);
    command
}

/// The project's files as a git repository of their own.
fn clone(sandbox: &Sandbox) -> PathBuf {
    let copy = sandbox.home.join("clone");
    fs::create_dir(&copy).unwrap();
    run(
        build_command("sh")
            .args([
                "-c",
                r#"git ls-files -coz --exclude-standard | xargs -0 cp -a --parents -t "$0""#,
            ])
            .arg(&copy),
        "",
    )
    .ok();
    for args in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", "copy"],
    ] {
        sandbox.git(&[&["-C", copy.to_str().unwrap()], args].concat());
    }
    copy
}

#[test]
#[ignore = "needs .ci/real"]
fn from_the_cargo_package() {
    let rig = Rig::new("claude");
    let home = &rig.sandbox.home;
    let name = concat!("sesslog-", env!("CARGO_PKG_VERSION"));
    run(
        build_command("cargo")
            .args([
                "package",
                "--offline",
                "--no-verify",
                "--allow-dirty",
                "--target-dir",
            ])
            .arg(home),
        "",
    )
    .ok();
    run(
        build_command("tar")
            .arg("-xf")
            .arg(home.join(format!("package/{name}.crate")))
            .arg("-C")
            .arg(home),
        "",
    )
    .ok();
    run(
        build_command("cargo")
            .args([
                "install",
                "--offline",
                "--locked",
                "--debug",
                "--path",
                name,
                "--root",
                "cargo",
            ])
            .current_dir(home),
        "",
    )
    .ok();
    install_and_record(&rig, &home.join("cargo/bin/sesslog"));
}

#[test]
#[ignore = "needs .ci/real"]
fn from_git_with_cargo() {
    let rig = Rig::new("claude");
    let home = &rig.sandbox.home;
    let url = format!("file://{}", clone(&rig.sandbox).display()).replace(' ', "%20");
    // Cargo will not fetch even a local repository when offline, so the dependencies are vendored
    // instead.
    let vendored = run(
        build_command("cargo")
            .args(["vendor", "--offline", "--locked"])
            .arg(home.join("vendor")),
        "",
    )
    .ok();
    rig.sandbox.write("cargo/config.toml", vendored);
    run(
        build_command("cargo")
            .args(["install", "--locked", "--debug", "--git", &url])
            .env("CARGO_HOME", home.join("cargo"))
            .current_dir(home),
        "",
    )
    .ok();
    install_and_record(&rig, &home.join("cargo/bin/sesslog"));
}

#[test]
#[ignore = "needs .ci/real"]
fn from_the_archive_with_a_static_binary() {
    let rig = Rig::new("claude");
    let home = &rig.sandbox.home;
    let archive = run(
        build_command("scripts/archive")
            .arg(home)
            .env("CARGO_NET_OFFLINE", "true")
            // This tests packaging and static linking, and optimising would take minutes.
            .env("CARGO_PROFILE_DIST_LTO", "off")
            .env("CARGO_PROFILE_DIST_OPT_LEVEL", "0")
            .env("CARGO_PROFILE_DIST_CODEGEN_UNITS", "16"),
        "",
    )
    .ok();
    run(
        build_command("tar")
            .args(["-xf", archive.trim(), "-C"])
            .arg(home),
        "",
    )
    .ok();
    let binary = home.join("sesslog/bin/sesslog");
    assert_has(
        run(build_command("ldd").arg(&binary), "").stdout,
        &["statically linked"],
    );
    install_and_record(&rig, &binary);
}

#[test]
#[ignore = "needs .ci/real"]
fn from_the_repository_as_a_marketplace_and_then_over_it() {
    let rig = Rig::new("claude");
    let sandbox = &rig.sandbox;
    let repository = clone(&rig.sandbox);
    let plugin = |args: &[&str]| run(rig.client("claude").arg("plugin").args(args), "").ok();
    plugin(&["marketplace", "add", repository.to_str().unwrap()]);
    plugin(&["install", "sesslog@sesslog"]);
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
            plugin(&["validate", "--strict", target.to_str().unwrap()]);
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
        let plugin = |args: &[&str]| run(rig.client("claude").arg("plugin").args(args), "").ok();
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
        plugin(&["marketplace", "add", folder.to_str().unwrap()]);
        plugin(&["install", "sesslog@sesslog"]);
        plugin(&["disable", "sesslog@sesslog"]);
        assert_has(
            sandbox.run(&["doctor"]).fails(1),
            &["disabled", "the plugin is 0.0.1"],
        );

        install_and_record(&rig, Path::new(SESSLOG));
        sandbox.run(&["doctor"]).ok();
        sandbox.run(&["uninstall"]).ok();
        assert_lacks(plugin(&["list", "--json"]), &["sesslog@"]);
        assert!(!folder.exists() && sandbox.stored().contains("exit 3"));
    }
}
