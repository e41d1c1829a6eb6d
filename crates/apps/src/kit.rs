//! The test kit, for an app that has started this process: its nodes run where its tests do.

use std::{io, os::fd::AsFd, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_engine::{Definition, Engine, GateId, Node, RunId, Submission, testing::TestKit};
use tidegate_models::Models;
use tokio::net::UnixStream;

use crate::{
    Error,
    calls::Seconds,
    hello::Hello,
    link::{Job, Link},
    pool::Pool,
    process::Process,
    wire,
};

/// A test's requests.
pub struct Kit {
    requests: Job,
    pool: Result<Arc<Pool>, Error>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    RunNode { workflow: String, node: String, state: Value },
    Start(Value),
    Drive(RunId),
    Answer { gate: GateId, decision: Value },
    Signal { run: RunId, name: String, payload: Value },
    Advance(Seconds),
    Retry(RunId),
    State(RunId),
    Trace(RunId),
    Artifact { run: RunId, name: String },
}

impl Kit {
    /// Waits for the hello on the socket that is this process's input.
    pub async fn attach() -> io::Result<Self> {
        let socket = std::os::unix::net::UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        socket.local_addr().and_then(|_| socket.set_nonblocking(true))?;
        let (link, mut requests) = Link::new(UnixStream::from_std(socket)?);
        let hello = Hello::read(&requests.next().await.ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(Self { requests, pool: hello.map(|hello| Pool::new(None, [Process::attached(link)], hello)) })
    }

    /// The test's workflows, checked.
    pub fn definitions(&self, models: &Models) -> Result<Vec<Definition>, Error> {
        let pool = self.pool.as_ref().map_err(Error::clone)?;
        crate::definitions(&pool.hello, pool, models)
    }

    /// Tells the test that it cannot begin.
    pub async fn refuse(mut self, reason: &str) -> io::Result<()> {
        self.requests.send(wire::KIT, &json!({ "error": reason }), &[])?;
        self.requests.ending().await;
        Ok(())
    }

    /// Answers until the test hangs up. The database of `engine` must be the test's own.
    pub async fn serve(mut self, engine: Engine) -> io::Result<()> {
        let kit = TestKit::new(engine).await.map_err(io::Error::other)?;
        self.requests.send(wire::KIT, &json!({ "value": null }), &[])?;
        while let Some(frame) = self.requests.ending().await {
            let mut blobs = Vec::new();
            let request =
                frame.message().map_err(|error| tidegate_engine::Error::invalid("request", error.to_string()));
            let reply = match async { answer(&kit, request?, &mut blobs).await }.await {
                Ok(value) => json!({ "value": value }),
                Err(tidegate_engine::Error::Invalid { field, message, .. }) => {
                    json!({ "error": message, "field": field })
                }
                Err(error) => json!({ "error": error.to_string() }),
            };
            self.requests.send(wire::KIT, &reply, &blobs)?;
        }
        Ok(())
    }
}

async fn answer(kit: &TestKit, request: Request, blobs: &mut Vec<Vec<u8>>) -> Result<Value, tidegate_engine::Error> {
    let client = kit.client();
    Ok(match request {
        Request::RunNode { workflow, node, state } => {
            let ran = kit.run_node(&workflow, Node::new(node.leak()), state).await?;
            json!({ "state": ran.state, "error": ran.error, "run": ran.run })
        }
        Request::Start(submission) => {
            let submission: Submission = tidegate_engine::json::decode("", &submission)?;
            json!(kit.drive(client.submit(submission).await?.id).await?)
        }
        Request::Drive(run) => json!(kit.drive(run).await?),
        Request::Answer { gate, decision } => json!(kit.answer(&client.gate(gate).await?, decision).await?),
        Request::Signal { run, name, payload } => json!(kit.signal(run, &name, payload).await?),
        Request::Advance(time) => json!(kit.advance(time.0).await?),
        Request::Retry(run) => {
            client.retry(run, "test").await?;
            json!(kit.drive(run).await?)
        }
        Request::State(run) => json!(client.state(run, None).await?),
        Request::Trace(run) => json!(client.trace(run).await?),
        Request::Artifact { run, name } => {
            blobs.push(client.artifact(run, &name).await?.content);
            Value::Null
        }
    })
}
