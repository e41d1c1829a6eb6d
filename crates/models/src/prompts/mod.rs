//! Prompts as templates: built into the binary, replaceable from a folder or a hub, and fixed for each run.

mod hub;
mod manifest;
pub(crate) mod template;
mod text;
mod wish;

use std::{collections::BTreeMap, fs, path::PathBuf};

use minijinja::UndefinedBehavior;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tidegate_engine::{OrFatal, StepContext, StepError, StepResult};

use crate::{Error, PromptsConfig, trial};
use hub::Hub;
use template::environment;
pub(crate) use text::Part;
pub use text::Text;
pub use wish::Wish;

/// A Jinja template. Values are inserted as text, and are never read as a template themselves.
#[derive(Debug, Clone, Copy)]
pub struct Prompt {
    name: &'static str,
    source: &'static str,
}

impl Prompt {
    /// The template `source`, under a name such as `author/outline`.
    pub const fn new(name: &'static str, source: &'static str) -> Self {
        Self { name, source }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// A workflow's prompts. A run takes its versions of all of them together.
#[derive(Debug, Clone, Copy)]
pub struct PromptSet {
    name: &'static str,
    prompts: &'static [Prompt],
}

impl PromptSet {
    /// The set `name`, which is usually its workflow's.
    pub const fn new(name: &'static str, prompts: &'static [Prompt]) -> Self {
        Self { name, prompts }
    }

    /// Its prompts.
    pub fn prompts(&self) -> &'static [Prompt] {
        self.prompts
    }
}

/// One version of a [`Prompt`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PromptVersion {
    /// The prompt's name.
    pub name: String,
    /// The first 16 hex digits of the template's SHA-256.
    pub hash: String,
    /// `built in`, a file, or the hub's name and commit.
    pub origin: String,
    /// The template.
    pub source: String,
}

impl PromptVersion {
    /// The template `source` as a backtest tries it, if it is a valid one.
    pub fn on_trial(name: &str, source: &str) -> Result<Self, Error> {
        Self::new(name, "the backtest".to_owned(), source)
    }

    fn new(name: &str, origin: String, source: &str) -> Result<Self, Error> {
        let source = tidegate_engine::json::clean_text(source.trim_start_matches('\u{feff}'))
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let parsed = environment(UndefinedBehavior::Strict)
            .and_then(|environment| environment.template_from_str(&source).map(drop));
        parsed.map_err(|error| {
            Error::Config(format!(
                "the prompt `{name}` from {origin} is no valid template ({error}); mend or remove it"
            ))
        })?;
        Ok(Self { name: name.to_owned(), hash: hex::encode(&Sha256::digest(&source)[..8]), origin, source })
    }
}

/// Finds the current version of each prompt.
pub struct Prompts {
    folder: Option<PathBuf>,
    hub: Hub,
}

impl Prompts {
    pub(crate) fn new(config: &PromptsConfig) -> Result<Self, Error> {
        Ok(Self { folder: config.folder.clone(), hub: Hub::new(config)? })
    }

    /// The versions of `set` that `ctx`'s run keeps to. The first call in a run fixes them.
    #[tidegate_engine::compiled_once]
    pub async fn pin(&self, ctx: &StepContext, set: &PromptSet) -> StepResult<BTreeMap<String, PromptVersion>> {
        let current = async {
            let (mut versions, mut originals) = (BTreeMap::new(), BTreeMap::<String, PromptVersion>::new());
            if let Some(sandbox) = ctx.sandbox().filter(|sandbox| trial::keeps_prompts(sandbox))
                && let Some(pinned) = sandbox.record(ctx.own_pool(), &pin_key(set), None).await?
            {
                originals = serde_json::from_value(pinned).or_fatal()?;
            }
            for prompt in set.prompts {
                // A rehearsal goes on with the old text, whose answers are on record.
                let tried = ctx
                    .sandbox()
                    .filter(|sandbox| !sandbox.is_rehearsal)
                    .and_then(|sandbox| trial::template(sandbox, prompt.name));
                let (version, warning) = match (tried, originals.remove(prompt.name)) {
                    (Some(source), _) => (PromptVersion::on_trial(prompt.name, source).map_err(Error::in_step)?, None),
                    (None, Some(original)) => (original, None),
                    (None, None) => self.current(prompt).await.map_err(Error::in_step)?,
                };
                warning.into_iter().for_each(|warning| ctx.progress(warning));
                versions.insert(prompt.name.to_owned(), version);
            }
            Ok(versions)
        };
        ctx.once_harmless(&pin_key(set), true, current).await
    }

