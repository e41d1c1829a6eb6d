//! The study itself, and the record of how it came about.

use std::{collections::BTreeMap, fmt::Write};

use serde_json::json;
use tidegate_engine::{Commit, StepResult};
use tidegate_pipelines::markdown::{escape, inert};

use crate::{
    alerts::{self, INVENTED, TRIAL, said},
    bible::check_references,
    contract::{Output, ReasoningStep, Tokens},
    prompts::SYNTHESIZER,
    services::Ctx,
    state::{Next, State, about},
};

pub(crate) async fn synthesize(ctx: Ctx, mut state: State) -> StepResult<Commit<Next>> {
    let language = state.input.language;
    let stands = |alert: &&String| {
        alerts::is_a_doubt(alert) && !alerts::is_edited_away(alert, &state.edited, &state.specialists)
    };
    let doubts = Vec::from_iter(state.alerts.iter().filter(stands).cloned());
    let invented = state.invented_references(&ctx).await?;
    state.raise(&invented);
    let mut values = about(&state.passage, language);
    (values["analyses"], values["alerts"]) = (json!(state.analyses), json!([&doubts[..], &invented].concat()));
    (values["edited"], values["note"]) = (json!(state.edited), json!(state.reviewer_note));
    let answer = {
        let synthesizer = SYNTHESIZER.in_run(&ctx).await?;
        synthesizer.ask(values).await?.wind_up_after(150).streamed().text(&ctx).await?
    };

    // Whether a reference is mended, code can see. For the rest there is only the writer's word, and its silence is none.
    let (study, resolved) = alerts::take_resolved(&answer);
    let references = check_references(&state.shelf(&ctx), &study).await?;
    let fault = format!("{} {}", language.pick("O estudo", "The study"), said(INVENTED, language));
    let cited = Vec::from_iter(references.invented.iter().map(|reference| format!("{fault}: {reference}")));
    state.raise(&cited);
    let trial = state.alerts.iter().filter(|alert| TRIAL.contains(&alert.as_str())).cloned();
    let unresolved = doubts.into_iter().zip(1..).filter(|(_, number)| !resolved.contains(number));
    let output = Output {
        final_analysis: Some(study),
        open_alerts: trial.chain(unresolved.map(|(alert, _)| alert)).chain(cited).collect(),
        unchecked_references: references.unchecked,
        ..output(&ctx, &state).await?
    };
    ctx.artifact("study.md", "text/markdown; charset=utf-8", to_markdown(&state, &output))?;
    Ok(finish(ctx, state, output))
}

/// Ends the run with a study that may be served again.
pub(crate) fn finish(ctx: Ctx, state: State, output: Output) -> Commit<Next> {
    let Some(key) = state.replaced() else { return Next::end(output, state).into() };
    Commit::with(move |tx| {
        Box::pin(async move {
            ctx.replace_in_cache(tx, &key).await?;
            Ok(Next::end(output, state))
        })
    })
}

fn to_markdown(state: &State, output: &Output) -> String {
    let (language, mut text) = (state.input.language, format!("# {}\n\n", state.passage.reference));
    let ungrounded = language.pick(
        "Este estudo não foi fundamentado no texto: nenhuma Bíblia importada contém a passagem.",
        "This study was not grounded in the text: no imported Bible holds the passage.",
    );
    let lines = Some(state.passage.text.as_str()).filter(|text| !text.is_empty()).unwrap_or(ungrounded).lines();
    let study = inert(output.final_analysis.as_deref().unwrap_or_default());
    let _ = write!(text, "> {}\n\n{study}", Vec::from_iter(lines.map(escape)).join("\n>\n> "));
    if !output.open_alerts.is_empty() {
        let _ = write!(text, "\n## {}\n\n", language.pick("Alertas", "Alerts"));
        // A reader knows of no modules.
        text.extend(output.open_alerts.iter().map(|alert| format!("- {}\n", escape(alerts::split(alert).1))));
    }
    if !output.unchecked_references.is_empty() {
        let unchecked = language.pick(
            "Só as referências aos 66 livros da Bíblia foram conferidas. Ficam por conferir",
            "Only references to the 66 books of the Bible were checked. That leaves",
        );
        let _ = write!(text, "\n---\n\n{unchecked}: {}.\n", escape(&output.unchecked_references.join("; ")));
    }
    text
}

/// The output, less the study. Its figures come from the ledger, which a run that fails keeps too. There, a node is named by its prompt.
pub(crate) async fn output(ctx: &Ctx, state: &State) -> StepResult<Output> {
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
        outcome: state.review.into(),
        final_analysis: None,
        from_cache: false,
        run_id: ctx.run_id(),
        grounded: !state.passage.text.is_empty(),
        risk_level: state.risk,
        open_alerts: Vec::new(),
        alerts: state.alerts.clone(),
        unchecked_references: Vec::new(),
        hitl_status: state.review,
        note: state.reviewer_note.clone(),
        tokens_consumed,
        model_versions: reasoning_steps.iter().map(|step| (step.node.clone(), step.model.clone())).collect(),
        reasoning_steps,
    })
}
