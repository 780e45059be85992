//! Fitting a line to the terminal's columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::util::text;

/// Cuts a line to a number of terminal columns.
pub fn fit(line: &str, columns: usize) -> String {
    if line.width() <= columns {
        return line.to_owned();
    }
    let mut used = 0;
    let fitting = line.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used < columns
    });
    fitting.chain([text::ELLIPSIS]).collect()
}

/// Breaks a line at spaces into at most `most` lines. The last is cut to fit.
pub fn wrap(mut line: &str, columns: usize, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while lines.len() + 1 < most && line.width() > columns {
        let room = fit(line, columns).len() - text::ELLIPSIS.len_utf8();
        // A long word, such as a path, is broken where the line ends.
        let space = line[..room].rfind(' ').filter(|at| *at > room / 2);
        let end = space.unwrap_or(room);
        lines.push(line[..end].to_owned());
        line = line[end..].trim_start();
    }
    lines.push(fit(line, columns));
    lines
}
