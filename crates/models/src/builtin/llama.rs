//! The Llama architecture, arranged for a CPU.
//!
//! candle's own two versions each do half of the job well: quantised weights write faster, and f32
//! reads a prompt faster. This one keeps 8-bit weights, widens them a layer at a time for a prompt,
//! and keeps what it computed for the part of a prompt that the last one shared.

use candle_core::{
    D, DType, Device, Module, Result, Tensor, bail,
    quantized::{GgmlDType, QMatMul, QTensor},
};
use candle_nn::{
    RmsNorm, VarBuilder,
    attention::{AttnMask, flash_attn},
    ops::softmax_last_dim,
    rotary_emb::rope_thd,
};
use serde::Deserialize;

/// From this many tokens, widening the weights costs less than it saves.
const WIDEN_FROM_TOKENS: usize = 24;
/// Bounds the memory of attention while a prompt is read.
const TOKENS_PER_PASS: usize = 512;
pub(super) const LONGEST_CONTEXT: usize = 4096;

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Config {
    model_type: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: usize,
    max_position_embeddings: usize,
    pub vocab_size: usize,
    rms_norm_eps: f64,
    rope_theta: f32,
    rope_scaling: Option<serde_json::Value>,
    #[serde(default)]
    tie_word_embeddings: bool,
}

impl Config {
    fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    pub fn context(&self) -> usize {
        self.max_position_embeddings.min(LONGEST_CONTEXT)
    }
}

struct Linear(QMatMul);

impl Linear {
    fn new(weight: &Tensor) -> Result<Self> {
        Ok(Self(QMatMul::from_qtensor(QTensor::quantize(weight, GgmlDType::Q8_0)?)?))
    }

    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        match &self.0 {
            QMatMul::QTensor(weight) if rows.dim(0)? >= WIDEN_FROM_TOKENS => {
                rows.matmul(&weight.dequantize(&Device::Cpu)?.t()?)
            }
            quantised => quantised.forward(rows),
        }
    }
}

struct Layer {
    attention_norm: RmsNorm,
    /// Queries, keys and values in one product.
    qkv: Linear,
    attention_out: Linear,
    mlp_norm: RmsNorm,
    /// The gate and the up projection in one product.
    gate_up: Linear,
    down: Linear,
    /// Of shape (1, context, heads, head size), filled as far as the tokens that were read.
    keys: Tensor,
    values: Tensor,
}

pub(super) struct Llama {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: RmsNorm,
    head: Linear,
    cos: Tensor,
    sin: Tensor,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
}

