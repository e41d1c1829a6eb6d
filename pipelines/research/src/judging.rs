//! The shared judge as `research` sets it up, and a workflow that does nothing else.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Ctx, Definition, END, Error, Next, Node, Workflow};
use tidegate_models::Models;
use tidegate_pipelines::judge::{Case, Judge, JudgeKind};

use crate::{
    config::ResearchConfig,
    names::{CLAIMS_NAME, REPORT_ROLE},
    nodes::SLOW,
    prompts,
};

pub(crate) fn judge(models: &Models, kind: JudgeKind) -> Judge<'_> {
    Judge { models, kind, stand_in: REPORT_ROLE, prompt: (&prompts::PROMPTS, prompts::JUDGE), is_english: true }
}

/// Claims, each with the abstract that it is judged against.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Batch<T> {
    items: Vec<T>,
}

/// The workflow that judges `{"items": [case, …]}` with the judge of `research`, to register with an engine.
pub fn claims_workflow(models: Models, config: ResearchConfig) -> Result<Definition, Error> {
    let fact_check = async |ctx: Ctx<(Models, JudgeKind)>, cases: Batch<Case>| {
        let (models, kind) = ctx.services();
        Ok(Next::end(Batch { items: judge(models, *kind).judge(&ctx, &cases.items).await? }, cases))
    };
    Workflow::with_services(CLAIMS_NAME, 1, (models, config.judge), |cases: Batch<Case>| cases)
        .node(Node::new("fact_check"), fact_check)
        .timeout(SLOW)
        .to(END)
        .build()
}
