//! The gateway, through real processes.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tidegate_engine::{Engine, testing::advance_clock};

use super::{AUTHOR, mock_services};
use crate::{
    author::newsroom::text,
    support::{
        blog::*,
        process::Shell,
        provider::{KEY, Provider, mock_server},
        *,
    },
};

/// Serves embeddings that count each letter, in reverse order, as an endpoint may.
async fn serve_embeddings(shell: &mut Shell) -> mockito::Server {
    let mut server = mock_server().await;
    let answer = |request: &mockito::Request| {
        let body: Value = serde_json::from_slice(request.body().unwrap()).unwrap();
        let vector = |text: &str| Vec::from_iter(('a'..='z').map(|letter| text.matches(letter).count() as f64 + 0.01));
        let items = body["input"].as_array().unwrap().iter().enumerate().rev();
        json!({ "data": items.map(|(index, input)| json!({ "index": index, "embedding": vector(text(input)) })).collect::<Value>() }).to_string().into_bytes()
    };
    server.mock("POST", "/embeddings").with_body_from_request(answer).create_async().await;
    shell
        .set("TIDEGATE__MODELS__EMBEDDINGS", "vllm/letters")
        .set("TIDEGATE__MODELS__PROVIDERS__VLLM__BASE_URL", server.url());
    server
}

#[tokio::test]
async fn three_worker_processes_never_send_more_than_the_limit_in_any_minute() {
    let url = database().await;
    let mut shell = Shell::on(&url);
    let (_services, _embeddings) = (mock_services(&mut shell).await, serve_embeddings(&mut shell).await);
    // The mock's clock is the real one, plus what the database's has been moved by.
    let (began, moved, arrivals) =
        (Instant::now(), Arc::new(Mutex::new(Duration::ZERO)), Arc::new(Mutex::new(Vec::new())));
    let (ahead, log) = (moved.clone(), arrivals.clone());
    let provider = Provider::start(move |call, number| {
        log.lock().unwrap().push(began.elapsed() + *ahead.lock().unwrap());
        ENGLISH.answer(call, number)
    })
    .await;
    shell.set("OPENAI_BASE_URL", provider.url()).set("DUPLICATE_THRESHOLD", "1");
    shell.write("tidegate.toml", "[models.known]\n\"openai/m\" = { requests_per_minute = 60 }\n");
    let briefs: Value =
        (0..30).map(|number| ENGLISH.input_on(&format!("{} {}", ENGLISH.topic, "z".repeat(number)))).collect();
    shell.run(&["submit", "author", "--batch", "--input", &briefs.to_string()]).await.expect(0);
    let _workers = [(); 3].map(|()| shell.spawn(&["worker", "--concurrency", "8"]));

    let engine = Engine::builder().connect(&url).await.unwrap();
    let may_run = "tidegate.jobs WHERE blocked_on IS NULL OR woken_at IS NOT NULL";
    let has_room = "tidegate.limit_uses WHERE expires_at > tidegate.now()";
    while count(&engine, "tidegate.jobs").await > 0 {
        let is_stalled = async || {
            count(&engine, may_run).await == 0
                && (count(&engine, has_room).await == 60 || count(&engine, "tidegate.jobs").await == 0)
        };
        until("every step waits for the limit", is_stalled).await;
        *moved.lock().unwrap() += Duration::from_secs(20);
        advance_clock(&engine, Duration::from_secs(20)).await.unwrap();
    }
    let arrivals = arrivals.lock().unwrap().clone();
    assert_eq!(arrivals.len(), 30 * CALLS_TO_PLAN);
    assert!(arrivals.windows(61).all(|calls| calls[60] - calls[0] >= Duration::from_secs(60)), "{arrivals:?}");
    assert_eq!(count(&engine, "tidegate.attempts WHERE outcome <> 'deferred'").await, 0);
}

