//! The five pipelines, through the real command and the API.

use std::sync::{Arc, Mutex};

use axum::{
    Json,
    extract::Request,
    middleware::{Next, from_fn},
    routing::post,
};
use serde_json::{Value, json};
use tidegate_engine::Engine;

use super::all_else;
use crate::support::{
    blog::{ENGLISH, Task, task},
    http::{Api, run_path, waiting},
    process::Shell,
    provider::{Call, stream},
    receiver::{Receiver, serve},
    world::{self, PIPELINES},
    *,
};

const CARELESS: &str = "Write anything at all about";

/// It does as a careless prompt says.
fn answer(call: &Call) -> String {
    match task(call) {
        Task::Section if call.system().starts_with(CARELESS) => {
            format!("{} {}", ENGLISH.opening, "Things are nice and people like nice things a lot. ".repeat(30))
        }
        _ if call.schema_name() == Some("Preference") => {
            let is_first_careless = blog::data(call)["first"].as_str().unwrap().contains("Things are nice");
            json!({ "reason": "One says nothing.", "better": if is_first_careless { "second" } else { "first" } })
                .to_string()
        }
        _ => world::answer(call),
    }
}

/// Approves each gate. On the way it edits a draft, strikes a story and dismisses an issue.
async fn finished(api: &Api, pipeline: &str, mut input: Value) -> Value {
    if matches!(pipeline, "digest" | "research") {
        input["review"] = true.into();
    } else if let Some(page) = input["html"].as_str() {
        input["html"] = page.replace("h1", "h4").into();
    }
    let (mut run, mut is_first) = (api.submit(pipeline, input).await, true);
    while run["status"] == "waiting" {
        let shown = &run["gates"][0]["payload"];
        let decision = match (pipeline, shown["draft"].as_str()) {
            ("author", Some(draft)) => json!({ "action": "approve", "draft": format!("{draft}\nAsk us.\n") }),
            ("digest", _) => json!({ "action": "approve", "strike": [shown["stories"][1]["id"]] }),
            ("validate", _) if is_first => {
                json!({ "action": "dismiss", "issues": [shown["issues"][0]["id"]], "note": "It is meant so." })
            }
            _ => json!({ "action": "approve" }),
        };
        (run, is_first) = (api.decide(&run, decision).await, false);
    }
    assert_eq!(run["status"], "succeeded", "{run:#}");
    run
}

