use super::prelude::*;

const AFTER_HELP: &str = "Examples:
  sesslog completions fish > ~/.config/fish/completions/sesslog.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, out: &mut Out) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::front::cli::parser(),
            "sesslog",
            &mut script,
        );
        out.line(String::from_utf8_lossy(&script).trim_end())
    }
}
