//! The templates in `prompts/`.

use serde_json::Value;
use tidegate_engine::StepResult;
use tidegate_models::{Prompt, PromptSet, Text};

use super::{Ctx, NAME};

macro_rules! prompts {
    ($($constant:ident = $file:literal),+ $(,)?) => {
        $(pub(super) const $constant: Prompt = Prompt::new(concat!("author/", $file), include_str!(concat!("prompts/", $file, ".j2")));)+

        /// Every prompt of `author`.
        pub const PROMPTS: PromptSet = PromptSet::new(NAME, &[$($constant),+]);
    };
}

prompts!(
    SUMMARY = "summary",
    SYNTHESIS = "synthesis",
    OUTLINE = "outline",
    WRITER = "writer",
    SECTION = "section",
    META = "meta_description"
);

pub(super) async fn render(ctx: &Ctx, prompt: Prompt, values: Value) -> StepResult<Text> {
    ctx.services().models.prompts().render(ctx, &PROMPTS, prompt, values).await
}
