//! The Llama architecture, arranged for a CPU.
//!
//! Quantised weights write faster, and f32 reads a prompt faster. So this keeps 8-bit weights, widens them
//! a layer at a time for a prompt, and keeps what it computed for the part of a prompt that the last one shared.

use half::bf16;
use rayon::prelude::*;
use serde::Deserialize;

use crate::{
    Result, Weights, fused,
    matrix::{Matrix, View},
    quantised::Quantised,
};

/// Bounds the memory of attention while a prompt is read.
const TOKENS_PER_PASS: usize = 512;
/// The most tokens that any model is given.
pub const LONGEST_CONTEXT: usize = 4096;

/// What is read of a model's `config.json`.
#[derive(Debug, Clone, Deserialize)]
pub struct Config {
    model_type: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: usize,
    max_position_embeddings: usize,
    /// How many tokens it knows.
    pub vocab_size: usize,
    rms_norm_eps: f32,
    rope_theta: f32,
    rope_scaling: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    tie_word_embeddings: bool,
}

impl Config {
    fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    /// Of one token's keys, or its values.
    fn keys_size(&self) -> usize {
        self.num_key_value_heads * self.head_size()
    }

    fn check(&self) -> Result<()> {
        if self.model_type != "llama" || self.rope_scaling.is_some() {
            return Err(
                "only Llama models without rope scaling, such as SmolLM2, run in process; serve this one with Ollama"
                    .into(),
            );
        }
        let heads = self.num_attention_heads;
        if heads == 0 || !self.hidden_size.is_multiple_of(2 * heads) || !heads.is_multiple_of(self.num_key_value_heads)
        {
            return Err("the sizes in its config.json do not fit together; download it again".into());
        }
        Ok(())
    }

    fn normalized(&self, rows: &Matrix, scale: &[f32]) -> Matrix {
        rows.clone().each_row(|_, row| fused::normalize_by_size(row, scale, self.rms_norm_eps))
    }

    /// For a token at `position`, the sine and cosine by which each pair of a head's values is turned.
    fn rotation(&self, position: usize) -> Vec<(f32, f32)> {
        let half = self.head_size() / 2;
        (0..half).map(|pair| (position as f32 * self.rope_theta.powf(-(pair as f32) / half as f32)).sin_cos()).collect()
    }
}

struct Layer {
    attention_norm: Vec<f32>,
    /// Queries, keys and values in one product.
    qkv: Quantised,
    attention_out: Quantised,
    mlp_norm: Vec<f32>,
    /// The gate and the up projection in one product.
    gate_up: Quantised,
    down: Quantised,
    /// For each token that was read, its keys and then its values.
    memory: Vec<f32>,
}

/// A model that predicts the next token.
pub struct Llama {
    config: Config,
    embeddings: Vec<bf16>,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    head: Quantised,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
}

impl Llama {
    /// Loads a model, and quantises it.
    pub fn load(config: Config, weights: &Weights) -> Result<Self> {
        config.check()?;
        let table = |name| weights.matrix(name, config.vocab_size, config.hidden_size);
        let words = table("model.embed_tokens")?;
        let layer = |index| Layer::load(&config, &weights.under(&format!("model.layers.{index}")));
        Ok(Self {
            embeddings: words.values.iter().copied().map(bf16::from_f32).collect(),
            head: Quantised::new(&[if config.tie_word_embeddings { words } else { table("lm_head")? }])?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: weights.vector("model.norm.weight", config.hidden_size)?,
            seen: Vec::new(),
            config,
        })
    }

    /// The most tokens that a prompt and its answer may have together.
    pub fn context(&self) -> usize {
        self.config.max_position_embeddings.min(LONGEST_CONTEXT)
    }

