//! Each sentence that a reader sees, with its place; and finding a model's quotation among them.

use std::collections::{BTreeSet, HashSet};

use tidegate_pipelines::text::{quotable, sentences};
use tidegate_sources::html::Region;
use unicode_segmentation::UnicodeSegmentation;

use crate::state::State;

/// A loose quotation may join a table's header to a row, or the items of a list.
const LONGEST_SPAN: usize = 4;
/// This share of its words must be there, and each of its numbers.
const LEAST_SHARE: f64 = 0.75;

pub(crate) struct Sentence {
    pub text: String,
    pub place: String,
    /// Whether it is in the menus, the header or the footer, which every page of a site repeats.
    pub is_frame: bool,
    words: Vec<String>,
}

impl Sentence {
    fn new(text: String, place: &str, is_frame: bool) -> Self {
        Self { words: words(&text), text, place: place.to_owned(), is_frame }
    }
}

fn words(text: &str) -> Vec<String> {
    quotable(text).unicode_words().map(|word| word.replace(',', "")).collect()
}

/// All visible text in order, then what only a search result or a browser's tab shows.
pub(crate) fn seen(State { page, particulars, .. }: &State) -> Vec<Sentence> {
    let mut seen = Vec::new();
    for passage in particulars.passages(page).iter() {
        let (place, is_frame) =
            (passage.place(), matches!(passage.region, Region::Header | Region::Navigation | Region::Footer));
        seen.extend(passage.text.lines().flat_map(sentences).map(|text| Sentence::new(text, &place, is_frame)));
    }
    let description = page.meta_description.iter().map(|text| (text, "the meta description"));
    for (text, place) in [(&page.title, "the title")].into_iter().chain(description) {
        for text in sentences(text) {
            seen.extend(seen.iter().all(|known| known.text != text).then(|| Sentence::new(text, place, false)));
        }
    }
    seen
}

/// The page's own words for `quote`, and their place.
pub(crate) fn locate<'a>(seen: &'a [Sentence], quote: &str) -> Option<(String, &'a str)> {
    let wanted = words(quote);
    if let Some(sentence) = seen.iter().find(|sentence| holds(&sentence.words, &wanted)) {
        return Some((quote.to_owned(), &sentence.place));
    }
    let apart = || {
        let parts = quote.split('…').flat_map(|part| part.split("...")).map(words).filter(|part| !part.is_empty());
        parts.map(|part| nearest(seen, &part)).collect::<Option<Vec<_>>>()
    };
    let spans = nearest(seen, &wanted).map(|span| vec![span]).or_else(apart)?;
    let text = |span: &&[Sentence]| Vec::from_iter(span.iter().map(|sentence| sentence.text.as_str())).join(" ");
    Some((Vec::from_iter(spans.iter().map(text)).join(" … "), &spans.first()?[0].place))
}

/// The whole sentences that a located `quote` stands in, however much of them it took.
pub(crate) fn sentences_around(seen: &[Sentence], quote: &str) -> Option<String> {
    type Fits = fn(&[String], &[String]) -> bool;
    let fits: [Fits; 3] = [|sentence, quote| sentence == quote, holds, |sentence, quote| holds(quote, sentence)];
    let wanted = words(quote);
    fits.iter().find_map(|fits| {
        let around = seen.iter().filter(|sentence| fits(&sentence.words, &wanted));
        let texts = BTreeSet::from_iter(around.map(|sentence| quotable(&sentence.text)));
        (!texts.is_empty()).then(|| Vec::from_iter(texts).join("\n"))
    })
}

fn holds(whole: &[String], part: &[String]) -> bool {
    whole.windows(part.len().max(1)).any(|window| window == part)
}

/// The fewest sentences in a row that hold the most of `wanted`, if that is enough.
fn nearest<'a>(seen: &'a [Sentence], wanted: &[String]) -> Option<&'a [Sentence]> {
    let wanted: HashSet<&String> = wanted.iter().collect();
    let shared = Vec::from_iter(
        seen.iter().map(|sentence| Vec::from_iter(sentence.words.iter().filter(|word| wanted.contains(word)))),
    );
    let mut best: Option<(usize, &[Sentence])> = None;
    for length in 1..=LONGEST_SPAN {
        for (span, shared) in seen.windows(length).zip(shared.windows(length)) {
            let held: HashSet<&String> = shared.iter().flatten().copied().collect();
            let is_enough = held.len() >= 2
                && held.len() as f64 >= wanted.len() as f64 * LEAST_SHARE
                && wanted.difference(&held).all(|word| !word.contains(char::is_numeric));
            if is_enough && best.is_none_or(|(most, _)| held.len() > most) {
                best = Some((held.len(), span));
            }
        }
    }
    best.map(|(_, span)| span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_quotation_gives_the_pages_own_words_and_a_changed_number_gives_none() {
        let page = [
            "The vaccine, which is “free”, is advised from age 80.",
            "Group | Doses",
            "Healthy adults | 9 doses",
            "Rest.",
            "Drink.",
            "Sleep.",
            "Take 1,000 mg at night.",
        ];
        let seen = page.map(|text| Sentence::new(text.to_owned(), "here", false));
        for (quote, expected) in [
            ("which is \"FREE\"", Some("which is \"FREE\"".to_owned())),
            ("The vaccine ... from age 80", Some(page[0].to_owned())),
            ("The vaccine […] is recommended from age 80", Some(page[0].to_owned())),
            ("Group: Healthy adults, Doses: 9", Some(page[1..3].join(" "))),
            ("The vaccine … take 1000 mg", Some(format!("{} … {}", page[0], page[6]))),
            ("Healthy adults get the 2 doses", None),
            ("...", None),
        ] {
            assert_eq!(locate(&seen, quote).map(|(text, _)| text), expected, "{quote}");
        }
    }
}
