//! The page as Markdown. Recorded text is escaped or fenced, and a reply is written anew from
//! its parsed form, so nothing in it can reach past its own place.

use std::collections::HashSet;

use pulldown_cmark::{Event, Tag};

use super::layout::Run;
use super::outcome::{Item, Row};
use super::page::Page;
use super::{Call, Step, What, reply};
use crate::analysis::judge::Verdict;
use crate::util::text;

pub fn page(page: &Page) -> String {
    let figures = page.figures.iter();
    let figures = figures.map(|figure| format!("{} {}", figure.amount, figure.noun));
    let mut blocks = vec![
        format!("# {}", escape(&page.title())),
        format!(
            "{}\\\n{}",
            escape(&page.about),
            escape(&figures.collect::<Vec<_>>().join(", "))
        ),
    ];
    blocks.extend(page.outcome.iter().map(|one| row(page, one)));
    let items = page.outcome.iter().flat_map(|row| &row.items);
    let runs = page.steps.iter().flat_map(|step| match &step.what {
        What::Verdict { runs, .. } => runs.as_slice(),
        _ => &[],
    });
    let targets = runs.chain(items.flat_map(|item| &item.events)).collect();
    for section in page.sections() {
        let body: Vec<_> = section
            .runs()
            .map(|one| run(page, &one, &targets))
            .collect();
        blocks.push(match section.title() {
            Some(title) => fold(&format!("{title}: "), &section.whole(), &body.join("\n\n")),
            None => body.join("\n\n"),
        });
    }
    let id = text::code(&page.session_id, 200);
    blocks.push(format!(
        "---\n\nSession {id}, from sesslog. {}",
        page.data_rule
    ));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn row(page: &Page, row: &Row) -> String {
    let item = |item: &Item| {
        let mut line = String::from("-");
        if !item.tag.is_empty() {
            line += &format!(" **{}**", escape(&item.tag));
        }
        if !item.code.is_empty() {
            line += &format!(" {}", text::code(&item.code, usize::MAX));
        }
        let address = item.address().map(|url| format!("<{url}>"));
        let reason = indent(rewrite(&item.reason).trim(), "  ");
        let parts = [escape(&item.text), reason, links(page, &item.events)];
        for part in parts.into_iter().chain(address) {
            if !part.is_empty() {
                line += &format!(" {part}");
            }
        }
        line
    };
    let items: Vec<_> = row.items.iter().map(item).collect();
    format!("**{}**\n\n{}", row.label, items.join("\n"))
}

fn links(page: &Page, events: &[usize]) -> String {
    let events = page.linked(events).into_iter();
    Vec::from_iter(events.map(|n| format!("[step {n}](#n{n})"))).join(", ")
}

/// `targets` are the events that some link leads to.
fn run(page: &Page, run: &Run, targets: &HashSet<&usize>) -> String {
    let steps: Vec<_> = run.0.iter().map(|one| step(page, one, targets)).collect();
    let body = steps.join("\n");
    if run.calls().next().is_none() {
        return body;
    }
    fold("", run, &body)
}

fn fold(title: &str, run: &Run, body: &str) -> String {
    let failures = match run.failures() {
        0 => String::new(),
        n => format!(", ❌ {n} failed"),
    };
    // Inside HTML, only HTML's own escapes count.
    let summary = format!("{title}{}{failures} · {}", run.size(), run.contents());
    let summary = text::line(summary.trim_end_matches([' ', '·']), usize::MAX);
    let summary = summary.replace('&', "&amp;").replace('<', "&lt;");
    format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>")
}

fn step(page: &Page, step: &Step, targets: &HashSet<&usize>) -> String {
    let linked = step.events.iter().filter(|n| targets.contains(n));
    let anchors = Vec::from_iter(linked.map(|n| format!("<a id=\"n{n}\"></a>"))).concat();
    let block = match &step.what {
        What::User { text } => {
            let words = if text.contains('\n') {
                fence(text)
            } else {
                format!("> {}", escape(text))
            };
            format!("### {anchors}User · {}\n\n{words}", step.time())
        }
        What::Model { text } if anchors.is_empty() => rewrite(text),
        What::Model { text } => format!("{anchors}\n\n{}", rewrite(text)),
        What::Call(made) => format!("- {anchors}{}", indent(&call(step.n, made), "  ")),
        What::Verdict {
            claim,
            verdict,
            reason,
            quote,
            runs,
        } => {
            let mark = match verdict {
                Verdict::Verified => "✅",
                Verdict::Contradicted => "❌",
                Verdict::Stale | Verdict::Unverified => "⚠️",
            };
            let quote = quote.iter().filter(|quote| !quote.is_empty());
            let quote = Vec::from_iter(quote.map(|it| format!(" “{}”", escape(it)))).concat();
            format!(
                "> {mark} **{claim} {verdict}**{quote}  \n> {} {}",
                indent(rewrite(reason).trim(), "> "),
                links(page, runs)
            )
        }
        What::Note { label, text, .. } => format!("- {anchors}*{label}* {}", escape(text)),
    };
    block.trim_end().to_owned()
}

fn call(n: usize, call: &Call) -> String {
    let mut lines = format!("{} {n} **{}**", call.outcome.mark(), escape(&call.tool));
    if !call.subject.is_empty() {
        push_code(&mut lines, &text::code(&call.line(), usize::MAX));
    }
    if !call.aside.is_empty() {
        lines += &format!(" ({})", call.aside);
    }
    let subject = call.is_cut().then_some(&call.subject);
    for block in subject
        .into_iter()
        .chain([&call.output])
        .filter(|text| !text.is_empty())
    {
        lines += &format!("\n{}", fence(block));
    }
    for diff in &call.diffs {
        let name = text::code(&diff.path, usize::MAX);
        // The language follows the opening fence.
        let block = fence(&diff.text).replacen('\n', "diff\n", 1);
        lines += &format!("\n\n{name} {}\n{block}", diff.size);
    }
    lines
}

/// An element of a reply, and the Markdown of what it holds so far.
struct Open<'a> {
    tag: Tag<'a>,
    body: String,
    children: u64,
}

