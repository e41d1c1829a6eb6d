//! The templates in `prompts/`.

use serde_json::{Value, json};
use tidegate_engine::{StepContext, StepResult};
use tidegate_models::{Chat, Models, Prompt, Text};

tidegate_pipelines::prompts!(
    "research":
    QUESTIONS = "questions",
    OUTLINE = "outline",
    SECTION = "section",
    JUDGE = "judge",
    CORRECT = "correct",
    STAND_ALONE = "stand_alone",
    EXPERIMENTS = "experiments",
);

/// The instructions go in the system message, and `data` alone, as JSON, in the user's: no abstract can end its own quotation.
/// Its lists of evidence are best first, and lose their end where the context is small.
pub(crate) async fn ask<'a>(
    ctx: &StepContext,
    models: &'a Models,
    role: &str,
    prompt: Prompt,
    data: &Value,
) -> StepResult<Chat<'a>> {
    let model = models.role(role);
    let instructions = models.prompts().render(ctx, &PROMPTS, prompt, json!({ "small": model.is_builtin() })).await?;
    Ok(model
        .ask(Text::json(data).may_shorten("snippets").may_shorten("sources").may_shorten("findings"))
        .system(instructions))
}
