use reqwest::Method;
use serde_json::{Value, json};
use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::{Ctx, Engine, Role};

use crate::{
    engine::gates::reviewed,
    support::{
        http::{Api, Reply, payload, run_path},
        *,
    },
};

const UNKNOWN_ID: &str = "00000000-0000-7000-8000-000000000000";

fn request() -> Value {
    json!({ "workflow": "flow", "input": {} })
}

async fn served() -> (Engine, Api, tidegate_worker::WorkerHandle) {
    let engine = engine(reviewed()).await;
    (engine.clone(), Api::serve(&engine).await, worker(&engine).await)
}

fn reading_routes(run: &Value) -> Vec<String> {
    let of_run = ["", "/steps", "/state", "/trace", "/events", "/artifacts/a.txt"].map(|suffix| run_path(run) + suffix);
    of_run.into_iter().chain([format!("/v1/gates/{}", run["gates"][0]["id"].as_str().unwrap())]).collect()
}

#[tokio::test]
async fn a_run_is_submitted_inspected_and_decided() {
    let (_, api, _worker) = served().await;
    let run = api.submit("flow", json!({ "title": "<b>" })).await;
    assert_eq!(payload(&run, "review"), 1);
    assert_eq!(
        (&run["current_stages"], &run["input"], &run["version"]),
        (&json!(["review"]), &json!({ "title": "<b>" }), &json!(1))
    );
    assert_eq!(run["gates"][0]["decision_schema"]["required"], json!(["approve"]));
    assert_eq!(api.get("/v1/gates").await.expect(200)["items"][0]["id"], run["gates"][0]["id"]);

    assert_mentions(&api.answer(&run, json!({ "approve": 1 })).await.problem(422), &["[decision.approve]"]);
    let done = api.decide(&run, json!({ "approve": true })).await;
    assert_eq!((&done["status"], &done["output"], &done["gates"]), (&json!("succeeded"), &json!(1), &json!([])));
    assert_eq!(done["usage"], json!({ "input_tokens": 0, "output_tokens": 0, "cost_usd": 0.0 }));
    assert_eq!(api.decide(&run, json!({ "approve": true })).await, done);
    assert_mentions(&api.answer(&run, json!({ "approve": false, "note": "no" })).await.problem(409), &["editor"]);

    assert_eq!(api.get("/v1/gates").await.expect(200), json!({ "items": [], "next": null }));
    assert_eq!(api.of_run(&run, "/steps").await.expect(200)["items"][1]["attempts"][0]["outcome"], "succeeded");
    assert_eq!(api.of_run(&run, "/state?step=1").await.expect(200), json!({ "title": "<b>", "draft": 1 }));
    assert_eq!(api.get(run["trace_url"].as_str().unwrap()).await.expect(200)["gates"][0]["decided_by"], "editor");
    assert_eq!(api.get("/v1/workflows").await.expect(200)["items"][0]["nodes"][1]["edges"], json!(["first", "$end"]));
}

#[tokio::test]
async fn every_route_under_v1_needs_a_key() {
    let (engine, api, _worker) = served().await;
    let run = api.submit("flow", json!({})).await;
    for stranger in [api.with_key(""), api.with_key("tg_wrong")] {
        let lists = ["/v1/runs", "/v1/gates", "/v1/workflows", "/v1/nothing"].map(String::from);
        for route in reading_routes(&run).into_iter().chain(lists) {
            assert_mentions(&stranger.get(&route).await.problem(401), &["tidegate keys create"]);
        }
        stranger.post("/v1/runs", request()).await.problem(401);
        stranger.answer(&run, json!({ "approve": true })).await.problem(401);
        stranger.get("/health").await.expect(200);
        stranger.get("/ready").await.expect(200);
    }
    assert_eq!(count(&engine, &format!("tidegate.api_keys k WHERE k::text LIKE '%{}%'", &api.key[3..])).await, 0);
}

#[tokio::test]
async fn a_role_may_do_only_its_part() {
    let (engine, api, _worker) = served().await;
    for (role, submit, decide) in [(Role::Viewer, 403, 403), (Role::Submitter, 201, 403), (Role::Reviewer, 403, 200)] {
        let holder = api.with_key(engine.client().create_key("holder", role, &[]).await.unwrap().key);
        let run = api.submit("flow", json!({})).await;
        holder.of_run(&run, "").await.expect(200);
        holder.post("/v1/runs", request()).await.expect(submit);
        holder.answer(&run, json!({ "approve": true })).await.expect(decide);
    }
}

