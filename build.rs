//! Linker flags that shorten start-up on Linux, where loading takes most of a hook's time.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let native = var("HOST") == var("TARGET")
        && var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu"));
    if !native
        || var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
    {
        return;
    }
    // At a fixed address nothing is relocated, which saves a page fault for each page of constant
    // data.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder linked in, libgcc_s is one library less to load.
    let unwinder = Command::new("cc")
        .arg("-print-file-name=libgcc_eh.a")
        .output();
    if unwinder
        .is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file())
    {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}
