//! Looking through the programs that only run another program.

use crate::model::ClaimKind;
use crate::util::text;

/// The words that open a wrapper, and its flags that take a value.
const WRAPPERS: &[(&[&str], &[&str])] = &[
    (&["sesslog", "run"], &["--as"]),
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
    (&["xvfb-run"], &["-s", "-n", "--server-args"]),
    (&["cross-env"], &[]),
    (&["npx"], &["-p", "--package"]),
    (&["bunx"], &[]),
    (&["uvx"], &["--from", "--with", "--python"]),
    (&["command"], &[]),
    (&["ionice"], &["-c", "-n"]),
    (&["caffeinate"], &[]),
    (&["unbuffer"], &[]),
    (&["corepack"], &[]),
    (&["dotenv"], &["-e", "-f", "-v"]),
    (&["dotenvx", "run"], &["-f"]),
    (&["doppler", "run"], &["-p", "-c"]),
    (&["op", "run"], &[]),
    (&["c8"], &["-r", "--reporter"]),
    (&["nyc"], &["-r", "--reporter"]),
    (&["rtk", "proxy"], &[]),
    (&["rtk", "err"], &[]),
    (&["rtk", "test"], &[]),
    (&["rtk"], &[]),
    (&["pnpx"], &[]),
    (&["bun", "x"], &[]),
    (&["asdf", "exec"], &[]),
    (&["pyenv", "exec"], &[]),
    (&["rbenv", "exec"], &[]),
    (&["devbox", "run"], &[]),
    (&["rye", "run"], &[]),
    (&["mamba", "run"], &["-n", "-p"]),
    (&["micromamba", "run"], &["-n", "-p"]),
    (&["uv", "tool", "run"], &["--from", "--with", "--python"]),
    (
        &["uv", "run"],
        &[
            "--with",
            "--python",
            "-p",
            "--extra",
            "--group",
            "--project",
            "--package",
            "--directory",
            "--env-file",
            "--with-requirements",
            "--with-editable",
            "--only-group",
        ],
    ),
    (&["poetry", "run"], &[]),
    (&["pipenv", "run"], &[]),
    (&["pipx", "run"], &[]),
    (&["pdm", "run"], &[]),
    (&["hatch", "run"], &[]),
    (&["pixi", "run"], &["-e"]),
    (&["conda", "run"], &["-n", "-p", "--name"]),
    (&["coverage", "run"], &["--source", "--rcfile"]),
    (&["bundle", "exec"], &[]),
    (&["mise", "exec"], &[]),
    (&["mise", "x"], &[]),
];

/// The flags with which a wrapper is told where to run its command.
const FOLDER_FLAGS: &[&str] = &["-C", "--chdir", "--directory", "--dir", "--prefix", "--cwd"];
const PACKAGE_FLAGS: &[&str] = &["--filter", "-F", "--workspace"];

/// `/usr/bin/python3.12` is `python`, `cargo.exe` is `cargo`, and `jest@29` is `jest`.
pub fn program_name(word: &str) -> &str {
    // This is asked of every command many times, and most are a plain name.
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word;
    }
    let name = text::basename(word);
    let name = [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name);
    let name = name.split_once('@').map_or(name, |(name, _version)| name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        unversioned @ ("python" | "pip") => unversioned,
        _ => name,
    }
}

/// A command without its variable assignments and wrappers, and where those run it.
#[derive(Default)]
pub struct Unwrapped<'a> {
    pub words: &'a [String],
    pub folder: Option<&'a str>,
    pub package: Option<&'a str>,
}

pub fn unwrap(mut words: &[String]) -> Unwrapped<'_> {
    let mut found = Unwrapped::default();
    loop {
        words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
        let Some(inner) = wrapped(words).filter(|inner| !inner.is_empty()) else {
            // PowerShell's `$env:CI = 1` runs nothing.
            let only_assigns = words.first().is_some_and(|word| word.starts_with("$env:"))
                && words.get(1).is_some_and(|word| word == "=");
            found.words = if only_assigns { &[] } else { words };
            return found;
        };
        let wrapper = &words[..words.len() - inner.len()];
        found.folder = flag_value(wrapper, FOLDER_FLAGS).or(found.folder);
        found.package = flag_value(wrapper, PACKAGE_FLAGS).or(found.package);
        words = inner;
    }
}

/// The kind of check that `sesslog run --as`, among these wrappers, declares their command to be.
pub fn declared_kind(wrappers: &[String]) -> Option<ClaimKind> {
    let at = (wrappers.iter()).position(|word| program_name(word) == "sesslog")?;
    let named = flag_value(&wrappers[at..], &["--as"])?;
    let mut kinds = ClaimKind::ALL.into_iter();
    kinds.find(|kind| kind.to_string() == named)
}

fn flag_value<'a>(words: &'a [String], flags: &[&str]) -> Option<&'a str> {
    words.iter().enumerate().find_map(|(at, word)| {
        let next = words.get(at + 1).map(String::as_str);
        let (name, value) = word
            .split_once('=')
            .map_or((word.as_str(), next), |(name, value)| (name, Some(value)));
        value.filter(|_| flags.contains(&name))
    })
}

