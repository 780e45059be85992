//! The lines of a Markdown message in which the writer speaks.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Heading,
    Paragraph,
    /// An item of a list, or a row of a table.
    Item,
    /// An item with a ticked box.
    Ticked,
    /// A line of a code block.
    Fenced,
}

pub struct Line<'a> {
    pub form: Form,
    /// The line without its bullet or heading mark.
    pub text: &'a str,
}

/// Leaves out quotations, drawings and unticked boxes.
pub fn lines(message: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut fence: Option<&str> = None;
    for text in message.lines().map(str::trim) {
        match (fence, fence_of(text)) {
            (Some(open), Some(close)) if close == text && close.starts_with(open) => fence = None,
            (Some(_), _) => lines.push(Line {
                form: Form::Fenced,
                text: text.strip_prefix("$ ").unwrap_or(text),
            }),
            (None, Some(open)) => fence = Some(open),
            (None, None) => lines.extend(line(text)),
        }
    }
    lines
}

fn fence_of(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = text.trim_start_matches(mark);
    let fence = &text[..text.len() - rest.len()];
    (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
}

fn line(text: &str) -> Option<Line<'_>> {
    let (form, text) = if let Some(item) = without_bullet(text) {
        match item.strip_prefix("[x]").or(item.strip_prefix("[X]")) {
            Some(ticked) => (Form::Ticked, ticked),
            None => (Form::Item, item),
        }
    } else if text.starts_with('#') {
        (Form::Heading, text.trim_start_matches('#'))
    } else if text.starts_with('|') {
        (Form::Item, text)
    } else {
        (Form::Paragraph, text)
    };
    let text = text.trim();
    let first = text.chars().next()?;
    let is_drawing = ('\u{2500}'..='\u{257f}').contains(&first);
    let is_left_out = is_drawing || matches!(first, '>' | '☐' | '⬜') || text.starts_with("[ ]");
    (!is_left_out).then_some(Line { form, text })
}

fn without_bullet(text: &str) -> Option<&str> {
    let (bullet, rest) = text.split_once(' ')?;
    let number = bullet.strip_suffix(['.', ')']);
    let is_numbered = number.is_some_and(|number| number.parse::<u32>().is_ok());
    (is_numbered || matches!(bullet, "-" | "*" | "+" | "•")).then(|| rest.trim_start())
}
