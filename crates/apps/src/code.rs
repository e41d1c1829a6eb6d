//! An app's workflow, as the engine calls it.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tidegate_engine::{
    Commit, Error, Graph, NodeKind, OrFatal, RunId, StepContext, StepError, StepResult,
    foreign::{About, Checks, Code, Fields, Given, Produced, Question, Rewrite, Route},
};
use tidegate_models::Models;
use tokio::time::timeout;

use crate::{
    calls::{Call, Calls, Seconds},
    pool::{Attempt, Pool},
    wire::{self, Frame},
};

/// A caller waits for a check, and must not for ever.
const CHECK_WITHIN: Duration = Duration::from_secs(30);
const START_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Hosted {
    workflow: Arc<str>,
    version: i32,
    /// Whether it may keep something of a run in memory between its steps.
    is_sticky: bool,
    /// How long a step waits for a process to start, which counts against its timeout.
    patience: Duration,
    pool: Arc<Pool>,
    models: Models,
}

#[derive(Serialize)]
struct Step<'a> {
    workflow: &'a str,
    version: i32,
    node: &'a str,
    kind: NodeKind,
    run: RunId,
    step: i32,
    attempt: u32,
    failures: u32,
    tenant: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_input: Option<Value>,
    input: Value,
    results: Vec<BranchResult>,
    /// In a backtest, the nodes that may run.
    #[serde(skip_serializing_if = "Option::is_none")]
    safe: Option<&'a [String]>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum BranchResult {
    Value(Value),
    Error(String),
}

#[derive(Deserialize)]
struct Done {
    route: Route,
    #[serde(default)]
    payloads: Vec<Value>,
    #[serde(default)]
    blobs: Vec<String>,
}

#[derive(Deserialize)]
struct Failed {
    message: String,
    #[serde(default)]
    fatal: bool,
    wait: Option<usize>,
    wait_seconds: Option<Seconds>,
    field: Option<String>,
}

impl Hosted {
    pub fn new(graph: &Graph, pool: &Arc<Pool>, models: &Models) -> Self {
        let (workflow, pool, models) = (graph.name.as_str().into(), pool.clone(), models.clone());
        let shortest = graph.nodes.iter().map(|node| node.timeout_seconds).fold(f64::INFINITY, f64::min);
        let patience = Duration::try_from_secs_f64(shortest / 10.0).unwrap_or(CHECK_WITHIN);
        Self { workflow, version: graph.version, is_sticky: graph.dynamic, patience, pool, models }
    }

    /// That of the upgrade `from` a version, for `part`: the state, or an item or a result of `branch`.
    pub fn rewrite(&self, from: i32, part: &'static str, branch: Option<&str>) -> Rewrite {
        let (app, question) = (self.clone(), json!({ "about": "upgrade", "name": branch, "payload": [from, part] }));
        Rewrite::new(move |value| {
            let mut question = question.clone();
            question["value"] = value;
            app.clone().ask(part, question).boxed()
        })
    }

    async fn attempt(self, ctx: StepContext, given: Given) -> StepResult<Commit<Produced>> {
        let process = match ctx.is_suspect() {
            true => timeout(self.patience, self.pool.apart()).await,
            false => timeout(self.patience, self.pool.shared(self.is_sticky.then_some(ctx.run_id()))).await,
        };
        let process = process.map_err(|_| StepError::not_before(Duration::from_secs(1), "the app is starting"))?;
        let process = process.map_err(|error| StepError::not_before(START_AGAIN_AFTER, error))?;
        let (mut attempt, calls) = (Attempt::new(self.pool.clone(), process), Calls::new(ctx, self.models.clone()));
        let state = serde_json::to_vec(&given.state).or_fatal()?;
        attempt.job().send(wire::STEP, &self.request(&calls.ctx, given), &[state]).or_fatal()?;

        let mut replies = FuturesUnordered::new();
        let ending = loop {
            tokio::select! {
                frame = attempt.job().next() => match frame {
                    Some(frame) if frame.kind == wire::CALL => match read::<Call>(&frame)? {
                        call @ Call { call: Some(number), .. } => replies.push(calls.reply(number, call, frame.blobs).boxed()),
                        call => drop(calls.answer(call, frame.blobs).boxed().await?),
                    },
                    ending => break ending,
                },
                Some((reply, blobs)) = replies.next() => attempt.job().send(wire::REPLY, &reply, &blobs).or_fatal()?,
            }
        };
        match ending {
            Some(frame) => {
                attempt.mark_as_ended();
                if frame.kind == wire::DONE { Ok(calls.commit(produced(frame)?)) } else { Err(failure(&frame, &calls)) }
            }
            None if attempt.process.was_killed() => {
                Err(StepError::not_before(Duration::ZERO, "its process was killed to end another step"))
            }
            None => {
                Err(StepError::crashed(format!("the app's process ended ({})", attempt.process.ended.clone().await)))
            }
        }
    }

