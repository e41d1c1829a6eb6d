//! Which language a text is in, as an ISO 639-1 code.

use std::sync::LazyLock;

use lingua::{Language, LanguageDetector, LanguageDetectorBuilder};

use crate::text::opening;

static DETECTOR: LazyLock<LanguageDetector> = LazyLock::new(|| LanguageDetectorBuilder::from_all_languages().build());

/// A title of a few words, half of them jargon, fits many languages a little. The languages of the
/// first users win such a near tie.
const EXPECTED: [Language; 3] = [Language::English, Language::Polish, Language::Portuguese];
const EXPECTED_WEIGHT: f64 = 3.0;

/// The likeliest of the languages that this build knows; `None` for another script, or no letters.
pub(crate) fn detect(text: &str) -> Option<String> {
    let weighed = DETECTOR
        .compute_language_confidence_values(opening(text, 3000))
        .into_iter()
        .filter(|(_, confidence)| *confidence > 0.0);
    let weighed = weighed.map(|(language, confidence)| {
        (language, confidence * if EXPECTED.contains(&language) { EXPECTED_WEIGHT } else { 1.0 })
    });
    weighed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(language, _)| language.iso_code_639_1().to_string())
}

/// `pt` for the tag `pt-BR`.
pub(crate) fn code_of(tag: &str) -> String {
    tag.trim().split(['-', '_']).next().unwrap_or_default().to_lowercase()
}

/// What to call `tag` in a prompt, or `None` if it is no language tag.
pub(crate) fn name_of(tag: &str) -> Option<String> {
    let tag = tag.trim();
    let is_tag = tag.len() <= 16 && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let name = isolang::Language::from_639_1(&code_of(tag)).filter(|_| is_tag)?.to_name();
    Some(if tag.len() > 2 { format!("{name} ({tag})") } else { name.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_technical_topics_get_their_language() {
        for (topic, expected) in [
            ("Why AI pipelines need a durable queue", "en"),
            ("Async Rust in production", "en"),
            ("Postgres index tuning", "en"),
            ("Iteratory i generatory w JavaScript", "pl"),
            ("Zmienne CSS", "pl"),
            ("Jak działają obietnice", "pl"),
            ("Como escrever testes de integração", "pt"),
            ("Filas duráveis com Postgres", "pt"),
            ("Warum Warteschlangen wichtig sind", "de"),
        ] {
            assert_eq!(detect(topic).as_deref(), Some(expected), "{topic}");
        }
        assert_eq!(detect("Очереди задач"), None);
    }

    #[test]
    fn a_tag_is_named_with_its_region() {
        assert_eq!(name_of("pl").as_deref(), Some("Polish"));
        assert_eq!(name_of("pt-BR").as_deref(), Some("Portuguese (pt-BR)"));
        assert_eq!(name_of("klingon"), None);
    }
}