#[tokio::test]
async fn another_tenants_runs_and_gates_are_not_found() {
    let (engine, api, _worker) = served().await;
    let run = api.submit("flow", json!({})).await;
    let other = api.with_key(engine.tenant("other").create_key("other", Role::Admin, &[]).await.unwrap().key);
    for route in reading_routes(&run) {
        other.get(&route).await.problem(404);
    }
    other.answer(&run, json!({ "approve": true })).await.problem(404);
    for list in ["/v1/runs", "/v1/gates"] {
        assert_eq!(other.get(list).await.expect(200)["items"], json!([]));
    }
}

#[tokio::test]
async fn an_idempotency_key_makes_one_run_even_when_sent_at_once() {
    let (engine, api, _worker) = served().await;
    let send =
        |body: Value| Reply::to(api.request(Method::POST, "/v1/runs").header("idempotency-key", "week-52").json(&body));
    let replies = futures::future::join_all((0..8).map(|_| send(request()))).await;
    let created: Vec<&Reply> = replies.iter().filter(|reply| reply.status != 200).collect();
    assert_eq!((created.len(), count(&engine, "tidegate.runs").await), (1, 1));
    let run = created[0].expect(201);
    assert!(replies.iter().all(|reply| reply.headers["location"] == run_path(&run)));
    assert_mentions(&send(json!({ "workflow": "flow", "input": { "a": 1 } })).await.problem(409), &["new key"]);
}

#[tokio::test]
async fn runs_are_listed_newest_first_by_filter_and_by_page() {
    let api = Api::serve(&engine(reviewed()).await).await;
    for number in 0..5 {
        let project = if number == 2 { "odd one" } else { "blog" };
        api.post("/v1/runs", json!({ "workflow": "flow", "input": { "n": number }, "project": project }))
            .await
            .expect(201);
    }
    let list = async |query: &str| {
        let page = api.get(&format!("/v1/runs?{query}")).await.expect(200);
        (
            page["items"].as_array().unwrap().iter().map(|run| run["input"]["n"].clone()).collect::<Value>(),
            page["next"].clone(),
        )
    };
    let (first, next) = list("project=blog&limit=2").await;
    assert_eq!(first, json!([4, 3]));
    assert_eq!(
        list(&format!("project=blog&limit=2&cursor={}", next.as_str().unwrap())).await,
        (json!([1, 0]), Value::Null)
    );
    assert_eq!(
        list("project=odd+one&status=queued&workflow=flow&created_after=2020-01-01T00:00:00Z").await.0,
        json!([2])
    );
    for query in ["status=waiting", "workflow=other", "created_before=2020-01-01T00:00:00Z", "project=%00'"] {
        assert_eq!(list(query).await.0, json!([]), "{query}");
    }
}

#[tokio::test]
async fn a_bad_request_gets_a_problem_that_names_its_field_and_changes_nothing() {
    let engine = engine(reviewed()).await;
    let api = Api::serve(&engine).await;
    for (body, status, expected) in [
        (
            json!({ "workflow": "flwo", "input": {} }),
            422,
            "[workflow] workflow: there is no workflow \"flwo\"; did you mean `flow`",
        ),
        (json!({ "workflow": "flow" }), 422, "[input]"),
        (json!({ "workflow": "flow", "input": 3 }), 422, "[input]"),
        (json!({ "workflow": "flow", "input": {}, "priority": 1_000_000 }), 422, "[priority]"),
        (json!({ "workflow": "flow", "input": {}, "start_at": "soon" }), 422, "[start_at]"),
        (json!({ "workflow": "flow", "input": {}, "projcet": "a" }), 422, "projcet"),
        (json!({ "workflow": "flow", "input": { "text": "x".repeat(4 << 20) } }), 413, "limits.input_bytes"),
    ] {
        assert_mentions(&api.post("/v1/runs", body).await.problem(status), &[expected]);
    }
    let raw =
        |kind, body: String| Reply::to(api.request(Method::POST, "/v1/runs").header("content-type", kind).body(body));
    assert_mentions(&raw("application/json", "{".into()).await.problem(400), &["not valid JSON"]);
    raw("application/json", "[".repeat(100_000)).await.problem(422);
    assert_mentions(&raw("text/plain", request().to_string()).await.problem(415), &["application/json"]);
    for (path, status, expected) in [
        ("/v1/runs/12", 400, "[id]"),
        (&format!("/v1/runs/{UNKNOWN_ID}"), 404, "no run"),
        (&format!("/v1/runs/{UNKNOWN_ID}?wait=-1"), 400, "[wait]"),
        ("/v1/runs?status=done", 400, "[status]"),
        ("/v1/runs?limit=0", 400, "[limit]"),
        ("/v1/gates?cursor=x", 400, "[cursor]"),
        ("/v1/nothing", 404, "no route"),
        (&format!("/v1/gates/{UNKNOWN_ID}/decision"), 405, "GET"),
    ] {
        assert_mentions(&api.get(path).await.problem(status), &[expected]);
    }
    assert_eq!(count(&engine, "tidegate.runs").await, 0);
}

