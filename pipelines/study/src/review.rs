//! Asking the expert, and the expert's verdict.

use std::collections::BTreeMap;

use serde_json::Value;
use tidegate_engine::{Commit, Error, OrFatal, RunId, StepResult, json::decode};
use tidegate_pipelines::gates::NOBODY_DECIDED;

use crate::{
    contract::{Action, Output, Review, ReviewStatus, Risk, Specialist, Verdict},
    nodes::{EXPERT_REVIEW, SYNTHESIZE},
    services::Ctx,
    state::{Next, State},
    synthesis::{finish, output},
};

pub(crate) fn ask(ctx: &Ctx, state: State) -> Next {
    let why = match state.risk {
        Risk::High => state.input.language.pick("risco alto.", "high risk."),
        _ => state.input.language.pick("enviado para revisão.", "sent for review."),
    };
    let alerts = state.served.as_ref().map_or(&state.alerts, |served| &served.open_alerts);
    let message = format!("{}: {why} {}", state.passage.reference, alerts.first().map_or("", String::as_str));
    let review = Review {
        reference: state.passage.reference.clone(),
        message: message.trim_end().to_owned(),
        passage: state.passage.text.clone(),
        risk_level: state.risk,
        hitl_status: ReviewStatus::Pending,
        alerts: alerts.clone(),
        study: state.served.as_ref().and_then(|served| served.final_analysis.clone()),
        analyses: state.analyses.clone(),
    };
    let give_up = Verdict { action: Action::Reject, edits: None, note: Some(NOBODY_DECIDED.to_owned()) };
    Next::gate_with(EXPERT_REVIEW, review, ctx.services().config.gates.terms(give_up), state)
}

/// Sends the study that the cache has `served` under `key`, with the analyses that its `maker` wrote it from.
pub(crate) async fn ask_about_the_cached(
    ctx: &Ctx,
    state: State,
    (maker, served): (RunId, Output),
    key: String,
) -> StepResult<Next> {
    let made: State = decode("state", &Value::Object(ctx.client().state(maker, None).await?)).or_fatal()?;
    Ok(ask(ctx, State { input: state.input, review: None, replaces: Some(key), served: Some(served), ..made }))
}

pub(crate) fn why_a_person(review: Review) -> Option<String> {
    let why = if review.risk_level == Risk::High { "was rated a high risk" } else { "was sent to the expert" };
    Some(format!("the study {why}"))
}

/// The analyses that `verdict` really changes.
pub(crate) fn edits(
    analyses: &BTreeMap<Specialist, String>,
    verdict: &Verdict,
) -> Result<BTreeMap<Specialist, String>, Error> {
    let mut changed = BTreeMap::new();
    for (module, text) in verdict.edits.iter().flatten() {
        let fault = match Specialist::called(module).and_then(|specialist| analyses.get_key_value(&specialist)) {
            None => format!(
                "this study has no such analysis; use some of: {}",
                Vec::from_iter(analyses.keys().map(Specialist::to_string)).join(", ")
            ),
            Some((_, shown)) if shown.trim() == text.trim() => continue,
            Some(_) if text.trim().is_empty() => "is blank; give the whole new text, or leave it out".to_owned(),
            Some(_) if verdict.action == Action::Reject => {
                "only an approval takes edits; approve, or leave them out".to_owned()
            }
            Some((specialist, _)) if changed.insert(*specialist, text.trim().to_owned()).is_some() => {
                format!("is a second edit of `{specialist}`; give one")
            }
            Some(_) => continue,
        };
        return Err(Error::invalid(format!("decision.edits.{module}"), fault));
    }
    Ok(changed)
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, verdict: Verdict) -> StepResult<Commit<Next>> {
    let note = verdict.note.clone().filter(|note| !note.trim().is_empty());
    if verdict.action == Action::Reject {
        (state.review, state.reviewer_note) = (Some(ReviewStatus::Rejected), note);
        return rejected(ctx, state).await;
    }
    let edits = edits(&state.analyses, &verdict).or_fatal()?;
    let kept = state.served.take().filter(|_| edits.is_empty() && note.is_none());
    // What an earlier expert said of a cached study still holds.
    state.reviewer_note =
        state.reviewer_note.take().into_iter().chain(note).reduce(|earlier, new| format!("{earlier} {new}"));
    state.edited.extend(edits.keys());
    state.analyses.extend(edits);
    state.review = Some(if state.edited.is_empty() { ReviewStatus::Approved } else { ReviewStatus::Edited });
    let Some(study) = kept else { return Ok(Next::node(SYNTHESIZE, state).into()) };
    // Its file came with it out of the cache.
    let output = Output { run_id: ctx.run_id(), outcome: state.review.into(), hitl_status: state.review, ..study };
    Ok(finish(ctx, state, output))
}

async fn rejected(ctx: Ctx, state: State) -> StepResult<Commit<Next>> {
    ctx.withdraw_from_cache().await?;
    let output = Output { open_alerts: state.alerts.clone(), ..output(&ctx, &state).await? };
    // A deadline that passed is no verdict on a study that readers already get.
    let refuted = state.served.as_ref().filter(|_| state.reviewer_note.as_deref() != Some(NOBODY_DECIDED));
    // In a fork, the run that was served is the original.
    let Some(served) = refuted.map(|study| study.run_id) else { return Ok(Next::end(output, state).into()) };
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            ctx.client().uncache_in(tx, served).await?;
            Ok(Next::end(output, state))
        })
    }))
}