fn rewrite(reply: &str) -> String {
    let open = |tag| Open {
        tag,
        body: String::new(),
        children: 0,
    };
    let mut stack = vec![open(Tag::Paragraph)];
    for event in reply::events(reply) {
        let in_table = stack.iter().any(|open| open.tag == Tag::TableCell);
        let closed = stack.pop_if(|_| matches!(event, Event::End(_)));
        let Some(parent) = stack.last_mut() else {
            break;
        };
        match event {
            Event::Start(tag) => stack.push(open(tag)),
            Event::End(_) => closed.into_iter().for_each(|child| close(child, parent)),
            Event::Text(text) if matches!(parent.tag, Tag::CodeBlock(_)) => parent.body += &text,
            Event::Text(text) => parent.body += &escape(&text),
            Event::Code(code) if code.trim().is_empty() => parent.body.push(' '),
            Event::Code(code) => {
                let span = text::code(&code, usize::MAX);
                // A viewer may split a row at any bar, whatever stands before it.
                let span = if in_table {
                    span.replace('|', "¦")
                } else {
                    span
                };
                push_code(&mut parent.body, &span);
            }
            Event::HardBreak => parent.body += "  \n",
            Event::Rule => push_block(&mut parent.body, "***"),
            _ => {}
        }
    }
    stack.pop().map(|root| root.body).unwrap_or_default()
}

