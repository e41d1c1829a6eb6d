//! The apalis side: a backend that yields the dispatcher's claims, and the service that runs them.
//!
//! Any error of a backend ends an apalis worker, so this one has none: the dispatcher deals with
//! the database, and payloads are decoded in the step.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex, PoisonError},
    task::{Context, Poll},
};

use apalis::prelude::{Backend, Monitor, ParallelizeExt, Task, WorkerBuilder, WorkerBuilderExt, WorkerContext};
use apalis_core::backend::{BackendConfig, finalize::Ephemeral};
use tidegate_engine::queue::{ClaimId, Queue, Report};
use tokio::sync::mpsc;
use tower::layer::util::Identity;

use crate::messages::{Assignment, Message};

/// Runs assignments until the dispatcher has no more to give and all have ended.
pub(crate) async fn run(
    queue: Queue,
    assignments: mpsc::UnboundedReceiver<Assignment>,
    post: mpsc::UnboundedSender<Message>,
) {
    let backend = ClaimedJobs(Arc::new(Mutex::new(assignments)));
    let dispatcher = post.clone();
    let monitor = Monitor::new().register(move |_| {
        let (queue, post) = (queue.clone(), post.clone());
        WorkerBuilder::new("tidegate")
            .backend(backend.clone())
            .catch_panic()
            .parallelize(tokio::spawn)
            .build(move |assignment: Assignment| execute(queue.clone(), assignment, post.clone()))
    });
    // The end of its backend's tasks does not end an apalis worker; only a signal does.
    let dispatcher_is_gone = async move {
        dispatcher.closed().await;
        Ok(())
    };
    if let Err(error) = monitor.run_with_signal(dispatcher_is_gone).await {
        tracing::error!(%error, "the worker ended unexpectedly");
    }
}

async fn execute(queue: Queue, assignment: Assignment, post: mpsc::UnboundedSender<Message>) {
    let mut farewell = Farewell { claim: assignment.claim.id(), report: None, post: post.clone() };
    let store = |report| {
        let _ = post.send(Message::Notes(report));
        std::future::ready(())
    };
    // It is kilobytes long, and each of apalis's layers would copy it.
    farewell.report = Box::pin(queue.execute(assignment.claim, assignment.interrupt, store)).await;
    drop(farewell);
}

/// Frees the slot however the task ends.
struct Farewell {
    claim: ClaimId,
    report: Option<Report>,
    post: mpsc::UnboundedSender<Message>,
}

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.post.send(Message::Done(self.claim, self.report.take()));
    }
}

/// The jobs table, as far as this worker holds it. Nothing is prefetched: each job has a free slot.
#[derive(Clone)]
struct ClaimedJobs(Arc<Mutex<mpsc::UnboundedReceiver<Assignment>>>);

impl Backend for ClaimedJobs {
    type Task = Task<Assignment>;
    type Error = Infallible;

    fn poll_ready(&mut self, _: &mut Context<'_>, _: &WorkerContext) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn poll_next(&mut self, cx: &mut Context<'_>, _: &WorkerContext) -> Poll<Option<Result<Self::Task, Infallible>>> {
        let mut assignments = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        assignments.poll_recv(cx).map(|next| next.map(|assignment| Ok(Task::new(assignment))))
    }

    fn poll_close(&mut self, _: &mut Context<'_>, _: &WorkerContext) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }
}

impl BackendConfig for ClaimedJobs {
    type Args = Assignment;
    type Id = ClaimId;
    /// Tasks come decoded; the engine, not an apalis codec, stores them.
    type Kind = Ephemeral;
    type Config = ();
    type Layer = Identity;

    fn config(&self) -> &() {
        &()
    }

    fn middleware(&mut self, _: &mut WorkerContext) -> Identity {
        Identity::new()
    }
}
