//! Matrices of floats, and their products.

use gemm_common::Parallelism;
use rayon::prelude::*;

use crate::fused;

const ROWS_PER_TASK: usize = 32;
/// So many rows of the source stay in the processor's cache while a matrix is transposed.
const ROWS_PER_TILE: usize = 32;

#[derive(Clone)]
pub(crate) struct Matrix {
    /// Row by row.
    pub values: Vec<f32>,
    columns: usize,
}

impl Matrix {
    pub fn new(values: Vec<f32>, columns: usize) -> Self {
        assert!(columns > 0 && values.len().is_multiple_of(columns));
        Self { values, columns }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn row(&self, place: usize) -> &[f32] {
        &self.values[place * self.columns..][..self.columns]
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.values, self.rows(), self.columns, self.columns)
    }

    pub fn transposed(&self) -> Self {
        let (rows, mut values) = (self.rows(), vec![0.0; self.values.len()]);
        for (tile, source) in self.values.chunks(ROWS_PER_TILE * self.columns).enumerate() {
            for (column, target) in values.chunks_mut(rows).enumerate() {
                let (target, source) =
                    (&mut target[tile * ROWS_PER_TILE..], source[column..].iter().step_by(self.columns));
                target.iter_mut().zip(source).for_each(|(target, value)| *target = *value);
            }
        }
        Self::new(values, rows)
    }

    /// The product, computed on all cores.
    pub fn times(&self, other: View) -> Self {
        Self::new(self.view().product(other, Parallelism::Rayon(0)), other.shape[1])
    }

    pub fn plus(self, other: &Self) -> Self {
        self.each_row(|place, row| fused::add(row, other.row(place)))
    }

    /// Passes each row, with its place, through `change`.
    pub fn each_row(mut self, change: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let rows = self.values.par_chunks_mut(self.columns).with_min_len(ROWS_PER_TASK).enumerate();
        rows.for_each(|(place, row)| change(place, row));
        self
    }
}

/// A matrix that may lie inside a larger one. Its last element is known to be within `values`.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    /// Its rows begin `stride` apart.
    pub fn new(values: &'a [f32], rows: usize, columns: usize, stride: usize) -> Self {
        assert!(rows > 0 && (1..=stride).contains(&columns) && (rows - 1) * stride + columns <= values.len());
        Self { values, shape: [rows, columns], strides: [stride, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// The product, row by row, computed on this thread.
    pub fn times(self, other: Self) -> Vec<f32> {
        self.product(other, Parallelism::None)
    }

    #[allow(unsafe_code)]
    fn product(self, other: Self, parallelism: Parallelism) -> Vec<f32> {
        let ([rows, depth], [other_depth, columns]) = (self.shape, other.shape);
        assert_eq!(depth, other_depth);
        let mut product = vec![0.0; rows * columns];
        let [[left_row, left_column], [right_row, right_column]] =
            [self.strides, other.strides].map(|strides| strides.map(usize::cast_signed));
        // The kernels write column by column, so they are asked for the transposed product of the transposes.
        // SAFETY: `new` checked that each view lies within its slice, and `product` has the size of the result.
        unsafe {
            #[rustfmt::skip]
            gemm_f32::gemm::f32::get_gemm_fn()(
                columns, rows, depth,
                product.as_mut_ptr(), columns.cast_signed(), 1, false,
                other.values.as_ptr(), right_row, right_column,
                self.values.as_ptr(), left_row, left_column,
                0.0, 1.0, false, false, false, parallelism,
            );
        }
        product
    }
}
