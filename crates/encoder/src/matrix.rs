//! Matrices of floats, and their products.

use std::ops::Range;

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
        let mut turned = Self::new(vec![0.0; self.values.len()], self.rows());
        turned.set_columns(0..self.rows(), |rows| &self.values[rows.start * self.columns..rows.end * self.columns]);
        turned
    }

    /// Fills `columns` with the rows of another matrix, which `read` gives a few at a time, counting from 0.
    pub fn set_columns<T: AsRef<[f32]>>(&mut self, columns: Range<usize>, read: impl Fn(Range<usize>) -> T) {
        let length = self.rows();
        for first in (0..columns.len()).step_by(ROWS_PER_TILE) {
            let tile = read(first..columns.len().min(first + ROWS_PER_TILE));
            for (place, target) in self.values.chunks_mut(self.columns).enumerate() {
                let source = tile.as_ref().chunks_exact(length).map(|row| row[place]);
                target[columns.start + first..].iter_mut().zip(source).for_each(|(target, value)| *target = value);
            }
        }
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