fn close(child: Open, parent: &mut Open) {
    let Open {
        tag,
        body,
        children,
    } = child;
    let into = &mut parent.body;
    parent.children += 1;
    match tag {
        Tag::Emphasis => *into += &format!("*{body}*"),
        Tag::Strong => *into += &format!("**{body}**"),
        Tag::Strikethrough => *into += &format!("~~{body}~~"),
        Tag::Link { dest_url, .. } => {
            // After an exclamation mark, a link would be an image.
            let gap = if into.ends_with('!') { " " } else { "" };
            *into += &format!("{gap}[{body}]({dest_url})");
        }
        Tag::Heading { level, .. } => {
            let title = body.replace('\n', " ");
            push_block(into, &format!("{} {title}", "#".repeat(level as usize)));
        }
        Tag::CodeBlock(_) => push_block(into, &fence(&body)),
        Tag::BlockQuote(_) => push_block(into, &format!("> {}", indent(body.trim(), "> "))),
        Tag::Item => {
            let marker = match parent.tag {
                Tag::List(Some(first)) => format!("{}. ", first + parent.children - 1),
                _ => "- ".into(),
            };
            let item = indent(body.trim(), &" ".repeat(marker.len()));
            *into += &format!("{marker}{item}\n");
        }
        Tag::TableCell => *into += &format!("| {body} "),
        Tag::TableHead => *into += &format!("{body}|\n{}|\n", "|---".repeat(children as usize)),
        Tag::TableRow => *into += &format!("{body}|\n"),
        _ => push_block(into, body.trim()),
    }
}

fn push_block(into: &mut String, block: &str) {
    if !into.is_empty() && !into.ends_with("\n\n") {
        *into += "\n\n";
    }
    *into += block;
    *into += "\n\n";
}

/// Keeps a code span apart from what could swallow its opening: another span, or a bare address.
fn push_code(into: &mut String, span: &str) {
    if into.ends_with(|last: char| !last.is_whitespace() && last != '(')
        || into
            .rsplit(' ')
            .next()
            .is_some_and(|word| text::contains_any(word, &["://", "www."]))
    {
        into.push(' ');
    }
    *into += span;
}

/// Puts `margin` before every line but the first.
fn indent(text: &str, margin: &str) -> String {
    text.replace('\n', &format!("\n{margin}"))
}

/// A code block that its content cannot close.
fn fence(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text::plain(text).trim_end())
}

/// Text on one line, in which no character is markup.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '#' if escaped.is_empty() => escaped += "\\#",
            '_' if !escaped.ends_with(char::is_alphanumeric) => escaped += "\\_",
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Options, Parser};

    use super::*;
    use crate::util::testing::seeded;

    #[test]
    fn ordinary_markdown_keeps_its_meaning() {
        let reply = "### Done\n\nIt *is* **fixed** in `a<b>`, see [this](https://example.com/a).\n\n\
            3. one\n   - inner\n4. two\n\n> quoted\n\n| a | b |\n|---|---|\n| 1 | `x` |\n\n```\ncode\n```";
        let tight = |html: String| {
            html.replace("<p>", "")
                .replace("</p>", "")
                .replace('\n', "")
        };
        assert_eq!(
            tight(reply::html(&rewrite(reply))),
            tight(reply::html(reply))
        );
    }

    const PIECES: &[&str] = &[
        "`",
        "``",
        "```",
        "~~~",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "- ",
        "1. ",
        "> ",
        "# ",
        "*",
        "**",
        "_",
        "!",
        "[",
        "]",
        "(",
        ")",
        "\\",
        "|",
        "\n|-|-|\n",
        "<img src=x>",
        "`<b>`",
        "<div>",
        "</details>",
        "<!--",
        "![a](https://a.test/i)",
        "[a](https://a.test)",
        "[`<i>`](/a)",
        "[a](javascript:b)",
        "<javascript:b>",
        "[a]: javascript:b",
        "&#10;",
        "&#32;",
        "&#96;",
        "&lt;",
        "a",
        "https://a.test/",
        "---",
        "===",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, ..seeded() })]

        #[test]
        fn no_reply_becomes_live_or_reaches_past_its_place(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..20),
        ) {
            let reply = pieces.concat();
            let html = reply::html(&reply);
            let live = ["<img", "<b>", "<i>", "<div", "</details", "<!--", "href=\"j"];
            prop_assert!(!text::contains_any(&html, &live), "{html}");

            let page = format!("{}\n\n# After", rewrite(&reply));
            for options in [Options::empty(), Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH] {
                let events: Vec<_> = Parser::new_ext(&page, options).collect();
                let is_live = |event: &Event| match event {
                    Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                    Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with("https://"),
                    _ => false,
                };
                prop_assert!(!events.iter().any(is_live), "{page}");
                prop_assert_eq!(&events[events.len() - 2], &Event::Text("After".into()), "{}", page);
            }
        }
    }
}
