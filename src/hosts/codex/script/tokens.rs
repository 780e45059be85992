//! Splits JavaScript into tokens, nested by their brackets.

/// Brackets may nest this deep. The rest of a deeper script is not read.
const DEEPEST: usize = 40;

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    Sign(&'a str),
    Text(String),
    /// A template literal's texts, with a group for each `${}`.
    Template(Vec<Token<'a>>),
    Regex,
    /// An opening bracket and what it encloses.
    Group(char, Vec<Token<'a>>),
    /// A `;`, or a line break that ends a statement.
    End,
}

pub fn parse(source: &str) -> Vec<Token<'_>> {
    Lexer { rest: source }.group(0)
}

struct Lexer<'a> {
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(usize::MAX))
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.take(next.len_utf8());
        Some(next)
    }

    /// Reads through the next closing bracket.
    fn group(&mut self, depth: usize) -> Vec<Token<'a>> {
        const SIGNS: &[&str] = &["=>", "===", "==", "?.", "??", "&&", "||", "++", "+=", "..."];
        if depth > DEEPEST {
            self.rest = "";
        }
        let mut tokens = Vec::new();
        loop {
            let space = self.take_until(|c| !c.is_whitespace());
            let follows_value = tokens.last().is_some_and(ends_value);
            if follows_value && space.contains('\n') && self.rest.starts_with(is_word) {
                tokens.push(Token::End);
            }
            let start = self.rest;
            let Some(first) = self.next() else {
                return tokens;
            };
            let token = match first {
                ')' | ']' | '}' => return tokens,
                '(' | '[' | '{' => Token::Group(first, self.group(depth + 1)),
                ';' => Token::End,
                '"' | '\'' => Token::Text(self.text(first, false).0),
                '`' => self.template(&mut tokens, depth),
                '/' if self.rest.starts_with('/') => {
                    self.take_until(|c| c == '\n');
                    continue;
                }
                '/' if self.rest.starts_with('*') => {
                    self.rest = self.rest.split_once("*/").map_or("", |(_, rest)| rest);
                    continue;
                }
                '/' if !follows_value => self.regex(),
                _ if is_word(first) => {
                    self.rest = start;
                    match self.take_until(|c| !is_word(c)) {
                        // These change nothing about which calls a script makes.
                        "await" | "async" => continue,
                        word => Token::Word(word),
                    }
                }
                _ => {
                    self.rest = start;
                    let sign = SIGNS.iter().find(|sign| start.starts_with(**sign));
                    Token::Sign(self.take(sign.map_or(first.len_utf8(), |sign| sign.len())))
                }
            };
            tokens.push(token);
        }
    }

    fn template(&mut self, before: &mut Vec<Token<'a>>, depth: usize) -> Token<'a> {
        let raw_tag = [Token::Word("String"), Token::Sign("."), Token::Word("raw")];
        let is_raw = before.ends_with(&raw_tag);
        if is_raw {
            before.truncate(before.len() - raw_tag.len());
        }
        let mut parts = Vec::new();
        loop {
            let (text, goes_on) = self.text('`', is_raw);
            parts.push(Token::Text(text));
            if !goes_on {
                return Token::Template(parts);
            }
            parts.push(Token::Group('(', self.group(depth + 1)));
        }
    }

    /// The text up to the closing quote, and whether a `${` ended it instead.
    fn text(&mut self, quote: char, is_raw: bool) -> (String, bool) {
        let mut text = String::new();
        while let Some(next) = self.next().filter(|next| *next != quote) {
            match next {
                '$' if quote == '`' && self.rest.starts_with('{') => {
                    self.next();
                    return (text, true);
                }
                '\\' if is_raw => text.extend([Some('\\'), self.next()].into_iter().flatten()),
                '\\' => text.extend(self.escape()),
                _ => text.push(next),
            }
        }
        (text, false)
    }

    fn escape(&mut self) -> Option<char> {
        let code = match self.next()? {
            'n' => return Some('\n'),
            't' => return Some('\t'),
            'r' => return Some('\r'),
            '\n' => return None,
            'x' => self.hex(2)?,
            'u' if self.rest.starts_with('{') => {
                self.next();
                let digits = self.take_until(|c| !c.is_ascii_hexdigit());
                self.next();
                u32::from_str_radix(digits, 16).ok()?
            }
            'u' => self.hex(4)?,
            other => return Some(other),
        };
        if (0xD800..0xDC00).contains(&code) {
            self.rest = self.rest.strip_prefix("\\u")?;
            let pair = [code as u16, self.hex(4)? as u16];
            return char::decode_utf16(pair).next()?.ok();
        }
        char::from_u32(code)
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let code = u32::from_str_radix(self.rest.get(..digits)?, 16).ok()?;
        self.take(digits);
        Some(code)
    }

    fn regex(&mut self) -> Token<'a> {
        let mut in_class = false;
        while let Some(next) = self.next() {
            match next {
                '\\' => _ = self.next(),
                '[' | ']' => in_class = next == '[',
                '/' if !in_class => break,
                '\n' => break,
                _ => {}
            }
        }
        self.take_until(|c| !is_word(c));
        Token::Regex
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn ends_value(token: &Token) -> bool {
    !matches!(
        token,
        Token::Sign(_) | Token::End | Token::Word("return" | "else")
    )
}