impl Llama {
    pub fn load(config: Config, weights: &VarBuilder) -> Result<Self> {
        if config.model_type != "llama" || config.rope_scaling.is_some() || config.num_attention_heads == 0 {
            bail!(
                "only Llama models without rope scaling, such as SmolLM2, run in process; serve this one with Ollama"
            );
        }
        let hidden = config.hidden_size;
        let embeddings = weights.get((config.vocab_size, hidden), "model.embed_tokens.weight")?;
        let head = if config.tie_word_embeddings {
            embeddings.clone()
        } else {
            weights.get((config.vocab_size, hidden), "lm_head.weight")?
        };
        let layers = (0..config.num_hidden_layers)
            .map(|index| Layer::load(&config, &weights.pp(format!("model.layers.{index}"))));

        let half = config.head_size() / 2;
        let frequencies = Tensor::from_iter(
            (0..half).map(|pair| config.rope_theta.powf(-(pair as f32) / half as f32)),
            &Device::Cpu,
        )?;
        let positions = Tensor::arange(0.0, config.context() as f32, &Device::Cpu)?;
        let angles = positions.unsqueeze(1)?.matmul(&frequencies.unsqueeze(0)?)?;
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
            norm: RmsNorm::new(weights.get(hidden, "model.norm.weight")?, config.rms_norm_eps),
            head: Linear::new(&head)?,
            embeddings: embeddings.to_dtype(DType::BF16)?,
            cos: angles.cos()?,
            sin: angles.sin()?,
            seen: Vec::new(),
            config,
        })
    }

    pub fn context(&self) -> usize {
        self.config.context()
    }

    /// The logits of the token that follows `tokens`. Only what is new since the last call is computed.
    pub fn predict(&mut self, tokens: &[u32], is_cancelled: &dyn Fn() -> bool) -> Result<Vec<f32>> {
        let shared = self.seen.iter().zip(tokens).take_while(|(seen, token)| seen == token).count();
        self.seen.truncate(shared.min(tokens.len().saturating_sub(1)));
        let mut last = None;
        for pass in tokens[self.seen.len()..].chunks(TOKENS_PER_PASS) {
            let (offset, length) = (self.seen.len(), pass.len());
            let rotation = (self.cos.narrow(0, offset, length)?, self.sin.narrow(0, offset, length)?);
            let mut rows = self.embeddings.index_select(&Tensor::new(pass, &Device::Cpu)?, 0)?.to_dtype(DType::F32)?;
            for layer in &self.layers {
                if is_cancelled() {
                    bail!("the step was stopped");
                }
                rows = layer.forward(&self.config, &rows, offset, &rotation)?;
            }
            self.seen.extend(pass);
            last = Some(rows.narrow(0, length - 1, 1)?);
        }
        let Some(last) = last else { bail!("the prompt is empty") };
        self.head.forward(&self.norm.forward(&last)?)?.squeeze(0)?.to_vec1()
    }
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let kv = config.num_key_value_heads * config.head_size();
        let matrix = |name: &str, rows: usize, columns: usize| weights.pp(name).get((rows, columns), "weight");
        let norm = |name: &str| {
            Ok::<_, candle_core::Error>(RmsNorm::new(weights.pp(name).get(hidden, "weight")?, config.rms_norm_eps))
        };
        let cache = || {
            Tensor::zeros(
                (1, config.context(), config.num_key_value_heads, config.head_size()),
                DType::F32,
                &Device::Cpu,
            )
        };
        let qkv = [
            matrix("self_attn.q_proj", hidden, hidden)?,
            matrix("self_attn.k_proj", kv, hidden)?,
            matrix("self_attn.v_proj", kv, hidden)?,
        ];
        let gate_up = [matrix("mlp.gate_proj", inner, hidden)?, matrix("mlp.up_proj", inner, hidden)?];
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            qkv: Linear::new(&Tensor::cat(&qkv, 0)?)?,
            attention_out: Linear::new(&matrix("self_attn.o_proj", hidden, hidden)?)?,
            mlp_norm: norm("post_attention_layernorm")?,
            gate_up: Linear::new(&Tensor::cat(&gate_up, 0)?)?,
            down: Linear::new(&matrix("mlp.down_proj", hidden, inner)?)?,
            keys: cache()?,
            values: cache()?,
        })
    }

    fn forward(&self, config: &Config, rows: &Tensor, offset: usize, (cos, sin): &(Tensor, Tensor)) -> Result<Tensor> {
        let (length, heads, kv_heads) = (rows.dim(0)?, config.num_attention_heads, config.num_key_value_heads);
        let qkv = self.qkv.forward(&self.attention_norm.forward(rows)?)?.reshape((
            1,
            length,
            heads + 2 * kv_heads,
            config.head_size(),
        ))?;
        let part = |first: usize, count: usize| qkv.narrow(2, first, count)?.contiguous();
        let queries = rope_thd(&part(0, heads)?, cos, sin)?;
        self.keys.slice_set(&rope_thd(&part(heads, kv_heads)?, cos, sin)?, 1, offset)?;
        self.values.slice_set(&part(heads + kv_heads, kv_heads)?, 1, offset)?;
        let attended =
            attend(&queries, &self.keys.narrow(1, 0, offset + length)?, &self.values.narrow(1, 0, offset + length)?)?;
        let rows = (rows + self.attention_out.forward(&attended)?)?;

        let gate_up = self.gate_up.forward(&self.mlp_norm.forward(&rows)?)?.chunk(2, D::Minus1)?;
        &rows + self.down.forward(&(gate_up[0].silu()? * &gate_up[1])?)?
    }
}

/// Causal attention of the newest tokens over all so far, as (tokens, hidden size).
fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
    let (_, length, heads, size) = queries.dims4()?;
    let (_, total, kv_heads, _) = keys.dims4()?;
    let (offset, scale) = (total - length, (size as f32).powf(-0.5));
    if length < WIDEN_FROM_TOKENS {
        let attended =
            flash_attn::<f32>(queries, keys, values, scale, AttnMask::Causal { kv_offset: offset }, None, None)?;
        return attended.transpose(1, 2)?.reshape((length, heads * size));
    }
    let by_head = |tensor: &Tensor| tensor.squeeze(0)?.transpose(0, 1)?.contiguous();
    // Heads that share their keys are stacked, so that the keys need not be repeated.
    let stacked = (by_head(queries)? * f64::from(scale))?.reshape((kv_heads, (), size))?;
    let scores = stacked.matmul(&by_head(keys)?.t()?)?.reshape((heads, length, total))?;
    let future = (0..length)
        .flat_map(|row| (0..total).map(move |column| if column > offset + row { f32::NEG_INFINITY } else { 0.0 }));
    let scores = scores.broadcast_add(&Tensor::from_iter(future, &Device::Cpu)?.reshape((length, total))?)?;
    let attended = softmax_last_dim(&scores)?.reshape((kv_heads, (), total))?.matmul(&by_head(values)?)?;
    attended.reshape((heads, length, size))?.transpose(0, 1)?.reshape((length, heads * size))
}
