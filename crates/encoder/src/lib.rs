//! BERT and DeBERTa-v3 on candle, for embeddings and for classifying pairs of texts.
//!
//! The texts of a batch lie end to end, so no work goes into padding, and all that happens between
//! two matrix products is one pass over the data. Vector instructions are chosen at run time. It is
//! a crate of its own so that test builds can optimise it alone; its API is no promise.

mod attention;
mod config;
mod fused;
mod layers;
mod matrix;

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::{Linear, VarBuilder};

pub use config::Config;

use attention::Buckets;
use config::Family;
use layers::{Layer, Norm};

/// Enough to keep the matrix products efficient, and few enough to stay in the processor's cache.
const TOKENS_PER_BATCH: usize = 768;

/// A text, or a pair of texts, as its tokenizer gave it.
#[derive(Debug, Clone)]
pub struct Tokens {
    /// The tokens.
    pub ids: Vec<u32>,
    /// For each, which text of a pair it belongs to.
    pub types: Vec<u32>,
}

/// How the vectors of a text's tokens become one.
#[derive(Debug, Clone, Copy)]
pub enum Pooling {
    /// That of its first token.
    First,
    /// Their mean.
    Mean,
}

/// A transformer that gives each text one vector.
pub struct Encoder {
    words: Tensor,
    positions: Option<Tensor>,
    types: Option<Tensor>,
    norm: Norm,
    layers: Vec<Layer>,
    most_tokens: usize,
}

impl Encoder {
    /// Loads a model that was saved alone, or under a head.
    pub fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        config.check()?;
        let prefix = config.family()?.prefix();
        let is_nested = weights.contains_tensor(&format!("{prefix}.embeddings.word_embeddings.weight"));
        let weights = if is_nested { weights.pp(prefix) } else { weights.clone() };
        let table = |name: &str, rows: usize| weights.get((rows, config.hidden_size), &format!("{name}.weight"));
        let relative = match config.family()? {
            Family::Bert => None,
            Family::Deberta => {
                let buckets = Buckets::new(config);
                let vectors = table("encoder.rel_embeddings", buckets.rows())?.copy()?;
                Some((buckets, Norm::load(config, &weights.pp("encoder.LayerNorm"))?.alone(vectors)?))
            }
        };
        let layer = |place| Layer::load(config, &weights.pp(format!("encoder.layer.{place}")), relative.as_ref());
        let (most_tokens, types) = (config.max_position_embeddings, config.type_vocab_size);
        Ok(Self {
            words: table("embeddings.word_embeddings", config.vocab_size)?,
            positions: config
                .position_biased_input
                .then(|| table("embeddings.position_embeddings", most_tokens))
                .transpose()?,
            types: (types > 0).then(|| table("embeddings.token_type_embeddings", types)).transpose()?,
            norm: Norm::load(config, &weights.pp("embeddings.LayerNorm"))?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            most_tokens,
        })
    }

    /// One vector for each of `texts`.
    pub fn encode(&self, texts: &[Tokens], pooling: Pooling) -> Result<Vec<Vec<f32>>> {
        let fits =
            |text: &Tokens| (1..=self.most_tokens).contains(&text.ids.len()) && text.types.len() == text.ids.len();
        if !texts.iter().all(fits) {
            bail!("a text must have from 1 to {} tokens, each with a type", self.most_tokens);
        }
        let (mut vectors, mut rest) = (Vec::with_capacity(texts.len()), texts);
        while !rest.is_empty() {
            let sizes = rest.iter().scan(0, |sum, text| {
                *sum += text.ids.len();
                Some(*sum)
            });
            let batch;
            (batch, rest) = rest.split_at(sizes.take_while(|sum| *sum <= TOKENS_PER_BATCH).count().max(1));
            let (hidden, mut start) = (self.forward(batch)?, 0);
            for text in batch {
                let rows = hidden.narrow(0, start, text.ids.len())?;
                vectors.push(match pooling {
                    Pooling::First => rows.get(0)?.to_vec1()?,
                    Pooling::Mean => rows.mean(0)?.to_vec1()?,
                });
                start += text.ids.len();
            }
        }
        Ok(vectors)
    }

    fn forward(&self, batch: &[Tokens]) -> Result<Tensor> {
        let look_up = |table: &Tensor, rows: fn(&Tokens) -> Vec<u32>| {
            table.index_select(&Tensor::from_iter(batch.iter().flat_map(rows), &Device::Cpu)?, 0)
        };
        let mut sum = look_up(&self.words, |text| text.ids.clone())?;
        if let Some(types) = &self.types {
            sum = (sum + look_up(types, |text| text.types.clone())?)?;
        }
        if let Some(positions) = &self.positions {
            sum = (sum + look_up(positions, |text| (0..).take(text.ids.len()).collect())?)?;
        }
        let lengths: Vec<usize> = batch.iter().map(|text| text.ids.len()).collect();
        self.layers.iter().try_fold(self.norm.alone(sum)?, |hidden, layer| layer.forward(&hidden, &lengths))
    }
}

/// An [`Encoder`] with a head that scores each of its labels.
pub struct Classifier {
    encoder: Encoder,
    family: Family,
    pooler: Linear,
    head: Linear,
}

impl Classifier {
    /// Loads a model with `labels` labels.
    pub fn load(config: &Config, weights: &VarBuilder, labels: usize) -> Result<Self> {
        let family = config.family()?;
        let layer = |outputs, name: &str| candle_nn::linear(config.hidden_size, outputs, weights.pp(name));
        let pooler =
            layer(config.hidden_size, if family == Family::Bert { "bert.pooler.dense" } else { "pooler.dense" })?;
        Ok(Self { encoder: Encoder::load(config, weights)?, family, pooler, head: layer(labels, "classifier")? })
    }

    /// For each of `texts`, the logit of each label.
    pub fn logits(&self, texts: &[Tokens]) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let pooled = self.pooler.forward(&Tensor::new(self.encoder.encode(texts, Pooling::First)?, &Device::Cpu)?)?;
        let pooled = if self.family == Family::Bert { pooled.tanh()? } else { pooled.gelu_erf()? };
        self.head.forward(&pooled)?.to_vec2()
    }
}

#[cfg(test)]
mod tests;
