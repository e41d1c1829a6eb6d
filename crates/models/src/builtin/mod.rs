//! A small chat model that runs in this process, for when no provider is set.

mod generator;
mod llama;
mod sampler;
mod vocabulary;

use std::{path::PathBuf, sync::Arc};

use tidegate_engine::{StepContext, StepError, Usage};
use tokio::sync::Mutex;

use crate::{
    Error,
    chat::{Answer, Request},
    embedder::off_thread,
    hub::Source,
};
use generator::{Ending, Generator};

pub(crate) struct BuiltIn {
    name: String,
    source: Source,
    /// One call uses every core, so calls take turns.
    generator: Arc<Mutex<Option<Generator>>>,
}

pub(crate) struct Files {
    config: PathBuf,
    tokenizer: PathBuf,
    tokenizer_config: PathBuf,
    weights: PathBuf,
}

impl BuiltIn {
    pub fn new(name: &str) -> Result<Self, Error> {
        Ok(Self { name: name.to_owned(), source: Source::parse(name)?, generator: Arc::default() })
    }

    pub async fn files(&self) -> Result<Files, Error> {
        Ok(Files {
            config: self.source.file("config.json").await?,
            tokenizer: self.source.file("tokenizer.json").await?,
            tokenizer_config: self.source.file("tokenizer_config.json").await?,
            weights: self.source.file("model.safetensors").await?,
        })
    }

    pub async fn answer(&self, ctx: &StepContext, request: &Request) -> Answer {
        let generated = async {
            let files = self.files().await?;
            let mut slot = self.generator.clone().lock_owned().await;
            let (ctx, request) = (ctx.clone(), request.clone());
            off_thread(&self.name, move || {
                let generator = match &mut *slot {
                    Some(generator) => generator,
                    empty => empty.insert(Generator::load(&files)?),
                };
                // The same question gets the same answer, but a retry must not repeat a failure.
                generator.generate(
                    &request,
                    ctx.attempt().into(),
                    || ctx.cancellation().is_cancelled(),
                    |text| {
                        if request.stream {
                            ctx.token(text);
                        }
                    },
                )
            })
            .await
        };
        let generation = match generated.await {
            Ok(generation) => generation,
            Err(error) => return Answer { text: Err(error.in_step()), usage: None },
        };
        let mut usage = Usage::default();
        (usage.input_tokens, usage.output_tokens, usage.cost_usd) =
            (generation.input_tokens, generation.output_tokens, Some(0.0));
        let text = match generation.ending {
            Ending::Finished => Ok(generation.text),
            Ending::CutOff => {
                Err(StepError::retryable("the built-in model did not come to an end; a larger model would"))
            }
        };
        Answer { text, usage: Some(usage) }
    }
}
