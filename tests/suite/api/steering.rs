use reqwest::Method;
use serde_json::{Value, json};
use tidegate_engine::{Engine, Role};

use crate::{
    engine::{forks::summing, waiting::collecting},
    support::{
        http::{Api, Reply, payload, run_path, waiting},
        latch::Latch,
        *,
    },
};

async fn served() -> (Engine, Api, tidegate_worker::WorkerHandle) {
    let calls = Latch::default();
    let engine = Engine::builder()
        .workflow(summing(1, &calls))
        .workflow(summing(2, &calls))
        .connect(&database().await)
        .await
        .unwrap();
    (engine.clone(), Api::serve(&engine).await, worker(&engine).await)
}

async fn act(api: &Api, run: &Value, action: &str, body: Value) -> Reply {
    api.post(&waiting(&format!("{}/{action}", run_path(run))), body).await
}

#[tokio::test]
async fn a_run_is_paused_moved_forked_cancelled_and_pruned() {
    let (_, api, _worker) = served().await;
    let run = api
        .post(&waiting("/v1/runs"), json!({ "workflow": "flow", "version": 1, "input": { "base": 1 } }))
        .await
        .expect(201);
    let without_body = Reply::to(api.request(Method::POST, &format!("{}/pause", run_path(&run)))).await;
    assert_eq!(without_body.expect(200)["status"], "paused");
    assert_eq!(act(&api, &run, "resume", json!({})).await.expect(200)["status"], "waiting");

    let would_move = api.post("/v1/runs/move", json!({ "workflow": "flow", "version": 2, "dry_run": true })).await;
    assert_eq!(would_move.expect(200), json!({ "moved": [run["id"]], "unmoved": [] }));
    assert_eq!(api.post(&format!("{}/move", run_path(&run)), json!({ "version": 2 })).await.expect(200)["version"], 2);

    let fork = act(&api, &run, "fork", json!({ "step": 1, "patch": { "base": 2 } })).await.expect(201);
    assert_eq!((payload(&fork, "confirm"), &fork["forked_from"]), (&json!(12), &run["id"]));
    assert_eq!(act(&api, &run, "cancel", json!({})).await.expect(200)["status"], "cancelled");
    let events = api.events(&run, None).await.through("run_finished").await;
    let actions: Vec<&Value> =
        events.iter().filter(|event| event["by"] == "editor").map(|event| &event["type"]).collect();
    assert_eq!(actions, ["run_paused", "run_resumed", "run_moved", "run_cancelled"]);
    assert_eq!(api.post("/v1/runs/prune", json!({ "older_than_seconds": 0 })).await.expect(200)["pruned"], 1);
}

#[tokio::test]
async fn a_run_that_passed_its_deadline_is_retried() {
    let (engine, api, _worker) = served().await;
    let run = api
        .post(&waiting("/v1/runs"), json!({ "workflow": "flow", "input": { "base": 1 }, "deadline_seconds": 86_400 }))
        .await
        .expect(201);
    tidegate_engine::testing::advance_clock(&engine, DAY).await.unwrap();
    assert_eq!(
        api.events(&run, None).await.through("run_finished").await.pop().unwrap()["error"]["past_deadline"],
        true
    );
    assert_eq!(payload(&act(&api, &run, "retry", json!({})).await.expect(200), "confirm"), 6);
}

#[tokio::test]
async fn bad_steering_gets_a_4xx_that_names_the_cause_and_changes_nothing() {
    let (engine, api, _worker) = served().await;
    let run = api.submit("flow", json!({ "base": 1 })).await;
    for (action, body, status, expected) in [
        ("retry", json!({}), 409, "has not failed"),
        ("fork", json!({ "step": 99 }), 422, "[step]"),
        (
            "fork",
            json!({ "step": 1, "patch": { "base": -1 } }),
            422,
            "[patch.base] patch.base: invalid value: integer `-1`, expected a whole number from 0",
        ),
        ("fork", json!([1, null]), 422, "must be a JSON object"),
        ("signals/paid", json!(1), 422, "it takes none"),
    ] {
        assert_mentions(&act(&api, &run, action, body).await.problem(status), &[expected]);
    }
    assert_mentions(
        &api.post(&format!("{}/move", run_path(&run)), json!({ "version": 1 })).await.problem(409),
        &["higher"],
    );
    assert_mentions(
        &api.post("/v1/runs/prune", json!({ "older_than_seconds": -1 })).await.problem(422),
        &["[older_than_seconds]"],
    );

    let submitter = api.with_key(engine.client().create_key("script", Role::Submitter, &[]).await.unwrap().key);
    let stranger = api.with_key(engine.tenant("other").create_key("admin", Role::Admin, &[]).await.unwrap().key);
    for (action, body) in [
        ("cancel", json!({})),
        ("pause", json!({})),
        ("resume", json!({})),
        ("retry", json!({})),
        ("fork", json!({ "step": 1 })),
        ("move", json!({ "version": 2 })),
    ] {
        submitter.post(&format!("{}/{action}", run_path(&run)), body.clone()).await.problem(403);
        stranger.post(&format!("{}/{action}", run_path(&run)), body).await.problem(404);
    }
    assert_eq!(api.get("/v1/runs").await.expect(200)["items"], json!([run]));
}

