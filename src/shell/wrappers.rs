//! Looking through the programs that only run another program.

use crate::base::text;

/// The words that open a wrapper, and its flags that take a value.
const WRAPPERS: &[(&[&str], &[&str])] = &[
    (&["env"], &["-u", "-C"]),
    (&["sudo"], &["-u", "-g"]),
    (&["time"], &["-f", "-o"]),
    (&["timeout"], &["-k", "-s"]),
    (&["gtimeout"], &["-k", "-s"]),
    (&["nice"], &["-n"]),
    (&["nohup"], &[]),
    (&["exec"], &[]),
    (&["stdbuf"], &[]),
    (&["xargs"], &["-I", "-n", "-P", "-d"]),
    (&["xvfb-run"], &["-s"]),
    (&["cross-env"], &[]),
    (&["npx"], &["-p", "--package"]),
    (&["bunx"], &[]),
    (&["uvx"], &["--from", "--with", "--python"]),
    (&["npm", "exec"], &[]),
    (&["pnpm", "exec"], &[]),
    (&["pnpm", "dlx"], &[]),
    (&["yarn", "exec"], &[]),
    (&["yarn", "dlx"], &[]),
    (
        &["uv", "run"],
        &["--with", "--python", "-p", "--extra", "--group", "--project", "--package", "--directory"],
    ),
    (&["poetry", "run"], &[]),
    (&["pipenv", "run"], &[]),
    (&["pipx", "run"], &[]),
    (&["pdm", "run"], &[]),
    (&["hatch", "run"], &[]),
    (&["pixi", "run"], &["-e"]),
    (&["conda", "run"], &["-n", "-p"]),
    (&["coverage", "run"], &[]),
    (&["bundle", "exec"], &[]),
    (&["mise", "exec"], &[]),
    (&["nix", "develop"], &[]),
    (&["python", "-m"], &[]),
];

/// Wrappers with one operand before the command: a container or a toolchain.
const WRAPPERS_WITH_OPERAND: &[&[&str]] =
    &[&["docker", "exec"], &["docker", "compose", "exec"], &["docker", "compose", "run"], &["rustup", "run"]];

/// `/usr/bin/python3.12` is `python`, and `cargo.exe` is `cargo`.
pub fn program_name(word: &str) -> &str {
    let name = text::basename(word);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        unversioned @ ("python" | "pip") => unversioned,
        _ => name,
    }
}

pub fn unwrap(mut words: &[String]) -> &[String] {
    loop {
        words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
        let Some(program) = words.first().map(|word| program_name(word)) else { return words };
        let opens = |opening: &[&str]| {
            opening[0] == program && words.len() > opening.len() && words[1..opening.len()] == opening[1..]
        };
        let inner = if let Some((opening, with_value)) = WRAPPERS.iter().find(|(opening, _)| opens(opening)) {
            let rest = skip_flags(&words[opening.len()..], with_value);
            rest.get(usize::from(program.ends_with("timeout"))..)
        } else if let Some(opening) = WRAPPERS_WITH_OPERAND.iter().find(|opening| opens(opening)) {
            skip_flags(&words[opening.len()..], &["-e", "-w", "-u"]).get(1..)
        } else {
            None
        };
        match inner {
            Some(inner) if !inner.is_empty() => words = inner,
            _ => return words,
        }
    }
}

pub fn skip_flags<'a>(mut words: &'a [String], with_value: &[&str]) -> &'a [String] {
    while let Some(flag) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        words = words.get(1 + usize::from(with_value.contains(&flag.as_str()))..).unwrap_or_default();
    }
    words
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// The script of `bash -lc '…'`.
pub fn inline_script(words: &[String]) -> Option<&str> {
    if !matches!(program_name(words.first()?), "sh" | "bash" | "zsh" | "dash") {
        return None;
    }
    let flag = words
        .iter()
        .position(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('c'))?;
    let after_script_file = words[1..flag].iter().any(|word| !word.starts_with('-') && word != "pipefail");
    words.get(flag + 1).filter(|_| !after_script_file).map(String::as_str)
}
