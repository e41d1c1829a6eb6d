//! `init` and `completions`, which need neither a config nor a database.

use std::{fs::File, io::Write, path::Path};

use clap::Subcommand;
use serde_json::json;
use tidegate_pipelines::{Exit, Failure};

use crate::{
    app::program,
    arguments::Global,
    config::{self, DEFAULT_FILE},
    pipelines::Pipelines,
    terminal,
};

#[derive(Subcommand)]
pub enum Command {
    /// Write a config file that explains every setting
    #[command(after_help = "Example: tidegate init")]
    Init,
    /// Print a script that completes commands and options in your shell
    #[command(after_help = "Example: tidegate completions bash")]
    Completions { shell: clap_complete::Shell },
}

pub fn execute(
    command: Command,
    global: &Global,
    pipelines: &Pipelines,
    mut all: clap::Command,
) -> Result<Exit, Failure> {
    match command {
        Command::Init => {
            let path = global.config.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
            File::create_new(path).and_then(|mut file| file.write_all(config::example(pipelines).as_bytes())).map_err(
                |error| {
                    Failure::bad_input(format!(
                        "cannot write {}: {error}; name a new file with --config",
                        path.display()
                    ))
                },
            )?;
            terminal::result(global.json, &json!({ "path": path.to_string_lossy() }), |_| {
                format!("Wrote {}.", path.display())
            });
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut all, program(), &mut script);
            // A reader that has gone, as `head` does, is no error.
            let _ = std::io::stdout().write_all(&script);
        }
    }
    Ok(Exit::Done)
}
