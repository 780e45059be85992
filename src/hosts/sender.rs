//! Which host ran the hook. Other agents load the plugins of those that we know, so a hook
//! command's `--host` says only whose plugin it is in.

use std::path::Path;

use super::{ALL, Host, claude, named};
use crate::config::Paths;
use crate::model::{HostId, SessionId};
use crate::util::json::{Json, wire};
use crate::util::real_path;

/// The host of a hook command with no `--host`. Its payloads bear no sure mark.
static UNMARKED: &Host = &claude::HOST;

pub enum Sender {
    Known(&'static Host),
    /// A host that sesslog does not record. Its name is "unknown" if nothing gives it away.
    Unknown(HostId),
}

wire! {
    struct Marks<'a> {
        cursor_version: Json<'a>,
        transcript_path: Option<String>,
    }
}

/// `flag` is the value of `--host`.
pub fn sender_of(payload: Json, flag: Option<&str>, paths: &Paths) -> Sender {
    let unknown = |name: &str| Sender::Unknown(name.to_owned().into());
    let marks: Marks = payload.read();
    if marks.cursor_version.exists() {
        return unknown("cursor");
    }
    let transcript = marks.transcript_path.as_deref().map(Path::new);
    if let Some(name) = transcript.and_then(|path| unknown_host_that_keeps(path, paths)) {
        return unknown(name);
    }
    let flagged = flag.map(named);
    if let Some(None) = flagged {
        return unknown(flag.unwrap_or_default());
    }
    let hooks = |host: &Host| host.plugin.map(|plugin| plugin.hooks);
    let marked = ALL
        .into_iter()
        .filter(|host| hooks(host).is_some_and(|hooks| hooks.marks_payload(payload)));
    let unmarked = flag.is_none().then_some(UNMARKED);
    let mut likely = flagged.flatten().into_iter().chain(marked).chain(unmarked);
    let sender =
        likely.find(|host| hooks(host).is_none_or(|hooks| !hooks.disowns_payload(payload)));
    sender.map_or_else(|| unknown("unknown"), Sender::Known)
}

/// The session that the start of a broken payload names.
pub fn session_named_in(part: &[u8]) -> Option<SessionId> {
    let start = String::from_utf8_lossy(&part[..part.len().min(64 << 10)]);
    ["\"session_id\"", "\"sessionId\""]
        .iter()
        .find_map(|field| {
            let value = start.split_once(field)?.1.trim_start().strip_prefix(':')?;
            SessionId::new(value.trim_start().strip_prefix('"')?.split_once('"')?.0)
        })
}

/// The `name` of a transcript in `~/.name`, if it is not in the folder of any host that we know.
fn unknown_host_that_keeps<'a>(transcript: &'a Path, paths: &Paths) -> Option<&'a str> {
    let mut below_home = transcript.strip_prefix(&paths.home).ok()?.iter();
    let name = below_home.next()?.to_str()?.strip_prefix('.')?;
    // Any program may use these.
    let is_shared = matches!(name, "config" | "local" | "cache" | "var");
    let is_home_of = |host: &Host| {
        let home = host.info.folders.home(paths);
        transcript.starts_with(&home)
            || real_path::of(&home).is_ok_and(|home| transcript.starts_with(home))
    };
    let is_known = ALL.iter().any(|host| name.starts_with(host.info.name));
    (!is_known && !is_shared && !ALL.into_iter().any(is_home_of)).then_some(name)
}
