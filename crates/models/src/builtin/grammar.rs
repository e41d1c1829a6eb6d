//! Holding decoding to a JSON Schema, so that a text which reaches its longest is ended and never cut.
//!
//! A grammar alone would close a string wherever its bound falls. Here such a text goes back to the last sentence that it
//! finished, or else is drawn again with a growing lean towards its end.

use llguidance::Matcher;

use super::vocabulary::Vocabulary;
use crate::error::Fault;

const MOST_REDRAWS: u8 = 6;
/// Added, for each redraw, to the logits that end a sentence, once the text is half as long as the one that ran over.
const LEAN: f32 = 2.0;
/// A string in which so many tokens are allowed is free text, and no choice among fixed ones.
const FREE_CHOICE: usize = 2000;

pub(super) struct Grammar<'a> {
    matcher: Matcher,
    vocabulary: &'a Vocabulary,
    consumed: usize,
    /// The string that is open.
    text: Option<Text>,
}

/// Places are counts of tokens.
#[derive(Default)]
struct Text {
    begins_at: usize,
    is_escaped: bool,
    is_free: bool,
    has_ended_a_sentence: bool,
    could_close_at: Option<usize>,
    must_close: bool,
    redraws: u8,
    lean_from: usize,
}

pub(super) enum Step {
    Pick,
    /// Take back so many tokens, and go on from there.
    Back(usize),
    GiveUp,
}

impl<'a> Grammar<'a> {
    pub fn new(vocabulary: &'a Vocabulary, schema: &serde_json::Value) -> Self {
        Self { matcher: vocabulary.matcher(schema), vocabulary, consumed: 0, text: None }
    }

    /// Bars the tokens that cannot come next.
    pub fn restrict(&mut self, logits: &mut [f32]) -> Result<Step, Fault> {
        let (allowed, vocabulary) = (self.matcher.compute_mask_or_eos()?, self.vocabulary);
        let wanted =
            (0..).zip(logits.iter()).max_by(|one, other| one.1.total_cmp(other.1)).map_or(0, |(token, _)| token);
        let closes = |token: u32| vocabulary.bytes(token).starts_with(b"\"");
        let tokens = 0..u32::try_from(logits.len())?;
        if let Some(text) = &mut self.text {
            text.is_free |= allowed.num_set() >= FREE_CHOICE;
            if text.has_ended_a_sentence && tokens.clone().any(|token| allowed.is_allowed(token) && closes(token)) {
                text.could_close_at = Some(self.consumed);
            }
            let is_word =
                |bytes: &[u8]| bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b" ,-'".contains(byte));
            if text.is_free && !text.must_close && !allowed.is_allowed(wanted) && is_word(vocabulary.bytes(wanted)) {
                let back = self.consumed - text.could_close_at.unwrap_or(text.begins_at);
                *text = match text.could_close_at {
                    Some(_) => Text { must_close: true, ..Text::default() },
                    None if text.redraws == MOST_REDRAWS => return Ok(Step::GiveUp),
                    None => {
                        let (begins_at, redraws) = (text.begins_at, text.redraws + 1);
                        Text { begins_at, redraws, lean_from: begins_at + back / 2, ..Text::default() }
                    }
                };
                self.matcher.rollback(back)?;
                self.consumed -= back;
                return Ok(Step::Back(back));
            }
        }
        let (must_close, lean) = self.text.as_ref().map_or((false, 0.0), |text| {
            (text.must_close, if self.consumed >= text.lean_from { LEAN * f32::from(text.redraws) } else { 0.0 })
        });
        for (logit, token) in logits.iter_mut().zip(tokens) {
            if !allowed.is_allowed(token) || must_close && !closes(token) {
                *logit = f32::NEG_INFINITY;
            } else if lean > 0.0 && matches!(vocabulary.bytes(token), [b'.' | b'?' | b'"', ..]) {
                *logit += lean;
            }
        }
        Ok(Step::Pick)
    }

    /// Returns whether the answer is whole.
    pub fn consume(&mut self, token: u32) -> Result<bool, Fault> {
        self.matcher.consume_token(token)?;
        self.consumed += 1;
        for byte in self.vocabulary.bytes(token) {
            match &mut self.text {
                None if *byte == b'"' => self.text = Some(Text { begins_at: self.consumed, ..Text::default() }),
                None => {}
                Some(text) if *byte == b'"' && !text.is_escaped => self.text = None,
                Some(text) => {
                    text.is_escaped = *byte == b'\\' && !text.is_escaped;
                    text.has_ended_a_sentence = b".?!".contains(byte);
                }
            }
        }
        Ok(self.matcher.is_stopped())
    }
}
