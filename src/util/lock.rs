//! File locks that give up instead of hanging. Closing the file releases the lock.

use std::fs::File;
use std::time::{Duration, Instant};

/// Takes the exclusive lock, or returns false at the deadline or where locks are not supported.
pub fn acquire(file: &File, deadline: Instant) -> bool {
    let mut pause = Duration::from_micros(50);
    loop {
        match fs2::FileExt::try_lock_exclusive(file) {
            Ok(()) => return true,
            Err(error) if error.raw_os_error() != fs2::lock_contended_error().raw_os_error() => {
                return false;
            }
            Err(_) if Instant::now() >= deadline => return false,
            Err(_) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(4));
    }
}
