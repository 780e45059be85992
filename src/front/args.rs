//! Arguments that several commands share.

use std::io::{IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::analysis::signals::Signals;
use crate::config::App;
use crate::config::settings::UserSignal;
use crate::features::review::options::Options;
use crate::hosts::{self, Host};
use crate::timeline::filter::Filter;
use crate::timeline::project::Project;
use crate::timeline::split::{SkillVersion, Split};
use crate::timeline::{Session, catalog};
use crate::util::files;
use crate::util::time::{DAY, Period, Time, When};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct SessionArg {
    /// An id, a unique prefix, `last`, or a transcript's path [default: the current session]
    #[arg(id = "session", value_name = "SESSION")]
    pub name: Option<String>,
}

impl SessionArg {
    pub fn load(&self, app: &App) -> Result<Session> {
        catalog::resolve(app, self.name.as_deref())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// From a date (2026-03-01, today, yesterday) or a span ago (14d)
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Up to the end of a date, or a span ago
    #[arg(long, value_name = "WHEN")]
    until: Option<When>,
    /// No period: every session
    #[arg(long, conflicts_with_all = ["since", "until"])]
    all: bool,
    /// In a folder or repository, by its path or a part of it
    #[arg(long, value_name = "PATH")]
    project: Option<String>,
    /// Of one host
    #[arg(long, value_parser = host_parser())]
    host: Option<&'static Host>,
    /// With a model whose name holds this
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// That loaded or logged a skill
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// That called a tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// With a failed call, whose error holds TEXT if that is given
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    error: Option<String>,
}

impl Filters {
    pub fn names_start(&self) -> bool {
        self.since.is_some()
    }

    /// `default_days` is the period when none was asked for.
    pub fn resolve(self, default_days: Option<i64>) -> Result<Filter> {
        let default = default_days
            .filter(|_| !self.all && self.until.is_none())
            .map(|days| Time::ago(days * DAY));
        let period = Period {
            since: self.since.map(|when| when.start).or(default),
            until: self.until.map(|when| when.end),
        };
        ensure!(
            period
                .since
                .zip(period.until)
                .is_none_or(|(since, until)| since < until),
            "--since is after --until, so the period is empty"
        );
        Ok(Filter {
            period,
            project: self
                .project
                .map(|typed| Project::new(&typed, &std::env::home_dir().unwrap_or_default())),
            host: self.host.map(|host| host.id()),
            model: self.model,
            skill: self.skill,
            tool: self.tool,
            error: self.error,
            ..Filter::default()
        })
    }
}

#[derive(clap::Args)]
pub struct SplitArgs {
    /// Compare the sessions before and after a date
    #[arg(long, value_name = "WHEN")]
    split: Option<When>,
    /// Compare the sessions that loaded this version of a skill with those that loaded another
    #[arg(long, value_name = "SKILL=PREFIX", conflicts_with = "split")]
    split_hash: Option<SkillVersion>,
}

impl SplitArgs {
    pub fn resolve(self) -> Option<Split> {
        self.split
            .map(|when| Split::Date(when.start))
            .or(self.split_hash.map(Split::Version))
    }
}

// Which sessions a review takes in.
#[derive(clap::Args)]
pub struct ReviewScope {
    /// Let in scratch and eval folders
    #[arg(long)]
    include_scratch: bool,
    /// Let in subagent threads, and the members of agent teams
    #[arg(long)]
    include_subagents: bool,
    /// Let in sessions that changed in the last ten minutes
    #[arg(long)]
    include_live: bool,
    /// Quote what you keep typing in the findings and the report, which otherwise only count it
    #[arg(long)]
    include_words: bool,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    filters: Filters,
}

impl ReviewScope {
    /// `more` are signals beside those in the settings.
    pub fn resolve(self, app: &App, more: Vec<UserSignal>) -> Result<Options> {
        if let Some(why) = &app.settings.broken {
            anyhow::bail!("a review needs the signals and masks in the settings: {why}");
        }
        Ok(Options {
            signals: Signals::new(&[app.settings.signals.clone(), more].concat())?,
            filter: self.filters.resolve(Some(14))?,
            split: self.split.resolve(),
            include_scratch: self.include_scratch,
            include_subagents: self.include_subagents,
            include_live: self.include_live,
            include_words: self.include_words,
        })
    }

    pub fn has_relative_project(&self) -> bool {
        let project = self.filters.project.as_deref().map(Path::new);
        project.is_some_and(|path| path.starts_with(".") || path.starts_with(".."))
    }
}

/// A file's text, or for `-` that of stdin.
pub fn read_input(path: &Path) -> Result<String> {
    if path != Path::new("-") {
        return std::fs::read(path)
            .map(files::decode)
            .with_context(|| format!("cannot read {}", path.display()));
    }
    ensure!(
        !std::io::stdin().is_terminal(),
        "this reads stdin; pipe the input in"
    );
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(64 << 20)
        .read_to_end(&mut bytes)
        .context("cannot read stdin")?;
    Ok(files::decode(bytes))
}

/// Parses the value of `--host`.
pub fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    let names =
        hosts::ALL.map(|host| PossibleValue::new(host.info.name).aliases(host.info.aliases));
    PossibleValuesParser::new(names).try_map(|name| hosts::named(&name).ok_or("unknown host"))
}
