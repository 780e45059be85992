//! Embedding untrusted text in Markdown, and splitting off front matter.

use super::terminal::line;

/// One line that cannot open a Markdown block, a link or an HTML tag. Escaping twice changes
/// nothing.
pub fn markdown(text: &str) -> String {
    let line = line(text, usize::MAX);
    let mut escaped = String::with_capacity(line.len());
    let mut backslashes = 0;
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        let special = match c {
            '<' => {
                rest.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            }
            '(' => escaped.ends_with(']'),
            '#' | '>' | '|' | '=' => at == 0,
            '-' | '+' | '*' | '_' => {
                at == 0 && (rest.starts_with(' ') || rest.chars().all(|next| next == c))
            }
            '`' | '~' => at == 0 && rest.chars().take(2).eq([c, c]),
            _ => false,
        };
        if special && backslashes % 2 == 0 {
            escaped.push('\\');
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        escaped.push(c);
    }
    escaped
}

/// A Markdown code span that its content cannot close.
pub fn code(text: &str, chars: usize) -> String {
    let text = line(text, chars);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Splits off `---` front matter. Expects the output of [`super::plain`], which has no BOM or CR.
pub fn front_matter(text: &str) -> (Option<&str>, &str) {
    let split = || {
        let rest = text
            .trim_start()
            .strip_prefix("---")?
            .trim_start_matches(' ')
            .strip_prefix('\n')?;
        let mut end = 0;
        let fence = rest
            .split_inclusive('\n')
            .inspect(|line| end += line.len())
            .find(|line| line.trim_end() == "---")?;
        Some((Some(&rest[..end - fence.len()]), &rest[end..]))
    };
    split().unwrap_or((None, text))
}

#[test]
fn markdown_cannot_forge_structure() {
    let once = markdown("## Done\n- <img src=x> \\\\<b> [a](b)");
    assert_eq!(once, r"\## Done - \<img src=x> \\\<b> [a]\(b)");
    assert_eq!(markdown(&once), once);
    assert_eq!(code("a `b`", 80), "`` a `b` ``");
}
