//! `init` and `completions`, which need neither a config nor a database.

use std::{fs::File, io::Write, path::Path};

use clap::CommandFactory;
use serde_json::json;

use crate::{
    app::program,
    cli::{Cli, Global, Setup},
    config::{DEFAULT_FILE, EXAMPLE},
    failure::{Exit, Failure},
    terminal,
};

pub fn execute(command: Setup, global: &Global) -> Result<Exit, Failure> {
    match command {
        Setup::Init => {
            let path = global.config.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
            File::create_new(path).and_then(|mut file| file.write_all(EXAMPLE.as_bytes())).map_err(|error| {
                Failure::bad_input(format!("cannot write {}: {error}; name a new file with --config", path.display()))
            })?;
            terminal::result(global.json, &json!({ "path": path.to_string_lossy() }), |_| {
                format!("Wrote {}.", path.display())
            });
        }
        Setup::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), program(), &mut script);
            // A reader that has gone, as `head` does, is no error.
            let _ = std::io::stdout().write_all(&script);
        }
    }
    Ok(Exit::Done)
}
