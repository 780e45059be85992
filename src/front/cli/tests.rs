//! The docs and skills, held against the real argument parser.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use pulldown_cmark::{Event, Options, Tag, TagEnd};

use super::*;
use crate::shell;
use crate::util::files;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Every Markdown file that users read.
fn pages() -> Vec<PathBuf> {
    ["docs", "skills", "README.md", "CHANGELOG.md"]
        .iter()
        .flat_map(|path| files::walk(&root().join(path)))
        .flatten()
        .filter(|page| files::name(page).ends_with(".md"))
        .collect()
}

const REFERENCE_OPENING: &str = "\
# Commands

The output of `--help`. To regenerate this page, run `UPDATE_DOCS=1 cargo test cli_reference`.

Commands exit 0 on success, 1 on a failure or a failed gate, and 2 on a usage error; `hook` always
exits 0. Results go to stdout and notices to stderr. Every command takes `--help` and `--json`, and
then prints [one document](json.md); `tail` and `export` print one for each line. A `SESSION` is
[an id, a prefix, `last` or a path](../guides/sessions.md#name-a-session-or-a-period).
";

fn is_filter(arg: &clap::Arg) -> bool {
    arg.get_help_heading() == Some("Filters")
}

fn help_block(command: clap::Command) -> String {
    let text = command.term_width(100).render_help().to_string();
    let lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
    format!("\n```text\n{}\n```\n", lines.join("\n"))
}

/// Whether the page explains an argument once, for all commands.
fn is_shared(arg: &clap::Arg) -> bool {
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    is_filter(arg)
        || ["json", "help"].contains(&arg.get_id().as_str())
        || help.ends_with("[default: the current session]")
}

/// A section for each subcommand, with only what is its own.
fn sections(parent: &clap::Command) -> String {
    let mut text = String::new();
    for command in parent.get_subcommands() {
        let usage = command.clone().render_usage().to_string();
        let own = command
            .clone()
            .override_usage(usage.replace("Usage: ", ""))
            .mut_subcommands(|it| it.hide(true))
            .mut_args(|arg| if is_shared(&arg) { arg.hide(true) } else { arg });
        text += &format!("\n## {}\n", command.get_bin_name().unwrap());
        text += &help_block(own);
        if command.get_arguments().any(is_filter) {
            text += "\nIt takes the [filters](#filters).\n";
        }
        text += &sections(command);
    }
    text
}

#[test]
fn the_cli_reference_is_current() {
    let mut parser = parser().disable_help_subcommand(true);
    parser.build();
    let list = parser.find_subcommand("list").unwrap();
    let filters = clap::Command::new("filters")
        .disable_help_flag(true)
        .help_template("{all-args}")
        .args(list.get_arguments().filter(|arg| is_filter(arg)));
    let expected = format!(
        "{REFERENCE_OPENING}{}\n## Filters\n{}{}",
        help_block(parser.clone()),
        help_block(filters),
        sections(&parser),
    );
    let page = root().join("docs/reference/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&page, &expected).unwrap();
    }
    assert!(
        files::read_text(&page).unwrap() == expected,
        "{} is out of date; its first lines say how to regenerate it",
        page.display()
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
    let mut parsed = 0;
    for page in &pages() {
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

fn markdown(page: &str) -> impl Iterator<Item = Event<'_>> {
    pulldown_cmark::Parser::new_ext(page, Options::ENABLE_TABLES)
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in markdown(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

/// Whether a relative link on `page` leads to a file, and to the heading that it names.
fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => files::parent(page).join(file),
    };
    if anchor.is_empty() {
        return target.exists();
    }
    files::read_text(&target).is_ok_and(|text| anchors(&text).iter().any(|it| it == anchor))
}

#[test]
fn no_link_in_the_docs_is_broken() {
    let mut links = Vec::new();
    for page in pages() {
        for event in markdown(&files::read_text(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                links.push((page.clone(), dest_url.to_string()));
            }
        }
    }
    assert!(links.len() > 100, "only {} links were found", links.len());
    links.retain(|(page, link)| !leads_somewhere(page, link));
    assert!(links.is_empty(), "broken links: {links:#?}");
}
