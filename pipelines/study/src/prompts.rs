//! The templates in `prompts/`, each with its tier and temperature, unless it asks for a model that the config allows.

use serde_json::{Value, json};
use tidegate_engine::StepResult;
use tidegate_models::{Chat, ChatModel, Models, Prompt, PromptVersion};

use crate::{
    contract::Specialist,
    names::{FLASH, LITE, TOP},
    services::Ctx,
};

tidegate_pipelines::prompts!(
    "study":
    INTERTEXTUAL = "intertextual",
    PANORAMA = "panorama",
    LEXICAL = "lexical",
    HISTORICAL = "historical",
    VALIDATE = "validate",
    SYNTHESIZE = "synthesize",
);

/// A prompt, a tier and a temperature.
pub(crate) struct Voice(Prompt, &'static str, f64);

pub(crate) const VALIDATOR: Voice = Voice(VALIDATE, TOP, 0.1);
pub(crate) const SYNTHESIZER: Voice = Voice(SYNTHESIZE, TOP, 0.4);

impl From<Specialist> for Voice {
    fn from(specialist: Specialist) -> Self {
        match specialist {
            Specialist::Intertextual => Self(INTERTEXTUAL, LITE, 0.2),
            Specialist::Panorama => Self(PANORAMA, FLASH, 0.2),
            Specialist::Historical => Self(HISTORICAL, FLASH, 0.2),
            Specialist::Lexical => Self(LEXICAL, FLASH, 0.1),
        }
    }
}

/// A voice as one run has it.
pub(crate) struct Speaker<'a> {
    ctx: &'a Ctx,
    voice: Voice,
    /// The tier's models, led by the one that the prompt asks for.
    wished: Option<ChatModel>,
}

impl Voice {
    pub async fn in_run(mut self, ctx: &Ctx) -> StepResult<Speaker<'_>> {
        let (Self(prompt, tier, temperature), models) = (&mut self, &ctx.services().models);
        let wish = models.prompts().pin(ctx, &PROMPTS).await?.get(prompt.name()).and_then(PromptVersion::wish);
        let wished = wish.as_ref().and_then(|wish| models.preferring(tier, &wish.model));
        match (wish, &wished) {
            (Some(wish), Some(_)) => *temperature = wish.temperature.unwrap_or(*temperature),
            (Some(wish), None) => ctx.progress(format!(
                "The prompt `{}` asks for {}, which the config does not name, so the tier `{tier}` answers. \
                 To allow that model, put it in any tier under `[models.tiers]`",
                prompt.name(),
                wish.model
            )),
            (None, _) => {}
        }
        Ok(Speaker { ctx, voice: self, wished })
    }
}

impl Speaker<'_> {
    pub fn model(&self) -> &ChatModel {
        self.wished.as_ref().unwrap_or_else(|| self.ctx.services().models.role(self.voice.1))
    }

    pub async fn ask(&self, values: Value) -> StepResult<Chat<'_>> {
        let Voice(prompt, _, temperature) = self.voice;
        let text = self.ctx.services().models.prompts().render(self.ctx, &PROMPTS, prompt, values).await?;
        Ok(self.model().ask(text).temperature(temperature))
    }
}

/// What of a prompt a study depends on: its text, and which model its wish leads to.
pub(crate) fn fingerprint(models: &Models, version: &PromptVersion) -> Value {
    let wished = version.wish().and_then(|wish| models.preferring(TOP, &wish.model));
    json!([version.hash, wished.as_ref().map(ChatModel::name)])
}
