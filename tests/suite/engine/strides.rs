//! A step that keeps its job's row is stored exactly as the long way would store it.

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Engine, Next, RetryPolicy, RunId, SharedLimit, StepError,
    queue::{Claim, Handoff},
    runs::RunStatus,
    testing::advance_clock,
};

use crate::support::{by_hand::ByHand, *};

/// Goes round twice. It sets, appends, nulls and removes fields, and the first attempt at step 2 fails.
fn busy() -> Flow {
    let first = async |ctx: Ctx, mut state: Doc| {
        ctx.token("Zażółć \"gęślą\"\n");
        state["list"].as_array_mut().unwrap().push(json!({ "step": ctx.step_id() }));
        state.insert("draft".into(), Value::Null);
        Ok(Next::node(SECOND, state))
    };
    let second = async |ctx: Ctx, mut state: Doc| {
        ctx.progress("checking");
        if (ctx.step_id(), ctx.attempt()) == (2, 1) {
            return Err(StepError::retryable("not yet"));
        }
        state.remove("draft");
        Ok(if ctx.step_id() < 4 { Next::node(FIRST, state) } else { Next::end(json!(state), state) })
    };
    flow().node(FIRST, first).to(SECOND).node(SECOND, second).to(FIRST).to(END).retry(RetryPolicy::attempts(2))
}

/// All rows of `run`, with each time reduced to whether it is there.
async fn rows(engine: &Engine, run: RunId) -> Value {
    let mut tables = json!({});
    for table in ["runs", "jobs", "steps", "attempts", "state_fields", "events"] {
        let key = if table == "runs" { "id" } else { "run_id" };
        let query = format!(
            r#"SELECT coalesce(json_agg(line ORDER BY line), '[]') FROM (
                 SELECT regexp_replace(replace((to_jsonb(t) - 'stepped_at')::text, $1::text, 'run'), '\d{{4}}-\d\d-\d\dT[^"]*', 'time', 'g') AS line
                 FROM tidegate.{table} t WHERE {key} = $1) lines"#
        );
        tables[table] =
            sqlx::query_scalar(sqlx::AssertSqlSafe(query)).bind(run).fetch_one(engine.pool()).await.unwrap();
    }
    tables
}

/// Runs the steps and commits them together, with room for their successors.
pub async fn step(worker: &ByHand, claims: Vec<Claim>) -> Vec<Claim> {
    let mut reports = Vec::new();
    for claim in claims {
        reports.extend(worker.execute(claim).await);
    }
    let committed = worker.queue.commit(&reports, Some(Handoff::new(worker.id, reports.len()))).await.unwrap();
    assert!(committed.lost.is_empty());
    committed.handed_off
}

#[tokio::test]
async fn after_each_step_the_rows_are_those_of_the_long_way() {
    let engine = engine(busy()).await;
    let (worker, mut histories) = (ByHand::join(&engine).await, Vec::new());
    for (is_long, together) in [(true, 1), (false, 1), (false, 2)] {
        let (mut runs, mut history, mut claims, mut strides) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for _ in 0..together {
            runs.push(submit(&engine, json!({ "list": [0] })).await);
        }
        for _ in 0..5 {
            if claims.is_empty() {
                advance_clock(&engine, DAY).await.unwrap();
                claims = worker.claim_all().await;
            }
            if is_long {
                execute(&engine, "UPDATE tidegate.runs SET paused = paused").await;
            }
            claims = step(&worker, claims).await;
            strides += count(&engine, "tidegate.jobs WHERE stepped_at = started_at").await;
            history.push(rows(&engine, runs[0]).await);
        }
        assert_eq!(output(&engine, runs[0]).await, json!({ "list": [0, { "step": 1 }, { "step": 3 }] }));
        // A stride that comes too late for the database's clock goes the long way, so a slow machine may have fewer.
        assert_eq!(strides == 0, is_long, "{strides}");
        histories.push(history);
    }
    assert_eq!(histories[0], histories[1]);
    assert_eq!(histories[0], histories[2]);
}

#[tokio::test]
async fn runs_that_stride_and_runs_that_end_share_a_commit_and_a_changed_one_spoils_none() {
    let laps = async |ctx: Ctx, state: Doc| {
        Ok(if state["steps"] == ctx.step_id() { Next::end(json!("done"), state) } else { Next::node(FIRST, state) })
    };
    for paused in [None, Some(0), Some(1)] {
        let engine = engine(flow().node(FIRST, laps).to(FIRST).to(END)).await;
        let mut runs = Vec::new();
        for steps in [2, 3, 3] {
            runs.push(submit(&engine, json!({ "steps": steps })).await);
        }
        let worker = ByHand::join(&engine).await;
        let second = step(&worker, worker.claim_all().await).await;
        if let Some(place) = paused {
            engine.client().pause(runs[place], "test").await.unwrap();
        }
        assert!(step(&worker, step(&worker, second).await).await.is_empty());
        if paused == Some(1) {
            assert_eq!(engine.client().run(runs[1]).await.unwrap().status, RunStatus::Paused);
            engine.client().resume(runs[1], "test").await.unwrap();
            worker.finish_all().await;
        }
        for (run, steps) in runs.into_iter().zip([2, 3, 3]) {
            assert_eq!((output(&engine, run).await, nodes(&engine, run).await.len()), (json!("done"), steps));
        }
    }
}

