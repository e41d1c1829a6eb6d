//! Sentence embeddings, computed in this process or by a provider.

mod encoder;
mod merging;
mod remote;

use std::{path::Path, sync::Arc, time::Duration};

use tokio::sync::OnceCell;

use crate::{
    catalogue::Facts,
    config::ModelsConfig,
    error::{Error, Fault},
    facts::ModelFacts,
    hub::Source,
    probe::Readiness,
    providers::{Endpoint, presets::Preset},
};
use encoder::Encoder;
use remote::Remote;

/// A text's meaning as a vector, with the name of the model that made it.
#[derive(Debug, Clone)]
pub struct Embedding {
    pub(crate) model: Arc<str>,
    values: Arc<[f32]>,
}

impl Embedding {
    /// The vector, not normalised.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The cosine similarity: 1 for the same meaning, near 0 for unrelated texts.
    pub fn similarity(&self, other: &Self) -> f64 {
        cosine(&self.values, &other.values)
    }
}

pub(crate) fn cosine(one: &[f32], other: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum::<f64>();
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt()
}

/// An embedding model. It loads on first use and works off the async threads; clones share it.
///
/// A provider's is paid for by the step that calls it, or outside a step by the tenant of
/// [`Client::paying`](tidegate_engine::Client::paying).
#[derive(Clone)]
pub struct Embedder {
    name: Arc<str>,
    backend: Arc<Backend>,
}

enum Backend {
    InProcess(Source, OnceCell<Arc<Encoder>>),
    Remote(Box<Remote>),
}

impl Embedder {
    /// The model that `name` names, to run in this process: a folder, or `owner/name` on the hub.
    pub fn new(name: &str) -> Result<Self, Error> {
        Ok(Self { name: name.into(), backend: Backend::InProcess(Source::parse(name)?, OnceCell::new()).into() })
    }

    pub(crate) fn configured(config: &ModelsConfig, facts: &Facts<'_>) -> Result<Self, Error> {
        let name = config.embeddings.as_str();
        // `google` is also an owner on the hub.
        let hosted = name.split_once('/').and_then(|(provider, model)| {
            Some((Preset::named(provider).filter(|preset| preset.name == provider)?, model))
        });
        let Some((preset, model)) = hosted.filter(|_| !Path::new(name).is_dir()) else {
            return Self::new(name);
        };
        // A server of the user's own charges nothing, unless the config says otherwise.
        let price = preset.is_local().then_some(0.0);
        let facts = facts.of(name)?.or(ModelFacts { input_price: price, output_price: price, ..ModelFacts::default() });
        let endpoint = Endpoint::new(preset, &config.providers, model)?.compatible();
        let remote = Remote::new(endpoint, facts, Duration::from_secs(config.timeout_seconds.into()));
        Ok(Self { name: name.into(), backend: Backend::Remote(remote.into()).into() })
    }

    /// The name that collections remember.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Downloads and loads the model now, or checks its key, so that a failure shows before any work depends on it.
    pub async fn prepare(&self) -> Result<(), Error> {
        match &*self.backend {
            Backend::InProcess(source, loaded) => self.encoder(source, loaded).await.map(drop),
            Backend::Remote(remote) => remote.endpoint.check(),
        }
    }

    pub(crate) async fn probe(&self) -> Readiness {
        match &*self.backend {
            Backend::InProcess(source, _) => source.probe(),
            Backend::Remote(remote) => remote.endpoint.probe(&remote.facts).await,
        }
    }

    /// Those of a provider's model.
    pub(crate) fn facts(&self) -> Option<&ModelFacts> {
        if let Backend::Remote(remote) = &*self.backend { Some(&remote.facts) } else { None }
    }

    /// The embedding of one text.
    pub async fn embed_one(&self, text: &str) -> Result<Embedding, Error> {
        Ok(self.embed(vec![text.to_owned()]).await?.remove(0))
    }

    /// The embeddings of `texts`, in order. The model reads only the start of a long text; [`split`](Self::split) it first.
    #[tidegate_engine::compiled_once]
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Embedding>, Error> {
        let vectors = match &*self.backend {
            _ if texts.is_empty() => Vec::new(),
            Backend::InProcess(source, loaded) => {
                let encoder = self.encoder(source, loaded).await?;
                off_thread(&self.name, move || encoder.embed(&texts)).await?
            }
            Backend::Remote(remote) => remote.embed(&texts).await?,
        };
        Ok(vectors.into_iter().map(|values| Embedding { model: self.name.clone(), values }).collect())
    }

    /// `text` in pieces that the model reads whole, cut between paragraphs or sentences where possible.
    #[tidegate_engine::compiled_once]
    pub async fn split(&self, text: &str) -> Result<Vec<String>, Error> {
        let Backend::InProcess(source, loaded) = &*self.backend else {
            return Ok(Remote::split(text));
        };
        let (encoder, text) = (self.encoder(source, loaded).await?, text.to_owned());
        off_thread(&self.name, move || Ok(encoder.split(&text))).await
    }

    async fn encoder(&self, source: &Source, loaded: &OnceCell<Arc<Encoder>>) -> Result<Arc<Encoder>, Error> {
        let load = || async {
            let (config, settings) =
                (source.file("config.json").await?, source.file("sentence_bert_config.json").await?);
            let (pooling, tokenizer) =
                (source.file("1_Pooling/config.json").await?, source.file("tokenizer.json").await?);
            let weights = source.file("model.safetensors").await?;
            off_thread(&self.name, move || {
                Encoder::load(&config, &settings, &pooling, &tokenizer, &weights).map(Arc::new)
            })
            .await
        };
        loaded.get_or_try_init(load).await.cloned()
    }
}

/// Runs a model's `work` on a thread that may block.
pub(crate) async fn off_thread<T: Send + 'static>(
    model: &str,
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Error> {
    let result = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    result.map_err(|fault| Error::Model { model: model.to_owned(), cause: fault.to_string() })
}
