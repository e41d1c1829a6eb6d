//! Acting on a note about the title, the headings or the meta description, for which the text need not be rewritten.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_pipelines::{
    prose::pattern,
    text::{one_line, opening, sentences},
};

use crate::{
    draft::Part,
    echoes::is_worded,
    names::DRAFT_ROLE,
    prompts,
    services::Ctx,
    state::{Request, State},
};

const NOT_FOLLOWED: &str = "Your note has changed neither the title nor a heading. Edit them yourself, which can also add or remove a heading.";

/// In the languages that are detected. A note that is wrongly taken for one costs a short call.
static ABOUT_HEADINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:re|sub|pod|śród|inter|zwischen|sous-|sotto)?(?:titl|head(?:ing|line|er)|h[1-3]\b|tytu[lł]|nagłów|t[ií]tulo|titel|überschrift|titre|titol)",
    )
});
static ABOUT_DESCRIPTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\bm[eé]ta[ _-]?(?:descri|opis|beschreib)|\b(?:opis|descri)\w* m[eé]ta\b"));

/// The title and the headings that a note asks for.
#[derive(Deserialize, JsonSchema)]
struct Retitled {
    title: String,
    /// All of them, in their order.
    headings: Vec<String>,
    /// Whether the note also asks for a change to the text under the headings.
    changes_text: bool,
    /// Whether it asks for a change to the meta description.
    changes_description: bool,
}

/// All that the built-in model can give.
#[derive(Deserialize, JsonSchema)]
struct NewTitle {
    title: String,
}

/// What a note leaves to be rewritten.
#[derive(Default)]
pub(crate) struct Rest {
    pub text: bool,
    pub description: bool,
}

/// Changes the title and the headings as `request` asks. Returns `None` if it speaks neither of them nor of the description.
pub(crate) async fn retitle(ctx: &Ctx, state: &mut State, request: &Request) -> StepResult<Option<Rest>> {
    let (on_headings, on_description) =
        (ABOUT_HEADINGS.is_match(&request.note), ABOUT_DESCRIPTION.is_match(&request.note));
    if !(on_headings || on_description && request.parts.is_empty()) {
        return Ok(None);
    }
    let (model, mut draft) = (ctx.services().models.role(DRAFT_ROLE), state.draft.clone());
    let headings =
        Vec::from_iter((1..draft.sections.len()).map(|index| draft.heading_of(Part::Section(index)).to_owned()));
    let prompt = prompts::render(ctx, prompts::RETITLE, json!({
        "small": model.is_builtin(), "language": state.brief.language_name(), "keyword": state.brief.primary_keyword(),
        "title": state.title(), "headings": headings, "introduction": opening(draft.text_of(Part::Section(0)), 500), "note": request.note,
    })).await?;
    let present = Vec::from_iter([state.title()].into_iter().chain(headings.clone()));
    let answer = if model.is_builtin() {
        let title = if on_headings { model.ask(prompt).typed::<NewTitle>(ctx).await?.title } else { state.title() };
        let is_on_text =
            |sentence: &String| !ABOUT_HEADINGS.is_match(sentence) && !ABOUT_DESCRIPTION.is_match(sentence);
        let changes_text = sentences(&request.note).iter().any(is_on_text);
        Retitled { title, headings, changes_text, changes_description: on_description }
    } else {
        let is_whole = |answer: &Retitled| match answer.headings.len() == headings.len()
            && answer.headings.iter().chain([&answer.title]).all(|text| is_worded(text) || present.contains(text))
        {
            true => Ok(()),
            false => Err(format!("give the title and exactly {} headings", headings.len())),
        };
        let Ok(reply) = model.ask(prompt).try_checked(ctx, is_whole).await? else {
            state.remark = Some(NOT_FOLLOWED.to_owned());
            return Ok(Some(Rest::default()));
        };
        reply.value
    };
    for (index, (new, old)) in [answer.title].into_iter().chain(answer.headings).zip(present).enumerate() {
        let is_typed = if index == 0 { request.has_title } else { request.has_headings };
        let is_meant = request.parts.is_empty() || request.parts.contains(&Part::Section(index));
        let new = one_line(new.trim_start_matches(['#', ' ']));
        if is_meant && !is_typed && is_worded(&new) && new != old {
            draft.set_heading(index, &new);
        }
    }
    let has_typed = request.has_title || request.has_headings || request.has_description;
    let has_more = answer.changes_text || answer.changes_description || !request.parts.is_empty();
    if !has_typed && !has_more && draft.to_markdown() == state.draft.to_markdown() {
        state.remark = Some(NOT_FOLLOWED.to_owned());
    }
    state.adopt(draft);
    Ok(Some(Rest { text: answer.changes_text, description: answer.changes_description }))
}
