use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, Role, Submission,
    runs::RunStatus,
    spend::{Budget, CallState},
    testing::advance_clock,
};

use super::{asking, mocked, models, work};
use crate::support::{
    http::{Api, waiting},
    latch::with,
    provider::{Provider, mock_server},
    *,
};

fn prices() -> Value {
    json!({ "openai/m": { "input_price": 2, "output_price": 8 } })
}

#[tokio::test]
async fn a_call_is_entered_with_its_messages_unless_the_config_leaves_them_out() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    for log_messages in [true, false] {
        let engine = asking(mocked(
            &provider,
            json!({ "default": "openai/m", "known": prices(), "log_messages": log_messages }),
        ))
        .await;
        let run = work(&engine, json!({ "stumble": true })).await;
        let page = Api::serve(&engine).await.get(&format!("/v1/runs/{run}/calls")).await.expect(200);
        let [call] = &page["items"].as_array().unwrap()[..] else { panic!("{page}") };

        // 11 tokens at $2 and 7 at $8 a million.
        let figures = ["service", "node", "attempt", "state", "input_tokens", "output_tokens", "cost_usd"]
            .map(|field| &call[field]);
        assert_eq!(json!(figures), json!(["openai/m", "first", 1, "reported", 11, 7, 0.000078]));
        assert!(call["duration_ms"].is_u64());
        let mut expected = json!({ "documents": ["notes/a.md"], "answered_by": "m", "finish_reason": "stop" });
        if log_messages {
            (expected["messages"], expected["answer"]) = (provider.calls()[0].0["messages"].clone(), json!("Fine."));
        }
        assert_eq!(call["detail"], expected);
    }
}

#[tokio::test]
async fn usage_is_summed_by_each_key_and_an_unknown_price_is_not_zero() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let known = json!({ "openai/priced": { "input_price": 100_000, "output_price": 200_000 } });
    let engine = asking(mocked(
        &provider,
        json!({ "default": "openai/priced", "roles": { "local": "vllm/m" }, "known": known }),
    ))
    .await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let other = api.with_key(engine.tenant("other").create_key("k", Role::Admin, &[]).await.unwrap().key);
    let mut runs = Vec::new();
    for (api, role, project) in
        [(&api, "any", "blog"), (&api, "any", "shop"), (&api, "local", "shop"), (&other, "any", "blog")]
    {
        runs.push(
            api.post(
                &waiting("/v1/runs"),
                json!({ "workflow": "flow", "input": { "role": role }, "project": project }),
            )
            .await
            .expect(201),
        );
        advance_clock(&engine, DAY).await.unwrap();
    }
    let sums = async |query: &str| {
        let page = api.get(&format!("/v1/usage?{query}")).await.expect(200);
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|sum| json!([sum["key"], sum["calls"], sum["cost_usd"], sum["known_cost_usd"]]))
            .collect::<Value>()
    };
    assert_eq!(sums("group_by=model").await, json!([["openai/priced", 2, 5.0, 5.0], ["vllm/m", 1, null, 0.0]]));
    assert_eq!(sums("group_by=project").await, json!([["blog", 1, 2.5, 2.5], ["shop", 2, null, 2.5]]));
    assert_eq!(sums("group_by=workflow&project=blog").await, json!([["flow", 1, 2.5, 2.5]]));
    assert_eq!(sums("group_by=tenant").await, json!([["default", 3, null, 5.0]]));
    assert_eq!(sums("group_by=run&limit=1").await, json!([[runs[0]["id"], 1, 2.5, 2.5]]));
    let second_day = &runs[1]["finished_at"].as_str().unwrap()[..10];
    assert_eq!(sums(&format!("from={second_day}&model=openai/priced")).await, json!([[second_day, 1, 2.5, 2.5]]));
    assert_mentions(&api.get("/v1/usage?group_by=colour").await.problem(400), &["[group_by]"]);
}

#[tokio::test]
async fn a_call_that_is_cancelled_in_mid_stream_is_entered_as_an_estimate_with_no_budget() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let (_, _release) = provider.hang_next(|_| true).await;
    let engine = asking(mocked(&provider, json!({ "default": "openai/m", "known": prices() }))).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    until("a part has come", async || super::watched(&engine, run).await == "UNFINISHED ").await;
    // So a worker that is killed leaves a row too.
    let before = engine.client().all_calls(run).await.unwrap().remove(0);
    assert!(before.state == CallState::Reserved && before.input_tokens > 0 && before.output_tokens == 0, "{before:?}");

    engine.client().cancel(run, "me").await.unwrap();
    until("the call is settled", async || count(&engine, "tidegate.usage WHERE state = 'estimated'").await == 1).await;
    let (call, usage) = (engine.client().all_calls(run).await.unwrap().remove(0), at_rest(&engine, run).await.usage);
    assert_eq!(
        (&call.detail["answer"], call.input_tokens, call.output_tokens),
        (&json!("UNFINISHED "), before.input_tokens, 4)
    );
    assert_eq!(usage.cost_usd, Some((call.input_tokens * 2 + 4 * 8) as f64 / 1e6));
}

#[tokio::test]
async fn hosted_embeddings_are_in_the_ledger_and_under_the_budgets_in_a_run_and_outside_one() {
    let mut server = mock_server().await;
    let vectors = json!({ "data": [{ "index": 0, "embedding": [1.0, 0.5] }], "usage": { "prompt_tokens": 3 } });
    let endpoint = server.mock("POST", "/embeddings").with_body(vectors.to_string()).expect(3).create_async().await;
    // A call costs $0.30, and reserves $0.70 for its five bytes and two tokens more.
    let models = models(json!({
        "embeddings": "openai/e", "known": { "openai/e": { "input_price": 100_000, "output_price": 0 } },
        "providers": { "openai": { "base_url": server.url() } },
    }));
    let engine =
        engine(one_step(with!(models => |_: Ctx, _| Ok(json!(models.embedder().embed_one("tides").await?.values())))))
            .await;
    let (client, _worker) = (engine.client(), worker(&engine).await);
    let run = submit(&engine, json!({})).await;
    assert_eq!(at_rest(&engine, run).await.usage.cost_usd, Some(0.3));

    let mut request = Submission::new("flow", json!({}));
    request.budget = Some(Budget::new(Some(0.5), None));
    let parked = at_rest(&engine, client.submit(request).await.unwrap().id).await;
    assert_eq!((parked.status, &*parked.gates[0].name), (RunStatus::Waiting, "over_budget"));

    client.set_daily_budget(Budget::new(Some(1.4), None)).await.unwrap();
    let import = || client.paying(models.embedder().embed_one("tides"));
    import().await.unwrap();
    import().await.unwrap();
    assert_mentions(&import().await.unwrap_err().to_string(), &["daily budget of $1.4", "tidegate budget"]);
    endpoint.assert_async().await;
    let sums = Api::serve(&engine).await.get("/v1/usage?group_by=workflow").await.expect(200);
    let sums = sums["items"].as_array().unwrap().iter().map(|sum| json!([sum["key"], sum["cost_usd"]]));
    assert_eq!(sums.collect::<Value>(), json!([["", 0.6], ["flow", 0.3]]));

    engine.prune(Default::default()).await.unwrap();
    assert_eq!(client.daily_budget().await.unwrap().spent_usd, 0.9);
    advance_clock(&engine, DAY * 2).await.unwrap();
    engine.prune(DAY).await.unwrap();
    assert_eq!(count(&engine, "tidegate.spending").await, 0);
}
