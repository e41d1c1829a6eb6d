//! A small chat model that runs in this process, for when no provider is set.

mod generator;
mod grammar;
mod sampler;
mod vocabulary;

use std::{path::PathBuf, sync::Arc};

use tidegate_engine::StepContext;
use tokio::sync::Mutex;

use crate::{
    embedder::off_thread,
    error::Error,
    exchange::{failure::Failure, message::Message, received::Received, request::Request},
    facts::{ModelFacts, Tokens},
    hub::Source,
};
use generator::{Ending, Generation, Generator};

pub(crate) fn facts() -> ModelFacts {
    ModelFacts {
        input_price: Some(0.0),
        output_price: Some(0.0),
        context_tokens: Some(tidegate_encoder::llama::LONGEST_CONTEXT as u32),
        max_output_tokens: Some(768),
        efforts: Some(Vec::new()),
        takes_tools: Some(false),
        ..ModelFacts::default()
    }
}

pub(crate) struct BuiltIn {
    name: String,
    pub source: Source,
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

    pub async fn answer(
        &self,
        ctx: &StepContext,
        request: &Request,
        received: &mut Received,
    ) -> Result<Message, Failure> {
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
        received.count_as_free();
        let Generation { text, ending, input_tokens, output_tokens } =
            generated.await.map_err(|error| Failure::unusable(error.to_string()))?;
        (received.counted, received.text) = (Some(Tokens::plain(input_tokens, output_tokens)), text);
        match ending {
            Ending::Finished => Ok(Message::assistant(received.text.trim())),
            // The next attempt draws another answer, at no cost.
            Ending::CutOff => {
                Err(Failure::bad_answer("the built-in model did not come to an end; a larger model would".to_owned()))
            }
        }
    }
}
