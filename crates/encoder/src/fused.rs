//! Passes over one row. They are written so that the compiler makes vector code of them, once for
//! each instruction set that `pulp` can choose at run time.

use pulp::{Arch, Simd, WithSimd};

const LANES: usize = 16;
pub(crate) const BLOCK: usize = 2 * LANES;

/// Weights, as multiples of one scale.
pub(crate) struct Block {
    pub scale: f32,
    pub steps: [i8; BLOCK],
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

vectorised! {
    /// Divides by the root of the mean square.
    fn normalize_by_size(row, scale: &'a [f32], epsilon: f32) {
        let factor = 1.0 / (reduce(row, 0.0, |x| x * x, |a, b| a + b) / row.len() as f32 + epsilon).sqrt();
        for (value, scale) in row.iter_mut().zip(scale) {
            *value *= factor * scale;
        }
    }
}

vectorised! {
    /// The SiLU of the first half of `gate_up`, times its second half.
    fn gate(row, gate_up: &'a [f32]) {
        let (gates, ups) = gate_up.split_at(row.len());
        for ((value, gate), up) in row.iter_mut().zip(gates).zip(ups) {
            let decay = exp(-gate.abs());
            *value = gate * up * if *gate < 0.0 { decay } else { 1.0 } / (1.0 + decay);
        }
    }
}

vectorised! {
    fn widen(row, blocks: &'a [Block]) {
        for (values, block) in row.as_chunks_mut::<BLOCK>().0.iter_mut().zip(blocks) {
            for (value, step) in values.iter_mut().zip(block.steps) {
                *value = f32::from(step) * block.scale;
            }
        }
    }
}

vectorised! {
    /// For each `length` weights in `blocks`, their dot product with each `length` values in `inputs`.
    fn dots(row, blocks: &'a [Block], inputs: &'a [f32], length: usize) {
        for (products, weights) in row.chunks_mut(inputs.len() / length).zip(blocks.chunks(length / BLOCK)) {
            for (product, input) in products.iter_mut().zip(inputs.chunks(length)) {
                let mut sums = [0.0; LANES];
                for (block, values) in weights.iter().zip(input.as_chunks::<BLOCK>().0) {
                    let term = |lane: usize| f32::from(block.steps[lane]) * values[lane];
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += (term(lane) + term(LANES + lane)) * block.scale;
                    }
                }
                *product = sums.iter().sum();
            }
        }
    }
}

pub(crate) fn add_then_tanh(row: &mut [f32], bias: &[f32]) {
    row.iter_mut().zip(bias).for_each(|(value, bias)| *value = (*value + bias).tanh());
}

/// Lays `heads`, which have `size` values for each token, side by side in `rows`.
pub(crate) fn join_heads(rows: &mut [f32], heads: &[Vec<f32>], size: usize) {
    for (place, part) in rows.chunks_mut(size).enumerate() {
        part.copy_from_slice(&heads[place % heads.len()][place / heads.len() * size..][..size]);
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
