//! Four eyes, inboxes, and actions that a lost answer must not repeat.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Error, Gate, Next, Role, runs::ScheduleSpec};
use tidegate_pipelines::gates::GateConfig;

use crate::support::{
    http::{Api, Reply, run_path, waiting},
    *,
};

/// Its input holds a pipeline's gate settings. It ends with the decision.
async fn serve() -> (tidegate_engine::Engine, Api) {
    const REVIEW: Gate<(), Value> = Gate::new("review");
    let first = async |_: Ctx, state: Doc| {
        let config: GateConfig = serde_json::from_value(state["gates"].clone()).unwrap();
        Ok(Next::gate_with(REVIEW, (), config.terms(Value::Null).one_may("revise"), state))
    };
    let end = async |_: Ctx, state, decision| Ok(Next::end(decision, state));
    let engine = engine(flow().node(FIRST, first).to(REVIEW).gate(REVIEW, end).to(END)).await;
    let api = Api::serve(&engine).await;
    (engine, api)
}

async fn inbox(api: &Api) -> usize {
    let listed = api.get("/v1/gates?mine=true").await.expect(200)["items"].as_array().unwrap().len();
    assert_eq!(
        api.get("/v1/gates/counts?mine=true").await.expect(200)["items"][0]["open"].as_u64().unwrap_or(0),
        listed as u64
    );
    listed
}

#[tokio::test]
async fn an_approval_takes_a_quorum_of_other_people_who_agree() {
    let (engine, admin) = serve().await;
    let (_worker, client) = (worker(&engine).await, engine.client());
    let holder = async |role, group: &str| {
        let made = client.create_key("same name", role, &[group.to_owned()]).await.unwrap();
        (admin.with_key(made.key), json!(made.holder.id))
    };
    let ((writer, _), (ann, anns_key)) = (holder(Role::Editor, "desk").await, holder(Role::Reviewer, "desk").await);
    let ((bob, _), (outsider, _)) = (holder(Role::Reviewer, "desk").await, holder(Role::Reviewer, "sales").await);
    let input = json!({ "gates": { "group": "desk", "quorum": 2, "not_by_submitter": true } });
    let run = writer.submit("flow", input.clone()).await;
    let gate = format!("/v1/gates/{}", run["gates"][0]["id"].as_str().unwrap());
    let id = run["gates"][0]["id"].as_str().unwrap().parse().unwrap();
    assert_eq!([inbox(&writer).await, inbox(&ann).await, inbox(&outsider).await, inbox(&admin).await], [0, 1, 0, 1]);
    assert_eq!(admin.get("/v1/gates?name=other").await.expect(200)["items"], json!([]));
    for (method, working) in [(Method::POST, &anns_key), (Method::DELETE, &Value::Null)] {
        assert_eq!(Reply::to(ann.request(method, &format!("{gate}/working"))).await.status, 204);
        assert_eq!(&bob.get(&gate).await.expect(200)["working"][0]["key"], working);
    }

    for action in ["approve", "publish"] {
        assert_mentions(&writer.answer(&run, json!({ "action": action })).await.problem(403), &["submitted this run"]);
    }
    let by_itself = client.decide_automatically(id, json!({ "action": "approve" }), "--yes").await;
    assert!(matches!(by_itself, Err(Error::Forbidden(_))));
    for _ in 0..2 {
        assert_eq!(ann.approve(&run).await["gates"][0]["approvals"].as_array().unwrap().len(), 1);
    }
    assert_eq!([inbox(&ann).await, inbox(&bob).await], [0, 1]);
    let edited = |note: &str| json!({ "action": "approve", "text": "Edited", "note": note });
    assert_eq!(bob.decide(&run, edited("Bob's")).await["status"], "waiting", "nobody else has seen that edit");
    assert_eq!([inbox(&ann).await, inbox(&bob).await], [1, 0]);
    for _ in 0..2 {
        assert_eq!(ann.decide(&run, edited("Ann's")).await["output"], edited("Bob's\n\nAnn's"));
    }
    assert_eq!(admin.get(&gate).await.expect(200)["decided_by_key"], anns_key);
    assert_eq!(admin.get("/v1/audit?action=gate.decide").await.expect(200)["items"][0]["key_id"], anns_key);
    ann.answer(&run, json!({ "action": "reject" })).await.problem(409);

    let fork = admin.post(&waiting(&format!("{}/fork", run_path(&run))), json!({ "step": 2 })).await.expect(201);
    assert_eq!(client.prune(Duration::ZERO).await.unwrap(), 1);
    for submitter in [&writer, &admin] {
        submitter.answer(&fork, json!({ "action": "approve" })).await.problem(403);
    }
    let approvals = async { tokio::join!(ann.approve(&fork), bob.approve(&fork)) };
    let fork_id = fork["id"].as_str().unwrap().parse().unwrap();
    race(&engine, fork_id, 2, Box::pin(approvals)).await;
    assert_eq!(ended(&engine, fork_id).await.output, Some(json!({ "action": "approve" })));

    client.set_schedule("yearly", ScheduleSpec::new("@yearly", "flow", input.clone())).await.unwrap();
    let extra = writer.post(&waiting("/v1/schedules/yearly/run"), json!({})).await.expect(201);
    writer.answer(&extra, json!({ "action": "approve" })).await.problem(403);
    admin.decide(&extra, json!({ "action": "dismiss", "note": "A reason for something else" })).await;
    ann.approve(&extra).await;
    assert_eq!(bob.approve(&extra).await["output"], json!({ "action": "approve" }));

    for refusal in [json!({ "action": "reject" }), json!({ "action": "revise" }), json!(false)] {
        let run = writer.submit("flow", input.clone()).await;
        assert_eq!(writer.decide(&run, refusal.clone()).await["output"], refusal);
    }
}

#[tokio::test]
async fn a_fork_and_a_schedules_extra_run_start_once_for_a_key() {
    let (engine, api) = serve().await;
    let spec = ScheduleSpec::new("@yearly", "flow", json!({ "gates": {} }));
    assert!(!engine.client().set_schedule("nightly", spec).await.unwrap().has_worker);
    let _worker = worker(&engine).await;
    let send = async |path: &str, key: &str, body: Value| {
        Reply::to(api.request(Method::POST, &waiting(path)).header("idempotency-key", key).json(&body)).await
    };
    let run = send("/v1/schedules/nightly/run", "now", json!({})).await.expect(201);
    assert_eq!(send("/v1/schedules/nightly/run", "now", json!({})).await.expect(200)["id"], run["id"]);
    let schedule = api.get("/v1/schedules/nightly").await.expect(200);
    assert_eq!(
        json!([run["schedule"], schedule["recent"], schedule["has_worker"]]),
        json!(["nightly", ["waiting"], true])
    );

    assert_eq!(api.of_run(&run, "/state?before=1").await.expect(200), json!({ "gates": {} }));
    let (path, patched) =
        (format!("{}/fork", run_path(&run)), |topic| json!({ "step": 1, "patch": { "topic": topic } }));
    let fork = send(&path, "fork", patched("Tides")).await.expect(201);
    assert_eq!(send(&path, "fork", patched("Tides")).await.expect(200)["id"], fork["id"]);
    assert_mentions(&send(&path, "fork", patched("Moons")).await.problem(409), &["a different patch"]);
    assert_eq!(api.of_run(&fork, "/origin").await.expect(200)["patch"], json!({ "topic": "Tides" }));
    assert_eq!(count(&engine, "tidegate.runs").await, 2);
}
