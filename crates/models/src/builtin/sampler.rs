//! Picks the next token, and keeps a small model from looping or copying.

use std::collections::BTreeSet;

use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

/// A small model loses its thread at a temperature that suits a large one.
const HOTTEST: f64 = 0.5;
/// Only so many of the likeliest tokens are drawn from, and only those that make up this share of their weight.
const TOP_K: usize = 40;
const TOP_P: f64 = 0.9;
/// Taken off the logit of each token among the last few that were written.
const REPEAT_PENALTY: f32 = 0.6;
const REPEAT_WINDOW: usize = 64;
/// No run of this many words is written twice.
const LONGEST_REPEAT: usize = 7;
/// No run of this many words is taken from the prompt.
const LONGEST_COPY: usize = 10;

pub(super) struct Sampler {
    rng: StdRng,
    temperature: f64,
}

impl Sampler {
    pub fn new(seed: u64, temperature: Option<f64>) -> Self {
        Self { rng: StdRng::seed_from_u64(seed), temperature: temperature.unwrap_or(HOTTEST).clamp(1e-6, HOTTEST) }
    }

    /// None if every token is barred.
    pub fn pick(&mut self, logits: &[f32]) -> Option<u32> {
        let mut tokens: Vec<(u32, f32)> =
            (0..).zip(logits.iter().copied()).filter(|(_, logit)| logit.is_finite()).collect();
        let likeliest_first = |one: &(u32, f32), other: &(u32, f32)| other.1.total_cmp(&one.1);
        if tokens.len() > TOP_K {
            tokens.select_nth_unstable_by(TOP_K, likeliest_first);
            tokens.truncate(TOP_K);
        }
        tokens.sort_by(likeliest_first);
        let (best, temperature) = (tokens.first()?.1, self.temperature);
        let weight = |(_, logit): &(u32, f32)| (f64::from(logit - best) / temperature).exp();
        let mut share_left = TOP_P * tokens.iter().map(weight).sum::<f64>();
        tokens.retain(|token| {
            let is_kept = share_left > 0.0;
            share_left -= weight(token);
            is_kept
        });
        tokens.choose_weighted(&mut self.rng, weight).ok().map(|(token, _)| *token)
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
    fn only_the_likeliest_tokens_are_drawn_and_at_zero_only_the_best() {
        let mut logits = vec![-3.0; 100];
        (logits[7], logits[60], logits[90]) = (2.0, 1.8, f32::NEG_INFINITY);
        let drawn = |temperature| {
            let mut sampler = Sampler::new(1, temperature);
            BTreeSet::from_iter((0..200).map(|_| sampler.pick(&logits).unwrap()))
        };
        assert_eq!((drawn(None), drawn(Some(0.0))), ([7, 60].into(), [7].into()));
        assert_eq!(Sampler::new(1, None).pick(&[f32::NEG_INFINITY, f32::NAN]), None);
    }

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
