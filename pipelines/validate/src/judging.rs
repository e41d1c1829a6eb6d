//! The findings beside the page's past, and the judge's advice.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{Commit, StepResult};
use tidegate_pipelines::text::one_line;

use crate::{
    comparing,
    contract::{Judgement, Recommendation},
    history::{self, Issues},
    locating::seen,
    names::JUDGE_ROLE,
    prompts, report, reviewing,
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
    let Advice { recommendation, confidence, reasoning } = reply.value;
    let (confidence, reasoning, model) = (Some(confidence), one_line(&reasoning), Some(reply.model));
    let mut judgement = Judgement { recommendation, confidence, reasoning, model, is_outdated: false };
    judgement.hold_to(&state.findings);
    Ok(judgement)
}

/// Applies the page's dismissals and compares with its last check. Returns what the next check is compared with.
async fn recall(ctx: &Ctx, state: &mut State) -> StepResult<Issues> {
    // Recorded, so that a second attempt asks the judge the same, and a backtest sees the past that its original saw.
    let (earlier, dismissals) = ctx.once_per_run("history", history::read(ctx, &state.page_key())).await?;
    let (seen, profile) = (seen(state), state.profile(ctx)?);
    comparing::identify(&mut state.findings, &seen);
    comparing::apply(&dismissals, &mut state.findings, profile);
    let (changes, to_keep) = comparing::compare(earlier, &mut state.findings, &seen);
    (state.changes, state.dismissals) = (changes, dismissals);
    Ok(to_keep)
}

pub(crate) async fn judge(ctx: Ctx, mut state: State) -> StepResult<Commit<Next>> {
    let issues = recall(&ctx, &mut state).await?;
    let by_rule = |why: String| Judgement {
        recommendation: if state.overall_passed() { Recommendation::Approve } else { Recommendation::NeedsRevision },
        confidence: None,
        reasoning: format!("No model judged, so this only says whether every checker passed: {why}."),
        model: None,
        is_outdated: false,
    };
    let judgement = match ctx.services().models.role(JUDGE_ROLE).is_builtin() {
        true => by_rule("the trial model cannot judge".to_owned()),
        false => match ask(&ctx, &state).await {
            Err(error) if error.is_fatal() => by_rule(error.to_string()),
            other => other?,
        },
    };
    state.judge = Some(judgement);
    let unreviewed = report::write(&ctx, &state, None)?;
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            history::keep_check(tx, &ctx, &state.page_key(), &issues).await?;
            Ok(if state.input.skip_review {
                Next::end(unreviewed, state)
            } else {
                reviewing::ask(&ctx, state, unreviewed)
            })
        })
    }))
}
