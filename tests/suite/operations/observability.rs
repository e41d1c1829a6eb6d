use std::collections::BTreeSet;

use opentelemetry_proto::tonic::{collector::trace::v1::ExportTraceServiceRequest, trace::v1::Span};
use prost::Message;
use rustix::process::Signal;
use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Next, RunId, outbox::DeliveryStatus, runs::RunStatus};
use tidegate_models::Models;

use super::{
    Drill, REVIEW,
    notifications::{approve, courier, deliveries, parked},
    reviewed,
};
use crate::support::{
    latch::with,
    process::Shell,
    provider::{KEY, Provider},
    receiver::Receiver,
    *,
};

fn spans(collector: &Receiver) -> Vec<Span> {
    let requests = collector.all().into_iter().map(|request| ExportTraceServiceRequest::decode(request.body).unwrap());
    requests
        .flat_map(|request| request.resource_spans)
        .flat_map(|resource| resource.scope_spans)
        .flat_map(|scope| scope.spans)
        .collect()
}

fn attribute(span: &Span, key: &str) -> String {
    format!(
        "{:?}",
        span.attributes.iter().find(|attribute| attribute.key == key).unwrap_or_else(|| panic!("no {key}")).value
    )
}

#[tokio::test]
async fn a_run_is_one_trace_across_processes_with_the_attempt_that_was_killed() {
    let (mut shell, collector) = (Shell::on(&database().await), Receiver::start().await);
    shell
        .set("OTEL_EXPORTER_OTLP_ENDPOINT", format!("{}/otel", collector.url))
        .set("OTEL_EXPORTER_OTLP_HEADERS", "x-api-key=a%20b");
    shell.set("TIDEGATE__WORKER__LEASE_SECONDS", "4");
    let drill = Drill::serve(shell, "0").await;
    let (doomed, hanging) = (drill.spawn(&["worker"]), drill.submit("hanging").await);
    drill.until_status(&hanging, "running").await;
    doomed.signal(Signal::KILL);
    let _heir = drill.spawn(&["worker"]);
    let parent = drill.api.submit("drill", json!({ "trouble": "child" })).await;
    drill.api.approve(&parent).await;
    until("all three runs are traced", async || {
        spans(&collector).iter().filter(|span| span.name == "drill").count() == 3
    })
    .await;
    until("every span has come", async || spans(&collector).len() >= 10).await;

    let request = &collector.all()[0];
    assert_eq!(
        (&*request.path, request.header("x-api-key"), request.header("content-type")),
        ("/otel/v1/traces", "a b", "application/x-protobuf")
    );
    let trace_of = |run: &Value| {
        let id: RunId = serde_json::from_value(run["id"].clone()).unwrap();
        let mut trace: Vec<Span> =
            spans(&collector).into_iter().filter(|span| span.trace_id == id.as_bytes()).collect();
        trace.sort_by_key(|span| span.start_time_unix_nano);
        let ids = BTreeSet::from_iter(trace.iter().map(|span| &span.span_id));
        assert_eq!(ids.len(), trace.len(), "a span came twice");
        assert!(trace[0].parent_span_id.is_empty() && trace[1..].iter().all(|span| ids.contains(&span.parent_span_id)));
        trace
    };
    let [_, killed, redone] = &trace_of(&hanging)[..] else { panic!("{:?}", trace_of(&hanging)) };
    assert_mentions(&killed.status.as_ref().unwrap().message, &["worker died"]);
    assert_ne!(attribute(killed, "tidegate.worker"), attribute(redone, "tidegate.worker"));
    let names = Vec::from_iter(trace_of(&parent).into_iter().map(|span| span.name));
    assert_eq!(names, ["drill", "begin", "drill", "begin", "wait for review", "review", "helped"]);
}

#[tokio::test]
async fn a_model_call_is_a_span_with_gen_ai_attributes_under_its_attempt() {
    let (provider, collector) = (Provider::start(|_, _| "Lisbon.".to_owned()).await, Receiver::start().await);
    let gemini = json!({ "api_key": KEY, "base_url": provider.url(), "protocol": "chat" });
    let settings = json!({ "default": "gemini/gemini-flash-latest", "providers": { "gemini": gemini } });
    let models = Models::new(&serde_json::from_value(settings).unwrap()).unwrap();
    let ask = with!(models => |ctx: Ctx, state: Doc| {
        models.role("any").ask("The capital?").text(&ctx).await?;
        Ok(Next::gate(REVIEW, Doc::new(), state))
    });
    let engine = engine(
        flow()
            .node(FIRST, ask)
            .to(REVIEW)
            .gate(REVIEW, async |_: Ctx, state, _| Ok(Next::end(json!(1), state)))
            .to(END),
    )
    .await;
    let courier = courier(&engine, json!({ "traces": { "otlp_endpoint": collector.url } })).await;
    parked(&engine, json!({})).await;
    courier.stop().await;
    let [call, attempt] = &spans(&collector)[..] else { panic!("{:?}", spans(&collector)) };
    assert_eq!((&*call.name, &call.parent_span_id), ("chat gemini-flash-latest", &attempt.span_id));
    assert!(
        attempt.start_time_unix_nano <= call.end_time_unix_nano
            && call.end_time_unix_nano <= attempt.end_time_unix_nano
    );
    for (key, expected) in [
        ("gen_ai.provider.name", "gcp.gemini"),
        ("gen_ai.system", "gcp.gemini"),
        ("gen_ai.request.model", "gemini-flash-latest"),
        ("gen_ai.response.model", "(\"m\")"),
        ("gen_ai.usage.input_tokens", "IntValue(11)"),
        ("gen_ai.input.messages", "The capital?"),
        ("gen_ai.prompt", "The capital?"),
        ("gen_ai.output.messages", "Lisbon."),
        ("gen_ai.completion", "Lisbon."),
        ("langsmith.span.kind", "llm"),
    ] {
        assert_mentions(&attribute(call, key), &[expected]);
    }
}

