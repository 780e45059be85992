//! A conversation as `show --full` prints it. No text is cut: long lines are wrapped.

use std::io::IsTerminal;

use anstyle::Style;
use anyhow::Result;

use super::output::*;
use super::timeline::{outcome_style, verdict_style};
use crate::features::conversation::{Step, What, agent_tag};
use crate::model::DiffLine;

/// Where the text under a step's first line begins.
const MARGIN: &str = "     ";

pub fn print(out: &mut Out, steps: &[Step], origins: bool) -> Result<()> {
    // A pipe usually leads to a pager, and longer lines of prose are hard to read.
    let is_terminal = std::io::stdout().is_terminal();
    let width = if is_terminal { out.width.min(100) } else { 80 };
    let mut last_day = None;
    let mut follows_message = None;
    for step in steps {
        let is_message = matches!(step.what, What::User { .. } | What::Model { .. });
        if follows_message
            .replace(is_message)
            .is_some_and(|follows| follows || is_message)
        {
            say!(out)?;
        }
        let day = step.ts.map(|ts| ts.local("%Y-%m-%d"));
        if let Some(day) = day.filter(|day| last_day.as_ref() != Some(day)) {
            out.line(paint(DIM, &format!("{MARGIN}{day}")))?;
            last_day = Some(day);
        }
        let mut writer = Writer { out, step, width };
        writer.step()?;
        if origins && let Some(origin) = &step.origin {
            out.line(paint(DIM, &format!("{MARGIN}{origin}")))?;
        }
    }
    Ok(())
}

struct Writer<'a, 'b> {
    out: &'a mut Out<'b>,
    step: &'a Step,
    width: usize,
}

impl Writer<'_, '_> {
    fn step(&mut self) -> Result<()> {
        match &self.step.what {
            What::User { text } => {
                self.heading(BOLD, "› user", "")?;
                self.body(BOLD, "", text)
            }
            What::Model { text } => {
                self.heading(ACCENT, "● model", "")?;
                self.body(PLAIN, "", text)
            }
            What::Call(call) => {
                let mut label = format!("{} {}", call.outcome.mark(), call.tool);
                if !call.aside.is_empty() {
                    label += &format!(" ({})", call.aside);
                }
                self.heading(outcome_style(call.outcome), &label, &call.subject)?;
                for diff in &call.diffs {
                    let path = if diff.path == call.subject {
                        ""
                    } else {
                        &diff.path
                    };
                    self.body(BOLD, "  ", format!("{path} {}", diff.size).trim_start())?;
                    diff.text
                        .lines()
                        .try_for_each(|line| self.diff_line(line))?;
                }
                self.body(DIM, "  ┆ ", &call.output)
            }
            What::Verdict {
                claim,
                verdict,
                reason,
                ..
            } => self.heading(
                verdict_style(*verdict),
                &format!("◆ {claim} {verdict}:"),
                reason,
            ),
            What::Note {
                label,
                text,
                warning,
            } => {
                let (style, mark) = if *warning { (WARN, '!') } else { (DIM, '·') };
                self.heading(style, &format!("{mark} {label}"), text)
            }
        }
    }

    /// Its mark stands in the gutter, so each part of a wrapped line has it.
    fn diff_line(&mut self, line: &str) -> Result<()> {
        let (style, gutter) = match DiffLine::of(line) {
            DiffLine::Added => (GOOD, "  +"),
            DiffLine::Removed => (BAD, "  -"),
            DiffLine::Kept => (PLAIN, "   "),
            DiffLine::Heading => return self.body(DIM, "  ", line),
        };
        self.body(style, gutter, &format!("{}\n", line.get(1..).unwrap_or("")))
    }

    /// `text` follows the label if it fits there, and otherwise stands below it.
    fn heading(&mut self, style: Style, label: &str, text: &str) -> Result<()> {
        let step = self.step;
        let n = match step.what {
            What::Model { .. } => String::new(),
            _ => step.n.to_string(),
        };
        let clock = step.ts.map_or("--:--:--".into(), |ts| ts.local("%H:%M:%S"));
        let agent = step.agent_id.as_deref();
        let agent = agent.map_or(String::new(), |id| format!("│{} ", agent_tag(id)));
        let undone = if step.is_taken_back() {
            "(undone) "
        } else {
            ""
        };
        let margin = format!("{n:>4} {clock} {agent}{undone}");
        let room = self.width.saturating_sub(margin.chars().count());
        let label = fit(&crate::util::text::line(label, 200), room);
        let start = format!("{}{}", paint(DIM, &margin), paint(style, &label));
        let whole = format!("{label} {text}");
        if !text.is_empty() && wrap(&whole, room).len() == 1 {
            return self
                .out
                .line(format_args!("{start} {}", paint(PLAIN, text)));
        }
        self.out.line(start)?;
        self.body(PLAIN, "  ", text)
    }

    fn body(&mut self, style: Style, gutter: &str, text: &str) -> Result<()> {
        let agent = if self.step.agent_id.is_some() {
            "│ "
        } else {
            ""
        };
        let margin = format!("{MARGIN}{agent}{gutter}");
        let style = if self.step.is_taken_back() {
            DIM
        } else {
            style
        };
        for line in wrap(text, self.width - margin.chars().count()) {
            let margin = if line.is_empty() {
                margin.trim_end()
            } else {
                &margin
            };
            self.out.line(format_args!(
                "{}{}",
                paint(DIM, margin),
                paint(style, &line)
            ))?;
        }
        Ok(())
    }
}

/// Breaks lines between words where it can. The rest of a line keeps that line's indent.
fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut wrapped = Vec::new();
    for line in text.replace('\t', "    ").lines() {
        let indent = &line[..(line.len() - line.trim_start_matches(' ').len()).min(columns / 2)];
        let options = textwrap::Options::new(columns)
            .subsequent_indent(indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        wrapped.extend(textwrap::wrap(line, options).into_iter().map(String::from));
    }
    wrapped
}
