//! The risk of what the specialists wrote, as a model rates it and code checks it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;

use super::{
    Ctx, EXPERT_REVIEW, Next, SYNTHESIZE, TOP,
    bible::invented_references,
    contract::{Action, Review, ReviewStatus, Risk, Verdict},
    prompts::VALIDATOR,
    state::{State, about},
};
use crate::{gates::NOBODY_DECIDED, text::one_line};

#[derive(Deserialize, JsonSchema)]
struct Validation {
    risk_level: Risk,
    #[schemars(length(max = 12))]
    alerts: Vec<String>,
}

impl State {
    pub(super) fn raise(&mut self, least: Risk, alert: String) {
        self.risk = self.risk.max(least);
        self.alerts.push(alert);
    }

    /// An alert, and a risk of at least medium, for each reference in `text` that does not exist.
    pub(super) async fn check_references(&mut self, ctx: &Ctx, author: &str, text: &str) -> StepResult<()> {
        for reference in invented_references(&self.shelf(ctx), text).await? {
            let fault =
                self.input.language.pick("cita uma referência inexistente", "cites a reference that does not exist");
            self.raise(Risk::Medium, format!("{author} {fault}: {reference}"));
        }
        Ok(())
    }
}

pub(super) async fn validate(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let language = state.input.language;
    if ctx.services().models.role(TOP).is_builtin() {
        let alert = language.pick(
            "Escrito pelo modelo de teste, que não sabe validar. Não confie neste estudo.",
            "Written by the trial model, which cannot validate. Do not rely on this study.",
        );
        (state.risk, state.alerts) = (Risk::High, vec![alert.to_owned()]);
    } else {
        let mut values = about(&state.passage, language);
        values["analyses"] = json!(state.analyses);
        (state.risk, state.alerts) =
            match VALIDATOR.ask(&ctx, values).await?.try_checked(&ctx, |_: &Validation| Ok(())).await? {
                Ok(reply) => (
                    reply.value.risk_level,
                    reply.value.alerts.iter().map(|alert| one_line(alert)).filter(|alert| !alert.is_empty()).collect(),
                ),
                Err(fault) => (
                    Risk::High,
                    vec![format!(
                        "{}: {fault}",
                        language.pick("A resposta do validador é ilegível", "The validator's answer cannot be read")
                    )],
                ),
            };
    }
    for (specialist, analysis) in state.analyses.clone() {
        state.check_references(&ctx, &specialist.to_string(), &analysis).await?;
    }
    if state.risk < Risk::High {
        return Ok(Next::node(SYNTHESIZE, state));
    }
    let review = Review {
        message: format!(
            "{}: {} {}",
            state.passage.reference,
            language.pick("risco alto.", "high risk."),
            state.alerts.first().map_or("", String::as_str)
        ),
        passage: state.passage.text.clone(),
        risk_level: state.risk,
        hitl_status: ReviewStatus::Pending,
        alerts: state.alerts.clone(),
        analyses: state.analyses.clone(),
    };
    let give_up = Verdict { action: Action::Reject, edits: None, note: Some(NOBODY_DECIDED.to_owned()) };
    Ok(Next::gate_with(EXPERT_REVIEW, review, ctx.services().config.gates.terms(give_up), state))
}
