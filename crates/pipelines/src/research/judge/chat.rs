//! A chat model as the judge. Its verdict counts only with a quotation that is really there.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{StepContext, StepError, StepResult};
use tidegate_models::Models;

use super::{Case, Judgement, Verdict};
use crate::{
    research::{FACT_CHECK_ROLE, prompts},
    text::{count_words, one_line, quotable},
};

/// Fewer words are in any text.
const SHORTEST_QUOTE: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    quote: String,
    verdict: Verdict,
    confidence: f64,
}

pub(super) async fn judge(ctx: &StepContext, models: &Models, case: &Case) -> StepResult<Judgement> {
    if models.role(FACT_CHECK_ROLE).is_builtin() {
        return Err(StepError::fatal(
            "the trial model cannot judge claims; set TIDEGATE_MODEL, or take `judge` out of [research]",
        ));
    }
    let is_quoted = |ruling: &Ruling| {
        let quote = quotable(&ruling.quote);
        let is_there = count_words(&quote) >= SHORTEST_QUOTE
            && quotable(&case.evidence).contains(quote.trim_matches(['.', '…', ' ']));
        if is_there || ruling.verdict == Verdict::Insufficient {
            Ok(())
        } else {
            Err("`quote` is not in the evidence, word for word".to_owned())
        }
    };
    let data = json!({ "claim": case.claim, "title": case.title, "evidence": case.evidence });
    let chat = prompts::ask(ctx, models, FACT_CHECK_ROLE, prompts::JUDGE, &data).await?.temperature(0.0);
    Ok(match chat.try_checked(ctx, is_quoted).await? {
        Ok(reply) => {
            let Ruling { quote, verdict, confidence } = reply.value;
            let evidence = if verdict == Verdict::Insufficient { String::new() } else { one_line(&quote) };
            case.with_numbers_checked(Judgement { verdict, score: confidence.clamp(0.0, 1.0), evidence, note: None })
        }
        Err(fault) => {
            Judgement { verdict: Verdict::Insufficient, score: 0.0, evidence: String::new(), note: Some(fault) }
        }
    })
}
