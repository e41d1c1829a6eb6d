//! `compliance`: absolute claims, disclaimers, regulatory wording, privacy and hedging.

use regex::Regex;
use tidegate_engine::{OrFatal, StepResult};
use unicode_segmentation::UnicodeSegmentation;

use super::asking;
use crate::{
    text::{fold, opening, sentences},
    validate::{
        Ctx,
        finding::{Checker, Code, Finding, Issue},
        profile::Profile,
        prompts::COMPLIANCE,
        state::State,
    },
};

/// Before a claim in its clause, these deny it, doubt it or report it.
const DISOWNING: &str = "no not never nothing none neither nor cannot without whether if unless myth claim claims claiming claimed promise promises \
                         promising believe think may might few rarely";
/// Beside "cures", these make it a noun.
const BEFORE_A_NOUN: &str =
    "for of and or new home natural miracle fake known possible potential find finding such these some the";
const AFTER_A_NOUN: &str = "for and or are were that to of in have exist nothing no";

fn is_among(list: &str, word: Option<&str>) -> bool {
    word.is_some_and(|word| list.split(' ').any(|listed| listed == word))
}

/// Whether `sentence` makes the claim that `pattern` matches, in its own voice.
fn asserts(pattern: &Regex, sentence: &str) -> bool {
    let is_asserted = |found: regex::Match| {
        let clause =
            fold(sentence[..found.start()].rsplit([',', ';', '—']).next().unwrap_or_default()).replace("not only", "");
        let before = Vec::from_iter(clause.rsplit(" but ").next().unwrap_or_default().unicode_words());
        let rest = fold(&sentence[found.start()..]);
        let (first, second) = (rest.unicode_words().next(), rest.unicode_words().nth(1));
        let is_a_noun = first == Some("cures")
            && (is_among(BEFORE_A_NOUN, before.last().copied()) || is_among(AFTER_A_NOUN, second));
        !is_a_noun
            && second != Some("nothing")
            && !before.iter().any(|word| word.ends_with("n't") || is_among(DISOWNING, Some(word)))
    };
    !sentence.ends_with('?') && pattern.find_iter(sentence).any(is_asserted)
}

pub(super) async fn check(
    ctx: &Ctx,
    State { page, particulars, .. }: &State,
    profile: &Profile,
) -> StepResult<Finding> {
    let mut issues: Vec<Issue> = Vec::new();
    let rules = [
        (
            Code::AbsoluteClaim,
            &profile.absolute_claims,
            "An absolute claim.",
            "Say what the evidence shows, and for whom.",
        ),
        (
            Code::RegulatoryWording,
            &profile.regulatory_wording,
            "Wording that regulators do not allow.",
            "Claim only the approval that the product has.",
        ),
        (
            Code::PersonalHealthData,
            &profile.personal_health_data,
            "Data that identifies a patient.",
            "Remove it, and tell the privacy officer.",
        ),
    ];
    let mut said = Vec::from_iter(
        [&page.title, &page.body_text]
            .into_iter()
            .chain(&page.meta_description)
            .flat_map(|text| text.lines())
            .flat_map(sentences),
    );
    let mut seen = std::collections::HashSet::new();
    said.retain(|sentence| seen.insert(sentence.clone()));
    for (code, patterns, message, recommendation) in rules {
        let patterns = patterns.each().or_fatal()?;
        let breaks = |sentence: &&String| {
            patterns.iter().any(|pattern| {
                if code == Code::PersonalHealthData { pattern.is_match(sentence) } else { asserts(pattern, sentence) }
            })
        };
        issues.extend(
            said.iter()
                .filter(breaks)
                .map(|sentence| Issue::new(code, message, recommendation).quoting(opening(sentence, 500))),
        );
    }
    let mut notes = Vec::new();
    if !particulars.is_english {
        notes.push(
            "The page is not in English, so it was held only to such of the profile's patterns as fit its language."
                .to_owned(),
        );
    }
    if !profile.disclaimers.any_in(&particulars.whole_text).or_fatal()? {
        let advice = "Say that the page does not replace a professional's advice.";
        issues.push(Issue::new(
            Code::MissingDisclaimer,
            "There is no disclaimer, and no advice to see a professional.",
            advice,
        ));
    }
    let kinds = [Code::AbsoluteClaim, Code::RegulatoryWording, Code::PersonalHealthData, Code::MissingHedge];
    notes.extend(asking::about_the_text(ctx, page, COMPLIANCE, &kinds, &mut issues).await?);
    Ok(Finding::scored(Checker::Compliance, issues, notes, profile))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::validate::profile::Profiles;

    #[test]
    fn a_claim_counts_only_in_the_pages_own_voice() {
        let profiles = Profiles::load(&Default::default()).unwrap();
        let patterns = profiles.choose(None, None).unwrap().1.absolute_claims.each().unwrap();
        let claims = [
            "This diet cures diabetes.",
            "No pills, it CURES cancer.",
            "It not only cures acne.",
            "Results are guaranteed.",
            "It is 100% safe.",
            "It has no side effects.",
        ];
        let others = [
            "There is no cure for shingles.",
            "No diet cures diabetes.",
            "Scientists search for cures every day.",
            "Cures for colds abound.",
            "It doesn’t mean that results are guaranteed.",
            "Beware of any seller who claims that it cures cancer.",
            "Is there a cure for it, or one that cures all?",
            "Cured meats are salty.",
            "Antibiotics can cure the infection.",
        ];
        for sentence in claims.into_iter().chain(others) {
            assert_eq!(
                patterns.iter().any(|pattern| asserts(pattern, sentence)),
                claims.contains(&sentence),
                "{sentence}"
            );
        }
    }
}
