//! The models that run in process: BERT and DeBERTa-v3, for embeddings and for classifying pairs of texts, and [`llama`].
//!
//! The texts of a batch lie end to end, so no work goes into padding, and all that happens between
//! two matrix products is one pass over the data. Vector instructions are chosen at run time. candle
//! takes an eighth of a release build, so it is only what the tests compare with. This is
//! a crate of its own so that test builds can optimise it alone; its API is no promise.

mod attention;
mod config;
mod fused;
mod layers;
pub mod llama;
mod matrix;
mod quantised;
mod weights;

pub use config::Config;
pub use weights::Weights;

use attention::Buckets;
use config::Family;
use layers::{Dense, Layer, Norm};
use matrix::Matrix;
use weights::Table;

/// An error says, in one line, what is wrong with the model or the text.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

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
    words: Table,
    positions: Option<Table>,
    types: Option<Table>,
    width: usize,
    norm: Norm,
    layers: Vec<Layer>,
    most_tokens: usize,
}

impl Encoder {
    /// Loads a model that was saved alone, or under a head.
    pub fn load(config: &Config, weights: &Weights) -> Result<Self> {
        config.check()?;
        let prefix = config.family()?.prefix();
        let is_nested = weights.has(&format!("{prefix}.embeddings.word_embeddings.weight"));
        let weights = if is_nested { weights.under(prefix) } else { weights.clone() };
        let table = |name: &str, rows: usize| weights.table(name, rows, config.hidden_size);
        let relative = match config.family()? {
            Family::Bert => None,
            Family::Deberta => {
                let buckets = Buckets::new(config);
                let vectors = weights.matrix("encoder.rel_embeddings", buckets.rows(), config.hidden_size)?;
                Some((buckets, Norm::load(config, &weights.under("encoder.LayerNorm"))?.alone(vectors)))
            }
        };
        let layer = |place| Layer::load(config, &weights.under(&format!("encoder.layer.{place}")), relative.as_ref());
        let (most_tokens, types) = (config.max_position_embeddings, config.type_vocab_size);
        Ok(Self {
            words: table("embeddings.word_embeddings", config.vocab_size)?,
            positions: config
                .position_biased_input
                .then(|| table("embeddings.position_embeddings", most_tokens))
                .transpose()?,
            types: (types > 0).then(|| table("embeddings.token_type_embeddings", types)).transpose()?,
            width: config.hidden_size,
            norm: Norm::load(config, &weights.under("embeddings.LayerNorm"))?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            most_tokens,
        })
    }

    /// One vector for each of `texts`.
    pub fn encode(&self, texts: &[Tokens], pooling: Pooling) -> Result<Vec<Vec<f32>>> {
        let fits =
            |text: &Tokens| (1..=self.most_tokens).contains(&text.ids.len()) && text.types.len() == text.ids.len();
        if !texts.iter().all(fits) {
            return Err(format!("a text must have from 1 to {} tokens, each with a type", self.most_tokens).into());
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
                let count = match pooling {
                    Pooling::First => 1,
                    Pooling::Mean => text.ids.len(),
                };
                let mut sum = vec![0.0; hidden.columns()];
                (start..start + count).for_each(|place| fused::add(&mut sum, hidden.row(place)));
                vectors.push(sum.iter().map(|sum| sum / count as f32).collect());
                start += text.ids.len();
            }
        }
        Ok(vectors)
    }

    fn forward(&self, batch: &[Tokens]) -> Result<Matrix> {
        self.words.require_unchanged()?;
        let look_up = |table: &Table, rows: fn(&Tokens) -> Vec<u32>| {
            let mut values = Vec::new();
            for row in batch.iter().flat_map(rows).map(|row| row as usize) {
                if row >= table.rows {
                    return Err("its tokenizer does not fit its weights; download both again".into());
                }
                values.extend(table.read(row..row + 1));
            }
            Result::Ok(Matrix::new(values, self.width))
        };
        let mut sum = look_up(&self.words, |text| text.ids.clone())?;
        if let Some(types) = &self.types {
            sum = sum.plus(&look_up(types, |text| text.types.clone())?);
        }
        if let Some(positions) = &self.positions {
            sum = sum.plus(&look_up(positions, |text| (0..).take(text.ids.len()).collect())?);
        }
        let lengths: Vec<usize> = batch.iter().map(|text| text.ids.len()).collect();
        Ok(self.layers.iter().fold(self.norm.alone(sum), |hidden, layer| layer.forward(&hidden, &lengths)))
    }
}

/// An [`Encoder`] with a head that scores each of its labels.
pub struct Classifier {
    encoder: Encoder,
    family: Family,
    pooler: Dense,
    head: Dense,
}

impl Classifier {
    /// Loads a model with `labels` labels.
    pub fn load(config: &Config, weights: &Weights, labels: usize) -> Result<Self> {
        let family = config.family()?;
        let layer = |outputs, name: &str| Dense::load(weights, &[name], config.hidden_size, outputs);
        let pooler =
            layer(config.hidden_size, if family == Family::Bert { "bert.pooler.dense" } else { "pooler.dense" })?;
        Ok(Self { encoder: Encoder::load(config, weights)?, family, pooler, head: layer(labels, "classifier")? })
    }

    /// For each of `texts`, the logit of each label.
    pub fn logits(&self, texts: &[Tokens]) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let first = Matrix::new(self.encoder.encode(texts, Pooling::First)?.concat(), self.encoder.width);
        let pass: fn(&mut [f32], &[f32]) = match self.family {
            Family::Bert => fused::add_then_tanh,
            Family::Deberta => |row, bias| fused::add_then_gelu(row, bias),
        };
        let logits = self.head.apply(&self.pooler.apply(&first, pass), fused::add);
        Ok(logits.values.chunks(logits.columns()).map(<[f32]>::to_vec).collect())
    }
}

#[cfg(test)]
mod tests;
