//! Which language a text is in, as an ISO 639-1 code.

use tidegate_language::confidences;

use crate::text::opening;

/// A title of a few words, half of them jargon, fits many languages a little. The languages of the
/// first users win such a near tie.
const EXPECTED: [&str; 3] = ["en", "pl", "pt"];
const EXPECTED_WEIGHT: f64 = 3.0;

/// A language that is at least this likely, as a share of the likeliest, cannot be ruled out.
const PLAUSIBLE: f64 = 0.2;
/// A sentence is not in a language that is less likely than this.
const RULED_OUT: f64 = 0.02;
const ONLY_ENGLISH: [&str; 16] = [
    "the", "and", "with", "you", "your", "that", "this", "from", "can", "not", "have", "should", "which", "when",
    "they", "it",
];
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
pub fn detect(text: &str) -> Option<String> {
    candidates(text).into_iter().next()
}

/// The languages that `text` could well be in, the likeliest first.
pub fn candidates(text: &str) -> Vec<String> {
    let mut weighed = confidences(opening(text, 3000));
    weighed
        .iter_mut()
        .filter(|(language, _)| EXPECTED.contains(language))
        .for_each(|(_, confidence)| *confidence *= EXPECTED_WEIGHT);
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = weighed.first().map_or(0.0, |(_, best)| best * PLAUSIBLE);
    let plausible = weighed.into_iter().filter(|(_, confidence)| *confidence > least);
    let mut codes: Vec<String> = plausible.map(|(language, _)| language.to_owned()).collect();
    let small_words = |code: &String| {
        let known = SMALL_WORDS.iter().filter(|(language, _)| language == code).flat_map(|(_, words)| words.split(' '));
        known.filter(|known| text.split_whitespace().any(|word| word == *known)).count()
    };
    let most = codes.iter().map(small_words).max().unwrap_or(0);
    codes.retain(|code| small_words(code) == most);
    codes.truncate(if most > 0 { 1 } else { usize::MAX });
    codes
}

/// Whether `text` is in one of the languages `tags`. Of a language that this build does not know, it takes the caller's word.
pub fn is_mainly_in(text: &str, tags: &[String]) -> bool {
    // Dutch or Swedish can pass for English with a detector that knows neither, but have none of its small words.
    let lacks_small_words = |code: &String| {
        let (small, all) = (english_words(text), text.split_whitespace().count());
        code == "en" && all >= 40 && small * 50 < all
    };
    let code = detect(text).filter(|code| !lacks_small_words(code));
    !are_known(tags) || tags.iter().any(|tag| Some(code_of(tag)) == code)
}

/// Whether `sentence` is surely in none of the languages `tags`. Names and labels are in none, and are not foreign.
pub fn is_foreign(sentence: &str, tags: &[String]) -> bool {
    let codes = Vec::from_iter(tags.iter().map(|tag| code_of(tag)));
    if !are_known(tags) || codes.iter().any(|code| code == "en") && english_words(sentence) > 0 {
        return false;
    }
    let is_latin = |letter: &char| *letter < '\u{250}' || ('\u{1e00}'..='\u{1eff}').contains(letter);
    let (latin, other): (Vec<char>, Vec<char>) =
        sentence.chars().filter(|letter| letter.is_alphabetic()).partition(is_latin);
    if other.len() > latin.len() {
        return other.len() >= 8;
    }
    let is_prose =
        |word: &&str| word.len() > 2 && word.trim_end_matches(['.', ',', '!']).chars().all(char::is_lowercase);
    sentence.split_whitespace().filter(is_prose).count() >= 3 && {
        let weighed = confidences(sentence).into_iter();
        let own = weighed.filter(|(language, _)| codes.iter().any(|code| code == language));
        own.map(|(_, confidence)| confidence).sum::<f64>() < RULED_OUT
    }
}

fn are_known(tags: &[String]) -> bool {
    tags.iter().all(|tag| SMALL_WORDS.iter().any(|(code, _)| *code == code_of(tag)))
}

fn english_words(text: &str) -> usize {
    let words = text.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| ONLY_ENGLISH.iter().any(|known| known.eq_ignore_ascii_case(word))).count()
}

/// `pt` for the tag `pt-BR`.
pub fn code_of(tag: &str) -> String {
    tag.trim().split(['-', '_']).next().unwrap_or_default().to_lowercase()
}

/// What to call `tag` in a prompt, or `None` if it is no language tag.
pub fn name_of(tag: &str) -> Option<String> {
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
    fn a_sentence_is_foreign_only_if_it_is_prose_in_another_language() {
        let english = ["en".to_owned()];
        for (sentence, expected) in [
            ("Nasz krem na pewno leczy półpasiec.", true),
            ("Esta crema cura el cáncer para siempre.", true),
            ("Этот крем лечит рак.", true),
            ("Herpes zoster ophthalmicus", false),
            ("Take ibuprofen twice daily.", false),
            ("Español", false),
        ] {
            assert_eq!(is_foreign(sentence, &english), expected, "{sentence}");
        }
        let dutch = "Gordelroos is een infectie met pijn. Het virus is al in je lichaam. ".repeat(5);
        assert!(!is_mainly_in(&dutch, &english) && is_mainly_in(&dutch, &["nl".to_owned()]));
    }

    #[test]
    fn a_tag_is_named_with_its_region() {
        assert_eq!(name_of("pl").as_deref(), Some("Polish"));
        assert_eq!(name_of("pt-BR").as_deref(), Some("Portuguese (pt-BR)"));
        assert_eq!(name_of("klingon"), None);
    }
}
