//! What an app says first: its version, and its workflows.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::SystemTime};

use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{Definition, Graph, foreign::Code, json};

use crate::{
    Error,
    wire::{self, Frame},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Hello {
    protocol: u32,
    version: String,
    package: String,
    error: Option<String>,
    pub workflows: Vec<Held>,
    files: Vec<PathBuf>,
    /// Those of the files, as the app was loaded.
    #[serde(skip)]
    pub times: Vec<Option<SystemTime>>,
}

#[derive(Deserialize)]
pub struct Held {
    manifest: Value,
    #[serde(default)]
    places: HashMap<String, String>,
}

impl Hello {
    pub fn read(frame: &Frame) -> Result<Self, Error> {
        let hello = frame.message::<Self>().ok().filter(|_| frame.kind == wire::HELLO).unwrap_or_default();
        if (hello.protocol, &*hello.version) != (wire::PROTOCOL, VERSION) {
            let Self { version, package, .. } = hello;
            return Err(Error(format!(
                "this is tidegate {VERSION}, and the package in {package} is {version}; run `pip install tidegate=={VERSION}`, \
                 or use the `tidegate` command of that environment"
            )));
        }
        if let Some(error) = &hello.error {
            let (headline, traceback) = error.split_once("\n\n").unwrap_or((error, ""));
            let remedy = match headline {
                _ if headline.starts_with("ModuleNotFoundError") => {
                    "; install it in the active environment, or name another interpreter in TIDEGATE_PYTHON"
                }
                _ if traceback.is_empty() => "",
                _ => "; mend the line below",
            };
            return Err(Error(format!("cannot load the app: {headline}{remedy}\n\n{traceback}").trim_end().to_owned()));
        }
        for (number, held) in hello.workflows.iter().enumerate() {
            if let Some(first) = hello.workflows[..number].iter().find(|other| other.key() == held.key()) {
                let (place, first) = (held.place(""), first.place(""));
                return Err(Error(format!("{place}the workflow at {first}has this name and version; change one")));
            }
        }
        Ok(Self { times: hello.present_times(), ..hello })
    }

    pub fn present_times(&self) -> Vec<Option<SystemTime>> {
        self.files.iter().map(|file| file.metadata().and_then(|found| found.modified()).ok()).collect()
    }

    pub fn holds_all_of(&self, other: &Self) -> bool {
        other.workflows.iter().all(|wanted| self.workflows.iter().any(|held| held.key() == wanted.key()))
    }
}

impl Held {
    pub fn definition(&self, code: impl FnOnce(&Graph) -> Arc<dyn Code>) -> Result<Definition, Error> {
        let defined = json::decode::<Graph>("workflow", &self.manifest).and_then(|graph| {
            let code = code(&graph);
            Definition::foreign(graph, code)
        });
        defined.map_err(|error| {
            let fault = if let tidegate_engine::Error::Graph { fault, .. } = &error { fault } else { "" };
            // A refusal quotes the node at fault first.
            let place = self.place(fault.split('`').nth(1).unwrap_or_default());
            Error(format!("{place}{error}").replace("`.to(…)`", "`to=[…]`").replace("`.to(END)`", "`to=[END]`"))
        })
    }

    fn key(&self) -> (&Value, &Value) {
        (&self.manifest["name"], &self.manifest["version"])
    }

    fn place(&self, node: &str) -> String {
        self.places.get(node).or(self.places.get("")).map(|place| format!("{place}: ")).unwrap_or_default()
    }
}
