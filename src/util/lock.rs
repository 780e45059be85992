//! File locks that give up instead of hanging. Closing the file releases the lock.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

/// Takes the exclusive lock, or returns false at the deadline or where locks are not supported.
pub fn acquire(file: &File, deadline: Instant) -> bool {
    let mut pause = Duration::from_micros(50);
    loop {
        match try_lock(file) {
            Ok(()) => return true,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return false,
            Err(_) if Instant::now() >= deadline => return false,
            Err(_) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(4));
    }
}

#[cfg(not(windows))]
fn try_lock(file: &File) -> io::Result<()> {
    fs2::FileExt::try_lock_exclusive(file)
}

/// Windows refuses everyone else's reads and writes of locked bytes, and fs2 locks them all.
/// So this locks one byte that no file reaches.
#[cfg(windows)]
fn try_lock(file: &File) -> io::Result<()> {
    file_guard::try_lock(file, file_guard::Lock::Exclusive, usize::MAX / 2, 1).map(std::mem::forget)
}

#[test]
fn a_lock_keeps_out_other_lockers_until_its_file_is_closed_but_never_a_reader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log");
    std::fs::write(&path, "line").unwrap();
    let [first, second] = [(); 2].map(|()| File::open(&path).unwrap());
    assert!(acquire(&first, Instant::now()));
    assert!(!acquire(&second, Instant::now()));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "line");
    drop(first);
    assert!(acquire(&second, Instant::now() + Duration::from_secs(60)));
}
