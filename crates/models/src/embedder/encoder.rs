//! A BERT-type sentence-transformers model, through candle.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use candle_core::{DType, Device, Tensor};
use candle_transformers::models::bert::{self, BertModel};
use serde::Deserialize;
use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};
use tokenizers::Tokenizer;

use super::read_weights;
use crate::error::Fault;

const TEXTS_PER_BATCH: usize = 16;
/// About 8 MB of vectors at 384 dimensions.
const REMEMBERED_TEXTS: usize = 4096;
/// No token is this long, so text past this many bytes a token cannot reach the model.
const BYTES_PER_TOKEN: usize = 64;

pub(super) struct Encoder {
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
    pub fn load(
        config: &Path,
        settings: &Path,
        pooling: &Path,
        tokenizer: &Path,
        weights: &Path,
    ) -> Result<Self, Fault> {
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

    pub fn split(&self, text: &str) -> Vec<String> {
        let config = ChunkConfig::new(self.max_tokens).with_sizer(TokenCount(&self.tokenizer));
        TextSplitter::new(config).chunks(text).map(str::to_owned).collect()
    }

    pub fn embed(&self, texts: &[String]) -> Result<Vec<Arc<[f32]>>, Fault> {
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
