//! What chunks must hold to on any text. The tests try seeded texts, and `fuzz/` those that a fuzzer finds.

use super::Document;

/// No chunk is empty or too long; without overlap they lose nothing but space, and with it they keep every letter in order.
pub fn chunks(text: &str) {
    const CHARACTERS: usize = 12;
    let document = Document::new("key", "title", text);
    let split = |overlap| document.clone().in_chunks_of(CHARACTERS, overlap).own_chunks().unwrap_or_default();
    let (plain, overlapping) = (split(0), split(4));
    assert!(plain.iter().chain(&overlapping).all(|chunk| (1..=CHARACTERS).contains(&chunk.chars().count())));
    let visible = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(visible(&plain.concat()), visible(&document.text));
    let mut kept = overlapping.iter().flat_map(|chunk| chunk.chars());
    assert!(visible(&document.text).chars().all(|letter| kept.any(|found| found == letter)));
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn chunks(text in "([a-zż]{1,15}|\\. | |\n|\n\n|\r\n|e\u{301}|好|.){0,20}") {
            super::chunks(&text);
        }
    }
}
