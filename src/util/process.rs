//! Running another program with a time limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use wait_timeout::ChildExt;

use super::{files, os, text};

/// How often a wait checks for Ctrl-C.
const INTERRUPT_CHECK: Duration = Duration::from_millis(20);

/// Runs a program to its end and returns its stdout. Kills it at the timeout, or at Ctrl-C.
pub fn run(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    // Files, unlike pipes, cannot fill up, or be held open by a process that the child leaves.
    let mut stdin = tempfile::tempfile()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let status = wait(&mut child, Instant::now() + timeout)?;
    let stdout = read_back(stdout)?;
    let stderr = read_back(stderr)?;
    ensure!(
        status.success(),
        "{} ({status})",
        text::line(&format!("{stdout} {stderr}"), 400)
    );
    Ok(stdout)
}

fn wait(child: &mut Child, deadline: Instant) -> Result<ExitStatus> {
    while !os::interrupted() && Instant::now() < deadline {
        if let Some(status) = child.wait_timeout(INTERRUPT_CHECK)? {
            return Ok(status);
        }
    }
    child.kill()?;
    child.wait()?;
    ensure!(!os::interrupted(), "interrupted");
    bail!("timed out")
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(files::decode(bytes))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, timeout: Duration) -> Result<String, String> {
        let mut command = Command::new("/bin/sh");
        command.env_clear().args(["-c", script]);
        run(&mut command, "in\n", timeout).map_err(|error| error.to_string())
    }

    #[test]
    fn returns_stdout_or_says_why_not() {
        let long = Duration::from_secs(60);
        assert_eq!(shell("read x; echo $x", long).unwrap(), "in\n");
        assert_eq!(
            shell("echo no >&2; exit 3", long).unwrap_err(),
            "no (exit status: 3)"
        );
        let endless = shell("while :; do :; done", Duration::from_millis(1));
        assert_eq!(endless.unwrap_err(), "timed out");
    }
}
