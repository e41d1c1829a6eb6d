//! `editorial`: headings, the review's age, attribution, required sections and the reading grade.

use chrono::Months;
use tidegate_engine::{OrFatal, StepResult};
use tidegate_pipelines::text::{mentions, sentences};
use unicode_segmentation::UnicodeSegmentation;

use super::asking;
use crate::{
    finding::{Code, Issue, Reach},
    profile::Profile,
    prompts::EDITORIAL,
    services::Ctx,
    state::State,
    work::Work,
};

pub(super) async fn ask(ctx: &Ctx, state: &State, work: &mut Work) -> StepResult<()> {
    asking::about_the_text(ctx, state, &state.page.body_text, EDITORIAL, &[Code::UnexplainedJargon], work).await
}

pub(super) fn rules(state: &State, profile: &Profile) -> StepResult<Work> {
    let (State { page, particulars, today, .. }, mut work) = (state, Work::default());
    // Where the profile's phrases cannot be found, their absence says nothing.
    let is_legible = profile.reads(&page.body_text);
    if !is_legible {
        work.falls_short(
            Reach::Part,
            "The profile does not read the page's language, so a review date or an author was looked for only in its markup.",
        );
    }
    let Work { issues, notes, .. } = &mut work;
    if !particulars.has_h1 {
        issues.push(Issue::new(
            Code::MissingH1,
            "The article has no h1 of its own.",
            "Make the headline the page's h1.",
        ));
    }
    for (before, heading) in
        std::iter::once(1).chain(page.headings.iter().map(|heading| heading.level)).zip(&page.headings)
    {
        if heading.level > before + 1 {
            let message = format!("An h{} follows an h{before}.", heading.level);
            issues.push(
                Issue::new(Code::HeadingOrder, message, "Go down one level of heading at a time.")
                    .quoting(&heading.text),
            );
        }
    }
    let review = "Have the page reviewed, and state the date on it.";
    match page.last_reviewed.zip(particulars.review_quote.as_ref()) {
        None if !is_legible => {}
        None => {
            issues.push(Issue::new(Code::MissingReviewDate, "The page does not say when it was last reviewed.", review))
        }
        Some((date, quote))
            if date.checked_add_months(Months::new(profile.review_months)).is_some_and(|due| due < *today) =>
        {
            issues.push(
                Issue::new(
                    Code::OverdueReview,
                    format!("It was last reviewed on {date}, over {} months ago.", profile.review_months),
                    review,
                )
                .quoting(quote),
            );
        }
        Some(_) => {}
    }
    if is_legible && !particulars.names_an_author && !profile.attribution.any_in(&particulars.whole_text).or_fatal()? {
        issues.push(Issue::new(
            Code::MissingAttribution,
            "The page names no author or reviewer.",
            "Say who wrote or reviewed it.",
        ));
    }
    let required = profile
        .required_sections
        .iter()
        .filter(|required| required.paths.hold(state.url().as_ref()))
        .flat_map(|required| &required.headings);
    for wanted in required.filter(|wanted| !page.headings.iter().any(|heading| mentions(&heading.text, wanted))) {
        issues.push(Issue::new(
            Code::MissingSection,
            format!("There is no section \"{wanted}\"."),
            format!("Add a section \"{wanted}\"."),
        ));
    }
    let (lowest, highest) = profile.reading_grade;
    match reading_grade(&page.body_text).filter(|_| particulars.is_english) {
        None => notes.push("The reading grade was not measured: its formula is for English prose.".to_owned()),
        Some(grade) if (lowest..=highest).contains(&grade.round()) => {}
        Some(grade) => {
            let advice = if grade > highest {
                "Use shorter sentences and plainer words."
            } else {
                "Check that nothing needed was left out."
            };
            issues.push(Issue::new(
                Code::ReadingGrade,
                format!("The reading grade is {grade:.1}, not {lowest} to {highest}."),
                advice,
            ));
        }
    }
    Ok(work)
}

/// The Flesch-Kincaid grade of the whole sentences in `text`. Headings and fragments would make it seem easier.
fn reading_grade(text: &str) -> Option<f64> {
    let whole = Vec::from_iter(
        text.lines()
            .flat_map(sentences)
            .filter(|sentence| sentence.trim_end_matches(['"', '”', ')']).ends_with(['.', '!', '?'])),
    );
    let words = Vec::from_iter(whole.iter().flat_map(|sentence| sentence.unicode_words()));
    let syllables: usize = words.iter().map(|word| syllables(word)).sum();
    (!words.is_empty())
        .then(|| 0.39 * words.len() as f64 / whole.len() as f64 + 11.8 * syllables as f64 / words.len() as f64 - 15.59)
}

/// Groups of vowels, less an ending that is not spoken.
fn syllables(word: &str) -> usize {
    let (word, is_vowel) = (word.to_lowercase(), |letter: char| "aeiouy".contains(letter));
    let groups = word.split(|letter| !is_vowel(letter)).filter(|group| !group.is_empty()).count();
    let is_silent = |ending: &str, spoken_after: &[&str]| {
        word.strip_suffix(ending)
            .is_some_and(|stem| !stem.ends_with(is_vowel) && !spoken_after.iter().any(|sound| stem.ends_with(sound)))
    };
    let syllabic_l = ["bl", "cl", "dl", "gl", "pl", "tl"];
    let silent = is_silent("e", &syllabic_l)
        || is_silent("ed", &["t", "d"])
        || is_silent("es", &[&syllabic_l[..], &["s", "z", "c", "g", "x", "ch", "sh"]].concat());
    groups.saturating_sub(silent.into()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grade_is_that_of_the_formula() {
        assert_eq!(
            ["the", "table", "caused", "treated", "doses", "rashes", "takes", "infection"].map(syllables),
            [1, 2, 1, 2, 2, 2, 1, 3]
        );
        // 2 sentences, 10 words and 14 syllables: 0.39 * 5 + 11.8 * 1.4 - 15.59.
        assert!(
            (reading_grade("Symptoms\n\nThe infection caused a rash. Doctors treated it at home.").unwrap() - 2.88)
                .abs()
                < 1e-9
        );
    }
}
