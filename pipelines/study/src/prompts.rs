//! The templates in `prompts/`, each with its tier and temperature.

use serde_json::Value;
use tidegate_engine::StepResult;
use tidegate_models::{Chat, Prompt};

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

impl Voice {
    pub async fn ask<'a>(&self, ctx: &'a Ctx, values: Value) -> StepResult<Chat<'a>> {
        let (Self(prompt, tier, temperature), models) = (self, &ctx.services().models);
        Ok(models
            .role(tier)
            .ask(models.prompts().render(ctx, &PROMPTS, *prompt, values).await?)
            .temperature(*temperature))
    }
}
