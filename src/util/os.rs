//! The few things that the standard library cannot do. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C or a request to terminate has arrived since [`defer_interrupts`].
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A variable's value. An empty one counts as not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The id and name of each process above this one, nearest first. Empty where there is no `/proc`.
pub fn ancestors() -> impl Iterator<Item = (u32, String)> {
    fn status(pid: u32) -> Option<(String, u32)> {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        Some((
            name.to_owned(),
            rest.split_whitespace().nth(1)?.parse().ok()?,
        ))
    }
    let mut next = status(std::process::id()).map(|(_, parent)| parent);
    std::iter::from_fn(move || {
        let pid = next?;
        let (name, parent) = status(pid)?;
        next = Some(parent);
        Some((pid, name))
    })
}

/// Swaps two folders. On Linux there is no moment at which either is missing.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::CString;
        let (a, b) = (
            CString::new(a.as_os_str().as_encoded_bytes())?,
            CString::new(b.as_os_str().as_encoded_bytes())?,
        );
        // SAFETY: both pointers are to live strings that end in NUL.
        if unsafe {
            libc::syscall(
                libc::SYS_renameat2,
                libc::AT_FDCWD,
                a.as_ptr(),
                libc::AT_FDCWD,
                b.as_ptr(),
                libc::RENAME_EXCHANGE,
            )
        } == 0
        {
            return Ok(());
        }
    }
    let aside = a.with_extension("aside");
    std::fs::rename(a, &aside)?;
    std::fs::rename(b, a).inspect_err(|_| drop(std::fs::rename(&aside, a)))?;
    std::fs::rename(&aside, b)
}

pub use platform::{Stdin, defer_interrupts, survive_file_size_limit};

#[cfg(unix)]
mod platform {
    use super::*;

    /// Standard input, read with a deadline.
    #[derive(Default)]
    pub struct Stdin(());

    impl Stdin {
        /// Appends what is ready to the buffer's spare capacity. Returns 0 at the end of input.
        pub fn read(&mut self, buffer: &mut Vec<u8>, deadline: Instant) -> io::Result<usize> {
            let wait = deadline
                .saturating_duration_since(Instant::now())
                .as_millis() as i32;
            let mut stdin = libc::pollfd {
                fd: 0,
                events: libc::POLLIN,
                revents: 0,
            };
            // SAFETY: the pointer is to one live `pollfd`, and the count is one.
            match unsafe { libc::poll(&mut stdin, 1, wait) } {
                0 => return Err(io::ErrorKind::TimedOut.into()),
                ..0 => return Err(io::Error::last_os_error()),
                _ => {}
            }
            let spare = buffer.spare_capacity_mut();
            // SAFETY: the kernel writes at most `spare.len()` bytes, into memory that the vector owns.
            let count = unsafe { libc::read(0, spare.as_mut_ptr().cast(), spare.len()) };
            let count = usize::try_from(count).map_err(|_| io::Error::last_os_error())?;
            // SAFETY: the kernel has just initialised those bytes.
            unsafe { buffer.set_len(buffer.len() + count) };
            Ok(count)
        }
    }

    /// Makes a write past `ulimit -f` fail like any other write, instead of killing the process.
    pub fn survive_file_size_limit() {
        // SAFETY: ignoring a signal runs none of our code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    /// Turns Ctrl-C and requests to terminate into a flag, so that work can be undone first.
    pub fn defer_interrupts() {
        extern "C" fn note(_: libc::c_int) {
            INTERRUPTED.store(true, Ordering::Relaxed);
        }
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the handler only stores to an atomic, which is safe in a signal.
            unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;
    use std::io::Read;
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

    /// Standard input, read with a deadline. Pipes cannot be polled here, so a thread does the waiting.
    pub struct Stdin(Receiver<Vec<u8>>);

    impl Default for Stdin {
        fn default() -> Self {
            let (sender, receiver) = mpsc::sync_channel(1);
            std::thread::spawn(move || {
                let mut chunk = vec![0; 64 << 10];
                while let Ok(count @ 1..) = io::stdin().read(&mut chunk)
                    && sender.send(chunk[..count].to_vec()).is_ok()
                {}
            });
            Self(receiver)
        }
    }

    impl Stdin {
        /// Appends what is ready to the buffer. Returns 0 at the end of input.
        pub fn read(&mut self, buffer: &mut Vec<u8>, deadline: Instant) -> io::Result<usize> {
            match self
                .0
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(chunk) => io::Write::write(buffer, &chunk),
                Err(RecvTimeoutError::Disconnected) => Ok(0),
                Err(RecvTimeoutError::Timeout) => Err(io::ErrorKind::TimedOut.into()),
            }
        }
    }

    pub fn survive_file_size_limit() {}

    pub fn defer_interrupts() {}
}
