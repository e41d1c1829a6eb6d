//! The one door to chat models.

pub(crate) mod failure;
mod fitting;
mod gateway;
mod hosted;
mod roles;
mod typed;

use std::{sync::Once, time::Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tidegate_engine::{OrFatal, StepContext, StepError, StepResult};

pub(crate) use roles::Roles;

use crate::{Error, Text};
use failure::Failure;
use gateway::{Backend, Entry, Link};

/// A typed answer that cannot be used is asked for again this many times.
const CORRECTIONS: usize = 2;

/// A role's model, with those that stand in for it when it is away, retired or at its provider's limit.
pub struct ChatModel {
    first: Link,
    stand_ins: Vec<Link>,
    logs_messages: bool,
    /// What to tell the user when a model that they did not choose is first used.
    notice: Option<(Once, String)>,
}

/// An answer, and who gave it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The text, or the typed value.
    pub value: T,
    /// The model that really answered, as `provider/model`.
    pub model: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

/// Its JSON is what a recorded answer is found by, so a new field must be left out while it is unset.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Request {
    pub messages: Vec<Message>,
    pub temperature: Option<f64>,
    /// The strict JSON Schema of a typed answer.
    pub schema: Option<Value>,
    pub max_tokens: Option<u32>,
    pub wind_up_after_words: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(skip)]
    pub stream: bool,
}

/// What a backend returns. A call that failed may still have used tokens.
pub(crate) struct Answer {
    pub text: Result<String, Failure>,
    /// All that the model said, thinking included.
    pub raw: String,
    /// How many bytes watchers had been sent if it failed.
    pub streamed: usize,
    pub counted: Option<Counted>,
    pub answered_at: Option<Instant>,
    pub refuses_temperature: bool,
}

/// What a call used, by the provider's own count.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Counted {
    pub input: u32,
    pub output: u32,
    pub cost: Option<f64>,
}

impl Counted {
    pub const NOTHING: Self = Self { input: 0, output: 0, cost: Some(0.0) };
}

impl ChatModel {
    /// The name of its first model, as `provider/model`.
    pub fn name(&self) -> &str {
        &self.first.name
    }

    /// Its models in order, with any temperature that the config gives them: what a cache of its answers must be keyed by.
    pub fn fingerprint(&self) -> String {
        json!(Vec::from_iter(self.links().map(|link| (&link.name, link.temperature)))).to_string()
    }

    /// Whether its first model is the small one in this process, for which a pipeline should keep prompts short.
    pub fn is_builtin(&self) -> bool {
        matches!(self.first.backend, Backend::BuiltIn(_))
    }

    /// Checks that each of its models can be called, and downloads any that is built in. Costs nothing.
    pub async fn prepare(&self) -> Result<(), Error> {
        self.give_notice();
        futures::future::try_join_all(self.links().map(Link::prepare)).await.map(drop)
    }

    /// Begins a call whose user message is `prompt`.
    pub fn ask(&self, prompt: impl Into<Text>) -> Chat<'_> {
        Chat { model: self, request: Request::default(), about: Map::new(), narrow: None }.with("user", prompt.into())
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::once(&self.first).chain(&self.stand_ins)
    }

    fn give_notice(&self) {
        if let Some((once, notice)) = &self.notice {
            once.call_once(|| tracing::warn!("{notice}"));
        }
    }

    async fn first_to_answer(
        &self,
        ctx: &StepContext,
        request: &Request,
        about: &Map<String, Value>,
    ) -> StepResult<Reply<String>> {
        self.give_notice();
        let mut failures: Vec<Failure> = Vec::new();
        for link in self.links().collect::<Vec<_>>() {
            if let Some(failure) = failures.last() {
                ctx.progress(format!("{} stands in, since {}", link.name, failure.message));
            }
            match link.call(ctx, request, &Entry { about, logs_messages: self.logs_messages }).await? {
                Ok(value) => return Ok(Reply { value, model: link.name.clone() }),
                Err(failure) => {
                    if !failures.push_mut(failure).falls_back {
                        break;
                    }
                }
            }
        }
        Err(Failure::of_all(&failures))
    }
}

/// One call to a [`ChatModel`], being put together.
#[must_use]
pub struct Chat<'a> {
    model: &'a ChatModel,
    request: Request,
    /// For the ledger.
    about: Map<String, Value>,
    narrow: Option<Narrow<'a>>,
}

type Narrow<'a> = Box<dyn Fn(&mut Value) + Send + Sync + 'a>;

impl<'a> Chat<'a> {
    /// Tightens the JSON Schema of a typed answer with what is known only at run time, such as a list of choices.
    pub fn narrow_schema(self, narrow: impl Fn(&mut Value) + Send + Sync + 'a) -> Self {
        Self { narrow: Some(Box::new(narrow)), ..self }
    }

    /// Puts a system prompt first.
    pub fn system(self, prompt: impl Into<Text>) -> Self {
        self.with("system", prompt.into())
    }

