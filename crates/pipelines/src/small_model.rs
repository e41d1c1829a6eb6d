//! Schemas that keep the built-in model's typed answers usable. Given any string to fill, it may write only
//! punctuation, or never stop.

use serde_json::{Value, json};

/// English that closes with a full stop.
pub fn sentence(shortest: u32, longest: u32) -> Value {
    json!({ "type": "string", "pattern": format!(r#"^[A-Z][^"\\\n]{{{shortest},{longest}}}[.]$"#) })
}

/// A single English question, whose mark follows a word.
pub fn question(shortest: u32, longest: u32) -> Value {
    json!({ "type": "string", "pattern": format!(r#"^[A-Z][^"\\\n?.]{{{shortest},{longest}}}[A-Za-z0-9)][?]$"#) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(schema: &Value, text: &str) -> bool {
        regex::Regex::new(schema["pattern"].as_str().unwrap()).unwrap().is_match(text)
    }

    #[test]
    fn an_answer_is_neither_a_placeholder_nor_endless() {
        for (schema, end) in [(sentence(5, 40), '.'), (question(5, 40), '?')] {
            assert!(admits(&schema, &format!("Queues keep work{end}")));
            for text in ["...", ",...,...", "", "A...", &"Queues keep work ".repeat(3)] {
                assert!(!admits(&schema, &format!("{text}{end}")), "{text}{end}");
            }
        }
    }

    #[test]
    fn a_question_is_one_sentence_and_ends_in_a_word() {
        for text in ["Why a queue? How does it?", "Queues keep work. Why?", "Does it help mitigate or,?"] {
            assert!(!admits(&question(5, 40), text), "{text}");
        }
    }
}
