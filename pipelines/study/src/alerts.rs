//! Alerts: what each is about, and so who deals with it. An alert is a sentence, which begins with its module if it has one.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{bible::Language, contract::Specialist};

/// Each in Portuguese and in English.
pub(crate) const TRIAL: [&str; 2] = [
    "Escrito pelo modelo de teste, que não sabe validar. Não confie neste estudo.",
    "Written by the trial model, which cannot validate. Do not rely on this study.",
];
pub(crate) const UNREADABLE: [&str; 2] =
    ["A resposta do validador é ilegível", "The validator's answer cannot be read"];
pub(crate) const INVENTED: [&str; 2] = ["cita uma referência inexistente", "cites a reference that does not exist"];

/// "Historical" is a module's name only where it is no adjective of something else.
static MODULE: LazyLock<Regex> = LazyLock::new(|| {
    let plain = r"\b(panorama|lexical|exegese|teologia|intertextual)\b";
    Regex::new(&format!(r"(?i){plain}|\bhistorical(?:$|[^\w\s]| analysis| module)|(?:análise|módulo) hist[oó]ric"))
        .expect("the pattern is valid")
});

static RESOLVED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)`*<!--\s*resolved\b([^>]*)>`*").expect("the pattern is valid"));

pub(crate) fn said([portuguese, english]: [&'static str; 2], language: Language) -> &'static str {
    language.pick(portuguese, english)
}

/// Whether the validator raised it, and not code.
pub(crate) fn is_a_doubt(alert: &str) -> bool {
    ![TRIAL, UNREADABLE, INVENTED].as_flattened().iter().any(|words| alert.contains(words))
}

/// The module that `alert` begins with, and the rest of it.
pub(crate) fn split(alert: &str) -> (Option<Specialist>, &str) {
    let named = alert.split_once(": ").and_then(|(name, rest)| Some((Some(Specialist::called(name)?), rest)));
    named.unwrap_or((None, alert))
}

/// Whether all that `alert` is about was rewritten. One that names no module may be about any.
pub(crate) fn is_edited_away(alert: &str, edited: &BTreeSet<Specialist>, all: &[Specialist]) -> bool {
    let module = |found: regex::Captures| {
        found.get(1).map_or(Some(Specialist::Historical), |name| Specialist::called(name.as_str()))
    };
    let named = match split(alert) {
        (Some(only), _) => vec![only],
        (None, _) => Vec::from_iter(MODULE.captures_iter(alert).filter_map(module)),
    };
    !edited.is_empty() && if named.is_empty() { all } else { &named }.iter().all(|module| edited.contains(module))
}

/// The study without its closing `<!-- resolved: 1, 3 -->`, and the numbers in that.
pub(crate) fn take_resolved(answer: &str) -> (String, BTreeSet<usize>) {
    // "1 (2 still stands)" says more than a list does, and so counts for nothing.
    let list = |found: regex::Captures| {
        let parts = found[1].split([':', ',', ' ', '-', '[', ']']).filter(|part| !part.is_empty());
        parts.map(str::parse).collect::<Result<Vec<usize>, _>>().unwrap_or_default()
    };
    (RESOLVED.replace_all(answer, "").trim().to_owned(), RESOLVED.captures_iter(answer).flat_map(list).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use Specialist::{Historical, Lexical, Panorama};

    #[test]
    fn an_edit_deals_only_with_alerts_about_what_was_edited() {
        for (alert, edited, expected) in [
            ("lexical: it contradicts the panorama.", &[Lexical][..], true),
            ("lexical: it contradicts the panorama.", &[Panorama], false),
            ("A análise histórica data mal o salmo.", &[Historical], true),
            ("The Lexical and panorama modules disagree.", &[Lexical], false),
            ("A historical error about David.", &[Historical], false),
            ("A doubtful claim.", &[Lexical, Panorama, Historical], true),
        ] {
            let edited = edited.iter().copied().collect();
            assert_eq!(is_edited_away(alert, &edited, &[Lexical, Panorama, Historical]), expected, "{alert}");
        }
    }

    #[test]
    fn only_a_plain_list_resolves_alerts() {
        for (closing, expected) in [
            ("<!-- resolved: 1, 3 -->", &[1, 3][..]),
            ("`<!--Resolved: none-->`", &[]),
            ("<!-- resolved: 1, not 2 -->", &[]),
        ] {
            let (study, resolved) = take_resolved(&format!("Text.\n\n{closing}\n"));
            assert_eq!((&*study, Vec::from_iter(resolved)), ("Text.", expected.to_vec()));
        }
    }
}
