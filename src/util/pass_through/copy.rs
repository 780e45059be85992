//! Passing a child's output on as it comes, and keeping both ends of it. A terminal is left alone.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::stdio::{stderr, stdout};

/// The bytes that are kept from each end of a stream.
const KEPT_ENDS: usize = 256 << 10;

#[derive(Default)]
pub struct Seen {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

pub struct Streams(Vec<Stream>);

struct Stream {
    from: PipeReader,
    to: BorrowedFd<'static>,
    start: Vec<u8>,
    end: VecDeque<u8>,
    is_cut: bool,
}

impl Streams {
    /// A stream for which there is no pipe goes straight to its place.
    pub fn attach(command: &mut Command) -> Self {
        let mut streams = Vec::new();
        let mut pipe_to = |to: BorrowedFd<'static>| {
            let (from, writer) = io::pipe().ok().filter(|_| !to.is_terminal())?;
            streams.push(Stream {
                from,
                to,
                start: Vec::new(),
                end: VecDeque::new(),
                is_cut: false,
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
            }
            (result, all)
        })
    }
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
        let mut waiting = rustix::io::ioctl_fionread(&self.from).unwrap_or(0) as usize;
        while is_open && waiting > 0 {
            let copied = self.copy_once(&mut buffer);
            is_open = copied.is_some();
            waiting = waiting.saturating_sub(copied.unwrap_or(0));
        }
        if is_open {
            self.hand_over();
        }
        self.start.extend(self.is_cut.then_some(b'\n'));
        self.start.extend(self.end);
        Seen {
            bytes: self.start,
            is_cut: self.is_cut,
        }
    }

    fn has_more_before(&self, ended: Option<&PipeReader>) -> bool {
        let watched = [&self.from].into_iter().chain(ended);
        let mut watched = Vec::from_iter(watched.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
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
        while !rest.is_empty() {
            match rustix::io::write(self.to, rest) {
                Ok(written) => rest = &rest[written..],
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&self.to, PollFlags::OUT)], None)),
                Err(_) => return None,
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
        let mut pipe = [PollFd::new(&self.from, PollFlags::IN)];
        let _ = poll(&mut pipe, Some(&Default::default()));
        let waiting = rustix::io::ioctl_fionread(&self.from).unwrap_or(0);
        if (waiting > 0 || !pipe[0].revents().contains(PollFlags::HUP))
            && let Ok(from) = self.from.try_clone()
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
