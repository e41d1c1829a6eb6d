//! What a sentence does, by its words. The patterns are English.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::text::one_line;

static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"!?\[([^\[\]]*)\]\((?:[^()\n]|\([^()\n]*\))*\)"));
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*\*|__|`|\B[*_]\b|\*\B|\b_|_\b"));
static CONNECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:However|Moreover|Furthermore|Additionally|Also|Similarly|Likewise|Conversely|Nevertheless|Nonetheless|Therefore|Thus|Hence|Consequently|Accordingly|Meanwhile|Instead|Indeed|Still|Second(?:ly)?|Third(?:ly)?|Finally|In (?:addition|contrast|turn|particular|other words)|By (?:contrast|comparison)|On the other hand|As a result|For (?:example|instance)),|Yet,?|But|And) +",
    )
});
static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:It|Its|They|Their|He|She|His|Her|That|Those|Such|Another|Both (?:were|are|had|have)|The (?:same|authors?|study|trial|effect|benefit|results?|findings?) )\b|(?i:\b(?:this|these|the (?:former|latter)|the same (?:study|trial|authors))\b)",
    )
});
/// These look like it, and stand alone.
static POINTS_NOWHERE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\bthis (?:report|review|section|chapter|article|post)\b|^It (?:is|was|remains|has been|seems|appears) (?:\w+ ){0,3}(?:that|whether|how|why)\b",
    )
});
static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
    let sources = r"(?:(?:provided|available|retrieved|given|cited|supplied) )?(?:sources?|snippets?|abstracts?|passages?|excerpts?|evidence|research)(?: (?:provided|available|given))?";
    let tell = r"(?:say|state|specif|report|address|mention|cover|discuss|describe|provide|contain|include|give|offer|indicate)\w*";
    pattern(&format!(
        r"(?i)^(?:unfortunately, )?(?:(?:the|my|our) {sources} (?:(?:do(?:es)?(?: not|n['’]t)) (?:\w+ly )?{tell}|{tell} (?:no|nothing)|(?:is|are) silent)|none of the {sources} {tell})\b[^\d;:,]*$"
    ))
});
static GOES_ON: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:but|although|though|because|yet|which|so)\b"));

/// `markdown` on one line, with links as their text and no emphasis. Whatever else a reader would see is kept.
pub fn plain(markdown: &str) -> String {
    one_line(&EMPHASIS.replace_all(&without_links(markdown), ""))
}

/// `markdown` with each link as its text.
pub fn without_links(markdown: &str) -> String {
    LINK.replace_all(markdown, "$1").into_owned()
}

/// Whether `statement` speaks of something that only the sentence before it names.
pub fn leans_back(statement: &str) -> bool {
    POINTS_BACK.is_match(&POINTS_NOWHERE.replace_all(&without_connective(statement), ""))
}

/// `sentence` without an opening such as "However,", which would tie it to whatever stands before it.
pub fn without_connective(sentence: &str) -> String {
    let Some(connective) = CONNECTIVE.find(sentence) else { return sentence.to_owned() };
    let rest = &sentence[connective.end()..];
    // "mRNA" and "p53" keep their case.
    let is_name = rest
        .split(' ')
        .next()
        .is_some_and(|word| word.contains(|letter: char| letter.is_uppercase() || letter.is_numeric()));
    let first = rest.chars().next().filter(|_| !is_name);
    first.map_or(rest.to_owned(), |first| first.to_uppercase().chain(rest.chars().skip(1)).collect())
}

/// Whether all that `statement` says is that the sources do not say something.
pub fn admits_a_gap(statement: &str) -> bool {
    ADMISSION.is_match(&without_connective(statement)) && !GOES_ON.is_match(&without_connective(statement))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_leans_back_only_if_it_cannot_be_read_alone() {
        for leaning in
            ["This benefit lasted.", "However, they forgot.", "Spindles explain these gains.", "The latter won."]
        {
            assert!(leans_back(leaning), "{leaning}");
        }
        for whole in
            ["However, naps help.", "It is unclear whether naps help.", "Italy naps.", "This section is on naps."]
        {
            assert!(!leans_back(whole), "{whole}");
        }
        assert_eq!(["However, naps help.", "Also, mRNA fell."].map(without_connective), ["Naps help.", "mRNA fell."]);
    }

    #[test]
    fn an_admission_carries_no_finding() {
        for honest in [
            "The source does not say how long the effect lasts.",
            "However, the provided snippets don't directly address children.",
            "None of the sources mention the cost.",
        ] {
            assert!(admits_a_gap(honest), "{honest}");
        }
        for claim in [
            "The sources do not say so but naps cure colds.",
            "The drug does not cover pain.",
            "The sources do not report the 40% rise.",
        ] {
            assert!(!admits_a_gap(claim), "{claim}");
        }
    }

    #[test]
    fn plain_text_keeps_what_a_reader_sees() {
        let marked = "**A** *b* _c_ `d_e` [f](https://a.example/(1)) p < 0.05";
        assert_eq!(plain(marked), "A b c d_e f p < 0.05");
    }
}
