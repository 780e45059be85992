//! Copying a log or a transcript record by record, with every string in it masked.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use crate::privacy::{Policy, masker};
use crate::util::{files, jsonl};

/// Each record keeps its line number, so that pointers into the source hold for the copy.
///
/// Fails if the policy forbids raw copies.
pub fn write(source: &Path, copy: &Path, policy: &Policy) -> io::Result<()> {
    if policy.forbids_raw_copies() {
        return Err(io::Error::other("the privacy settings forbid raw copies"));
    }
    let file = files::create(copy, files::options().write(true).truncate(true))?;
    let mut out = BufWriter::new(file);
    let mut current_line = 1;
    let mut result = Ok(());
    jsonl::read(source, |record, line| {
        let mut value = record.to_value();
        masker::rewrite_strings(&mut value, "", &|field, text| {
            if masker::is_secret_field(field) {
                masker::MASK.into()
            } else {
                policy.mask(text)
            }
        });
        let newlines = "\n".repeat((line - current_line) as usize);
        current_line = line;
        result = write!(out, "{newlines}{value}");
        if result.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    result?;
    writeln!(out)?;
    out.flush()
}
