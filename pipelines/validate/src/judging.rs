//! The judge's advice, and the person's decision.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{StepResult, runs::GateVisit};
use tidegate_pipelines::{gates::NOBODY_DECIDED, text::one_line};

use crate::{
    contract::{Action, Judgement, NOTICE, Outcome, Output, Recommendation, Review, Verdict, shortfall},
    names::JUDGE_ROLE,
    nodes::{AFTER_THE_GATE, REVIEW},
    prompts, report,
    services::Ctx,
    state::{Next, State},
};

#[derive(Deserialize, JsonSchema)]
struct Advice {
    recommendation: Recommendation,
    confidence: f64,
    reasoning: String,
}

async fn ask(ctx: &Ctx, state: &State) -> StepResult<Judgement> {
    let data = json!({ "title": state.page.title, "overall_score": state.overall_score(), "overall_passed": state.overall_passed(), "findings": state.findings });
    let is_a_share = |advice: &Advice| {
        if (0.0..=1.0).contains(&advice.confidence) {
            Ok(())
        } else {
            Err("`confidence` must be from 0 to 1".to_owned())
        }
    };
    let reply = prompts::ask(ctx, JUDGE_ROLE, prompts::JUDGE, &data).await?.checked(ctx, is_a_share).await?;
    let Advice { mut recommendation, confidence, mut reasoning } = reply.value;
    if let Some(shortfall) = shortfall(&state.findings).filter(|_| recommendation == Recommendation::Approve) {
        recommendation = Recommendation::NeedsRevision;
        reasoning = format!("The model would approve, but {shortfall}. It says: {reasoning}");
    }
    Ok(Judgement {
        recommendation,
        confidence: Some(confidence),
        reasoning: one_line(&reasoning),
        model: Some(reply.model),
    })
}

pub(crate) async fn judge(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let by_rule = |why: String| Judgement {
        recommendation: if state.overall_passed() { Recommendation::Approve } else { Recommendation::NeedsRevision },
        confidence: None,
        reasoning: format!("No model judged, so this only says whether every checker passed: {why}."),
        model: None,
    };
    let judgement = match ctx.services().models.role(JUDGE_ROLE).is_builtin() {
        true => by_rule("the trial model cannot judge".to_owned()),
        false => match ask(&ctx, &state).await {
            Err(error) if error.is_fatal() => by_rule(error.to_string()),
            other => other?,
        },
    };
    let recommendation = state.judge.insert(judgement).recommendation;
    let unreviewed = report(&ctx, &state, Outcome::NotReviewed, None, None)?;
    if state.input.skip_review {
        return Ok(Next::end(unreviewed, state));
    }
    let Output { overall_score, overall_passed, coverage, findings, judge, page, notice, .. } = unreviewed;
    let message = format!(
        "\"{}\" {}; the judge recommends: {}.",
        page.title,
        shortfall(&findings).map_or("passed".to_owned(), |shortfall| format!("did not pass ({shortfall})")),
        recommendation.to_string().replace('_', " ")
    );
    let review = Review { message, url: page.url, overall_score, overall_passed, coverage, judge, findings, notice };
    let give_up = Verdict { action: Action::Reject, note: Some(NOBODY_DECIDED.to_owned()) };
    Ok(Next::gate_with(REVIEW, review, ctx.services().gates.terms(give_up).then_execute_within(AFTER_THE_GATE), state))
}

pub(crate) async fn reviewed(ctx: Ctx, state: State, verdict: Verdict) -> StepResult<Next> {
    let status = if verdict.action == Action::Approve { Outcome::Approved } else { Outcome::Rejected };
    let gate = ctx.client().gates_of(ctx.run_id()).await?.into_iter().rfind(|gate| gate.name == "review");
    Ok(Next::end(report(&ctx, &state, status, verdict.note, gate)?, state))
}

/// The output, and its artifact.
pub(crate) fn report(
    ctx: &Ctx,
    state: &State,
    status: Outcome,
    note: Option<String>,
    gate: Option<GateVisit>,
) -> StepResult<Output> {
    let output = Output {
        status,
        overall_score: state.overall_score(),
        overall_passed: state.overall_passed(),
        coverage: state.coverage(),
        findings: state.findings.clone(),
        judge: state.judge.clone(),
        decided_automatically: gate.as_ref().is_some_and(GateVisit::is_automatic),
        decided_by: gate.and_then(|gate| gate.decided_by),
        note,
        profile: state.profile.clone(),
        page: state.page.clone(),
        notice: NOTICE.to_owned(),
    };
    ctx.artifact("validation.md", "text/markdown; charset=utf-8", report::to_markdown(&output))?;
    Ok(output)
}
