//! Reading the payload from a stdin that may be empty, endless or never closed.

use std::io::ErrorKind;
use std::time::Instant;

use anyhow::{Result, bail};

use crate::util::json::{Parser, Progress};
use crate::util::jsonl::{BOM, LONGEST_LINE};
use crate::util::os::Stdin;

/// Returns as soon as one JSON value is complete, with the parser holding it. After an error,
/// `bytes` has what did arrive.
pub fn read(parser: &mut Parser, bytes: &mut Vec<u8>, deadline: Instant) -> Result<()> {
    let mut stdin = Stdin::default();
    bytes.reserve_exact(32 << 10);
    loop {
        if bytes.len() == bytes.capacity() {
            // Unwritten memory is free, so one step to the limit costs nothing and avoids copies.
            bytes.reserve_exact(LONGEST_LINE + 1 - bytes.len());
            stdin.widen();
        }
        match stdin.read(bytes, deadline) {
            Ok(0) if bytes.trim_ascii().is_empty() => bail!("stdin was empty"),
            Ok(0) => bail!("the payload was cut off after {} bytes", bytes.len()),
            Ok(_) => {}
            Err(error)
                if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                bail!(
                    "stdin stayed open with no whole payload, after {} bytes",
                    bytes.len()
                )
            }
            Err(error) => bail!("cannot read stdin: {error}"),
        }
        if bytes.starts_with(BOM) {
            bytes[..BOM.len()].fill(b' ');
        } else if BOM.starts_with(bytes) {
            continue;
        }
        match parser.feed(bytes) {
            Progress::Done(end) if end <= LONGEST_LINE => return Ok(()),
            Progress::Invalid(at) => bail!("the payload is not JSON, at byte {at}"),
            _ if bytes.len() > LONGEST_LINE => {
                bail!("the payload is larger than 64 MiB and was not recorded")
            }
            _ => {}
        }
    }
}
