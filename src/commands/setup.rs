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

const FIRST_APP: [(&str, &str); 2] = [
    ("app.py", include_str!("../../python/starter/app.py")),
    ("test_app.py", include_str!("../../python/starter/test_app.py")),
];

#[derive(Subcommand)]
pub enum Command {
    /// Write a config file that explains every setting
    #[command(after_help = "Example: tidegate init")]
    Init {
        /// Write a first Python app and its test instead
        #[arg(long)]
        python: bool,
    },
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
        Command::Init { python: true } => {
            let remedy = "run this in an empty folder";
            if let Some((name, _)) = FIRST_APP.iter().find(|(name, _)| Path::new(name).exists()) {
                return Err(Failure::bad_input(format!("there is a {name} already; {remedy}")));
            }
            FIRST_APP.iter().try_for_each(|(name, text)| write_new(Path::new(name), text, remedy))?;
            terminal::result(global.json, &json!({ "paths": FIRST_APP.map(|(name, _)| name) }), |_| {
                let run = format!(r#"{} run refund --app app.py --input '{{"amount": 40}}'"#, program());
                format!("Wrote app.py, and test_app.py for pytest. Try it with:\n  {run}")
            });
        }
        Command::Init { python: false } => {
            let path = global.config.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
            write_new(path, &config::example(pipelines), "name a new file with --config")?;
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

fn write_new(path: &Path, text: &str, remedy: &str) -> Result<(), Failure> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| Failure::bad_input(format!("cannot write {}: {error}; {remedy}", path.display())))
}
