//! Works runs step by step in the test's own task, with no worker and no waiting.

use std::time::Duration;

use futures::future::join_all;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    client::{gates::GateVisit, handle::Client, runs::Run, submit::Submission},
    engine::handle::Engine,
    model::{
        error::Error,
        graph::NodeKind,
        handles::Node,
        ids::{RunId, WorkerId},
        state::Fields,
    },
    queue::{Claim, Member, Queue},
    store::{
        connection::begin,
        start::{RunRequest, start_one},
        state,
        state::BEFORE_ANY_STEP,
    },
    testing::clock::advance_clock,
    workflow::typed::{fields_of, read_state},
};

/// The name that the kit decides and signals under.
const TESTER: &str = "test";
const SLOTS: usize = 1000;
/// A loop of sleeps with no end would otherwise make [`TestKit::advance`] take for ever.
const MOST_STOPS: usize = 10_000;

/// Runs workflows for a test, through the same transitions and SQL as a worker.
pub struct TestKit {
    engine: Engine,
    queue: Queue,
    worker: WorkerId,
}

/// What one attempt at one node came to.
#[derive(Debug)]
#[non_exhaustive]
pub struct NodeRun<S> {
    /// The state after it.
    pub state: S,
    /// Why it did not succeed.
    pub error: Option<String>,
    /// The run that it was a step of: `current_stages` says where it led, and `gates`, `output` and
    /// `artifacts` what it produced.
    pub run: Run,
}

impl TestKit {
    /// A kit for `engine`, whose database the test must own. Start no worker beside it.
    pub async fn new(engine: Engine) -> Result<Self, Error> {
        let queue = engine.queue()?;
        let member = Member::new(TESTER.to_owned(), SLOTS, Duration::from_secs(86_400));
        Ok(Self { worker: queue.lease_keeper(member).register().await?, engine, queue })
    }

    /// The client of the tenant `default`, which the kit works in.
    pub fn client(&self) -> Client {
        self.engine.client()
    }

    /// Makes one attempt at `node` of `workflow` on `state`, and nothing after it.
    pub async fn run_node<S: Serialize + DeserializeOwned>(
        &self,
        workflow: &str,
        node: Node,
        state: S,
    ) -> Result<NodeRun<S>, Error> {
        let (client, graph) = (self.client(), self.engine.graph(workflow, None)?);
        if graph.node(node.name).is_none_or(|found| found.kind != NodeKind::Node) {
            return Err(Error::invalid(
                "node",
                format!("`{workflow}` has no ordinary node `{}`; give one of its own", node.name),
            ));
        }
        let mut tx = begin(client.pool()).await?;
        let id = start_one(&mut tx, RunRequest::new(client.tenant(), workflow, graph.version, Value::Null)).await?.id;
        // As step 2 it reads the state that is put here, and not the input.
        sqlx::query(
            "WITH run AS (UPDATE tidegate.runs SET last_step = 2, main_steps = 1, hook_node = NULL WHERE id = $1)
             UPDATE tidegate.jobs SET step_id = 2, node = $2 WHERE run_id = $1",
        )
        .bind(id)
        .bind(node.name)
        .execute(&mut *tx)
        .await?;
        state::amend(&mut tx, id, BEFORE_ANY_STEP, &Fields::new(), &fields_of(state)?).await?;
        tx.commit().await?;

        for claim in self.queue.clone().only_run(id).claim(self.worker, 1, true).await? {
            self.finish(claim).await?;
        }
        let (run, steps) = (client.run(id).await?, client.all_steps(id).await?);
        if !run.status.is_finished() {
            client.cancel(id, TESTER).await?;
        }
        let state = read_state(&Value::Object(client.state(id, None).await?))?;
        Ok(NodeRun { state, error: steps.first().and_then(|step| step.attempts.last()?.error.clone()), run })
    }

    /// Submits a run, and [drives](Self::drive) it.
    pub async fn start(&self, workflow: &str, input: impl Serialize) -> Result<Run, Error> {
        self.drive(self.client().submit(Submission::new(workflow, to_json(input)?)).await?.id).await
    }

    /// Does all that is due, in every run, until nothing is. Then `run` is at its next gate, asleep,
    /// in a backoff, or at its end.
    pub async fn drive(&self, run: RunId) -> Result<Run, Error> {
        self.do_all_that_is_due().await?;
        self.client().run(run).await
    }

    /// Decides `gate`, and drives its run.
    pub async fn answer(&self, gate: &GateVisit, decision: impl Serialize) -> Result<Run, Error> {
        self.drive(self.client().decide(gate.id, to_json(decision)?, TESTER).await?).await
    }

    /// Sends the signal `name`, and drives `run`.
    pub async fn signal(&self, run: RunId, name: &str, payload: impl Serialize) -> Result<Run, Error> {
        self.client().signal(run, name, to_json(payload)?, None, TESTER).await?;
        self.drive(run).await
    }

    /// Moves the clock forward by `time`. It stops at every timer, backoff and tick on the way and
    /// does what is then due, so a week holds seven daily reminders and not one.
    pub async fn advance(&self, time: Duration) -> Result<(), Error> {
        let mut left = time;
        for _ in 0..MOST_STOPS {
            self.do_all_that_is_due().await?;
            if left.is_zero() {
                return Ok(());
            }
            let next: Option<f64> = sqlx::query_scalar(
                "SELECT extract(epoch FROM min(due) - tidegate.now())::float8 FROM (
                     SELECT wake_at FROM tidegate.runs UNION ALL SELECT run_at FROM tidegate.jobs
                     UNION ALL SELECT next_tick FROM tidegate.schedules WHERE NOT paused
                     UNION ALL SELECT expires_at FROM tidegate.limit_uses UNION ALL SELECT held_until FROM tidegate.limits
                 ) timers (due) WHERE due > tidegate.now()",
            )
            .fetch_one(self.engine.pool())
            .await?;
            let hop =
                next.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).map_or(left, |next| next.min(left));
            advance_clock(&self.engine, hop).await?;
            left -= hop;
        }
        Err(Error::invalid("time", format!("holds more than {MOST_STOPS} timers; advance by less")))
    }

    #[crate::model::compiled_once]
    async fn do_all_that_is_due(&self) -> Result<(), Error> {
        loop {
            self.engine.upgrade_runs(None).await?;
            self.queue.do_chores().await?;
            let claims = self.queue.claim(self.worker, SLOTS, true).await?;
            if claims.is_empty() {
                return Ok(());
            }
            join_all(claims.into_iter().map(|claim| self.finish(claim)))
                .await
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
    }

    #[crate::model::compiled_once]
    async fn finish(&self, claim: Claim) -> Result<(), Error> {
        let store = |report| async { drop(self.queue.commit(&[report], None).await) };
        match self.queue.execute(claim, Default::default(), store).await {
            Some(report) => self.queue.commit(&[report], None).await.map(drop),
            None => Ok(()),
        }
    }
}

fn to_json(value: impl Serialize) -> Result<Value, Error> {
    serde_json::to_value(value).map_err(|error| Error::invalid("value", error.to_string()))
}
