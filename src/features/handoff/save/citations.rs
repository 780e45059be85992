//! Notes that name a message of the user's by its number in the draft: `[7] never push`.

use crate::timeline::Session;
use crate::util::text;

/// Parts a rule's quoted words from the model's remark on them.
const REMARK: &str = " => ";

pub struct Citation<'a> {
    pub turn: usize,
    /// What follows the number.
    pub text: &'a str,
    /// `None` if the user wrote no such message.
    pub message: Option<&'a str>,
}

impl<'a> Citation<'a> {
    pub fn parse(line: &'a str, session: &'a Session) -> Option<Self> {
        let (number, rest) = line.trim_start().strip_prefix('[')?.split_once(']')?;
        let turn: usize = number.parse().ok()?;
        let message = session.user_words().nth(turn.wrapping_sub(1));
        Some(Self {
            turn,
            text: rest.trim_start_matches(':').trim(),
            message: message.map(|(_, words)| words),
        })
    }

    fn quote_and_remark(&self) -> (&'a str, &'a str) {
        let (quote, remark) = self.text.split_once(REMARK).unwrap_or((self.text, ""));
        let bare = quote.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        (bare.unwrap_or(quote), remark)
    }

    /// Whether the message holds the quoted words in a row, whatever their case and punctuation.
    pub fn is_quoted(&self) -> bool {
        let quote = text::words(self.quote_and_remark().0);
        // In a script without spaces, a quote can start inside a "word".
        let is_spaceless = |c: char| c.len_utf8() > 2;
        let quote = if quote.contains(is_spaceless) {
            quote.trim()
        } else {
            &quote
        };
        let holds = |message| text::words(&text::plain(message)).contains(quote);
        !quote.trim().is_empty() && self.message.is_some_and(holds)
    }

    /// The line of a handoff for a rule.
    pub fn rule(&self) -> String {
        let (turn, (quote, remark)) = (self.turn, self.quote_and_remark());
        let line = if self.is_quoted() {
            format!("\"{quote}\" (turn {turn})")
        } else {
            format!("UNVERIFIED (not in turn {turn}): {quote}")
        };
        match remark {
            "" => line,
            _ => format!("{line} — the model adds: {remark}"),
        }
    }
}
