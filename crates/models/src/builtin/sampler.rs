//! Picks the next token, and keeps a small model from looping or copying.

use std::collections::BTreeSet;

use candle_core::{Device, Tensor};
use candle_transformers::generation::{LogitsProcessor, Sampling};

/// A small model loses its thread at a temperature that suits a large one.
const HOTTEST: f64 = 0.5;
/// Taken off the logit of each token among the last few that were written.
const REPEAT_PENALTY: f32 = 0.6;
const REPEAT_WINDOW: usize = 64;
/// No run of this many words is written twice.
const LONGEST_REPEAT: usize = 7;
/// No run of this many words is taken from the prompt.
const LONGEST_COPY: usize = 10;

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

/// `words` gives each token's word, or none for punctuation, so that a changed comma or capital hides no copy.
///
/// The penalties are large but finite, so that a token which a grammar demands can still be picked.
pub(super) fn discourage_repeats(logits: &mut [f32], words: &[Option<u32>], prompt: &[u32], written: &[u32]) {
    let as_words = |tokens: &[u32]| tokens.iter().filter_map(|token| *words.get(*token as usize)?).collect::<Vec<_>>();
    let (given, said) = (as_words(prompt), as_words(written));
    let barred: Vec<u32> =
        completions(&said, &said, LONGEST_REPEAT).chain(completions(&given, &said, LONGEST_COPY)).collect();
    for (logit, word) in logits.iter_mut().zip(words) {
        if word.is_some_and(|word| barred.contains(&word)) {
            *logit -= 20.0;
        }
    }
    let recent: BTreeSet<&u32> = written.iter().rev().take(REPEAT_WINDOW).collect();
    for token in recent {
        if let Some(logit) = logits.get_mut(*token as usize) {
            *logit -= REPEAT_PENALTY;
        }
    }
}

/// The words that would make the end of `written` a run of `length` words from `source`.
fn completions<'a>(source: &'a [u32], written: &'a [u32], length: usize) -> impl Iterator<Item = u32> + 'a {
    source.windows(length).filter(move |run| written.ends_with(&run[..length - 1])).map(move |run| run[length - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_and_a_copy_are_barred_and_other_tokens_are_not() {
        // Token 0 is a comma, and token 40 is the word of token 31 with a capital.
        let words: Vec<Option<u32>> = [None].into_iter().chain((1..40).chain([31]).map(Some)).collect();
        let mut logits = vec![0.0; 41];
        discourage_repeats(&mut logits, &words, &[], &[1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 0, 4, 5, 6]);
        assert!(logits[7] < -10.0 && logits[1] > -1.0 && logits[8] == 0.0, "{logits:?}");

        let mut logits = vec![0.0; 41];
        discourage_repeats(&mut logits, &words, &(20..40).collect::<Vec<_>>(), &(22..31).collect::<Vec<_>>());
        assert!(logits[31] < -10.0 && logits[40] < -10.0 && logits[32] == 0.0, "{logits:?}");
    }
}
