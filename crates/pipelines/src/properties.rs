//! What our parsers must hold to on any text. The tests try seeded texts, and `fuzz/` those that a fuzzer finds.

use crate::text::{opening, sentence_spans};
pub use crate::{author::properties::sections, research::properties::citations, study::bible::properties::references};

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

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    /// Texts of the `pieces`, which `¦` separates, and of any characters.
    fn texts(pieces: &'static str) -> impl Strategy<Value = String> {
        let piece = select(Vec::from_iter(pieces.split('¦'))).prop_map(str::to_owned);
        vec(prop_oneof![12 => piece, 1 => any::<char>().prop_map(String::from)], 0..16).prop_map(|text| text.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn references(text in texts("Sl ¦Jd¦Jo ¦I ¦Cor¦Song of ¦Jó¦1¦2¦23¦0¦999¦:¦.¦,¦;¦-¦–¦ ¦ª")) {
            super::references(&text);
        }

        #[test]
        fn sentences(text in texts(". ¦.¦?¦…¦。¦ ¦\n¦\u{a0}¦et al¦J¦The¦mRNA¦żó¦3.5¦\"¦(¦)¦*")) {
            super::sentences(&text);
        }

        #[test]
        fn citations(text in texts("[CITE:a]¦CITE:¦[¦]¦(¦)¦. ¦.¦ ¦\n¦\n\n¦- ¦# ¦Żó¦et al.¦3.5¦?¦**¦\u{a0}¦1. ¦:¦\"¦|")) {
            super::citations(&text);
        }

        #[test]
        fn sections(text in texts("# ¦## ¦#¦\n¦\n\n¦\r¦```¦~~~¦md\n¦---¦===¦> ¦- ¦1. ¦    ¦\t¦<!--¦<pre>¦<div>¦Text¦a: b¦[a]: b¦|¦\\¦*")) {
            super::sections(&text);
        }
    }
}