/// What follows the first of these flags, in any case.
fn after_flag<'a>(args: &'a [String], flags: &[&str]) -> Option<&'a [String]> {
    let is_flag = |arg: &String| flags.iter().any(|flag| arg.eq_ignore_ascii_case(flag));
    Some(&args[args.iter().position(is_flag)? + 1..])
}

/// What `powershell -Command` or `cmd /c` runs.
fn in_windows_shell(words: &[String]) -> Option<&[String]> {
    match program_name(words.first()?).to_ascii_lowercase().as_str() {
        "powershell" | "pwsh" => after_flag(words, &["-command", "-c", "-file"]),
        "cmd" => after_flag(words, &["/c", "//c"]),
        _ => None,
    }
}

/// What follows a package manager's `exec`, which its own flags may come before.
fn in_package(args: &[String]) -> Option<&[String]> {
    let with_value = [FOLDER_FLAGS, PACKAGE_FLAGS, &["--package"]].concat();
    let (action, rest) = skip_flags(args, &with_value).split_first()?;
    matches!(action.as_str(), "exec" | "dlx").then(|| skip_flags(rest, &with_value))
}

fn wrapped(words: &[String]) -> Option<&[String]> {
    let program = program_name(words.first()?);
    let args = &words[1..];
    if let Some(inner) = in_windows_shell(words) {
        // A single word is a script, which is parsed in its turn.
        return (inner.len() > 1).then_some(inner);
    }
    match program {
        "npm" | "pnpm" | "yarn" => in_package(args),
        "nix" => after_flag(args, &["-c", "--command"]),
        "direnv" if args.first()? == "exec" => args.get(2..),
        // The tools to use come first: `mise x node@22 -- npm test`.
        "mise"
            if matches!(args.first()?.as_str(), "exec" | "x")
                && args.iter().any(|arg| arg == "--") =>
        {
            after_flag(args, &["--"])
        }
        // `command -v` only looks a program up.
        "command" if args.first()?.starts_with('-') => None,
        "python" | "py" => {
            let module = args.iter().position(|arg| arg == "-m")?;
            skip_flags(&args[..module], &["-W", "-X"])
                .is_empty()
                .then(|| &args[module + 1..])
        }
        "docker" | "podman" | "docker-compose" => in_container(args),
        "rustup" if args.first()? == "run" => args.get(2..),
        _ => {
            let opens = |opening: &[&str]| {
                opening[0] == program
                    && args
                        .get(..opening.len() - 1)
                        .is_some_and(|next| next == &opening[1..])
            };
            let (opening, with_value) = WRAPPERS.iter().find(|(opening, _)| opens(opening))?;
            // `timeout` takes a duration before the command.
            let own_operands = usize::from(program.ends_with("timeout"));
            skip_flags(&words[opening.len()..], with_value).get(own_operands..)
        }
    }
}

/// What follows `[compose] exec CONTAINER` or `[compose] run IMAGE`.
fn in_container(args: &[String]) -> Option<&[String]> {
    const WITH_VALUE: &[&str] = &[
        "-e",
        "-w",
        "-u",
        "-v",
        "-p",
        "-f",
        "--env",
        "--env-file",
        "--workdir",
        "--user",
        "--volume",
        "--mount",
        "--name",
        "--network",
        "--platform",
        "--profile",
        "--file",
        "--entrypoint",
        "--project-name",
        "--project-directory",
    ];
    let args = if args.first()? == "compose" {
        &args[1..]
    } else {
        args
    };
    let (action, rest) = skip_flags(args, WITH_VALUE).split_first()?;
    let inner = skip_flags(rest, WITH_VALUE)
        .get(1..)
        .filter(|_| matches!(action.as_str(), "exec" | "run"))?;
    // Flags here are for the image's own program.
    (!inner.first()?.starts_with('-')).then_some(inner)
}

pub fn skip_flags<'a>(mut words: &'a [String], with_value: &[&str]) -> &'a [String] {
    while let Some(flag) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        words = words
            .get(1 + usize::from(with_value.contains(&flag.as_str()))..)
            .unwrap_or_default();
    }
    words
}

pub fn is_assignment(word: &str) -> bool {
    let word = word.strip_prefix("$env:").unwrap_or(word);
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// The script of `bash -lc '…'` or `pwsh -Command '…'`.
pub fn inline_script(words: &[String]) -> Option<&str> {
    if let Some([script]) = in_windows_shell(words) {
        return Some(script);
    }
    if !matches!(program_name(words.first()?), "sh" | "bash" | "zsh" | "dash") {
        return None;
    }
    let flag = words
        .iter()
        .position(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('c'))?;
    let after_script_file = words[1..flag]
        .iter()
        .any(|word| !word.starts_with('-') && word != "pipefail");
    words
        .get(flag + 1)
        .filter(|_| !after_script_file)
        .map(String::as_str)
}
