//! What redirections and the file utilities of sh and PowerShell change.

use super::{Change, flag_value, operands, paths};
use crate::shell::Command;
use crate::util::text;

pub fn redirected(command: &Command) -> Option<Change> {
    // In `[[ a > b ]]` and `(( n > 1 ))` the sign compares.
    let is_file = |target: &&String| !target.starts_with('=') && target.parse::<f64>().is_err();
    let files: Vec<_> = command.redirects.iter().filter(is_file).cloned().collect();
    (!files.is_empty() && command.program() != "[[").then_some(Change::Writes(files))
}

/// `touch`, `mkdir` and `chmod` are left out, since they change no file's contents.
pub fn change(command: &Command) -> Option<Change> {
    let args = command.args();
    let named = |flags| Some(vec![flag_value(args, flags)?.to_owned()]);
    let files = match command.program().to_ascii_lowercase().as_str() {
        "sed" | "gsed" | "perl" | "ruby" if is_in_place(args) => return Some(in_place(command)),
        "awk" | "gawk" if command.has_arg(&["inplace"]) => vec![args.last()?.clone()],
        "sd" => operands(args, &["-f"]).into_iter().skip(2).collect(),
        "yq" if command.has_arg(&["-i", "--inplace"]) => vec![args.last()?.clone()],
        "rm" | "unlink" => return Some(Change::Removes(operands(args, &[]))),
        "tee" | "sponge" | "truncate" => operands(args, &["-s"]),
        "mv" => moved(operands(args, &[])),
        "cp" | "install" | "ln" | "rsync" => {
            let mut files = operands(args, &["-m", "-e", "-t", "--exclude", "--include"]);
            files.extend(flag_value(args, &["-t"]).map(|folder| format!("{folder}/")));
            destinations(&files)
        }
        "dd" => named(&["of"])?,
        "curl" => named(&["-o", "--output"])?,
        "wget" => named(&["-O"]).filter(|files| files[0] != "-")?,
        "patch" => return Some(patch(command)),
        "apply_patch" => return Some(Change::Tree),
        "tar" if extracts(args) => {
            return Some(Change::Tree.inside(flag_value(args, &["-C", "--directory"])));
        }
        "unzip" if !command.has_arg(&["-l", "-t", "-p", "-v", "-Z"]) => {
            return Some(Change::Tree.inside(flag_value(args, &["-d"])));
        }
        "find" => return find(command),
        name => return cmdlet(name, args),
    };
    (!files.is_empty()).then_some(Change::Writes(files))
}

fn is_in_place(args: &[String]) -> bool {
    args.iter().any(|arg| {
        let flags = arg.strip_prefix('-').unwrap_or("");
        let flags = flags.trim_start_matches(['E', 'r', 'n', 'p', 'l', 'z', '0', '7']);
        arg.starts_with("--in-place") || flags.starts_with('i')
    })
}

fn in_place(command: &Command) -> Change {
    const SCRIPT_FLAGS: &[&str] = &["-e", "-f", "--expression"];
    let mut files = operands(command.args(), SCRIPT_FLAGS);
    if !command.has_arg(SCRIPT_FLAGS) && !files.is_empty() {
        files.remove(0);
    }
    // The names may come from `xargs`, a loop or another command.
    let is_supplied = |file: &String| {
        file == "{}" || file.starts_with("$(") || command.in_loop && file.starts_with('$')
    };
    if files.iter().any(is_supplied) {
        return Change::Tree;
    }
    Change::writing(files)
}

/// The files that copying makes. The last path is a file, or the folder that takes the others.
fn destinations(paths: &[String]) -> Vec<String> {
    let Some((last, sources)) = paths.split_last() else {
        return Vec::new();
    };
    if sources.len() < 2 && !last.ends_with(['/', '.']) {
        return vec![last.clone()];
    }
    let folder = last.trim_end_matches('/');
    let inside = |source: &String| format!("{folder}/{}", text::basename(source));
    sources.iter().map(inside).collect()
}

/// The files that a move takes away, and those that it makes.
pub fn moved(mut paths: Vec<String>) -> Vec<String> {
    let made = destinations(&paths);
    paths.pop();
    paths.extend(made);
    paths
}

fn patch(command: &Command) -> Change {
    let mut files = operands(command.args(), &["-i", "-p", "-d", "-F", "-r"]);
    files.truncate(1);
    Change::writing(files).inside(flag_value(command.args(), &["-d", "--directory"]))
}

fn extracts(args: &[String]) -> bool {
    let has = |letter| {
        args.iter().enumerate().any(|(at, arg)| {
            (at == 0 || arg.starts_with('-')) && !arg.starts_with("--") && arg.contains(letter)
        })
    };
    (has('x') || args.iter().any(|arg| arg == "--extract")) && !has('O')
}

fn find(command: &Command) -> Option<Change> {
    let args = command.args();
    let edits = command.has_arg(&["sed", "perl"]) && {
        let exec = args.iter().position(|arg| arg.starts_with("-exec"))?;
        is_in_place(&args[exec..])
    };
    let removes = command.has_arg(&["-delete", "rm"])
        && !args.iter().any(|arg| paths::is_command_output(arg));
    let root = args
        .first()
        .map(String::as_str)
        .filter(|root| !root.starts_with('-'));
    (edits || removes).then(|| Change::Tree.inside(root))
}

/// PowerShell's cmdlets, whose names and flags may be in any case.
fn cmdlet(name: &str, args: &[String]) -> Option<Change> {
    const WITH_VALUE: &[&str] = &[
        "-path",
        "-literalpath",
        "-filepath",
        "-destination",
        "-destinationpath",
        "-newname",
        "-value",
        "-encoding",
        "-erroraction",
        "-inputobject",
        "-filter",
        "-include",
        "-exclude",
    ];
    if !name.contains('-') {
        return None;
    }
    let spell = |arg: &String| {
        if arg.starts_with('-') {
            arg.to_ascii_lowercase()
        } else {
            arg.replace('\\', "/")
        }
    };
    let args: Vec<_> = args.iter().map(spell).collect();
    let mut positional = operands(&args, WITH_VALUE).into_iter();
    let mut next = |flags| {
        flag_value(&args, flags)
            .map(String::from)
            .or_else(|| positional.next())
    };
    let path = next(&["-path", "-literalpath", "-filepath"])?;
    let destination = next(&["-destination", "-destinationpath", "-newname"]);
    Some(match name {
        "set-content" | "add-content" | "clear-content" | "out-file" | "tee-object" => {
            Change::Writes(vec![path])
        }
        "remove-item" => Change::Removes(vec![path]),
        "copy-item" => Change::Writes(destinations(&[path, destination?])),
        "move-item" | "rename-item" => Change::Writes(moved(vec![path, destination?])),
        "expand-archive" => Change::Tree.inside(destination.as_deref()),
        _ => return None,
    })
}
