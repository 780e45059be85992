//! How a hooks file starts the binary: with no shell where the client can, and otherwise with one
//! line that every shell reads alike.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::installer::{BINARY, PluginFile};

/// The fields in which a handler may hold its command, in the order that a host here prefers them.
const COMMAND_FIELDS: &[&str] = if cfg!(windows) {
    &["commandWindows", "powershell", "command"]
} else {
    &["bash", "command"]
};

/// A handler's fields for a client that starts the program itself.
pub fn exec_form(root_variable: &str, host: &str) -> Value {
    let program = format!("${{{root_variable}}}/{BINARY}");
    json!({ "command": program, "args": ["hook", "--host", host] })
}

/// The hook of the plugin in `folder`, for sh, Git Bash, PowerShell and cmd.
pub fn line(folder: &Path, host: &str) -> String {
    let program = folder.join(BINARY).to_string_lossy().into_owned();
    let program = program.replace(std::path::MAIN_SEPARATOR, "/");
    format!("{} hook --host {host}", program_word(&program))
}

/// The hook for PowerShell alone, when only the host's variable can name the plugin's folder.
pub fn powershell_line(root_variable: &str, host: &str) -> String {
    format!("& \"$env:{root_variable}/{BINARY}\" hook --host {host}")
}

/// Sets these fields in each handler of a hooks file.
pub fn set_in_handlers(file: PluginFile, fields: &Value) -> Result<PluginFile> {
    fn set(value: &mut Value, fields: &Value) {
        match value {
            Value::Object(handler) if handler.get("type").is_some_and(|kind| kind == "command") => {
                handler.extend(fields.as_object().cloned().unwrap_or_default());
            }
            Value::Object(map) => map.values_mut().for_each(|value| set(value, fields)),
            Value::Array(list) => list.iter_mut().for_each(|value| set(value, fields)),
            _ => {}
        }
    }
    let mut hooks: Value = serde_json::from_str(&file.content)?;
    set(&mut hooks, fields);
    let content = format!("{hooks:#}\n");
    Ok(PluginFile { content, ..file })
}

/// The process that a host on this platform starts for a handler of the plugin in `root`.
pub fn process(handler: &Value, root_variable: &str, root: &Path) -> Result<Command> {
    let mut fields = COMMAND_FIELDS.iter();
    let written = fields.find_map(|field| handler[field].as_str());
    let command = written
        .context("it names no command")?
        .replace(&format!("${{{root_variable}}}"), &root.to_string_lossy());
    let mut process = match handler["args"].as_array() {
        Some(args) => {
            let mut process = Command::new(command);
            process.args(args.iter().filter_map(Value::as_str));
            process
        }
        None => in_shell(&command)?,
    };
    process.env(root_variable, root);
    Ok(process)
}

#[cfg(not(windows))]
fn in_shell(line: &str) -> Result<Command> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    Ok(shell)
}

#[cfg(windows)]
fn in_shell(line: &str) -> Result<Command> {
    use std::os::windows::process::CommandExt;

    let mut shell;
    if line.starts_with('"') {
        // A marketplace's line, which is for sh. The `bash` on PATH may be that of WSL.
        let git = which::which("git").context("it needs Git Bash")?;
        let mut places = git.ancestors().map(|folder| folder.join("bin/bash.exe"));
        let bash = places.find(|bash| bash.is_file());
        shell = Command::new(bash.context("it needs Git Bash")?);
        shell.args(["-c", line]);
    } else if let Ok(powershell) = which::which("pwsh").or_else(|_| which::which("powershell")) {
        shell = Command::new(powershell);
        shell.args(["-NoProfile", "-Command", line]);
    } else {
        // cmd does not read the escapes that `arg` writes.
        shell = Command::new("cmd");
        shell.raw_arg(format!("/d /s /c \"{line}\""));
    }
    Ok(shell)
}

/// Quotes an absolute path that has forward slashes.
///
/// PowerShell takes a word that opens with a quote for a string, and sh rejects its `&` operator.
/// So the quotes open after the root: `C:/"First Last/sesslog.exe"`.
fn program_word(path: &str) -> String {
    let (root, rest) = path.split_at(path.find('/').map_or(0, |slash| slash + 1));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    if rest.chars().all(is_plain) {
        return path.into();
    }
    // cmd knows only double quotes, but in those the others still give these a meaning.
    let quote_for = |c: &char| {
        if "$`\"\\“”„".contains(*c) {
            '\''
        } else {
            '"'
        }
    };
    let characters: Vec<_> = rest.chars().collect();
    let runs = characters.chunk_by(|a, b| quote_for(a) == quote_for(b));
    let quoted = runs.map(|run| format!("{0}{1}{0}", quote_for(&run[0]), String::from_iter(run)));
    root.to_owned() + &quoted.collect::<String>()
}

#[test]
fn quotes_open_after_the_root_and_only_where_needed() {
    for (path, word) in [
        ("/opt/a-1/sesslog", "/opt/a-1/sesslog"),
        ("C:/A B (x86)/s.exe", r#"C:/"A B (x86)/s.exe""#),
        ("C:/O'Brien & Co/s.exe", r#"C:/"O'Brien & Co/s.exe""#),
        ("//server/c$/s.exe", r#"/"/server/c"'$'"/s.exe""#),
        (r#"/a "b"/s"#, r#"/"a "'"'"b"'"'"/s""#),
    ] {
        assert_eq!(program_word(path), word);
    }
}
