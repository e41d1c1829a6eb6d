//! Proposing an outline, and acting on the editor's verdict.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::{
    choices::{Choice, chosen},
    markdown, small_model,
    text::{is_same_heading, mentions, one_line},
};

use crate::{
    contract::{OutlineDecision, OutlineReview, ReviewAction},
    duplicates,
    echoes::is_worded,
    editor::About,
    names::RESEARCH_ROLE,
    nodes::{OUTLINE, OUTLINE_REVIEW, PICK_STYLE},
    outline::Outline,
    prompts, research,
    services::Ctx,
    state::{Next, State, soft_cap_warning},
};

/// Each heading costs a call to the writer.
pub(crate) const MOST_HEADINGS: usize = 60;

/// The outline of a blog article.
#[derive(Deserialize, JsonSchema)]
struct ArticleOutline {
    /// The H1.
    title: String,
    #[schemars(length(min = 3, max = 8))]
    sections: Vec<PlannedSection>,
}

#[derive(Deserialize, JsonSchema)]
struct PlannedSection {
    /// An H2.
    heading: String,
    /// Its H3s, if it needs any.
    #[schemars(length(max = 4))]
    #[serde(default)]
    subheadings: Vec<String>,
}

/// All that the built-in model can plan: H2s, under the topic as the title. Asked for headings, it
/// rewords the topic each time; asked for questions, it finds different things to say.
#[derive(Deserialize, JsonSchema)]
struct FlatOutline {
    #[schemars(length(equal = 6))]
    questions: Vec<String>,
}

pub(crate) async fn propose(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let keyword = state.brief.primary_keyword();
    let mut outline = ask(&ctx, &state, None).await?;
    if let Some(fault) =
        outline.keyword_fault(keyword).filter(|_| !ctx.services().models.role(RESEARCH_ROLE).is_builtin())
    {
        outline = ask(&ctx, &state, Some(&fault)).await?;
    }
    state.outline = outline;
    show(&ctx, state).await
}

pub(crate) async fn show(ctx: &Ctx, state: State) -> StepResult<Next> {
    let mut warnings = state.outline.warnings(state.brief.primary_keyword());
    warnings.extend(state.source_remarks.iter().cloned().chain(soft_cap_warning(state.outline_rejections, "outline")));
    let review = OutlineReview {
        report: state.report.to_markdown(&state.brief),
        similar_articles: duplicates::similar_articles(ctx, &state.brief.topic).await?,
        language: state.brief.language.clone(),
        sources: references(&state),
        outline: state.outline.to_markdown(),
        rejections: state.outline_rejections,
        warnings,
    };
    Ok(Next::gate_with(OUTLINE_REVIEW, review, ctx.services().config.gates.terms(OutlineDecision::ABANDON), state))
}

fn references(state: &State) -> Vec<Choice> {
    state.report.sources.iter().map(|source| Choice { id: source.url.clone(), title: source.title.clone() }).collect()
}

/// The addresses of those of `sources` that `decision` strikes, which may name one by its number in the report.
fn struck(sources: &[Choice], decision: &OutlineDecision) -> Result<Vec<String>, Error> {
    let by_number = |name: &String| sources.get(name.trim().parse::<usize>().ok()?.checked_sub(1)?);
    let named = decision.strike.iter().flatten().map(|name| by_number(name).map_or(name, |source| &source.id).clone());
    let struck = chosen("decision.strike", &Vec::from_iter(named), sources)?;
    if !struck.is_empty() && sources.iter().all(|source| struck.contains(&source.id)) {
        return Err(Error::invalid(
            "decision.strike",
            "would leave nothing to write from; keep one, or abandon the run",
        ));
    }
    Ok(struck)
}

