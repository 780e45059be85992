//! What filters and the host may have cut from a check's output.

use super::filters::{COPIES, HEADS, KEEPERS, SEARCHES, TAILS};
use super::search::Search;
use super::summary::Summary;
use crate::model::{Cut, ToolCall};
use crate::shell::Command;

/// The ways in which lines may be missing.
#[derive(Debug, Clone, Default)]
pub struct Losses {
    pub start: bool,
    /// The end may be missing, or any line at all.
    pub end: bool,
    /// The run may have been stopped, or may still be going on.
    pub unfinished: bool,
    /// The run can fail and still end with a line of success.
    pub fails_midway: bool,
    searches: Vec<Search>,
}

impl Losses {
    /// Adds what a call's host and these of its commands lose.
    pub fn through<'a>(
        mut self,
        filters: impl Iterator<Item = &'a Command>,
        call: &ToolCall,
        summary: &Summary,
    ) -> Self {
        self.end |= call.output_cut == Some(Cut::End);
        self.start |= call.output_cut.is_some() || summary.lacks_middle;
        filters.for_each(|filter| self.add(filter, summary));
        self
    }

    fn add(&mut self, filter: &Command, summary: &Summary) {
        let program = filter.program();
        let selects = |flag| program == "Select-Object" && filter.has_arg(&[flag]);
        if HEADS.contains(&program) || selects("-First") {
            self.end |= !summary.is_uncut;
        } else if TAILS.contains(&program) || selects("-Last") || filter.has_arg(&["-Tail"]) {
            self.start |= !summary.is_uncut;
        } else if let Some(search) = Search::of(filter) {
            self.searches.push(search);
        } else {
            let only_replaces = program == "sed"
                && !filter.has_arg(&["-n"])
                && filter.operands().all(|script| script.starts_with("s/"));
            self.end |= !COPIES.contains(&program) && !KEEPERS.contains(&program) && !only_replaces;
        }
    }

    pub fn any(&self) -> bool {
        self.start || self.end || !self.searches.is_empty()
    }

    /// Whether none of these lines would have got through the searches.
    pub fn drops_all(&self, lines: &[&str]) -> bool {
        let mut kept = lines.to_vec();
        self.searches
            .iter()
            .for_each(|search| search.filter(&mut kept));
        !self.searches.is_empty() && kept.is_empty()
    }
}

/// Whether a filter may have dropped any line.
pub fn loses(filter: &Command, summary: &Summary) -> bool {
    let mut losses = Losses::default();
    losses.add(filter, summary);
    losses.any()
}

/// Whether a filter may have closed its pipe early, which makes the program that writes to it fail.
pub fn closes(filter: &Command, summary: &Summary) -> bool {
    let is_flag = |arg: &String| arg.starts_with('-') && arg.contains(['q', 'm', 'l']);
    match filter.program() {
        "head" => !summary.is_uncut,
        "sed" => filter.operands().any(|script| script.ends_with('q')),
        "awk" => filter.line().contains("exit"),
        program => SEARCHES.contains(&program) && filter.args().iter().any(is_flag),
    }
}
