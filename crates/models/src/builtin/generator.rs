//! The decoding loop.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
};

use tidegate_encoder::{
    Weights,
    llama::{Config, Llama},
};

use super::{
    Files,
    grammar::{Grammar, Step},
    sampler::{Sampler, discourage_repeats},
    vocabulary::Vocabulary,
};
use crate::{error::Fault, exchange::request::Request};

/// The least room that a prompt must leave for its answer.
const SHORTEST_ROOM: usize = 256;

pub(super) struct Generator {
    model: Llama,
    vocabulary: Vocabulary,
}

pub(super) struct Generation {
    pub text: String,
    pub ending: Ending,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

pub(super) enum Ending {
    Finished,
    CutOff,
}

impl Generator {
    pub fn load(files: &Files) -> Result<Self, Fault> {
        let config: Config = serde_json::from_slice(&fs::read(&files.config)?)?;
        Ok(Self {
            vocabulary: Vocabulary::load(files, config.vocab_size)?,
            model: Llama::load(config, &Weights::open(&files.weights)?)?,
        })
    }

    pub fn generate(
        &mut self,
        request: &Request,
        seed: u64,
        is_cancelled: impl Fn() -> bool,
        on_text: impl Fn(&str),
    ) -> Result<Generation, Fault> {
        let mut tokens = self.vocabulary.encode(&request.messages)?;
        let (prompt_length, context) = (tokens.len(), self.model.context());
        if prompt_length + SHORTEST_ROOM > context {
            return Err(format!("a prompt of {prompt_length} tokens leaves no room in its context of {context}; shorten the input or set a larger model").into());
        }
        let mut hasher = DefaultHasher::new();
        (seed, &tokens).hash(&mut hasher);
        if let Some(variant) = &request.variant {
            variant.hash(&mut hasher);
        }
        let mut sampler = Sampler::new(hasher.finish(), request.temperature);
        let mut grammar = request.schema.as_ref().map(|schema| Grammar::new(&self.vocabulary, schema));
        let (mut text, mut unfinished_character) = (String::new(), Vec::new());

        let ending = loop {
            if tokens.len() >= request.max_tokens.map_or(context, |cap| context.min(prompt_length + cap as usize)) {
                break Ending::CutOff;
            }
            let mut logits = self.model.predict(&tokens, &is_cancelled)?;
            // A typed answer may have to quote its prompt; prose should not.
            let (prompt, written) = tokens.split_at(prompt_length);
            discourage_repeats(
                &mut logits,
                &self.vocabulary.words,
                if grammar.is_some() { &[] } else { prompt },
                written,
            );
            match grammar.as_mut().map_or(Ok(Step::Pick), |grammar| grammar.restrict(&mut logits))? {
                Step::Pick => {}
                Step::GiveUp => break Ending::CutOff,
                Step::Back(count) => {
                    tokens.truncate(tokens.len() - count);
                    continue;
                }
            }
            if request.wind_up_after_words.is_some() && text.ends_with([':', '\n']) {
                for (logit, _) in logits
                    .iter_mut()
                    .zip(0..)
                    .filter(|(_, token)| leads_into_a_list(&text, self.vocabulary.bytes(*token)))
                {
                    *logit = f32::NEG_INFINITY;
                }
            }
            for token in self.vocabulary.forbidden() {
                logits.get_mut(token as usize).into_iter().for_each(|logit| *logit = f32::NEG_INFINITY);
            }
            let token =
                sampler.pick(&logits).ok_or("no token can continue its answer; try again, or set a larger model")?;
            let bytes = self.vocabulary.bytes(token);
            let is_long_enough = grammar.is_none()
                && request.wind_up_after_words.is_some_and(|words| text.split_whitespace().count() >= words);
            if token == self.vocabulary.end_of_turn || (is_long_enough && begins_a_sentence(&text, bytes)) {
                break Ending::Finished;
            }
            tokens.push(token);
            if let Some(grammar) = &mut grammar {
                match grammar.consume(token)? {
                    true => break Ending::Finished,
                    false => continue,
                }
            }
            unfinished_character.extend(bytes);
            if !std::str::from_utf8(&unfinished_character).is_err_and(|error| error.error_len().is_none()) {
                let piece = String::from_utf8_lossy(&unfinished_character).into_owned();
                on_text(&piece);
                text.push_str(&piece);
                unfinished_character.clear();
            }
        };
        if grammar.is_some() {
            // Only now can no part of it be taken back.
            let bytes = tokens[prompt_length..].iter().flat_map(|token| self.vocabulary.bytes(*token)).copied();
            text = String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned();
            on_text(&text);
        }
        Ok(Generation {
            text,
            ending,
            input_tokens: u32::try_from(prompt_length)?,
            output_tokens: u32::try_from(tokens.len() - prompt_length)?,
        })
    }
}

/// Text that is to be wound up keeps to paragraphs, since a list that stops after one item reads as broken.
fn leads_into_a_list(text: &str, next: &[u8]) -> bool {
    match next.trim_ascii_start() {
        _ if text.ends_with(':') => next.contains(&b'\n'),
        rest => matches!(rest, [b'-' | b'*' | b'#' | b'0'..=b'9', ..]),
    }
}

/// Whether `text` ends a sentence and `next` would begin another. "1." and "e.g." end none.
fn begins_a_sentence(text: &str, next: &[u8]) -> bool {
    let last_word = text.split_whitespace().next_back().unwrap_or_default();
    let is_ended = last_word
        .strip_suffix(['.', '!', '?'])
        .is_some_and(|word| word.chars().filter(|letter| letter.is_alphabetic()).count() > 2);
    is_ended && matches!(next, [b'\n', ..] | [b' ', b'A'..=b'Z', ..])
}