#[tokio::test]
async fn each_pipeline_is_played_again_and_only_the_change_is_paid_for() {
    let (calls, paths) = (Arc::<Mutex<Vec<Call>>>::default(), Arc::<Mutex<Vec<String>>>::default());
    let (calls_heard, paths_heard) = (calls.clone(), paths.clone());
    let chat = async move |Json(body): Json<Value>| {
        calls_heard.lock().unwrap().push(Call(body.clone()));
        ([("content-type", "text/event-stream")], stream(&answer(&Call(body))))
    };
    let listen = move |request: Request, next: Next| {
        paths_heard.lock().unwrap().push(request.uri().path().to_owned());
        next.run(request)
    };
    let services = serve(world::services().route("/chat/completions", post(chat)).layer(from_fn(listen))).await;
    // The calls to models since the last look. Nothing else was asked for.
    let paid = || {
        assert_eq!(Vec::from_iter(paths.lock().unwrap().drain(..).filter(|path| path != "/chat/completions")), [""; 0]);
        std::mem::take(&mut *calls.lock().unwrap())
    };

    let (url, hook) = (database().await, Receiver::start().await);
    let mut shell = Shell::on(&url);
    world::point_at(&mut shell, &services);
    let occasions = r#"["gate_opened", "run_parked", "run_succeeded", "run_failed"]"#;
    let config = format!("[notify.hook]\nwebhook = '{}'\nformat = 'slack'\non = {occasions}\n", hook.url);
    let config = config + &format!("[deliver.site]\nworkflows = {PIPELINES:?}\nfolder = 'site'\n");
    shell.write("tidegate.toml", config + "[models.known.'openai/mock']\ninput_price = 1\noutput_price = 2\n");
    world::stock(&shell, &services).await;
    let key = shell.run(&["keys", "create", "--role", "admin"]).await.expect(0).to_owned();
    let server = shell.spawn(&["serve", "--listen", "127.0.0.1:0"]);
    let (api, engine) =
        (Api { base: server.logged("listening on ").await, key }, Engine::builder().connect(&url).await.unwrap());
    for pipeline in PIPELINES.into_iter().chain(["author"; 4]) {
        finished(&api, pipeline, world::input(pipeline, "past", &services)).await;
    }
    until("all is delivered", async || count(&engine, "tidegate.deliveries WHERE status = 'pending'").await == 0).await;
    let (before, notices) = (all_else(engine.pool()).await, hook.at_least(9).await.len());
    for table in ["places", "news_atom", "news_published", "news_summaries", "page_checks", "page_dismissals", "cache"]
    {
        assert!(before[&format!("tidegate.{table}")].is_some(), "{table} is empty");
    }
    paths.lock().unwrap().clear();
    paid();

    let backtest = async |request: Value| {
        let started = api.post("/v1/backtests", request).await.expect(201);
        let run = api.get(&waiting(&run_path(&started))).await.expect(200);
        assert_eq!(run["status"], "succeeded", "{run:#}");
        run
    };
    // With no change, first as the steps are copied, and then as each node from the first that asked a model runs again.
    for pipeline in PIPELINES {
        let asked = "SELECT DISTINCT node FROM tidegate.steps s JOIN tidegate.runs r ON r.id = run_id WHERE workflow = $1 AND priority = 0
                     AND step_id >= (SELECT min(step_id) FROM tidegate.usage WHERE run_id = r.id AND output_tokens > 0)";
        let asked: Vec<String> = sqlx::query_scalar(asked).bind(pipeline).fetch_all(engine.pool()).await.unwrap();
        for safe in [Vec::new(), asked] {
            let run = backtest(json!({ "workflow": pipeline, "last": 1, "safe": safe })).await;
            let case = api.of_run(&run, "/artifacts/case-1.json").await.expect(200);
            assert_eq!(
                (&run["output"]["conclusion"], &case["stopped"]),
                (&json!("no_difference"), &Value::Null),
                "{pipeline}: {case:#}"
            );
            assert_eq!(
                (case["played"].as_array().unwrap().len(), paid().len()),
                (safe.len(), 0),
                "{pipeline}: {case:#}"
            );
        }
    }

    // Another model is asked anew, and what follows from its answers has no effect either.
    for pipeline in ["digest", "research", "study", "validate"] {
        let request = json!({ "workflow": pipeline, "change": { "models": { "*": "openai/other" } }, "budget": { "tokens": 9_000_000 } });
        let case = backtest(request).await["output"]["cases"][0].take();
        assert_eq!(
            (&case["stopped"], &case["error"], &case["models"]),
            (&Value::Null, &Value::Null, &json!(["openai/other"])),
            "{pipeline}: {case:#}"
        );
        assert!(paid().iter().all(|call| call.0["model"] == "other"));
    }

    shell.write("new/author/writer.j2", format!("{CARELESS} {{{{ topic }}}}."));
    let command = ["backtest", "author", "--prompts", "new", "--budget-usd", "5", "--json"];
    let estimate = shell.run(&[&command[..], &["--dry-run"]].concat()).await.json(0);
    assert!(
        estimate["estimate"]["usd"].as_f64().unwrap() > 0.0 && estimate["affected"] == json!(["write"]),
        "{estimate:#}"
    );
    let run = shell.run(&[&command[..], &["--judge", "openai/mock"]].concat()).await.json(4);
    let (report, calls) = (&run["output"], paid());
    assert_eq!([&report["by_distance"]["worse"], &report["by_judge"]["worse"]], [5, 5], "{report:#}");
    assert!(calls.iter().all(|call| !matches!(task(call), Task::Summary | Task::Synthesis | Task::Outline)));
    let marked = format!("tidegate.usage WHERE detail ->> 'backtest' = '{}'", run["id"].as_str().unwrap());
    assert_eq!(count(&engine, &marked).await, calls.len() as i64);
    let case = shell.run(&["backtest", "--show", run["id"].as_str().unwrap(), "--case", "1"]).await;
    assert_mentions(
        case.expect(0),
        &["== outline_review (accepted)\nAs it was.", "== draft_review (edited)", "{+Ask us.+}", "judge: worse"],
    );

    // Only a run's own values show this fault.
    shell.write("new/author/writer.j2", "{{ report.sorces[0] }}");
    let refused = shell.run(&[&command[..], &["--last", "1"]].concat()).await;
    assert_mentions(refused.refusal(2), &["`author/writer` cannot be rendered", "Nothing was spent"]);
    let asking = |more: Value| {
        Value::from_iter(
            more.as_object().unwrap().clone().into_iter().chain([("workflow".to_owned(), json!("author"))]),
        )
    };
    for (request, fault) in [
        (json!({ "project": "none" }), "no run of `author`"),
        (json!({ "runs": [run["id"]] }), "it was pruned, or is no run"),
        (json!({ "set": "gold" }), "has no set"),
        (json!({ "safe": ["wirte"] }), "did you mean `write`"),
        (json!({ "change": { "prompts": { "author/writr": "x" } } }), "did you mean `author/writer`"),
        (json!({ "change": { "prompts": { "writer": "{% if" } } }), "no valid template"),
        (json!({ "change": { "prompts": { "writer": "x" } } }), "give a budget"),
        (json!({ "change": { "prompts": { "correct": "x" } } }), "no call of these used author/correct"),
        (json!({ "change": { "models": { "drafts": "openai/mock" } } }), "did you mean `draft`"),
        (
            json!({ "change": { "models": { "draft": "openai/other" } }, "budget": { "usd": 1 } }),
            "openai/other has no known price",
        ),
    ] {
        assert_mentions(&api.post("/v1/backtests", asking(request)).await.problem(422), &[fault]);
    }
    assert_eq!((paid().len(), hook.all().len(), all_else(engine.pool()).await), (0, notices, before));
    assert_eq!(api.get("/v1/runs").await.expect(200)["items"].as_array().unwrap().len(), 9);

    let reviews = api.get("/v1/workflows/author/reviews?gate=draft_review").await.expect(200);
    assert_eq!(
        [&reviews["gates"][0]["all"]["decisions"], &reviews["gates"][0]["all"]["edited"]],
        [5, 5],
        "{reviews:#}"
    );
    let struck: Value = serde_json::from_str(&api.get("/v1/workflows/digest/reviews/pairs").await.text).unwrap();
    assert_eq!((&struck["verdict"], &struck["final"]), (&json!("edited"), &Value::Null));
    let pairs = api.get("/v1/workflows/author/reviews/pairs?gate=draft_review").await.text;
    let pair: Value = serde_json::from_str(pairs.lines().next().unwrap()).unwrap();
    assert!(
        pair["final"].as_str().unwrap().contains("Ask us.") && pair["prompts"]["author/writer"].is_string(),
        "{pair:#}"
    );
}
