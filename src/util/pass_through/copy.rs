//! Passing a child's output on as it comes, and keeping both ends of it.
//!
//! In place of a terminal the child writes to a pseudo-terminal. Its input and its controlling
//! terminal stay the real one, so keys and job control are not touched.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::Command;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::stdio::{stderr, stdout};
use rustix::{pty, termios};

/// The bytes that are kept from each end of a stream.
const KEPT_ENDS: usize = 256 << 10;
/// No pipe holds more than this, so anything past it was written after the child ended.
const MOST_WAITING: usize = 1 << 20;

#[derive(Default)]
pub struct Seen {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
    /// Why some of it could not be passed on.
    pub failure: Option<io::Error>,
}

pub struct Streams(Vec<Stream>);

struct Stream {
    from: File,
    to: BorrowedFd<'static>,
    start: Vec<u8>,
    end: VecDeque<u8>,
    is_cut: bool,
    failure: Option<io::Error>,
}

impl Streams {
    /// A stream for which there is no pipe goes straight to its place.
    pub fn attach(command: &mut Command) -> Self {
        let mut streams = Vec::new();
        let mut pipe_to = |to: BorrowedFd<'static>| {
            let (from, writer) = channel_like(to).ok()?;
            streams.push(Stream {
                from: from.into(),
                to,
                start: Vec::new(),
                end: VecDeque::new(),
                is_cut: false,
                failure: None,
            });
            Some(writer)
        };
        let out = pipe_to(stdout());
        // After `2>&1`, only one pipe keeps the two in order.
        let errors = match &out {
            Some(out) if is_same_file(stdout(), stderr()) => out.try_clone().ok(),
            _ => pipe_to(stderr()),
        };
        out.map(|pipe| command.stdout(pipe));
        errors.map(|pipe| command.stderr(pipe));
        Self(streams)
    }

    pub fn copy_during<T>(self, wait: impl FnOnce() -> T) -> (T, Seen) {
        // Closing this pipe tells the copiers that the child has ended.
        let (ended, notifier) = io::pipe().ok().unzip();
        std::thread::scope(|scope| {
            let copy = |stream: Stream| scope.spawn(|| stream.copy_until(ended.as_ref()));
            let copiers = Vec::from_iter(self.0.into_iter().map(copy));
            let result = wait();
            drop(notifier);
            let mut all = Seen::default();
            for seen in copiers.into_iter().flat_map(|copier| copier.join()) {
                all.bytes.extend(seen.bytes.iter().chain(b"\n"));
                all.is_cut |= seen.is_cut;
                all.failure = all.failure.or(seen.failure);
            }
            (result, all)
        })
    }
}

/// The ends to read and to write.
fn channel_like(to: BorrowedFd) -> io::Result<(OwnedFd, OwnedFd)> {
    if !to.is_terminal() {
        return io::pipe().map(|(reader, writer)| (reader.into(), writer.into()));
    }
    let reader = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&reader, FdFlags::CLOEXEC)?;
    pty::grantpt(&reader)?;
    pty::unlockpt(&reader)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let writer = rustix::fs::open(pty::ptsname(&reader, Vec::new())?, flags, Mode::empty())?;
    // The real terminal turns line feeds into new lines, and must be the only one that does.
    let mut modes = termios::tcgetattr(to)?;
    modes.output_modes.remove(termios::OutputModes::OPOST);
    termios::tcsetattr(&writer, termios::OptionalActions::Now, &modes)?;
    copy_size(to, &reader);
    Ok((reader, writer))
}

fn copy_size(from: BorrowedFd, to: impl AsFd) {
    let _ = termios::tcgetwinsize(from).and_then(|size| termios::tcsetwinsize(to, size));
}

fn is_same_file(a: BorrowedFd, b: BorrowedFd) -> bool {
    let id = |fd| rustix::fs::fstat(fd).map(|it| (it.st_dev, it.st_ino));
    id(a).is_ok_and(|a| id(b) == Ok(a))
}

impl Stream {
    /// If our own reader leaves, the pipe is closed, and the child learns of it as it would have.
    fn copy_until(mut self, ended: Option<&PipeReader>) -> Seen {
        let mut buffer = vec![0; 64 << 10];
        let mut is_open = true;
        while is_open && self.has_more_before(ended) {
            is_open = self.copy_once(&mut buffer).is_some();
        }
        let mut drained = 0;
        while is_open && drained < MOST_WAITING && self.is_ready() {
            let copied = self.copy_once(&mut buffer);
            is_open = copied.is_some();
            drained += copied.unwrap_or(0);
        }
        if is_open {
            self.hand_over();
        }
        self.start.extend(self.is_cut.then_some(b'\n'));
        self.start.extend(self.end);
        Seen {
            bytes: self.start,
            is_cut: self.is_cut,
            failure: self.failure,
        }
    }

    fn is_ready(&self) -> bool {
        let mut watched = [PollFd::new(&self.from, PollFlags::IN)];
        poll(&mut watched, Some(&Default::default())) != Ok(0)
    }

    fn has_more_before(&self, ended: Option<&PipeReader>) -> bool {
        let watched = [self.from.as_fd()]
            .into_iter()
            .chain(ended.map(AsFd::as_fd));
        let mut watched =
            Vec::from_iter(watched.map(|pipe| PollFd::from_borrowed_fd(pipe, PollFlags::IN)));
        while poll(&mut watched, None) == Err(Errno::INTR) {}
        watched
            .get(1)
            .is_none_or(|ended| ended.revents().is_empty())
    }

    /// How many bytes went through. `None` once either side has closed.
    fn copy_once(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let count = self.from.read(buffer).ok().filter(|count| *count > 0)?;
        let mut rest = &buffer[..count];
        self.keep(rest);
        copy_size(self.to, &self.from);
        while !rest.is_empty() {
            match rustix::io::write(self.to, rest) {
                Ok(written) => rest = &rest[written..],
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&self.to, PollFlags::OUT)], None)),
                Err(error) => {
                    self.failure = (error != Errno::PIPE).then(|| error.into());
                    return None;
                }
            }
        }
        Some(count)
    }

    fn keep(&mut self, bytes: &[u8]) {
        let (first, later) = bytes.split_at(bytes.len().min(KEPT_ENDS - self.start.len()));
        self.start.extend(first);
        self.end.extend(later);
        let excess = self.end.len().saturating_sub(KEPT_ENDS);
        self.end.drain(..excess);
        self.is_cut |= excess > 0;
    }

    /// A server that the child left running may still write. `cat` outlives us to pass that on.
    fn hand_over(&self) {
        if let Ok(from) = self.from.try_clone()
            && let Ok(to) = self.to.as_fd().try_clone_to_owned()
        {
            let mut cat = Command::new("/bin/cat");
            let _ = (cat
                .stdin(from)
                .stdout(to)
                .stderr(std::process::Stdio::null()))
            .spawn();
        }
    }
}
