use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tidegate_engine::{Ctx, Role};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Drill, reviewed};
use crate::support::{
    http::{Api, Reply, run_path},
    process::Shell,
    tools::tool,
    *,
};

const ROLES: [Role; 4] = [Role::Viewer, Role::Submitter, Role::Reviewer, Role::Admin];

/// Stated here, apart from the code that enforces it.
fn role_needed(method: &Method, path: &str) -> Option<Role> {
    Some(match path {
        "/health" | "/ready" | "/openapi.json" => return None,
        "/v1/keys" | "/v1/audit" => Role::Admin,
        _ if method == Method::GET => Role::Viewer,
        "/v1/runs" | "/v1/runs/batch" | "/v1/runs/{id}/signals/{name}" | "/v1/schedules/{name}/run" => Role::Submitter,
        "/v1/gates/{id}/decision" | "/v1/gates/{id}/working" => Role::Reviewer,
        _ => Role::Admin,
    })
}

fn body_for(path: &str) -> Value {
    match path.rsplit('/').next().unwrap() {
        "fork" => json!({ "step": 1 }),
        "move" => json!({ "version": 2 }),
        "retry" | "cancel" => json!({ "all": true }),
        "prune" => json!({ "older_than_seconds": 0 }),
        _ => json!({}),
    }
}

