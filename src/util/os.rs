//! Signals, stdin and other things that differ between operating systems.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use serde::{Serialize, Serializer};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether Ctrl-C or a request to terminate has arrived since [`defer_interrupts`].
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// An environment variable's value. An empty one counts as not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Like [`variable`], for a path, which need not be UTF-8.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// Writes a path for `serialize_with`. Serde's own way fails on a path that is not UTF-8.
pub fn lossy_path<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    path.to_string_lossy().serialize(to)
}

/// Like [`lossy_path`], for a path that may be absent.
pub fn lossy_option<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(to)
}

/// Like [`lossy_path`], for a list.
pub fn lossy_paths<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

/// Whether a sandbox has hidden this path behind a device or an empty file.
pub fn is_stand_in(path: &Path) -> bool {
    let Ok(found) = path.symlink_metadata() else {
        return false;
    };
    if found.is_file() {
        return found.len() == 0 && is_mount_point(path);
    }
    !found.is_dir() && !found.is_symlink()
}

#[cfg(target_os = "linux")]
fn is_mount_point(path: &Path) -> bool {
    use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
    statx(CWD, path, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|found| found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

#[cfg(not(target_os = "linux"))]
fn is_mount_point(_: &Path) -> bool {
    false
}

/// Swaps two files or folders. On Linux there is no moment at which either is missing.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        // Some file systems cannot swap, and take the three renames below.
        if renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = a.with_extension("aside");
    std::fs::rename(a, &aside)?;
    if let Err(error) = std::fs::rename(b, a) {
        let _ = std::fs::rename(&aside, a);
        return Err(error);
    }
    std::fs::rename(&aside, b)
}

pub use platform::{Stdin, defer_interrupts, survive_file_size_limit};

#[cfg(unix)]
mod platform {
    use rustix::buffer::spare_capacity;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    use super::*;

    /// Standard input, read with a deadline.
    #[derive(Default)]
    pub struct Stdin(());

    impl Stdin {
        /// Appends what is ready to the buffer's spare capacity. Returns 0 at the end of input.
        pub fn read(&mut self, buffer: &mut Vec<u8>, deadline: Instant) -> io::Result<usize> {
            let stdin = rustix::stdio::stdin();
            let wait = deadline.saturating_duration_since(Instant::now());
            let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
            if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&wait))? == 0 {
                return Err(io::ErrorKind::TimedOut.into());
            }
            Ok(rustix::io::read(stdin, spare_capacity(buffer))?)
        }

        /// Lets the writer of a large input run ahead, instead of waiting after every 64 KiB.
        pub fn widen(&self) {
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(rustix::stdio::stdin(), 1 << 20);
        }
    }

    /// Makes a write past `ulimit -f` fail like any other write, instead of killing the process.
    pub fn survive_file_size_limit() {
        // Any handler will do, so nothing reads this flag.
        let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    }

    /// Turns Ctrl-C and requests to terminate into a flag, so that work can be undone first.
    pub fn defer_interrupts() {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            let _ = signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED));
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;
    use std::io::Read;
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

    /// Standard input, read with a deadline. Pipes cannot be polled here, so a thread waits.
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

        pub fn widen(&self) {}
    }

    pub fn survive_file_size_limit() {}

    pub fn defer_interrupts() {}
}

#[cfg(unix)]
#[test]
fn a_device_is_a_stand_in_and_an_ordinary_empty_file_is_not() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    assert!(is_stand_in(Path::new("/dev/null")));
    assert!(!is_stand_in(empty.path()));
}
