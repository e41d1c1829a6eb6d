//! The templates in `prompts/`.

use serde_json::Value;
use tidegate_engine::StepResult;
use tidegate_models::{Chat, Prompt, Text};

use crate::services::Ctx;

tidegate_pipelines::prompts!("validate": EDITORIAL = "editorial", COMPLIANCE = "compliance", ACCURACY = "accuracy", JUDGE = "judge");

/// The instructions go in the system message, and `data` alone, as JSON, in the user's: no page can end its own quotation.
pub(crate) async fn ask<'a>(ctx: &'a Ctx, role: &str, prompt: Prompt, data: &Value) -> StepResult<Chat<'a>> {
    let models = &ctx.services().models;
    Ok(models
        .role(role)
        .ask(Text::json(data))
        .system(models.prompts().render(ctx, &PROMPTS, prompt, ()).await?)
        .temperature(0.0))
}
