//! Whether evidence bears a claim out.

mod chat;
mod inference;
mod numbers;

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Ctx, Definition, END, Error, Next, Node, StepContext, StepResult, Workflow};
use tidegate_models::Models;

pub use inference::judge_by_inference;

use super::{CLAIMS_NAME, JudgeKind, ResearchConfig, SLOW};
use crate::text::sha256;

/// Each batch is recorded, so a takeover repeats no more than one.
const CASES_PER_BATCH: usize = 32;
const CALLS_AT_ONCE: usize = 4;

/// A claim, and the text that is said to bear it out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Case {
    /// One sentence.
    pub claim: String,
    /// The title of the evidence.
    #[serde(default)]
    pub title: String,
    /// An abstract, or any short passage.
    #[serde(rename = "abstract")]
    pub evidence: String,
}

/// How evidence bears on a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The claim follows from it.
    Supported,
    /// It says otherwise.
    Contradicted,
    /// It does not settle the claim.
    Insufficient,
}

/// A verdict, and what it rests on.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// How sure the judge is of the verdict, from 0 to 1. It is no calibrated probability.
    pub score: f64,
    /// The sentences that were judged by.
    pub evidence: String,
    /// Why code overruled the model, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Case {
    /// A case.
    pub fn new(claim: &str, title: &str, evidence: &str) -> Self {
        Self { claim: claim.to_owned(), title: title.to_owned(), evidence: evidence.to_owned() }
    }

    /// A claim with a number that its source lacks is never supported. If the passage that would
    /// support it gives other numbers, it is contradicted.
    fn with_numbers_checked(&self, judged: Judgement) -> Judgement {
        match numbers::first_missing(&self.claim, &format!("{}. {}", self.title, self.evidence)) {
            Some(number) if judged.verdict == Verdict::Supported => Judgement {
                verdict: if numbers::has_any(&judged.evidence) { Verdict::Contradicted } else { Verdict::Insufficient },
                score: 1.0,
                note: Some(format!("{number} is not in the source")),
                ..judged
            },
            _ => judged,
        }
    }
}

pub(super) async fn judge(
    ctx: &StepContext,
    models: &Models,
    kind: JudgeKind,
    cases: &[Case],
) -> StepResult<Vec<Judgement>> {
    if kind == JudgeKind::Chat {
        // Every call is left to finish, even after one has failed, so that what was paid for is recorded.
        let calls = Vec::from_iter(cases.iter().map(|case| chat::judge(ctx, models, case)));
        return stream::iter(calls).buffered(CALLS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect();
    }
    let mut judgements = Vec::new();
    for batch in cases.chunks(CASES_PER_BATCH) {
        let work = async { judge_by_inference(models, batch).await.map_err(tidegate_models::Error::in_step) };
        judgements.append(&mut ctx.once(&sha256(&serde_json::to_string(batch)?), work).await?);
    }
    Ok(judgements)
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
        Ok(Next::end(Batch { items: judge(&ctx, models, *kind, &cases.items).await? }, cases))
    };
    Workflow::with_services(CLAIMS_NAME, 1, (models, config.judge), |cases: Batch<Case>| cases)
        .node(Node::new("fact_check"), fact_check)
        .timeout(SLOW)
        .to(END)
        .build()
}
