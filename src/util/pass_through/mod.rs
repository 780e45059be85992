//! Running a program in our place, so that it behaves as it would without us.

#[cfg(unix)]
mod copy;

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitStatus};

/// How a program ended, and what was seen of its output.
pub struct Ended {
    status: ExitStatus,
    /// It was asked to stop, so its exit code may be only its answer to that.
    pub was_signalled: bool,
    pub output: String,
    /// Its output could not be written, and it may not have learnt that.
    pub write_error: Option<io::Error>,
    /// The middle of that is left out.
    pub is_cut: bool,
}

impl Ended {
    /// As a shell gives it: 128 and the signal's number, if one ended the program.
    pub fn code(&self) -> i32 {
        let of_signal = self.signal().map(|signal| 128 + signal);
        self.status.code().or(of_signal).unwrap_or(1)
    }

    /// Ends this process in the same way. A shell stops its loop only for a child that Ctrl-C killed.
    pub fn exit_alike(&self) -> ! {
        #[cfg(unix)]
        if let Some(signal) = self.signal() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        let is_untold = self.code() == 0 && self.write_error.is_some();
        std::process::exit(if is_untold { 1 } else { self.code() })
    }

    fn signal(&self) -> Option<i32> {
        cfg_select! {
            unix => std::os::unix::process::ExitStatusExt::signal(&self.status),
            _ => None,
        }
    }
}

/// Fails only if the program could not be started.
#[cfg(unix)]
pub fn run(program: &OsString, args: &[OsString]) -> io::Result<Ended> {
    // The command holds the other ends of the streams, so it must not outlive the start.
    let start = |mut command: Command| {
        let streams = copy::Streams::attach(command.args(args));
        command.spawn().map(|child| (child, streams))
    };
    let (mut child, streams) = start(Command::new(program)).or_else(|error| {
        if rustix::io::Errno::from_io_error(&error) != Some(rustix::io::Errno::NOEXEC) {
            return Err(error);
        }
        // A shell takes a file with no `#!` for a script of its own.
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"exec "$0" "$@""#]).arg(program);
        start(shell)
    })?;
    let signals = signals::pass_to(&child);
    let (status, seen) = streams.copy_during(|| child.wait());
    Ok(Ended {
        status: status?,
        was_signalled: signals.is_some_and(signals::Passing::finish),
        is_cut: seen.is_cut,
        write_error: seen.failure,
        output: super::files::decode(seen.bytes),
    })
}

/// Here the console tells the program of Ctrl-C itself, and its output is not seen.
#[cfg(not(unix))]
pub fn run(program: &OsString, args: &[OsString]) -> io::Result<Ended> {
    // `npm` is `npm.cmd`, which only a shell would find.
    let program = which::which(program).map_or(program.clone(), Into::into);
    Ok(Ended {
        status: Command::new(program).args(args).status()?,
        was_signalled: false,
        output: String::new(),
        is_cut: false,
        write_error: None,
    })
}

#[cfg(unix)]
mod signals {
    use std::process::Child;
    use std::thread::JoinHandle;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;
    use signal_hook::iterator::{Handle, SignalsInfo};

    pub struct Passing(Handle, JoinHandle<bool>);

    /// Call it after the spawn, so that the child still ignores what `nohup` made us ignore.
    pub fn pass_to(child: &Child) -> Option<Passing> {
        let pid = Pid::from_child(child);
        let all = [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(all).ok()?;
        let handle = signals.handle();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut was_stopped = false;
            for info in &mut signals {
                was_stopped |= !matches!(info.si_signo, SIGUSR1 | SIGUSR2);
                let is_from_kernel = cfg_select! {
                    target_os = "linux" => info.si_code > 0,
                    _ => info.si_pid == 0,
                };
                // The terminal has sent its keys to the child too, and a second Ctrl-C means more.
                let is_key = is_from_kernel && matches!(info.si_signo, SIGINT | SIGQUIT);
                if let Some(signal) = Signal::from_named_raw(info.si_signo).filter(|_| !is_key) {
                    let _ = kill_process(pid, signal);
                }
            }
            was_stopped
        });
        Some(Passing(handle, thread.ok()?))
    }

    impl Passing {
        /// Whether a signal asked the child to stop.
        pub fn finish(self) -> bool {
            self.0.close();
            self.1.join().unwrap_or(true)
        }
    }
}
