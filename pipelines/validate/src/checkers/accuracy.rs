//! `accuracy`: each section of the page beside what the collection `medical` says of it.

use serde_json::{Value, json};
use text_splitter::TextSplitter;
use tidegate_engine::StepResult;
use tidegate_models::{Collection, Error, Hit, Search};
use tidegate_pipelines::text::count_words;
use tidegate_sources::html::Region;

use super::asking;
use crate::{
    finding::{Code, Reach, rounded},
    names::{CHECKER_ROLE, MEDICAL},
    page::Page,
    profile::Profile,
    prompts::ACCURACY,
    services::Ctx,
    state::State,
    work::Work,
};

const OPENING_CHARACTERS: usize = 1000;
/// The embedding model reads no more, so a claim further into a section would find no reference of its own.
const SECTION_CHARACTERS: usize = 500;
const SECTIONS_PER_CALL: usize = 12;
/// About 25,000 words.
const MOST_SECTIONS: usize = 400;
/// A shorter passage outside the article is a label or a link.
const FEWEST_WORDS: usize = 6;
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

/// The prose outside the article, by its place. A box or a footer can hold a wrong figure too.
fn surroundings(State { page, particulars, .. }: &State) -> Vec<(String, String)> {
    let mut places: Vec<(String, String)> = Vec::new();
    for passage in particulars.passages(page).iter().filter(|passage| passage.region != Region::Article) {
        let has_a_figure = passage.region != Region::Navigation && passage.text.contains(char::is_numeric);
        match places.last_mut() {
            _ if count_words(&passage.text) < FEWEST_WORDS && !has_a_figure => {}
            Some((place, text)) if *place == passage.place() => text.extend(["\n\n", &passage.text]),
            _ => places.push((passage.place(), passage.text.clone())),
        }
    }
    let splitter = TextSplitter::new(SECTION_CHARACTERS);
    places
        .iter()
        .flat_map(|(place, text)| splitter.chunks(text).map(|piece| (place.clone(), piece.to_owned())))
        .collect()
}

pub(super) async fn ask(ctx: &Ctx, state: &State, profile: &Profile, work: &mut Work) -> StepResult<()> {
    let (models, medical, page) = (&ctx.services().models, Collection::new(ctx.tenant(), MEDICAL), &state.page);
    let (article, surroundings) = (sections(page), surroundings(state));
    work.coverage = Some(0.0);
    let mut not_checked = |why: &str| {
        work.falls_short(Reach::TooLittle, why);
        Ok(())
    };
    if medical.count(ctx.pool()).await? == 0 {
        return not_checked("The collection `medical` is empty; load it with `tidegate import medical FILE`.");
    } else if models.role(CHECKER_ROLE).is_builtin() {
        return not_checked("The trial model cannot judge a claim; set TIDEGATE_MODEL.");
    } else if article.len() + surroundings.len() > MOST_SECTIONS {
        return not_checked("The page is too long to check; split it into pages of up to 20,000 words.");
    }
    // Recorded, so that a second attempt asks the model the same, whatever was imported meanwhile.
    let retrieve = async {
        // The title would make any footer seem to be on the page's subject.
        let inside =
            article.iter().map(|(heading, text)| (*heading, text, format!("{}. {heading} {text}", page.title)));
        let outside = surroundings.iter().map(|(place, text)| (place.as_str(), text, text.clone()));
        let sections = Vec::from_iter(inside.chain(outside));
        let queries = sections.iter().map(|(.., query)| query.clone()).collect();
        let mut covered = Vec::new();
        for ((heading, text, _), query) in
            sections.iter().zip(models.embedder().embed(queries).await.map_err(Error::in_step)?)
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
    let mut covered: Vec<Value> = ctx.once("references", retrieve).await?;
    if covered.is_empty() {
        return not_checked("The collection `medical` holds nothing on this page's subject; import references for it.");
    }
    covered.iter_mut().zip(1..).for_each(|(section, number)| section["number"] = json!(number));
    let parts = Vec::from_iter(
        covered.chunks(SECTIONS_PER_CALL).map(|sections| json!({ "title": page.title, "sections": sections })),
    );
    let kinds = [Code::ContradictedFact, Code::MisleadingClaim];
    let unchecked = asking::about(ctx, state, ACCURACY, &kinds, &parts, work).await?;
    covered.retain(|section| unchecked.iter().all(|number| section["number"] != *number));
    note_coverage(&article, &covered, profile, work);
    Ok(())
}

fn note_coverage(article: &[(&str, String)], checked: &[Value], profile: &Profile, work: &mut Work) {
    let missed =
        Vec::from_iter(article.iter().filter(|(_, text)| checked.iter().all(|section| section["text"] != **text)));
    let whole: usize = article.iter().map(|(_, text)| text.len()).sum();
    let coverage = rounded(1.0 - missed.iter().map(|(_, text)| text.len()).sum::<usize>() as f64 / whole.max(1) as f64);
    work.coverage = Some(coverage);
    let mut places = Vec::from_iter(
        missed
            .iter()
            .map(|(heading, _)| if heading.is_empty() { "the opening".to_owned() } else { format!("\"{heading}\"") }),
    );
    places.dedup();
    if !missed.is_empty() {
        let (missed, all, places) = (missed.len(), article.len(), places.join(", "));
        work.notes.push(format!("{missed} of {all} passages have no reference that speaks of them, and were not checked. They are in: {places}."));
    }
    if coverage < profile.least_coverage {
        let [found, least] = [(coverage * 100.0).floor(), profile.least_coverage * 100.0];
        let why = format!(
            "Only {found:.0}% of the article was checked, and a pass needs {least:.0}%; import references for the rest."
        );
        work.falls_short(Reach::TooLittle, why);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::Heading;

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
