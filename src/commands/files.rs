//! The files that commands read and write.

use std::{
    fs,
    io::{self, Read, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use serde_json::Value;
use tidegate_engine::{Client, Run};
use tidegate_pipelines::documents::decode;

use crate::{failure::Failure, terminal};

/// Far past any limit on input; it only keeps an endless stream from filling memory.
const LARGEST_FILE: u64 = 256 * 1024 * 1024;

/// A text file in any common encoding, with `\n` line ends.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    text_from(fs::File::open(path), &path.display().to_string())
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    bytes_from(fs::File::open(path), &path.display().to_string())
}

fn bytes_from(source: io::Result<impl Read>, name: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(LARGEST_FILE).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Failure::bad_input(format!("cannot read {name}: {error}; check the path")))
}

fn text_from(source: io::Result<impl Read>, name: &str) -> Result<String, Failure> {
    let bytes = bytes_from(source, name)?;
    decode(&bytes, None).map_err(|fault| Failure::bad_input(format!("cannot read {name}: {fault}; give a text file")))
}

/// An argument that is JSON, `@FILE`, or `-` for standard input.
pub fn read_json(name: &str, argument: &str) -> Result<Value, Failure> {
    serde_json::from_str(&read_argument(argument)?).map_err(|error| not_json(name, &error))
}

/// Like [`read_json`], for one JSON list or for values one after another.
pub fn read_json_list(name: &str, argument: &str) -> Result<Vec<Value>, Failure> {
    let values =
        serde_json::Deserializer::from_str(&read_argument(argument)?).into_iter().collect::<Result<Vec<Value>, _>>();
    match values.map_err(|error| not_json(name, &error))?.as_mut_slice() {
        [Value::Array(items)] => Ok(std::mem::take(items)),
        values => Ok(values.to_vec()),
    }
}

fn read_argument(argument: &str) -> Result<String, Failure> {
    match argument.strip_prefix('@') {
        Some(path) => read_text(Path::new(path)),
        None if argument == "-" => text_from(Ok(io::stdin()), "standard input"),
        None => Ok(argument.to_owned()),
    }
}

fn not_json(name: &str, error: &serde_json::Error) -> Failure {
    Failure::bad_input(format!("{name} is not valid JSON: {error}; give JSON, @FILE, or - for standard input"))
}

/// Finds out before a run, not after it, and creates nothing.
pub fn check_writable(folder: &Path) -> Result<(), Failure> {
    let existing = folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
    let cause = match tempfile::tempfile_in(existing) {
        Ok(_) => return Ok(()),
        Err(error) if existing.is_dir() => error.kind().to_string(),
        Err(_) => format!("{} is not a folder", existing.display()),
    };
    Err(Failure::bad_input(format!(
        "cannot write to {}: {cause}; give `--out` a folder that you can write",
        folder.display()
    )))
}

/// Each file appears whole or not at all.
pub async fn write_artifacts(client: &Client, run: &Run, folder: &Path) -> Result<(), Failure> {
    for info in &run.artifacts {
        let (artifact, path) = (client.artifact(run.id, &info.name).await?, folder.join(&info.name));
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file =
                tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
            file.write_all(&artifact.content)?;
            file.persist(&path).map_err(|error| error.error)
        };
        write().map_err(|error| {
            Failure::failed(format!(
                "cannot write {}: {error}; the run keeps it, so try `tidegate show {} --out DIR`",
                path.display(),
                run.id
            ))
        })?;
        terminal::note(&format!("Wrote {}", path.display()));
    }
    Ok(())
}
