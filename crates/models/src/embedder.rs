//! Sentence embeddings, computed in this process.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{self, BertModel};
use serde::Deserialize;
use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};
use tokenizers::Tokenizer;
use tokio::sync::OnceCell;

use crate::{Error, error::Fault, hub::Source};

const TEXTS_PER_BATCH: usize = 16;
/// About 8 MB of vectors at 384 dimensions.
const REMEMBERED_TEXTS: usize = 4096;
/// No token is this long, so text past this many bytes a token cannot reach the model.
const BYTES_PER_TOKEN: usize = 64;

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
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum::<f64>();
        dot(&self.values, &other.values) / (dot(&self.values, &self.values) * dot(&other.values, &other.values)).sqrt()
    }
}

/// An embedding model. It loads on first use and works off the async threads; clones share it.
#[derive(Clone)]
pub struct Embedder {
    name: Arc<str>,
    source: Source,
    loaded: Arc<OnceCell<Arc<Encoder>>>,
}

impl Embedder {
    /// The model that `name` names: a folder, or `owner/name` on the hub.
    pub fn new(name: &str) -> Result<Self, Error> {
        Ok(Self { name: name.into(), source: Source::parse(name)?, loaded: Arc::default() })
    }

    /// The name that collections remember.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Downloads and loads the model now, so that a failure shows before any work depends on it.
    pub async fn prepare(&self) -> Result<(), Error> {
        self.encoder().await.map(drop)
    }

    /// The embedding of one text.
    pub async fn embed_one(&self, text: &str) -> Result<Embedding, Error> {
        Ok(self.embed(vec![text.to_owned()]).await?.remove(0))
    }

    /// The embeddings of `texts`, in order. The model reads only the start of a long text; [`split`](Self::split) it first.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Embedding>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let encoder = self.encoder().await?;
        let vectors = off_thread(&self.name, move || encoder.embed(&texts)).await?;
        Ok(vectors.into_iter().map(|values| Embedding { model: self.name.clone(), values }).collect())
    }

    /// `text` in pieces that the model reads whole, cut between paragraphs or sentences where possible.
    pub async fn split(&self, text: &str) -> Result<Vec<String>, Error> {
        let (encoder, text) = (self.encoder().await?, text.to_owned());
        off_thread(&self.name, move || {
            let config = ChunkConfig::new(encoder.max_tokens).with_sizer(TokenCount(&encoder.tokenizer));
            Ok(TextSplitter::new(config).chunks(&text).map(str::to_owned).collect())
        })
        .await
    }

    async fn encoder(&self) -> Result<Arc<Encoder>, Error> {
        let load = || async {
            let (config, settings) =
                (self.source.file("config.json").await?, self.source.file("sentence_bert_config.json").await?);
            let (pooling, tokenizer) =
                (self.source.file("1_Pooling/config.json").await?, self.source.file("tokenizer.json").await?);
            let weights = self.source.file("model.safetensors").await?;
            off_thread(&self.name, move || {
                Encoder::load(&config, &settings, &pooling, &tokenizer, &weights).map(Arc::new)
            })
            .await
        };
        self.loaded.get_or_try_init(load).await.cloned()
    }
}

/// Runs a model's `work` on a thread that may block.
pub(crate) async fn off_thread<T: Send + 'static>(
    model: &str,
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Error> {
    let result = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    // candle appends a backtrace to its errors.
    result.map_err(|fault| Error::Model {
        model: model.to_owned(),
        cause: fault.to_string().lines().next().unwrap_or_default().to_owned(),
    })
}

#[allow(unsafe_code)]
pub(crate) fn read_weights(path: &Path) -> candle_core::Result<VarBuilder<'static>> {
    // SAFETY: the mapping is sound while nobody changes the file. It lives only while the model
    // loads, and a finished download is never written again.
    unsafe { VarBuilder::from_mmaped_safetensors(&[path], DType::F32, &Device::Cpu) }
}

