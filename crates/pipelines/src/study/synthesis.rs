//! The study itself, and the record of how it came about.

use std::{collections::BTreeMap, fmt::Write};

use serde_json::json;
use tidegate_engine::StepResult;

use super::{
    Ctx, Next,
    contract::{Output, ReasoningStep, ReviewStatus, Tokens},
    prompts::SYNTHESIZER,
    state::{State, about},
};
use crate::markdown::{escape, inert};

pub(super) async fn synthesize(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let mut values = about(&state.passage, state.input.language);
    // After an edit, the alerts are about a text that is gone.
    let alerts = Some(&state.alerts).filter(|_| state.review != Some(ReviewStatus::Edited));
    (values["analyses"], values["alerts"], values["note"]) =
        (json!(state.analyses), json!(alerts), json!(state.reviewer_note));
    let study = SYNTHESIZER.ask(&ctx, values).await?.wind_up_after(150).streamed().text(&ctx).await?;
    state.check_references(&ctx, "synthesize", &study).await?;
    ctx.artifact("study.md", "text/markdown; charset=utf-8", to_markdown(&state, &study))?;
    Ok(Next::end(output(&ctx, &state, Some(study)).await?, state))
}

fn to_markdown(state: &State, study: &str) -> String {
    let (language, mut text) = (state.input.language, format!("# {}\n\n", state.passage.reference));
    let ungrounded = language.pick(
        "Este estudo não foi fundamentado no texto: nenhuma Bíblia importada contém a passagem.",
        "This study was not grounded in the text: no imported Bible holds the passage.",
    );
    let lines = Some(state.passage.text.as_str()).filter(|text| !text.is_empty()).unwrap_or(ungrounded).lines();
    let _ = write!(text, "> {}\n\n{}", Vec::from_iter(lines.map(escape)).join("\n>\n> "), inert(study));
    if !state.alerts.is_empty() {
        let heading = if state.review.is_some() {
            language.pick("Alertas vistos na revisão", "Alerts seen in review")
        } else {
            language.pick("Alertas", "Alerts")
        };
        let _ = write!(text, "\n## {heading}\n\n");
        text.extend(state.alerts.iter().map(|alert| format!("- {}\n", escape(alert))));
    }
    text
}

/// Its figures come from the ledger, which a run that fails keeps too. There, a node is named by its prompt.
pub(super) async fn output(ctx: &Ctx, state: &State, final_analysis: Option<String>) -> StepResult<Output> {
    let (mut tokens_consumed, mut reasoning_steps): (BTreeMap<String, Tokens>, Vec<ReasoningStep>) = Default::default();
    for call in ctx.client().all_calls(ctx.run_id()).await? {
        let prompt = |field: &str| {
            call.detail["prompts"][0][field].as_str().unwrap_or_default().trim_start_matches("study/").to_owned()
        };
        let (sum, tokens) = (
            tokens_consumed.entry(prompt("name")).or_default(),
            Tokens { input: call.input_tokens, output: call.output_tokens },
        );
        (sum.input, sum.output) = (sum.input + tokens.input, sum.output + tokens.output);
        if call.detail.get("error").is_none() {
            let (node, prompt_commit_hash) = (prompt("name"), prompt("hash"));
            reasoning_steps.push(ReasoningStep {
                node,
                model: call.service,
                tokens,
                duration_ms: call.duration_ms.unwrap_or_default(),
                prompt_commit_hash,
            });
        }
    }
    Ok(Output {
        passage: state.passage.reference.clone(),
        final_analysis,
        from_cache: false,
        run_id: ctx.run_id(),
        grounded: !state.passage.text.is_empty(),
        risk_level: state.risk,
        alerts: state.alerts.clone(),
        hitl_status: state.review,
        tokens_consumed,
        model_versions: reasoning_steps.iter().map(|step| (step.node.clone(), step.model.clone())).collect(),
        reasoning_steps,
    })
}
