//! No run holds up another, whatever locks are held and whatever the database gives up on.

use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tidegate_engine::{
    Commit, Ctx, END, Engine, Next, RunId, Submission,
    ops::{Migration, migrate},
    runs::{AttemptOutcome::*, EventKind, RunStatus, ScheduleSpec},
    testing::advance_clock,
};

use crate::support::{
    latch::{Latch, with},
    *,
};

/// Holds the rows that `from` names until it is dropped, on a connection of its own.
async fn lock(engine: &Engine, from: &str) -> PgConnection {
    let mut holder = PgConnection::connect_with(&engine.pool().connect_options()).await.unwrap();
    sqlx::raw_sql(sqlx::AssertSqlSafe(format!("BEGIN; SELECT FROM tidegate.{from} FOR UPDATE")))
        .execute(&mut holder)
        .await
        .unwrap();
    holder
}

/// Each run says something, passes the latch, says more and takes a second step. With `own`, it commits alone.
fn talking(latch: &Latch) -> Flow {
    let first = with!(latch => |ctx: Ctx, state: Doc| {
        ctx.progress("before");
        latch.pass().await;
        ctx.progress("after");
        Ok(match state.contains_key("own") {
            true => Commit::with(|_| Box::pin(async { Ok(Next::node(SECOND, state)) })),
            false => Next::node(SECOND, state).into(),
        })
    });
    flow().node(FIRST, first).to(SECOND).node(SECOND, async |_, state| Ok(Next::end(json!("done"), state))).to(END)
}

async fn submit_many(engine: &Engine, input: Value, runs: usize) -> Vec<RunId> {
    let submitted = engine.client().submit_batch(vec![Submission::new("flow", input); runs]).await.unwrap();
    submitted.iter().map(|run| run.id).collect()
}

async fn each_ran_once(engine: &Engine, runs: impl IntoIterator<Item = RunId>) {
    for run in runs {
        assert_eq!((output(engine, run).await, outcomes(engine, run, 1).await), (json!("done"), vec![Succeeded]));
        let events = engine.client().events(run).await.unwrap();
        let said = events.iter().filter(|event| event.kind == EventKind::Progress).map(|event| event.text("message"));
        assert_eq!(Vec::from_iter(said), ["before", "after"]);
    }
}

#[tokio::test]
async fn locked_runs_wait_aside_while_the_others_go_on() {
    for (table, input, slots) in
        [("runs", json!({}), 12), ("jobs", json!({}), 12), ("runs", json!({ "own": true }), 13)]
    {
        let latch = Latch::default();
        let engine = engine(talking(&latch)).await;
        // More of them than the worker has lanes or connections, and as many as it has slots.
        let locked = submit_many(&engine, input, 12).await;
        let _worker = patient_worker(&engine).concurrency(slots).start().await.unwrap();
        latch.reached(12).await;
        let holder = lock(&engine, table).await;
        latch.open();
        each_ran_once(&engine, submit_many(&engine, json!({}), 20).await).await;
        assert_eq!(count(&engine, "tidegate.runs WHERE finished_at IS NULL").await, 12);
        drop(holder);
        each_ran_once(&engine, locked).await;
    }
}

#[tokio::test]
async fn a_locked_runs_timer_holds_up_no_other() {
    let sleeping = flow().node(FIRST, async |_, state| Ok(Next::sleep(DAY, SECOND, state))).to(SECOND);
    let engine = engine(sleeping.node(SECOND, async |_, state| Ok(Next::end(json!("done"), state))).to(END)).await;
    let (_worker, runs) = (worker(&engine).await, submit_many(&engine, json!({}), 2).await);
    until("both sleep", async || count(&engine, "tidegate.runs WHERE status = 'waiting'").await == 2).await;
    let holder = lock(&engine, &format!("runs WHERE id = '{}'", runs[0])).await;
    advance_clock(&engine, DAY).await.unwrap();
    assert_eq!(ended(&engine, runs[1]).await.status, RunStatus::Succeeded);
    drop(holder);
    assert_eq!(ended(&engine, runs[0]).await.status, RunStatus::Succeeded);
}

/// Runs `body` before each statement that stores steps has ended. `stored` has its rows.
async fn at_each_commit(engine: &Engine, body: &str) {
    let trigger = format!(
        "CREATE SEQUENCE tries; CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NULL; END $$;
         CREATE TRIGGER meddle AFTER INSERT ON tidegate.steps REFERENCING NEW TABLE AS stored FOR EACH STATEMENT EXECUTE FUNCTION meddle()"
    );
    execute(engine, &trigger).await;
}