    /// Replaces the model's own default temperature. One in the role's config wins over this.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.request.temperature = Some(temperature);
        self
    }

    /// Caps the answer, reasoning included. A budget then reserves less for it. One that is cut off is an error.
    pub fn max_tokens(mut self, tokens: u32) -> Self {
        self.request.max_tokens = Some(tokens);
        self
    }

    /// Streams the answer to whoever watches the run.
    pub fn streamed(mut self) -> Self {
        self.request.stream = true;
        self
    }

    /// Names, for the ledger, the retrieved documents that the prompt draws on.
    pub fn documents(mut self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.about.insert("documents".to_owned(), keys.into_iter().map(Into::<String>::into).collect());
        self
    }

    /// Makes the built-in model, which does not keep to a length that it is told, write paragraphs and stop at
    /// the first end of a sentence after `words` words. Other models get their length from the prompt alone.
    pub fn wind_up_after(mut self, words: usize) -> Self {
        self.request.wind_up_after_words = Some(words);
        self
    }

    /// Makes the built-in model, which gives the same question the same answer, draw another for each `name`.
    /// No model is shown the name, so none can copy it into its answer.
    pub fn variant(mut self, name: impl Into<String>) -> Self {
        self.request.variant = Some(name.into());
        self
    }

    /// The answer as text. A refusal, an empty answer and one that was cut off are errors.
    pub async fn text(self, ctx: &StepContext) -> StepResult<String> {
        Ok(self.reply(ctx).await?.value)
    }

    /// Like [`text`](Self::text), with the model that answered.
    pub async fn reply(self, ctx: &StepContext) -> StepResult<Reply<String>> {
        Ok(self.recorded(ctx).await?.1)
    }

    /// The answer as a `T`, which must be a struct. Its JSON Schema goes with the request, and an
    /// answer that does not fit is asked for again twice, with the fault named.
    pub async fn typed<T: DeserializeOwned + JsonSchema>(self, ctx: &StepContext) -> StepResult<T> {
        Ok(self.checked(ctx, |_: &T| Ok(())).await?.value)
    }

    /// Like [`typed`](Self::typed), for an answer that must also pass `check`, and with the model that
    /// answered. If no answer passes, the step fails, and an operator's retry asks afresh.
    pub async fn checked<T: DeserializeOwned + JsonSchema>(
        self,
        ctx: &StepContext,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> StepResult<Reply<T>> {
        let answer = self.try_checked(ctx, check).await?;
        answer.map_err(|fault| StepError::fatal(format!("{fault}; retry the run, or use a more capable model")))
    }

    /// Like [`checked`](Self::checked), for a step that has a way to go on when no answer passes. It then gets the reason.
    pub async fn try_checked<T: DeserializeOwned + JsonSchema>(
        mut self,
        ctx: &StepContext,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> StepResult<Result<Reply<T>, String>> {
        let schema = self.request.schema.insert(typed::strict_schema::<T>());
        self.narrow.iter().for_each(|narrow| narrow(schema));
        let mut useless = Vec::new();
        loop {
            let (key, Reply { value: answer, model }) = self.recorded(ctx).await?;
            let fault = match typed::read(&answer).and_then(|value| check(&value).map(|()| value)) {
                Ok(value) => return Ok(Ok(Reply { value, model })),
                Err(fault) => fault,
            };
            useless.push(key);
            if useless.len() > CORRECTIONS {
                ctx.spoil(&useless).await?;
                return Ok(Err(format!(
                    "{model} gave {} answers that cannot be used (the last: {fault})",
                    useless.len()
                )));
            }
            let correction =
                format!("That answer cannot be used ({fault}). Answer again, with only JSON that fits the schema.");
            self.request.messages.extend([
                Message { role: "assistant", content: answer },
                Message { role: "user", content: correction },
            ]);
        }
    }

    fn with(mut self, role: &'static str, Text { content, origin }: Text) -> Self {
        self.request.messages.insert(0, Message { role, content });
        if let Some((name, hash)) = origin
            && let Some(prompts) = self.about.entry("prompts").or_insert(json!([])).as_array_mut()
        {
            prompts.push(json!({ "name": name, "hash": hash }));
        }
        self
    }

    /// The answer on record for this step, or else a new one, which is recorded before it is returned; and its key.
    async fn recorded(&self, ctx: &StepContext) -> StepResult<(String, Reply<String>)> {
        let key = ctx
            .numbered(&format!("chat:{}", hex::encode(Sha256::digest(serde_json::to_vec(&self.request).or_fatal()?))));
        let mut was_asked = false;
        let ask = async {
            was_asked = true;
            // Boxed, or every node that calls a model would carry the whole gateway in its own future.
            Box::pin(self.model.first_to_answer(ctx, &self.request, &self.about)).await
        };
        let reply: Reply<String> = ctx.once(&key, ask).await?;
        if self.request.stream && !was_asked {
            // Watchers dropped what the failed attempt streamed.
            ctx.token(&reply.value);
        }
        Ok((key, reply))
    }
}