    /// The run's version of `prompt`, for `values`. A value that the template needs and does not get
    /// is a fatal error, after which a retry of the run takes the prompts as they then are.
    pub async fn render(
        &self,
        ctx: &StepContext,
        set: &PromptSet,
        prompt: Prompt,
        values: impl Serialize,
    ) -> StepResult<Text> {
        let version = match self.pin(ctx, set).await?.remove(prompt.name) {
            Some(version) => version,
            None => self.local(&prompt).map_err(Error::in_step)?,
        };
        let values = serde_json::to_value(values).or_fatal()?;
        if let Some(sandbox) = ctx.sandbox()
            && let Some(source) = trial::template(sandbox, prompt.name)
            && let Err(error) = template::render(source, &values, UndefinedBehavior::Strict)
        {
            return Err(sandbox.stop(format_args!("the prompt `{}` cannot be rendered ({error})", prompt.name)));
        }
        match Text::rendered(version.source, values, (version.name, version.hash)) {
            Ok(text) => Ok(text),
            Err(error) => {
                ctx.spoil(&[pin_key(set)]).await?;
                Err(StepError::fatal(format!(
                    "the prompt `{}` from {} cannot be rendered ({error}); mend it and retry the run",
                    prompt.name, version.origin
                )))
            }
        }
    }

    /// What a run that began now would use: the hub's version, else the folder's, else the built-in
    /// one. If the hub should have been used and could not be, it also says why.
    pub async fn current(&self, prompt: &Prompt) -> Result<(PromptVersion, Option<String>), Error> {
        match self.hub.pull(prompt.name).await {
            Some(Ok(version)) => Ok((version, None)),
            Some(Err(error)) => {
                self.local(prompt).map(|local| (local, Some(format!("{error}. Its local copy is used"))))
            }
            None => Ok((self.local(prompt)?, None)),
        }
    }

    /// Writes the hub's version of each of `prompts` that has one into the folder, as its local copy.
    /// Nothing is written unless all can be pulled.
    pub async fn sync(&self, prompts: &[Prompt]) -> Result<Vec<PromptVersion>, Error> {
        let mut pulled = Vec::new();
        for prompt in prompts {
            pulled.extend(self.hub.pull(prompt.name).await.transpose()?);
        }
        for version in &pulled {
            let path = self.path(&version.name).ok_or_else(|| {
                Error::Config("there is no folder for the copies; set `models.prompts.folder`".to_owned())
            })?;
            let unfinished = path.with_extension("new");
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(&unfinished, &version.source).and_then(|()| fs::rename(&unfinished, &path))
            };
            write().map_err(|error| {
                Error::Config(format!("cannot write {}: {error}; check its permissions", path.display()))
            })?;
        }
        Ok(pulled)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{name}.j2")))
    }

    fn local(&self, prompt: &Prompt) -> Result<PromptVersion, Error> {
        // In `prompts show NAME > FILE`, the shell has emptied the file before it is read.
        let has_text = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() > 0);
        let Some(path) = self.path(prompt.name).filter(has_text) else {
            return PromptVersion::new(prompt.name, "built in".to_owned(), prompt.source);
        };
        let unreadable =
            |error| Error::Config(format!("cannot read {}: {error}; save it as UTF-8 text", path.display()));
        PromptVersion::new(prompt.name, path.display().to_string(), &fs::read_to_string(&path).map_err(unreadable)?)
    }
}

fn pin_key(set: &PromptSet) -> String {
    format!("prompts:{}", set.name)
}
