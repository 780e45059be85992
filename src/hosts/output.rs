//! The lines that are kept of the output of a call which is no check itself.

use std::borrow::Cow;

use super::{Detail, ReadOptions, cuts};
use crate::model::ToolCall;
use crate::shell::checks::summary;
use crate::shell::{self, effects};
use crate::util::text;

/// Keeps a runner's result lines from output that a call read after the run.
pub fn keep_results<'a>(
    tool: &mut ToolCall,
    options: ReadOptions,
    output: impl FnOnce() -> Cow<'a, str>,
) {
    if options.detail >= Detail::Results {
        let output = output();
        tool.summary = summary::extract(&output);
        tool.output_cut = tool.output_cut.max(cuts::of(&output));
    }
}

/// Keeps the words by which a pull, a merge or an install says that it changed nothing.
pub fn keep_no_change_note<'a>(
    tool: &mut ToolCall,
    options: ReadOptions,
    output: impl FnOnce() -> Cow<'a, str>,
) {
    let line = text::head(tool.command.as_deref().unwrap_or(""), 1000);
    if options.detail >= Detail::Results
        && tool.summary.is_none()
        && text::contains_any(line, &["git ", "npm ", "yarn "])
        && shell::parse(line).iter().any(effects::can_be_up_to_date)
    {
        tool.summary = effects::no_change_note(&output()).map(Into::into);
    }
}
