//! What keeps the built-in model's typed answers usable.

use serde_json::{Value, json};

/// The schema of one English sentence that closes with `end`. Given any string to fill, the built-in model may
/// write only punctuation, or never stop.
pub(crate) fn sentence(shortest: u32, longest: u32, end: char) -> Value {
    json!({ "type": "string", "pattern": format!(r#"^[A-Z][^"\\\n]{{{shortest},{longest}}}[{end}]$"#) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_neither_a_placeholder_nor_endless() {
        let pattern = regex::Regex::new(sentence(5, 40, '?')["pattern"].as_str().unwrap()).unwrap();
        assert!(pattern.is_match("Why a queue?"));
        for text in ["...", ",...,...?", "", "A...?", "Why a queue", "Why a queue? ".repeat(4).trim_end()] {
            assert!(!pattern.is_match(text), "{text}");
        }
    }
}
