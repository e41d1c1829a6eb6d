//! The statements on the way of a run read rows in proportion to their work, whatever Postgres knew when it planned them.

use serde_json::json;
use tidegate_engine::{
    Ctx, Definition, END, Engine, Gate, Next, Node, Submission, Workflow, ops::connect_pool, runs::RunStatus,
};

use super::{
    children::{EACH, family_at, gather},
    strides::step,
};
use crate::support::{by_hand::ByHand, *};

const REVIEW: Gate<(), bool> = Gate::new("review");
const THIRD: Node = Node::new("third");
const BATCH: usize = 400;

fn reviewed() -> Flow {
    let note = async |_, mut state: Doc| {
        state.insert("noted".into(), true.into());
        Ok(Next::node(SECOND, state))
    };
    let start = flow().node(FIRST, note).to(SECOND).node(SECOND, async |_, state| Ok(Next::gate(REVIEW, (), state)));
    let gated = start.to(REVIEW).gate(REVIEW, async |_: Ctx, state, _| Ok(Next::node(THIRD, state))).to(THIRD);
    let delegate = async |_, state| Ok(Next::fan_out(EACH, [json!({})], state));
    gated.node(THIRD, delegate).to(EACH).fan_out_to(EACH, "child", gather).to(END)
}

fn child() -> Definition {
    let child: Flow = Workflow::new("child", 1, |input| input);
    child.node(FIRST, async |_, state| Ok(Next::end(json!("done"), state))).to(END).build().unwrap()
}

/// Every other one has a key and a thread.
fn submission(number: usize) -> Submission {
    let mut submission = Submission::new("flow", json!({}));
    submission.thread = number.is_multiple_of(2).then(|| rand::random::<u64>().to_string());
    submission.idempotency_key = submission.thread.clone();
    submission
}

/// Runs all that is due, with commits of one run and of two in turns.
async fn work(worker: &ByHand) {
    for slots in [1, 2].into_iter().cycle() {
        let mut claims = worker.queue.claim(worker.id, slots, true).await.unwrap();
        if claims.is_empty() {
            return;
        }
        while !claims.is_empty() {
            claims = step(worker, claims).await;
        }
    }
}

/// Submits, works on, waits for, decides and reads back a batch. The decisions come from a process that remembers no run.
async fn see_through(worker: &ByHand, api: &Engine, runs: usize) {
    let client = api.client();
    let batch = client.submit_batch(Vec::from_iter((0..runs).map(submission))).await.unwrap();
    let runs = Vec::from_iter(batch.iter().map(|run| run.id));
    work(worker).await;
    for run in &runs {
        client.decide(at_rest(api, *run).await.gates[0].id, json!(true), "test").await.unwrap();
        assert!(!client.events(*run).await.unwrap().is_empty());
    }
    work(worker).await;
    assert!(client.runs_by_id(&runs).await.unwrap().iter().all(|run| run.status == RunStatus::Succeeded));
}

#[tokio::test]
async fn plans_that_were_made_for_a_few_runs_scan_no_table_once_there_are_many() {
    for is_analysed in [false, true] {
        let url = database().await;
        let connect = async || family_at(&url, reviewed(), child()).await;
        let (worker, api) = (ByHand::join(&connect().await).await, connect().await);
        for table in ["runs", "jobs", "steps", "gates", "events", "state_fields", "step_inputs", "threads"] {
            execute(&api, &format!("ALTER TABLE tidegate.{table} SET (autovacuum_enabled = off)")).await;
        }
        for round in 0..30 {
            see_through(&worker, &api, 1).await;
            if is_analysed && round == 0 {
                execute(&api, "ANALYZE").await;
            }
        }
        see_through(&worker, &api, BATCH).await;

        // A server process hands in its counts when it ends.
        let mut observer = connect_pool(&url, 2).await.unwrap().acquire().await.unwrap();
        let end_others = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
        sqlx::query(end_others).execute(&mut *observer).await.unwrap();
        let reads = sqlx::query_as(
            "SELECT relname::text, (seq_tup_read + coalesce(idx_tup_fetch, 0)) / $1 FROM pg_stat_user_tables ORDER BY 2 DESC LIMIT 3",
        );
        let for_each_run: Vec<(String, i64)> = reads.bind(BATCH as i64).fetch_all(&mut *observer).await.unwrap();
        // One scan for each run would read a quarter of the batch, or more.
        assert!((1..BATCH as i64 / 5).contains(&for_each_run[0].1), "{is_analysed}: {for_each_run:?}");
    }
}

#[tokio::test]
async fn one_open_gate_is_found_by_its_key_and_not_among_all_that_are_open() {
    let engine = engine_at(&database().await, child()).await;
    for (key, index) in [("id", "gates_pkey"), ("run_id", "gates_by_run"), ("root_id", "gates_open_by_family")] {
        let explain = format!(
            "EXPLAIN SELECT name FROM tidegate.gates WHERE {key} = (SELECT gen_random_uuid()) AND closed_at IS NULL"
        );
        let plan: Vec<String> =
            sqlx::query_scalar(sqlx::AssertSqlSafe(explain)).fetch_all(engine.pool()).await.unwrap();
        assert_mentions(&plan.concat(), &[index]);
    }
}
