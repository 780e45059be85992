//! A parser for the shell that agents write. It accepts anything, and expands only the
//! variables that the line itself sets. PowerShell is read by the same rules, where the two agree.

use std::ops::Range;

use super::state::State;
use super::status::{self, Earlier, Item};
use super::{Command, Operator, heredoc, path, wrappers};
use crate::util::text::ELLIPSIS;

const MAX_DEPTH: usize = 16;

#[derive(PartialEq)]
enum Block {
    /// `if` or `case`: where its condition starts in the list, and the commands that decide it.
    Branch(usize, Vec<usize>),
    Loop,
}

#[derive(Default)]
struct Parser<'a> {
    line: &'a str,
    rest: &'a str,
    commands: Vec<Command>,
    /// The items so far of the innermost list.
    items: Vec<Item>,
    /// The positions of the commands inside a block.
    conditional: Vec<usize>,
    depth: usize,
    /// The blocks that are open, outermost first.
    blocks: Vec<Block>,
    /// The delimiters of heredocs whose bodies start on the next line.
    heredocs: Vec<String>,
    state: State,
}

pub fn parse(line: &str) -> Vec<Command> {
    Parser {
        line,
        rest: line,
        ..Default::default()
    }
    .script()
}

impl Parser<'_> {
    fn script(mut self) -> Vec<Command> {
        let cut_short = self.rest.ends_with(ELLIPSIS);
        self.list(None);
        for position in self.conditional.drain(..) {
            self.commands[position].decides = false;
        }
        // The part that was cut off may have hidden the exit code.
        if cut_short {
            self.hide_exit_codes(0..self.commands.len());
            if let Some(last) = self.commands.last_mut() {
                last.has_unseen_arguments = true;
            }
        }
        self.commands
    }

    fn offset(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn until(&mut self, end: char) -> String {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken.to_owned()
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ")
            || self.eat("\t")
            || self.eat("\r")
            || self.eat("\\\n")
            || self.eat("`\n")
        {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    /// Commands and the operators between them, up to the closing bracket.
    fn list(&mut self, closer: Option<&str>) {
        if self.depth >= MAX_DEPTH {
            self.rest = "";
            return;
        }
        self.depth += 1;
        let outer = std::mem::take(&mut self.items);
        loop {
            let start = self.commands.len();
            let found = self.element(closer);
            let operator = self.operator(closer);
            let end = self.commands.len();
            if operator == Some(Operator::Pipe) && end > start {
                for command in &mut self.commands[start..end - 1] {
                    command.group_pipe.get_or_insert(end);
                }
            }
            if found {
                self.items.push(Item {
                    commands: start..self.commands.len(),
                    operator: operator.unwrap_or_default(),
                    options: self.state.options,
                });
            }
            if operator.is_none() {
                break;
            }
        }
        let items = std::mem::replace(&mut self.items, outer);
        for (index, item) in items.iter().enumerate() {
            if !status::decides(&items, index, &self.commands) {
                self.hide_exit_codes(item.commands.clone());
            }
        }
        self.depth -= 1;
    }

    /// A list up to `)`, whose folder, variables and options end with it.
    fn subshell(&mut self) {
        let outer = self.state.clone();
        self.list(Some(")"));
        self.state = outer;
    }

    fn hide_exit_codes(&mut self, commands: Range<usize>) {
        for command in &mut self.commands[commands] {
            command.decides = false;
        }
    }

    /// `None` at the end of the list.
    fn operator(&mut self, closer: Option<&str>) -> Option<Operator> {
        if self.rest.is_empty() || closer.is_some_and(|closer| self.eat(closer)) {
            return None;
        }
        let operators = [
            ("&&", Operator::And),
            ("||", Operator::Or),
            ("|&", Operator::Pipe),
            ("|", Operator::Pipe),
            ("&", Operator::Background),
        ];
        for (symbol, operator) in operators {
            if self.eat(symbol) {
                return Some(operator);
            }
        }
        if self.next_char() == Some('\n') {
            for delimiter in std::mem::take(&mut self.heredocs) {
                self.rest = heredoc::split(self.rest, &delimiter).map_or("", |(_, rest)| {
                    rest.trim_start().trim_start_matches(&delimiter)
                });
            }
        }
        Some(Operator::Sequence)
    }

    /// One command or bracketed group. Returns whether there was anything.
    fn element(&mut self, closer: Option<&str>) -> bool {
        let after = self.items.last().map(|item| item.operator);
        let mut command = Command {
            after: after.unwrap_or_default(),
            ..Default::default()
        };
        self.skip_blanks();
        let begins = self.offset();
        let mut found = false;
        let mut negated = false;
        // The words after `for` and `case` are no command.
        let mut header = false;
        let mut opened_block = false;
        loop {
            self.skip_blanks();
            let first = command.words.is_empty();
            let start = self.rest;
            if self.redirect(&mut command) {
                found = true;
                continue;
            }
            if first && self.comparison(&mut command) {
                found = true;
                continue;
            }
            if self.eat("(") {
                self.subshell();
                // PowerShell's `if (…) { … }` has no `fi`.
                if opened_block && self.rest.trim_start().starts_with('{') {
                    self.skip_blanks();
                    self.eat("{");
                    self.list(Some("}"));
                    self.blocks.pop();
                    opened_block = false;
                }
            } else if first && closer == Some("}") && self.rest.starts_with('}') {
                break;
            } else if let Some(word) = self.word() {
                match word.as_str() {
                    _ if !first => self.add_word(&mut command, word, start),
                    "{" => self.list(Some("}")),
                    "!" => negated = true,
                    "if" | "while" | "until" | "for" | "case" => {
                        opened_block = true;
                        header = matches!(word.as_str(), "for" | "case");
                        self.blocks.push(match word.as_str() {
                            "if" | "case" => Block::Branch(self.items.len(), Vec::new()),
                            _ => Block::Loop,
                        });
                    }
                    "fi" | "done" | "esac" => {
                        self.blocks.pop();
                    }
                    "then" | "elif" => {
                        command.after = self.branch(&word);
                    }
                    "else" => command.after = Operator::Else,
                    "do" => {}
                    _ => self.add_word(&mut command, word, start),
                }
            } else {
                break;
            }
            found = true;
        }
        if header && let Some(variable) = command.words.first() {
            self.state.forget(variable);
        }
        if !header && (!command.words.is_empty() || !command.redirects.is_empty()) {
            command.span = begins..self.offset();
            self.push(command, !negated);
        }
        found
    }

    /// Ends the condition of an `if` at `then`, or starts another at `elif`.
    fn branch(&mut self, word: &str) -> Operator {
        let Some(Block::Branch(first, condition)) = self.blocks.last_mut() else {
            return Operator::Sequence;
        };
        if word == "elif" {
            *first = self.items.len();
            return Operator::Else;
        }
        let items = self.items.get(*first..).unwrap_or_default();
        *condition = status::deciding(items, &self.commands);
        Operator::Then
    }

    /// Adds the word that has just been read from the beginning of `start`.
    fn add_word(&self, command: &mut Command, word: String, start: &str) {
        let spelt = &start[..start.len() - self.rest.len()];
        if !command.written.is_empty() {
            command.written.push(' ');
        }
        if spelt.contains('$') && !word.contains('$') {
            command.written += &super::quote(&word);
        } else {
            command.written += spelt;
        }
        command.words.push(word);
    }

    /// Reads `[[ … ]]` or `(( … ))`, in which `>` and `&&` are not the shell's operators.
    fn comparison(&mut self, command: &mut Command) -> bool {
        for (opener, closer) in [("[[ ", "]]"), ("(( ", "))")] {
            if self.eat(opener) {
                let (inside, rest) = self.rest.split_once(closer).unwrap_or((self.rest, ""));
                command.words.push(opener.trim_end().into());
                command
                    .words
                    .extend(inside.split_whitespace().map(String::from));
                command.words.push(closer.into());
                self.rest = rest;
                return true;
            }
        }
        false
    }

    fn push(&mut self, mut command: Command, decides: bool) {
        self.state.assign(&command.words, !self.blocks.is_empty());
        if let [word] = command.words.as_slice()
            && let Some((name, value)) = word.split_once('=')
            && let Some(status) = self.earlier().status_at(value)
            && self.blocks.is_empty()
        {
            self.state.save_status(name, status.of);
        }
        let unwrapped = wrappers::unwrap(&command.words);
        let wrapper_folder = unwrapped.folder.unwrap_or("").to_owned();
        command.package = unwrapped.package.map(Into::into);
        let before_program = &command.words[..command.words.len() - unwrapped.words.len()];
        command.environment = self.state.environment_with(before_program);
        command.has_unseen_arguments = before_program.iter().any(|word| word == "xargs");
        if command.after == Operator::And {
            command.needs = self.earlier().latest();
        }
        let before = command.words.len() - unwrapped.words.len();
        command.before_words = command.words.drain(..before).collect();
        if let Some(program) = command.words.first_mut().filter(|word| word.contains('\\')) {
            *program = program.replace('\\', "/");
        }
        self.state.apply(&command);
        command.status = self.earlier().status_shown_by(&command);
        let folder = path::join(&self.state.folder, &wrapper_folder);
        command.folder = (!folder.is_empty()).then(|| folder.clone());
        command.shell_folder = Some(self.state.folder.clone()).filter(|name| !name.is_empty());
        let start = self.commands.len();
        // A script that is declared to be a check is one check, whatever it runs.
        if let Some(script) = wrappers::inline_script(&command.words)
            && wrappers::declared_kind(&command.before_words).is_none()
        {
            let inner = Parser {
                line: script,
                rest: script,
                depth: self.depth,
                state: State::of_new_shell(&folder, &command),
                ..Default::default()
            };
            for mut inner in inner.script() {
                inner.span = command.span.clone();
                inner.in_new_shell = true;
                let of_status = inner.status.iter_mut().flat_map(|status| &mut status.of);
                for position in of_status
                    .chain(&mut inner.needs)
                    .chain(&mut inner.group_pipe)
                {
                    *position += start;
                }
                self.commands.push(inner);
            }
            command.words.clear();
        }
        if !command.words.is_empty() || !command.redirects.is_empty() {
            self.commands.push(Command {
                decides: true,
                ..command
            });
        }
        for command in &mut self.commands[start..] {
            command.decides &= decides;
            command.in_loop |= self.blocks.contains(&Block::Loop);
        }
        if !self.blocks.is_empty() {
            self.conditional.extend(start..self.commands.len());
        }
    }

    fn earlier(&self) -> Earlier<'_> {
        Earlier {
            items: &self.items,
            commands: &self.commands,
            conditional: &self.conditional,
            condition: match self.blocks.last() {
                Some(Block::Branch(_, condition)) => condition,
                _ => &[],
            },
            state: &self.state,
        }
    }

    /// Reads a redirection, if one comes next.
    fn redirect(&mut self, command: &mut Command) -> bool {
        let symbol = self
            .rest
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == '*');
        if !symbol.starts_with(['<', '>', '&']) {
            return false;
        }
        let symbols = [
            "<<<", "<<-", "<<", "&>>", "&>", ">&", "<&", ">>", ">|", ">", "<",
        ];
        let Some(found) = symbols.into_iter().find(|found| symbol.starts_with(found)) else {
            return false;
        };
        self.rest = &symbol[found.len()..];
        self.skip_blanks();
        match (found, self.word()) {
            ("<<" | "<<-", Some(delimiter)) => {
                command.has_heredoc = true;
                self.heredocs.push(delimiter);
            }
            ("<", Some(file)) => command.written += &format!(" < {}", super::quote(&file)),
            (">" | ">>", Some(file)) if file == "$null" || file.eq_ignore_ascii_case("nul") => {
                command.redirects.push("/dev/null".into());
            }
            ("&>>" | "&>" | ">>" | ">|" | ">", Some(file)) => command.redirects.push(file),
            _ => {}
        }
        true
    }

    fn word(&mut self) -> Option<String> {
        let mut word = String::new();
        let before = self.rest.len();
        let mut quoted = false;
        loop {
            word += self.ordinary_text(quoted);
            if !quoted && self.rest.bytes().next().is_some_and(ends_word) {
                break;
            }
            let Some(c) = self.next_char() else { break };
            match c {
                '"' => quoted = !quoted,
                '\'' if !quoted => word += &self.until('\''),
                '\\' if !quoted && is_path_separator(&word, self.rest) => word.push(c),
                '\\' if !quoted || self.rest.starts_with(['"', '\\', '$', '`', '\n']) => {
                    word.extend(self.next_char().filter(|c| *c != '\n'));
                }
                '`' => word += &format!("`{}`", self.until('`')),
                '$' => word += &self.expansion(),
                c => word.push(c),
            }
        }
        (self.rest.len() < before).then_some(word)
    }

    /// Reads up to the next character that may mean something to the shell.
    fn ordinary_text(&mut self, quoted: bool) -> &str {
        let is_special =
            |byte| matches!(byte, b'"' | b'\'' | b'\\' | b'`' | b'$') || !quoted && ends_word(byte);
        let length = self.rest.bytes().position(is_special);
        let (text, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        text
    }

    /// Reads what follows a `$`, and returns the text that stands for it in a word.
    fn expansion(&mut self) -> String {
        if self.eat("{") {
            let name = self.until('}');
            self.state
                .variable(&name)
                .map_or_else(|| format!("${{{name}}}"), Into::into)
        } else if self.eat("((") {
            let arithmetic = self.until(')');
            self.eat(")");
            format!("$(({arithmetic}))")
        } else if self.eat("(") {
            let start = self.commands.len();
            self.subshell();
            self.hide_exit_codes(start..self.commands.len());
            "$(…)".into()
        } else {
            let rest = self
                .rest
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let name = &self.rest[..self.rest.len() - rest.len()];
            self.rest = rest;
            self.state
                .variable(name)
                .map_or_else(|| format!("${name}"), Into::into)
        }
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')'
    )
}

/// Whether a backslash between these two is part of a Windows path. No one escapes a letter.
fn is_path_separator(before: &str, after: &str) -> bool {
    let is_in_path = matches!(before.as_bytes(), b"." | b".." | [_, b':']);
    let is_name = after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    !before.is_empty() && is_name || is_in_path && after.starts_with('.')
}
