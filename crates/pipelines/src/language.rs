//! Which language a text is in, as an ISO 639-1 code.

use std::sync::LazyLock;

use lingua::{Language, LanguageDetector, LanguageDetectorBuilder};

use crate::text::opening;

static DETECTOR: LazyLock<LanguageDetector> = LazyLock::new(|| LanguageDetectorBuilder::from_all_languages().build());

/// A title of a few words, half of them jargon, fits many languages a little. The languages of the
/// first users win such a near tie.
const EXPECTED: [Language; 3] = [Language::English, Language::Polish, Language::Portuguese];
const EXPECTED_WEIGHT: f64 = 3.0;

/// A language that is at least this likely, as a share of the likeliest, cannot be ruled out.
const PLAUSIBLE: f64 = 0.2;
/// The detector goes by runs of letters, so it misses the short words that join a title's jargon.
const SMALL_WORDS: [(&str, &str); 7] = [
    ("en", "a an and for in of on the to with without"),
    ("pl", "a bez czy czyli dla do i na o od oraz po w we z ze"),
    ("pt", "a as com da de do e em na no o os para sem um uma"),
    ("es", "con de del el en la las los para sin y"),
    ("de", "das der die im in mit ohne und von"),
    ("fr", "avec dans de des du en et la le les pour"),
    ("it", "con del della di e il in la per"),
];

/// The likeliest of the languages that this build knows; `None` for another script, or no letters.
pub(crate) fn detect(text: &str) -> Option<String> {
    candidates(text).into_iter().next()
}

/// The languages that `text` could well be in, the likeliest first.
pub(crate) fn candidates(text: &str) -> Vec<String> {
    let mut weighed = DETECTOR.compute_language_confidence_values(opening(text, 3000));
    weighed
        .iter_mut()
        .filter(|(language, _)| EXPECTED.contains(language))
        .for_each(|(_, confidence)| *confidence *= EXPECTED_WEIGHT);
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = weighed.first().map_or(0.0, |(_, best)| best * PLAUSIBLE);
    let plausible = weighed.into_iter().filter(|(_, confidence)| *confidence > least);
    let mut codes: Vec<String> = plausible.map(|(language, _)| language.iso_code_639_1().to_string()).collect();
    let small_words = |code: &String| {
        let known = SMALL_WORDS.iter().filter(|(language, _)| language == code).flat_map(|(_, words)| words.split(' '));
        known.filter(|known| text.split_whitespace().any(|word| word == *known)).count()
    };
    let most = codes.iter().map(small_words).max().unwrap_or(0);
    codes.retain(|code| small_words(code) == most);
    codes.truncate(if most > 0 { 1 } else { usize::MAX });
    codes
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
    fn jargon_leaves_the_language_open_and_a_small_word_settles_it() {
        for topic in ["Async Rust", "Terraform modules", "Kubernetes operators"] {
            assert!(candidates(topic).len() > 1 && candidates(topic).contains(&"en".to_owned()), "{topic}");
        }
        for (topic, only) in [
            ("Filas no Postgres", "pt"),
            ("Postgres i Redis", "pl"),
            ("Promise w JavaScript", "pl"),
            ("Los errores en Rust", "es"),
        ] {
            assert_eq!(candidates(topic), [only], "{topic}");
        }
    }

    #[test]
    fn a_tag_is_named_with_its_region() {
        assert_eq!(name_of("pl").as_deref(), Some("Polish"));
        assert_eq!(name_of("pt-BR").as_deref(), Some("Portuguese (pt-BR)"));
        assert_eq!(name_of("klingon"), None);
    }
}
