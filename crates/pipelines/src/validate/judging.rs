//! The judge's advice, and the person's decision.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;

use super::{
    AFTER_THE_GATE, Ctx, JUDGE_ROLE, Next, REVIEW,
    contract::{Action, Judgement, NOTICE, Outcome, Output, Recommendation, Review, Verdict},
    prompts, report,
    state::State,
};
use crate::{gates::NOBODY_DECIDED, text::one_line};

/// After this many attempts, the findings go to the reviewer without a model's advice.
const ATTEMPTS: u32 = 2;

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
    let Advice { recommendation, confidence, reasoning } = reply.value;
    Ok(Judgement {
        recommendation,
        confidence: Some(confidence),
        reasoning: one_line(&reasoning),
        model: Some(reply.model),
    })
}

pub(super) async fn judge(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let by_rule = |why: String| Judgement {
        recommendation: if state.overall_passed() { Recommendation::Approve } else { Recommendation::NeedsRevision },
        confidence: None,
        reasoning: format!("No model judged, so this only says whether every checker passed: {why}."),
        model: None,
    };
    let judgement = match ctx.services().models.role(JUDGE_ROLE).is_builtin() {
        true => by_rule("the trial model cannot judge".to_owned()),
        false => match ask(&ctx, &state).await {
            Err(error) if error.is_fatal() || error.is_retryable() && ctx.failures() + 1 >= ATTEMPTS => {
                by_rule(error.to_string())
            }
            other => other?,
        },
    };
    let recommendation = state.judge.insert(judgement).recommendation;
    let unreviewed = report(&ctx, &state, Outcome::NotReviewed, None)?;
    if state.input.skip_review {
        return Ok(Next::end(unreviewed, state));
    }
    let Output { overall_score, overall_passed, findings, judge, page, .. } = unreviewed;
    let message = format!(
        "\"{}\" {}; the judge recommends: {}.",
        page.title,
        if overall_passed { "passed" } else { "did not pass" },
        recommendation.to_string().replace('_', " ")
    );
    let review = Review { message, url: page.url, overall_score, overall_passed, judge, findings, notice: NOTICE };
    let give_up = Verdict { action: Action::Reject, note: Some(NOBODY_DECIDED.to_owned()) };
    Ok(Next::gate_with(REVIEW, review, ctx.services().gates.terms(give_up).then_execute_within(AFTER_THE_GATE), state))
}

pub(super) async fn reviewed(ctx: Ctx, state: State, verdict: Verdict) -> StepResult<Next> {
    let status = if verdict.action == Action::Approve { Outcome::Approved } else { Outcome::Rejected };
    Ok(Next::end(report(&ctx, &state, status, verdict.note)?, state))
}

/// The output, and its artifact.
fn report(ctx: &Ctx, state: &State, status: Outcome, note: Option<String>) -> StepResult<Output> {
    let output = Output {
        status,
        overall_score: state.overall_score(),
        overall_passed: state.overall_passed(),
        findings: state.findings.clone(),
        judge: state.judge.clone(),
        note,
        profile: state.profile.clone(),
        page: state.page.clone(),
        notice: NOTICE.to_owned(),
    };
    ctx.artifact("validation.md", "text/markdown; charset=utf-8", report::to_markdown(&output))?;
    Ok(output)
}
