//! Model calls: through the worker's own door, or by the app's client.

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_engine::{StepError, StepResult};
use tidegate_models::{Chat, Effort, Error, Message, OwnOutcome, OwnRequest, Tool};

use super::Calls;
use crate::lock;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ask {
    role: String,
    system: Option<String>,
    messages: Vec<Message>,
    schema: Option<Value>,
    tools: Vec<Offered>,
    is_turn: bool,
    temperature: Option<f64>,
    effort: Option<Effort>,
    max_tokens: Option<u32>,
    streamed: bool,
}

#[derive(Deserialize)]
struct Offered {
    name: String,
    schema: Value,
}

#[derive(Deserialize)]
pub struct Begun {
    key: String,
    #[serde(flatten)]
    request: OwnRequest,
}

#[derive(Deserialize)]
pub struct Ended {
    key: String,
    answer: Option<Value>,
    #[serde(flatten)]
    outcome: OwnOutcome,
}

impl Calls {
    pub(super) async fn chat(&self, ask: Ask) -> StepResult<Value> {
        let mut chat = self.models.role(&ask.role).converse(&ask.messages);
        chat = ask.system.into_iter().fold(chat, Chat::system);
        chat = ask.temperature.into_iter().fold(chat, Chat::temperature);
        chat = ask.effort.into_iter().fold(chat, Chat::effort);
        chat = ask.max_tokens.into_iter().fold(chat, Chat::max_tokens);
        chat = chat.tools(ask.tools.into_iter().map(|tool| Tool::with_schema(tool.name, tool.schema)));
        chat = if ask.streamed { chat.streamed() } else { chat };
        if let Some(schema) = ask.schema {
            let (key, reply, object) = chat.in_shape(&self.ctx, schema).await?;
            let (message, fault) = (Message::assistant(reply.value), object.as_ref().err().cloned());
            return Ok(
                json!({ "message": message, "model": reply.model, "key": key, "object": object.ok(), "fault": fault }),
            );
        }
        let (message, model) = match ask.is_turn {
            true => chat.turn(&self.ctx).await.map(|reply| (reply.value, reply.model))?,
            false => chat.reply(&self.ctx).await.map(|reply| (Message::assistant(reply.value), reply.model))?,
        };
        Ok(json!({ "message": message, "model": model }))
    }

    /// The answer on record, or else none, once the call is reserved.
    pub(super) async fn meter(&self, Begun { key, request }: Begun) -> StepResult<Option<Value>> {
        if !self.models.logs_messages() {
            self.ctx.forget_records();
        }
        let mut recorded = self.ctx.recall(&key).await?;
        if let Some(sandbox) = self.ctx.sandbox().filter(|_| recorded.is_none()) {
            // What follows the slash says where in the run it was asked, by ids that a replay makes anew.
            recorded =
                sandbox.record(self.ctx.own_pool(), &key, key.split_once('/').map(|(request, _)| request)).await?;
        }
        if recorded.is_none() {
            let call = self.models.reserve_own(&self.ctx, request).await?;
            lock(&self.held).own_calls.insert(key, call);
        }
        Ok(recorded)
    }

    pub(super) async fn settle(&self, Ended { key, answer, outcome }: Ended) -> StepResult<()> {
        let call = lock(&self.held).own_calls.remove(&key);
        call.ok_or_else(|| StepError::fatal("this call is settled already; do it once"))?.settle(outcome).await?;
        if let Some(answer) = answer {
            self.ctx.once_harmless(&key, false, async { Ok(answer) }).await?;
        }
        Ok(())
    }

    pub(super) async fn embed(&self, texts: Vec<String>) -> StepResult<Vec<Vec<f32>>> {
        let embeddings = self.models.embedder().embed(texts).await.map_err(Error::in_step)?;
        Ok(embeddings.iter().map(|embedding| embedding.values().to_vec()).collect())
    }
}