    fn request<'a>(&'a self, ctx: &'a StepContext, given: Given) -> Step<'a> {
        let results = given.branch_results.into_iter();
        Step {
            workflow: &self.workflow,
            version: self.version,
            node: ctx.node(),
            kind: ctx.kind(),
            run: ctx.run_id(),
            step: ctx.step_id(),
            attempt: ctx.attempt(),
            failures: ctx.failures(),
            tenant: ctx.tenant(),
            run_input: given.run_input,
            input: given.input,
            safe: ctx.sandbox().map(|sandbox| sandbox.terms.safe.as_slice()),
            results: results
                .map(|result| result.map_or_else(|error| BranchResult::Error(error.message), BranchResult::Value))
                .collect(),
        }
    }

    /// An app that is away is like a database that is: the same request may succeed later.
    async fn ask<T: DeserializeOwned>(self, root: &str, mut question: Value) -> Result<T, Error> {
        let away = |cause: &dyn std::fmt::Display| Error::Connect(format!("the app cannot check the {root}: {cause}"));
        (question["workflow"], question["version"]) = (json!(self.workflow), self.version.into());
        let answer = async {
            let process = self.pool.shared(None).await.map_err(|error| away(&error))?;
            let mut attempt = Attempt::new(self.pool.clone(), process);
            attempt.job().send(wire::CHECK, &question, &[]).map_err(|error| away(&error))?;
            let ending = attempt.job().ending().await;
            attempt.mark_as_ended();
            ending.ok_or_else(|| away(&"its process has ended"))
        };
        let frame = timeout(CHECK_WITHIN, answer).await.map_err(|elapsed| away(&elapsed))??;
        if frame.kind == wire::DONE {
            return frame.message().map_err(|error| Error::invalid(root, format!("the app's check gave {error}")));
        }
        match frame.message().map_err(|error| away(&error))? {
            Failed { field: Some(field), message, .. } => Err(Error::invalid(field, message)),
            Failed { message, .. } => {
                // The traceback is for the operator, not for every caller.
                tracing::error!(workflow = &*self.workflow, "the check of the {root} raised {message}");
                Err(Error::invalid(root, format!("its check raised {}", message.lines().next().unwrap_or_default())))
            }
        }
    }
}

impl Code for Hosted {
    fn step(&self, ctx: StepContext, given: Given) -> BoxFuture<'static, StepResult<Commit<Produced>>> {
        self.clone().attempt(ctx, given).boxed()
    }
}

impl Checks for Hosted {
    fn check(&self, question: Question) -> BoxFuture<'static, Result<(), Error>> {
        let Question { about, value, payload, tenant, thread, context, .. } = question;
        let (kind, name) = match &about {
            About::Input => ("input", None),
            About::Decision(gate) => ("decision", Some(gate)),
            About::Signal(signal) => ("signal", Some(signal)),
            About::State => ("state", None),
        };
        let mut question =
            json!({ "about": kind, "name": name, "tenant": tenant, "thread": thread, "context": context });
        (question["value"], question["payload"]) = (value, payload);
        self.clone().ask::<Value>(about.root(), question).map(|answer| answer.map(drop)).boxed()
    }

    fn first_state(&self, input: Value, last: &Fields) -> BoxFuture<'static, Result<Fields, Error>> {
        self.clone().ask("input", json!({ "about": "first_state", "value": input, "payload": last })).boxed()
    }

    fn needs_person(&self, gate: &str, payload: Value) -> BoxFuture<'static, Result<Option<String>, Error>> {
        let question = json!({ "about": "needs_person", "name": gate, "value": null, "payload": payload });
        self.clone().ask("payload", question).boxed()
    }
}

fn read<T: DeserializeOwned>(frame: &Frame) -> StepResult<T> {
    frame.message().map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> StepError {
    StepError::fatal(format!(
        "what the node gave cannot be read ({error}); give plain JSON that is not nested too deep"
    ))
}

fn produced(frame: Frame) -> StepResult<Produced> {
    let (Done { route, payloads, blobs: keys }, mut blobs) = (read(&frame)?, frame.blobs.into_iter());
    let state = blobs.next().filter(|state| !state.is_empty()).map(|state| serde_json::from_slice(&state));
    let mut produced = Produced::new(Fields::new(), route, payloads);
    (produced.state, produced.blobs) = (state.transpose().map_err(unreadable)?, keys.into_iter().zip(blobs).collect());
    Ok(produced)
}

fn failure(frame: &Frame, calls: &Calls) -> StepError {
    match read(frame) {
        Ok(Failed { wait: Some(number), message, .. }) => calls.wait(number).unwrap_or(StepError::retryable(message)),
        Ok(Failed { wait_seconds: Some(wait), message, .. }) => StepError::not_before(wait.0, message),
        Ok(Failed { field: Some(field), message, .. }) => StepError::fatal(format!("{field}: {message}")),
        Ok(Failed { fatal: true, message, .. }) => StepError::fatal(message),
        Ok(Failed { message, .. }) => StepError::retryable(message),
        Err(error) => error,
    }
}
