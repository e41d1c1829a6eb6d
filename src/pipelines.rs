//! The pipelines that a program holds, seen as one.

use std::collections::HashSet;

use tidegate_engine::{Error, closest};
use tidegate_models::{ModelsConfig, Prompt};
use tidegate_pipelines::{Failure, Pipeline, Tables, command::Command, import::Importer, settings::SectionOf};

#[derive(Clone)]
pub struct Pipelines(Vec<Pipeline>);

impl Pipelines {
    pub fn new(all: Vec<Pipeline>) -> Result<Self, Failure> {
        let all = Self(all);
        refuse_twins("pipeline", all.iter().map(|pipeline| pipeline.name))?;
        refuse_twins("prompt", all.prompts().map(Prompt::name))?;
        Ok(all)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pipeline> {
        self.0.iter()
    }

    pub fn commands(&self) -> impl Iterator<Item = &'static Command> {
        self.iter().flat_map(|pipeline| pipeline.commands)
    }

    pub fn sections(&self) -> impl Iterator<Item = &'static SectionOf> {
        self.iter().flat_map(|pipeline| pipeline.settings)
    }

    /// Several pipelines may read one collection. The first says how it is filled.
    pub fn importers(&self) -> Vec<Importer> {
        let (mut seen, all) = (HashSet::new(), self.iter().flat_map(|pipeline| pipeline.importers));
        all.filter(|importer| seen.insert(importer.collection)).copied().collect()
    }

    /// Each list once, though several pipelines may share one.
    pub fn tables(&self) -> Vec<Tables> {
        let (mut seen, all) = (HashSet::new(), self.iter().flat_map(|pipeline| pipeline.tables));
        all.filter(|tables| seen.insert(tables.component())).copied().collect()
    }

    pub fn prompts(&self) -> impl Iterator<Item = &'static Prompt> {
        self.iter().flat_map(|pipeline| pipeline.prompts).flat_map(|set| set.prompts())
    }

    pub fn prompt(&self, name: &str) -> Result<&'static Prompt, Failure> {
        self.prompts().find(|prompt| prompt.name() == name).ok_or_else(|| {
            let names = || self.prompts().map(Prompt::name);
            let near = names().find(|known| known.ends_with(&format!("/{name}"))).or_else(|| closest(name, names()));
            let remedy =
                near.map_or("see `tidegate prompts list`".to_owned(), |near| format!("did you mean `{near}`?"));
            Failure::bad_input(format!("there is no prompt {name:?}; {remedy}"))
        })
    }

    /// Refuses a role or a prompt that no pipeline has.
    pub fn check_names(&self, config: &ModelsConfig) -> Result<(), Failure> {
        let (mut seen, all) = (HashSet::new(), self.iter().flat_map(|pipeline| pipeline.roles));
        let roles = Vec::from_iter(all.copied().filter(|role| seen.insert(*role)));
        if let Some(role) = config.roles.keys().find(|role| !roles.contains(&role.as_str())) {
            let fault = format!("no pipeline has this role; use one of: {}", roles.join(", "));
            return Err(Error::invalid(format!("models.roles.{role}"), fault).into());
        }
        config.prompts.hub.keys().try_for_each(|name| self.prompt(name).map(drop))
    }
}

/// Of two things with one name, one would be out of reach.
pub fn refuse_twins<'a>(kind: &str, mut names: impl Iterator<Item = &'a str>) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Failure::failed(format!("this program has more than one {kind} `{name}`; rename your own"))),
        None => Ok(()),
    }
}