#[tokio::test]
async fn a_timeout_of_the_database_fails_no_step_that_succeeded() {
    for body in [
        "IF nextval('tries') <= 12 THEN RAISE lock_not_available; END IF",
        "IF (SELECT count(*) FROM stored) > 1 THEN RAISE query_canceled; END IF",
        "IF nextval('tries') <= 6 THEN RAISE disk_full; END IF",
        // As a host's `statement_timeout` would, unless ours has taken its place.
        "IF current_setting('statement_timeout') <> '110s' THEN RAISE query_canceled; END IF",
    ] {
        let latch = Latch::default();
        let engine = engine(talking(&latch)).await;
        at_each_commit(&engine, body).await;
        let (runs, _worker) = (submit_many(&engine, json!({}), 8).await, worker(&engine).await);
        latch.reached(8).await;
        latch.open();
        each_ran_once(&engine, runs).await;
    }
}

#[tokio::test]
async fn a_result_that_is_always_too_slow_to_store_fails_alone() {
    let latch = Latch::default();
    let engine = engine(talking(&latch)).await;
    let mut runs = submit_many(&engine, json!({}), 4).await;
    let slow = runs.remove(1);
    at_each_commit(&engine, &format!("IF EXISTS (SELECT FROM stored WHERE run_id = '{slow}' AND status = 'succeeded') THEN RAISE query_canceled; END IF")).await;
    latch.open();
    let _worker = worker(&engine).await;
    assert_mentions(&failure(&engine, slow).await, &["cannot be stored"]);
    each_ran_once(&engine, runs).await;
}

#[tokio::test]
async fn a_full_disk_is_named_as_such() {
    let engine = engine(one_step(async |_, _| Ok(Value::Null))).await;
    let api = http::Api::serve(&engine).await;
    let full = "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER full_disk BEFORE INSERT ON tidegate.runs EXECUTE FUNCTION full_disk()";
    execute(&engine, full).await;
    assert_mentions(
        &api.post("/v1/runs", json!({ "workflow": "flow", "input": {} })).await.problem(503),
        &["disk is full"],
    );
}

#[tokio::test]
async fn the_probe_of_readiness_needs_the_disk() {
    // The limit reaches only new connections, and a pooler would hand out an old one.
    let url = tidegate_embedded::testing::fresh_database().await.unwrap();
    let pool = tidegate_engine::ops::connect_pool(&url, 2).await.unwrap();
    tidegate_engine::ops::probe_writing(&pool).await.unwrap();
    let no_room = "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET temp_file_limit = 0', current_database()); END $$";
    sqlx::raw_sql(no_room).execute(&pool).await.unwrap();
    let pool = tidegate_engine::ops::connect_pool(&url, 2).await.unwrap();
    assert_mentions(&tidegate_engine::ops::probe_writing(&pool).await.unwrap_err().to_string(), &["temporary file"]);
}

#[tokio::test]
async fn schedules_that_cannot_be_read_keep_no_other_from_ticking() {
    let kit = kit(one_step(async |_, _| Ok(Value::Null))).await;
    let client = kit.client();
    for name in ["a", "good"] {
        client.set_schedule(name, ScheduleSpec::new("@daily", "flow", json!({}))).await.unwrap();
    }
    let spoil = "UPDATE tidegate.schedules SET missed = 'a rule of a later release' WHERE name = 'a';
                 INSERT INTO tidegate.schedules (tenant, name, workflow, input, priority, cron, time_zone, missed, overlap, paused, from_config, next_tick)
                 SELECT 'default', 'b' || n, 'flow', '{}', 0, '@daily', 'Mars/Olympus', 'all', 'allow', false, false, 'epoch' FROM generate_series(1, 101) n";
    sqlx::raw_sql(spoil).execute(client.pool()).await.unwrap();
    kit.advance(DAY).await.unwrap();
    assert!(client.schedule("good").await.unwrap().last_run.is_some());
}

#[tokio::test]
async fn a_migration_that_loses_a_deadlock_begins_again() {
    let engine = engine(one_step(async |_, _| Ok(Value::Null))).await;
    let mut claimer = lock(&engine, "jobs").await;
    let both = [Migration::new("both", "LOCK tidegate.runs; LOCK tidegate.jobs; CREATE TABLE migrated ()")];
    let meddle = async {
        let waits = "pg_locks WHERE NOT granted AND relation = 'tidegate.jobs'::regclass
                     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        until("the migration waits", async || count(&engine, waits).await == 1).await;
        // The first to wait is the first to be ended, unless this comes more than a second later.
        let _ = sqlx::query("SELECT FROM tidegate.runs").execute(&mut claimer).await;
        drop(claimer);
    };
    tokio::join!(migrate(engine.pool(), "own", &both), meddle).0.unwrap();
    assert_eq!(count(&engine, "migrated").await, 0);
}
