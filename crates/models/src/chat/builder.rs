//! Putting a call together, and getting its answer once.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tidegate_engine::{OrFatal, StepContext, StepError, StepResult, sandbox::Sandbox, spend::Payer};

use super::{
    chain::{ChatModel, Reply},
    link::Call,
    meter::Entry,
};
use crate::{
    exchange::{
        message::{Message, Native, Speaker, Tool, ToolCall, fault_of},
        request::Request,
        schema,
    },
    facts::Effort,
    prompts::Text,
    trial,
};

/// A typed answer that cannot be used is asked for again this many times.
const CORRECTIONS: usize = 2;

/// An answer on record. Its JSON is a stored format.
#[derive(Serialize, Deserialize)]
struct Recorded {
    value: String,
    model: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    native: Option<Native>,
}

impl ChatModel {
    /// Begins a call whose user message is `prompt`.
    pub fn ask(&self, prompt: impl Into<Text>) -> Chat<'_> {
        self.converse(&[]).with(Speaker::User, prompt.into())
    }

    /// Begins a call that goes on from `messages`, which end with the user's or with the results of tools.
    pub fn converse(&self, messages: &[Message]) -> Chat<'_> {
        let request = Request { messages: messages.to_vec(), ..Request::default() };
        let entry = Entry { about: Map::new(), logs_messages: self.logs_messages };
        Chat { model: self, request, texts: Vec::new(), entry, narrow: None }
    }
}

/// One call to a [`ChatModel`], being put together.
#[must_use]
pub struct Chat<'a> {
    model: &'a ChatModel,
    request: Request,
    /// What messages were made from, by their place.
    texts: Vec<(usize, Text)>,
    entry: Entry,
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
        self.with(Speaker::System, prompt.into())
    }

    /// Replaces the model's own default temperature. One in the role's config wins over this.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.request.temperature = Some(temperature);
        self
    }

    /// How hard to reason, in place of the model's own default. An effort in the role's config wins over this.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.request.effort = Some(effort);
        self
    }

    /// Lets the model call `tools` in its [`turn`](Self::turn).
    pub fn tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.request.tools.extend(tools);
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
        self.entry.about.insert("documents".to_owned(), keys.into_iter().map(Into::<String>::into).collect());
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
        let (_, Recorded { value, model, .. }) = self.recorded(ctx).await?;
        Ok(Reply { value, model })
    }

    /// The model's next message, which may call [`tools`](Self::tools). Add it to the conversation as it is: it holds
    /// what the provider wants back.
    pub async fn turn(mut self, ctx: &StepContext) -> StepResult<Reply<Message>> {
        self.request.is_turn = true;
        let (_, Recorded { value, model, tool_calls, native }) = self.recorded(ctx).await?;
        Ok(Reply { value: Message { tool_calls, native, ..Message::assistant(value) }, model })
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
        let schema = self.request.schema.insert(schema::of::<T>());
        self.narrow.iter().for_each(|narrow| narrow(schema));
        let mut useless = Vec::new();
        loop {
            let (key, Recorded { value: answer, model, .. }) = self.recorded(ctx).await?;
            let fault = match schema::read(&answer).and_then(|value| check(&value).map(|()| value)) {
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
            self.request.messages.extend([Message::assistant(answer), Message::user(correction)]);
        }
    }

    /// One answer to a JSON Schema, for a caller that checks it by itself: the key that it is recorded under, its text, and
    /// the object in it or why there is none.
    pub async fn in_shape(
        mut self,
        ctx: &StepContext,
        shape: Value,
    ) -> StepResult<(String, Reply<String>, Result<Value, String>)> {
        self.request.schema = Some(schema::tightened(shape));
        let (key, Recorded { value, model, .. }) = self.recorded(ctx).await?;
        let object = schema::read(&value);
        Ok((key, Reply { value, model }, object))
    }

    fn with(mut self, speaker: Speaker, text: Text) -> Self {
        self.request.messages.insert(0, Message::new(speaker, &text.content));
        if let Some((name, hash)) = &text.origin
            && let Some(prompts) = self.entry.about.entry("prompts").or_insert(json!([])).as_array_mut()
        {
            prompts.push(json!({ "name": name, "hash": hash }));
        }
        self.texts.iter_mut().for_each(|(place, _)| *place += 1);
        self.texts.push((0, text));
        self
    }

    /// The answer on record for this step, or else a new one, which is recorded before it is returned; and its key.
    #[tidegate_engine::compiled_once]
    async fn recorded(&self, ctx: &StepContext) -> StepResult<(String, Recorded)> {
        let Request { messages, tools, is_turn, .. } = &self.request;
        let unheard = (!tools.is_empty() && !is_turn).then(|| "only a `turn` can call tools; ask for one".to_owned());
        if let Some(fault) = unheard.or_else(|| fault_of(messages)).or_else(|| tools.iter().find_map(Tool::fault)) {
            return Err(StepError::fatal(fault));
        }
        let key = ctx
            .numbered(&format!("chat:{}", hex::encode(Sha256::digest(serde_json::to_vec(&self.request).or_fatal()?))));
        let mut was_asked = false;
        let ask = async {
            if let Some(sandbox) = ctx.sandbox()
                && let Some(recorded) = Box::pin(self.of_the_original(ctx, sandbox, &key)).await?
            {
                return Ok(recorded);
            }
            was_asked = true;
            let call = Call { key: &key, request: &self.request, texts: &self.texts, entry: &self.entry };
            // Boxed, or each layer of `once` would hold a copy of it.
            let Reply { value, model } = Box::pin(self.model.first_to_answer(ctx, &call)).await?;
            Ok(Recorded { value: value.content, model, tool_calls: value.tool_calls, native: value.native })
        };
        if !self.model.logs_messages {
            ctx.forget_records();
        }
        let recorded: Recorded = ctx.once_harmless(&key, false, ask).await?;
        if self.request.stream && !was_asked {
            // Watchers dropped what the failed attempt streamed.
            ctx.token(&recorded.value);
        }
        Ok((key, recorded))
    }

    /// The answer that the run which a backtest replays got to the same request.
    async fn of_the_original(&self, ctx: &StepContext, sandbox: &Sandbox, key: &str) -> StepResult<Option<Recorded>> {
        if trial::tries_models(sandbox) && Payer::current().is_none() {
            return Err(sandbox.stop("a task that the node spawned asks a model; run it within `Payer::pays_for`, so that it gets the one on trial"));
        }
        let recorded = sandbox.record(ctx.own_pool(), key, None).await?.map(serde_json::from_value::<Recorded>);
        Ok(recorded
            .transpose()
            .or_fatal()?
            .filter(|recorded| !self.model.is_on_trial || recorded.model == self.model.name()))
    }
}
