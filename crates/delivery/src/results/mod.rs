//! Takes a finished run's artifacts to a destination. An attempt may be cut short anywhere, so each first looks for what an
//! earlier one has done.

mod files;
pub(crate) mod folder;
mod ghost;
mod git;
mod parcel;
mod post;
mod wordpress;

use tidegate_engine::{
    Client, Error,
    outbox::{Delivery, Outbox, Undelivered},
    runs::{Run, slug},
};

use crate::DeliverConfig;
use files::Layout;
use folder::Folder;
use ghost::Ghost;
use git::Repository;
use parcel::Parcel;
use wordpress::WordPress;

/// The outcomes that go out only where they are asked for.
const HELD_BACK: [&str; 4] = ["rejected", "needs_revision", "duplicate", "abandoned"];

pub(crate) fn is_held_back(run: &Run) -> bool {
    run.outcome.iter().any(|outcome| HELD_BACK.contains(&outcome.to_lowercase().as_str()))
}

enum Target {
    Folder(Folder, Layout),
    Git(Repository, Layout),
    WordPress(WordPress),
    Ghost(Ghost),
}

pub(crate) struct Results {
    target: Target,
    outcomes: Vec<String>,
    artifacts: Vec<String>,
}

impl Results {
    pub fn new(config: &DeliverConfig) -> Result<Self, Error> {
        if config.workflows.is_empty() {
            return Err(Error::invalid(
                "workflows",
                "is missing; name those whose results go here, such as [\"author\"]",
            ));
        }
        let (target, own_keys): (_, &[&str]) = match (&config.folder, &config.git, &config.wordpress, &config.ghost) {
            (Some(folder), None, None, None) => (Target::Folder(Folder::new(folder)?, Layout::new(config)?), &["path"]),
            (None, Some(url), None, None) => {
                (Target::Git(Repository::new(url, config)?, Layout::new(config)?), &["path", "branch"])
            }
            (None, None, Some(site), None) => (Target::WordPress(WordPress::new(site, config)?), &["user", "password"]),
            (None, None, None, Some(site)) => (Target::Ghost(Ghost::new(site, config)?), &["key"]),
            _ => return Err(Error::invalid("folder", "give exactly one of `folder`, `git`, `wordpress` and `ghost`")),
        };
        let given = [
            ("path", config.path.is_some()),
            ("branch", config.branch.is_some()),
            ("user", config.user.is_some()),
            ("password", config.password.is_some()),
            ("key", config.key.is_some()),
        ];
        match given.into_iter().find(|(key, is_given)| *is_given && !own_keys.contains(key)) {
            Some((key, _)) => Err(Error::invalid(key, "is for another kind of destination; leave it out")),
            None => Ok(Self { target, outcomes: config.outcomes.clone(), artifacts: config.artifacts.clone() }),
        }
    }

    /// Returns the result's address, or `None` if the run has nothing for this destination.
    pub async fn deliver(
        &self,
        client: &Client,
        outbox: &Outbox,
        delivery: &Delivery,
    ) -> Result<Option<String>, Undelivered> {
        let run = client.run(delivery.run_id).await?;
        if !self.wants(&run) {
            return Ok(None);
        }
        let all = Vec::from_iter(run.artifacts.iter().map(|artifact| artifact.name.clone()));
        let named = Vec::from_iter(self.artifacts.iter().filter(|name| all.contains(name)).cloned());
        if named.is_empty() && !self.artifacts.is_empty() {
            return Err(Undelivered::Failed(format!(
                "the run has none of the `artifacts`; name some of {}",
                all.join(", ")
            )));
        }
        let mut artifacts = Vec::new();
        for name in if named.is_empty() { all } else { named } {
            artifacts.push(client.artifact(run.id, &name).await?);
        }
        let said = |field: &str| run.output.as_ref().and_then(|output| output[field].as_str());
        let origin = said("revises").and_then(|origin| origin.parse().ok()).unwrap_or(run.id);
        let title = run.title.clone().unwrap_or_else(|| run.workflow.clone());
        let slug = said("slug").into_iter().chain([title.as_str()]).map(slug).find(|slug| !slug.is_empty());
        let (slug, place) =
            (slug.unwrap_or_else(|| "result".to_owned()), outbox.take_place(delivery, &run, origin).await?);
        let parcel = Parcel { run: &run, title, slug, artifacts, place, outbox };
        let address = match &self.target {
            Target::Folder(folder, layout) => folder.put(layout, &parcel).await,
            Target::Git(repository, layout) => repository.put(layout, &parcel).await,
            Target::WordPress(site) => site.put(&parcel).await,
            Target::Ghost(site) => site.put(&parcel).await,
        };
        address.map(Some).map_err(Undelivered::Failed)
    }

    fn wants(&self, run: &Run) -> bool {
        let is_named = run.outcome.iter().any(|outcome| self.outcomes.contains(outcome));
        let is_meant = is_named || self.outcomes.is_empty() && !is_held_back(run);
        is_meant && !run.artifacts.is_empty()
    }
}
