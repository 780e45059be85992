//! Secrets that only the program gives away: `-p` is a password for one and a package for another.

use std::ops::Range;

use super::looks::{Cue, is_among};
use super::names::{is_name_byte, name_end};
use super::stems::mentions_secret;
use super::values::{after_user, after_value, cookies, quoted, skip_spaces, value};
use crate::util::phrases::PrefixFilter;
use crate::util::text::{self, contains_any};

/// Where a program takes a secret. Flags are separated by spaces.
enum Takes {
    /// `-p value` or `-pvalue`.
    Flag(&'static str),
    /// A flag with its value joined to it, as in `-pvalue`. After a space comes something else.
    Attached(&'static str),
    /// `-u user:value`.
    User(&'static str),
    Cookies(&'static str),
    /// Any random operand, if the command has one of these words.
    Operand(&'static str),
    /// The last operand, if the command has one of these words.
    Last(&'static str),
    /// The last operand, if it is piped to a command that reads a secret.
    Piped,
}

use Takes::{Attached, Cookies, Flag, Last, Operand, Piped, User};

const STORE: &[Takes] = &[
    Flag("-b --body --value --secret-string --from-literal <<<"),
    Operand("set put add create"),
];

/// Programs and subcommands. A name that ends in `*` is the start of several.
const PROGRAMS: &[(&str, &[Takes])] = &[
    ("7z ", &[Attached("-p")]),
    ("7za", &[Attached("-p")]),
    ("add-generic-password", &[Flag("-w")]),
    ("bcp", &[Flag("-P")]),
    ("cqlsh", &[Flag("-p")]),
    (
        "curl",
        &[User("-u --user -U --proxy-user"), Cookies("-b --cookie")],
    ),
    ("echo", &[Piped]),
    (
        "htpasswd",
        &[Last("-b -bc -cb -nb -bn -Bb -nbB -Bbn -bcB -Bbc -cbB")],
    ),
    ("http", &[User("-a --auth")]),
    ("ipmitool", &[Flag("-P")]),
    ("ldap*", &[Flag("-w")]),
    ("login", &[Flag("-p <<<"), Operand("login")]),
    ("mariadb*", &[Attached("-p")]),
    ("mongo*", &[Flag("-p")]),
    ("mosquitto_*", &[Flag("-P")]),
    ("mysql*", &[Attached("-p")]),
    ("openssl", &[Flag("-k -K -pass"), Last("passwd")]),
    ("printf", &[Piped]),
    ("put-parameter", &[Flag("--value")]),
    ("rabbitmqctl", &[Last("add_user change_password")]),
    ("rar", &[Attached("-p")]),
    ("redis-cli", &[Flag("-a --pass AUTH")]),
    ("secret*", STORE),
    ("smbclient", &[User("-U")]),
    ("sqlcmd", &[Flag("-P")]),
    ("ssh-keygen", &[Flag("-N -P")]),
    ("sshpass", &[Flag("-p")]),
    ("sudo", &[Flag("<<<")]),
    ("unrar", &[Attached("-p")]),
    ("unzip", &[Flag("-P")]),
    ("user-secrets", &[Last("set")]),
    ("zip", &[Flag("-P")]),
];

/// The flags after one of these are its own, even if another program started it.
const OTHER_PROGRAMS: &str = "cargo pytest go npm npx tsc make mkdir ssh scp rsync";

pub const fn add_programs(filter: &mut PrefixFilter) {
    let mut index = 0;
    while index < PROGRAMS.len() {
        filter.add(&[PROGRAMS[index].0]);
        index += 1;
    }
}

/// Adds the secrets of the command whose program is named at this offset.
pub fn find_secrets(text: &str, at: usize, secrets: &mut Vec<Range<usize>>) {
    if text.as_bytes()[..at].last().is_some_and(is_name_byte) {
        return;
    }
    let end = name_end(text, at);
    if !text[end..].starts_with(' ') {
        return;
    }
    let name = text[at..end].trim_end_matches(".exe");
    let is_named = |program: &str| match program.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == program.trim_end(),
    };
    let Some((_, rules)) = PROGRAMS.iter().find(|(program, _)| is_named(program)) else {
        return;
    };
    let command = Command::read(text, at..end);
    for rule in *rules {
        command.apply(rule, secrets);
    }
}

struct Command<'a> {
    text: &'a str,
    /// The program, then its arguments without their quotes.
    words: Vec<Range<usize>>,
    end: usize,
    cue: Cue,
}

impl<'a> Command<'a> {
    /// Reads up to an operator or the end of the line.
    fn read(text: &'a str, program: Range<usize>) -> Self {
        let cue = cue_of_position(&text[..program.start]);
        let mut end = skip_spaces(text, program.end);
        let mut words = vec![program];
        while words.len() < 64 {
            let here_string = text[end..].starts_with("<<<");
            let word = if here_string {
                end..end + 3
            } else {
                argument(text, end)
            };
            let next = after_value(text, &word);
            if next == end || is_among(&text[end..next], OTHER_PROGRAMS) {
                break;
            }
            words.push(word);
            end = skip_spaces(text, next);
        }
        Self {
            text,
            words,
            end,
            cue,
        }
    }

    fn apply(&self, rule: &Takes, secrets: &mut Vec<Range<usize>>) {
        let text = self.text;
        let judge = |value| self.cue.judge(text, value);
        match *rule {
            Flag(flags) => secrets.extend(self.values(flags).filter_map(judge)),
            Attached(flag) => {
                let values = self
                    .words
                    .iter()
                    .filter_map(|word| self.attached(word, flag));
                secrets.extend(values.filter_map(|value| Cue::Certain.judge(text, value)));
            }
            User(flags) => {
                let passwords = self.values(flags).filter_map(|pair| after_user(text, pair));
                secrets.extend(passwords.filter_map(judge));
            }
            Cookies(flags) => {
                secrets.extend(
                    self.values(flags)
                        .filter_map(|list| cookies(text, list.start)),
                );
            }
            Operand(verbs) if self.has(verbs) => {
                secrets.extend(
                    self.operands()
                        .filter_map(|word| Cue::Weak.judge(text, word)),
                );
            }
            Last(verbs) if self.has(verbs) && self.words.len() > 2 => {
                secrets.extend(self.operands().last().and_then(judge));
            }
            Piped => secrets.extend(self.piped()),
            Operand(_) | Last(_) => {}
        }
    }

    fn has(&self, verbs: &str) -> bool {
        self.words
            .iter()
            .any(|word| is_among(&self.text[word.clone()], verbs))
    }

    /// The arguments that are neither flags, nor the values of long flags, nor assignments.
    fn operands(&self) -> impl Iterator<Item = Range<usize>> {
        let is_operand = |pair: &&[Range<usize>]| {
            let word = &self.text[pair[1].clone()];
            !self.text[pair[0].clone()].starts_with("--")
                && !word.starts_with('-')
                && !word.trim_end_matches('=').contains('=')
        };
        self.words
            .windows(2)
            .filter(is_operand)
            .map(|pair| pair[1].clone())
    }

    fn values(&self, flags: &'static str) -> impl Iterator<Item = Range<usize>> {
        let indexes = 1..self.words.len();
        indexes
            .filter_map(move |index| flags.split(' ').find_map(|flag| self.value_of(index, flag)))
    }

    fn value_of(&self, index: usize, flag: &str) -> Option<Range<usize>> {
        let word = &self.text[self.words[index].clone()];
        // `curl -sSu` ends in `-u`.
        let grouped = flag == "-u" && word.starts_with("-s") && word.ends_with('u');
        let given = if word == flag || grouped {
            let next = self.words.get(index + 1)?;
            Some(next.clone()).filter(|next| !self.text[next.clone()].starts_with('-'))?
        } else {
            self.attached(&self.words[index], flag)?
        };
        if flag == "--from-literal" {
            let (name, _) = self.text[given.clone()].split_once('=')?;
            let literal = value(self.text, given.start + name.len() + 1);
            return Cue::Likely.judge(self.text, literal);
        }
        Some(given)
    }

    /// The value in `-pvalue` or `--flag=value`.
    fn attached(&self, word: &Range<usize>, flag: &str) -> Option<Range<usize>> {
        let rest = self.text[word.clone()].strip_prefix(flag)?;
        let is_short = flag.len() == 2 && !rest.is_empty() && !rest.starts_with("df");
        let rest = rest.strip_prefix('=').or(is_short.then_some(rest))?;
        Some(value(self.text, word.end - rest.len()))
    }

    /// `echo value | docker login --password-stdin`.
    fn piped(&self) -> Option<Range<usize>> {
        const READERS: &[&str] = &[
            "--password-stdin",
            "--token-stdin",
            "passwd --stdin",
            "--with-token",
            "sudo -S",
            "secret set",
            "secret put",
            "secret create",
            "secrets create",
            "secrets versions add",
            "chpasswd",
            "--passphrase-fd",
        ];
        let rest = text::head(self.text[self.end..].strip_prefix('|')?, 256);
        let reader = rest.split(['\n', ';', '&', '|']).next()?;
        let printed = self.words[1..].last()?.clone();
        if contains_any(reader, READERS) {
            Cue::Certain.judge(self.text, printed)
        } else if contains_any(reader, &["env add", " login"]) {
            let cue = if mentions_secret(reader) {
                Cue::Likely
            } else {
                Cue::Weak
            };
            cue.judge(self.text, printed)
        } else if reader.trim() == "base64" {
            Cue::Likely.judge(self.text, after_user(self.text, printed)?)
        } else {
            None
        }
    }
}

/// One argument, with a quoted part that is joined to it, as in `-p'a b'`.
fn argument(text: &str, start: usize) -> Range<usize> {
    let word = value(text, start);
    if !text[start..].starts_with('-') {
        return word;
    }
    let flag_end = name_end(text, start);
    let joined = flag_end + usize::from(text[flag_end..].starts_with('='));
    match quoted(text, joined) {
        Some(inside) if !inside.is_empty() => start..after_value(text, &inside),
        _ => word,
    }
}

/// A program's name can also be another's argument: `--name mongo`, `cargo test login`.
fn cue_of_position(before: &str) -> Cue {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(120))..];
    let command = near.rsplit(['\n', ';', '&', '|', '(', '"', '\'']).next();
    let mut words = command.unwrap_or_default().split_whitespace();
    if words
        .clone()
        .any(|word| is_among(word, "cargo pytest go tsc mkdir"))
    {
        Cue::Weak
    } else if words
        .next_back()
        .is_some_and(|word| word.starts_with('-') && word != "--")
    {
        Cue::Likely
    } else {
        Cue::Certain
    }
}
