//! The one door to chat models.

mod failure;
mod hosted;
mod providers;
mod typed;

use std::sync::{Arc, Once};

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tidegate_engine::{OrFatal, StepContext, StepError, StepResult, Usage};

pub(crate) use providers::Roles;

use crate::{Error, builtin::BuiltIn};
use hosted::Hosted;

/// A typed answer that cannot be read is asked for again this many times.
const CORRECTIONS: usize = 2;

/// A chat model: a provider's, or the built-in one.
pub struct ChatModel {
    name: String,
    backend: Backend,
    /// What to tell the user when a model that they did not choose is first used.
    notice: Option<(Once, String)>,
}

enum Backend {
    Hosted(Box<Hosted>),
    BuiltIn(Arc<BuiltIn>),
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Request {
    pub messages: Vec<Message>,
    pub temperature: Option<f64>,
    /// The strict JSON Schema of a typed answer.
    pub schema: Option<Value>,
    pub wind_up_after_words: Option<usize>,
    #[serde(skip)]
    pub stream: bool,
}

/// What a backend returns. A call that failed may still have used tokens.
pub(crate) struct Answer {
    pub text: StepResult<String>,
    pub usage: Option<Usage>,
}

impl ChatModel {
    /// Its name, as `provider/model`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is the small model in this process, for which a pipeline should keep prompts short.
    pub fn is_builtin(&self) -> bool {
        matches!(self.backend, Backend::BuiltIn(_))
    }

    /// Checks that the model can be called, and downloads it if it is built in. Costs nothing.
    pub async fn prepare(&self) -> Result<(), Error> {
        if let Some((once, notice)) = &self.notice {
            once.call_once(|| tracing::warn!("{notice}"));
        }
        match &self.backend {
            Backend::Hosted(hosted) => hosted.check_key(),
            Backend::BuiltIn(builtin) => builtin.files().await.map(drop),
        }
    }

    /// Begins a call whose user message is `prompt`.
    pub fn ask(&self, prompt: impl Into<String>) -> Chat<'_> {
        Chat {
            model: self,
            request: Request { messages: vec![Message { role: "user", content: prompt.into() }], ..Request::default() },
        }
    }

    /// The answer on record for this step, or else a new one, which is recorded before it is returned.
    async fn answer(&self, ctx: &StepContext, request: &Request) -> StepResult<String> {
        let key = format!("chat:{}", hex::encode(Sha256::digest(serde_json::to_vec(request).or_fatal()?)));
        let mut was_asked = false;
        let ask = async {
            was_asked = true;
            self.prepare().await.map_err(Error::in_step)?;
            let Answer { text, usage } = match &self.backend {
                Backend::Hosted(hosted) => hosted.answer(ctx, request).await,
                Backend::BuiltIn(builtin) => builtin.answer(ctx, request).await,
            };
            if let Some(mut usage) = usage {
                usage.service.clone_from(&self.name);
                ctx.record_usage(usage).await?;
            }
            let text = text?.trim().to_owned();
            if text.is_empty() {
                return Err(StepError::retryable(format!("{} gave an empty answer", self.name)));
            }
            Ok(text)
        };
        let text: String = ctx.once_each(&key, ask).await?;
        if request.stream && !was_asked {
            // Watchers dropped what the failed attempt streamed.
            ctx.token(&text);
        }
        Ok(text)
    }
}

/// One call to a [`ChatModel`], being put together.
#[must_use]
pub struct Chat<'a> {
    model: &'a ChatModel,
    request: Request,
}

impl Chat<'_> {
    /// Puts a system prompt first.
    pub fn system(mut self, prompt: impl Into<String>) -> Self {
        self.request.messages.insert(0, Message { role: "system", content: prompt.into() });
        self
    }

    /// Replaces the model's own default temperature.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.request.temperature = Some(temperature);
        self
    }

    /// Streams the answer to whoever watches the run.
    pub fn streamed(mut self) -> Self {
        self.request.stream = true;
        self
    }

    /// Makes the built-in model, which does not keep to a length that it is told, write paragraphs and stop at
    /// the first end of a sentence after `words` words. Other models get their length from the prompt alone.
    pub fn wind_up_after(mut self, words: usize) -> Self {
        self.request.wind_up_after_words = Some(words);
        self
    }

    /// The answer as text. A refusal, an empty answer and one that was cut off are errors.
    pub async fn text(self, ctx: &StepContext) -> StepResult<String> {
        self.model.answer(ctx, &self.request).await
    }

    /// The answer as a `T`, which must be a struct. Its JSON Schema goes with the request, and an
    /// answer that does not fit is asked for again twice, with the fault named.
    pub async fn typed<T: DeserializeOwned + JsonSchema>(mut self, ctx: &StepContext) -> StepResult<T> {
        self.request.schema = Some(typed::strict_schema::<T>());
        let mut corrections_left = CORRECTIONS;
        loop {
            let answer = self.model.answer(ctx, &self.request).await?;
            let fault = match typed::read(&answer) {
                Ok(value) => return Ok(value),
                Err(fault) => fault,
            };
            if corrections_left == 0 {
                return Err(StepError::fatal(format!(
                    "{} gave {} answers that do not fit the JSON Schema (the last: {fault}); use a model that supports structured output",
                    self.model.name,
                    CORRECTIONS + 1
                )));
            }
            corrections_left -= 1;
            let correction =
                format!("That answer cannot be used ({fault}). Answer again, with only JSON that fits the schema.");
            self.request.messages.extend([
                Message { role: "assistant", content: answer },
                Message { role: "user", content: correction },
            ]);
        }
    }
}