#[tokio::test]
async fn every_route_in_the_document_keeps_to_its_role_and_its_tenant() {
    let mut shell = Shell::on(&database().await);
    shell.write("notes/secret.md", "The launch is on Tuesday.");
    shell.set("TIDEGATE__TRACES__EXPORT", "traces").run(&["import", "secrets", "notes"]).await.expect(0);
    let drill = Drill::serve(shell, "2").await;
    let api = &drill.api;
    let run = api.submit("drill", json!({ "trouble": "decision" })).await;
    api.submit("drill", json!({ "trouble": "costly" })).await;
    drill.run(&["schedule", "set", "secrets", "@yearly", "drill", "--input", r#"{"trouble": "none"}"#]).await.expect(0);
    let make_key = async |tenant: &str, role: Role| {
        drill.run(&["--json", "--tenant", tenant, "keys", "create", "--role", &role.to_string()]).await.json(0)
    };
    let (stranger, spare) = (
        api.with_key(make_key("other", Role::Admin).await["key"].as_str().unwrap()),
        make_key("default", Role::Viewer).await,
    );
    let mut holders = Vec::new();
    for role in ROLES {
        holders.push((role, api.with_key(make_key("default", role).await["key"].as_str().unwrap())));
    }
    let ids = [&run["id"], &run["gates"][0]["id"], &spare["id"]].map(|id| id.as_str().unwrap());

    let document = api.with_key("").get("/openapi.json").await.expect(200);
    let paths = document["paths"].as_object().unwrap().iter();
    let routes: Vec<_> = paths
        .flat_map(|(path, item)| {
            item.as_object().unwrap().iter().map(move |(method, operation)| (path, method, operation))
        })
        .collect();
    assert!(routes.len() > 50 && document["openapi"] == "3.1.0");
    let call = async |caller: &Api, method: &str, path: &str| {
        let id = if path.contains("gates") {
            ids[1]
        } else if path.contains("keys") {
            ids[2]
        } else {
            ids[0]
        };
        let name = if path.contains("workflows") { "drill" } else { "secrets" };
        let address = path.replace("{id}", id).replace("{name}", name).replace("/search", "/search?q=launch");
        let response = caller
            .request(method.to_uppercase().parse().unwrap(), &address)
            .json(&body_for(path))
            .send()
            .await
            .unwrap();
        let status = response.status().as_u16();
        (status, if status == 200 && path.ends_with("events") { String::new() } else { response.text().await.unwrap() })
    };

    for &(path, method, _) in &routes {
        let (status, text) = call(&stranger, method, path).await;
        let is_ours = path.contains('{') && !path.contains("workflows") && method != "put";
        assert!(if is_ours { status == 404 } else { status < 500 }, "{method} {path}: {status} {text}");
        let has_ours = ids
            .iter()
            .chain(&["secrets", "Tuesday", "model=\"drill\"", "input_tokens\":1000"])
            .any(|ours| text.contains(ours));
        assert!(is_ours || !has_ours, "{method} {path} shows another tenant's data: {text}");
    }
    assert_eq!(api.get(&run_path(&run)).await.expect(200), run, "another tenant changed the run");
    assert_mentions(&api.get("/v1/collections/secrets/search?q=launch").await.text, &["Tuesday"]);

    for &(path, method, operation) in &routes {
        let needed = role_needed(&method.to_uppercase().parse().unwrap(), path);
        assert_eq!(operation["x-role"], json!(needed), "{method} {path}");
        for key in ["", "tg_unknown"] {
            assert_eq!(
                call(&api.with_key(key), method, path).await.0,
                if needed.is_some() { 401 } else { 200 },
                "{method} {path}"
            );
        }
        for (role, holder) in &holders {
            let (status, text) = call(holder, method, path).await;
            let may = needed.is_none_or(|needed| needed == Role::Viewer || [needed, Role::Admin].contains(role));
            assert_eq!(status != 403, may, "{role} at {method} {path}: {status} {text}");
            assert!(
                status != 401 && operation["responses"].get(status.to_string()).is_some(),
                "{method} {path}: {status} {text}"
            );
        }
    }
}

#[tokio::test]
async fn the_document_holds_each_workflows_schemas_and_no_dangling_reference() {
    let drill = Drill::serve(Shell::on(&database().await), "0").await;
    let reply = drill.api.get("/openapi.json").await;
    let document = reply.expect(200);
    let schemas = &document["components"]["schemas"];
    assert!(schemas["author.v3.input"]["properties"]["topic"].is_object());
    assert_eq!(schemas["drill.v1.review.decision"]["properties"]["action"]["enum"], json!(["approve", "reject"]));
    for reference in reply.text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test]
#[ignore = "needs schemathesis"]
async fn schemathesis_finds_no_server_error_and_no_answer_that_departs_from_the_document() {
    let drill = Drill::serve(Shell::on(&database().await), "2").await;
    for trouble in ["decision", "signal", "child", "retrying", "failed", "costly"] {
        drill.submit(trouble).await;
    }
    // With no worker, no generated input is ever acted on.
    let Drill { shell, server, .. } = drill;
    drop(server);
    let Drill { shell, api, server: _server } = Drill::serve(shell, "0").await;
    // Waits and streams would only sit out their time, and revoking its own key would end the test early.
    shell.write("schemathesis.toml", "[parameters]\nwait = 0\n");
    let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance";
    let (document, header) = (format!("{}/openapi.json", api.base), format!("Authorization: Bearer {}", api.key));
    let arguments = [
        "run",
        &document,
        "-H",
        &header,
        "--checks",
        checks,
        "--max-examples",
        "15",
        "--seed",
        "1",
        "--phases",
        "coverage,fuzzing",
        "--exclude-operation-id",
        "get_runs_id_events",
        "--exclude-operation-id",
        "delete_keys_id",
        "--suppress-health-check",
        "all",
    ];
    assert_mentions(shell.spawn_program(&tool("schemathesis"), &arguments).finish().await.expect(0), &["passed"]);
}

#[tokio::test]
async fn a_revoked_key_stops_working_and_every_action_is_audited_with_its_actor() {
    let url = database().await;
    let engine = engine_at(&url, reviewed().build().unwrap()).await;
    let (api, _worker, mut shell) = (Api::serve(&engine).await, worker(&engine).await, Shell::on(&url));
    shell.set("USER", "night-shift");
    let made =
        api.post("/v1/keys", json!({ "name": "desk", "role": "reviewer", "groups": ["editors"] })).await.expect(201);
    let desk = api.with_key(made["key"].as_str().unwrap());
    let run = api.submit("flow", json!({ "group": "editors" })).await;
    shell.run(&["pause", run["id"].as_str().unwrap()]).await.expect(0);
    api.post(&format!("{}/resume", run_path(&run)), json!({})).await.expect(200);
    desk.approve(&run).await;
    api.post(&format!("{}/cancel", run_path(&run)), json!({})).await.problem(409);
    Reply::to(api.request(Method::PUT, "/v1/budget").json(&json!({ "usd": 5 }))).await.expect(200);
    Reply::to(api.request(Method::PUT, "/v1/schedules/s").json(&json!({ "cron": "@yearly", "workflow": "flow" })))
        .await
        .expect(200);
    shell.run(&["schedule", "remove", "s"]).await.expect(0);
    let listed = shell.run(&["keys", "list"]).await;
    assert!(listed.expect(0).contains("editors") && !listed.stdout.contains("tg_"), "{}", listed.stdout);
    shell.run(&["keys", "revoke", made["id"].as_str().unwrap()]).await.expect(0);
    desk.get("/v1/runs").await.problem(401);
    assert_eq!(api.post("/v1/runs/prune", json!({ "older_than_seconds": 0 })).await.expect(200)["pruned"], 1);

    let audit = api.get("/v1/audit").await.expect(200);
    let lines = audit["items"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|entry| format!("{} {}", entry["actor"], entry["action"]).replace('"', ""));
    let expected = "library key.create, editor key.create, cli:night-shift run.pause, editor run.resume, desk gate.decide, editor budget.set, \
                    editor schedule.set, cli:night-shift schedule.remove, cli:night-shift key.revoke, editor runs.prune";
    assert_eq!(lines.collect::<Vec<_>>().join(", "), expected);
    let decided =
        shell.run(&["--json", "audit", "--run", run["id"].as_str().unwrap(), "--actor", "desk"]).await.json(0);
    assert_eq!(
        decided["items"][0]["detail"],
        json!({ "gate_id": run["gates"][0]["id"], "gate": "review", "action": "approve" })
    );
}

#[tokio::test]
async fn a_client_that_stops_reading_or_sending_is_dropped_and_nobody_else_notices() {
    let chatty = one_step(async |ctx: Ctx, _| {
        (0..40).for_each(|_| ctx.progress("x".repeat(1 << 19)));
        Ok(json!(1))
    });
    let (engine, run) = run_once(chatty).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, key) =
        (listener.local_addr().unwrap(), engine.client().create_key("k", Role::Admin, &[]).await.unwrap().key);
    tokio::spawn(
        tidegate_api::Server::new(engine.clone())
            .patience(Duration::from_millis(500))
            .serve(listener, std::future::pending()),
    );
    let open = async |request: String| {
        let mut socket = tokio::net::TcpStream::connect(address).await.unwrap();
        socket
            .write_all(format!("{request}\r\nHost: x\r\nAuthorization: Bearer {key}\r\n\r\n").as_bytes())
            .await
            .unwrap();
        socket
    };

    let mut answer = String::new();
    open("POST /v1/runs HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9".to_owned())
        .await
        .read_to_string(&mut answer)
        .await
        .unwrap();
    assert_mentions(&answer, &["408", "application/problem+json"]);

    let mut mute = tokio::net::TcpStream::connect(address).await.unwrap();
    mute.write_all(b"GET /health HT").await.unwrap();
    tokio::time::timeout(PATIENCE, mute.read_to_end(&mut Vec::new())).await.unwrap().unwrap();

    let mut deaf = open(format!("GET /v1/runs/{run}/events HTTP/1.1")).await;
    until("the connection is dropped", async || deaf.write_all(b" ").await.is_err()).await;
    Api { base: format!("http://{address}"), key: key.clone() }.get("/v1/runs").await.expect(200);
}