#[tokio::test]
async fn a_job_that_has_lost_its_epoch_does_not_stride_though_its_run_is_unchanged() {
    for together in [1, 2] {
        let engine = engine(busy()).await;
        let (worker, mut runs, mut reports) = (ByHand::join(&engine).await, Vec::new(), Vec::new());
        for _ in 0..together {
            runs.push(submit(&engine, json!({ "list": [] })).await);
            reports.extend(worker.execute(worker.claim_one().await).await);
        }
        execute(&engine, &format!("UPDATE tidegate.jobs SET epoch = epoch + 1 WHERE run_id = '{}'", runs[0])).await;
        let before = rows(&engine, runs[0]).await;
        let committed = worker.queue.commit(&reports, Some(Handoff::new(worker.id, together))).await.unwrap();
        assert_eq!((committed.lost.len(), committed.handed_off.len()), (1, together - 1));
        assert_eq!(rows(&engine, runs[0]).await, before);
    }
}

#[tokio::test]
async fn a_job_that_goes_back_to_the_queue_is_due_since_its_own_step_and_not_since_its_runs_first() {
    let second = async |ctx: Ctx, state| {
        ctx.acquire(&SharedLimit::new("crm").rate(1, DAY)).await?;
        Ok(Next::end(json!("done"), state))
    };
    let first = flow().node(FIRST, async |_, state| Ok(Next::node(SECOND, state))).to(SECOND);
    let engine = engine(first.node(SECOND, second).to(END)).await;
    let _worker = worker(&engine).await;
    output(&engine, submit(&engine, json!({})).await).await;
    submit(&engine, json!({})).await;
    until("it waits", async || count(&engine, "tidegate.jobs WHERE blocked_on = 'crm'").await == 1).await;
    let on_time =
        "tidegate.jobs j JOIN tidegate.steps s USING (run_id) WHERE blocked_on = 'crm' AND run_at = s.finished_at";
    assert_eq!(count(&engine, on_time).await, 1);
}

#[tokio::test]
async fn the_database_refuses_rows_that_contradict_themselves() {
    let engine = engine(busy()).await;
    let run = submit(&engine, json!({})).await;
    let store = async |table: &str, change: Value| {
        let read = format!("SELECT to_jsonb(t) FROM tidegate.{table} t");
        let stored = sqlx::query_scalar(sqlx::AssertSqlSafe(read)).fetch_optional(engine.pool()).await.unwrap();
        let mut row: Value = stored.unwrap_or(json!({
            "run_id": run, "step_id": 1, "node": "first", "kind": "node", "source_step": 0, "attempt": 1, "finished_at": "2026-01-01"
        }));
        row.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let [runs, jobs, steps] =
            ["runs", "jobs", "steps"].map(|name| (name == table).then(|| json!([row]).to_string()));
        let call = "SELECT tidegate.store(ARRAY[$1], $2::json, '{}', '{}', $3::json, NULL, $4::json, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)";
        let mut tx = engine.pool().begin().await.unwrap();
        sqlx::query(call).bind(run).bind(runs).bind(jobs).bind(steps).execute(&mut *tx).await.is_ok()
    };
    for (table, change, is_sound) in [
        ("runs", json!({ "status": "failed", "finished_at": "2026-01-01" }), true),
        ("runs", json!({ "status": "failed" }), false),
        ("runs", json!({ "finished_at": "2026-01-01" }), false),
        ("runs", json!({ "status": "failed", "finished_at": "2026-01-01", "wake_at": "2026-01-01" }), false),
        ("runs", json!({ "status": "resting" }), false),
        ("jobs", json!({ "paused": true }), true),
        ("jobs", json!({ "started_at": "2026-01-01" }), false),
        ("jobs", json!({ "step_id": 2 }), false),
        ("steps", json!({ "status": "failed", "error": "a bug" }), true),
        ("steps", json!({ "status": "failed" }), false),
        ("steps", json!({ "status": "running", "error": "a bug" }), false),
        ("steps", json!({ "status": "succeeded", "error": "a bug" }), false),
    ] {
        assert_eq!(store(table, change.clone()).await, is_sound, "{table}: {change}");
    }
}

#[tokio::test]
async fn a_lone_commit_does_not_wait_for_a_locked_run() {
    let engine = engine(busy()).await;
    let run = submit(&engine, json!({})).await;
    let is_free = async || -> bool {
        let query = "SELECT tidegate.is_free(xmin, xmax, ARRAY[id], ARRAY[xmin::text::bigint]) FROM tidegate.runs WHERE id = $1";
        sqlx::query_scalar(query).bind(run).fetch_one(engine.pool()).await.unwrap()
    };
    assert!(is_free().await);
    for (statement, lets_others_write) in [
        ("SELECT FROM tidegate.runs FOR KEY SHARE", true),
        ("SELECT FROM tidegate.runs FOR NO KEY UPDATE", false),
        ("UPDATE tidegate.runs SET paused = paused", false),
    ] {
        let mut other = engine.pool().begin().await.unwrap();
        sqlx::query(statement).execute(&mut *other).await.unwrap();
        assert_eq!(is_free().await, lets_others_write, "{statement}");
        other.commit().await.unwrap();
        assert!(is_free().await, "{statement}");
    }
}