#[tokio::test]
async fn a_reader_that_reconnects_to_another_server_misses_nothing_and_sees_nothing_twice() {
    let url = database().await;
    let connect = || engine_at(&url, reviewed().build().unwrap());
    let (one, other) = (Api::serve(&connect().await).await, Api::serve(&connect().await).await);
    let run = one.post("/v1/runs", request()).await.expect(201);
    let mut stream = one.events(&run, None).await;
    let _worker = worker(&connect().await).await;
    let mut seen = stream.through("gate_opened").await;

    // The stream stays open at the gate.
    let run = other.decide(&one.of_run(&run, "").await.expect(200), json!({ "approve": false, "note": "again" })).await;
    seen.extend(stream.through("gate_decided").await);
    drop(stream);
    let mut stream = other.events(&run, seen.last().unwrap()["id"].as_i64()).await;
    let run = one.decide(&run, json!({ "approve": true })).await;
    seen.extend(stream.through("run_finished").await);

    assert_eq!(stream.next().await, None);
    assert!(seen.iter().map(|event| event["id"].as_i64().unwrap()).eq(1..=run["last_event_id"].as_i64().unwrap()));
    assert_eq!(one.of_run(&run, &format!("/events?after={}", seen.len())).await.status, 204);
    assert_mentions(&one.of_run(&run, "/events?after=999").await.problem(400), &["no event 999"]);
}

#[tokio::test]
async fn an_artifact_is_served_as_it_was_stored_and_cannot_run_scripts() {
    let engine = engine(one_step(async |ctx: Ctx, _| {
        ctx.artifact("page.html", "text/html", "<script>alert(1)</script>")?;
        Ok(json!(ctx.artifact("../escape", "text/plain", "").is_err()))
    }))
    .await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let run = api.submit("flow", json!({})).await;
    assert_eq!(run["output"], true);
    assert_eq!(run["artifacts"], json!([{ "name": "page.html", "media_type": "text/html", "size": 25 }]));
    let page = api.of_run(&run, "/artifacts/page.html").await;
    assert_eq!(
        (&*page.text, page.headers["content-type"].to_str().unwrap()),
        ("<script>alert(1)</script>", "text/html")
    );
    assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("sandbox"));
    api.of_run(&run, "/artifacts/other.html").await.problem(404);
}

#[tokio::test]
async fn while_the_database_is_away_the_server_says_so_and_then_recovers() {
    let home = TemporaryHome::create().unwrap();
    let api = Api::serve(&engine_at(&home.postgres().start().await.unwrap(), reviewed().build().unwrap()).await).await;
    home.postgres().stop().await.unwrap();
    api.get("/health").await.expect(200);
    api.get("/ready").await.problem(503);
    assert_mentions(&api.post("/v1/runs", request()).await.problem(503), &["try again"]);
    home.postgres().start().await.unwrap();
    api.post("/v1/runs", request()).await.expect(201);
}

#[tokio::test]
async fn the_api_merges_into_an_application_that_has_a_fallback() {
    let (engine, api, _worker) = served().await;
    let own = axum::Router::new().fallback(async || "ours").merge(tidegate_api::Server::new(engine).router());
    let api = Api { base: crate::support::receiver::serve(own).await, key: api.key };
    api.get("/v1/runs").await.expect(200);
    assert_eq!(api.get("/elsewhere").await.text, "ours");
}
