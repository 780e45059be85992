//! Naming a process so that another one can later tell whether it still runs.

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{process, text};

/// A host may run a hook through one of these.
const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "fish", "busybox", "pwsh"];

/// The system reuses a pid, but not with the same start time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    started: String,
    place: Place,
}

/// Where a pid means something. A data folder may be shared with a container or another machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Place {
    machine: String,
    boot: String,
    namespace: String,
}

static HERE: LazyLock<Place> = LazyLock::new(|| {
    let kernel = |name| std::fs::read_to_string(format!("/proc/sys/kernel/{name}"));
    let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    Place {
        machine: kernel("hostname").unwrap_or_default().trim().into(),
        boot: kernel("random/boot_id").unwrap_or_default().trim().into(),
        namespace: namespace.to_string_lossy().into(),
    }
});

impl ProcessId {
    /// Whether the process still runs. `None` if that cannot be known from here.
    pub fn is_running(&self) -> Option<bool> {
        if self.place.boot != HERE.boot {
            return (self.place.machine == HERE.machine).then_some(false);
        }
        if self.place.namespace != HERE.namespace {
            return None;
        }
        match Process::find(self.pid) {
            Some(now) => Some(!now.is_zombie && now.started == self.started),
            // Where even this process is not found, the system shows none.
            None => Process::find(std::process::id()).map(|_| false),
        }
    }
}

#[derive(Debug)]
pub struct Process {
    pub pid: u32,
    pub name: String,
    parent: u32,
    started: String,
    is_zombie: bool,
}

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        if cfg!(target_os = "macos") {
            Self::from_ps(pid)
        } else {
            Self::from_proc(pid)
        }
    }

    /// The processes above this one, nearest first. Empty where the system does not show them.
    pub fn ancestors() -> impl Iterator<Item = Self> {
        let mut next = Self::find(std::process::id()).map(|own| own.parent);
        std::iter::from_fn(move || {
            let found = Self::find(next.take().filter(|pid| *pid > 0)?)?;
            next = Some(found.parent);
            Some(found)
        })
    }

    /// The nearest process above this one that is not a shell.
    pub fn caller() -> Option<Self> {
        Self::ancestors().find(|process| !SHELLS.contains(&process.name.as_str()))
    }

    pub fn into_id(self) -> ProcessId {
        ProcessId {
            pid: self.pid,
            started: self.started,
            place: HERE.clone(),
        }
    }

    fn from_proc(pid: u32) -> Option<Self> {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = rest.split_whitespace().collect();
        Some(Self {
            pid,
            name: name.to_owned(),
            parent: fields.get(1)?.parse().ok()?,
            started: (*fields.get(19)?).to_owned(),
            is_zombie: fields[0] == "Z",
        })
    }

    fn from_ps(pid: u32) -> Option<Self> {
        let mut ps = Command::new("/bin/ps");
        // Unlike `ucomm`, `comm` has the title that a Node program gives itself.
        ps.args([
            "-o", "state=", "-o", "ppid=", "-o", "lstart=", "-o", "comm=",
        ])
        .args(["-p", &pid.to_string()])
        .env("LC_ALL", "C")
        .env("TZ", "UTC");
        let line = process::run(&mut ps, "", Duration::from_millis(300)).ok()?;
        Self::from_ps_line(pid, &line)
    }

    fn from_ps_line(pid: u32, line: &str) -> Option<Self> {
        let fields: Vec<_> = line.split_whitespace().collect();
        Some(Self {
            pid,
            name: text::basename(&fields.get(7..)?.join(" ")).into(),
            parent: fields[1].parse().ok()?,
            started: fields[2..7].join(" "),
            is_zombie: fields[0].starts_with('Z'),
        })
    }
}

/// The name of the file that a process runs, where the system shows that.
pub fn program_name(pid: u32) -> Option<String> {
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    Some(program.file_name()?.to_str()?.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    fn a_pid_counts_only_with_its_start_time_and_in_its_own_place() {
        let changed = |change: fn(&mut ProcessId)| {
            let mut id = Process::find(std::process::id()).unwrap().into_id();
            change(&mut id);
            id.is_running()
        };
        assert_eq!(changed(|_| ()), Some(true));
        assert_eq!(changed(|id| id.started.push('0')), Some(false));
        assert_eq!(changed(|id| id.pid = u32::MAX), Some(false));
        assert_eq!(changed(|id| id.place.boot.push('0')), Some(false));
        assert_eq!(changed(|id| id.place.namespace.push('0')), None);
        let elsewhere = |id: &mut ProcessId| {
            id.place.boot.push('0');
            id.place.machine.push('0');
        };
        assert_eq!(changed(elsewhere), None);
    }

    #[test]
    fn reads_a_line_of_ps() {
        let found =
            Process::from_ps_line(9, "S+   812 Fri Dec  4 14:02:11 2026  /opt/a b/my tool\n")
                .unwrap();
        assert_eq!((found.parent, &*found.name), (812, "my tool"));
        assert_eq!(found.started, "Fri Dec 4 14:02:11 2026");
        assert!(Process::from_ps_line(9, "").is_none());
    }
}
