//! The specialists, a job each.

use serde_json::json;
use tidegate_engine::{BranchResult, StepError, StepResult};

use crate::{
    nodes::VALIDATE,
    prompts::Voice,
    services::Ctx,
    state::{Assignment, Next, State, about},
};

pub(crate) async fn analyse(ctx: Ctx, job: Assignment) -> StepResult<String> {
    let mut values = about(&job.passage, job.language);
    values["cross_references"] = json!(job.cross_references);
    let sources = std::iter::once(&job.passage).chain(&job.cross_references).map(|quote| &quote.reference);
    let speaker = Voice::from(job.specialist).in_run(&ctx).await?;
    let analysis = speaker.ask(values).await?.documents(sources).wind_up_after(70).text(&ctx).await?;
    ctx.progress(format!("{} is done", job.specialist));
    Ok(analysis)
}

/// A study that lacks a module would be cached as if it were whole, so it fails. A retry asks only those who did not answer.
pub(crate) async fn gather(_: Ctx, mut state: State, analyses: Vec<BranchResult<String>>) -> StepResult<Next> {
    for (specialist, analysis) in state.specialists.iter().zip(analyses) {
        state.analyses.insert(
            *specialist,
            analysis.map_err(|error| StepError::fatal(format!("`{specialist}` gave no analysis: {error}")))?,
        );
    }
    Ok(Next::node(VALIDATE, state))
}
