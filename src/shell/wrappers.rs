//! Looking through the programs that only run another program.

use crate::util::text;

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
        &[
            "--with",
            "--python",
            "-p",
            "--extra",
            "--group",
            "--project",
            "--package",
            "--directory",
        ],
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
];

/// `/usr/bin/python3.12` is `python`, `cargo.exe` is `cargo`, and `jest@29` is `jest`.
pub fn program_name(word: &str) -> &str {
    let name = text::basename(word);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let name = name.split_once('@').map_or(name, |(name, _version)| name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        unversioned @ ("python" | "pip") => unversioned,
        _ => name,
    }
}

/// The command that is left without variable assignments and wrappers.
pub fn unwrap(mut words: &[String]) -> &[String] {
    loop {
        words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
        match wrapped(words) {
            Some(inner) if !inner.is_empty() => words = inner,
            _ => return words,
        }
    }
}

fn wrapped(words: &[String]) -> Option<&[String]> {
    let program = program_name(words.first()?);
    let args = &words[1..];
    match program {
        "python" => {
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
    let after_script_file = words[1..flag]
        .iter()
        .any(|word| !word.starts_with('-') && word != "pipefail");
    words
        .get(flag + 1)
        .filter(|_| !after_script_file)
        .map(String::as_str)
}
