pub mod blog;
pub mod by_hand;
pub mod host;
pub mod http;
pub mod latch;
pub mod process;
pub mod provider;
pub mod receiver;
pub mod tools;
pub mod world;

use std::{path::PathBuf, sync::LazyLock, time::Duration};

use serde_json::{Map, Value, json};
use sqlx::AssertSqlSafe;
use tidegate_engine::{
    Ctx, Definition, END, Engine, Next, Node, RunId, StepResult, Submission, Workflow,
    ops::connect_pool,
    runs::{AttemptOutcome, Run},
    testing::TestKit,
};
use tidegate_models::{Embedder, ModelsConfig};
use tidegate_worker::{Worker, WorkerHandle};
use tokio::sync::OnceCell;

/// Bounds every wait, so that a fault fails its test instead of hanging it. No test relies on its length.
pub const PATIENCE: Duration = Duration::from_secs(240);

pub const DAY: Duration = Duration::from_secs(86_400);

pub type Doc = Map<String, Value>;
pub type Flow = Workflow<Doc, Doc, Value>;
pub type Then = Next<Doc, Value>;

pub const FIRST: Node = Node::new("first");
pub const SECOND: Node = Node::new("second");

/// A workflow named `flow` whose first state is its input.
pub fn flow() -> Flow {
    Workflow::new("flow", 1, |input| input)
}

/// A `flow` of one node, which ends the run with what `work` returns.
pub fn one_step<F>(work: impl Fn(Ctx, Doc) -> F + Send + Sync + 'static) -> Flow
where
    F: Future<Output = StepResult<Value>> + Send + 'static,
{
    let node = move |ctx, state: Doc| {
        let output = work(ctx, state.clone());
        async move { Ok(Next::end(output.await?, state)) }
    };
    flow().node(FIRST, node).to(END)
}

/// The variable that names a server to use in place of the embedded one, by the URL of its database `postgres`.
pub const OTHER_SERVER: &str = "TIDEGATE_TEST_SERVER";

pub async fn database() -> String {
    let Ok(server) = std::env::var(OTHER_SERVER) else {
        let url = tidegate_embedded::testing::fresh_database().await.unwrap();
        static NO_FLUSHES: OnceCell<()> = OnceCell::const_new();
        NO_FLUSHES.get_or_init(|| stop_flushing(&url)).await;
        return url;
    };
    let (name, admin) = (format!("test_{}", rand::random::<u64>()), connect_pool(&server, 2).await.unwrap());
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&admin).await.unwrap();
    server.replace("/postgres?", &format!("/{name}?"))
}

/// A checkpoint of hundreds of databases would hold up every test. Those that crash a server, or measure one, start their own.
async fn stop_flushing(url: &str) {
    let pool = connect_pool(url, 2).await.unwrap();
    for statement in ["ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"] {
        sqlx::raw_sql(statement).execute(&pool).await.unwrap();
    }
}

pub async fn engine_at(url: &str, definition: Definition) -> Engine {
    Engine::builder().workflow(definition).connect(url).await.unwrap()
}

pub async fn engine(workflow: Flow) -> Engine {
    engine_at(&database().await, workflow.build().unwrap()).await
}

pub async fn kit(workflow: Flow) -> TestKit {
    TestKit::new(engine(workflow).await).await.unwrap()
}

/// A worker that a stalled machine cannot make look dead.
pub fn patient_worker(engine: &Engine) -> Worker {
    Worker::new(engine.clone()).lease(PATIENCE)
}

pub async fn worker(engine: &Engine) -> WorkerHandle {
    patient_worker(engine).start().await.unwrap()
}

pub async fn submit(engine: &Engine, input: Value) -> RunId {
    engine.client().submit(Submission::new("flow", input)).await.unwrap().id
}

/// The run once it is parked or finished.
pub async fn at_rest(engine: &Engine, run: RunId) -> Run {
    let run = engine.client().wait(run, PATIENCE).await.unwrap();
    assert!(!run.status.is_moving(), "the run never came to rest: {run:?}");
    run
}

/// The run once it has ended, however long it is parked before that.
pub async fn ended(engine: &Engine, run: RunId) -> Run {
    until("the run has ended", async || engine.client().run(run).await.unwrap().status.is_finished()).await;
    at_rest(engine, run).await
}