#[tokio::test]
async fn a_signal_is_checked_and_delivered() {
    let engine = engine(collecting()).await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let run = api.submit("flow", json!({})).await;
    assert_eq!(run["waiting_for"], json!({ "kind": "signal", "name": "paid", "until": null }));
    assert_mentions(&act(&api, &run, "signals/payd", json!(1)).await.problem(422), &["use one of: paid"]);
    assert_mentions(&act(&api, &run, "signals/paid", json!("much")).await.problem(422), &["[payload]"]);
    act(&api, &run, "signals/paid", json!(1)).await.expect(200);
    assert_eq!(act(&api, &run, "signals/paid", json!(2)).await.expect(200)["output"], json!([1, 2]));
}

#[tokio::test]
async fn a_batch_answers_with_its_runs_in_order_and_can_be_sent_again() {
    let (engine, api, _worker) = served().await;
    let item = |base: Value| json!({ "workflow": "flow", "input": { "base": base }, "start_at": "2999-01-01" });
    let send = |body: Value| {
        Reply::to(api.request(Method::POST, "/v1/runs/batch").header("idempotency-key", "night").json(&body))
    };
    let runs = send(json!({ "items": [item(json!(2)), item(json!(1))] })).await.expect(201);
    assert_eq!([&runs["items"][0]["input"]["base"], &runs["items"][1]["input"]["base"]], [2, 1]);
    assert_eq!(send(json!([item(json!(2)), item(json!(1))])).await.expect(200), runs);
    assert_mentions(
        &api.post("/v1/runs/batch", json!([item(json!(3)), item(json!("x"))])).await.problem(422),
        &["[items[1].input.base]"],
    );
    assert_eq!(count(&engine, "tidegate.runs").await, 2);
}

#[tokio::test]
async fn schedules_are_set_paused_and_removed_and_a_bad_one_changes_nothing() {
    let (engine, api, _worker) = served().await;
    let spec =
        json!({ "cron": "0 7 29 2 *", "time_zone": "Europe/Warsaw", "workflow": "flow", "input": { "base": 1 } });
    let put = |api: &Api, spec: &Value| Reply::to(api.request(Method::PUT, "/v1/schedules/leap").json(spec));
    let stored = put(&api, &spec).await.expect(200);
    assert!(stored["next_tick"].as_str().unwrap().ends_with("-02-29T06:00:00Z"), "{stored}");
    for (field, value, expected) in [
        ("cron", json!("61 * * * *"), "[cron]"),
        ("time_zone", json!("Warsaw"), "did you mean `Europe/Warsaw`"),
        ("workflow", json!("other"), "[workflow]"),
        ("input", json!({}), "[input.base]"),
        ("overlap", json!("queue"), "[overlap]"),
    ] {
        let mut bad = spec.clone();
        bad[field] = value;
        assert_mentions(&put(&api, &bad).await.problem(422), &[expected]);
    }
    put(&api.with_key(engine.client().create_key("script", Role::Submitter, &[]).await.unwrap().key), &spec)
        .await
        .problem(403);
    api.with_key(engine.tenant("other").create_key("admin", Role::Admin, &[]).await.unwrap().key)
        .get("/v1/schedules/leap")
        .await
        .problem(404);
    assert_eq!(api.get("/v1/schedules").await.expect(200)["items"], json!([stored]));

    assert_eq!(api.post("/v1/schedules/leap/pause", json!({})).await.expect(200)["paused"], true);
    assert_eq!(api.post("/v1/schedules/leap/resume", json!({})).await.expect(200), stored);
    assert_eq!(Reply::to(api.request(Method::DELETE, "/v1/schedules/leap")).await.status, 204);
    api.get("/v1/schedules/leap").await.problem(404);
    assert_mentions(&api.get("/v1/workflows/flow/graph?version=1").await.text, &["flowchart TD", "{{\"confirm\"}}"]);
}
