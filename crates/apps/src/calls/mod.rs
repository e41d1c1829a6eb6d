//! What a step asks of its context.

mod collections;
mod langgraph;
mod limits;
mod models;
mod records;
mod writes;

use std::{collections::HashMap, sync::Mutex};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tidegate_engine::{OrFatal, Permit, Reservation, StepContext, StepError, StepResult};
use tidegate_models::{Models, OwnCall};

use crate::lock;
pub use limits::Seconds;
use writes::Write;

#[derive(Deserialize)]
pub struct Call {
    /// Its number, if it wants a reply.
    pub call: Option<u64>,
    method: String,
    #[serde(default)]
    args: Value,
}

#[derive(Default)]
pub struct Answer {
    pub value: Value,
    pub blobs: Vec<Vec<u8>>,
}

/// One attempt's context, with all that the app knows only by a number or a key.
pub struct Calls {
    pub ctx: StepContext,
    pub models: Models,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    /// Errors that only the engine can make, such as a wait for a budget.
    waits: Vec<StepError>,
    /// Each with its amount.
    permits: Vec<Option<(Permit, u64)>>,
    reservations: Vec<Option<Reservation>>,
    own_calls: HashMap<String, OwnCall>,
    writes: Vec<Write>,
}

impl Calls {
    pub fn new(ctx: StepContext, models: Models) -> Self {
        Self { ctx, models, held: Mutex::default() }
    }

    /// The message and the blobs of the reply to the call `number`.
    pub async fn reply(&self, number: u64, call: Call, blobs: Vec<Vec<u8>>) -> (Value, Vec<Vec<u8>>) {
        match self.answer(call, blobs).await {
            Ok(Answer { value, blobs }) => (Value::from_iter([("call", number.into()), ("value", value)]), blobs),
            Err(error) => {
                let mut told = json!({ "message": error.to_string(), "fatal": error.is_fatal() });
                if !error.is_fatal() && !error.is_retryable() {
                    told["wait"] = keep(&mut lock(&self.held).waits, error).into();
                }
                (json!({ "call": number, "error": told }), Vec::new())
            }
        }
    }

    pub fn wait(&self, number: usize) -> Option<StepError> {
        lock(&self.held).waits.get(number).cloned()
    }

    #[expect(clippy::unit_arg, reason = "a call that gives nothing is answered with null")]
    pub async fn answer(&self, Call { method, args, .. }: Call, mut blobs: Vec<Vec<u8>>) -> StepResult<Answer> {
        let (ctx, args) = (&self.ctx, Args { method: &method, value: args });
        if let Some(method) = method.strip_prefix("langgraph.") {
            return langgraph::call(ctx, method, args, blobs).await;
        }
        match method.as_str() {
            "log" => answer(args.read().map(log)?),
            "token" => answer(args.read().map(|text: String| ctx.token(&text))?),
            "progress" => match args.read()? {
                Progress { message, data: Some(data) } => answer(ctx.progress_with(message, data)?),
                Progress { message, data: None } => answer(ctx.progress(message)),
            },
            "artifact" => {
                let Artifact { name, media_type } = args.read()?;
                answer(ctx.artifact(&name, &media_type, blobs.pop().unwrap_or_default())?)
            }
            "submission" => {
                let (thread, context) = ctx.thread_and_context().await?;
                answer(json!({ "thread": thread, "context": context }))
            }
            "write" => answer(self.at_commit(Write::Statement(args.read()?))),
            "recall" => answer(self.recall(args.read()?).await?.as_slice()),
            "record" => answer(self.record(args.read()?).await?),
            "spoil" => answer(ctx.spoil(&args.read::<Vec<_>>()?).await?),
            "cached" => answer(self.cached(args.read()?).await?.as_slice()),
            "withdraw_from_cache" => answer(ctx.withdraw_from_cache().await?),
            "replace_in_cache" => answer(self.at_commit(Write::Cache(args.read()?))),
            "acquire" => answer(self.acquire(args.read()?).await?),
            "release" => answer(self.release(args.read()?).await?),
            "reserve" => answer(self.reserve(args.read()?).await?),
            "enter" => answer(self.enter(args.read()?).await?),
            "chat" => answer(self.chat(args.read()?).await?),
            "meter" => answer(self.meter(args.read()?).await?),
            "settle" => answer(self.settle(args.read()?).await?),
            "embed" => answer(self.embed(args.read()?).await?),
            "store" => answer(self.store(args.read()?).await?),
            "remove" => answer(self.remove(args.read()?)),
            "documents" => answer(self.documents(args.read()?).await?),
            "search" => answer(self.search(args.read()?).await?),
            _ => Err(StepError::fatal(format!("the worker has no call `{method}`; use a package of its version"))),
        }
    }
}

struct Args<'a> {
    method: &'a str,
    value: Value,
}

impl Args<'_> {
    fn read<T: DeserializeOwned>(self) -> StepResult<T> {
        tidegate_engine::json::decode(self.method, &self.value).or_fatal()
    }
}

fn answer(value: impl Serialize) -> StepResult<Answer> {
    Ok(Answer { value: serde_json::to_value(value).or_fatal()?, blobs: Vec::new() })
}

/// Returns its number.
fn keep<T>(held: &mut Vec<T>, thing: T) -> usize {
    held.push(thing);
    held.len() - 1
}

#[derive(Deserialize)]
struct Progress {
    message: String,
    data: Option<Value>,
}

#[derive(Deserialize)]
struct Artifact {
    name: String,
    media_type: String,
}

#[derive(Deserialize)]
struct Record {
    level: u32,
    logger: String,
    message: String,
}

/// For a call that comes outside any step, or after its end.
pub fn log_only(call: Call) {
    if call.method == "log" {
        serde_json::from_value(call.args).into_iter().for_each(log);
    }
}

fn log(Record { level, logger, message }: Record) {
    match level {
        40.. => tracing::error!(logger, "{message}"),
        30.. => tracing::warn!(logger, "{message}"),
        20.. => tracing::info!(logger, "{message}"),
        _ => tracing::debug!(logger, "{message}"),
    }
}
