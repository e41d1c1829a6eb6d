//! Self-attention within each text of a batch, with DeBERTa's terms for relative positions.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    Config, fused,
    matrix::{Matrix, View},
};

/// Which of DeBERTa's position vectors stands for each distance: its own if it is short, and a shared one if long.
#[derive(Clone)]
pub(crate) struct Buckets {
    span: usize,
    /// From the most negative distance to the most positive.
    by_distance: Arc<[usize]>,
}

impl Buckets {
    pub fn new(config: &Config) -> Self {
        let (span, most_tokens) = (config.relative.position_buckets, config.max_position_embeddings as i64);
        let farthest = Some(config.relative.max_relative_positions).filter(|limit| *limit > 0).unwrap_or(most_tokens);
        let exact = span / 2;
        let bucket = |distance: i64| {
            let share = (distance.abs() as f32 / exact as f32).ln() / ((farthest - 1) as f32 / exact as f32).ln();
            let far = || (exact + (share * (exact - 1) as f32).ceil() as i64) * distance.signum();
            (span + if distance.abs() <= exact { distance } else { far() }).clamp(0, 2 * span - 1) as usize
        };
        Self { span: span as usize, by_distance: (1 - most_tokens..most_tokens).map(bucket).collect() }
    }

    pub fn rows(&self) -> usize {
        2 * self.span
    }

    /// For the distances from `1 - length` to `length - 1`.
    fn within(&self, length: usize) -> &[usize] {
        let zero = self.by_distance.len() / 2;
        &self.by_distance[zero + 1 - length..zero + length]
    }
}

pub(crate) struct Positions {
    pub buckets: Buckets,
    /// A row for each bucket.
    pub queries_and_keys: Vec<f32>,
}

/// Takes a row of queries, keys and values for each token.
pub(crate) struct Attention<'a> {
    pub heads: usize,
    pub lengths: &'a [usize],
    pub positions: Option<&'a Positions>,
}

impl Attention<'_> {
    /// What one head makes of one text.
    fn attend(&self, text: &[f32], hidden: usize, head: usize) -> Vec<f32> {
        let (length, size) = (text.len() / (3 * hidden), hidden / self.heads);
        let [queries, keys, values] =
            [0, 1, 2].map(|part| View::new(&text[part * hidden + head * size..], length, size, 3 * hidden));
        let (mut scores, mut terms) = (queries.times(keys.transposed()), 1);
        if let Some(Positions { buckets, queries_and_keys }) = self.positions {
            let buckets = buckets.within(length);
            let (first, count) = (buckets[0], buckets[buckets.len() - 1] - buckets[0] + 1);
            let [position_queries, position_keys] = [0, 1].map(|part| {
                View::new(&queries_and_keys[(2 * first + part) * hidden + head * size..], count, size, 2 * hidden)
                    .transposed()
            });
            let (by_query, by_key) = (queries.times(position_keys), keys.times(position_queries));
            for (query, row) in scores.chunks_mut(length).enumerate() {
                for (key, score) in row.iter_mut().enumerate() {
                    let bucket = buckets[length - 1 + query - key] - first;
                    *score += by_query[query * count + bucket] + by_key[key * count + bucket];
                }
            }
            terms = 3;
        }
        let scale = 1.0 / ((size * terms) as f32).sqrt();
        scores.chunks_mut(length).for_each(|row| fused::softmax(row, scale));
        View::new(&scores, length, length, length).times(values)
    }

    pub fn apply(&self, projected: &Matrix) -> Matrix {
        let (tokens, width) = (projected.rows(), projected.columns());
        let (hidden, mut unread) = (width / 3, projected.values.as_slice());
        let (size, mut output) = (hidden / self.heads, vec![0.0; tokens * hidden]);
        let mut unwritten = output.as_mut_slice();
        let split =
            |length: &usize| Some((unread.split_off(..length * width)?, unwritten.split_off_mut(..length * hidden)?));
        self.lengths.iter().map_while(split).collect::<Vec<_>>().into_par_iter().for_each(|(text, output)| {
            let by_head: Vec<Vec<f32>> =
                (0..self.heads).into_par_iter().map(|head| self.attend(text, hidden, head)).collect();
            fused::join_heads(output, &by_head, size);
        });
        Matrix::new(output, hidden)
    }
}
