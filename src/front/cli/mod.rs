//! The command line. Each file in `commands/` parses, calls a feature and prints.

#[macro_use]
mod output;
mod commands;
mod conversation;
mod table;
#[cfg(test)]
mod tests;
mod timeline;
mod width;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::{App, Paths};
use crate::privacy::Policy;
use commands::*;
use output::Out;

/// A flight recorder for coding agents
#[derive(Parser)]
#[command(name = "sesslog", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON instead of text
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Prune(prune::Args),
    Completions(completions::Args),
    Status(status::Args),
    Statusline(statusline::Args),
    List(list::Args),
    Show(show::Args),
    Tail(tail::Args),
    Search(search::Args),
    Resume(resume::Args),
    Cost(cost::Args),
    Trace(trace::Args),
    Export(export::Args),
    Id(id::Args),
    Log(log::Args),
    Stats(stats::Args),
    Check(check::Args),
    Claims(claims::Args),
    Receipt(receipt::Args),
    Run(run::Args),
    Errors(errors::Args),
    Review(review::Args),
    Gaps(gaps::Args),
    Diagnose(diagnose::Args),
    Handoff(handoff::Args),
    Zone(zone::Args),
    Retro(retro::Args),
    /// Record one hook event from stdin; always exits 0
    Hook {
        /// The host that sent it [default: recognised from the event]
        #[arg(long, value_parser = super::args::host_parser())]
        host: Option<&'static crate::hosts::Host>,
    },
    /// Serve the plugin's tools over stdio
    Mcp,
}

/// The commands that `--help` describes. It only names the others, so that it fits one screen.
const DAILY: &[&str] = &[
    "status", "list", "show", "search", "resume", "trace", "cost", "claims", "receipt",
];

const GROUPS: &[(&str, &[&str])] = &[
    (
        "Find what goes wrong",
        &["errors", "review", "gaps", "diagnose"],
    ),
    ("Carry work over", &["handoff", "zone", "retro"]),
    ("Record a check", &["run"]),
    ("Measure skills", &["id", "log", "stats", "check"]),
    ("Stream events", &["tail", "export"]),
    (
        "Set up",
        &[
            "install",
            "uninstall",
            "doctor",
            "demo",
            "prune",
            "completions",
        ],
    ),
    ("Called by the host", &["hook", "mcp", "statusline"]),
];

const AFTER_HELP: &str = "Start with `sesslog install`. Each command has its own --help.";

/// The parser, with its commands listed by task.
fn parser() -> clap::Command {
    let parser = Cli::command();
    let heading = *parser.get_styles().get_header();
    let described = |name: &&str| {
        let about = parser.find_subcommand(name).and_then(|it| it.get_about());
        format!("  {name:<7} {}\n", about.cloned().unwrap_or_default())
    };
    let named = |(title, names): &(&str, &[&str])| format!("  {title:<21} {}\n", names.join(", "));
    let daily: String = DAILY.iter().map(described).collect();
    let groups: String = GROUPS.iter().map(named).collect();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n\
         {heading}Every day:{heading:#}\n{daily}\n\
         {heading}More commands:{heading:#}\n{groups}\n\
         {heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    parser.help_template(template).after_help(AFTER_HELP)
}

pub fn run() -> ExitCode {
    let cli = Cli::from_arg_matches(&parser().get_matches()).unwrap_or_else(|error| error.exit());
    let app = Paths::from_environment().map(App::new);
    let default_policy = Policy::default();
    let policy = app
        .as_ref()
        .map_or(&default_policy, |app| &app.settings.policy);
    let mut out = Out::new(cli.json, policy);
    let result = match (cli.command, &app) {
        // A bare `sesslog` is not a usage error: a host that drops a hook's arguments would
        // read exit 2 as "block".
        (None, _) => out.line(parser().render_help().ansi()),
        (Some(Command::Run(args)), app) => args.run(app.as_ref().ok(), &mut out),
        (Some(command), Ok(app)) => dispatch(command, app, &mut out),
        (Some(_), Err(error)) => Err(anyhow!("{error:#}")),
    };
    let closed_pipe = |cause: &(dyn std::error::Error + 'static)| {
        cause
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
    };
    let flushed = out.flush();
    match result.and(flushed) {
        Err(error) if !error.chain().any(closed_pipe) => {
            out.error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn dispatch(command: Command, app: &App, out: &mut Out) -> Result<()> {
    if let Some(why) = app
        .settings
        .broken
        .as_ref()
        .filter(|_| !matches!(command, Command::Doctor(_) | Command::Demo(_)))
    {
        let effect = if app.settings.policy.withholds_content() {
            "recorded, shown or exported"
        } else {
            "recorded"
        };
        out.notice(format!(
            "the settings are broken, so only metadata is {effect}: {why}"
        ))?;
    }
    match command {
        Command::Install(args) => args.run(app, out),
        Command::Uninstall(args) => args.run(app, out),
        Command::Doctor(args) => args.run(app, out),
        Command::Demo(args) => args.run(out),
        Command::Prune(args) => args.run(app, out),
        Command::Completions(args) => args.run(out),
        Command::Status(args) => args.run(app, out),
        Command::Statusline(args) => args.run(app, out),
        Command::List(args) => args.run(app, out),
        Command::Show(args) => args.run(app, out),
        Command::Tail(args) => args.run(app, out),
        Command::Search(args) => args.run(app, out),
        Command::Resume(args) => args.run(app, out),
        Command::Cost(args) => args.run(app, out),
        Command::Trace(args) => args.run(app, out),
        Command::Export(args) => args.run(app, out),
        Command::Id(args) => args.run(app, out),
        Command::Log(args) => args.run(app, out),
        Command::Stats(args) => args.run(app, out),
        Command::Check(args) => args.run(app, out),
        Command::Claims(args) => args.run(app, out),
        Command::Receipt(args) => args.run(app, out),
        Command::Errors(args) => args.run(app, out),
        Command::Review(args) => args.run(app, out),
        Command::Gaps(args) => args.run(app, out),
        Command::Diagnose(args) => args.run(app, out),
        Command::Handoff(args) => args.run(app, out),
        Command::Zone(args) => args.run(app, out),
        Command::Retro(args) => args.run(app, out),
        Command::Mcp => {
            crate::front::mcp::serve(&app.paths, std::io::stdin().lock(), std::io::stdout())
        }
        Command::Run(_) => unreachable!("it runs without the settings' notice"),
        Command::Hook { .. } => unreachable!("`main` runs the hook before any parsing"),
    }
}
