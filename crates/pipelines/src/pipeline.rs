//! The one value by which a pipeline joins a program.

use tidegate_engine::{Definition, Error, runs::PublicFiles};
use tidegate_models::PromptSet;

use crate::{
    command::Command,
    import::Importer,
    resources::Resources,
    settings::{SectionOf, Settings},
    tables::Tables,
};

type NeedsOf = fn(&Resources, &str) -> Result<Needs, Error>;

/// All that a pipeline gives the `tidegate` command. Name the fields that it has, and end with `..Pipeline::new(…)`.
#[derive(Clone, Copy)]
pub struct Pipeline {
    /// Its name, which is usually that of its main workflow.
    pub name: &'static str,
    /// Makes its workflows. Every command calls this, so it should only check and keep what it is given.
    pub workflows: fn(&Resources) -> Result<Vec<Definition>, Error>,
    /// Its sections of the config.
    pub settings: &'static [SectionOf],
    /// What `tidegate init` writes for those: each key with its default.
    pub example_settings: &'static str,
    /// The roles of the chat models that it asks, which `[models.roles]` may then name.
    pub roles: &'static [&'static str],
    /// Its prompts, which `tidegate prompts` lists and users may replace.
    pub prompts: Option<PromptSet>,
    /// What a run of the named workflow needs. By default, the model of each of `roles`.
    pub needs: Option<NeedsOf>,
    /// The collections that it reads, and how `tidegate import` fills them.
    pub importers: &'static [Importer],
    /// Its tables.
    pub tables: &'static [Tables],
    /// Its commands.
    pub commands: &'static [Command],
    /// Who gets the artifacts `NAME.md` and `NAME.html` of each run of the workflow `NAME` by mail.
    /// An error calls them `NAME.recipients`.
    pub recipients: fn(&Settings) -> Result<Vec<String>, Error>,
    /// Its files that need no key.
    pub public_files: Option<PublicFiles>,
}

impl Pipeline {
    /// A pipeline that has only workflows.
    pub const fn new(name: &'static str, workflows: fn(&Resources) -> Result<Vec<Definition>, Error>) -> Self {
        Self {
            name,
            workflows,
            settings: &[],
            example_settings: "",
            roles: &[],
            prompts: None,
            needs: None,
            importers: &[],
            tables: &[],
            commands: &[],
            recipients: |_| Ok(Vec::new()),
            public_files: None,
        }
    }

    /// What a run of its `workflow` needs.
    pub fn needs_of(&self, resources: &Resources, workflow: &str) -> Result<Needs, Error> {
        match self.needs {
            Some(needs) => needs(resources, workflow),
            None => Ok(Needs { roles: self.roles.to_vec(), ..Needs::default() }),
        }
    }
}

/// What a run needs. A command downloads these models and checks their keys first, so that neither fails the run halfway.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    /// The roles whose chat models it asks.
    pub roles: Vec<&'static str>,
    /// Whether it embeds texts.
    pub embedder: bool,
    /// Whether it runs the reranker.
    pub reranker: bool,
    /// Whether it runs the inference model.
    pub inference: bool,
    /// Which of [`SOURCES`](crate::documents::SOURCES) and [`STYLE`](crate::documents::STYLE) a run may bring with it.
    pub own_documents: &'static [&'static str],
}
