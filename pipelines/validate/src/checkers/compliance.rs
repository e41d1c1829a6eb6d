//! `compliance`: absolute claims, dangerous doses, disclaimers, regulatory wording, privacy and hedging, in all visible text.

use regex::Regex;
use tidegate_engine::{OrFatal, StepResult};
use tidegate_pipelines::{
    language,
    text::{counted, opening},
};

use super::{asking, claims::asserts, doses};
use crate::{
    finding::{Code, Issue, Reach},
    locating::{Sentence, seen},
    profile::Profile,
    prompts::COMPLIANCE,
    services::Ctx,
    state::State,
    work::Work,
};

const LONGEST_QUOTE: usize = 500;

pub(super) async fn ask(ctx: &Ctx, state: &State, work: &mut Work) -> StepResult<()> {
    let kinds = [
        Code::AbsoluteClaim,
        Code::DangerousDose,
        Code::RegulatoryWording,
        Code::PersonalHealthData,
        Code::MissingHedge,
    ];
    let passages = state.particulars.passages(&state.page);
    let texts = passages.iter().map(|passage| passage.text.as_str()).chain(state.page.meta_description.as_deref());
    asking::about_the_text(ctx, state, &Vec::from_iter(texts).join("\n\n"), COMPLIANCE, &kinds, work).await
}

pub(super) fn rules(state: &State, profile: &Profile) -> StepResult<Work> {
    let (seen, mut work) = (seen(state), Work::default());
    let placed =
        |issue: Issue, sentence: &Sentence| issue.quoting(opening(&sentence.text, LONGEST_QUOTE)).at(&sentence.place);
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
    for (code, patterns, message, recommendation) in rules {
        let patterns = patterns.each().or_fatal()?;
        let breaks = |pattern: &Regex, text: &str| {
            if code == Code::PersonalHealthData { pattern.is_match(text) } else { asserts(pattern, text) }
        };
        let broken = seen.iter().filter(|sentence| patterns.iter().any(|pattern| breaks(pattern, &sentence.text)));
        work.issues.extend(broken.map(|sentence| placed(Issue::new(code, message, recommendation), sentence)));
    }
    work.issues.extend(seen.iter().filter_map(|sentence| {
        let excess = doses::excess(&sentence.text, &sentence.place, &profile.most_mg_a_day)?;
        Some(placed(Issue::new(Code::DangerousDose, excess, "Have a clinician correct the dose."), sentence))
    }));
    state.loss.iter().for_each(|loss| work.falls_short(Reach::Part, format!("Not all of the page was read: {loss}.")));
    let languages = profile.languages.join(", ");
    if !profile.reads(&state.page.body_text) {
        let why = format!(
            "The rules read only `{languages}`, and the page is in another language; give it a profile with its own `languages` and patterns."
        );
        work.falls_short(Reach::TooLittle, why);
        return Ok(work);
    }
    let foreign = seen.iter().filter(|sentence| language::is_foreign(&sentence.text, &profile.languages));
    let (in_the_frame, in_the_page): (Vec<_>, Vec<_>) = foreign.partition(|sentence| sentence.is_frame);
    let unread = |sentences: &[&Sentence]| {
        let (Sentence { text, place, .. }, count) = (sentences.first()?, sentences.len());
        Some(format!(
            "The rules read only `{languages}`, and not {}, such as \"{}\" in {place}.",
            counted(count, "sentence"),
            opening(text, 200)
        ))
    };
    unread(&in_the_page).into_iter().for_each(|why| work.falls_short(Reach::Part, why));
    // Sites offer their other languages there, on every page. The model reads those lines all the same.
    work.notes.extend(unread(&in_the_frame));
    if !profile.disclaimers.any_in(&state.particulars.whole_text).or_fatal()? {
        work.issues.push(Issue::new(
            Code::MissingDisclaimer,
            "There is no disclaimer, and no advice to see a professional.",
            "Say that the page does not replace a professional's advice.",
        ));
    }
    Ok(work)
}