#[tokio::test]
async fn yes_does_not_raise_a_budget_and_spending_can_be_read() {
    let mut shell = Shell::on(&database().await);
    let (_services, _embeddings) = (mock_services(&mut shell).await, serve_embeddings(&mut shell).await);
    shell.set("TIDEGATE_MODEL", "openai/gpt-4.1").set("TIDEGATE_PROMPTS", "prompts");
    shell.write("prompts/author/summary.j2", "Sum up <source>{{ text }}</source>");
    let parked = shell.run(&[&AUTHOR[..], &["--yes", "--json", "--budget-usd", "0.03"]].concat()).await;
    let run = parked.json(3);
    let (id, gate) = (text(&run["id"]), text(&run["gates"][0]["id"]));
    assert_mentions(&parked.stderr, &["budget of $0.03", &format!("decide {gate} raise --usd")]);

    shell.run(&["decide", gate, "raise", "--usd", "1"]).await.expect(0);
    assert_mentions(shell.run(&["resume", id, "--yes"]).await.expect(0), &["outcome: published"]);
    let prompts = shell.run(&["prompts", "list", "--json"]).await.json(0);
    assert_eq!(
        [&prompts["items"][0]["origin"], &prompts["items"][1]["origin"]],
        ["prompts/author/summary.j2", "built in"]
    );
    assert_mentions(
        shell.run(&["calls", id]).await.expect(0),
        &["exa", "$0.0070", "author/summary", text(&prompts["items"][0]["hash"])],
    );
    for (saved, shown) in [("\u{feff}Sum\rit\r\nup", "Sum\nit\nup"), ("", "{{ text }}")] {
        shell.write("prompts/author/summary.j2", saved);
        assert_mentions(shell.run(&["prompts", "show", "author/summary"]).await.expect(0), &[shown]);
    }
    assert_mentions(shell.run(&["prompts", "show", "summary"]).await.refusal(2), &["did you mean `author/summary`"]);
    let sums = shell.run(&["usage", "--by", "model", "--json"]).await.json(0);
    // The draft has three different sentences to judge.
    assert_eq!(sums["items"][1]["calls"], CALLS_TO_PLAN + CALLS_TO_WRITE + 3);
    assert_mentions(shell.run(&["budget", "--tokens", "500"]).await.expect(0), &["Daily budget: 500 tokens"]);
}

#[tokio::test]
async fn no_log_shows_a_key_that_the_provider_echoes() {
    let mut shell = Shell::on(&database().await);
    let ((mut provider, _exa), _embeddings) = (mock_services(&mut shell).await, serve_embeddings(&mut shell).await);
    provider
        .next_call(|call| task(call) == Task::Synthesis)
        .with_body(format!("data: not JSON, {KEY}\n\n"))
        .create_async()
        .await;
    provider
        .next_call(|call| task(call) == Task::Outline)
        .with_status(401)
        .with_body(format!("Bad key {KEY}"))
        .create_async()
        .await;
    let finished = shell.set("RUST_LOG", "trace").run(&[&AUTHOR[..], &["--json"]].concat()).await;
    finished.expect(1);
    assert_mentions(&finished.stderr, &["called a model", "author/synthesis", "Bad key [key]"]);
    assert!(!(finished.stderr + &finished.stdout).contains(KEY));
}

#[tokio::test]
async fn a_collection_is_embedded_anew_for_an_endpoint() {
    let mut shell = Shell::on(&database().await);
    let _services = mock_services(&mut shell).await;
    shell.run(&["import", "style", "posts"]).await.expect(0);
    let _embeddings = serve_embeddings(&mut shell).await;
    let search = ["search", "style", ENGLISH.posts[4], "--json"];
    assert_mentions(shell.run(&search).await.refusal(1), &["vllm/letters", "tidegate reembed"]);

    for documents in [6, 0] {
        assert_eq!(shell.run(&["reembed", "--json"]).await.json(0)["documents"], documents);
    }
    let found = shell.run(&search).await.json(0);
    assert!(
        found["items"][0]["text"] == ENGLISH.posts[4] && found["items"][0]["score"].as_f64().unwrap() > 0.9999,
        "{found}"
    );
}
