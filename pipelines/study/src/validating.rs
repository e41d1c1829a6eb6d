//! The risk of what the specialists wrote, as a model rates it and code checks it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_pipelines::text::one_line;

use crate::{
    alerts::{INVENTED, TRIAL, UNREADABLE, said},
    bible::check_references,
    contract::{Risk, Specialist},
    nodes::SYNTHESIZE,
    prompts::VALIDATOR,
    review,
    services::Ctx,
    state::{Next, State, about},
};

#[derive(Deserialize, JsonSchema)]
struct Validation {
    risk_level: Risk,
    #[schemars(with = "Vec<Doubt>")]
    alerts: Vec<Raised>,
}

#[derive(Deserialize, JsonSchema)]
struct Doubt {
    module: Option<String>,
    problem: String,
}

/// A model that is not held to the schema may give a sentence, which is as good.
#[derive(Deserialize)]
#[serde(untagged, expecting = "an alert with `module` and `problem`")]
enum Raised {
    Doubt(Doubt),
    Sentence(String),
}

impl Raised {
    fn into_alert(self) -> String {
        one_line(&match self {
            Self::Doubt(Doubt { module: Some(module), problem }) if !module.trim().is_empty() => {
                format!("{}: {problem}", Specialist::called(&module).map_or(module, |known| known.to_string()))
            }
            Self::Doubt(Doubt { problem: sentence, .. }) | Self::Sentence(sentence) => sentence,
        })
    }
}

impl State {
    /// An alert for each reference that does not exist in the analyses as they stand.
    pub(super) async fn invented_references(&self, ctx: &Ctx) -> StepResult<Vec<String>> {
        let (mut alerts, fault) = (Vec::new(), said(INVENTED, self.input.language));
        for (specialist, analysis) in &self.analyses {
            let invented = check_references(&self.shelf(ctx), analysis).await?.invented;
            alerts.extend(invented.iter().map(|reference| format!("{specialist} {fault}: {reference}")));
        }
        Ok(alerts)
    }

    /// Records those of code's `alerts` that are new. Any lifts the risk to at least medium.
    pub(super) fn raise(&mut self, alerts: &[String]) {
        for alert in alerts {
            self.risk = self.risk.max(Risk::Medium);
            self.alerts.extend((!self.alerts.contains(alert)).then(|| alert.clone()));
        }
    }
}

pub(crate) async fn validate(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let language = state.input.language;
    let validator = VALIDATOR.in_run(&ctx).await?;
    if validator.model().is_builtin() {
        (state.risk, state.alerts) = (Risk::High, vec![said(TRIAL, language).to_owned()]);
    } else {
        let mut values = about(&state.passage, language);
        values["analyses"] = json!(state.analyses);
        (state.risk, state.alerts) =
            match validator.ask(values).await?.try_checked(&ctx, |_: &Validation| Ok(())).await? {
                Ok(reply) => (
                    reply.value.risk_level,
                    reply.value.alerts.into_iter().map(Raised::into_alert).filter(|alert| !alert.is_empty()).collect(),
                ),
                Err(fault) => (Risk::High, vec![format!("{}: {fault}", said(UNREADABLE, language))]),
            };
    }
    let invented = state.invented_references(&ctx).await?;
    state.raise(&invented);
    if state.risk < Risk::High && !state.input.review {
        return Ok(Next::node(SYNTHESIZE, state));
    }
    Ok(review::ask(&ctx, state))
}
