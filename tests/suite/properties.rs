//! What our parsers must hold to on any text. These try seeded texts, and `fuzz/` those that a fuzzer finds.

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
        tidegate_study::properties::references(&text);
    }

    #[test]
    fn sentences(text in texts(". ¦.¦?¦…¦。¦ ¦\n¦\u{a0}¦et al¦J¦The¦mRNA¦żó¦3.5¦\"¦(¦)¦*")) {
        tidegate_pipelines::properties::sentences(&text);
    }

    #[test]
    fn citations(text in texts("[CITE:a]¦CITE:¦[¦]¦(¦)¦. ¦.¦ ¦\n¦\n\n¦- ¦# ¦Żó¦et al.¦3.5¦?¦**¦\u{a0}¦1. ¦:¦\"¦|")) {
        tidegate_research::properties::citations(&text);
    }

    #[test]
    fn sections(text in texts("# ¦## ¦#¦\n¦\n\n¦\r¦```¦~~~¦md\n¦---¦===¦> ¦- ¦1. ¦    ¦\t¦<!--¦<pre>¦<div>¦Text¦a: b¦[a]: b¦|¦\\¦*")) {
        tidegate_author::properties::sections(&text);
    }
}
