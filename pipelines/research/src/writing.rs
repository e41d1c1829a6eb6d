//! The sections, a job each.

use serde_json::json;
use tidegate_engine::{BranchResult, OrFatal, StepResult};
use tidegate_pipelines::{markdown::with_unix_line_ends, prose};

use crate::{
    claims::{self, MARKER},
    evidence,
    names::REPORT_ROLE,
    nodes::{EXTRACT_CLAIMS, WRITE},
    prompts,
    section::{Assignment, Written},
    services::Ctx,
    source::Snippet,
    state::{Next, State},
};

const SNIPPETS_PER_SECTION: usize = 6;
const SNIPPETS_FOR_THE_TRIAL_MODEL: usize = 2;
const NO_EVIDENCE: &str = "NO_EVIDENCE";

/// Sends the sections that are marked as assigned to their writers.
pub(crate) fn assign(state: State) -> Next {
    let assignments =
        state.sections.iter().enumerate().filter(|(_, section)| section.is_assigned).map(|(place, section)| {
            let failed = state.errors().filter(|claim| claim.section == place);
            let failed_before =
                failed.map(|claim| json!({ "sentence": claim.statement, "fault": claim.issue })).collect();
            Assignment {
                input: state.input.clone(),
                plan: section.plan.clone(),
                sources: state.sources.clone(),
                failed_before,
            }
        });
    Next::fan_out(WRITE, Vec::from_iter(assignments), state)
}

pub(crate) async fn write(ctx: Ctx, job: Assignment) -> StepResult<Written> {
    let (models, Assignment { input, plan, sources, failed_before }) = (&ctx.services().models, job);
    let is_trial = models.role(REPORT_ROLE).is_builtin();
    let wanted = if is_trial { SNIPPETS_FOR_THE_TRIAL_MODEL } else { SNIPPETS_PER_SECTION };
    let snippets =
        evidence::find(&ctx, &input, &sources, &format!("{} {}: {}", input.query, plan.title, plan.evidence), wanted)
            .await?;
    if snippets.is_empty() {
        return Ok(Written { text: None, snippets });
    }
    let quote = |snippet: &Snippet| {
        let work = sources.iter().find(|source| source.source_id == snippet.source_id).map(|source| &source.work);
        json!({ "id": snippet.id, "from": work.map(|work| &work.title), "year": work.map(|work| work.year), "text": snippet.text })
    };
    let mut data = json!({ "question": input.query, "goal": input.research_goal, "section": plan, "snippets": Vec::from_iter(snippets.iter().map(quote)) });
    if !failed_before.is_empty() {
        data["failed_before"] = failed_before.into();
    }
    if is_trial {
        // It cannot cite. The repair looks for the citations of what it says.
        data = Vec::from_iter(snippets.iter().map(|snippet| snippet.text.as_str())).join(" ").into();
    }
    let chat = prompts::ask(&ctx, models, REPORT_ROLE, prompts::SECTION, &data).await?;
    let text = chat
        .documents(snippets.iter().map(|snippet| &snippet.id))
        .temperature(0.2)
        .wind_up_after(35)
        .text(&ctx)
        .await?;
    ctx.progress(format!("{:?} is written", plan.title));
    Ok(Written { text: as_section(&text), snippets })
}

/// `None` if all that the model says is that it has no evidence.
fn as_section(answer: &str) -> Option<String> {
    let text = with_unix_line_ends(answer);
    let settled = |piece: prose::Piece| {
        let (written, statement) = (&text[piece.span.clone()], piece.statement(&text, &MARKER));
        let rest = written.replace(NO_EVIDENCE, "");
        if prose::admits_a_gap(&statement) {
            // It is no claim, so it cites nothing; and the reader has seen no snippets.
            Some((piece.span, Some(MARKER.replace_all(written, "").replace("snippet", "source"))))
        } else {
            (rest != written).then(|| (piece.span, MARKER.is_match(&rest).then(|| rest.trim().to_owned())))
        }
    };
    let edits = prose::pieces(&text, &MARKER).into_iter().filter_map(settled).collect();
    let text = prose::edited(&text, edits).trim().to_owned();
    (!claims::extract(0, &text).is_empty()).then_some(text)
}

pub(crate) async fn assemble(_: Ctx, mut state: State, written: Vec<BranchResult<Written>>) -> StepResult<Next> {
    for (section, written) in state.sections.iter_mut().filter(|section| section.is_assigned).zip(written) {
        let Written { text, snippets } = written.or_fatal()?;
        (section.text, section.is_assigned) = (text, false);
        state.snippets.extend(snippets.into_iter().map(|snippet| (snippet.id.clone(), snippet)));
    }
    Ok(Next::node(EXTRACT_CLAIMS, state))
}
