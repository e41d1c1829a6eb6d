//! What the splitting of sentences must hold to on any text.

use crate::text::{opening, sentence_spans};

/// Sentences are in order, are trimmed, and lose nothing but space.
pub fn sentences(text: &str) {
    let (spans, visible) = (sentence_spans(text), |text: &str| text.replace(char::is_whitespace, ""));
    assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
    let sentences = Vec::from_iter(spans.into_iter().map(|span| &text[span]));
    assert!(sentences.iter().all(|sentence| sentence.trim() == *sentence));
    assert_eq!(visible(&sentences.concat()), visible(text));
    let start = opening(text, text.len() / 2);
    assert!(text.starts_with(start) && start.len() <= text.len() / 2);
}