async fn ask(ctx: &Ctx, state: &State, fault: Option<&str>) -> StepResult<Outline> {
    let (model, brief) = (ctx.services().models.role(RESEARCH_ROLE), &state.brief);
    let (edited, note) = (&state.edited_outline, state.editor.notes_on_outline());
    let feedback = (state.outline_rejections > 0).then(|| json!({ "edited": edited, "note": note }));
    let prompt = prompts::render(ctx, prompts::OUTLINE, json!({
        "small": model.is_builtin(), "topic": brief.topic, "keywords": brief.keywords, "language": brief.language_name(),
        "report": state.report, "words": brief.min_words(ctx.services().config.min_word_count), "audience": brief.audience, "angle": brief.angle, "fault": fault,
        "rejected": state.outline.to_markdown(), "feedback": feedback, "note": note, "round": state.outline_rejections + 1,
    })).await?;
    let planned: ArticleOutline = if model.is_builtin() {
        let has_sections = |flat: &FlatOutline| has_sections(&brief.topic, flat.questions.iter());
        let chat = model
            .ask(prompt)
            .narrow_schema(|schema| schema["properties"]["questions"]["items"] = small_model::question(10, 140));
        let FlatOutline { questions } = chat.checked(ctx, has_sections).await?.value;
        let edited_title = edited.as_deref().and_then(|edited| Outline::as_typed(edited).0.title());
        let sections = questions.into_iter().map(|heading| PlannedSection { heading, subheadings: Vec::new() });
        ArticleOutline {
            title: markdown::escape(edited_title.as_ref().unwrap_or(&brief.topic)),
            sections: sections.collect(),
        }
    } else {
        let has_sections = |outline: &ArticleOutline| {
            let headings =
                outline.sections.iter().flat_map(|section| section.subheadings.iter().chain([&section.heading]));
            if let Some(odd) =
                headings.chain([&outline.title]).find(|text| text.contains(char::is_alphanumeric) && !is_worded(text))
            {
                return Err(format!("{odd:?} is no heading; give plain words, with no JSON or markup"));
            }
            has_sections(&outline.title, outline.sections.iter().map(|section| &section.heading))
        };
        model.ask(prompt.may_shorten("report.sources")).checked(ctx, has_sections).await?.value
    };

    // On the second try, the editor's own topic is a better title than one that cannot pass.
    let keyword = brief.primary_keyword();
    let use_topic = fault.is_some() && !mentions(&planned.title, keyword) && mentions(&brief.topic, keyword);
    let title = if use_topic { markdown::escape(&brief.topic) } else { planned.title };
    let mut lines = vec![(1, title)];
    for section in planned.sections {
        if !lines.iter().any(|(level, text)| *level <= 2 && is_same_heading(text, &section.heading)) {
            lines.push((2, section.heading));
            lines.extend(section.subheadings.into_iter().map(|text| (3, text)));
        }
    }
    let line = |(level, text): &(usize, String)| {
        format!("{} {}\n", "#".repeat(*level), one_line(text).trim_start_matches(['#', ' ']))
    };
    Ok(Outline::parse(&lines.iter().take(MOST_HEADINGS).map(line).collect::<String>()))
}

fn has_sections<'a>(title: &str, mut headings: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let is_one = |heading: &String| heading.contains(char::is_alphanumeric) && !is_same_heading(heading, title);
    if headings.any(is_one) { Ok(()) } else { Err("it has no sections".to_owned()) }
}

pub(crate) fn check_decision(shown: &OutlineReview, decision: &OutlineDecision) -> Result<(), Error> {
    struck(&shown.sources, decision)?;
    let Some(edited) = decision.outline.as_deref().filter(|_| decision.action == ReviewAction::Approve) else {
        return Ok(());
    };
    match Outline::as_typed(edited).0.headings.len() {
        0 => Err(Error::invalid(
            "decision.outline",
            "has no headings; write lines like `# Title` and `## Section`, or leave it out",
        )),
        count if count > MOST_HEADINGS => {
            Err(Error::invalid("decision.outline", format!("has {count} headings; give at most {MOST_HEADINGS}")))
        }
        _ => Ok(()),
    }
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, decision: OutlineDecision) -> StepResult<Next> {
    let struck = struck(&references(&state), &decision).or_fatal()?;
    if !struck.is_empty() && decision.action != ReviewAction::Abandon {
        state.report.sources.retain(|source| !struck.contains(&source.url));
        research::conclude(&ctx, &mut state).await?;
    }
    let is_told =
        decision.action == ReviewAction::Approve && decision.note.as_ref().is_some_and(|note| !note.trim().is_empty());
    state.is_text_outdated |= !state.draft.sections.is_empty() && (is_told || !struck.is_empty());
    match decision.action {
        ReviewAction::Abandon => Ok(state.abandon()),
        ReviewAction::Reject => {
            state.edited_outline = decision.outline.filter(|text| !text.trim().is_empty()).or(state.edited_outline);
            state.editor.note(decision.note, About::Outline);
            state.outline_rejections += 1;
            Ok(Next::node(OUTLINE, state))
        }
        ReviewAction::Approve => {
            if let Some(edited) = decision.outline {
                (state.outline, state.outline_remarks) = Outline::as_typed(&edited);
                // What an editor types under a heading says what belongs there.
                let has_remarks = !state.outline_remarks.is_empty();
                state
                    .editor
                    .note(has_remarks.then(|| format!("The outline, with my remarks:\n{edited}")), About::Article);
                for warning in
                    state.outline.warnings(state.brief.primary_keyword()).iter().chain(&state.outline_remarks)
                {
                    ctx.progress(format!("Warning: {warning}"));
                }
            }
            state.editor.note(decision.note, About::Article);
            if state.outline.title() != Outline::parse(&state.draft.to_markdown()).title() {
                state.editor.front_matter.shift_remove("title");
            }
            Ok(Next::node(PICK_STYLE, state))
        }
    }
}