#[tokio::test]
async fn a_trace_goes_to_a_folder_when_its_run_parks_and_ends_and_a_failed_export_fails_nothing() {
    let (engine, folder) = (engine(reviewed()).await, tempfile::tempdir().unwrap());
    let export = async |place: &str| {
        courier(&engine, json!({ "traces": { "export": folder.path().join(place) } })).await.stop().await
    };
    export("traces").await;
    let run = parked(&engine, json!({})).await;
    let exported = || {
        serde_json::from_slice::<Value>(
            &std::fs::read(folder.path().join(format!("traces/default/flow/{run}.json"))).unwrap(),
        )
        .unwrap()
    };
    export("traces").await;
    assert_eq!(exported()["run"]["status"], "waiting");

    approve(&engine, run).await;
    std::fs::write(folder.path().join("file"), "").unwrap();
    export("file/traces").await;
    let trace = engine.client().trace(run).await.unwrap();
    assert_eq!((trace.run.status, trace.deliveries[0].status), (RunStatus::Succeeded, DeliveryStatus::Pending));
    assert_mentions(trace.deliveries[0].error.as_ref().unwrap(), &["cannot write the trace"]);

    engine.client().retry_deliveries().await.unwrap();
    export("traces").await;
    assert_eq!(
        (&exported()["run"]["status"], &exported()["gates"][0]["decided_by"]),
        (&json!("succeeded"), &json!("editor"))
    );
    assert!(deliveries(&engine).await.iter().all(|delivery| delivery.error.is_none()));
}

#[tokio::test]
async fn a_trace_is_put_in_a_bucket_with_a_signed_request() {
    let (mut shell, bucket) = (Shell::on(&database().await), Receiver::start().await);
    shell.set("TIDEGATE__TRACES__EXPORT", "s3://archive/runs").set("AWS_ENDPOINT", &bucket.url);
    shell.set("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE").set("AWS_SECRET_ACCESS_KEY", "secret");
    let arguments = ["--json", "--tenant", "../a", "run", "drill", "--input", r#"{"trouble": "none"}"#];
    let run = shell.spawn_program(&process::example("drill"), &arguments).finish().await.json(0);
    let put = &bucket.all()[0];
    assert_eq!(
        format!("{} {}", put.method, put.path),
        format!("PUT /archive/runs/..%252Fa/drill/{}.json", run["id"].as_str().unwrap())
    );
    assert_mentions(put.header("authorization"), &["AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/"]);
    assert_eq!(put.json()["run"], run);
}

#[tokio::test]
async fn logs_name_the_attempt_and_metrics_feed_every_sample_alert() {
    let (mut shell, hook) = (Shell::on(&database().await), Receiver::start().await);
    hook.answer_with(500);
    shell
        .set("TIDEGATE_LOG_FORMAT", "json")
        .write("tidegate.toml", format!("[notify.chat]\nwebhook = \"{}\"\nformat = \"slack\"", hook.url));
    let drill = Drill::serve(shell, "2").await;
    let failed = drill.api.submit("drill", json!({ "trouble": "failed" })).await;
    drill.api.submit("drill", json!({ "trouble": "decision" })).await;
    drill
        .api
        .post("/v1/runs", json!({ "workflow": "drill", "input": { "trouble": "none" }, "start_at": "2999-01-01" }))
        .await
        .expect(201);
    drill.api.of_run(&failed, "").await.expect(200);
    let mut metrics = String::new();
    let has_failing = async || {
        metrics = drill.api.get("/metrics").await.text;
        metrics.contains("tidegate_deliveries_failing{destination=\"notify.chat\"")
    };
    until("a notice has failed", has_failing).await;
    let expected = [
        "tidegate_runs_stuck{reason=\"failed\"} 1",
        "tidegate_gates_open{gate=\"review\"} 1",
        "tidegate_jobs{queue=\"default\",workflow=\"drill\",version=\"1\",state=\"scheduled\"} 1",
        "tidegate_http_request_seconds_count{method=\"GET\",route=\"/v1/runs/{id}\",status=\"200\"} 1",
    ];
    assert_mentions(&metrics, &expected);
    assert!(!metrics.contains(failed["id"].as_str().unwrap()));
    let words =
        include_str!("../../../config/alerts.yml").split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    assert_mentions(&metrics, &Vec::from_iter(words.filter(|word| word.starts_with("tidegate_"))));

    drill.server.signal(Signal::TERM);
    let log = drill.server.finish().await.stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line =
        lines.iter().find(|line| line["error"] == "the service refused the key").unwrap_or_else(|| panic!("{log}"));
    assert!(
        line["run"] == failed["id"] && line["step"] == 1 && line["attempt"] == 1 && line["worker"].is_string(),
        "{line}"
    );
}