struct Encoder {
    model: BertModel,
    tokenizer: Tokenizer,
    /// What the model was trained on, which can be less than its config allows.
    max_tokens: usize,
    pooling: Pooling,
    recent: Mutex<HashMap<String, Arc<[f32]>>>,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

impl Encoder {
    fn load(config: &Path, settings: &Path, pooling: &Path, tokenizer: &Path, weights: &Path) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Settings {
            max_seq_length: usize,
        }
        let config: bert::Config = serde_json::from_slice(&fs::read(config)?)?;
        let settings: Settings = serde_json::from_slice(&fs::read(settings)?)?;
        let pooling: Pooling = serde_json::from_slice(&fs::read(pooling)?)?;
        if config.model_type.as_deref() != Some("bert")
            || pooling.pooling_mode_cls_token == pooling.pooling_mode_mean_tokens
        {
            return Err(
                "only BERT models with mean or CLS pooling can be used; name another in `models.embeddings`".into()
            );
        }
        let mut tokenizer: Tokenizer = fs::read_to_string(tokenizer)?.parse()?;
        tokenizer.with_padding(None).with_truncation(None)?;
        let model = BertModel::load(read_weights(weights)?, &config)?;
        Ok(Self { model, tokenizer, max_tokens: settings.max_seq_length.max(8), pooling, recent: Mutex::default() })
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Arc<[f32]>>, Fault> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let texts: Vec<&str> =
            texts.iter().map(|text| &text[..text.floor_char_boundary(self.max_tokens * BYTES_PER_TOKEN)]).collect();
        let mut vectors: Vec<Option<Arc<[f32]>>> = texts.iter().map(|text| recent().get(*text).cloned()).collect();
        let unknown = (0..texts.len()).filter(|index| vectors[*index].is_none());
        let mut pending =
            unknown.map(|index| Ok((index, self.token_ids(texts[index])?))).collect::<Result<Vec<_>, Fault>>()?;
        // Texts of like length go together, so that little of a batch is padding.
        pending.sort_by_key(|(_, ids)| ids.len());
        for batch in pending.chunks(TEXTS_PER_BATCH) {
            let computed = self.forward(&batch.iter().map(|(_, ids)| ids.as_slice()).collect::<Vec<_>>())?;
            let mut recent = recent();
            if recent.len() >= REMEMBERED_TEXTS {
                recent.clear();
            }
            for ((index, _), vector) in batch.iter().zip(computed) {
                recent.insert(texts[*index].to_owned(), vectors[*index].insert(vector.into()).clone());
            }
        }
        Ok(vectors.into_iter().flatten().collect())
    }

    /// A text that is too long loses its end, and keeps its closing marker.
    fn token_ids(&self, text: &str) -> Result<Vec<u32>, Fault> {
        let mut ids = self.tokenizer.encode_fast(text, true)?.get_ids().to_vec();
        if ids.len() > self.max_tokens {
            ids.drain(self.max_tokens - 1..ids.len() - 1);
        }
        Ok(ids)
    }

    fn forward(&self, batch: &[&[u32]]) -> candle_core::Result<Vec<Vec<f32>>> {
        let width = batch.iter().map(|ids| ids.len()).max().unwrap_or(0);
        let padded = |value: fn(u32) -> u32| {
            let rows =
                batch.iter().flat_map(|ids| ids.iter().copied().map(value).chain(std::iter::repeat(0)).take(width));
            Tensor::from_iter(rows, &Device::Cpu)?.reshape((batch.len(), width))
        };
        let (ids, mask) = (padded(|id| id)?, padded(|_| 1)?);
        let hidden = self.model.forward(&ids, &ids.zeros_like()?, Some(&mask))?;
        if self.pooling.pooling_mode_cls_token {
            return hidden.narrow(1, 0, 1)?.squeeze(1)?.to_vec2();
        }
        let mask = mask.to_dtype(DType::F32)?.unsqueeze(2)?;
        hidden.broadcast_mul(&mask)?.sum(1)?.broadcast_div(&mask.sum(1)?)?.to_vec2()
    }
}

struct TokenCount<'a>(&'a Tokenizer);

impl ChunkSizer for TokenCount<'_> {
    fn size(&self, chunk: &str) -> usize {
        self.0.encode_fast(chunk, true).map_or(chunk.len(), |encoding| encoding.len())
    }
}
