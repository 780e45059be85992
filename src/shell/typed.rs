//! Command lines that sesslog prints for someone to run, in the shell that they are likely to have.

use std::path::PathBuf;

use crate::util::os;

#[derive(Debug, Clone, Copy)]
pub enum Dialect {
    Posix,
    /// Also version 5.1, which comes with Windows and has no `&&`.
    PowerShell,
}

impl Dialect {
    /// PowerShell on Windows, except inside Git Bash.
    pub fn here() -> Self {
        if cfg!(windows) && os::variable("MSYSTEM").is_none() {
            Self::PowerShell
        } else {
            Self::Posix
        }
    }

    /// One word, whatever it holds.
    pub fn quote(self, word: &str) -> String {
        let plain = match self {
            Self::Posix => "_-./:=@,+",
            Self::PowerShell => "_-./:=+",
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || plain.contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            return word.to_owned();
        }
        match self {
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            Self::PowerShell if suits_double_quotes(word) => format!("\"{word}\""),
            Self::PowerShell => {
                let quotes = "'‘’‚‛".chars();
                let doubled = quotes.fold(word.to_owned(), |word, quote| {
                    word.replace(quote, &format!("{quote}{quote}"))
                });
                format!("'{doubled}'")
            }
        }
    }

    /// A program and its arguments.
    pub fn command(self, words: &[String]) -> String {
        let words: Vec<_> = words.iter().map(|word| self.quote(word)).collect();
        let line = words.join(" ");
        match self {
            Self::PowerShell if line.starts_with(['"', '\'']) => format!("& {line}"),
            _ => line,
        }
    }

    /// Runs `second` if `first` succeeds.
    pub fn and(self, first: &str, second: &str) -> String {
        match self {
            Self::Posix => format!("{first} && {second}"),
            Self::PowerShell => format!("{first}; if ($?) {{ {second} }}"),
        }
    }

    pub fn in_folder(self, folder: &str, command: &str) -> String {
        let cd = match self {
            Self::Posix => "cd",
            Self::PowerShell => "cd -LiteralPath",
        };
        self.and(&format!("{cd} {}", self.quote(folder)), command)
    }

    /// Sets variables for this command alone.
    pub fn with_variables(self, variables: &[(&str, PathBuf)], command: &str) -> String {
        let assignments = variables.iter().map(|(name, path)| {
            let value = self.quote(&path.to_string_lossy());
            match self {
                Self::Posix => format!("{name}={value} "),
                // A word with no quotes would be run.
                Self::PowerShell if value.starts_with(['"', '\'']) => {
                    format!("$env:{name}={value}; ")
                }
                Self::PowerShell => format!("$env:{name}='{value}'; "),
            }
        });
        let line = assignments.collect::<String>() + command;
        match self {
            Self::Posix => line,
            // An assignment lasts as long as its shell, so it gets a shell of its own.
            Self::PowerShell => format!("powershell -NoProfile {{ {line} }}"),
        }
    }
}

/// Whether PowerShell, cmd and Git Bash all read it as it is between double quotes.
fn suits_double_quotes(word: &str) -> bool {
    !word.contains(['"', '“', '”', '„', '$', '`', '%', '!'])
        && !word.contains(r"\\")
        && !word.ends_with('\\')
}

#[test]
fn each_dialect_gets_its_own_spelling() {
    use Dialect::{Posix, PowerShell};
    for (word, posix, powershell) in [
        ("a-1.md", "a-1.md", "a-1.md"),
        ("@a,b", "@a,b", r#""@a,b""#),
        (r"C:\O'Brien", r"'C:\O'\''Brien'", r#""C:\O'Brien""#),
        ("it's ‘$(a)’", r"'it'\''s ‘$(a)’'", "'it''s ‘‘$(a)’’'"),
        (r"\\host\a", r"'\\host\a'", r"'\\host\a'"),
    ] {
        assert_eq!(Posix.quote(word), posix);
        assert_eq!(PowerShell.quote(word), powershell);
    }
    let words = ["a b".into(), "c".into()];
    assert_eq!(Posix.command(&words), "'a b' c");
    assert_eq!(PowerShell.command(&words), r#"& "a b" c"#);
    assert_eq!(Posix.in_folder("a b", "go"), "cd 'a b' && go");
    assert_eq!(
        PowerShell.in_folder("a b", "go"),
        r#"cd -LiteralPath "a b"; if ($?) { go }"#
    );
    let variables = [("A", "a b".into()), ("B", "b".into())];
    assert_eq!(Posix.with_variables(&variables, "go"), "A='a b' B=b go");
    assert_eq!(
        PowerShell.with_variables(&variables, "go"),
        r#"powershell -NoProfile { $env:A="a b"; $env:B='b'; go }"#
    );
}
