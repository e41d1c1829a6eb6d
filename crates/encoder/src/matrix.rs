//! Products of small matrices that lie inside larger ones, without copying them out.

use gemm::Parallelism;

/// A matrix whose last element is known to be within `values`.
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

    /// The product, row by row.
    #[allow(unsafe_code)]
    pub fn times(self, other: Self) -> Vec<f32> {
        let ([rows, depth], [other_depth, columns]) = (self.shape, other.shape);
        assert_eq!(depth, other_depth);
        let mut product = vec![0.0; rows * columns];
        let [[left_row, left_column], [right_row, right_column]] =
            [self.strides, other.strides].map(|strides| strides.map(usize::cast_signed));
        // SAFETY: `new` checked that each view lies within its slice, and `product` has the size of the result.
        unsafe {
            #[rustfmt::skip]
            gemm::gemm(
                rows, columns, depth,
                product.as_mut_ptr(), 1, columns.cast_signed(), false,
                self.values.as_ptr(), left_column, left_row,
                other.values.as_ptr(), right_column, right_row,
                0.0, 1.0, false, false, false, Parallelism::None,
            );
        }
        product
    }
}
