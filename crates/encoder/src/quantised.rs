//! A linear map with 8-bit weights. Writing a token reads every weight once, so their size decides its speed.

use rayon::prelude::*;

use crate::{
    Result,
    fused::{self, BLOCK, Block},
    matrix::Matrix,
};

/// From this many tokens, widening the weights costs less than it saves.
const WIDEN_FROM_TOKENS: usize = 16;
const OUTPUTS_PER_TASK: usize = 64;

pub(crate) struct Quantised {
    /// Output by output.
    blocks: Vec<Block>,
    inputs: usize,
}

impl Quantised {
    /// The maps `parts`, which have a row for each output, side by side as one.
    pub fn new(parts: &[Matrix]) -> Result<Self> {
        let inputs = parts[0].columns();
        if !inputs.is_multiple_of(BLOCK) {
            return Err(format!("its layers' sizes are not multiples of {BLOCK}; serve this one with Ollama").into());
        }
        let mut blocks = Vec::with_capacity(parts.iter().map(|part| part.values.len() / BLOCK).sum());
        parts.iter().for_each(|part| blocks.par_extend(part.values.as_chunks().0.par_iter().map(quantise)));
        Ok(Self { blocks, inputs })
    }

    pub fn apply(&self, rows: &Matrix) -> Matrix {
        assert_eq!(rows.columns(), self.inputs);
        let tasks = self.blocks.par_chunks(OUTPUTS_PER_TASK * self.inputs / BLOCK);
        if rows.rows() >= WIDEN_FROM_TOKENS {
            let mut wide = vec![0.0; self.blocks.len() * BLOCK];
            let parts = wide.par_chunks_mut(OUTPUTS_PER_TASK * self.inputs);
            parts.zip(tasks).for_each(|(part, blocks)| fused::widen(part, blocks));
            return rows.times(Matrix::new(wide, self.inputs).view().transposed());
        }
        let mut by_output = vec![0.0; self.blocks.len() * BLOCK / self.inputs * rows.rows()];
        let parts = by_output.par_chunks_mut(OUTPUTS_PER_TASK * rows.rows());
        parts.zip(tasks).for_each(|(part, blocks)| fused::dots(part, blocks, &rows.values, self.inputs));
        Matrix::new(by_output, rows.rows()).transposed()
    }
}

fn quantise(values: &[f32; BLOCK]) -> Block {
    let scale = values.iter().fold(0.0, |most, value| value.abs().max(most)) / f32::from(i8::MAX);
    let inverse = if scale > 0.0 { 1.0 / scale } else { 0.0 };
    Block { scale, steps: values.map(|value| (value * inverse + 0.5_f32.copysign(value)) as i8) }
}