pub async fn output(engine: &Engine, run: RunId) -> Value {
    let run = at_rest(engine, run).await;
    run.output.clone().unwrap_or_else(|| panic!("the run has no output: {run:?}"))
}

pub async fn failure(engine: &Engine, run: RunId) -> String {
    let run = at_rest(engine, run).await;
    run.error.clone().unwrap_or_else(|| panic!("the run did not fail: {run:?}")).message
}

/// Runs `workflow` once on an empty input, until it rests.
pub async fn run_once(workflow: Flow) -> (Engine, RunId) {
    let engine = engine(workflow).await;
    let (worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    at_rest(&engine, run).await;
    worker.stop().await;
    (engine, run)
}

/// How each attempt at `step` ended.
pub async fn outcomes(engine: &Engine, run: RunId, step: i32) -> Vec<AttemptOutcome> {
    let steps = engine.client().all_steps(run).await.unwrap();
    let attempts = steps.iter().filter(|found| found.id == step).flat_map(|step| &step.attempts);
    attempts.map(|attempt| attempt.outcome).collect()
}

pub async fn nodes(engine: &Engine, run: RunId) -> Vec<String> {
    engine.client().all_steps(run).await.unwrap().into_iter().map(|step| step.node).collect()
}

pub async fn execute(engine: &Engine, sql: &str) {
    sqlx::raw_sql(AssertSqlSafe(sql.to_owned())).execute(engine.pool()).await.unwrap();
}

/// Counts the rows of `from`, which may have a condition.
pub async fn count(engine: &Engine, from: &str) -> i64 {
    sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {from}"))).fetch_one(engine.pool()).await.unwrap()
}

/// Whether the slowest tests are to do all their work, which CI has no time for.
pub fn is_full_size() -> bool {
    std::env::var_os("TIDEGATE_TEST_FULL_SIZE").is_some()
}

/// Waits for a condition that nothing announces.
pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let look = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, look).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"));
}

/// Runs `rivals` while the run's row is locked, and lets go once `waiters` of them are blocked on it.
/// So all have done their reading before any can write.
pub async fn race<T>(engine: &Engine, run: RunId, waiters: i64, rivals: impl Future<Output = T>) -> T {
    let mut lock = engine.pool().begin().await.unwrap();
    sqlx::query("SELECT FROM tidegate.runs WHERE id = $1 FOR NO KEY UPDATE")
        .bind(run)
        .execute(&mut *lock)
        .await
        .unwrap();
    let release = async {
        until_blocked(engine, waiters).await;
        lock.commit().await.unwrap();
    };
    tokio::join!(rivals, release).0
}

/// Races `one` against `other`, and lets `one` win if `one_is_first`: waiters for a row lock are served in order.
pub fn in_order<A, B>(
    engine: &Engine,
    run: RunId,
    one_is_first: bool,
    one: impl Future<Output = A>,
    other: impl Future<Output = B>,
) -> impl Future<Output = (A, B)> {
    // Boxed, since an unoptimised build copies each future at every level and would overflow the stack.
    let one = Box::pin(async move { (until_blocked(engine, (!one_is_first).into()).await, one.await).1 });
    let other = Box::pin(async move { (until_blocked(engine, one_is_first.into()).await, other.await).1 });
    race(engine, run, 2, futures::future::join(one, other))
}

async fn until_blocked(engine: &Engine, waiters: i64) {
    let blocked = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    until("the rivals are blocked", async || count(engine, blocked).await >= waiters).await;
}

/// One copy of the real embedding model, for all tests.
pub fn embedder() -> Embedder {
    static SHARED: LazyLock<Embedder> = LazyLock::new(|| Embedder::new(&ModelsConfig::default().embeddings).unwrap());
    SHARED.clone()
}

/// A file or folder of the third-party data.
pub fn test_data(path: &str) -> PathBuf {
    let root =
        std::env::var_os("TIDEGATE_TEST_DATA").expect("NO TEST DATA: set TIDEGATE_TEST_DATA; see CONTRIBUTING.md");
    let path = PathBuf::from(root).join(path);
    assert!(path.exists(), "NO TEST DATA: {} is missing", path.display());
    path
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
