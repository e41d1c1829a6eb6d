//! The checkers, a job each. What code can decide, code decides; a model only adds issues that quote the page.

mod accuracy;
mod asking;
mod compliance;
mod editorial;
mod markup;

use serde_json::Value;
use tidegate_engine::{BranchResult, OrFatal, StepResult, json::decode};

use super::{
    CHECK, Ctx, JUDGE, Next,
    finding::{Checker, Finding, Status},
    state::State,
};

pub(super) async fn triage(ctx: Ctx, mut state: State) -> StepResult<Next> {
    state.checkers = vec![Checker::Metadata, Checker::Editorial, Checker::Compliance, Checker::Accuracy];
    let (paths, asked) =
        (&state.profile(&ctx)?.empty_tag_paths, state.input.url.as_ref().and_then(|url| url.trim().parse().ok()));
    if paths.hold(state.url().as_ref()) || paths.hold(asked.as_ref()) {
        state.checkers.push(Checker::EmptyTag);
    }
    Ok(Next::fan_out(CHECK, state.checkers.clone(), state))
}

/// Each reads the page from the run's state, and so no copy of it is stored for each.
pub(super) async fn check(ctx: Ctx, checker: Checker) -> StepResult<Finding> {
    let state: State = decode("state", &Value::Object(ctx.client().state(ctx.run_id(), None).await?)).or_fatal()?;
    let profile = state.profile(&ctx)?;
    let finding = match checker {
        Checker::Metadata => markup::metadata(&state, profile),
        Checker::EmptyTag => markup::empty_tags(&state, profile),
        Checker::Editorial => editorial::check(&ctx, &state, profile).await?,
        Checker::Compliance => compliance::check(&ctx, &state, profile).await?,
        Checker::Accuracy => accuracy::check(&ctx, &state, profile).await?,
    };
    announce(&ctx, &finding)?;
    Ok(finding)
}

pub(super) async fn aggregate(ctx: Ctx, mut state: State, findings: Vec<BranchResult<Finding>>) -> StepResult<Next> {
    for (checker, finding) in state.checkers.iter().zip(findings) {
        let finding = state
            .findings
            .push_mut(finding.unwrap_or_else(|error| Finding::unscored(*checker, Status::Error, error.message)));
        if finding.status == Status::Error {
            announce(&ctx, finding)?;
        }
    }
    Ok(Next::node(JUDGE, state))
}

fn announce(ctx: &Ctx, finding: &Finding) -> StepResult<()> {
    let score =
        finding.score.map(|score| format!(" at {score}, with {} issue(s)", finding.issues.len())).unwrap_or_default();
    ctx.progress_with(format!("{}: {}{score}", finding.agent, finding.status), finding)
}
