//! The commands that steer, on the workflows of `examples/onboarding.rs`.

use serde_json::{Value, json};
use tidegate_engine::Engine;

use crate::{
    author::newsroom::text,
    support::{
        http::Api,
        process::{Finished, Shell, example},
        *,
    },
};

const ACME: &str = r#"{"name": "acme", "teams": ["legal", "finance"]}"#;

async fn onboarding(shell: &Shell, arguments: &[&str]) -> Finished {
    shell.spawn_program(&example("onboarding"), arguments).finish().await
}

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| text(&item["id"])).collect()
}

#[tokio::test]
async fn a_run_goes_through_its_childrens_gates_a_move_a_signal_and_a_sleep() {
    let shell = Shell::on(&database().await);
    let parked =
        onboarding(&shell, &["run", "onboarding", "--input", ACME, "--workflow-version", "1", "--yes", "--json"]).await;
    let run = parked.json(3);
    let id = text(&run["id"]);
    assert_mentions(&parked.stderr, &["sign of the child run", &format!("onboarding signal {id} paid PAYLOAD")]);
    assert_eq!(
        ids(&onboarding(&shell, &["runs", "--parent", id, "--status", "succeeded", "--json"]).await.json(0)["items"])
            .len(),
        2
    );

    assert_eq!(
        onboarding(&shell, &["move", "--workflow", "onboarding", "--to", "2"]).await.expect(0),
        "Moved 1 run to version 2."
    );
    // The stock binary holds neither workflow, and can still steer their runs.
    assert_mentions(shell.run(&["pause", id]).await.expect(0), &["Paused"]);
    assert_eq!(shell.run(&["resume", id]).await.expect(0), "Resumed.");
    assert_mentions(
        onboarding(&shell, &["signal", id, "paid", "\"much\""]).await.refusal(2),
        &["payload", "a whole number"],
    );
    onboarding(&shell, &["signal", id, "paid", "120"]).await.expect(0);
    assert_eq!(onboarding(&shell, &["resume", id]).await.expect(0), "Welcome, acme!");

    let fork = onboarding(&shell, &["fork", id, "--step", "6", "--patch", r#"{"name": "Acme"}"#]).await;
    assert_eq!(onboarding(&shell, &["resume", fork.expect(0)]).await.expect(0), "Welcome, Acme!");
    assert_mentions(shell.run(&["retry", id]).await.refusal(2), &["has not failed"]);
    assert_eq!(shell.run(&["db", "prune", "--older-than", "0s", "--json"]).await.json(0), json!({ "pruned": 2 }));
}

#[tokio::test]
async fn a_failed_run_calls_its_hook_and_can_be_retried_and_cancelled() {
    let shell = Shell::on(&database().await);
    let run = onboarding(&shell, &["submit", "onboarding", "--input", ACME]).await.expect(0).to_owned();
    let watching = shell.spawn_program(&example("onboarding"), &["watch", &run, "--json"]);
    watching.logged("No worker that can run it is alive").await;
    let worker = shell.spawn_program(&example("onboarding"), &["worker", "--queues", "default"]);
    let parked = watching.finish().await.json(3);
    onboarding(&shell, &["decide", ids(&parked["gates"])[0], "reject"]).await.expect(0);
    let engine = Engine::builder().connect(shell.run(&["db", "url"]).await.expect(0)).await.unwrap();
    ended(&engine, run.parse().unwrap()).await;
    drop(worker);

    let failed = onboarding(&shell, &["resume", &run, "--out", "out"]).await;
    assert_mentions(failed.refusal(1), &["failed in `sign_offs`", "said no"]);
    assert_mentions(&std::fs::read_to_string(shell.path("out/apology.txt")).unwrap(), &["Sorry, acme"]);
    assert!(shell.run(&["retry", &run, "--json"]).await.json(0)["error"].is_null());
    assert_eq!(shell.run(&["cancel", &run, "--json"]).await.json(0)["status"], "cancelled");
    assert_eq!(count(&engine, "tidegate.runs WHERE finished_at IS NULL").await, 0);
}

#[tokio::test]
async fn a_batch_is_submitted_from_json_lines_with_a_priority_and_a_start_time() {
    let shell = Shell::on(&database().await);
    shell.write(
        "briefs.jsonl",
        "{\"topic\": \"One\", \"keywords\": [\"a\"]}\r\n\r\n{\"topic\": \"Two\", \"keywords\": [\"b\"]}\r\n",
    );
    let submit = [
        "submit",
        "author",
        "--batch",
        "--input",
        "@briefs.jsonl",
        "--key",
        "k",
        "--priority",
        "-3",
        "--start-at",
        "2999-01-01",
        "--deadline",
        "2d",
    ];
    let printed = shell.run(&submit).await.expect(0).to_owned();
    let again = shell.run(&[&submit[..], &["--json"]].concat()).await.json(0);
    assert_eq!(ids(&again["items"]), Vec::from_iter(printed.lines()));
    assert_eq!(
        [&again["items"][1]["priority"], &again["items"][1]["deadline_at"]],
        [&json!(-3), &json!("2999-01-03T00:00:00Z")]
    );
    assert_mentions(
        shell.run(&["submit", "author", "--batch", "--input", "[{}]"]).await.refusal(2),
        &["items[0].input.topic"],
    );
}

#[tokio::test]
async fn schedules_come_from_the_config_and_from_commands() {
    let shell = Shell::on(&database().await);
    let set = |cron| ["schedule", "set", "mine", cron, "onboarding", "--input", ACME, "--time-zone", "Asia/Tokyo"];
    assert_mentions(onboarding(&shell, &set("0 25 * * *")).await.refusal(2), &["cron", "minute, hour"]);
    assert_mentions(onboarding(&shell, &set("@yearly")).await.expect(0), &["mine", "@yearly (Asia/Tokyo)"]);
    assert_mentions(shell.run(&["schedule", "pause", "mine"]).await.expect(0), &["paused"]);

    shell.write(
        "tidegate.toml",
        "[schedules.often]\ncron = \"* * * * * *\"\nworkflow = \"onboarding\"\ninput = { name = \"a\", teams = [] }\n",
    );
    let _worker = shell.spawn_program(&example("onboarding"), &["worker"]);
    let started =
        async || !ids(&shell.run(&["runs", "--schedule", "often", "--json"]).await.json(0)["items"]).is_empty();
    until("the schedule has started a run", started).await;
    assert_mentions(shell.run(&["schedule", "remove", "often"]).await.refusal(2), &["config file"]);
    shell.run(&["schedule", "remove", "mine"]).await.expect(0);
    assert_eq!(shell.run(&["schedule", "list", "--json"]).await.json(0)["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_graph_is_printed_as_mermaid_without_a_database() {
    let shell = Shell::new();
    let expected = r#"flowchart TD
    begin((start)) --> n0
    finish((("end")))
    n0["plan"]
    n1[["sign_offs: sign_off"]]
    n2["invoice"]
    n3>"paid"]
    n4["welcome"]
    n5(["apologise"])
    n0 --> n1
    n1 --> n2
    n2 --> n3
    n3 --> n4
    n4 --> finish
    begin -. on failure .-> n5"#;
    assert_eq!(onboarding(&shell, &["graph", "onboarding"]).await.expect(0), expected);
    assert_mentions(shell.run(&["graph", "auther"]).await.refusal(2), &["did you mean `author`"]);
    assert!(!shell.path("home").exists());
}

#[tokio::test]
async fn the_stock_program_fronts_workflows_that_only_another_worker_holds() {
    let url = database().await;
    let shell = Shell::on(&url);
    let worker = shell.spawn_program(&example("onboarding"), &["worker"]);
    worker.logged("the worker is ready").await;
    assert_mentions(shell.run(&["graph", "onboarding"]).await.expect(0), &["sign_offs: sign_off"]);
    assert_mentions(
        shell.run(&["submit", "onboarding", "--input", r#"{"name": "acme", "teams": "legal"}"#]).await.refusal(2),
        &["input.teams"],
    );
    let submit = ["submit", "onboarding", "--input", ACME, "--thread", "acme", "--if-busy", "reject"];
    let id = shell.run(&submit).await.expect(0).to_owned();
    assert_mentions(shell.run(&submit).await.refusal(2), &["is busy", &id]);

    let server = shell.spawn(&["serve", "--listen", "127.0.0.1:0", "--workers", "0"]);
    let key = shell.run(&["keys", "create", "--role", "admin", "--name", "me"]).await.expect(0).to_owned();
    let api = Api { base: server.logged("listening on ").await, key };
    assert_mentions(&api.get("/openapi.json").await.text, &["sign_off.v1.sign.decision"]);
    assert_mentions(&api.get("/v1/workflows/onboarding/graph?version=1").await.text, &["paid"]);
    for gate in ids(&api.get(&format!("/v1/runs/{id}?wait=240")).await.expect(200)["gates"]) {
        let decision = format!("/v1/gates/{gate}/decision");
        assert_eq!(api.post(&decision, json!({ "action": "maybe" })).await.expect(422)["field"], "decision.action");
        api.post(&decision, json!({ "action": "approve" })).await.expect(200);
    }
    let paid = format!("/v1/runs/{id}/signals/paid");
    assert_eq!(api.post(&paid, json!("much")).await.expect(422)["field"], "payload");
    api.post(&paid, json!(120)).await.expect(200);
    assert_eq!(shell.run(&["watch", &id]).await.expect(0), "Welcome, acme!");

    let fork = format!("/v1/runs/{id}/fork");
    assert_eq!(api.post(&fork, json!({ "step": 6, "patch": { "name": 7 } })).await.expect(422)["field"], "patch.name");
    let fork = api.post(&fork, json!({ "step": 6, "patch": { "name": "Acme" } })).await.expect(201);
    assert_eq!(shell.run(&["watch", text(&fork["id"])]).await.expect(0), "Welcome, Acme!");
}

#[tokio::test]
async fn a_word_is_no_decision_at_a_gate_that_takes_any_value() {
    use tidegate_engine::{END, Gate, Next};
    const ASK: Gate<(), Value> = Gate::new("ask");
    let asking = flow().node(FIRST, async |_, state| Ok(Next::gate(ASK, (), state))).to(ASK);
    let (url, asking) =
        (database().await, asking.gate(ASK, async |_, state, answer| Ok(Next::end(answer, state))).to(END));
    let engine = engine_at(&url, asking.build().unwrap()).await;
    let (shell, _worker) = (Shell::on(&url), worker(&engine).await);
    let parked = shell.run(&["run", "flow", "--input", "{}", "--yes", "--json"]).await;
    let run = parked.json(3);
    let gate = text(&run["gates"][0]["id"]);
    assert_mentions(&parked.stderr, &["more than an approval", &format!("decide {gate} JSON")]);
    assert_mentions(shell.run(&["decide", gate, "reject"]).await.refusal(2), &["takes no action word"]);
    shell.run(&["decide", gate, "false"]).await.expect(0);
    assert_eq!(output(&engine, text(&run["id"]).parse().unwrap()).await, false);
}
