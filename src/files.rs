//! The files that commands read and write.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;
use tidegate_delivery::write_whole;
use tidegate_engine::{
    Client, Limits,
    runs::{GateVisit, Run, slug},
};
use tidegate_pipelines::Failure;
use tidegate_sources::Label;

use crate::terminal;

/// Far past any limit on input; it only keeps an endless stream from filling memory.
const LARGEST_FILE: Cap = Cap { bytes: 256 * 1024 * 1024, remedy: "give a smaller file" };
/// The engine measures compact UTF-8. A file may be indented, and in UTF-16.
const FILE_BYTES_PER_INPUT_BYTE: usize = 4;

struct Cap {
    bytes: usize,
    remedy: &'static str,
}

/// A text file in any common encoding, with `\n` line ends.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    text_from(fs::File::open(path), &path.display().to_string(), &LARGEST_FILE)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    bytes_from(fs::File::open(path), &path.display().to_string(), &LARGEST_FILE)
}

fn bytes_from(source: io::Result<impl Read>, name: &str, cap: &Cap) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let fault =
        match source.and_then(|source| source.take((cap.bytes as u64).saturating_add(1)).read_to_end(&mut bytes)) {
            Ok(size) if size <= cap.bytes => return Ok(bytes),
            Ok(_) => format!("it is over {} bytes; {}", cap.bytes, cap.remedy),
            Err(error) => format!("{error}; check the path"),
        };
    Err(Failure::bad_input(format!("cannot read {name}: {fault}")))
}

fn text_from(source: io::Result<impl Read>, name: &str, cap: &Cap) -> Result<String, Failure> {
    let bytes = bytes_from(source, name, cap)?;
    let unreadable = |fault| Failure::bad_input(format!("cannot read {name}: {fault}; give a text file"));
    let (text, loss) = Label::default().decode(&bytes).map_err(unreadable)?;
    loss.into_iter().for_each(|loss| terminal::note(&format!("{name}: {loss}")));
    Ok(text)
}

/// An argument that is JSON, `@FILE`, or `-` for standard input.
pub fn read_json(limits: &Limits, name: &str, argument: &str) -> Result<Value, Failure> {
    serde_json::from_str(&read_argument(limits, argument)?).map_err(|error| not_json(limits, name, &error))
}

/// Like [`read_json`], for one JSON list or for values one after another.
pub fn read_json_list(limits: &Limits, name: &str, argument: &str) -> Result<Vec<Value>, Failure> {
    let text = read_argument(limits, argument)?;
    let values = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Value>, _>>();
    match values.map_err(|error| not_json(limits, name, &error))?.as_mut_slice() {
        [Value::Array(items)] => Ok(std::mem::take(items)),
        values => Ok(values.to_vec()),
    }
}

fn read_argument(limits: &Limits, argument: &str) -> Result<String, Failure> {
    let bytes = limits.input_bytes.saturating_mul(FILE_BYTES_PER_INPUT_BYTE);
    let cap = Cap { bytes, remedy: "make it smaller or raise `limits.input_bytes`" };
    match argument.strip_prefix('@') {
        Some(path) => text_from(fs::File::open(path), path, &cap),
        None if argument == "-" => text_from(Ok(io::stdin()), "standard input", &cap),
        None => Ok(argument.to_owned()),
    }
}

fn not_json(limits: &Limits, name: &str, error: &serde_json::Error) -> Failure {
    if let Some(too_deep) = limits.depth_refusal(name, error) {
        return too_deep.into();
    }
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

/// Writes the run's artifacts, and each document that its open gate offers for editing.
pub async fn write_artifacts(client: &Client, run: &Run, folder: &Path) -> Result<(), Failure> {
    let mut files = Vec::new();
    for info in &run.artifacts {
        files.push((info.name.clone(), client.artifact(run.id, &info.name).await?.content));
    }
    for (name, text) in run.gates.first().filter(|gate| gate.run_id == run.id).map(under_review).unwrap_or_default() {
        if files.iter().all(|(taken, _)| *taken != name) {
            files.push((name, text.into()));
        }
    }
    for (name, content) in files {
        let path = folder.join(name);
        let kept = set_aside(&path, &content).and_then(|kept| write_whole(&path, &content).map(|()| kept));
        let kept = kept.map_err(|error| {
            Failure::failed(format!(
                "cannot write {}: {error}; the run keeps it, so try `tidegate show {} --out DIR`",
                path.display(),
                run.id
            ))
        })?;
        let kept = kept.map(|kept| format!(". The file that was there is now {}", kept.display()));
        terminal::note(&format!("Wrote {}{}", path.display(), kept.unwrap_or_default()));
    }
    Ok(())
}

/// The texts of several lines that a decision can edit, each named for the field that takes it back.
fn under_review(gate: &GateVisit) -> Vec<(String, &str)> {
    let fields = gate.decision_schema.as_ref().and_then(|schema| schema["properties"].as_object());
    let documents = fields.into_iter().flatten().filter_map(|(field, schema)| {
        let text = gate.payload[schema["x-tidegate"]["edit"].as_str()?].as_str()?;
        text.contains('\n').then(|| (format!("{}.md", slug(field)), text))
    });
    documents.collect()
}

/// Keeps a file at `path` that is not `content`, another run's or one edited by hand, under a name that no site generator takes up.
fn set_aside(path: &Path, content: &[u8]) -> io::Result<Option<PathBuf>> {
    if !path.is_file() || fs::read(path)? == content {
        return Ok(None);
    }
    let free = (1..u32::MAX).map(|number| path.with_added_extension(format!("~{number}~"))).find(|name| !name.exists());
    free.map(|kept| fs::rename(path, &kept).map(|()| kept)).transpose()
}
