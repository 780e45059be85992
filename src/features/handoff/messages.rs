//! The user's messages, numbered, each with what it led to. The model reads them to find the goal
//! and the rules.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::english::prompt::rules;
use crate::facts::Facts;
use crate::model::EventKind;
use crate::util::{files, text};

/// With the rest of the draft, a page fits one shell result.
const PAGE_BYTES: usize = 14_000;
/// Messages are cut to the first of these lengths at which all fit one page, or else to the last.
const MESSAGE_CHARACTERS: [usize; 5] = [6000, 3000, 1500, 900, 600];
const REPLY_CHARACTERS: usize = 160;
const FILES_NAMED: usize = 3;
/// What is printed around a message's own texts.
const FRAME_BYTES: usize = 50;

#[derive(Clone, Default, Serialize)]
pub struct Message {
    /// Counts the user's messages from 1.
    pub turn: usize,
    pub text: String,
    /// The middle of `text` is left out.
    pub cut: bool,
    /// The call that it refused or answered.
    pub in_reply_to: Option<String>,
    /// What the agent did before the next message.
    pub led_to: String,
    /// The start and end of the agent's last reply before the next message.
    pub reply: Option<String>,
    /// The message without a page that it only asks about.
    #[serde(skip)]
    without_page: Option<String>,
}

/// Which messages to show.
#[derive(Clone, Copy)]
pub enum Selection {
    /// Page 1 holds the latest.
    Page(usize),
    /// One message, uncut.
    Turn(usize),
}

#[derive(Serialize)]
pub struct Page {
    pub messages: Vec<Message>,
    /// The messages on other pages.
    pub messages_left_out: usize,
    pub pages: usize,
}

impl Page {
    pub fn of(facts: &Facts, selection: Selection) -> Result<Self> {
        let all = all(facts);
        let mut pages = Vec::new();
        for characters in MESSAGE_CHARACTERS {
            pages = paged(&all, characters);
            if pages.len() == 1 {
                break;
            }
        }
        let messages = match selection {
            Selection::Page(page) => (pages.get(page.wrapping_sub(1)).cloned())
                .with_context(|| format!("the draft has {}", text::count(pages.len(), "page"))),
            Selection::Turn(turn) => (all.get(turn.wrapping_sub(1)).map(|one| vec![one.clone()]))
                .with_context(|| format!("the user wrote {}", text::count(all.len(), "message"))),
        }?;
        Ok(Self {
            messages_left_out: all.len() - messages.len(),
            messages,
            pages: pages.len(),
        })
    }
}

/// The pages from the latest back, each in the order of the session.
fn paged(all: &[Message], characters: usize) -> Vec<Vec<Message>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut used = 0;
    for whole in all.iter().rev() {
        let text = ends(
            whole.without_page.as_ref().unwrap_or(&whole.text),
            characters,
        );
        let others = whole.reply.iter().chain(&whole.in_reply_to);
        let bytes = others.chain([&text, &whole.led_to]).map(String::len);
        let bytes = FRAME_BYTES + bytes.sum::<usize>();
        if used + bytes > PAGE_BYTES && !page.is_empty() {
            pages.push(std::mem::take(&mut page));
            used = 0;
        }
        used += bytes;
        page.push(Message {
            cut: text != whole.text,
            text,
            ..whole.clone()
        });
    }
    pages.push(page);
    pages.iter_mut().for_each(|page| page.reverse());
    pages
}

/// A line without its middle. People put their own words before or after what they paste, and a
/// reply ends with its offer.
fn ends(line: &str, characters: usize) -> String {
    let half = characters / 2;
    let head = line.char_indices().nth(half);
    match (head, line.char_indices().nth_back(half)) {
        (Some((head, _)), Some((tail, _))) if head < tail => {
            format!("{} {} {}", &line[..head], text::ELLIPSIS, &line[tail..])
        }
        _ => line.to_owned(),
    }
}

fn without_page(message: &str) -> Option<String> {
    let question = rules::question_over_page(message)?;
    let last = message.trim_end().lines().next_back()?;
    let kept = format!("{question} {} {last}", text::ELLIPSIS);
    Some(text::line(&kept, usize::MAX))
}

/// What the agent did between two messages.
#[derive(Default)]
struct Work<'a> {
    calls: usize,
    files: Vec<&'a str>,
    interrupted: bool,
    reply: Option<&'a str>,
}

impl Work<'_> {
    fn describe(mut self) -> String {
        let mut parts = vec![text::count(self.calls, "call")];
        self.files.sort_unstable();
        self.files.dedup();
        if !self.files.is_empty() {
            let named = self.files[..self.files.len().min(FILES_NAMED)].join(", ");
            parts.push(match self.files.len().saturating_sub(FILES_NAMED) {
                0 => format!("changed {named}"),
                more => format!("changed {named} and {more} more"),
            });
        }
        parts.extend(self.interrupted.then(|| "interrupted".to_owned()));
        text::line(&parts.join("; "), 200)
    }
}

fn all(facts: &Facts) -> Vec<Message> {
    let mut changed: HashMap<usize, Vec<&str>> = HashMap::new();
    for edit in &facts.checks().edits {
        let names = edit.files.iter().map(|file| files::name(file));
        changed.entry(edit.step.0).or_default().extend(names);
    }
    let mut said = Vec::new();
    for (index, event) in facts.whole_history() {
        if let Some(words) = event.user_words() {
            said.push((event.tool(), words, Work::default()));
        } else if let Some((.., work)) = said.last_mut().filter(|_| !event.undone) {
            work.calls += usize::from(event.tool().is_some_and(|call| !call.is_bookkeeping()));
            work.files.extend(changed.get(&index).into_iter().flatten());
            match &event.kind {
                EventKind::Interrupt => work.interrupted = true,
                EventKind::Stop { text, .. } if event.is_main() => {
                    work.reply = text.as_deref().or(work.reply);
                }
                _ => {}
            }
        }
    }
    let brief = |reply| ends(&text::line(reply, usize::MAX), REPLY_CHARACTERS);
    let messages = (1..).zip(said).map(|(turn, (call, words, work))| Message {
        turn,
        text: text::line(words, usize::MAX),
        cut: false,
        without_page: without_page(words),
        in_reply_to: call.map(|call| text::line(&call.label(), 80)),
        reply: work.reply.map(brief),
        led_to: work.describe(),
    });
    messages.collect()
}
