//! The weights of one transformer layer, and the order in which they are applied.

use crate::{
    Config, Result, Weights,
    attention::{Attention, Buckets, Positions},
    fused,
    matrix::Matrix,
};

/// A linear map. Its bias is added by whichever fused pass comes next.
pub(crate) struct Dense {
    /// From inputs to outputs, the layout that the matrix product reads fastest.
    weight: Matrix,
    bias: Vec<f32>,
}

impl Dense {
    /// The maps `names`, side by side as one.
    pub fn load(weights: &Weights, names: &[&str], inputs: usize, outputs: usize) -> Result<Self> {
        let (mut tables, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            tables.push(weights.table(name, outputs, inputs)?);
            bias.extend(weights.under(name).vector("bias", outputs)?);
        }
        let mut weight = Matrix::new(vec![0.0; inputs * bias.len()], bias.len());
        for (place, table) in tables.iter().enumerate() {
            weight.set_columns(place * outputs..(place + 1) * outputs, |rows| table.read(rows));
        }
        Ok(Self { weight, bias })
    }

    pub fn apply(&self, input: &Matrix, pass: fn(&mut [f32], &[f32])) -> Matrix {
        input.times(self.weight.view()).each_row(|_, row| pass(row, &self.bias))
    }
}

pub(crate) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let read = |name: &str, older_name: &str| {
            weights.vector(if weights.has(older_name) { older_name } else { name }, config.hidden_size)
        };
        Ok(Self { scale: read("weight", "gamma")?, shift: read("bias", "beta")?, epsilon: config.layer_norm_eps })
    }

    pub fn alone(&self, input: Matrix) -> Matrix {
        input.each_row(|_, row| fused::normalize(row, &self.scale, &self.shift, self.epsilon))
    }

    /// The norm of `dense(input) + residual`.
    fn after(&self, dense: &Dense, input: &Matrix, residual: &Matrix) -> Matrix {
        input.times(dense.weight.view()).each_row(|place, row| {
            fused::add(row, &dense.bias);
            fused::add(row, residual.row(place));
            fused::normalize(row, &self.scale, &self.shift, self.epsilon);
        })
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
    pub fn load(config: &Config, weights: &Weights, relative: Option<&(Buckets, Matrix)>) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let projections =
            Dense::load(&weights.under("attention.self"), &config.family()?.projections(), hidden, hidden)?;
        // They do not depend on the text, so they are projected once, here.
        let project = |(buckets, vectors): &(Buckets, Matrix)| {
            let projected = projections.apply(vectors, fused::add);
            let rows = (0..projected.rows()).flat_map(|place| &projected.row(place)[..2 * hidden]);
            Positions { buckets: buckets.clone(), queries_and_keys: rows.copied().collect() }
        };
        Ok(Self {
            heads: config.num_attention_heads,
            positions: relative.map(project),
            projections,
            merge: Dense::load(weights, &["attention.output.dense"], hidden, hidden)?,
            merged_norm: Norm::load(config, &weights.under("attention.output.LayerNorm"))?,
            expand: Dense::load(weights, &["intermediate.dense"], hidden, inner)?,
            shrink: Dense::load(weights, &["output.dense"], inner, hidden)?,
            final_norm: Norm::load(config, &weights.under("output.LayerNorm"))?,
        })
    }

    /// `hidden` has a row for each token, of texts with these `lengths`.
    pub fn forward(&self, hidden: &Matrix, lengths: &[usize]) -> Matrix {
        let attention = Attention { heads: self.heads, lengths, positions: self.positions.as_ref() };
        let attended = attention.apply(&self.projections.apply(hidden, fused::add));
        let hidden = self.merged_norm.after(&self.merge, &attended, hidden);
        self.final_norm.after(&self.shrink, &self.expand.apply(&hidden, fused::add_then_gelu), &hidden)
    }
}
