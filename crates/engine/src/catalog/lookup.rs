//! Finding a workflow: among those that this process holds, or else among the manifests that others have stored.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, PoisonError},
};

use sqlx::types::Json;

use crate::{
    catalog::known::Known,
    model::{
        error::{Error, closest},
        json,
        sandbox::BACKTEST,
    },
    store::db::Db,
};

/// The workflows that a process can speak for. Clones share everything.
#[derive(Clone)]
pub(crate) struct Catalog(Arc<Shared>);

type Digested = (String, Arc<Known>);

struct Shared {
    db: Db,
    /// By name and version.
    held: Vec<Arc<Known>>,
    /// The stored manifests that were read last, by name and version, each with its digest.
    read: Mutex<HashMap<(String, i32), Digested>>,
}

/// A live worker holds the workflow `w`, and takes any run of it.
macro_rules! has_a_worker {
    () => {
        "EXISTS (SELECT FROM tidegate.workers WHERE w.name || '@' || w.version = ANY(workflows)
                 AND only_run IS NULL AND renewed_at + lease > now())"
    };
}

impl Catalog {
    pub fn new(db: Db, held: Vec<Arc<Known>>) -> Self {
        Self(Arc::new(Shared { db, held, read: Mutex::default() }))
    }

    pub fn db(&self) -> &Db {
        &self.0.db
    }

    pub fn held(&self) -> impl Iterator<Item = &Arc<Known>> + Clone {
        self.0.held.iter()
    }

    /// The held workflow `name` at `version`, or at its highest.
    pub fn holding(&self, name: &str, version: Option<i32>) -> Option<&Arc<Known>> {
        self.0
            .held
            .iter()
            .rfind(|known| known.graph.name == name && version.is_none_or(|version| known.graph.version == version))
    }

    /// Like [`holding`](Self::holding), for what cannot be done without the code.
    pub fn code_of(&self, name: &str, version: Option<i32>) -> Result<&Arc<Known>, Error> {
        let held = self.held().map(|known| (known.graph.name.as_str(), known.graph.version));
        self.holding(name, version).ok_or_else(|| not_among("this program", held, name, version))
    }

    /// What takes over the runs of `version`, if this process does not hold that and has each upgrade from there.
    pub fn successor(&self, name: &str, version: i32) -> Option<&Arc<Known>> {
        let newest = self.holding(name, None).filter(|_| self.holding(name, Some(version)).is_none())?;
        let has_upgrade = |from| newest.upgrades.iter().any(|upgrade| upgrade.from == from);
        (version < newest.graph.version && (version..newest.graph.version).all(has_upgrade)).then_some(newest)
    }

    /// The workflow for a new run. Without a `version` it is the highest that this process holds, or else that a live worker holds,
    /// or else that is stored.
    #[crate::model::compiled_once]
    pub async fn find(&self, name: &str, version: Option<i32>) -> Result<Arc<Known>, Error> {
        if let Some(held) = self.holding(name, version) {
            return Ok(held.clone());
        }
        if version.is_some_and(|version| self.successor(name, version).is_some()) {
            return self.code_of(name, version).cloned();
        }
        match self.stored(name, version).await? {
            Some(stored) => Ok(stored),
            None => {
                let all = self.list().await?;
                Err(not_among(
                    "the catalog",
                    all.iter().map(|known| (known.graph.name.as_str(), known.graph.version)),
                    name,
                    version,
                ))
            }
        }
    }

    /// The workflow that a stored run goes on in.
    pub async fn for_run(&self, name: &str, version: i32) -> Result<Arc<Known>, Error> {
        match self.successor(name, version) {
            Some(successor) => Ok(successor.clone()),
            None => self.find(name, Some(version)).await,
        }
    }

    /// What is held here, and of the rest each highest version and each that a live worker holds. By name and version.
    #[crate::model::compiled_once]
    pub async fn list(&self) -> Result<Vec<Arc<Known>>, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT name, version FROM tidegate.workflows w
             WHERE version = (SELECT max(version) FROM tidegate.workflows WHERE name = w.name) OR ",
            has_a_worker!()
        ));
        let (stored, mut all): (Vec<(String, i32)>, _) =
            (query.fetch_all(self.db().pool()).await?, self.0.held.clone());
        for (name, version) in stored {
            if self.holding(&name, Some(version)).or(self.successor(&name, version)).is_none() {
                all.extend(self.stored(&name, Some(version)).await?);
            }
        }
        all.retain(|known| known.graph.name != BACKTEST);
        all.sort_by(|a, b| (&a.graph.name, a.graph.version).cmp(&(&b.graph.name, b.graph.version)));
        Ok(all)
    }

    /// The stored manifest as it is now. Its text is read only when its digest has changed.
    #[crate::model::compiled_once]
    pub async fn stored(&self, name: &str, version: Option<i32>) -> Result<Option<Arc<Known>>, Error> {
        let read = || self.0.read.lock().unwrap_or_else(PoisonError::into_inner);
        let find = sqlx::query_as(concat!(
            "SELECT version, digest FROM tidegate.workflows w WHERE name = $1 AND coalesce(version = $2, true) ORDER BY ",
            has_a_worker!(),
            " DESC, version DESC LIMIT 1"
        ));
        let found: Option<(i32, String)> =
            find.bind(json::clean_text(name)).bind(version).fetch_optional(self.db().pool()).await?;
        let Some((version, digest)) = found else { return Ok(None) };
        let key = (name.to_owned(), version);
        if let Some((_, known)) = read().get(&key).filter(|(known, _)| *known == digest) {
            return Ok(Some(known.clone()));
        }
        let load = sqlx::query_as("SELECT digest, graph FROM tidegate.workflows WHERE (name, version) = ($1, $2)");
        let loaded = load.bind(name).bind(version).fetch_optional(self.db().pool()).await?;
        Ok(loaded.map(|(digest, Json(graph))| {
            let known = Arc::new(Known::new(graph, None, Vec::new()));
            read().insert(key, (digest, known.clone()));
            known
        }))
    }
}

/// Says that `holder` lacks the workflow `name`, or its `version`, and which it has.
pub(crate) fn not_among<'a>(
    holder: &str,
    all: impl Iterator<Item = (&'a str, i32)> + Clone,
    name: &str,
    version: Option<i32>,
) -> Error {
    let versions = Vec::from_iter(all.clone().filter(|known| known.0 == name).map(|known| known.1.to_string()));
    if let Some(version) = version.filter(|_| !versions.is_empty()) {
        let message =
            format!("{holder} does not hold version {version} of `{name}`; it holds: {}", versions.join(", "));
        return Error::invalid("version", message);
    }
    let names: BTreeSet<&str> = all.map(|known| known.0).filter(|name| *name != BACKTEST).collect();
    let remedy = match closest(name, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if names.is_empty() => "start a worker that holds it".to_owned(),
        None => format!("use one of: {}", Vec::from_iter(names).join(", ")),
    };
    Error::invalid("workflow", format!("there is no workflow {name:?}; {remedy}"))
}
