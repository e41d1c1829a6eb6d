//! Whether a claim's numbers are in its evidence. Models let a changed number pass.

use std::sync::LazyLock;

use regex::Regex;

/// A number, with any letters that it is joined to, and a group for each power of a thousand that may follow.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\p{L}[\p{L}0-9]*[-‐]?)?((?:[0-9]{1,3}(?:[,\u{a0}\u{2009}\u{202f}][0-9]{3})+\b|[0-9]+)(?:[.·][0-9]+|,[0-9]{1,2}\b)?|\B\.[0-9]+)(?:[ -]?(?:(thousand|tys\w*|mil)|(million|milion\w*|mln|milh\w+)|(billion|miliard\w*|mld|bilh\w+)|(trillion))\b)?")
        .expect("the pattern is valid")
});
const WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

struct Number<'a> {
    written: &'a str,
    value: f64,
    /// The worth of its last digit.
    step: f64,
    /// It is part of a name, as in "p53" or "IL-6".
    is_in_a_name: bool,
}

fn numbers(text: &str) -> impl Iterator<Item = Number<'_>> {
    NUMBER.captures_iter(text).filter_map(|found| {
        // A comma before one or two last digits is a decimal one, as Polish and Portuguese write it.
        let digits = match found[2].rsplit_once(',').filter(|(_, last)| last.len() < 3) {
            Some((whole, decimals)) => format!("{whole}.{decimals}"),
            None => found[2].replace('·', "."),
        };
        let digits = digits.replace(|letter: char| !letter.is_ascii_digit() && letter != '.', "");
        let scale = (3..=6)
            .zip(1..)
            .find(|(group, _)| found.get(*group).is_some())
            .map_or(1.0, |(_, power)| 1000_f64.powi(power));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(15));
        Some(Number {
            written: found.get(0)?.as_str(),
            value: digits.parse::<f64>().ok()? * scale,
            step: scale / 10_f64.powi(decimals as i32),
            is_in_a_name: found.get(1).is_some(),
        })
    })
}

/// The values from zero to ninety-nine that `text` spells out.
fn spelled(text: &str) -> Vec<f64> {
    let (text, mut values, mut tens) = (text.to_lowercase(), Vec::new(), 0);
    for word in text.split(|letter: char| !letter.is_alphabetic()).map(|word| word.trim_end_matches("fold")) {
        let place = |words: &str| words.split(' ').position(|known| known == word);
        values.extend(place(WORDS).into_iter().flat_map(|units| [units, tens + units]));
        tens = place(TENS).map_or(0, |place| place * 10 + 20);
        values.extend((tens > 0).then_some(tens).or(["twice", "double", "doubled"].contains(&word).then_some(2)));
    }
    values.into_iter().map(|value| value as f64).collect()
}

/// The first number of `claim` that `evidence` does not hold, even rounded.
pub(super) fn first_missing<'a>(claim: &'a str, evidence: &str) -> Option<&'a str> {
    let known = Vec::from_iter(numbers(evidence).map(|number| number.value).chain(spelled(evidence)));
    // Rounding may not move a value by over a twentieth: 0.6 is no "1".
    let is_known = |number: &Number| {
        known.iter().any(|value| (value - number.value).abs() <= (number.step / 2.0).min(value / 20.0) + 1e-12)
    };
    numbers(claim).find(|number| !number.is_in_a_name && !is_known(number)).map(|number| number.written)
}

pub(super) fn has_any(text: &str) -> bool {
    numbers(text).any(|number| !number.is_in_a_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_may_be_rounded_or_spelled_otherwise_but_not_changed() {
        let evidence = "Of 1,200 adults, 41.7% of forty-two (p<.05) spent $4.2 billion, or 0·6 each, in 2019-2021.";
        for claim in [
            "1200 adults, 42%",
            "42 of them, p < 0.05",
            "$4,200 million in 2021",
            "p53 and IL-6 in COVID-19",
            "0.6",
            "4,2 miliarda, 41,7%",
        ] {
            assert_eq!(first_missing(claim, evidence), None, "{claim}");
        }
        for (claim, number) in [
            ("$2.4 billion", "2.4 billion"),
            ("$4.2 million", "4.2 million"),
            ("by 41.2%", "41.2"),
            ("1 each", "1"),
            ("in 2020", "2020"),
            ("a 3-fold rise", "3"),
        ] {
            assert_eq!(first_missing(claim, evidence), Some(number));
        }
    }
}
