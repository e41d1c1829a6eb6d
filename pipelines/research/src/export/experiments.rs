//! `experiment_plan.md`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_engine::StepResult;
use tidegate_pipelines::markdown::escape;

use crate::{names::PLAN_ROLE, prompts, services::Ctx, state::State};

const FINDINGS_SHOWN: usize = 30;

#[derive(Deserialize, JsonSchema)]
struct Experiments {
    baseline: Experiment,
    novel_approach: Experiment,
    ablation: Experiment,
}

#[derive(Deserialize, JsonSchema)]
struct Experiment {
    description: String,
    metrics: Vec<String>,
    resources: Vec<String>,
    success_criteria: Vec<String>,
}

impl Experiments {
    fn all(&self) -> [(&str, &Experiment); 3] {
        [("Baseline", &self.baseline), ("Novel approach", &self.novel_approach), ("Ablation", &self.ablation)]
    }
}

impl Experiment {
    fn lists(&self) -> [(&str, &[String]); 3] {
        [("Metrics", &self.metrics), ("Resources", &self.resources), ("Success criteria", &self.success_criteria)]
    }
}

/// The trial model stops only where its schema makes it.
fn shorten(schema: &mut Value) {
    for experiment in schema["properties"].as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        for field in experiment["properties"].as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
            let line = |most: usize| json!({ "type": "string", "minLength": 4, "maxLength": most });
            *field = if field["type"] == "array" {
                json!({ "type": "array", "items": line(70), "minItems": 1, "maxItems": 2 })
            } else {
                line(200)
            };
        }
    }
}

/// If no model gives a plan, the file says so: the report is worth having without one.
pub(super) async fn plan(ctx: &Ctx, state: &mut State) -> StepResult<String> {
    let models = &ctx.services().models;
    let is_trial = models.role(PLAN_ROLE).is_builtin();
    let findings =
        state.claims.iter().filter(|claim| claim.issue.is_none()).take(if is_trial { 3 } else { FINDINGS_SHOWN });
    let data = json!({ "question": state.input.query, "goal": state.input.research_goal, "findings": Vec::from_iter(findings.map(|claim| &claim.statement)) });
    let is_whole = |plan: &Experiments| match plan
        .all()
        .iter()
        .flat_map(|(_, experiment)| experiment.lists())
        .find(|(_, list)| list.is_empty())
    {
        Some((name, _)) => Err(format!("an experiment has no {}", name.to_lowercase())),
        None => Ok(()),
    };
    let mut chat = prompts::ask(ctx, models, PLAN_ROLE, prompts::EXPERIMENTS, &data).await?;
    if is_trial {
        chat = chat.narrow_schema(shorten);
    }
    let mut text = format!("# Experiment plan: {}\n\n", escape(&state.input.query));
    match chat.try_checked(ctx, is_whole).await? {
        Ok(reply) => {
            text += "This is a model's proposal. Unlike the report, it was not checked against the sources.\n";
            for (name, experiment) in reply.value.all() {
                text += &format!("\n## {name}\n\n{}\n", escape(&experiment.description));
                for (name, list) in experiment.lists() {
                    text += &format!(
                        "\n### {name}\n\n{}",
                        String::from_iter(list.iter().map(|item| format!("- {}\n", escape(item))))
                    );
                }
            }
        }
        Err(fault) => {
            text += &format!("There is no plan: {}\n", escape(&fault));
            state.warn(ctx, format!("There is no experiment plan: {fault}"));
        }
    }
    Ok(text)
}
