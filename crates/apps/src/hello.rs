//! What an app says first: its version, and its workflows.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    time::SystemTime,
};

use serde::Deserialize;
use serde_json::Value;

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
    pub manifest: Value,
    #[serde(default)]
    places: HashMap<String, String>,
    #[serde(default)]
    pub upgrades: Vec<HeldUpgrade>,
}

#[derive(Deserialize)]
pub struct HeldUpgrade {
    pub from: i32,
    pub state: bool,
    pub nodes: BTreeMap<String, String>,
    pub branches: Vec<String>,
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
    fn key(&self) -> (&Value, &Value) {
        (&self.manifest["name"], &self.manifest["version"])
    }

    pub fn place(&self, node: &str) -> String {
        self.places.get(node).or(self.places.get("")).map(|place| format!("{place}: ")).unwrap_or_default()
    }
}
