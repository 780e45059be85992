//! The docs and skills, held against the real argument parser.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;

use super::*;
use crate::shell;
use crate::util::files;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn help(command: &mut clap::Command) -> String {
    let name = command.get_bin_name().unwrap_or("sesslog").to_owned();
    let text = command.clone().term_width(100).render_help().to_string();
    let own = format!(
        "\n## {name}\n\n```text\n{}\n```\n",
        text.lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n")
    );
    command
        .get_subcommands_mut()
        .filter(|command| command.get_name() != "help")
        .fold(own, |all, command| all + &help(command))
}

#[test]
fn the_cli_reference_is_current() {
    let mut parser = parser();
    parser.build();
    let expected = format!(
        "# Command reference\n\nThe output of `--help`. To regenerate this page, \
         run `UPDATE_DOCS=1 cargo test cli_reference`.\n\n\
         Commands exit 0 on success, 1 on a failure or a failed gate, and 2 on a usage error; \
         `hook` always exits 0.\n\
         Results go to stdout and notices to stderr. With `--json` a command prints one document, \
         but `tail` and `export` print one\n\
         for each line. Dates are in your time zone, and `NO_COLOR` is honoured.\n{}",
        help(&mut parser)
    );
    let page = root().join("docs/cli.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&page, &expected).unwrap();
    }
    assert!(
        files::read_text(&page).unwrap() == expected,
        "docs/cli.md is out of date; its first lines say how to regenerate it"
    );
}

#[test]
fn every_command_is_in_one_group() {
    let mut grouped: Vec<_> = GROUPS
        .iter()
        .flat_map(|(_, names)| *names)
        .chain(DAILY)
        .map(ToString::to_string)
        .collect();
    let mut all: Vec<_> = Cli::command()
        .get_subcommands()
        .map(|command| command.get_name().to_owned())
        .collect();
    grouped.sort();
    all.sort();
    assert_eq!(grouped, all);
}

#[test]
fn the_help_fits_one_screen() {
    let help = parser().term_width(200).render_help().to_string();
    assert!(help.lines().count() <= 30, "{help}");
    assert!(help.lines().all(|line| line.len() <= 80), "{help}");
}

/// The arguments of each `sesslog` command in a page's code spans and blocks.
fn commands(page: &str) -> Vec<Vec<String>> {
    let mut code = Vec::new();
    let mut fenced = false;
    for line in page.lines() {
        fenced ^= line.starts_with("```");
        if !fenced && !line.starts_with("    ") {
            code.extend(line.split('`').skip(1).step_by(2));
        } else if !line.contains("Usage:") && !line.contains("[OPTIONS]") {
            code.push(line.trim().trim_start_matches("$ "));
        }
    }
    let commands = code
        .into_iter()
        .flat_map(shell::parse)
        .filter(|command| command.program() == "sesslog");
    let filled = |arg: &String| match arg.as_str() {
        "N" => "1".into(),
        "DATE" => "2026-03-01".into(),
        "SKILL=PREFIX" => "debug=ab12".into(),
        _ => arg.clone(),
    };
    commands
        .map(|command| command.words.iter().map(filled).collect())
        .collect()
}

#[test]
fn every_command_in_the_docs_and_skills_parses() {
    let pages = ["docs", "skills", "README.md"]
        .iter()
        .flat_map(|path| files::walk(&root().join(path)))
        .flatten();
    let pages: Vec<PathBuf> = pages
        .filter(|page| files::name(page).ends_with(".md"))
        .collect();
    let mut parsed = 0;
    for page in &pages {
        for command in commands(&files::read_text(page).unwrap()) {
            let error = parser()
                .try_get_matches_from(&command)
                .err()
                .filter(|error| error.kind() != ErrorKind::DisplayHelp);
            assert!(
                error.is_none(),
                "{}: {command:?}: {}",
                page.display(),
                error.unwrap()
            );
            parsed += 1;
        }
    }
    assert!(parsed > 80, "only {parsed} commands were found");
}