    /// The logits of the token that follows `tokens`. Only what is new since the last call is computed.
    pub fn predict(&mut self, tokens: &[u32], is_cancelled: &dyn Fn() -> bool) -> Result<Vec<f32>> {
        let (config, hidden) = (&self.config, self.config.hidden_size);
        if tokens.len() > self.context() || tokens.iter().any(|token| *token as usize >= config.vocab_size) {
            return Err("the prompt is too long for it, or has tokens that it does not know".into());
        }
        let shared = self.seen.iter().zip(tokens).take_while(|(seen, token)| seen == token).count();
        self.seen.truncate(shared.min(tokens.len().saturating_sub(1)));
        let mut last = None;
        for pass in tokens[self.seen.len()..].chunks(TOKENS_PER_PASS) {
            let offset = self.seen.len();
            let rotations = Vec::from_iter((offset..offset + pass.len()).map(|position| config.rotation(position)));
            let words = pass.iter().flat_map(|token| &self.embeddings[*token as usize * hidden..][..hidden]);
            let mut rows = Matrix::new(words.map(|value| value.to_f32()).collect(), hidden);
            for layer in &mut self.layers {
                if is_cancelled() {
                    return Err("the step was stopped".into());
                }
                rows = layer.forward(config, &rows, offset, &rotations);
            }
            self.seen.extend(pass);
            last = Some(Matrix::new(rows.row(pass.len() - 1).to_vec(), hidden));
        }
        Ok(self.head.apply(&config.normalized(&last.ok_or("the prompt is empty")?, &self.norm)).values)
    }
}

impl Layer {
    fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let (hidden, inner, keys) = (config.hidden_size, config.intermediate_size, config.keys_size());
        let map = |parts: &[(&str, usize)], inputs: usize| {
            let parts = parts.iter().map(|(name, outputs)| weights.matrix(name, *outputs, inputs));
            Quantised::new(&parts.collect::<Result<Vec<_>>>()?)
        };
        Ok(Self {
            attention_norm: weights.vector("input_layernorm.weight", hidden)?,
            qkv: map(&[("self_attn.q_proj", hidden), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)], hidden)?,
            attention_out: map(&[("self_attn.o_proj", hidden)], hidden)?,
            mlp_norm: weights.vector("post_attention_layernorm.weight", hidden)?,
            gate_up: map(&[("mlp.gate_proj", inner), ("mlp.up_proj", inner)], hidden)?,
            down: map(&[("mlp.down_proj", hidden)], inner)?,
            memory: Vec::new(),
        })
    }

    /// `rows` are of the tokens that follow the first `offset`.
    fn forward(&mut self, config: &Config, rows: &Matrix, offset: usize, rotations: &[Vec<(f32, f32)>]) -> Matrix {
        let (hidden, inner, keys) = (config.hidden_size, config.intermediate_size, config.keys_size());
        let qkv = self.qkv.apply(&config.normalized(rows, &self.attention_norm)).each_row(|place, row| {
            row[..hidden + keys].chunks_mut(config.head_size()).for_each(|head| rotate(head, &rotations[place]));
        });
        self.memory.truncate(offset * 2 * keys);
        (0..qkv.rows()).for_each(|place| self.memory.extend_from_slice(&qkv.row(place)[hidden..]));
        let rows = self.attention_out.apply(&self.attend(config, &qkv, offset)).plus(rows);

        let gate_up = self.gate_up.apply(&config.normalized(&rows, &self.mlp_norm));
        let gated = Matrix::new(vec![0.0; rows.rows() * inner], inner);
        self.down.apply(&gated.each_row(|place, row| fused::gate(row, gate_up.row(place)))).plus(&rows)
    }

    /// Causal attention of the newest tokens over all so far.
    fn attend(&self, config: &Config, qkv: &Matrix, offset: usize) -> Matrix {
        let (length, size, keys_size) = (qkv.rows(), config.head_size(), config.keys_size());
        let (total, sharing) = (offset + length, config.num_attention_heads / config.num_key_value_heads);
        let attend = |head: usize| {
            let [keys, values] = [0, keys_size]
                .map(|part| View::new(&self.memory[part + head / sharing * size..], total, size, 2 * keys_size));
            let mut scores =
                View::new(&qkv.values[head * size..], length, size, qkv.columns()).times(keys.transposed());
            for (place, row) in scores.chunks_mut(total).enumerate() {
                let (past, future) = row.split_at_mut(offset + place + 1);
                fused::softmax(past, (size as f32).powf(-0.5));
                future.fill(0.0);
            }
            View::new(&scores, length, total, total).times(values)
        };
        let heads: Vec<Vec<f32>> = (0..config.num_attention_heads).into_par_iter().map(attend).collect();
        let mut joined = vec![0.0; length * config.hidden_size];
        fused::join_heads(&mut joined, &heads, size);
        Matrix::new(joined, config.hidden_size)
    }
}

fn rotate(head: &mut [f32], rotation: &[(f32, f32)]) {
    let (firsts, seconds) = head.split_at_mut(rotation.len());
    for ((first, second), (sin, cos)) in firsts.iter_mut().zip(seconds).zip(rotation) {
        (*first, *second) = (*first * cos - *second * sin, *first * sin + *second * cos);
    }
}
