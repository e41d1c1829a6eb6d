//! `accuracy`: each section of the page beside what the collection `medical` says of it.

use serde_json::{Value, json};
use text_splitter::TextSplitter;
use tidegate_engine::StepResult;
use tidegate_models::{Collection, Error, Hit, Search};

use super::asking;
use crate::validate::{
    CHECKER_ROLE, Ctx, MEDICAL,
    finding::{Checker, Code, Finding, Status},
    page::Page,
    profile::Profile,
    prompts::ACCURACY,
    state::State,
};

const OPENING_CHARACTERS: usize = 1000;
/// The embedding model reads no more, so a claim further into a section would find no reference of its own.
const SECTION_CHARACTERS: usize = 500;
const SECTIONS_PER_CALL: usize = 12;
/// About 25,000 words.
const MOST_SECTIONS: usize = 400;
const REFERENCES: usize = 5;
const CANDIDATES: usize = 20;
const LAMBDA: f64 = 0.5;

/// A heading and a text: the opening, and then all the rest, cut at each heading.
fn sections(page: &Page) -> Vec<(&str, String)> {
    let opening = TextSplitter::new(OPENING_CHARACTERS / 2..=OPENING_CHARACTERS)
        .chunk_indices(&page.body_text)
        .next()
        .map_or(0, |(at, text)| at + text.len());
    let (mut sections, mut heading, mut at): (Vec<(&str, String)>, _, _) = (Vec::new(), "", 0);
    for paragraph in page.body_text.split("\n\n") {
        let unread = paragraph.get(opening.saturating_sub(at)..).unwrap_or_default();
        at += paragraph.len() + 2;
        match sections.last_mut() {
            _ if page.headings.iter().any(|known| known.text == paragraph) => heading = paragraph,
            Some((last, text)) if *last == heading => text.extend(["\n\n", unread]),
            _ => sections.push((heading, unread.to_owned())),
        }
    }
    let splitter = TextSplitter::new(SECTION_CHARACTERS);
    let later =
        sections.iter().flat_map(|(heading, text)| splitter.chunks(text).map(|piece| (*heading, piece.to_owned())));
    std::iter::once(("", page.body_text[..opening].to_owned())).chain(later).collect()
}

pub(super) async fn check(ctx: &Ctx, State { page, .. }: &State, profile: &Profile) -> StepResult<Finding> {
    let (models, medical, sections) = (&ctx.services().models, Collection::new(ctx.tenant(), MEDICAL), sections(page));
    let not_checked = |why: &str| Ok(Finding::unscored(Checker::Accuracy, Status::NotChecked, why.to_owned()));
    if medical.count(ctx.pool()).await? == 0 {
        return not_checked("The collection `medical` is empty; load it with `tidegate import medical FILE`.");
    } else if models.role(CHECKER_ROLE).is_builtin() {
        return not_checked("The trial model cannot judge a claim; set TIDEGATE_MODEL.");
    } else if sections.len() > MOST_SECTIONS {
        return not_checked("The page is too long to check; split it into pages of up to 20,000 words.");
    }
    // Recorded, so that a second attempt asks the model the same, whatever was imported meanwhile.
    let retrieve = async {
        let queries = sections.iter().map(|(heading, text)| format!("{}. {heading} {text}", page.title));
        let mut covered = Vec::new();
        for ((heading, text), query) in
            sections.iter().zip(models.embedder().embed(queries.collect()).await.map_err(Error::in_step)?)
        {
            let search =
                Search::nearest(&query, REFERENCES).at_least(profile.relevance_floor).diverse(CANDIDATES, LAMBDA);
            let reference = |hit: &Hit| json!({ "topic": hit.title, "source": hit.field("source"), "text": hit.text });
            let references =
                Vec::from_iter(medical.search(ctx.pool(), search).await.map_err(Error::in_step)?.iter().map(reference));
            covered.extend(
                (!references.is_empty()).then(|| json!({ "heading": heading, "text": text, "references": references })),
            );
        }
        Ok(covered)
    };
    let covered: Vec<Value> = ctx.once("references", retrieve).await?;
    if covered.is_empty() {
        return not_checked("The collection `medical` holds nothing on this page's subject; import references for it.");
    }
    let parts = Vec::from_iter(
        covered.chunks(SECTIONS_PER_CALL).map(|sections| json!({ "title": page.title, "sections": sections })),
    );
    let mut issues = Vec::new();
    let mut notes =
        asking::about(ctx, page, ACCURACY, &[Code::ContradictedFact, Code::MisleadingClaim], &parts, &mut issues)
            .await?;
    let uncovered = sections.len() - covered.len();
    notes.extend(
        (uncovered > 0)
            .then(|| format!("{uncovered} of {} passages have no reference, and were not checked.", sections.len())),
    );
    Ok(Finding::scored(Checker::Accuracy, issues, notes, profile))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::validate::page::Heading;

    #[test]
    fn every_sentence_is_in_exactly_one_section() {
        let paragraph =
            |from: usize| String::from_iter((from..from + 40).map(|number| format!("Żółć number {number} is here. ")));
        let body_text = format!("{}\n\nLater\n\n{}\n\nLast\n\nThe end.", paragraph(100).trim(), paragraph(200).trim());
        let page = Page {
            body_text,
            headings: ["Later", "Last"].map(|text| Heading { level: 2, text: text.to_owned() }).into(),
            ..Page::default()
        };
        let sections = sections(&page);
        for number in (100..140).chain(200..240) {
            assert_eq!(
                sections.iter().filter(|(_, text)| text.contains(&format!("Żółć number {number} is here."))).count(),
                1,
                "{number}"
            );
        }
        assert!(
            (500..=1000).contains(&sections[0].1.chars().count())
                && sections.last().unwrap() == &("Last", "The end.".to_owned())
        );
    }
}
