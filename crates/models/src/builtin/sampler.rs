//! Picks the next token, and keeps a small model from looping or copying.

use candle_core::{Device, Tensor};
use candle_transformers::generation::{LogitsProcessor, Sampling};

/// A small model loses its thread at a temperature that suits a large one.
const HOTTEST: f64 = 0.5;
/// Taken off the logit of each token among the last few that were written.
const REPEAT_PENALTY: f32 = 0.6;
const REPEAT_WINDOW: usize = 64;
/// No run of this many tokens is written twice.
const LONGEST_REPEAT: usize = 7;
/// No run of this many tokens is taken from the prompt.
const LONGEST_COPY: usize = 11;

pub(super) struct Sampler(LogitsProcessor);

impl Sampler {
    pub fn new(seed: u64, temperature: Option<f64>) -> Self {
        let sampling = match temperature.unwrap_or(HOTTEST).min(HOTTEST) {
            temperature if temperature > 0.01 => Sampling::TopKThenTopP { k: 40, p: 0.9, temperature },
            _ => Sampling::ArgMax,
        };
        Self(LogitsProcessor::from_sampling(seed, sampling))
    }

    pub fn pick(&mut self, logits: Vec<f32>) -> candle_core::Result<u32> {
        self.0.sample(&Tensor::new(logits, &Device::Cpu)?)
    }
}

/// The penalties are large but finite, so that a token which a grammar demands can still be picked.
pub(super) fn discourage_repeats(logits: &mut [f32], prompt: &[u32], written: &[u32]) {
    let mut recent = written[written.len().saturating_sub(REPEAT_WINDOW)..].to_vec();
    recent.sort_unstable();
    recent.dedup();
    let repeats = completions(written, written, LONGEST_REPEAT).chain(completions(prompt, written, LONGEST_COPY));
    for (token, penalty) in
        recent.into_iter().map(|token| (token, REPEAT_PENALTY)).chain(repeats.map(|token| (token, 20.0)))
    {
        if let Some(logit) = logits.get_mut(token as usize) {
            *logit -= penalty;
        }
    }
}

/// The tokens that would make the end of `written` a run of `length` tokens from `source`.
fn completions<'a>(source: &'a [u32], written: &'a [u32], length: usize) -> impl Iterator<Item = u32> + 'a {
    source.windows(length).filter(move |run| written.ends_with(&run[..length - 1])).map(move |run| run[length - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_and_a_copy_are_barred_and_other_tokens_are_not() {
        let mut logits = vec![0.0; 40];
        discourage_repeats(&mut logits, &[], &[1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6]);
        assert!(logits[7] < -10.0 && logits[1] > -1.0 && logits[8] == 0.0, "{logits:?}");

        let mut logits = vec![0.0; 40];
        discourage_repeats(&mut logits, &(20..40).collect::<Vec<_>>(), &(22..32).collect::<Vec<_>>());
        assert!(logits[32] < -10.0 && logits[33] == 0.0, "{logits:?}");
    }
}
