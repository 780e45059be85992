//! A reply's Markdown, reduced to what can neither run nor fetch anything.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

/// Deeper nesting is no prose, and would cost a writer or a browser too much.
const DEEPEST: usize = 32;
const CODE: Tag = Tag::CodeBlock(CodeBlockKind::Indented);

pub fn html(reply: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events(reply).into_iter());
    html
}

/// Its words, without their markup.
pub fn plain(reply: &str) -> String {
    let mut words = String::new();
    for event in events(reply) {
        match event {
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            Event::End(_) | Event::HardBreak => words.push(' '),
            _ => {}
        }
    }
    words
}

/// HTML becomes text, an image becomes its description, and only links to the web stay links.
pub fn events(reply: &str) -> Vec<Event<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut safe = Vec::new();
    // What closes each element that is open.
    let mut ends: Vec<Option<Event>> = Vec::new();
    for event in Parser::new_ext(reply, options) {
        match event {
            Event::Start(_) if ends.len() == DEEPEST => {
                let whole = Event::Text(reply.into());
                return vec![Event::Start(CODE), whole, Event::End(TagEnd::CodeBlock)];
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                safe.push(Event::Text("(image: ".into()));
                let address = crate::util::text::line(&dest_url, 200);
                ends.push(Some(Event::Text(format!(" {address})").into())));
            }
            Event::Start(tag) => {
                let tag = harmless(tag);
                ends.push(tag.as_ref().map(|tag| Event::End(tag.to_end())));
                safe.extend(tag.map(Event::Start));
            }
            Event::End(_) => safe.extend(ends.pop().flatten()),
            Event::Html(text) | Event::InlineHtml(text) => safe.push(Event::Text(text)),
            // A terminal showed the reply with its line breaks.
            Event::SoftBreak => safe.push(Event::HardBreak),
            other => safe.push(other),
        }
    }
    safe
}

/// `None` if only what is inside the element may stay.
fn harmless(tag: Tag<'_>) -> Option<Tag<'_>> {
    Some(match tag {
        // A block's language goes too: some viewers run a diagram's source.
        Tag::HtmlBlock | Tag::CodeBlock(_) => CODE,
        Tag::Link { dest_url, .. } if is_web_address(&dest_url) => Tag::Link {
            link_type: LinkType::Inline,
            dest_url,
            title: "".into(),
            id: "".into(),
        },
        Tag::Link { .. } => return None,
        // The higher levels are the page's own.
        Tag::Heading { level, .. } => Tag::Heading {
            level: if level <= HeadingLevel::H2 {
                HeadingLevel::H4
            } else {
                HeadingLevel::H5
            },
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        },
        other => other,
    })
}

pub fn is_web_address(address: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "-._~:/?#@!$&*+,;=%".contains(c);
    crate::util::text::starts_with_any(address, &["https://", "http://"])
        && address.chars().all(is_plain)
}
