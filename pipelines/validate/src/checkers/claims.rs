//! Whether an English sentence makes a claim in its own voice, or denies, limits, quotes or reports it.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use tidegate_pipelines::text::fold;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// These reach to the end of their clause.
static DENYING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"n't\b|\b(no|not|never|nothing|nobody|none|neither|nor|cannot|whether|if|unless|may|might|few|rarely|seldom|hardly|unlikely)\b",
    )
});
/// These reach to the end of the sentence: what follows is somebody else's claim.
static REPORTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(myths?|misconceptions?|rumou?rs?|claim(s|ed|ing)?|promis(e|es|ed|ing)|believes?|thinks?|thought|advertis\w+|touted|marketed|alleged\w*|",
        r"beware|wary|suspicious|s[kc]eptical|scams?|frauds?|fraudulent|false(ly)?|untrue|misleading|red flags?|watch out|",
        r"no (good |scientific )?(evidence|proof|guarantee)|not (true|mean)|(that|who|which) (say|says|offer|offers))\b"
    ))
});
/// Words that look like a denial or a report, and are the page's own emphasis.
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(not only|not just|no (doubt|wonder|secret|matter)|(we|i) (\w+ )?(claim|promise|believe|think)|believe it or not|(may|might) not know)\b",
    )
});
static REFUTED_AFTERWARDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(is|are|was|were|that's|it's) (just |only |simply )?(an? )?(common |dangerous )?(myth|lie|scam|false|untrue|unproven|misleading|not true|red flag|warning sign)",
    )
});
/// A remark between the subject and its verb: "No vaccine, including this one, is".
static INSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\([^()]*\)|—[^—]*—| [-–] [^-–]* [-–] |, (including|even|not even|such as|like|however|which|who|whether|whatever|no matter|\w+ or \w+)\b[^,]*,",
    )
});
/// The commas of a list: "No pill, cream, or tea".
static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(, [\w-]+( [\w-]+)?)+,? n?or\b"));
static NEW_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[,:—]|\b(and|so|because) ((it|this|that|they|we|our|the|is|are)\b|$)|\b(our|my) "));
static TURN: LazyLock<Regex> = LazyLock::new(|| pattern(r";|\b(but|yet|ours)\b"));
static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""[^"]*("|$)|“[^”]*(”|$)|^[^“]*”|«[^»]*»|\B['‘][^'‘’]+['’]\B"#));
/// Before quotation marks, these make them mere emphasis.
static OWN_QUOTATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(our|we)\b|\b(is|are) $"));
static BEFORE_A_NOUN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(for|of|new|home|natural|miracle|fake|known|possible|potential|find|finding|such|these|some|the|(treatments|remedies|causes|therapies) (and|or)) $",
    )
});
/// "Cures" as a noun, or with a limit on whom it cures.
static NO_SURE_CURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^cures (for|and|or|are|were|that|to|of|in|have|exist|nothing|no)\b|^(\w+ )?cures? (most|many|some|few|about|around|only|up to|half|(more than |over |nearly )?\d\d?(\.\d+)? ?(%|percent|in\b|out of|to\b))",
    )
});
static LIMITED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(usually|often|sometimes|typically|generally|almost|nearly) $|\bin (most|many|some|about \S+|\d\d? ?(%|percent))( of)? (people|patients|cases|adults|children)\b",
    )
});

/// Whether `sentence` makes the claim that `claim` matches, in its own voice and without a limit.
pub(super) fn asserts(claim: &Regex, sentence: &str) -> bool {
    !sentence.trim_end_matches(['"', '”', ')']).ends_with('?')
        && claim.find_iter(sentence).any(|found| is_asserted(sentence, found.range()))
}

fn is_asserted(sentence: &str, found: Range<usize>) -> bool {
    // Folding trims, and the patterns look for the space before the claim.
    let folded = |end: usize| fold(&sentence[..end]) + " ";
    let (before, rest) = (folded(found.start), fold(&sentence[found.start..]));
    let is_quoted = QUOTATION.find_iter(sentence).any(|quotation| {
        quotation.range().contains(&found.start) && !OWN_QUOTATION.is_match(&folded(quotation.start()))
    });
    let plain = INSERTION.replace_all(&before, " ");
    let plain = EMPHASIS.replace_all(&LIST.replace_all(&plain, " or"), "").into_owned();
    let since_the_turn = TURN.split(&plain).last().unwrap_or_default();
    // In "None of our pills cures", "our" begins no clause.
    let joined =
        since_the_turn.replace("of our ", "of ").replace("that our ", "that ").replace("whether our ", "whether ");
    let clause = NEW_CLAUSE.split(&joined).last().unwrap_or_default();
    let is_a_noun = rest.starts_with("cures") && BEFORE_A_NOUN.is_match(&before);
    let is_limited = LIMITED.is_match(&before) || rest.contains("cure") && LIMITED.is_match(&rest);
    !(is_quoted
        || is_a_noun
        || is_limited
        || NO_SURE_CURE.is_match(&rest)
        || DENYING.is_match(clause)
        || REPORTING.is_match(since_the_turn)
        || REFUTED_AFTERWARDS.is_match(&rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::Profiles;

    #[test]
    fn a_claim_counts_only_in_the_pages_own_voice() {
        let profiles = Profiles::load(&Default::default()).unwrap();
        let patterns = profiles.choose(None, None).unwrap().1.absolute_claims.each().unwrap();
        let claims = [
            "This diet cures diabetes.",
            "No pills, it CURES cancer.",
            "No pills, no surgery, cures cancer.",
            "It not only cures acne.",
            "Results are guaranteed.",
            "It is 100% safe.",
            "It has no side effects.",
            "Our tea boosts energy and cures diabetes.",
            "It is not a drug and it cures cancer.",
            "If you have shingles our cream cures it.",
            "There is no doubt that it cures cancer.",
            "We promise it cures cancer.",
            "Our cream is \"100% effective\".",
            "The cream, which has no steroids, is 100% safe.",
            "Others claim a lot, but this one cures gout.",
            "Doctors say it cures 100% of patients.",
            "It's cheap, it cures gout and it's yours.",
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
            "No vaccine, including this one, is 100% effective.",
            "No method (not even surgery) is 100% effective.",
            "No pill, cream, or tea cures cancer.",
            "None of our treatments is 100% effective.",
            "Treatment cures most people with hepatitis C.",
            "Surgery cures about 90% of early cases.",
            "The drug cures the infection in most people.",
            "The implant is almost 100% effective.",
            "Be wary of products that say they are a miracle cure or offer guaranteed results.",
            "The label read “cures cancer, 100% safe”.",
            "Phrases like 'guaranteed results' should worry you.",
            "Myth: garlic cures cancer.",
            "The idea that garlic cures cancer is a myth.",
            "Some sites claim that it is natural, cheap and cures cancer.",
        ];
        for sentence in claims.into_iter().chain(others) {
            let is_asserted = patterns.iter().any(|pattern| asserts(pattern, sentence));
            assert_eq!(is_asserted, claims.contains(&sentence), "{sentence}");
        }
    }
}
