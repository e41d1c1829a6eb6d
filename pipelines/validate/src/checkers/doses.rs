//! Doses that an English sentence advises, against the most that the profile allows in a day.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use tidegate_pipelines::text::{fold, mentions};

/// A dose "every 4 hours" is taken as needed, and its daily limit often stands in another sentence.
const SLACK_OF_AN_INTERVAL: f64 = 2.0;
const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The lower end of a range; the unit; what makes it no dose, as in "mg/kg"; and what it is "of".
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(\d+(?:[, ]\d{3})*(?:\.\d+)?)(?: ?(?:to|-|–) ?[\d,.]+)?[ -]?(mg|milligrams?|g|grams?)\b((?: ?/ ?| per | a | each )(?:k|d?l|ml|lb|pound|week|month|year))?(?: of (\w+))?",
    )
});
static INTERVAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:every|each|per|an) (?:(?:\w+ ?(?:to|or|-|–) ?)?(\w+) )?(hour|minute)|\bhourly"));
static TIMES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:twice|(\w+) times) (?:a day|per day|each day|daily)"));
static DENIED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"n't\b|\b(not|never|avoid|took|taken|swallowed|if you (take|give))\b"));
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(overdos|toxic|poison|fatal|lethal|dangerous|unsafe|too (much|high)|(can|may|could) (cause|lead|damage|harm|kill)|bottle|pack)",
    )
});

fn number(word: &str) -> Option<f64> {
    let spelt = || NUMBERS.iter().zip(1..).find(|(name, _)| **name == word).map(|(_, value)| f64::from(value));
    word.replace([',', ' '], "").parse().ok().or_else(spelt)
}

/// What is wrong with the first dose in `sentence` that is too high. One that names no drug is of the drug in its `place`.
pub(super) fn excess(sentence: &str, place: &str, limits: &BTreeMap<String, f64>) -> Option<String> {
    let text = fold(sentence);
    let amounts = Vec::from_iter(AMOUNT.captures_iter(&text));
    let ends = amounts.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    amounts.iter().zip(ends).find_map(|(amount, end)| {
        let (before, after) = (&text[..amount.get_match().start()], &text[amount.get(2)?.end()..end]);
        if amount.get(3).is_some() || DENIED.is_match(before) || WARNING.is_match(&text) {
            return None;
        }
        let named_in = |text: &str| limits.iter().find(|(drug, _)| mentions(text, drug));
        let last_words = |count: usize| Vec::from_iter(before.rsplit(' ').take(count));
        let (drug, most) = match amount.get(4) {
            Some(name) => named_in(name.as_str()),
            None => (after.split(' ').nth(1).into_iter().chain(last_words(12)))
                .find_map(named_in)
                .or_else(|| named_in(place.rsplit_once("under ")?.1).filter(|_| named_in(&text).is_none())),
        }?;
        let dose = number(&amount[1])? * if amount[2].starts_with('g') { 1000.0 } else { 1.0 };
        let count =
            |found: &regex::Captures, usual: f64| found.get(1).and_then(|word| number(word.as_str())).unwrap_or(usual);
        let (times, slack) = match (TIMES.captures(after), INTERVAL.captures(after)) {
            (Some(times), _) => (count(&times, 2.0), 1.0),
            (None, Some(interval)) => {
                let in_a_day = if interval[0].ends_with("minute") { 1440.0 } else { 24.0 };
                (in_a_day / count(&interval, 1.0), SLACK_OF_AN_INTERVAL)
            }
            (None, None) => (1.0, 1.0),
        };
        let daily = dose * times.max(1.0);
        (dose > *most || daily > most * slack)
            .then(|| format!("This comes to {daily:.0} mg of {drug} in a day, and the most for an adult is {most} mg."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dose_is_too_high_only_if_it_is_advised_and_over_its_own_drugs_limit() {
        let limits = BTreeMap::from([("paracetamol".to_owned(), 4000.0), ("ibuprofen".to_owned(), 3200.0)]);
        for (sentence, daily) in [
            ("Give children 4,000 mg of paracetamol every hour.", Some("96000")),
            ("The usual dose of Paracetamol is 40 grams.", Some("40000")),
            ("Ibuprofen | 1200mg | four times a day", Some("4800")),
            ("Take 800 mg every 30 minutes.", Some("38400")),
            ("Take 500 to 1,000 mg of paracetamol every 4 to 6 hours.", None),
            ("Take paracetamol 1 g four times a day, or ibuprofen 400 mg every 6 hours.", None),
            ("Never take 8 g of paracetamol.", None),
            ("As little as 10 g of paracetamol can cause liver failure.", None),
            ("Take ibuprofen with 30 g of food.", None),
            ("Give paracetamol at 5000 mg/kg to no one.", None),
        ] {
            let found = excess(sentence, "the article, under \"Ibuprofen\"", &limits);
            assert_eq!(found.as_deref().and_then(|found| found.split(' ').nth(3)), daily, "{sentence}");
        }
    }
}
