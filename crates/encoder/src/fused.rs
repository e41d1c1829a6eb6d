//! Passes over one row. They are written so that the compiler makes vector code of them, once for
//! each instruction set that `pulp` can choose at run time.

use candle_core::{CpuStorage, InplaceOp1, InplaceOp2, Layout, Result, bail};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

const LANES: usize = 16;
const ROWS_PER_TASK: usize = 32;

/// Applies a function to each row of a matrix, with the same row of a second matrix if there is one.
pub(crate) struct EachRow<F>(pub F);

impl<F: Fn(&mut [f32], &[f32]) + Sync> EachRow<F> {
    fn apply(&self, storage: &mut CpuStorage, layout: &Layout, other: &[f32]) -> Result<()> {
        let (CpuStorage::F32(values), Some((start, end))) = (storage, layout.contiguous_offsets()) else {
            bail!("a fused pass needs contiguous 32-bit floats");
        };
        let width = layout.shape().dims2()?.1;
        let rows = values[start..end].par_chunks_mut(width).with_min_len(ROWS_PER_TASK).enumerate();
        rows.for_each(|(place, row)| self.0(row, other.get(place * width..(place + 1) * width).unwrap_or_default()));
        Ok(())
    }
}

impl<F: Fn(&mut [f32], &[f32]) + Sync> InplaceOp1 for EachRow<F> {
    fn name(&self) -> &'static str {
        "each-row"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        self.apply(storage, layout, &[])
    }
}

impl<F: Fn(&mut [f32], &[f32]) + Sync> InplaceOp2 for EachRow<F> {
    fn name(&self) -> &'static str {
        "each-pair-of-rows"
    }

    fn cpu_fwd(
        &self,
        storage: &mut CpuStorage,
        layout: &Layout,
        other: &CpuStorage,
        its_layout: &Layout,
    ) -> Result<()> {
        self.apply(storage, layout, floats(other, its_layout)?)
    }
}

pub(crate) fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("a fused pass needs contiguous 32-bit floats"),
    }
}

/// Defines a function whose body is compiled for each instruction set.
macro_rules! vectorised {
    ($(#[$doc:meta])* fn $name:ident($row:ident $(, $argument:ident: $kind:ty)*) $body:block) => {
        $(#[$doc])*
        #[allow(clippy::needless_lifetimes, reason = "most passes take further slices")]
        pub(crate) fn $name<'a>($row: &'a mut [f32] $(, $argument: $kind)*) {
            struct Pass<'a>(&'a mut [f32] $(, $kind)*);
            impl WithSimd for Pass<'_> {
                type Output = ();

                #[inline(always)]
                fn with_simd<S: Simd>(self, _: S) {
                    let Self($row $(, $argument)*) = self;
                    $body
                }
            }
            Arch::new().dispatch(Pass($row $(, $argument)*));
        }
    };
}

vectorised! {
    fn add(row, other: &'a [f32]) {
        for (value, other) in row.iter_mut().zip(other) {
            *value += other;
        }
    }
}

vectorised! {
    /// The exact GELU, with the error function of Abramowitz and Stegun, 7.1.26, which is within 1.5e-7.
    fn add_then_gelu(row, bias: &'a [f32]) {
        for (value, bias) in row.iter_mut().zip(bias) {
            let x = *value + bias;
            let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
            let t = 1.0 / (1.0 + 0.327_591_1 * z);
            let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
            *value = 0.5 * x * (1.0 + (1.0 - series * exp(-z * z)).copysign(x));
        }
    }
}

vectorised! {
    fn normalize(row, scale: &'a [f32], shift: &'a [f32], epsilon: f32) {
        let count = row.len() as f32;
        let mean = reduce(row, 0.0, |x| x, |a, b| a + b) / count;
        let variance = reduce(row, 0.0, |x| (x - mean) * (x - mean), |a, b| a + b) / count;
        let factor = 1.0 / (variance + epsilon).sqrt();
        for ((value, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
            *value = (*value - mean) * factor * scale + shift;
        }
    }
}

vectorised! {
    /// The softmax of `row` times `scale`.
    fn softmax(row, scale: f32) {
        let highest = reduce(row, f32::MIN, |x| x, |a, b| if a > b { a } else { b });
        for value in row.iter_mut() {
            *value = exp((*value - highest) * scale);
        }
        let factor = 1.0 / reduce(row, 0.0, |x| x, |a, b| a + b);
        for value in row {
            *value *= factor;
        }
    }
}

/// Combines lane by lane, since the compiler may not reorder a sum of floats by itself.
#[inline(always)]
fn reduce(row: &[f32], neutral: f32, term: impl Fn(f32) -> f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let ((chunks, rest), mut lanes) = (row.as_chunks::<LANES>(), [neutral; LANES]);
    for chunk in chunks {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, term(*value));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|value| term(*value))).fold(neutral, combine)
}

/// For `x` up to 0, and without a branch: two to a whole power, times a Taylor series for the rest.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding this leaves a whole number in the low bits of a float.
    const ROUNDER: f32 = 12_582_912.0;
    // Any lower, and products of the result would be subnormal, which is slow.
    let x = if x < -60.0 { -60.0 } else { x };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (1.0 / 2.0 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}
