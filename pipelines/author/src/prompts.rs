//! The templates in `prompts/`.

use serde_json::Value;
use tidegate_engine::StepResult;
use tidegate_models::{Prompt, Text};

use crate::services::Ctx;

tidegate_pipelines::prompts!(
    "author":
    SUMMARY = "summary",
    SYNTHESIS = "synthesis",
    OUTLINE = "outline",
    WRITER = "writer",
    SECTION = "section",
    META = "meta_description",
    RETITLE = "retitle",
    JUDGE = "judge",
    CORRECT = "correct"
);

pub(crate) async fn render(ctx: &Ctx, prompt: Prompt, values: Value) -> StepResult<Text> {
    ctx.services().models.prompts().render(ctx, &PROMPTS, prompt, values).await
}
