//! A BERT-type sentence-transformers model.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use serde::Deserialize;
use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};
use tidegate_encoder::{Config, Pooling, Tokens, Weights};
use tokenizers::Tokenizer;

use super::merging::Merger;
use crate::error::Fault;

/// A long list goes in parts, so that the texts of other steps get their turn.
const TEXTS_PER_TURN: usize = 64;
/// About 8 MB of vectors at 384 dimensions.
const REMEMBERED_TEXTS: usize = 4096;
/// No token is this long, so text past this many bytes a token cannot reach the model.
const BYTES_PER_TOKEN: usize = 64;

pub(super) struct Encoder {
    model: tidegate_encoder::Encoder,
    merger: Merger<Tokens, Vec<f32>>,
    tokenizer: Tokenizer,
    /// What the model was trained on, which can be less than its config allows.
    max_tokens: usize,
    pooling: Pooling,
    recent: Mutex<HashMap<String, Arc<[f32]>>>,
}

#[derive(Deserialize)]
struct PoolingModes {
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
        let config: Config = serde_json::from_slice(&fs::read(config)?)?;
        let settings: Settings = serde_json::from_slice(&fs::read(settings)?)?;
        let modes: PoolingModes = serde_json::from_slice(&fs::read(pooling)?)?;
        let pooling = match (modes.pooling_mode_cls_token, modes.pooling_mode_mean_tokens) {
            (true, false) => Pooling::First,
            (false, true) => Pooling::Mean,
            _ => return Err("only mean or CLS pooling can be used; name another model in `models.embeddings`".into()),
        };
        let mut tokenizer: Tokenizer = fs::read_to_string(tokenizer)?.parse()?;
        tokenizer.with_padding(None).with_truncation(None)?;
        let model = tidegate_encoder::Encoder::load(&config, &Weights::open(weights)?)?;
        let max_tokens = settings.max_seq_length.min(config.most_tokens()).max(8);
        Ok(Self { model, merger: Merger::new(), tokenizer, max_tokens, pooling, recent: Mutex::default() })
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
        let unknown = Vec::from_iter((0..texts.len()).filter(|index| vectors[*index].is_none()));
        for batch in unknown.chunks(TEXTS_PER_TURN) {
            let tokens = batch.iter().map(|index| self.tokens(texts[*index])).collect::<Result<_, _>>()?;
            let encode = |merged: &[Tokens]| self.model.encode(merged, self.pooling).map_err(|error| error.to_string());
            let computed = self.merger.run(tokens, encode)?;
            let mut recent = recent();
            if recent.len() >= REMEMBERED_TEXTS {
                recent.clear();
            }
            for (index, vector) in batch.iter().zip(computed) {
                recent.insert(texts[*index].to_owned(), vectors[*index].insert(vector.into()).clone());
            }
        }
        Ok(vectors.into_iter().flatten().collect())
    }

    /// A text that is too long loses its end, and keeps its closing marker.
    fn tokens(&self, text: &str) -> Result<Tokens, Fault> {
        let mut ids = self.tokenizer.encode_fast(text, true)?.get_ids().to_vec();
        if ids.len() > self.max_tokens {
            ids.drain(self.max_tokens - 1..ids.len() - 1);
        }
        Ok(Tokens { types: vec![0; ids.len()], ids })
    }
}

struct TokenCount<'a>(&'a Tokenizer);

impl ChunkSizer for TokenCount<'_> {
    fn size(&self, chunk: &str) -> usize {
        self.0.encode_fast(chunk, true).map_or(chunk.len(), |encoding| encoding.len())
    }
}
