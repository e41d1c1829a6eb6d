//! The weights of one transformer layer, and the order in which they are applied.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;

use crate::{
    Config,
    attention::{Attention, Buckets, Positions},
    fused::{self, EachRow},
};

/// A linear map. Its bias is added by whichever fused pass comes next.
struct Dense {
    /// From inputs to outputs, the layout that the matrix product reads fastest.
    weight: Tensor,
    bias: Vec<f32>,
}

impl Dense {
    /// The maps `names`, side by side as one.
    fn load(weights: &VarBuilder, names: &[&str], inputs: usize, outputs: usize) -> Result<Self> {
        let (mut parts, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            parts.push(weights.pp(name).get((outputs, inputs), "weight")?);
            bias.extend(weights.pp(name).get(outputs, "bias")?.to_vec1::<f32>()?);
        }
        Ok(Self { weight: Tensor::cat(&parts, 0)?.t()?.contiguous()?, bias })
    }

    fn apply(&self, input: &Tensor, pass: fn(&mut [f32], &[f32])) -> Result<Tensor> {
        let output = input.matmul(&self.weight)?;
        output.inplace_op1(&EachRow(|row: &mut [f32], _: &[f32]| pass(row, &self.bias)))?;
        Ok(output)
    }
}

pub(crate) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let read = |name: &str, older_name: &str| {
            weights
                .get(config.hidden_size, if weights.contains_tensor(older_name) { older_name } else { name })?
                .to_vec1()
        };
        Ok(Self { scale: read("weight", "gamma")?, shift: read("bias", "beta")?, epsilon: config.layer_norm_eps })
    }

    /// Overwrites `input`.
    pub fn alone(&self, input: Tensor) -> Result<Tensor> {
        input.inplace_op1(&EachRow(|row: &mut [f32], _: &[f32]| {
            fused::normalize(row, &self.scale, &self.shift, self.epsilon)
        }))?;
        Ok(input)
    }

    /// The norm of `dense(input) + residual`.
    fn after(&self, dense: &Dense, input: &Tensor, residual: &Tensor) -> Result<Tensor> {
        let output = input.matmul(&dense.weight)?;
        let pass = |row: &mut [f32], residual: &[f32]| {
            fused::add(row, &dense.bias);
            fused::add(row, residual);
            fused::normalize(row, &self.scale, &self.shift, self.epsilon);
        };
        output.inplace_op2(residual, &EachRow(pass))?;
        Ok(output)
    }
}

pub(crate) struct Layer {
    heads: usize,
    /// Queries, keys and values.
    projections: Dense,
    positions: Option<Positions>,
    merge: Dense,
    merged_norm: Norm,
    expand: Dense,
    shrink: Dense,
    final_norm: Norm,
}

impl Layer {
    /// `relative` holds DeBERTa's vector for each bucket of distances.
    pub fn load(config: &Config, weights: &VarBuilder, relative: Option<&(Buckets, Tensor)>) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let projections = Dense::load(&weights.pp("attention.self"), &config.family()?.projections(), hidden, hidden)?;
        // They do not depend on the text, so they are projected once, here.
        let project = |(buckets, vectors): &(Buckets, Tensor)| {
            let projected = projections.apply(vectors, fused::add)?.narrow(1, 0, 2 * hidden)?;
            Result::Ok(Positions { buckets: buckets.clone(), queries_and_keys: projected.flatten_all()?.to_vec1()? })
        };
        Ok(Self {
            heads: config.num_attention_heads,
            positions: relative.map(project).transpose()?,
            projections,
            merge: Dense::load(weights, &["attention.output.dense"], hidden, hidden)?,
            merged_norm: Norm::load(config, &weights.pp("attention.output.LayerNorm"))?,
            expand: Dense::load(weights, &["intermediate.dense"], hidden, inner)?,
            shrink: Dense::load(weights, &["output.dense"], inner, hidden)?,
            final_norm: Norm::load(config, &weights.pp("output.LayerNorm"))?,
        })
    }

    /// `hidden` has a row for each token, of texts with these `lengths`.
    pub fn forward(&self, hidden: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let attention = Attention { heads: self.heads, lengths, positions: self.positions.as_ref() };
        let attended = self.projections.apply(hidden, fused::add)?.apply_op1_no_bwd(&attention)?;
        let hidden = self.merged_norm.after(&self.merge, &attended, hidden)?;
        self.final_norm.after(&self.shrink, &self.expand.apply(&hidden, fused::add_then_gelu)?, &hidden)
    }
}
